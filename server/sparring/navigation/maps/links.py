"""Ways from one floor to another that are not walked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparring.arrays import Array
from sparring.protocol.navigation import LINK_KINDS, LinkKind


@dataclass(frozen=True)
class Links:
    """Each is one-way. Its ends are where the feet are before and after it, within 1.5 m of a floor."""

    kind: Array
    """(links,) an index into LINK_KINDS."""
    start: Array
    """(links, 3)"""
    end: Array

    @classmethod
    def of(cls, links: Sequence[tuple[LinkKind, Array, Array]] = ()) -> "Links":
        ends = np.array([ends for _, *ends in links], float).reshape(-1, 2, 3)
        return cls(np.array([LINK_KINDS.index(kind) for kind, *_ in links], np.int64), ends[:, 0], ends[:, 1])
