"""Reading a `.nav` or OBJ file, and preparing it to plan on."""

from sparring.navigation.maps.prepared import OFF_MAP_M, Map, load_map

__all__ = ["OFF_MAP_M", "Map", "load_map"]
