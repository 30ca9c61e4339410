"""What a log's times are counted in."""

import logging
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array
from sparring_models.recordings.options import PER_SECOND
from sparring_models.recordings.table import MAX_GAP_S
from sparring_models.recordings.tables.order import Order
from sparring_models.recordings.tables.staging import Stage

logger = logging.getLogger(__name__)

TICK_S = (0.003, 0.13)
"""The tick lengths by which a unit is recognised. Steps of 1 or 2 are as likely to be the numbers of ticks."""
EPOCH_S = (1e9, 4e9)
"""Unix time in this century."""
_FEWEST_STEPS = 2
_NAMES = {"ms": "milliseconds", "us": "microseconds", "ns": "nanoseconds"}


class Clock(NamedTuple):
    per_second: float
    zero: float = 0

    def in_seconds(self, rows: Array) -> Array:
        rows["time"] = (rows["time"] - self.zero) / self.per_second
        return rows


def find_clock(source: object, stage: Stage, order: Order, per_second: float | None) -> Clock:
    """Timestamps, and Unix time in units finer than seconds, are counted from the log's first row."""
    if stage.stamped:
        return Clock(PER_SECOND["us"], stage.earliest)
    if stage.files[0].source.converted and not per_second:
        return Clock(1)
    per_second = per_second or _recognised(source, next(iter(order.rows)), order.keys)
    return Clock(per_second, stage.earliest if per_second > 1 and stage.earliest > EPOCH_S[0] * per_second else 0)


def _recognised(source: object, rows: Array, keys: Array) -> float:
    """Seconds, unless the rows would then be too far apart to be play, and another unit makes them ticks."""
    steps = np.diff(rows["time"])[np.diff(keys[rows["group"]]) == 0]
    steps = steps[steps > 0]
    if len(steps) < _FEWEST_STEPS or steps.min() <= MAX_GAP_S:
        return 1
    step = float(np.median(steps))
    for unit, per_second in PER_SECOND.items():
        is_epoch = EPOCH_S[0] < rows["time"][0] / per_second < EPOCH_S[1] and step / per_second <= MAX_GAP_S
        if is_epoch or TICK_S[0] <= step / per_second <= TICK_S[1]:
            logger.warning(
                "%s: rows are %g apart, so time is read as %s, %.0f rows a second; --time-unit says otherwise",
                *(source, step, _NAMES[unit], per_second / step),
            )
            return per_second
    return 1
