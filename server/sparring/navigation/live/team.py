"""A team as the event loop knows it: when to plan for it, what to ask, and what to do with the answer."""

import itertools
import math

import numpy as np

from sparring.navigation.live.follower import RouteFollower
from sparring.navigation.live.messages import Plan, PlanRequest
from sparring.navigation.maps import Map
from sparring.navigation.planner.route import STEP_S, Route
from sparring.protocol import columns as c

SOONEST_S = STEP_S / 2
"""A team's bots enter new areas many times a second, and each time the whole team is replanned."""
ABSENT_S = 1.0
"""A bot that no tick has named for this long is left out of its team's plans."""
serials = itertools.count()


class LiveTeam:
    def __init__(self, level: Map, number: int, unsent: dict[int, Route]) -> None:
        """Routes that the client has yet to get are put in `unsent`."""
        self.level, self.number, self.key = level, number, next(serials)
        self.followers: dict[int, RouteFollower] = {}
        self._unsent = unsent
        self._time_s, self._asked_s = 0.0, -math.inf

    def add(self, bot: int, follower: RouteFollower) -> None:
        self.followers[bot] = follower
        self._asked_s = -math.inf

    def due(self, time_s: float) -> bool:
        """Whether to plan again, now that a tick has named some of its bots."""
        self._time_s, waited_s = time_s, time_s - self._asked_s + 1e-6
        return waited_s >= STEP_S or (waited_s >= SOONEST_S and self._left_an_area())

    def _left_an_area(self) -> bool:
        """A tenth of the cost of looking each bot's area up."""
        placed = [(*follower.bounds, follower.state[c.EYE]) for follower in self.followers.values() if follower.bounds]
        if not placed:
            return False
        areas, slack_m, eyes = map(np.array, zip(*placed, strict=True))
        return bool((self.level.mesh.outside_m(areas, eyes) > slack_m).any())

    def request(self) -> PlanRequest:
        self._asked_s, since_s = self._time_s, self._time_s - ABSENT_S
        seen = {bot: follower.report() for bot, follower in self.followers.items() if follower.named_s >= since_s}
        orders = {bot: follower.order for bot, follower in self.followers.items()}
        return PlanRequest(self.key, self.level.name, self._time_s, orders, seen)

    def receive(self, request: PlanRequest, plans: dict[int, Plan]) -> None:
        for bot, plan in plans.items():
            follower = self.followers.get(bot)
            if follower is None or follower.order is not request.orders[bot]:
                continue
            if not (plan.route.error and follower.failed):
                self._unsent[bot] = plan.route
            follower.follow(plan, self._time_s, late_s=self._time_s - request.time_s)
