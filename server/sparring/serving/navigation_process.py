"""The planning process. It holds every team's danger and predictions, and answers one request at a time."""

import contextlib
import os
import pickle
import signal
import socket
import struct
import sys
import time
import traceback
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.navigation.follow import Route
from sparring.navigation.maps import Map
from sparring.navigation.team import Seen, Team

SIZE = struct.Struct("<Q")
"""Comes before each reply's pickle, so that the event loop knows when it has all of it."""
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
NICENESS = 10
_OVER_THE_EDGE_M = 0.05


class Errand(NamedTuple):
    """One bot's order, in canonical units."""

    serial: int
    """Differs from that of any order which this one replaces."""
    goal: str | Array
    seed: int
    identity: str
    enemy_spawns: list[str]
    speed_m_s: float | None


class Request(NamedTuple):
    """It repeats the team's orders, so that a new process needs nothing else to take over."""

    team: int
    map: str
    time_s: float
    errands: dict[int, Errand]
    seen: dict[int, Seen]


class Plan(NamedTuple):
    route: Route
    bounds: tuple[int, float]
    """The bot's area, and the distance outside it past which the bot has entered another."""


class _Crew:
    """A team, and the orders that it has been given."""

    def __init__(self, level: Map) -> None:
        self._level, self._team = level, Team(level)
        self._given: dict[int, int] = {}
        self._refused: dict[int, Route] = {}

    def plan(self, request: Request) -> dict[int, Plan]:
        for bot in self._given.keys() - request.errands.keys():
            self._remove(bot)
        for bot, errand in request.errands.items():
            if self._given.get(bot) != errand.serial:
                self._order(bot, errand)
        routes = self._team.plan(request.time_s, request.seen) | self._refused
        eyes = np.array([seen.position for seen in request.seen.values()]).reshape(-1, 3)
        areas = self._level.area_at(eyes)
        slack_m = np.maximum(self._level.mesh.outside_m(areas, eyes), 0) + _OVER_THE_EDGE_M
        bounds = zip(areas.tolist(), slack_m.tolist(), strict=True)
        return {bot: Plan(routes[bot], each) for bot, each in zip(request.seen, bounds, strict=True)}

    def _order(self, bot: int, errand: Errand) -> None:
        self._refused.pop(bot, None)
        try:
            self._team.order(
                bot,
                errand.goal,
                seed=errand.seed,
                identity=errand.identity,
                enemy_spawns=errand.enemy_spawns,
                speed_m_s=errand.speed_m_s,
            )
        except SparringError as error:
            self._team.remove(bot)
            self._refused[bot] = Route(np.empty((0, 3)), None, False, str(error))
        self._given[bot] = errand.serial

    def _remove(self, bot: int) -> None:
        self._team.remove(bot)
        self._refused.pop(bot, None)
        del self._given[bot]


def _plan(crews: dict[int, _Crew], level: Map, request: Request) -> dict[int, Plan] | str:
    """The plans, or a traceback for the parent to log in its own format."""
    try:
        crew = crews.pop(request.team, None) or _Crew(level)
        plans = crew.plan(request)
    except Exception:  # this team starts afresh, and the others keep what they know
        return traceback.format_exc()
    crews[request.team] = crew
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
        crews: dict[int, _Crew] = {}
        if sys.platform != "win32":
            os.nice(NICENESS)
        while True:
            dropped, request = pickle.load(messages)
            started_s = time.thread_time()
            for team in dropped:
                crews.pop(team, None)
            plans = _plan(crews, maps[request.map], request) if request else {}
            reply = pickle.dumps((plans, time.thread_time() - started_s))
            link.sendall(SIZE.pack(len(reply)) + reply)
