"""Reading a game's navigation file or an OBJ, and preparing it to plan on. Start at `prepared.load_map`."""

from sparring.navigation.maps.prepared import OFF_MAP_M, Map, load_map

__all__ = ["OFF_MAP_M", "Map", "load_map"]
