"""Whatever a valid match does, its bots' actions stay within the contract; and misuse raises rather than crashes."""

import ast
import math
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sparring
from sparring import _core
from sparring.aim.bundle import load_bundle
from sparring.aim.features import FEATURES, MEMORY, Frame, observe
from sparring.aim.plan import Timing
from sparring.aim.pool import Pool
from sparring.protocol import columns as c
from sparring.protocol.engines import ENGINES, Convention
from sparring.protocol.messages import Controls
from sparring.protocol.tick import parse_tick
from sparring.serving.service import Service
from sparring.settings import Settings
from tests.release.frozen import FIXTURES
from tests.support.in_process import Client, HandScheduler
from tests.support.wire import HELLO, tick

MODELS = ["compact", str(FIXTURES / "bundle-v2"), str(FIXTURES / "release" / "mse")]
NUMBER = st.floats(-1e9, 1e9) | st.floats(-20, 20)
POINT = st.lists(NUMBER, min_size=3, max_size=3)
ROW = st.fixed_dictionaries(
    {"yaw": NUMBER, "pitch": NUMBER, "eye": POINT, "target": POINT, "target_id": st.integers(-1, 1)},
    optional={"velocity": POINT, "target_velocity": POINT, "target_height": st.floats(1e-9, 1e9), "recoil_yaw": NUMBER},
)
STEP = st.tuples(
    st.sampled_from([1, 1, 1, 2, 5, 40, 2**40]), st.integers(1, 40), st.sampled_from([0, 1e-9, 0.01, 0.2, 1e9]), ROW
)
CONTROLS = st.fixed_dictionaries(
    {},
    optional={"skill": st.floats(0, 1), "reaction_ms": st.floats(0, 100), "max_turn_deg_s": st.floats(1e-300, 1e300)},
)


@cache
def service(model):
    return Service(Settings(models=(model,), max_bots=2))


@pytest.mark.parametrize("model", MODELS, ids=lambda model: Path(model).name)
@settings(max_examples=100)
@given(
    hello=st.fixed_dictionaries(
        {
            "engine": st.sampled_from(list(ENGINES)),
            "tick_rate": st.floats(10, 1000),
            "plan_ticks": st.integers(0, 32),
            "units_per_metre": st.floats(1e-3, 1e6),
        }
    ),
    controls=CONTROLS,
    free_running=st.booleans(),
    steps=st.lists(STEP, min_size=5, max_size=25),
)
def test_any_valid_match_gets_views_and_moves_within_the_contract(model, hello, controls, free_running, steps):
    batches, client = HandScheduler(service(model).models.find(None)), Client(service(model))
    client.say(HELLO | hello, {"type": "spawn", "bots": [{"id": 1, "seed": 2**31 - 1, **controls}]})
    number, time_s = 0, 0.0
    for gap, late, elapsed_s, row in steps:
        number, time_s = number + gap, time_s + elapsed_s
        header = {"applied_tick": max(number - late, -1), "time": time_s if free_running else None}
        client.say(tick(number, [1], **{name: [value] for name, value in row.items()}) | header)
        batches.settle()
    client.match.closed()
    degrees = math.degrees(1) if hello["engine"] == "godot" else 1
    assert len(client.replies) == 2 + len(steps)
    for reply in client.replies[2:]:
        assert len(reply["plan_yaw"][0]) == hello["plan_ticks"]
        assert np.abs([*reply["yaw"], *reply["plan_yaw"][0]]).max() * degrees <= 180
        assert np.abs([*reply["pitch"], *reply["plan_pitch"][0]]).max() * degrees < 89
        assert np.abs([reply["move_forward"], reply["move_right"]]).max() <= 1


def act(pool, slots=(0,), rows=1, **changes):
    values = {"tick": 0, "time_s": 0, "tick_s": 0.02, "free_running": 0, "lag": 0, "applied_tick": 0, "plan_ticks": 4}
    timing = Timing(**{name: np.full(len(slots), value) for name, value in (values | changes).items()})
    return pool.act(np.array(slots), parse_tick(tick(0, range(rows)), Convention("unreal"), 9).states, timing)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda pool: pool.spawn(4, 0, Controls()),
        lambda pool: pool.spawn(0, 0, Controls(), plan_ticks=33),
        lambda pool: pool.configure(3, Controls()),
        lambda pool: pool.runner.windows.set_identity(0, 99),
        lambda pool: pool.runner.windows.clear([4]),
        lambda pool: pool.runner.step(np.array([4]), np.zeros((1, len(FEATURES))), np.zeros((1, 2))),
        lambda pool: pool.runner.step(np.array([0]), np.zeros((1, len(FEATURES) - 1)), np.zeros((1, 2))),
        lambda pool: pool.runner.step(np.zeros(5, int), np.zeros((5, len(FEATURES))), np.zeros((5, 2))),
        lambda pool: act(pool, slots=[1]),
        lambda pool: act(pool, slots=[-1]),
        lambda pool: act(pool, rows=2),
        lambda pool: act(pool, lag=5),
        lambda pool: act(pool, plan_ticks=5),
        lambda pool: act(pool, tick=math.nan),
        lambda pool: act(pool, tick_s=0),
    ],
)
def test_misuse_raises_and_the_pool_plays_on(misuse):
    pool = Pool(load_bundle("compact"), 4)
    for slot in (0, 2):
        pool.spawn(slot, 0, Controls(), plan_ticks=4)
    with pytest.raises((ValueError, IndexError)):
        misuse(pool)
    assert act(pool).views.shape == (1, 5, 2)


def test_every_feature_has_a_name_of_its_own():
    one = np.ones(1)
    sight = observe(np.zeros((MEMORY.count, 1)), Frame(np.ones((c.WIDTH, 1)), np.ones((2, 1)), one, one, one, one))
    assert sight.features.shape == (len({*FEATURES}), 1)


def test_the_stub_lists_exactly_what_the_core_offers():
    def declared(body):
        names = {node.target.id: None for node in body if isinstance(node, ast.AnnAssign)}
        names |= {node.targets[0].id: None for node in body if isinstance(node, ast.Assign)}
        return names | {node.name: node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}

    def public(names):
        return {name for name in names if not name.startswith("_")}

    stub = declared(ast.parse(Path(sparring.__file__).with_name("_core.pyi").read_text()).body)
    assert public(stub) == public(vars(_core))
    for name, node in stub.items():
        if isinstance(node, ast.ClassDef):
            assert public(declared(node.body)) == public(vars(getattr(_core, name))), name
