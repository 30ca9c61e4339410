import math

import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.arrays import bearing_deg, wrap_deg
from sparring.protocol import columns as c
from sparring.protocol.codec import decode
from sparring.protocol.engines import Convention
from sparring.protocol.faults import ProtocolError
from sparring.protocol.replies import action_columns
from sparring.protocol.tick import parse_tick
from tests.support.duel import ANGLES, VECTORS
from tests.support.wire import tick

SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3) | st.binary(max_size=24)
ANYTHING = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=2)
)


def parse(message, engine="unreal"):
    return parse_tick(message, Convention(engine), max_bots=100)


def test_a_literal_msgpack_frame_decodes():
    assert decode(b"\x82\xa4type\xa7despawn\xa3ids\x91\x07") == {"type": "despawn", "ids": [7]}


@given(st.binary(max_size=64) | st.text(max_size=64))
def test_any_frame_is_a_map_or_a_bad_message(frame):
    try:
        outcome = type(decode(frame))
    except ProtocolError as error:
        outcome = error.code
    assert outcome in (dict, "bad_message")


@pytest.mark.parametrize("name", [*c.COLUMNS, "tick", "time", "applied_tick"])
@given(value=ANYTHING | st.lists(SCALARS, min_size=2, max_size=2))
def test_any_value_in_any_field_is_served_or_refused_by_name(name, value):
    try:
        parsed = parse(tick(1, [1, 2]) | {name: value})
    except ProtocolError as error:
        named = name in str(error)
    else:
        named = all(name in fault["message"] for fault in parsed.faults)
        assert len(parsed.states) + len(parsed.faults) == 2
        assert np.isfinite(parsed.states[:, : c.TARGET.stop]).all()
        assert not np.isinf(parsed.states).any()
    assert named


@pytest.mark.parametrize("engine", ANGLES)
@given(right_deg=st.floats(-180, 180), up_deg=st.floats(-85, 85), turns=st.integers(-20, 20))
def test_a_view_that_is_on_its_target_in_the_game_is_on_it_here(engine, right_deg, up_deg, turns):
    right, up = math.radians(right_deg), math.radians(up_deg)
    target = VECTORS[engine](
        10 * math.cos(right) * math.cos(up), 10 * math.sin(right) * math.cos(up), 10 * math.sin(up)
    )
    yaw, pitch = (np.array([right_deg, up_deg]) + 360 * turns) * ANGLES[engine]
    message = tick(1, [1], yaw=[float(yaw)], pitch=[float(pitch)], eye=[[0, 0, 0]], target=[target.tolist()])
    [state] = parse(message, engine).states
    assert np.linalg.norm(state[c.TARGET]) == pytest.approx(10)
    assert wrap_deg(bearing_deg(state[c.TARGET]) - state[c.VIEW]) == pytest.approx([0, 0], abs=1e-6)
    back = Convention(engine).game_views(state[c.VIEW]) / ANGLES[engine]
    assert wrap_deg(back - (right_deg, up_deg)) == pytest.approx([0, 0], abs=1e-6)


def test_packed_columns_read_as_their_lists_do():
    listed = tick(1, [4, 9], yaw=[1.5, -2.25], fired=[True, False])
    kinds = {"id": "<i4", "target_id": "<i4", "visible": "u1", "fired": "u1"}
    packed = {k: np.array(v, kinds.get(k, "<f4")).tobytes() if isinstance(v, list) else v for k, v in listed.items()}
    np.testing.assert_array_equal(parse(decode(msgpack.packb(packed))).states, parse(listed).states)


def test_a_packed_yaw_stays_within_half_a_turn():
    columns = action_columns(np.array([1]), np.full((1, 2, 2), math.pi), np.zeros((1, 7)), ["fire"], packed=True)
    assert float(np.frombuffer(columns["yaw"], "<f4")[0]) <= math.pi
