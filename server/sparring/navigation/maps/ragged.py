"""Lists of unequal length, kept as flat arrays."""

import numpy as np

from sparring.arrays import Array


def spread(counts: Array) -> tuple[Array, Array]:
    """For lists of these lengths laid end to end: each item's list, and its place in that list."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]


def ranges(first: Array, stop: Array) -> tuple[Array, Array]:
    """Every index of each range `first[i]:stop[i]`, after the `i` that it belongs to."""
    owner, place = spread(stop - first)
    return owner, first[owner] + place


def least(owner: Array, score: Array) -> Array:
    """The index of each owner's item with the lowest score, in the owners' order."""
    order = np.lexsort((score, owner))
    first = np.ones(len(order), bool)
    first[1:] = owner[order[1:]] != owner[order[:-1]]
    best: Array = order[first]
    return best
