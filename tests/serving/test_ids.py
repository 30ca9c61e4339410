"""Any signed 64-bit id but -1 serves as a small one does, over a real socket."""

import math
import struct

import msgpack
import numpy as np
import pytest

from sparring.local import local_server, read_metrics
from sparring.protocol import columns as c
from sparring_models.recordings.load import load_recordings
from tests.support.process import frozen
from tests.support.seeds import shifted
from tests.support.walking import EYE_M, FLOOR_M, write_map
from tests.support.wire import eventually, match, tick

SMALL = (1, 2, 3, 4)
CASTS = {
    "negative": (-40_000, -129, -33, -2),
    "past int32": (2**31, 2**31 + 1, 2**31 + 2, 2**32),
    "lowest bits": tuple(range(2**63 - 4, 2**63)),
    "lowest bits, negative": tuple(range(-(2**63), -(2**63) + 4)),
    "highest bits": (-(2**63) + 5, -(2**62) + 5, 5, 2**62 + 5),
}
"""Two bots and their two enemies, in order of id."""
each_cast = pytest.mark.parametrize("cast", CASTS.values(), ids=CASTS)
NO_IDS = [2**63, 2**64 - 1, 2.0**53, -(2.0**63), 0.5, math.nan]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("ids")


@pytest.fixture(scope="module")
def server(folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        with local_server("--map", write_map(folder, "unreal"), "--record", str(folder / "play")) as started:
            yield started


@pytest.fixture(scope="module")
def url(server):
    return server[0]


def scene(number, cast):
    """The first bot's target switches and is lost. The second has to find its own."""
    first, second, near, far = cast
    places = {near: [900, 300 * math.cos(number / 9), 100], far: [1100, -200, 100]}
    named = [near, far, -1, near][number // 12 % 4]
    return tick(
        number,
        [first, second],
        target_id=[named, -1],
        target=[places.get(named, [0, 0, 0])] * 2,
        actors={"id": [far, second, near], "position": [places[far], [0, 0, 90], places[near]]},
        sees=[[], [near] if number < 20 else [far]],
        hears=[[], [far] if number == 15 else []],
        hurt_by=[-1, far if number == 25 else -1],
    )


def fight(url, cast, text=False):
    """The replies, with each id as its place in the cast. The first ticks are a replay."""
    with match(url, text) as wire:
        bots = [{"id": bot, "seed": shifted(row)} for row, bot in enumerate(cast[:2])]
        assert wire.spawn(*bots)["ids"] == list(cast[:2])
        assert wire.ask({"type": "configure", "bots": [{"id": cast[0], "reaction_ms": 100}]})["ids"] == [cast[0]]
        for number in range(10):
            wire.send(scene(number, cast) | {"type": "replay"})
        replies = [wire.ask(scene(number, cast)) for number in range(10, 48)]
    place = {id_: row for row, id_ in enumerate(cast)} | {-1: -1}
    return [
        reply | {"server_ms": 0} | {name: [place[id_] for id_ in reply[name]] for name in ("id", "target_id")}
        for reply in replies
    ]


@pytest.fixture(scope="module")
def with_small_ids(url):
    replies = fight(url, SMALL)
    assert [{reply["target_id"][row] for reply in replies} - {-1} for row in (0, 1)] == [{2, 3}] * 2
    return replies


@each_cast
@pytest.mark.parametrize("text", [False, True], ids=["msgpack", "JSON"])
def test_bots_fight_exactly_as_they_do_with_small_ids(url, with_small_ids, cast, text):
    assert fight(url, cast, text) == with_small_ids


@each_cast
def test_faults_and_despawning_name_the_right_bot(url, cast):
    first, second, absent, unlisted = cast
    with match(url, text=True) as wire:
        assert "wide_ids" in wire.welcome["features"]
        wire.spawn({"id": first}, {"id": second})
        world = {"actors": {"id": [], "position": []}, "sees": [[unlisted], [], []]}
        reply = wire.ask(tick(0, cast[:3], yaw=[0, 1e10, 0], **world))
        assert (reply["id"], [fault["id"] for fault in reply["errors"]]) == ([first], [second, absent, first])
        assert reply["errors"][-1]["message"].startswith(f"sees: {unlisted} is")
        assert wire.ask(tick(1, [first, first]))["message"] == f"id: {first} appears more than once"
        assert wire.ask({"type": "despawn", "ids": [first, absent]})["ids"] == [first]
        assert wire.ask(tick(2, cast[:2]))["id"] == [second]


def test_a_packed_column_is_int32_and_a_wider_one_is_a_list(url):
    def int32s(*ids):
        return struct.pack(f"<{len(ids)}i", *ids)

    with match(url, packed_replies=True) as wire:
        wire.spawn({"id": -(2**31)}, {"id": 2**31})
        world = {"actors": {"id": int32s(-5), "position": [[900, 0, 100]]}, "hurt_by": int32s(-5)}
        narrow = wire.ask(tick(0, [0], id=int32s(-(2**31)), target_id=int32s(-5), **world))
        wide = wire.ask(tick(1, [2**31], target_id=[-(2**31) - 1], **world))
    assert (narrow["id"], narrow["target_id"]) == (int32s(-(2**31)), int32s(-5))
    assert (wide["id"], wide["target_id"], len(wide["yaw"])) == ([2**31], [-(2**31) - 1], 4)


@pytest.mark.parametrize("bad", [-1, *NO_IDS])
def test_what_cannot_be_an_id_is_refused_with_the_reason(url, bad):
    nowhere = {"id": [], "position": []}
    with match(url) as wire:
        for message in (
            {"type": "spawn", "bots": [{"id": bad}]},
            {"type": "despawn", "ids": [bad]},
            tick(0, [bad]),
            tick(0, [], actors={"id": [bad], "position": [[0, 0, 0]]}),
            tick(0, [1], actors=nowhere, sees=[[bad]]),
        ):
            reply = wire.ask(message)
            assert reply["code"] == "bad_message"
            assert ("-1 means nobody" if bad == -1 else "is not an id: a signed 64-bit integer") in reply["message"]


@pytest.mark.parametrize("column", ["target_id", "hurt_by"])
def test_a_bad_target_or_attacker_costs_only_its_own_bot(url, column):
    values = [2.0**53 - 1, *NO_IDS, -(2**63) - 1]
    with match(url, text=True) as wire:
        wire.spawn(*range(len(values)))
        reply = wire.ask(tick(0, range(len(values)), **{column: values}))
    assert (reply["id"], [fault["id"] for fault in reply["errors"]]) == ([0], [*range(1, len(values))])
    assert all(fault["message"].startswith(column) and "not an id" in fault["message"] for fault in reply["errors"])


def test_merged_ticks_keep_each_bot_and_who_hurt_it(server):
    url, process = server
    first, second, near, far = CASTS["lowest bits, negative"]
    world = {"target_id": [-1], "sees": [[]], "actors": {"id": [near, far], "position": [[900, 0, 0], [-900, 0, 0]]}}
    with match(url) as wire:
        wire.spawn({"id": first, "seed": 1}, {"id": second, "seed": 2})
        with frozen(process):
            for number, (bot, attacker) in enumerate([(first, near), (second, far), (first, -1), (second, -1)]):
                wire.send(tick(number, [bot], hurt_by=[attacker], **world))
        replies = [wire.receive()]
        while replies[-1]["tick"] < 3:
            replies.append(wire.receive())
        later = [wire.ask(tick(20 + row, [bot], **world))["target_id"] for row, bot in enumerate([first, second])]
    assert any(reply["skipped"] for reply in replies)
    assert later == [[near], [far]]


def walk(url, cast):
    """Two bots stand in the start room. Returns their replies, with each route's id as its place in the cast."""
    bots, (block, link), floor = list(cast[:2]), cast[2:], 100 * FLOOR_M
    eyes = [[200, -300, floor + 100 * EYE_M], [400, -100, floor + 100 * EYE_M]]
    way = {"id": link, "kind": "teleporter", "start": [400, -300, floor], "end": [3300, -300, floor]}
    with match(url) as wire:
        wire.spawn(*({"id": bot, "seed": shifted(row)} for row, bot in enumerate(bots)))
        assert wire.ask({"type": "block", "blocks": [{"id": block, "region": "Hall"}]})["ids"] == [block]
        assert wire.ask({"type": "link", "links": [way]})["ids"] == [link]
        assert wire.ask({"type": "free", "ids": [block]})["ids"] == [block]
        orders = [{"id": bot, "goal": goal} for bot, goal in zip(bots, ["Site", "Island"], strict=True)]
        assert wire.ask({"type": "navigate", "bots": orders})["ids"] == bots
        replies = [wire.ask(tick(number, bots, eye=eyes, target_id=[-1, -1])) for number in range(20)]
    routes = [route | {"id": bots.index(route["id"])} for reply in replies for route in reply.get("routes", [])]
    return routes, [(reply["yaw"], reply["move_forward"]) for reply in replies]


@each_cast
def test_bots_navigate_exactly_as_they_do_with_small_ids(url, cast):
    routes, actions = walk(url, cast)
    assert {(route["id"], "error" in route) for route in routes} == {(0, False), (1, False)}
    assert (routes, actions) == walk(url, SMALL)


def test_a_journal_has_peoples_exact_ids_and_loads_as_with_small_ones(url, folder):
    casts = {"small": (8, 9, 0, 1), **{name: CASTS[name] for name in CASTS if name != "highest bits"}}
    for name, cast in casts.items():
        with match(url) as wire:
            wire.spawn(*({"id": id_, "player": f"{name} {row}"} for row, id_ in enumerate(cast[:2])))
            assert not any(wire.ask(scene(number, cast) | {"fired": [1, 1]})["errors"] for number in range(48))
    eventually(lambda: read_metrics(url)["sparring_recorded_rows_total"] == len(casts) * 2 * 48)
    episodes = {episode.player: episode for episode in load_recordings([folder / "play"])}
    [path] = (folder / "play").iterdir()
    with path.open("rb") as file:
        _, *entries = msgpack.Unpacker(file)
    for (name, cast), (*_, more) in zip(casts.items(), entries[25::48], strict=True):
        first, second, near, far = cast
        assert [more["ids"][0], more["ids"][1][::2]] == [[first, -1, -1], [second, far]]
        assert (more["actor_ids"], more["people"][1]["sees"]) == (sorted([second, near, far]), [far])
        for row in (0, 1):
            loaded, small = episodes[f"{name} {row}"], episodes[f"small {row}"]
            assert {0, 1} <= set(loaded.states[:, c.TARGET_ID])
            np.testing.assert_array_equal(loaded.states, small.states)
            np.testing.assert_array_equal(loaded.engagement, small.engagement)
