"""A route's steering as keys that a keyboard could press."""

import math

from sparring.navigation.planner.route import Steering

HELD_S = 0.1
"""The least time for which keys stay as they are."""
SLACK_S = 0.12
"""How far, in time at full speed, a bot may fall behind a slow route before it steps, or run ahead before it stops."""


class Keyboard:
    def __init__(self) -> None:
        self._keys = 0.0, 0.0
        self._time_s = self._changed_s = -math.inf
        self._behind_s = 0.0

    def press(self, time_s: float, steering: Steering) -> Steering:
        speed, moving = math.hypot(steering.forward, steering.right), any(self._keys)
        self._behind_s += (speed - moving) * min(time_s - self._time_s, HELD_S)
        self._behind_s, self._time_s = min(max(self._behind_s, -SLACK_S), SLACK_S), time_s
        keys = 0.0, 0.0
        if speed > 0.95 or (speed > 0.05 and (self._behind_s > -SLACK_S if moving else self._behind_s >= SLACK_S)):
            keys = _key(steering.forward / speed, self._keys[0]), _key(steering.right / speed, self._keys[1])
        if keys != self._keys and time_s - self._changed_s >= HELD_S:
            self._keys, self._changed_s = keys, time_s
        return Steering(*self._keys, steering.jump)


def _key(share: float, before: float) -> float:
    """One that is down stays so a little longer, or it would chatter."""
    return math.copysign(1, share) if abs(share) > (0.2 if share * before > 0 else 0.5) else 0.0
