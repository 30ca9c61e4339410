"""What runs in the planning process: it holds every team's planner, and answers one request at a time."""

import contextlib
import os
import pickle
import signal
import socket
import sys
import time
import traceback

import numpy as np

from sparring.errors import SparringError
from sparring.navigation.live.messages import SIZE, BotOrder, Plan, PlanRequest
from sparring.navigation.maps import Map
from sparring.navigation.planner.route import Route
from sparring.navigation.planner.team import TeamPlanner

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
NICENESS = 10
_OVER_THE_EDGE_M = 0.05


class _TeamState:
    """A team, and the orders that it has been given."""

    def __init__(self, level: Map) -> None:
        self._level, self._team = level, TeamPlanner(level)
        self._given: dict[int, int] = {}
        self._refused: dict[int, Route] = {}

    def plan(self, request: PlanRequest) -> dict[int, Plan]:
        for bot in self._given.keys() - request.orders.keys():
            self._remove(bot)
        for bot, order in request.orders.items():
            if self._given.get(bot) != order.serial:
                self._order(bot, order)
        routes = self._team.plan(request.time_s, request.seen) | self._refused
        eyes = np.array([seen.position for seen in request.seen.values()]).reshape(-1, 3)
        areas = self._level.area_at(eyes)
        slack_m = np.maximum(self._level.mesh.outside_m(areas, eyes), 0) + _OVER_THE_EDGE_M
        bounds = zip(areas.tolist(), slack_m.tolist(), strict=True)
        return {bot: Plan(routes[bot], each) for bot, each in zip(request.seen, bounds, strict=True)}

    def _order(self, bot: int, order: BotOrder) -> None:
        self._refused.pop(bot, None)
        try:
            self._team.order(
                bot,
                order.goal,
                seed=order.seed,
                identity=order.identity,
                enemy_spawns=order.enemy_spawns,
                speed_m_s=order.speed_m_s,
            )
        except SparringError as error:
            self._team.remove(bot)
            self._refused[bot] = Route(np.empty((0, 3)), None, False, str(error))
        self._given[bot] = order.serial

    def _remove(self, bot: int) -> None:
        self._team.remove(bot)
        self._refused.pop(bot, None)
        del self._given[bot]


def _plan(teams: dict[int, _TeamState], level: Map, request: PlanRequest) -> dict[int, Plan] | str:
    """The plans, or a traceback for the parent to log in its own format."""
    try:
        team = teams.pop(request.team, None) or _TeamState(level)
        plans = team.plan(request)
    except Exception:  # this team starts afresh, and the others keep what they know
        return traceback.format_exc()
    teams[request.team] = team
    return plans


def run(link: socket.socket) -> None:
    """Serve until the parent closes its end of `link`, as it also does by dying.

    The first message is the maps. Each later one is the teams to drop and a request, or None. Its reply is the plans
    and the processor time that they took.
    """
    for number in STOP_SIGNALS:  # they go to a whole process group, and a draining server still needs routes
        signal.signal(number, signal.SIG_IGN)
    with link, link.makefile("rb") as messages, contextlib.suppress(EOFError, ConnectionError, pickle.UnpicklingError):
        maps: dict[str, Map] = pickle.load(messages)
        teams: dict[int, _TeamState] = {}
        if sys.platform != "win32":
            os.nice(NICENESS)
        while True:
            dropped, request = pickle.load(messages)
            started_s = time.thread_time()
            for key in dropped:
                teams.pop(key, None)
            plans = _plan(teams, maps[request.map], request) if request else {}
            reply = pickle.dumps((plans, time.thread_time() - started_s))
            link.sendall(SIZE.pack(len(reply)) + reply)
