"""Checks on lengths: the scale, the velocities, and the heights of the eye and the target."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from sparring.arrays import Array, length
from sparring.protocol import columns as c
from sparring_models.doctor.findings import Diagnosis, Topic
from sparring_models.doctor.habits import Habits, aim_rise
from sparring_models.doctor.play import Play

PACE_M_S, HEIGHT_M = (1.2, 25.0), (1.0, 2.8)
"""From a slow walk to beyond Quake's fastest, and from a crouching person to an armoured giant."""
UNITS = {1: "metres", 100: "centimetres", 39.37: "inches", 32: "Quake's units", 1000: "millimetres"}
"""Units a metre, the likeliest first."""
MIN_STRIDES, MIN_SHOTS = 12, 15
OFF_BODY = 0.65
"""In target heights from the centre. A head is at 0.42."""
_RAISE_EYE = "Send the camera's position as eye, not the feet's."
_RAISE_TARGET = "Send the middle of the body as target, not its feet."


@dataclass(frozen=True)
class Size:
    """In the game's units. None is what the play does not show."""

    pace: float | None
    height: float | None

    @classmethod
    def of(cls, play: Play) -> Self:
        paces = [length(play.strides.rate[:, cells]) for cells in (c.EYE, c.TARGET)]
        moving = [each[each > 0] for each in paces]
        quick = [float(np.quantile(each, 0.8)) for each in moving if len(each) >= MIN_STRIDES]
        heights = play.states[:, c.TARGET_HEIGHT]
        heights = heights[heights > 0]
        return cls(max(quick, default=None), float(np.median(heights)) if len(heights) else None)

    def fits(self, units: float) -> bool:
        measures = (self.pace, PACE_M_S), (self.height, HEIGHT_M)
        return all(value is None or low <= value / units <= high for value, (low, high) in measures)

    def words(self, units: float) -> str:
        pace = self.pace and f"players move at {self.pace / units:.3g} m/s"
        height = self.height and f"targets are {self.height / units:.3g} m tall"
        return f"at units_per_metre {units:g}, " + " and ".join(each for each in (pace, height) if each)


def check_scale(play: Play, declared: float, preferred: float, diagnosis: Diagnosis) -> float:
    """The units a metre to declare: `preferred` or else `declared`, if the play allows them."""
    size = Size.of(play)
    if size.pace is None and size.height is None:
        diagnosis.note("scale", "unknown", "run about for a few seconds, or send target_height")
        return preferred
    height, others = size.height, list(UNITS)
    if height:
        others.sort(key=lambda units: abs(math.log(height / units / c.DEFAULT_HEIGHT_M)))
    candidates = [preferred, declared, *others]
    if height and size.pace and not any(map(size.fits, candidates)):
        seconds = f"{height / size.pace:.2g}"
        diagnosis.note(
            "target_height",
            "wrong",
            f"at {height:.3g} it does not suit the positions: a player would cover that in {seconds} s",
            "Send target_height in the units of the positions. If it already is, check tick_rate and time.",
        )
        size = Size(size.pace, None)
    guess = (size.height or 0) / c.DEFAULT_HEIGHT_M or (size.pace or 0) / 6
    units = next(filter(size.fits, candidates), float(f"{guess:.2g}"))
    if size.fits(declared):
        rough = "" if size.height else "; without target_height, only a gross error would show"
        diagnosis.note("scale", "ok", size.words(declared) + rough)
    else:
        name = UNITS.get(units, "a unit of the game's own")
        diagnosis.note("scale", "wrong", f"{size.words(declared)}; lengths look like {name}: {size.words(units)}")
    return units


def check_velocities(play: Play, diagnosis: Diagnosis) -> None:
    columns: list[tuple[Topic, slice, slice]] = [
        ("velocity", c.VELOCITY, c.EYE),
        ("target_velocity", c.TARGET_VELOCITY, c.TARGET),
    ]
    for name, sent_cells, position in columns:
        sent, moved = play.strides.mean[:, sent_cells], play.strides.rate[:, position]
        usable = (length(moved) > 0) & np.isfinite(sent).all(axis=1)
        if usable.sum() < MIN_STRIDES:
            continue
        # The quicker half: a camera sways a little while its owner stands still.
        usable &= length(moved) >= np.median(length(moved[usable]))
        sent, moved = sent[usable], moved[usable]
        ratio = float(np.median(length(sent) / length(moved)))
        if not 0.6 < ratio < 1.6:
            text = f"it is {ratio:.2g} times the speed at which the positions change"
            change = f"Send {name} in the positions' units a second, or leave it out. If it is, check tick_rate."
            diagnosis.note(name, "wrong", text, change)
        elif np.median(_cosines(sent, moved)) < 0.8:
            change = f"Send {name} along the world's axes, as the positions are, or leave it out."
            diagnosis.note(name, "wrong", "it does not point where the positions go", change)
        else:
            diagnosis.note(name, "ok", "it matches the positions")


def check_aim_height(play: Play, game: Habits, units: float, diagnosis: Diagnosis) -> None:
    up = game.compass.up
    sent = np.array(np.nan) if "target_height" in diagnosis.topics("wrong") else play.aims[:, c.TARGET_HEIGHT]
    heights = c.sent_or(sent, c.DEFAULT_HEIGHT_M * units)
    target_rise = play.offsets[:, up] / heights
    direct = play.shots & (play.aims[:, c.PROJECTILE] != 1)  # people aim rockets at the floor
    if game.pitch_up and direct.sum() >= MIN_SHOTS:
        above = aim_rise(play, up, game.pitch_up * game.pitch_unit) / heights - target_rise
        miss = float(np.median(above[direct]))
        text = f"shots pass {abs(miss):.1f} of a target's height {'above' if miss > 0 else 'below'} its centre"
        if abs(miss) < OFF_BODY:
            diagnosis.note("aim height", "ok", text)
        else:
            diagnosis.note("aim height", "wrong", text, _RAISE_TARGET if miss > 0 else _RAISE_EYE)
        return
    # With no shots to go by: on a shared floor a centre is 0.4 of a height below an eye, and 0.5 above the feet.
    as_eye, as_feet = (int((np.abs(target_rise - rise) < 0.15).sum()) for rise in (-0.4, 0.5))
    if as_feet >= max(MIN_SHOTS, 0.25 * len(target_rise), 8 * as_eye):
        diagnosis.note("aim height", "wrong", "a target's centre is often half its height above the eye", _RAISE_EYE)


def _cosines(first: Array, second: Array) -> Array:
    cosines: Array = (first * second).sum(axis=1) / np.maximum(length(first) * length(second), 1e-30)
    return cosines
