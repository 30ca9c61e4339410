"""What a reader makes of a map's file."""

from typing import NamedTuple

from sparring.arrays import Array
from sparring.navigation.maps.links import Links
from sparring.navigation.maps.mesh import Mesh


class MapFile(NamedTuple):
    """In canonical metres."""

    mesh: Mesh
    sight: Array
    """(n, 2) the areas that the file says see one another: none if it does not say."""
    links: Links
