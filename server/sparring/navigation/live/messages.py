"""What passes between the event loop and the planning process."""

import struct
from typing import NamedTuple

from sparring.arrays import Array
from sparring.navigation.planner.route import Route
from sparring.navigation.planner.team import Observation

SIZE = struct.Struct("<Q")
"""Comes before each reply's pickle, so that the event loop knows when it has all of it."""


class BotOrder(NamedTuple):
    """One bot's order, in canonical units."""

    serial: int
    """Differs from that of any order which this one replaces."""
    goal: str | Array
    seed: int
    identity: str
    enemy_spawns: list[str]
    speed_m_s: float | None


class PlanRequest(NamedTuple):
    """It repeats the team's orders, so that a new process needs nothing else to take over."""

    team: int
    map: str
    time_s: float
    orders: dict[int, BotOrder]
    seen: dict[int, Observation]


class Plan(NamedTuple):
    route: Route
    bounds: tuple[int, float]
    """The bot's area, and the distance outside it past which the bot has entered another."""
