"""One bad client, slow batch or failed call leaves the other matches playing. bench/ measures how well."""

import io
import itertools
import json
import shutil
import socket
import struct
import threading
import time
from contextlib import ExitStack, suppress

import numpy as np
import pytest
from websockets.frames import Opcode

from tests.release.frozen import FIXTURES
from tests.support.bundles import edit_manifest, replace_file
from tests.support.process import running
from tests.support.wire import deaf_match, eventually, frame, match, tick

MEMORY = "process_resident_memory_bytes"


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with running(tmp_path_factory.mktemp("isolation"), "--model", "compact", "--model", "paper") as server:
        yield server


@pytest.fixture
def server(shared):
    yield shared
    shared.wait_until_empty()


def reset(plain):
    plain.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    plain.close()


FLOODS = {
    "ticks": lambda: (frame(tick(number, range(100))) for number in itertools.count()),
    "spawns": lambda: itertools.repeat(frame({"type": "spawn", "bots": [{"id": bot} for bot in range(100)]})),
    "garbage": lambda: itertools.repeat(frame(b"\xc1") * 1000),
    "pings": lambda: itertools.repeat(frame(bytes(125), Opcode.PING) * 1000),
    "empty fragments": lambda: itertools.chain(
        [b"\x02\x80" + bytes(4)], itertools.repeat((b"\0\x80" + bytes(4)) * 999)
    ),
}


@pytest.mark.parametrize("flood", FLOODS)
def test_a_client_that_floods_and_never_reads_leaves_memory_flat_and_others_playing(server, flood):
    stop = threading.Event()

    def send_all(plain):
        with suppress(OSError):
            for frames in itertools.takewhile(lambda _: not stop.is_set(), FLOODS[flood]()):
                plain.sendall(frames)

    with match(server.url) as wire, deaf_match(server.url, 100, plan_ticks=32) as plain:
        wire.spawn(1)
        plain.settimeout(0.5)
        flooding = threading.Thread(target=send_all, args=[plain])
        flooding.start()
        try:
            memory = []
            for number in range(60):
                assert wire.ask(tick(number, [1]))["id"] == [1]
                time.sleep(0.01)
                memory += [server.metric(MEMORY)] * (number in (20, 59))
        finally:
            stop.set()
            flooding.join()
            reset(plain)
    assert memory[1] - memory[0] < 8e6


def test_ticks_that_a_client_sent_without_reading_are_merged_and_not_queued(server):
    answered, gaps = server.metric("sparring_tick_seconds_count"), server.metric("sparring_gap_ticks_total")
    with deaf_match(server.url, 100, plan_ticks=32) as plain:
        for number in [*range(300), 305]:
            plain.sendall(frame(tick(number, range(100))))
            time.sleep(0.003)
        eventually(lambda: server.metric("sparring_gap_ticks_total") == gaps + 5)
        assert server.metric("sparring_tick_seconds_count") - answered < 150  # no more than the kernel's buffer holds
        reset(plain)


def test_a_client_frozen_in_mid_frame_holds_only_its_own_slots(server):
    with deaf_match(server.url, 3) as plain, match(server.url) as wire:
        plain.sendall(frame(tick(0, range(3)))[:20])
        wire.spawn(1)
        assert wire.ask(tick(0, [1]))["id"] == [1]
        eventually(lambda: server.metric("sparring_bots") == 4)


def ticks(server, stage):
    return server.metric("sparring_stage_seconds_count", stage=stage)


def during_a_batch(server, act):
    """Call `act(plain)` while that match's tick is being stepped, on ever larger ones until one outlasts the call.

    `act` returns how many ticks of its own were answered.
    """
    for bots in np.repeat([250, 500, 1000, 2000], 8).tolist():
        eventually(lambda: server.metric("sparring_connections") <= 1 and server.metric("sparring_slots") <= 1)
        begun, ended = ticks(server, "queue"), ticks(server, "encode")
        with deaf_match(server.url, bots, model="paper") as plain:
            plain.sendall(frame(tick(0, range(bots))) + frame({"type": "despawn", "ids": list(range(100))}))
            while ticks(server, "queue") == begun:
                pass
            own = act(plain)
            if ticks(server, "encode") == ended + own:
                return
    pytest.fail("every batch ended first")


def test_health_checks_and_other_models_answer_during_a_slow_batch(server):
    numbers = itertools.count()

    def ask_both(_):
        assert (server.request("/healthz")[0], quick.ask(tick(next(numbers), [1]))["id"]) == (200, [1])
        return 1

    with match(server.url) as quick:
        quick.spawn(1)
        during_a_batch(server, ask_both)


def test_under_overload_every_match_is_answered_as_often_and_none_falls_behind(server):
    """Five matches tick at the pace at which this server, at its best, can answer one."""
    frames = [frame(tick(number, range(60))) for number in range(10, 410)]
    with ExitStack() as stack:
        wires = [stack.enter_context(match(server.url, model="paper")) for _ in range(5)]
        for wire in wires:
            wire.spawn(*range(60))
        pace_s = min(wires[0].ask(tick(number, range(60)))["server_ms"] for number in range(10)) / 1000
        for start in range(0, 400, 4):
            wires[0].socket.socket.sendall(b"".join(frames[start : start + 3]))  # it sends four times as much
            for wire in wires:
                wire.socket.socket.sendall(frames[start + 3])
            time.sleep(pace_s)
        answers = [sum(1 for _ in itertools.takewhile(lambda r: r["tick"] < 409, iter(w.receive, 0))) for w in wires]
    assert 0 < min(answers) <= max(answers) < 70
    assert max(answers) - min(answers) <= 2 + max(answers) / 5


def test_a_match_that_vanishes_during_its_batch_frees_each_slot_once(server):
    def vanish(plain):
        reset(plain)
        return 0

    for _ in range(4):
        during_a_batch(server, vanish)
    eventually(lambda: server.metric("sparring_slots") == server.metric("sparring_bots") == 0)
    with match(server.url) as wire:
        assert len(wire.spawn(*range(2048))["ids"]) == 2048


def test_a_failed_onnx_call_fails_only_its_own_ticks(tmp_path):
    # The manifest gains an identity that the graph has no row for, so onnxruntime raises whenever it is played.
    bundle, rows = shutil.copytree(FIXTURES / "release" / "mixture", tmp_path / "bundle"), io.BytesIO()
    identities = json.loads((bundle / "manifest.json").read_text())["identities"]
    np.save(rows, np.pad(np.load(bundle / "identities.npy"), [(0, 0), (0, 1), (0, 0), (0, 0)]))
    replace_file(bundle, "identities.npy", rows.getvalue())
    edit_manifest(bundle, identities=[*identities, {"name": "broken", "skill": 1}])
    with running(tmp_path, "--model", bundle) as server, match(server.url) as wire, match(server.url) as other:
        server.expect_clean_log = False
        wire.spawn(1, {"id": 2, "identity": "broken"})
        other.spawn(1)
        error = wire.ask(tick(0, [1, 2]))
        assert (error["code"], error["tick"]) == ("inference_failed", 0)
        eventually(lambda: "Gather" in server.log)
        assert "Gather" not in error["message"]
        assert wire.ask(tick(1, [1]))["id"] == other.ask(tick(1, [1]))["id"] == [1]
