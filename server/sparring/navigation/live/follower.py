"""One navigating bot on the event loop: what it last saw, where it looks, and how it moves."""

import math
from collections.abc import Sequence

import numpy as np

from sparring.arrays import length
from sparring.navigation.live.keyboard import Keyboard
from sparring.navigation.live.messages import BotOrder, Plan
from sparring.navigation.maps.mesh import EYE_M
from sparring.navigation.planner.route import STEP_S, Route, steer
from sparring.navigation.planner.team import Observation
from sparring.protocol import columns as c

STEERED = (c.MOVE.start, c.MOVE.start + 1, c.JUMP)
"""The columns of the inputs that follow a route."""
STALE_S = 6.0
"""A route this old has run out."""
WATCH_ID = c.MAX_ID + 1
"""The `target_id` of a place being watched, which nobody in a game can have."""
WATCH_SIZE = 0.03
"""The height given to that place, over its distance. The model misses a hidden target by about its apparent size."""
_STANDING = (0.0, 0.0, 0.0)


class RouteFollower:
    def __init__(self, order: BotOrder) -> None:
        self.order, self.failed = order, False
        self.state: list[float] = []
        """Its row of the state table, from the last tick that named it."""
        self.named_s = -math.inf
        self.bounds: tuple[int, float] | None = None
        """Its last plan's, unless another has been asked for."""
        self.pushes = self.uses_keys = False
        self._keyboard = Keyboard()
        self._sighting: list[float] | None = None
        self._route: Route | None = None
        self._began_s = 0.0
        self._sent: Sequence[float] = _STANDING

    def note(self, time_s: float, state: list[float]) -> None:
        """Take its row of a tick, and change that row to what the aim model is to see."""
        self.state, self.named_s = state, time_s
        if not math.isnan(state[c.FEET.start]):
            x, y, z = state[c.FEET]
            self.state = state.copy()
            self.state[c.EYE] = x, y, z + EYE_M  # of the body, where the game's is a camera
        if state[c.VISIBLE] > 0 and state[c.TARGET_ID] >= 0:
            self._sighting = state  # kept until the next plan, so that a glimpse counts
        if time_s - self._began_s > STALE_S:
            self._route = None
        if state[c.TARGET_ID] < 0 and self._route and self._route.watch is not None:
            state[c.TARGET_ID], state[c.VISIBLE], state[c.PROJECTILE] = WATCH_ID, 0, 0
            state[c.TARGET], state[c.TARGET_VELOCITY] = self._route.watch.tolist(), (0, 0, 0)
            state[c.TARGET_HEIGHT] = WATCH_SIZE * max(math.dist(state[c.TARGET], state[c.EYE]), 1)
        # An input that the game does not report is the one that was sent, which is not the model's own.
        for column, sent in zip(STEERED, self._sent, strict=True):
            if math.isnan(state[column]):
                state[column] = sent

    def move(self, time_s: float, yaw_deg: float, own: Sequence[float], engaged: bool) -> Sequence[float]:
        """The STEERED inputs for this view, given the aim model's own."""
        if engaged and not (self.pushes and self._route and self._route.points.size and not self._route.arrived):
            self._sent = own
        elif self._route:
            steering = steer(self._route, np.array(self.state[c.EYE]), yaw_deg, time_s - self._began_s)
            self._sent = self._keyboard.press(time_s, steering) if self.uses_keys else steering
        else:
            self._sent = _STANDING
        return self._sent

    def report(self) -> Observation:
        """What the planner is to know, as a plan is asked for."""
        sighting, self._sighting, self.bounds = self._sighting, None, None
        enemy = (np.array(sighting[c.TARGET]), int(sighting[c.TARGET_ID])) if sighting else (None, -1)
        return Observation(np.array(self.state[c.EYE]), np.array(self.state[c.VIEW]), *enemy)

    def follow(self, plan: Plan, time_s: float, late_s: float) -> None:
        """Take up a plan that was asked for `late_s` ago."""
        self._route, self.failed = plan.route, bool(plan.route.error)
        self.bounds = None if self.failed else plan.bounds
        if late_s > STEP_S and not self.failed:
            # A game that outruns the planner may not have walked this way meanwhile, so it joins where it stands.
            passed = plan.route.points[: round(late_s / STEP_S) + 1]
            late_s = STEP_S * int(length((passed - self.state[c.EYE])[:, :2]).argmin())
        self._began_s = time_s - late_s
