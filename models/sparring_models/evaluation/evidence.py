"""What a judge is shown of each clip: statistics that have names, or the raw ticks."""

from typing import Literal

import numpy as np

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring_models.evaluation.trace import Trace
from sparring_models.recordings.episode import runs

Aspect = Literal["view", "keys", "both"]
ASPECTS: tuple[Aspect, ...] = ("view", "keys", "both")
STILL_DEG = 0.05
PERCENTILES = (25, 50, 75, 90, 100)
WINDOW_TICKS, WINDOWS_A_CLIP = 16, 32


def statistics(trace: Trace, aspect: Aspect) -> dict[str, Array]:
    """(clips,) each. Turns are in degrees a tick."""
    found = (_view_statistics(trace) if aspect != "keys" else {}) | (_key_statistics(trace) if aspect != "view" else {})
    # Rounded, so that a classifier cannot tell two kinds of zero apart by their floating-point dust.
    return {name: values.round(3) for name, values in found.items()}


def windows(trace: Trace, aspect: Aspect) -> Array:
    """(clips, windows, values) evenly spaced runs of WINDOW_TICKS ticks, with nothing summed up."""
    view = np.concatenate([np.arcsinh(trace.turn_deg / 0.1) / 3, np.arcsinh(trace.error_deg[:, 1:]) / 3], axis=-1)
    keys = np.stack([*_keys(trace).values()], axis=-1)[:, 1:]
    ticks = {"view": view, "keys": keys, "both": np.concatenate([view, keys], axis=-1)}[aspect]
    length = min(WINDOW_TICKS, ticks.shape[1])
    starts = np.unique(np.linspace(0, ticks.shape[1] - length, WINDOWS_A_CLIP).astype(int))
    return ticks[:, starts[:, None] + np.arange(length)].reshape(len(ticks), len(starts), -1).astype(np.float32)


def has_keys(trace: Trace) -> Array:
    """(clips,) whether the trigger and the movement were recorded."""
    return np.asarray(np.isfinite(trace.states[..., c.MOVE.start : c.FIRE + 1]).all(axis=(1, 2)))


def _view_statistics(trace: Trace) -> dict[str, Array]:
    turn = trace.turn_deg
    change = np.diff(turn, axis=1)
    both_axes: dict[str, Array] = {}
    for name, values in (("speed", turn), ("change of speed", change)):
        levels = np.percentile(np.abs(values), PERCENTILES, axis=1)
        both_axes |= {f"{name}, percentile {rank}": level for rank, level in zip(PERCENTILES, levels, strict=True)}
        both_axes[f"{name}, reversals a tick"] = _reversals(values)
    both_axes["share of still ticks"] = (np.abs(turn) < STILL_DEG).mean(axis=1)
    both_axes["median error"] = np.median(np.abs(trace.error_deg), axis=1)
    return {
        f"{axis} {name}": values[:, index]
        for index, axis in enumerate(("yaw", "pitch"))
        for name, values in both_axes.items()
    }


def _reversals(values: Array) -> Array:
    before, after = values[:, :-1], values[:, 1:]
    share: Array = ((before * after < 0) & (np.minimum(np.abs(before), np.abs(after)) > 1e-3)).mean(axis=1)
    return share


def _keys(trace: Trace) -> dict[str, Array]:
    """(clips, ticks) whether each is down."""
    forward, right = np.moveaxis(trace.states[..., c.MOVE], -1, 0)
    return {
        "trigger": trace.states[..., c.FIRE] > 0,
        "jump": trace.states[..., c.JUMP] > 0,
        "forward": forward > 0.2,
        "back": forward < -0.2,
        "left": right < -0.2,
        "right": right > 0.2,
    }


def _key_statistics(trace: Trace) -> dict[str, Array]:
    keys, found = _keys(trace), {}
    sideways = [keys.pop("left"), keys.pop("right")]
    for name, held in {**{name: [down] for name, down in keys.items()}, "strafe": sideways}.items():
        holds = [np.concatenate([np.diff(runs(down))[:, 0] for down in clip]) for clip in zip(*held, strict=True)]
        found[f"{name}, share of ticks down"] = np.sum(held, axis=0).mean(axis=1)
        found[f"{name}, presses"] = np.array([len(ticks) for ticks in holds])
        for word, summary in (("shortest", np.min), ("median", np.median), ("longest", np.max)):
            found[f"{name}, {word} hold in ticks"] = np.array([summary(ticks) if len(ticks) else 0 for ticks in holds])
    return found
