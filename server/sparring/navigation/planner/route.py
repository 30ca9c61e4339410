"""From a route to movement axes."""

import math
from typing import NamedTuple

from sparring.arrays import Array
from sparring.protocol.navigation import RUN_M_S

STEP_S = 0.1
_LOOK_AHEAD_S = 0.2


class Route(NamedTuple):
    points: Array
    """(k <= 51, 3) on the floor, STEP_S apart; the first is now. None at all with an error."""
    watch: Array | None
    """(3,) a point to look at."""
    arrived: bool
    error: str | None = None
    speed_m_s: float = RUN_M_S
    """The speed at which the axes are at full scale."""
    jump: bool = False


class Steering(NamedTuple):
    forward: float
    right: float
    jump: bool


def steer(route: Route, position: Array, yaw_deg: float, age_s: float = 0.0) -> Steering:
    """Head for where the route will be in a moment. `age_s` is the time since it was planned; heights are ignored."""
    last = len(route.points) - 1
    if route.arrived or last < 1:
        return Steering(0.0, 0.0, False)
    at = min((max(age_s, 0) + _LOOK_AHEAD_S) / STEP_S, last)
    before = min(int(at), last - 1)
    target = route.points[before] + (route.points[before + 1] - route.points[before]) * (at - before)
    x, y = float(target[0] - position[0]), float(target[1] - position[1])
    scale = max(route.speed_m_s * _LOOK_AHEAD_S, math.hypot(x, y))
    cos, sin = math.cos(math.radians(yaw_deg)), math.sin(math.radians(yaw_deg))
    return Steering((x * cos + y * sin) / scale, (x * sin - y * cos) / scale, route.jump)
