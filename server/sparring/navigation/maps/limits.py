"""How large and how fine a map may be. Each limit is checked before the memory or time that it guards is spent."""

from sparring.errors import SparringError

MAX_FILE_BYTES = 64_000_000
MAX_LINE_CHARS = 4_000_000
MAX_FACES, MAX_FACE_CORNERS = 400_000, 1_600_000
MAX_ODD_CORNERS, MAX_INTRICATE_CORNERS = 200_000, 20_000
MAX_MARKS = 2_000
MAX_AREAS, MAX_UNMERGED_AREAS = 100_000, 150_000
MIN_FLOOR_M2, MAX_FLOOR_M2 = 4, 1_000_000
MAX_FACE_M = 5_000
MAX_COORDINATE_M = 1_000_000
MAX_SIDES_M = 400_000
MAX_LOOKUPS = 60_000_000
MAX_NEAR_FACES = 3_000_000
MAX_CELLS, MAX_CELL_PAIRS = 400_000, 3_000_000
MAX_CROSSINGS = 100_000_000
MAX_PATCHES, MAX_RAYS = 6_000, 8_000_000
MAX_STOREYS = 64


def check_count(count: float, most: int, things: str) -> None:
    if count > most:
        raise SparringError(
            f"the map is too detailed: it has {count:,.0f} {things}, and the limit is {most:,}. "
            "Export a baked navmesh or the collision mesh, and check `units_per_metre`"
        )
