"""A game's own ids, of 64 bits or as names, made into the small numbers that a state table holds exactly."""

from collections.abc import Sequence
from functools import partial
from itertools import count

import numpy as np

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring_models.recordings.table import IDS, convert_each

Id = int | float | str | None


class Ids:
    """Those of one log. An id from -1 to MAX_ID stays, and each other takes the lowest number that is free.

    Which are free shows only at the log's end, so until then each other id has a stand-in below -1.
    """

    def __init__(self) -> None:
        self._taken: set[int] = set()
        self._stand_ins: dict[int | str, int] = {}
        self._met: dict[str, dict[int, None]] = {column: {} for column in IDS}
        self._numbers: Array | None = None
        self.has_names = False

    def stand_in(self, column: str, id_: Id) -> float:
        """Raises ValueError."""
        if id_ is None or (isinstance(id_, float) and np.isnan(id_)):
            return c.NOBODY if column == "target_id" else np.nan
        if isinstance(id_, float):
            if abs(id_) > c.HIGH[c.TARGET_ID]:
                raise ValueError(c.COLUMNS[column].out_of_range(id_))
            if not id_.is_integer():
                raise ValueError(f"{id_} is not a whole number")
            id_ = int(id_)
        if isinstance(id_, str):
            if column == "hurt_by" and not self.has_names:
                raise ValueError(f"{id_[:40]!r} is a name, where the targets are numbers")
            self.has_names = True
        elif c.NOBODY <= id_ <= c.MAX_ID:
            self._taken.add(id_)
            return id_
        stand_in = self._stand_ins.setdefault(id_, -2 - len(self._stand_ins))
        self._met[column][stand_in] = None
        return stand_in

    def stand_ins(self, column: str, ids: Sequence[Id]) -> Array:
        """Raises BadCell."""
        return convert_each(ids, partial(self.stand_in, column))

    def final(self, ids: Array) -> Array:
        """With each stand-in replaced. No new id may come after this."""
        if self._numbers is None:
            free = (number for number in count() if number not in self._taken)
            self._numbers = np.empty(len(self._stand_ins))
            for stand_in in self._met["target_id"] | self._met["hurt_by"]:
                self._numbers[-2 - stand_in] = next(free)
        final, standing = ids.copy(), ids < c.NOBODY
        final[standing] = self._numbers[(-2 - ids[standing]).astype(int)]
        return final
