"""A map as all matches share it."""

import numpy as np

from sparring import _core
from sparring.arrays import Array
from sparring.navigation.maps import Map
from sparring.navigation.maps.ground import core_ground
from sparring.navigation.walker.habits import habits_on


class Site:
    def __init__(self, level: Map, habits: Array | None) -> None:
        self.level, self.ground = level, core_ground(level)
        self.habits = None if habits is None else habits_on(level, habits)
        self.needs_crouch = bool(level.mesh.crouch.any())
        self._regions: dict[str, _core.Region] = {}

    def region(self, name: str) -> _core.Region:
        """Raises SparringError for one that the map lacks."""
        if name not in self._regions:
            self.level.check_region(name)
            mesh = self.level.mesh
            self._regions[name] = _core.Region(self.ground, np.append(mesh.region_names == name, False)[mesh.region])
        return self._regions[name]
