"""What a server's matches share in order to navigate: the maps, and the process that plans on them."""

import logging
from collections.abc import Sequence
from typing import Any

from sparring.errors import SparringError
from sparring.navigation.live.match import MatchNavigation
from sparring.navigation.live.planner_process import PlannerProcess
from sparring.navigation.maps import Map, load_map
from sparring.navigation.maps.ground import core_ground
from sparring.protocol.engines import Convention

logger = logging.getLogger(__name__)


class NavigationService:
    def __init__(self, specs: Sequence[str]) -> None:
        self._maps: dict[str, Map] = {}
        for spec in specs:
            level = load_map(spec)
            if level.name in self._maps:
                raise SparringError(f"--map: two maps are named {level.name}; rename one with PATH?name=NAME")
            if level.guessed:
                settings = f"engine={level.engine}&units_per_metre={level.frame.units_per_metre:g}"
                logger.warning("%s does not say whose axes it has; taking it as PATH?%s", spec, settings)
            self._maps[level.name] = level
        self.descriptions: list[dict[str, Any]] = [
            {"name": name, "regions": level.regions} for name, level in self._maps.items()
        ]
        self.grounds = {name: core_ground(level) for name, level in self._maps.items()}
        self._planner = PlannerProcess(self._maps)

    def start(self) -> None:
        """On the running event loop."""
        self._planner.start()

    def stop(self) -> None:
        self._planner.stop()

    def for_match(self, convention: Convention) -> MatchNavigation:
        return MatchNavigation(self._maps, self._planner, convention)
