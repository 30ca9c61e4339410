"""Source 2's `.nav` files, such as Counter-Strike 2's."""

from sparring.navigation.maps.areas import mesh_from_areas

__all__ = ["mesh_from_areas"]
