"""A team as the event loop knows it: when to plan for it, what to ask, and what to do with the answer."""

import itertools
import math

import numpy as np

from sparring.navigation.follow import STEP_S, Route
from sparring.navigation.maps import Map
from sparring.protocol import columns as c
from sparring.serving.navigation_process import Plan, Request
from sparring.serving.navigation_walker import Walker

SOONEST_S = STEP_S / 2
"""A team's bots enter new areas many times a second, and each time the whole team is replanned."""
ABSENT_S = 1.0
"""A bot that no tick has named for this long is left out of its team's plans."""
serials = itertools.count()


class Squad:
    def __init__(self, level: Map, number: int, unsent: dict[int, Route]) -> None:
        """Routes that the client has yet to get are put in `unsent`."""
        self.level, self.number, self.key = level, number, next(serials)
        self.walkers: dict[int, Walker] = {}
        self._unsent = unsent
        self._time_s, self._asked_s = 0.0, -math.inf

    def add(self, bot: int, walker: Walker) -> None:
        self.walkers[bot] = walker
        self._asked_s = -math.inf

    def due(self, time_s: float) -> bool:
        """Whether to plan again, now that a tick has named some of its bots."""
        self._time_s, waited_s = time_s, time_s - self._asked_s + 1e-6
        return waited_s >= STEP_S or (waited_s >= SOONEST_S and self._left_an_area())

    def _left_an_area(self) -> bool:
        """A tenth of the cost of looking each bot's area up."""
        placed = [(*walker.bounds, walker.state[c.EYE]) for walker in self.walkers.values() if walker.bounds]
        if not placed:
            return False
        areas, slack_m, eyes = map(np.array, zip(*placed, strict=True))
        return bool((self.level.mesh.outside_m(areas, eyes) > slack_m).any())

    def request(self) -> Request:
        self._asked_s, since_s = self._time_s, self._time_s - ABSENT_S
        seen = {bot: walker.report() for bot, walker in self.walkers.items() if walker.named_s >= since_s}
        errands = {bot: walker.errand for bot, walker in self.walkers.items()}
        return Request(self.key, self.level.name, self._time_s, errands, seen)

    def receive(self, request: Request, plans: dict[int, Plan]) -> None:
        for bot, plan in plans.items():
            walker = self.walkers.get(bot)
            if walker is None or walker.errand is not request.errands[bot]:
                continue
            if not (plan.route.error and walker.failed):
                self._unsent[bot] = plan.route
            walker.follow(plan, self._time_s, late_s=self._time_s - request.time_s)
