"""The new columns and controls on the wire: what is accepted, what is refused, and what is recorded."""

import math

import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring import _core
from sparring.local import local_server
from sparring.protocol import columns as c
from sparring.protocol.engines import Convention
from sparring_models.recordings.load import load_recordings
from tests.support.wire import match, tick

ACTORS = {"id": [100, 7], "team": [1, 0], "position": [[900, 0, 100], [0, 0, 90]]}


def world_tick(number, ids=(7,), **columns):
    row = {"yaw": 0, "pitch": 0, "eye": [0, 0, 160], "sees": [100]}
    message = {"type": "tick", "tick": number, "id": list(ids), "actors": ACTORS}
    message |= {name: [value] * len(ids) for name, value in row.items()} | columns
    return {name: value for name, value in message.items() if value is not None}


def test_the_welcome_offers_them_and_a_plain_reply_has_none_of_their_columns(url):
    with match(url) as wire:
        assert {"weapons", "perception", "tactics", "fair_match"} <= {*wire.welcome["features"]}
        assert wire.welcome["limits"]["max_actors"] == 512
        wire.spawn(7)
        assert not {"target_id", "skill"} & wire.ask(tick(0, [7])).keys()


@pytest.mark.parametrize("encoding", ["json", "msgpack", "bins"])
def test_the_reply_names_each_bots_target_in_every_encoding(url, encoding):
    actors = ACTORS | {"velocity": [[0, 0, 0]] * 2, "height": [180, 180]}
    if encoding == "bins":
        actors = {
            name: np.array(values, "<i4" if name in ("id", "team") else "<f4").tobytes()
            for name, values in actors.items()
        }
    with match(url, text=encoding == "json", packed_replies=encoding == "bins") as wire:
        wire.spawn(7, 8)
        replies = [wire.ask(world_tick(n, [7, 8], actors=actors, sees=[[100, 7], []])) for n in range(15)]
    chosen = replies[-1]["target_id"]
    assert (np.frombuffer(chosen, "<i4").tolist() if encoding == "bins" else chosen) == [100, -1]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"actors": None}, "sees: it names actors, so the tick needs `actors`"),
        ({"sees": None}, "missing columns: sees"),
        ({"target_id": [100]}, "missing columns: target, visible"),
        ({"actors": [100]}, "actors: it must be a map"),
        ({"actors": {"id": [100]}}, "missing columns: actors.position"),
        ({"actors": ACTORS | {"place": []}}, "actors: 'place' is not id, team"),
        ({"actors": ACTORS | {"team": [1]}}, "actors.team: 1 entries, but id has 2"),
        ({"actors": ACTORS | {"team": ["red", "blue"]}}, "actors.team: 'red' is not a number"),
        ({"actors": ACTORS | {"id": [7, 7]}}, "actors.id: 7 appears more than once"),
        ({"actors": ACTORS | {"position": [[0, 0, 0], [0, math.nan, 0]]}}, "actors.position: entry 1 has nan"),
        ({"actors": {"id": [*range(513)], "position": [[0, 0, 0]] * 513}}, "513 of them, but a tick has at most 512"),
        ({"hears": [[100] * 32769]}, "hears: its lists may have 32768 ids in all"),
        ({"sees": [100]}, "sees: each entry must be a list"),
        ({"sees": [[100], [100]]}, "sees: 2 entries, but id has 1"),
        ({"hears": [[1.5]]}, "hears: 1.5 is not an id"),
        ({"walls": [[100] * 4]}, "walls: each entry must be a list of 8 numbers"),
        ({"hear": [[]]}, "did you mean hears?"),
    ],
)
def test_a_malformed_world_is_refused_by_its_cause(url, columns, cause):
    with match(url) as wire:
        wire.spawn(7)
        reply = wire.ask(world_tick(0, **columns))
        assert reply["code"] == "bad_message"
        assert cause in reply["message"]
        assert wire.ask(world_tick(1))["id"] == [7]


@pytest.mark.parametrize("columns", [{"health": [1, 100]}, {"hurt_by": [-1, 0.5]}, {"walls": [[1] * 8, [-1] * 8]}])
def test_a_bad_value_costs_only_its_own_bot(url, columns):
    with match(url) as wire:
        wire.spawn(7, 8)
        reply = wire.ask(world_tick(0, [7, 8], **columns))
    assert (reply["id"], [fault["id"] for fault in reply["errors"]]) == ([7], [8])
    assert reply["errors"][0]["message"].startswith(*columns)


def test_a_tick_with_too_many_bots_for_its_actors_is_refused(url):
    with match(url) as wire:
        reply = wire.ask(world_tick(0, range(257), actors={"id": [*range(512)], "position": [[0, 0, 0]] * 512}))
    assert "512 of them for 257 bots" in reply["message"]


def test_a_bot_that_sees_someone_unlisted_is_told_and_plays_on(url):
    with match(url) as wire:
        wire.spawn(7)
        reply = wire.ask(world_tick(0, sees=[[100, 55]], hears=[[56]], hurt_by=[57]))
    assert reply["id"] == [7]
    assert reply["errors"] == [
        {"id": 7, "code": "invalid_value", "message": "sees: 55 is not one of the tick's actors"}
    ]


def test_bad_controls_are_refused_by_their_cause(url, map_url):
    with match(url) as wire:
        assert wire.spawn({"id": 1, "map": "bridge"})["errors"][0]["code"] == "unknown_map"
        assert "weapon.speed" in wire.spawn({"id": 1, "weapon": {"speed": 0}})["message"]
        assert "weapon.trigger" in wire.spawn({"id": 1, "weapon": {"trigger": "auto"}})["message"]
    with match(map_url) as wire:
        assert "is not one of bridge, " in wire.spawn({"id": 1, "map": "brige"})["errors"][0]["message"]


def test_a_noise_and_a_hit_outlast_the_merging_of_ticks():
    """Even though the actors' places in the list have changed."""
    for news in ({"hears": [[100]]}, {"hurt_by": [100]}):
        older, newer, roster, perception = _core.Tick(), _core.Tick(), _core.Roster(), _core.Perception()
        crowded = {"id": [1, 100], "position": [[0, 900, 0], [-900, 0, 0]]}
        older.read(msgpack.packb(world_tick(0, sees=[[]], **news)), Convention("unreal").core, 8)
        newer.read(msgpack.packb(world_tick(1, sees=[[]], actors=crowded)), Convention("unreal").core, 8)
        newer.merge(older)
        roster.add(7, None, 0)
        roster.assign_slots(newer)
        perception.perceive_person(_core.Controls(), newer, 0)
        assert newer.people[0, c.TARGET_ID] == 100


EXTREMES = st.sampled_from([0, 1e-6, 1, 160, -160, 1e9, -1e9])
SIZES = st.sampled_from([1e-6, 1, 500, 1e9])
POINTS = st.lists(EXTREMES, min_size=3, max_size=3)
CONTROLS = st.fixed_dictionaries(
    {},
    optional={
        "weapon": st.fixed_dictionaries(
            {"speed": SIZES, "trigger": st.sampled_from(["hold", "tap", "charge"])},
            optional=dict.fromkeys(("gravity", "splash_radius", "range"), SIZES),
        ),
        "team": st.just(0),
        "field_of_view_deg": st.sampled_from([1, 360]),
        "stance": st.sampled_from(["push", "hold", "retreat"]),
        "preferred_range": SIZES,
        "map": st.just("hall"),
    },
)
COLUMNS = st.fixed_dictionaries(
    {"eye": POINTS, "pitch": st.sampled_from([-90, 0, 90]), "hears": st.just([100])},
    optional={
        "feet": POINTS,
        "velocity": POINTS,
        "health": st.just(0),
        "walls": st.lists(SIZES, min_size=8, max_size=8),
    },
)


@given(CONTROLS, st.lists(st.tuples(COLUMNS, POINTS, POINTS), min_size=1, max_size=4))
def test_any_valid_world_gets_valid_actions(map_url, controls, scenes):
    with match(map_url) as wire:
        assert not wire.spawn({"id": 7, "seed": 0, **controls})["errors"]
        for number in range(20):
            columns, place, velocity = scenes[number * len(scenes) // 20]
            actors = ACTORS | {"position": [place, columns["eye"]], "velocity": [velocity] * 2}
            reply = wire.ask(world_tick(number, actors=actors, **{name: [value] for name, value in columns.items()}))
            assert abs(reply["yaw"][0]) <= 180
            assert abs(reply["pitch"][0]) < 89
            assert max(abs(reply["move_forward"][0]), abs(reply["move_right"][0])) <= 1


def test_a_person_is_recorded_with_their_world_and_the_target_that_it_implies(tmp_path):
    weapon = {"trigger": "tap", "speed": 3000}
    with local_server("--record", str(tmp_path)) as (url, _), match(url) as wire:
        assert not wire.spawn({"id": 7, "player": "ada", "team": 0})["errors"]
        assert not wire.ask({"type": "configure", "bots": [{"id": 7, "weapon": weapon}]})["errors"]
        assert "skill" in wire.ask({"type": "configure", "bots": [{"id": 7, "skill": 1}]})["errors"][0]["message"]
        columns = {"health": [0.5], "feet": [[0, 0, 10]], "hurt_by": [100], "hears": [[100]], "walls": [[200] * 8]}
        for number in range(5):
            assert not wire.ask(world_tick(number, **columns))["errors"]
    [episode] = load_recordings([tmp_path])
    state = episode.states[-1]
    assert state[[c.TARGET_ID, c.VISIBLE, c.PROJECTILE, c.HEALTH, c.HURT_BY]].tolist() == [100, 1, 1, 0.5, 100]
    assert [*state[c.TARGET], *state[c.FEET]] == pytest.approx([9, 0, 1, 0, 0, 0.1])
    [path] = tmp_path.glob("*.msgpack")
    with path.open("rb") as file:
        *_, (*_, more) = msgpack.Unpacker(file)
    assert more["people"] == [{"team": 0, "weapon": weapon, "sees": [100], "hears": [100], "walls": [2] * 8}]
    assert np.frombuffer(more["actors"]).reshape(2, 10)[1, :5].tolist() == [100, 1, 9, 0, 1]
