"""The load of `--fighters`: two teams among pillars, with perception, weapons and a map. Lengths are Unreal's."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from sparring.arrays import Array

MAP = "pillars"
TILES, TILE_CM = 15, 200
"""Every fourth tile each way is a pillar, so there is always a wall within a stride or two."""
WEAPON = {"trigger": "tap", "refire_ms": 600, "speed": 3000, "gravity": 500, "splash_radius": 250, "range": 4000}


@contextmanager
def map_options() -> Iterator[list[str]]:
    """For the server."""
    tiles = [(x, y) for x, y in product(range(TILES), repeat=2) if x % 4 != 3 or y % 4 != 3]
    corners = [(x + dx, y + dy) for x, y in tiles for dx, dy in ((0, 0), (1, 0), (1, 1), (0, 1))]
    lines = [f"v {x * TILE_CM} {y * TILE_CM} 0" for x, y in corners]
    lines += [f"f {first} {first + 1} {first + 2} {first + 3}" for first in range(1, len(corners), 4)]
    with TemporaryDirectory() as folder:
        path = Path(folder, f"{MAP}.obj")
        path.write_text("\n".join(lines), encoding="utf-8")
        yield ["--map", f"{path}?engine=unreal"]


def controls(bot: int) -> dict[str, Any]:
    return {"team": bot % 2, "weapon": WEAPON, "map": MAP}


def world(sway: Array, column: Callable[[Array], object]) -> dict[str, object]:
    """One tick's fields, for bots (n,) that sway across two aisles 16 m apart.

    All are in a clear line of one another, each hears one enemy, and one in five is hurt and looks for cover.
    """
    ids = np.arange(len(sway))
    along = 300 + 2400 * ids / len(ids) + 190 * sway
    feet = np.column_stack([np.where(ids % 2, 2100.0, 500.0), along, np.zeros(len(ids))])
    rivals = np.minimum(ids ^ 1, len(ids) - 1)
    return {
        "eye": column(feet + np.array([0, 0, 160])),
        "feet": column(feet),
        "health": column(np.where(ids % 5, 1, 0.2)),
        "actors": {"id": column(ids), "team": column(ids % 2), "position": column(feet + np.array([0, 0, 88]))},
        "sees": [ids[ids != bot].tolist() for bot in ids],
        "hears": rivals[:, None].tolist(),
        "hurt_by": column(np.where(sway > 0.99, rivals, -1)),
    }
