"""What a server records, training can read; what it does not record is counted, and its client is told."""

import itertools
import json
import logging
import random
import resource

import numpy as np
import pytest

from sparring.protocol import columns as c
from sparring.protocol.journal import Entry, Person, pack_entry, pack_header
from sparring.protocol.json_input import LONG_JSON
from sparring_models.recordings.journal import read_journal
from tests.support.process import frozen, running
from tests.support.seeds import shifted
from tests.support.wire import eventually, frame, match, tick


def episodes(folder):
    return [episode for path in sorted(folder.iterdir()) for episode in read_journal(path)]


def rows(server):
    return server.metric("sparring_recorded_rows_total"), server.metric("sparring_unrecorded_rows_total")


def faults(reply):
    return [(fault["id"], fault["code"], fault["message"].split(":")[0]) for fault in reply["errors"]]


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "play"


@pytest.fixture
def server(tmp_path, folder, caplog):
    with running(tmp_path, "--record", folder) as server:
        yield server
    assert not [record for record in caplog.get_records("call") if record.levelno >= logging.WARNING]


def test_what_a_recording_cannot_hold_is_refused_for_that_person_alone(server, folder):
    with match(server.url) as wire:
        spawned = wire.spawn({"id": 1, "player": "ada"}, {"id": 2, "player": "bo"}, 3, {"id": 4, "player": "\0"})
        assert faults(spawned) == [(4, "invalid_value", "player")]
        wire.ask(tick(0, [1, 2, 3], time=500))
        untimed = wire.ask(tick(1, [1, 2, 3]))
        assert (untimed["id"], faults(untimed)) == ([3], [(1, "invalid_value", "time"), (2, "invalid_value", "time")])
        tiny = wire.ask(tick(2, [1, 2, 3], time=500.1, target_height=[1e-8, 175, 1e-8]))
        assert (tiny["id"], faults(tiny)) == ([3], [(1, "invalid_value", "target_height")])
        assert wire.ask(tick(3, [1, 2, 3], time=500.2))["errors"] == []
    eventually(lambda: rows(server) == (5, 3))
    assert [(episode.player, len(episode.time_s)) for episode in episodes(folder)] == [("ada", 2), ("bo", 3)]


def test_whatever_is_accepted_can_be_read_and_the_rest_is_counted(server, folder):
    rng, sent = random.Random(shifted(0)), 0

    def extreme(column):
        edges = [column.low, column.high] + [1, 1, 1] + [1e-8, 1e8] * (column.kind in ("number", "vector"))
        values = [rng.choice(edges) if rng.random() < 0.1 else 1 for _ in range(column.width)]
        return values if column.kind == "vector" else values[0]

    for engine, units in itertools.product(["source", "unreal", "unity", "godot"], [None, 1e-3, 1e6]):
        with match(server.url, rng.random() < 0.5, engine=engine, units_per_metre=units) as wire:
            wire.spawn(*({"id": id_, "player": name} for id_, name in enumerate([" ", "a\nb", "é" * 128, "nan"])))
            for number in range(10_000, 10_030):
                columns = {name: [extreme(column) for _ in range(4)] for name, column in c.COLUMNS.items()}
                time = {"time": number / 1000} if number > 10_010 and rng.random() < 0.8 else {}
                assert wire.ask(tick(number, []) | columns | time | {"id": [0, 1, 2, 3]})["type"] == "actions"
                sent += 4
    eventually(lambda: sum(rows(server)) == sent)
    recorded, unrecorded = rows(server)
    assert min(recorded, unrecorded) > 100
    assert sum(len(episode.time_s) for episode in episodes(folder)) == recorded


@pytest.mark.parametrize(
    ("player", "time_s", "cell", "value"),
    [("bad", -5, c.YAW, 0), ("\0", 1, c.YAW, 0), ("bad", 1, c.TARGET_HEIGHT, 1e-10), ("bad", 1, c.RECOIL.start, 6e9)],
)
def test_a_bad_episode_in_an_older_journal_is_passed_over_with_a_warning(tmp_path, caplog, player, time_s, cell, value):
    state, good, bad = np.ones((1, c.WIDTH)), Person("ada", "one"), Person(player, "two")
    spoilt = state.copy()
    spoilt[0, cell] = value
    entries = [(0.9, [good, bad], np.vstack([state, state])), (time_s, [bad], spoilt), (1, [good], state)]
    path = tmp_path / "old.msgpack"
    packed = [pack_entry(Entry(*entry, [(1, 1, 1)] * len(entry[1]), "godot", None)) for entry in entries]
    path.write_bytes(pack_header() + b"".join(packed))
    assert [(episode.player, len(episode.time_s)) for episode in read_journal(path)] == [("ada", 2)]
    assert f"the 2 rows of this episode of {player!r} are left out" in caplog.text


def test_ticks_that_are_dropped_for_their_rate_or_their_number_are_counted(tmp_path, folder):
    with running(tmp_path, "--record", folder, "--max-message-rate", 1) as server, match(server.url) as wire:
        wire.spawn({"id": 1, "player": "ada"})
        wire.ask(tick(0, [1]))
        assert wire.ask(tick(0, [1]))["code"] == "stale_tick"
        with frozen(server.process):
            wire.socket.socket.sendall(b"".join(frame(tick(number, [1])) for number in range(1, 1999)))
        eventually(lambda: sum(rows(server)) == 2000)
        assert rows(server)[1] == server.metric("sparring_refusals_total", reason="rate") + 1 > 100


def test_a_long_json_tick_that_is_dropped_for_its_rate_is_counted(tmp_path, folder):
    with running(tmp_path, "--record", folder, "--max-message-rate", 1) as server, match(server.url) as wire:
        wire.spawn({"id": 1, "player": "ada"})
        with frozen(server.process):
            wire.socket.socket.sendall(b"".join(frame(tick(number, [1])) for number in range(1900)))
        wire.socket.send(json.dumps(tick(1900, [1])) + " " * LONG_JSON)
        wire.send(tick(1901, [1]))
        eventually(lambda: sum(rows(server)) == 1902)


class Player:
    def __init__(self, wire, people=1):
        self.wire, self.people, self.ticks = wire, people, 0
        wire.spawn(*({"id": id_, "player": "ada"} for id_ in range(people)))

    def is_told_of_a_pause(self):
        self.ticks += 1
        return any(
            fault["code"] == "unrecorded" for fault in self.wire.ask(tick(self.ticks, range(self.people)))["errors"]
        )


def test_a_full_disk_is_told_leaves_no_empty_journals_and_is_used_again_once_it_has_room(tmp_path, folder):
    with running(tmp_path, "--record", folder) as server, match(server.url) as wire:
        player = Player(wire, people=50)
        player.is_told_of_a_pause()
        eventually(lambda: rows(server)[0])
        # Smaller than one tick's entry, and larger than the log.
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (8000, resource.RLIM_INFINITY))
        eventually(player.is_told_of_a_pause)
        for _ in range(2):
            lost = rows(server)[1]
            eventually(lambda: player.is_told_of_a_pause() and rows(server)[1] > lost)  # noqa: B023
        eventually(lambda: sum(rows(server)) == 50 * player.ticks)
        assert len(list(folder.iterdir())) == 1
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
        eventually(lambda: not player.is_told_of_a_pause())
        eventually(lambda: sum(rows(server)) == 50 * player.ticks)
        assert sum(len(episode.time_s) for episode in episodes(folder)) == rows(server)[0]
    assert server.log.count("recording is paused") == server.log.count("recording goes on") == 1


def test_a_stalled_disk_is_logged_costs_bounded_memory_and_lets_the_server_stop(tmp_path, folder):
    stall = "import os, time; os.fsync = lambda _: time.sleep(1000)"
    with running(tmp_path, "--record", folder, prelude=stall) as server:
        with match(server.url) as wire:
            player, before = Player(wire, people=2000), server.metric("process_resident_memory_bytes")
            eventually(player.is_told_of_a_pause)
            assert all(player.is_told_of_a_pause() for _ in range(100))
            assert server.metric("process_resident_memory_bytes") - before < 50e6
            eventually(lambda: "is stalled" in server.log)
            waiting = 2000 * player.ticks - rows(server)[1]
        server.process.terminate()
        assert server.process.wait(60) == 0
    assert f"{waiting:.0f} rows may not have been written" in server.log


def test_journals_may_be_moved_away_at_any_time(server, folder, tmp_path):
    (folder / "moved.msgpack").symlink_to("nowhere")  # as one that goes between the listing and the reading of its size
    with match(server.url) as wire:
        player = Player(wire)
        for count in (1, 2):
            player.is_told_of_a_pause()
            eventually(lambda: rows(server) == (count, 0))  # noqa: B023
            [journal] = [path for path in folder.iterdir() if not path.is_symlink()]
            assert len(read_journal(journal.replace(tmp_path / journal.name))) == 1
