"""Source 2's `.nav` files, such as Counter-Strike 2's.

A file can hold a mesh for each size of body. The first is read, without its areas on walls.
"""

import numpy as np

from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.navigation.maps.areas import Area, map_from_areas
from sparring.navigation.maps.binary import Reader
from sparring.navigation.maps.ladders import Climbs, read_ladders
from sparring.navigation.maps.map_file import MapFile
from sparring.navigation.maps.nav_versions import read_version
from sparring.navigation.maps.spec import Frame

_CROUCH, _ON_WALL = 0x10000, 0x8000
"""From version 35. Earlier ones give these bits other meanings."""
_LEAST_AREA_BYTES = 34


def _skip_key_values(reader: Reader) -> None:
    """A block of binary KeyValues3, none of which is needed."""
    reader.align(8)
    version, magic, compressed, plain_bytes, compressed_bytes, blobs = reader.read("B3s16xI24x3I4x")
    if magic != b"3VK" or version not in (4, 5) or blobs:
        raise SparringError("the file is damaged, or has KeyValues3 data of a kind that is not read")
    reader.take(8)
    if version == 5:
        _, first_bytes, _, second_bytes = reader.read("4I32x")
        compressed_bytes = first_bytes + second_bytes
    reader.take(compressed_bytes if compressed else plain_bytes)


def _read_points(reader: Reader) -> Array:
    with np.errstate(invalid="ignore"):  # a damaged file may hold a signalling NaN
        return np.frombuffer(reader.counted("I", 12), "<f4").reshape(-1, 3).astype(float)


def _read_polygons(reader: Reader, version: int) -> list[Array]:
    points, polygons = _read_points(reader), []
    for number in range(reader.count("I", 13)):
        corners = reader.ids("B")
        if max(corners, default=0) >= len(points):
            raise SparringError(f"the file is damaged: polygon {number} has an unlisted corner")
        polygons.append(points[corners])
        if version >= 35:
            reader.take(4)  # the moving part that carries it
    return polygons


def _read_area(reader: Reader, version: int, polygons: list[Array] | None) -> tuple[Area, int, int]:
    """The area, its flags, and the hull (the size of body) that it is for."""
    area_id, flags, hull = reader.read("IQB")
    if version < 35:
        flags = 0
    if polygons is None:
        corners = _read_points(reader)
    elif (number := reader.read("I")[0]) < len(polygons):
        corners = polygons[number]
    else:
        raise SparringError(f"the file is damaged: area {area_id} has an unlisted polygon")
    reader.take(4)
    # Each side lists pairs: a neighbour, and the side of it that is entered.
    neighbours = [other for _ in corners for other in np.frombuffer(reader.counted("I", 8), "<u4")[::2].tolist()]
    if any(reader.read("BI")):
        raise SparringError(f"the file is damaged, or area {area_id} has records of a kind that is not read")
    return Area(area_id, corners, neighbours, bool(flags & _CROUCH), Climbs(reader.ids(), reader.ids())), flags, hull


def read_source2_nav(content: bytes, frame: Frame) -> MapFile:
    reader = Reader(content)
    version, _ = read_version(reader)
    reader.take(4)  # whether it was analysed
    if version >= 36:
        _skip_key_values(reader)
    polygons = _read_polygons(reader, version) if version >= 31 else None
    if version >= 32:
        reader.take(4)
    if version >= 35:
        for _ in range(reader.count("I", 49)):  # moving parts: a name and a transform
            reader.skip_text()
            reader.take(48)
    if version >= 36:
        _skip_key_values(reader)
    listed = [_read_area(reader, version, polygons) for _ in range(reader.count("I", _LEAST_AREA_BYTES))]
    ladders = read_ladders(reader, bottom_areas=3 if version >= 35 else 1)
    first_hull = min((hull for *_, hull in listed), default=0)
    areas = [area for area, flags, hull in listed if hull == first_hull and not flags & _ON_WALL]
    return map_from_areas(areas, ladders, frame)
