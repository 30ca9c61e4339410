import shutil
import socket
import subprocess
import sys
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.local import local_server, read_metrics
from sparring_client import Client, ClientError
from sparring_client.match import Match
from tests.clients import golden
from tests.clients.processes import GAME, follow, mock_server, same_port, state
from tests.clients.python_driver import Driver
from tests.support.process import frozen
from tests.support.seeds import shifted
from tests.support.wire import eventually


@golden.each_case
def test_it_matches_the_golden_messages(case):
    golden.check(case, map(Driver(case["options"]).play, case["events"]))


@given(st.lists(st.tuples(st.sampled_from(["step", "step", "spawn", "despawn"]), st.integers(0, 2), st.integers(1, 9))))
def test_a_replay_holds_exactly_the_present_lives_states_of_the_last_window(calls):
    sent, lives, tick = [], {}, 0
    match = Match({"engine": "unreal", "tick_rate": 16}, sent.append, 256)
    for call, id, gap in calls:
        if call == "step":
            tick += gap
            match.send_tick(tick, [state(id, yaw=tick), state(3)], None)
            lives.get(id, []).append(tick)
        elif call == "spawn":
            match.spawn({"id": id})
            lives[id] = []
        else:
            match.despawn(id)
            lives.pop(id, None)
    match.receive(golden.WELCOME | {"features": ["replay"], "model": {"window": 32, "frame_rate": 32}})
    match.send_tick(tick + 1, [], None)
    kept = sorted((past, [id], [past]) for id, ticks in lives.items() for past in ticks if tick + 1 - past <= 16)
    assert [(each["tick"], each["id"], each["yaw"]) for each in sent if each["type"] == "replay"] == kept


def test_waiting_for_each_reply_repeats_a_seeded_bot_exactly(url):
    runs = []
    for seed in (5, *range(5, 20)):
        with Client(url, **GAME) as client:
            client.spawn(7, seed=shifted(seed))
            runs.append(follow(client, range(60)))
            assert (client.model.name, "configure" in client.features) == ("compact", True)
    assert runs[0] == runs[1] != runs[2]
    assert np.median([action.yaw for run in runs for action in run[40:]]) == pytest.approx(36.9, abs=8)


def test_step_follows_the_plan_while_the_server_is_frozen_and_then_hands_the_bot_back():
    with local_server() as (url, server), Client(url, **GAME, plan_ticks=3, max_unanswered_ticks=10) as client:
        client.spawn(7, seed=1)
        follow(client, range(5))
        with frozen(server):
            late = [client.step(tick, [state()]) for tick in range(5, 5000)]
        assert [actions[7].late_ticks for actions in late[:3]] == [1, 2, 3]
        assert not any(late[3:])
        assert client.step_and_wait(5000, [state()])[7].late_ticks == 0
        assert read_metrics(url)["sparring_skipped_ticks_total"] <= 10
        assert client.take_faults() == []


def test_after_a_restart_bots_come_back_with_their_seed_and_controls():
    with local_server() as (url, server), Client(url, **GAME) as client:
        client.spawn(7, identity="low")
        client.configure(7, max_turn_deg_s=30)
        client.spawn(8)
        client.despawn(8)
        before = follow(client, range(40))
        server.kill()
        eventually(lambda: client.status == "connecting")
        assert client.step(100, [state()]) == {}
        with pytest.raises(ClientError, match="disconnected"):
            client.step_and_wait(101, [state()])
        with local_server(*same_port(url)):
            eventually(lambda: client.connected, 60)
            assert follow(client, range(40)) == before
            assert read_metrics(url)["sparring_bots"] == 1
        assert {fault.code for fault in client.take_faults()} == {"disconnected"}


def test_a_refusal_raises_at_the_start_and_ends_the_retries_later():
    with local_server() as (url, server), Client(url, **GAME) as client:
        server.kill()
        server.wait()
        with local_server(*same_port(url), "--token", "open"):
            eventually(lambda: client.status == "refused", 60)
            assert client.refusal.code == "unauthorized"
            assert client.step(0, [state()]) == {}
            with pytest.raises(ClientError, match="unauthorized: token: missing or wrong"):
                client.step_and_wait(1, [state()])
            eventually(lambda: "sparring-client" not in [thread.name for thread in threading.enumerate()])
            with pytest.raises(ClientError, match="unauthorized"):
                Client(url, **GAME, token="shut")
            with Client(url, **GAME, token="open") as welcomed:
                assert welcomed.connected


@pytest.mark.parametrize(
    ("options", "error"), [({"model": "nope"}, "unknown_model"), ({"tick_rate": 0}, "bad_message: tick_rate")]
)
def test_a_wrong_option_is_named(url, options, error):
    with pytest.raises(ClientError, match=error):
        Client(url, **GAME | options)


def test_a_wrong_address_is_named():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        for url in (f"ws://127.0.0.1:{unheard.getsockname()[1]}/v1/play", "not a url"):
            with pytest.raises(ClientError, match=f"disconnected: {url}"):
                Client(url, **GAME)


def test_another_kind_of_server_is_named():
    def chat(peer):
        peer.recv()
        peer.send("hello yourself")

    with mock_server(chat) as url, pytest.raises(ClientError, match="not a Sparring message"):
        Client(url, **GAME)


def test_tls_needs_a_trusted_authority_and_the_right_name(tls, url, tmp_path):
    with Client(tls.url, **GAME, ca_file=tls.ca_file) as client:
        client.spawn(7)
        assert len(follow(client, range(3))) == 3
    (tmp_path / "words.pem").write_text("no certificate")
    for address, ca_file, cause in [
        (tls.url, None, "certificate verify failed"),
        (tls.url.replace("localhost", "127.0.0.1"), tls.ca_file, "IP address mismatch"),
        (tls.url, tmp_path / "absent.pem", "ca_file: .*absent.pem"),
        (tls.url, tmp_path / "words.pem", "ca_file: .*words.pem"),
        (url, tls.ca_file, "incompatible with a ws://"),
    ]:
        with pytest.raises(ClientError, match=cause):
            Client(address, **GAME, ca_file=ca_file)


def test_one_bots_fault_spares_the_others_and_a_refused_tick_spares_the_match(url):
    with Client(url, **GAME) as client:
        client.spawn(np.int64(7), skill=np.float32(0.5))
        client.spawn(8, identity="nobody")
        assert client.step_and_wait(5, [state(7, velocity=np.zeros(3)), state(8, velocity=(0, 0, 0))]).keys() == {7}
        assert [(f.id, f.code) for f in client.take_faults()] == [(8, "unknown_identity"), (8, "unknown_bot")]
        with pytest.raises(ClientError, match="stale_tick"):
            client.step_and_wait(5, [state()])
        assert client.step_and_wait(6, [state()]).keys() == {7}
    assert client.status == "closed"


@pytest.mark.slow
def test_it_installs_and_plays_without_the_servers_packages(url, tmp_path):
    source = shutil.copytree(golden.CLIENTS / "python", tmp_path / "source")
    site = tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", "--no-compile", "-t", site, source], check=True)
    assert {path.name for path in site.iterdir() if (path / "__init__.py").exists()} == {
        "msgpack",
        "sparring_client",
        "websockets",
    }
    script = f"import sparring_client as s; print(s.Client({url!r}, engine='unity', tick_rate=50).model.name)"
    alone = subprocess.run([sys.executable, "-SE", "-c", script], cwd=site, capture_output=True, text=True)
    assert alone.stdout == "compact\n", alone.stderr
