"""A team as the event loop knows it: what its bots were told, what they last saw, and their latest routes."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from sparring.arrays import Array, length
from sparring.navigation.follow import STEP_S, Route, Steering
from sparring.navigation.maps import Map
from sparring.navigation.team import Seen
from sparring.protocol import columns as c
from sparring.serving.navigation_process import Errand, Plan, Request

SOONEST_S = STEP_S / 2
"""A team's bots enter new areas many times a second, and each time the whole team is replanned."""
ABSENT_S = 1.0
"""A bot that no tick has named for this long is left out of its team's plans."""
STANDING = Steering(0.0, 0.0, False)
serials = itertools.count()


@dataclass(eq=False)
class Walker:
    """One navigating bot."""

    id: int
    squad: "Squad"
    errand: Errand
    state: Array | None = None
    """Its row (WIDTH,) of the last tick that named it."""
    named_s: float = -math.inf
    sighting: Array | None = None
    """Its last row with a visible target since the last request, so that a glimpse between plans counts."""
    route: Route | None = None
    began_s: float = 0.0
    """When it was at the start of `route`, or would have been."""
    bounds: tuple[int, float] | None = None
    """The area where it was last planned from, and how far outside that area it may stray."""
    failed: bool = False
    steering: Steering = STANDING

    def progress_s(self, route: Route, late_s: float) -> float:
        """How far into a new route it is. A game that outruns the planner may not have walked it in the meantime."""
        if late_s <= STEP_S or self.state is None or route.error:
            return late_s
        passed = route.points[: round(late_s / STEP_S) + 1]
        return STEP_S * int(length(passed[:, :2] - self.state[c.EYE][:2]).argmin())


class Squad:
    def __init__(self, level: Map, number: int, unsent: dict[int, Route]) -> None:
        """Routes that the client has yet to get are put in `unsent`."""
        self.level, self.number, self.key = level, number, next(serials)
        self.walkers: dict[int, Walker] = {}
        self._unsent = unsent
        self._time_s, self._asked_s = 0.0, -math.inf

    def add(self, walker: Walker) -> None:
        self.walkers[walker.id] = walker
        self._asked_s = -math.inf

    def due(self, time_s: float) -> bool:
        """Whether to plan again, now that a tick has named some of its bots."""
        self._time_s, waited_s = time_s, time_s - self._asked_s + 1e-6
        return waited_s >= STEP_S or (waited_s >= SOONEST_S and self._left_an_area())

    def _left_an_area(self) -> bool:
        """A tenth of the cost of looking each bot's area up."""
        placed = [
            (*walker.bounds, walker.state[c.EYE])
            for walker in self.walkers.values()
            if walker.bounds and walker.state is not None
        ]
        if not placed:
            return False
        areas, slack_m, eyes = map(np.array, zip(*placed, strict=True))
        return bool((self.level.mesh.outside_m(areas, eyes) > slack_m).any())

    def request(self) -> Request:
        self._asked_s, seen = self._time_s, {}
        for walker in self.walkers.values():
            state, sighting = walker.state, walker.sighting
            if state is not None and self._time_s - walker.named_s <= ABSENT_S:
                enemy = (None, -1) if sighting is None else (sighting[c.TARGET], int(sighting[c.TARGET_ID]))
                seen[walker.id] = Seen(state[c.EYE], state[c.VIEW], *enemy)
            walker.sighting = walker.bounds = None
        errands = {bot: walker.errand for bot, walker in self.walkers.items()}
        return Request(self.key, self.level.name, self._time_s, errands, seen)

    def receive(self, request: Request, plans: dict[int, Plan]) -> None:
        for bot, (route, bounds) in plans.items():
            walker = self.walkers.get(bot)
            if walker is None or walker.errand is not request.errands[bot]:
                continue
            if not (route.error and walker.failed):
                self._unsent[bot] = route
            walker.route, walker.failed = route, bool(route.error)
            walker.began_s = self._time_s - walker.progress_s(route, self._time_s - request.time_s)
            walker.bounds = None if route.error else bounds
