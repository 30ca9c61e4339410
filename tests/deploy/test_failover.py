"""Two real replicas behind real HAProxy, with the configuration that Compose uses."""

import os
import signal
import time
from contextlib import ExitStack, suppress
from itertools import pairwise
from urllib.error import HTTPError

import pytest

from sparring.local import http_get, local_server, read_metrics
from sparring_client import BotState, Client
from tests.deploy.programs import haproxy
from tests.support.process import frozen
from tests.support.seeds import shifted
from tests.support.tools import program
from tests.support.wire import match

TOKEN = "secret"
TICK_RATE = 30
BOTS = 10


@pytest.fixture
def priority():
    """Where allowed, this thread and what it starts get the cores ahead of the tests that run beside it."""
    before = os.getpriority(os.PRIO_PROCESS, 0)
    with suppress(PermissionError):
        os.setpriority(os.PRIO_PROCESS, 0, -15)
    yield
    os.setpriority(os.PRIO_PROCESS, 0, before)


@pytest.fixture
def pool(priority):
    """The balancer's URL, and each replica's process by its URL."""
    program("haproxy")
    with ExitStack() as stack:
        replicas = dict(stack.enter_context(local_server("--token", TOKEN, "--drain-seconds", "120")) for _ in "AB")
        for url in replicas:
            http_get(url, "/readyz")
        yield stack.enter_context(haproxy(replicas)), replicas


class Game:
    """Ticks in real time, never waits for the server, and notes the ticks on which all of its bots have a newer answer.

    Waits are counted in ticks, which it drops when it is late, so that a stall of the whole machine is not one.
    """

    def __init__(self, client):
        self.client, self.tick, self.answered_tick, self.answered_at = client, 0, -1, []
        self.bots = [BotState(bot, 0, 0, (0, 0, 160), 99, (900, 900, 100), visible=True) for bot in range(BOTS)]
        for bot in self.bots:
            client.spawn(bot.id, seed=shifted(bot.id))

    def play_until(self, done):
        give_up = time.monotonic() + 60
        while not done():
            assert time.monotonic() < give_up, self.client.take_faults()
            actions = self.client.step(self.tick, self.bots)
            for bot, action in actions.items():
                self.bots[bot].yaw, self.bots[bot].pitch = action.yaw, action.pitch
            # Following an old reply's plan does not count as acting.
            if len(actions) == BOTS:
                answered_tick = self.tick - max(action.late_ticks for action in actions.values())
                if answered_tick > self.answered_tick:
                    self.answered_tick = answered_tick
                    self.answered_at.append(self.tick)
            self.tick += 1
            time.sleep(-time.monotonic() % (1 / TICK_RATE))


@pytest.mark.parametrize(("stop", "exit_code"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGTERM, 0)])
def test_bots_act_again_within_a_second_of_their_replica_stopping(pool, stop, exit_code):
    url, replicas = pool
    with Client(url, engine="unreal", tick_rate=TICK_RATE, token=TOKEN) as client:
        game = Game(client)
        whole_window_ticks = client.model.window / client.model.frame_rate * TICK_RATE
        game.play_until(lambda: game.answered_tick > whole_window_ticks)
        spare, serving = sorted(replicas, key=lambda replica: read_metrics(replica)["sparring_bots"])
        assert read_metrics(spare)["sparring_bots"] == 0

        game.answered_at = [game.tick]
        replicas[serving].send_signal(stop)
        game.play_until(lambda: replicas[serving].poll() is not None)
        tick_at_exit = game.tick
        game.play_until(lambda: game.answered_tick > tick_at_exit)

        gap = max(later - earlier for earlier, later in pairwise(game.answered_at))
        print(f"the longest wait for an answer was {gap} ticks")
        assert gap < TICK_RATE
        assert replicas[serving].returncode == exit_code
        taken_over = read_metrics(spare)
        assert taken_over["sparring_bots"] == BOTS
        assert taken_over["sparring_replayed_ticks_total"] > 0


def test_bots_act_again_within_two_seconds_of_their_replica_hanging(pool):
    url, replicas = pool
    with Client(url, engine="unreal", tick_rate=TICK_RATE, token=TOKEN) as client:
        game = Game(client)
        game.play_until(lambda: game.answered_tick > TICK_RATE)
        spare, serving = sorted(replicas, key=lambda replica: read_metrics(replica)["sparring_bots"])
        with frozen(replicas[serving]):
            hung_at = game.tick
            game.play_until(lambda: game.answered_tick > hung_at)
        print(f"the wait for an answer was {game.tick - hung_at} ticks")
        assert game.tick - hung_at < 2 * TICK_RATE
        assert read_metrics(spare)["sparring_bots"] == BOTS


def test_a_draining_replica_gets_no_new_match_and_keeps_those_that_it_has(pool):
    url, replicas = pool
    with match(url, token=TOKEN) as wire, ExitStack() as stack:
        spare, serving = sorted(replicas, key=lambda replica: read_metrics(replica)["sparring_connections"])
        replicas[serving].terminate()
        assert wire.receive()["type"] == "draining"
        time.sleep(2)  # many checks
        for _ in range(3):
            stack.enter_context(match(url, token=TOKEN))
        assert read_metrics(spare)["sparring_connections"] == 3
        assert wire.spawn(1)["ids"] == [1]


def test_a_match_goes_to_the_replica_with_the_fewest_and_only_games_routes_are_passed_on(pool):
    url, replicas = pool

    def matches():
        return sorted(read_metrics(replica)["sparring_connections"] for replica in replicas)

    with ExitStack() as stack:
        for spread in [0, 1], [1, 1], [1, 2], [2, 2]:
            stack.enter_context(match(url, token=TOKEN))
            assert "compact" in http_get(url, "/v1/models")  # taking turns would now give every match to one replica
            assert matches() == spread
    with pytest.raises(HTTPError, match="404") as refusal:
        http_get(url, "/metrics")
    refusal.value.close()
