"""What a server's matches share in order to navigate: the maps, and the walker."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sparring.errors import SparringError
from sparring.navigation.live.match import MatchNavigation
from sparring.navigation.live.site import Site
from sparring.navigation.maps import load_map
from sparring.navigation.walker.bundle import load_walker
from sparring.navigation.walker.runner import WalkRunner
from sparring.protocol.engines import Convention

logger = logging.getLogger(__name__)


class NavigationService:
    def __init__(self, specs: Sequence[str], walker: Path | None = None) -> None:
        self._runner = WalkRunner(load_walker(walker))
        self._sites: dict[str, Site] = {}
        for spec in specs:
            level = load_map(spec)
            if level.name in self._sites:
                raise SparringError(f"--map: two maps are named {level.name}; rename one with PATH?name=NAME")
            if level.guessed:
                settings = f"engine={level.engine}&units_per_metre={level.frame.units_per_metre:g}"
                logger.warning("%s does not say whose axes it has; taking it as PATH?%s", spec, settings)
            site = self._sites[level.name] = Site(level, self._runner.habits.get(level.name))
            if level.name in self._runner.habits and site.habits is None:
                logger.warning("the walker's habits for %s are of another floor, so it will walk without them", spec)
        self.descriptions: list[dict[str, Any]] = [
            {"name": name, "regions": site.level.regions} for name, site in self._sites.items()
        ]
        self.grounds = {name: site.ground for name, site in self._sites.items()}

    def for_match(self, convention: Convention) -> MatchNavigation:
        return MatchNavigation(self._sites, self._runner, convention)
