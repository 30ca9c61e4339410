"""The Python client when a real server drains, fills up, or drops idle bots."""

import signal
import threading
from contextlib import ExitStack, suppress
from itertools import count, islice

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed

from sparring.local import local_server, read_metrics
from sparring.protocol.codec import decode, encode
from sparring_client import BotState, Client, ClientError
from sparring_client.match import Match
from tests.clients.golden import WELCOME
from tests.clients.processes import GAME, follow, mock_server, state
from tests.support.process import frozen
from tests.support.seeds import shifted
from tests.support.wire import eventually, socket_to

BOTS, MOVE_TICK, TARGET_DEG_A_TICK = 256, 90, 2


@pytest.fixture
def strict_url():
    with local_server("--idle-seconds", "3") as (url, _):
        yield url


def errors_after_a_move_deg(url, features):
    """The bots' mean error on each of the ten ticks before a move and the ten after, at 30 Hz."""
    outbox, errors = [], []
    match = Match({"engine": "unreal", "tick_rate": 30}, outbox.append, 256)
    bots = [BotState(id, 0, 0, [0, 0, 160], 1, [0, 0, 160], True) for id in range(BOTS)]
    for bot in bots:
        match.spawn({"id": bot.id, "seed": shifted(bot.id)})
    for ticks in (range(MOVE_TICK), range(MOVE_TICK, MOVE_TICK + 10)):
        with socket_to(url) as wire:
            match.opened()
            match.receive(wire.ask(outbox.pop()) | {"features": features})
            for tick in ticks:
                bearing = np.radians(TARGET_DEG_A_TICK * tick)
                errors.append(np.mean([abs((np.degrees(bearing) - bot.yaw + 180) % 360 - 180) for bot in bots]))
                for bot in bots:  # in place, as a game does
                    bot.target[:2] = 1000 * float(np.cos(bearing)), 1000 * float(np.sin(bearing))
                match.send_tick(tick, bots, None)
                while outbox:
                    wire.send(outbox.pop(0))
                while match.answered_tick < tick:
                    assert match.receive(wire.receive()) == []
                for id, action in match.actions(tick, bots).items():
                    bots[id].yaw, bots[id].pitch = action.yaw, action.pitch
        match.closed()
    return np.array(errors[-20:-10]), np.array(errors[-10:])


def test_a_replayed_bot_goes_on_tracking_where_one_without_a_replay_starts_cold(url):
    before, replayed = errors_after_a_move_deg(url, ["replay"])
    _, cold = errors_after_a_move_deg(url, [])
    assert replayed.max() < before.max() + TARGET_DEG_A_TICK < cold.max()


def test_a_drain_in_the_middle_of_a_wait_is_answered_by_the_next_server():
    hellos, heard = [], []

    def replica(peer):
        with suppress(ConnectionClosed):
            hellos.append(peer.recv())
            if len(hellos) == 2:
                return peer.send(encode({"type": "error", "code": "draining", "message": "stopping"}, True))
            peer.send(encode(WELCOME | {"features": ["replay"]}, True))
            for message in map(decode, peer):
                heard.append((len(hellos), message["type"], message.get("tick")))
                if heard[-1] == (1, "tick", 1):
                    peer.send(encode({"type": "draining", "within_s": 8}, True))
                elif message["type"] == "tick":
                    row = dict.fromkeys(("yaw", "pitch", "move_forward", "move_right"), (len(hellos),))
                    reply = {"type": "actions", "tick": message["tick"], "id": [7], "skipped": 0}
                    peer.send(encode(reply | row | {"plan_yaw": [[]], "plan_pitch": [[]]}, True))

    with mock_server(replica) as url, Client(url, **GAME) as client:
        client.spawn(7)
        assert [action.yaw for action in follow(client, range(2))] == [1, 3]
        assert client.take_faults() == []
    assert heard[-3:] == [(3, "spawn", None), (3, "replay", 0), (3, "tick", 1)]


def test_a_drain_with_nowhere_to_go_ends_the_wait_and_lets_the_server_stop():
    with local_server("--drain-seconds", "60") as (url, server), Client(url, **GAME) as client:
        client.spawn(7)
        follow(client, range(3))
        server.send_signal(signal.SIGTERM)
        with pytest.raises(ClientError, match="disconnected"):
            follow(client, count(3))
        assert server.wait(30) == 0


def test_an_expired_bot_is_reported_once_and_comes_back_with_its_controls(strict_url):
    with Client(strict_url, **GAME) as client:
        client.spawn(7, seed=shifted(2))
        client.spawn(8)
        client.configure(7, max_turn_deg_s=30)
        ticks = count()
        eventually(
            lambda: client.step_and_wait(next(ticks), [state(8)]) and read_metrics(strict_url)["sparring_bots"] == 1
        )
        for _ in range(5):
            client.step(next(ticks), [state(7)])
        client.step_and_wait(next(ticks), [state(7)])
        yaws = [action.yaw for action in follow(client, islice(ticks, 30))]
        assert [(fault.id, fault.code) for fault in client.take_faults()] == [(7, "expired")]
        assert np.abs(np.diff(yaws)).max() == pytest.approx(1, abs=0.01)


def test_a_full_server_is_waited_for_and_so_is_room_for_a_bot():
    with local_server("--max-connections", "2", "--max-bots", "2") as (url, _), ExitStack() as stack:
        holder, idler = (stack.enter_context(Client(url, **GAME)) for _ in range(2))
        holder.spawn(7)
        holder.spawn(8)
        follow(holder, [0])
        with pytest.raises(ClientError, match=r"^capacity"):
            Client(url, **GAME | {"timeout_s": 3})
        threading.Timer(0.1, idler.close).start()
        client = stack.enter_context(Client(url, **GAME))
        client.spawn(7)
        assert not any(client.step_and_wait(tick, [state()]) for tick in range(70))
        assert [(fault.id, fault.code) for fault in client.take_faults()].count((7, "capacity")) == 3
        holder.close()
        eventually(lambda: read_metrics(url)["sparring_bots"] == 0)
        assert [bool(client.step_and_wait(tick, [state()])) for tick in range(70, 100)] == [False] * 20 + [True] * 10


def test_a_flood_is_told_of_the_rate_and_then_served():
    with (
        local_server("--max-message-rate", "20") as (url, server),
        Client(url, **GAME, max_unanswered_ticks=4) as client,
    ):
        client.spawn(7)
        with frozen(server):
            for tick in range(2000):
                client.configure(7)
                client.step(tick, [state()])
        ticks = count(2000)
        eventually(lambda: client.step(next(ticks), [state()]))
        assert "rate_limited" in {fault.code for fault in client.take_faults()}
