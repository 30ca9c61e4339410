"""The ladders of a `.nav` file, as links."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.navigation.maps.binary import Reader
from sparring.navigation.maps.convex import in_world, point_inside
from sparring.navigation.maps.file_links import FileLink


class Ladder(NamedTuple):
    top: Array
    bottom: Array
    top_areas: Sequence[int]
    """The ids of those that a climber steps off into."""
    bottom_areas: Sequence[int]


class Climbs(NamedTuple):
    """The ids of the ladders that lead up and down from an area."""

    up: Sequence[int] = ()
    down: Sequence[int] = ()


def read_ladders(reader: Reader, bottom_areas: int) -> dict[int, Ladder]:
    """By their ids."""
    ladders = {}
    for _ in range(reader.count("I", 56 + 4 * bottom_areas)):
        ladder_id, *ends = reader.read("I4x6f8x")
        *ahead_or_beside, behind = reader.read("4I")
        if not in_world(np.array(ends)):
            raise SparringError(f"the file is damaged: ladder {ladder_id} has impossible ends")
        # The area behind a climber's back takes a leap, so it is the last resort.
        tops = ahead_or_beside if any(ahead_or_beside) else [behind]
        ladders[ladder_id] = Ladder(np.array(ends[:3]), np.array(ends[3:]), tops, reader.read(f"{bottom_areas}I"))
    return ladders


def ladder_links(
    ladders: Mapping[int, Ladder], climbs: Mapping[int, Climbs], floors: Mapping[int, Array]
) -> list[FileLink]:
    """In the file's units. `climbs` and the polygons in `floors` are by the areas' ids."""
    links: list[FileLink] = []
    for area, (up, down) in climbs.items():
        ways = [(ladders[i].bottom, ladders[i].top, ladders[i].top_areas) for i in sorted(ladders.keys() & up)]
        ways += [(ladders[i].top, ladders[i].bottom, ladders[i].bottom_areas) for i in sorted(ladders.keys() & down)]
        links += [
            ("ladder", point_inside(floors[area], near), point_inside(floors[other], far))
            for near, far, others in ways
            for other in dict.fromkeys(others)
            if other in floors and other != area
        ]
    return links
