"""The paper's and the blog's measures of a trace. People and controllers go through the same code."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy.stats import wasserstein_distance

from sparring.aim.features import FRAME_RATE
from sparring.arrays import Array, length
from sparring.protocol import columns as c
from sparring_models.evaluation.body import MISS, PARTS, cycle_weapon, part_hit
from sparring_models.evaluation.gym import Matches
from sparring_models.evaluation.trace import Trace
from sparring_models.recordings.episode import runs

AXES = ("yaw", "pitch")
ENERGY_SPANS = {"20 before": -20, "5 after": 5, "10 after": 10, "20 after": 20, "40 after": 40, "80 after": 80}
"""Frames from the first acquisition."""
MOVING_DEG_S = 30.0
BANDS_M = {"under 8 m": (0, 8), "8 to 18 m": (8, 18), "over 18 m": (18, np.inf)}
ERROR_EDGES = (np.linspace(-2, 2, 21), np.linspace(-2.5, 1.5, 21))
"""The error histogram's bins, in target heights right of and above the top of the head: -1 is the feet."""

Samples = dict[str, Array]


class Measured:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        # The gym's weapon on everyone's trigger, since recordings hold many weapons and often no hits.
        self._trigger = (trace.states[..., c.FIRE] > 0) & trace.visible & ~(trace.states[..., c.PROJECTILE] > 0)
        cooldown = np.zeros(len(trace.live), int)
        self._shots = np.stack([cycle_weapon(cooldown, held) for held in self._trigger.T], axis=1)
        self._parts = part_hit(trace.states)

    @cached_property
    def samples(self) -> Samples:
        return self._energies() | self._movements() | self._sprays() | self._errors()

    def summary(self, human: "Measured | None") -> dict[str, Any]:
        distributions = {
            name: _describe(values, human.samples[name] if human and human is not self else None)
            for name, values in self.samples.items()
        }
        return {
            "distributions": distributions,
            "accuracy": self.accuracy(),
            "fired": self.fired(),
            "habits": habits(self.trace),
            "error_histogram": self.error_histogram().round(4).tolist(),
        }

    def accuracy(self) -> dict[str, dict[str, float | None]]:
        """The share of shots that hit, in all and by body part, per distance band."""
        accuracy = {}
        for band, shots in self._shots_by_band().items():
            parts = self._parts[shots]
            hits = {"body": parts != MISS, **{name: parts == part for part, name in enumerate(PARTS)}}
            accuracy[band] = {name: float(hit.mean()) if len(parts) else None for name, hit in hits.items()}
        return accuracy

    def fired(self) -> dict[str, dict[str, int]]:
        """The shots behind each band's accuracy, and the sprays that they were in."""
        spray = np.diff(self._trigger, axis=1, prepend=False).cumsum(axis=1)
        return {
            band: {"shots": int(shots.sum()), "sprays": len({*zip(shots.nonzero()[0], spray[shots], strict=True)})}
            for band, shots in self._shots_by_band().items()
        }

    def _shots_by_band(self) -> dict[str, Array]:
        distance_m = self.trace.distance_m
        return {
            band: self._shots & (distance_m >= near_m) & (distance_m < far_m)
            for band, (near_m, far_m) in {"all": (0, np.inf), **BANDS_M}.items()
        }

    def error_histogram(self) -> Array:
        """(right, above) shares of the frames with the target in sight."""
        right, above = self.samples["view error right, heights"], self.samples["view error above the head, heights"]
        return np.histogram2d(right, above, ERROR_EDGES)[0] / max(len(right), 1)

    def _energies(self) -> Samples:
        """Mean squared turn per frame around first acquisition, which is when the yaw error first reaches zero."""
        trace = self.trace
        error = trace.error_deg[..., 0]
        crossed = (error[:, 1:] * error[:, :-1] <= 0) & (np.abs(np.diff(error)) < 180) & trace.visible[:, 1:]
        after = np.arange(crossed.shape[1]) - crossed.argmax(axis=1)[:, None]
        samples: Samples = {}
        for name, span in ENERGY_SPANS.items():
            inside = ((after > 0) & (after <= span) if span > 0 else (after <= 0) & (after > span)) & trace.live[:, 1:]
            usable = crossed.any(axis=1) & (inside.sum(axis=1) >= max(span, 1))
            energy = (trace.turn_deg**2 * inside[..., None])[usable].sum(axis=1) / inside[usable].sum(axis=1)[:, None]
            samples |= {f"{axis} energy, {name}": energy[:, index] for index, axis in enumerate(AXES)}
        return samples

    def _movements(self) -> Samples:
        speed = length(self.trace.turn_deg) * FRAME_RATE * self.trace.live[:, 1:]
        flat = _end_to_end(speed)
        spans = runs(flat > MOVING_DEG_S)
        return {
            "movement peak speed, deg/s": np.array([flat[start:stop].max() for start, stop in spans]),
            "movement duration, ms": (spans[:, 1] - spans[:, 0]) * 1000 / FRAME_RATE,
        }

    def _sprays(self) -> Samples:
        """A spray is one unbroken hold of the trigger."""
        spans = runs(_end_to_end(self._trigger))
        distance_m = _end_to_end(self.trace.distance_m)[spans[:, 0]]
        shots, hits = (
            np.diff(np.append(0, _end_to_end(events).cumsum())[spans], axis=1)[:, 0]
            for events in (self._shots, self._shots & (self._parts != MISS))
        )
        return {
            f"{name} per spray, {band}": counts[(shots > 0) & (distance_m >= near_m) & (distance_m < far_m)]
            for name, counts in (("shots", shots), ("hits", hits))
            for band, (near_m, far_m) in BANDS_M.items()
        }

    def _errors(self) -> Samples:
        trace = self.trace
        height_m = c.sent_or(trace.states[..., c.TARGET_HEIGHT], c.DEFAULT_HEIGHT_M)
        heights = (trace.error_deg / np.degrees(2 * np.arctan2(height_m / 2, trace.distance_m))[..., None])[
            trace.visible
        ]
        return {"view error right, heights": heights[:, 0], "view error above the head, heights": -heights[:, 1] - 0.5}


def habits(trace: Trace) -> dict[str, float]:
    """Presses a minute of each button but the trigger, and the mean speed of the view."""
    live = trace.live[:, 1:]
    held = trace.states[..., c.HELD] > 0
    presses = (held[:, 1:] & ~held[:, :-1])[live].mean(axis=0) * FRAME_RATE * 60
    rates = {
        f"{button}_per_min": float(rate) for button, rate in zip(c.BUTTONS, presses, strict=True) if button != "fire"
    }
    return rates | {"turn_speed_deg_s": float(length(trace.turn_deg)[live].mean() * FRAME_RATE)}


def outcome(played: Matches) -> dict[str, Any]:
    trace = played.trace
    return {
        "win_rate": float(played.won.mean()),
        "hit_rate": Measured(trace).accuracy()["all"]["body"],
        "match_length_s": float(played.length_s.mean()),
        "kills_per_min": float(60 * played.won.sum() / played.length_s.sum()),
        "error_deg": float(np.median(length(trace.error_deg)[trace.live])),
        **habits(trace),
    }


def _end_to_end(values: Array) -> Array:
    """(clips, frames) as one row, with a zero between clips so that no run crosses from one to the next."""
    return np.pad(values, ((0, 0), (0, 1))).ravel()


def _describe(values: Array, human: Array | None) -> dict[str, float | None]:
    if not len(values):
        return dict.fromkeys(("mean", "interval_95", "min", "median", "max", "wasserstein")) | {"count": 0}
    return {
        "count": len(values),
        "mean": float(values.mean()),
        "interval_95": float(1.96 * values.std(ddof=1) / np.sqrt(len(values))) if len(values) > 1 else None,
        "min": float(values.min()),
        "median": float(np.median(values)),
        "max": float(values.max()),
        "wasserstein": float(wasserstein_distance(values, human)) if human is not None and len(human) else None,
    }
