"""A grid of floor heights as a few rectangles, which is how both demos make their navigation meshes."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from sparring.arrays import Array


def rectangles(heights: Array) -> Iterator[tuple[int, int, int, int, float]]:
    """Cover a grid's finite heights (x, y): each column's runs, widened for as long as the next column repeats them."""
    began: dict[tuple[int, int, float], int] = {}
    columns: list[list[float]] = [*heights.tolist(), []]
    for x, column in enumerate(columns):
        runs, north = {}, 0
        for height, squares in groupby(column):
            south, north = north, north + len(list(squares))
            if height < np.inf:
                runs[south, north, height] = began.pop((south, north, height), x)
        yield from ((west, x, *run) for run, west in began.items())
        began = runs
