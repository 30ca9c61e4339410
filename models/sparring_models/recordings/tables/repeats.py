"""Rows in order of time: which were sent twice, and whether they can be one person's play at all."""

from typing import NamedTuple

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured

from sparring.arrays import Array, length, wrap_deg
from sparring_models.recordings.convention import Frame
from sparring_models.recordings.table import EYE

_FEWEST = 3
"""Fewer oddities than this are slips, and not a second play."""
_CONTRADICTED_SHARE, _ZIGZAG_SHARE = 0.05, 1 / 3
_LEAP_M, _LEAP_DEG = 1.0, 30.0


class Repeats(NamedTuple):
    """Each is a mask of the rows."""

    copies: Array
    contradictions: Array
    """Other values for a time that a row elsewhere in the log already had."""
    sharing: Array
    """The log's next row, at the same time: its clock is coarser than its ticks."""
    overlap: tuple[int, int] | None
    """The serials of two rows that show two stretches of play under one name and one clock."""


def find_repeats(rows: Array, key: Array, frame: Frame) -> Repeats:
    """`rows` are in order of `key`, which tells episodes apart, and of time."""
    copies = _copies(rows, key)
    contradictions, sharing = np.zeros((2, len(rows)), bool)
    kept = np.flatnonzero(~copies)
    key, serial = key[kept], rows["serial"][kept]
    as_written = np.empty(len(kept), int)
    as_written[np.lexsort((serial, key))] = np.arange(len(kept))
    together, moved = np.diff(key) == 0, np.diff(as_written)
    tied = together & (np.diff(rows["time"][kept]) == 0)
    contradictions[kept[1:]], sharing[kept[1:]] = tied & (moved != 1), tied & (moved == 1)

    # Two plays that are sorted into one leap from each to the other and back.
    eye = frame.metres(np.column_stack([rows[name][kept] for name in EYE]))
    turn_deg = wrap_deg(np.diff(rows["yaw"][kept]) * frame.engine.degrees[0])
    steps = np.column_stack([np.diff(eye, axis=0) / _LEAP_M, turn_deg / _LEAP_DEG])
    leaps = together & (length(steps) > 1)
    zigzags = np.zeros(len(steps), bool)
    zigzags[1:] = leaps[1:] & leaps[:-1] & ((steps[1:] * steps[:-1]).sum(axis=1) < 0)
    backwards = together & (moved < 0)

    episode = np.cumsum(~together)
    for odd, among, share in (
        (tied & (moved != 1), together, _CONTRADICTED_SHARE),
        (zigzags & backwards, backwards, _ZIGZAG_SHARE),
    ):
        counts = np.bincount(episode, odd)
        odd &= ((counts >= _FEWEST) & (counts > share * np.bincount(episode, among)))[episode]
        if odd.any():
            one, other = sorted(serial[odd.argmax() :][:2].tolist())
            return Repeats(copies, contradictions, sharing, (one, other))
    return Repeats(copies, contradictions, sharing, None)


def _copies(rows: Array, key: Array) -> Array:
    tied = (np.diff(key) == 0) & (np.diff(rows["time"]) == 0)
    suspects = np.flatnonzero(np.r_[tied, False] | np.r_[False, tied])
    names = [name for name in rows.dtype.names or () if name not in ("group", "serial")]
    values = np.column_stack([key[suspects], structured_to_unstructured(rows[suspects][names], np.float64)])
    values = np.ascontiguousarray(np.nan_to_num(values, nan=np.inf) + 0.0)  # so that equal values are equal bytes
    _, firsts = np.unique(values.view(f"V{values.shape[1] * 8}"), return_index=True)
    copies = np.zeros(len(rows), bool)
    copies[np.delete(suspects, firsts)] = True
    return copies
