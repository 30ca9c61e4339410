"""How a game counts its angles, as far as a person's aim and steps show it."""

import math
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from sparring.arrays import Array, length, wrap_deg
from sparring.protocol import columns as c
from sparring.protocol.engines import Engine
from sparring_models.doctor.play import Play

DEGREE, RADIAN = 1.0, math.degrees(1)
"""An angle's unit, in degrees."""
NEAR_DEG, MARGIN_DEG = 20, 15
"""People shoot within NEAR_DEG of their target, lead included. To win a vote, a reading is MARGIN_DEG nearer."""
SURE = 2.5
"""Standard deviations from chance. It takes seven votes with none against."""


class Compass(NamedTuple):
    """How yaw maps to the game's axes. It does not say left or right, which positions alone cannot show."""

    up: int
    zero_deg: float
    """The direction at yaw 0, measured from the axis after `up` toward the one after that."""
    spin: int
    """1 if yaw grows that same way round, else -1."""
    unit: float

    def heading_deg(self, yaw: Array) -> Array:
        return self.zero_deg + self.spin * self.unit * yaw

    def errors_deg(self, play: Play) -> Array:
        """(moments,) how far it has the person facing from the target."""
        errors: Array = np.abs(wrap_deg(heading_deg(play.offsets, self.up) - self.heading_deg(play.aims[:, c.YAW])))
        return errors

    def axis_at(self, turn_deg: float) -> str:
        """The axis that the view looks along after a positive turn from yaw 0, such as "-Z"."""
        quarter = round((self.zero_deg + self.spin * turn_deg) / 90) % 4
        return "+-"[quarter // 2] + "XYZ"[(self.up + 1 + quarter % 2) % 3]


@dataclass(frozen=True)
class Habits:
    """None is what the play does not show."""

    compass: Compass
    pitch_unit: float
    pitch_up: int | None
    """1 if positive pitch looks up, else -1."""
    right: int | None
    """1 if positive `move_right` goes a quarter turn past the heading, in Compass's sense, else -1."""
    forward: int | None = 1

    @classmethod
    def of_engine(cls, engine: Engine) -> Self:
        up = engine.axes[2]
        forward_deg, left_deg = heading_deg(np.eye(3)[list(engine.axes[:2])] * np.c_[list(engine.axis_signs[:2])], up)
        left = round(float(wrap_deg(left_deg - forward_deg)) / 90)
        yaw, pitch = engine.degrees
        compass = Compass(up, round(forward_deg) % 360, left * _sign(yaw), abs(yaw))
        return cls(compass, abs(pitch), _sign(pitch), -left)

    @classmethod
    def of_play(cls, play: Play, compass: Compass) -> Self:
        """`play` has only moments in which the person faced the target."""
        unit = _pitch_unit(play, compass)
        strides = play.strides
        velocity = strides.rate[:, c.EYE]
        aside = np.radians(heading_deg(velocity, compass.up) - compass.heading_deg(strides.middle[:, c.YAW]))
        moving = _level_length(velocity, compass.up) > 0
        forward, right = (
            _vote(np.sign(keys * along)[moving & (np.abs(keys) > 0.5) & (np.abs(along) > 0.3)], SURE + 0.5)
            for keys, along in zip(strides.mean[:, c.MOVE].T, (np.cos(aside), np.sin(aside)), strict=True)
        )
        return cls(compass, unit, _pitch_up(play, compass.up, unit), right, forward)


class Fit(NamedTuple):
    compass: Compass
    share: float
    """Of the shots, or failing those of all moments, the ones in which it has the person facing the target."""
    clear: bool
    """It explains the play, and every other compass does so markedly worse."""


def fit_compass(play: Play) -> Fit:
    compasses = [Compass(*each) for each in product(range(3), range(0, 360, 90), (1, -1), (DEGREE, RADIAN))]
    errors = np.array([each.errors_deg(play) for each in compasses])
    near = errors < NEAR_DEG
    best = int(np.minimum(errors, NEAR_DEG + MARGIN_DEG).sum(axis=1).argmin())
    lead_deg = errors - errors[best]
    votes = np.sign(lead_deg) * (np.abs(lead_deg) > MARGIN_DEG) * (near | near[best])
    # Fights are wider than they are tall. Where that agrees, the other up axes need not be outvoted too.
    settled = compasses[best].up == play.flattest_axis
    rivals = [at for at, each in enumerate(compasses) if at != best and not (settled and each.up != compasses[best].up)]
    share = float(near[best, play.shots].mean() if play.shots.any() else near[best].mean())
    return Fit(compasses[best], share, share >= 0.5 and all(_vote(votes[rival]) == 1 for rival in rivals))


def heading_deg(vectors: Array, up: int) -> Array:
    headings: Array = np.degrees(np.arctan2(vectors[:, (up + 2) % 3], vectors[:, (up + 1) % 3]))
    return headings


def aim_rise(play: Play, up: int, degrees_up: float) -> Array:
    """(moments,) how far above the eye the line of aim is where it passes the target."""
    pitch_deg = wrap_deg(play.aims[:, c.PITCH] * degrees_up).clip(-80, 80)
    rise: Array = _level_length(play.offsets, up) * np.tan(np.radians(pitch_deg))
    return rise


def _pitch_unit(play: Play, compass: Compass) -> float:
    """The yaw's, unless pitch's own range says otherwise."""
    pitch = play.states[:, c.PITCH]
    if np.abs(pitch).max() > 2 * np.pi or np.abs(wrap_deg(pitch * RADIAN)).max() > 90.1:
        return DEGREE
    slope_deg = np.abs(np.degrees(np.arctan2(play.offsets[:, compass.up], _level_length(play.offsets, compass.up))))
    # The targets were above or below, and yet pitch never left a range of three units.
    return RADIAN if np.ptp(pitch) > 0 and np.quantile(slope_deg, 0.9) > 3 else compass.unit


def _pitch_up(play: Play, up: int, unit: float) -> int | None:
    """Two tests, neither of which is misled by an eye or a target that is sent at the feet."""
    if not np.ptp(play.aims[:, c.PITCH]):
        return None
    rise, target_rise, distance = aim_rise(play, up, unit), play.offsets[:, up], length(play.offsets)
    signs = set()
    # Aim rises and falls with the target.
    if np.ptp(target_rise) > 0.01 * np.median(distance):
        together = float(np.corrcoef(_ranks(rise), _ranks(target_rise))[0, 1])
        if abs(together) > max(0.4, SURE / math.sqrt(len(rise))):
            signs.add(_sign(together))
    # People look down at a target below the eye. Those who aim at heads on level ground look level, and show nothing.
    below = target_rise < -0.03 * distance
    tilted = below & (np.abs(rise) > 0.4 * -target_rise)
    if tilted.sum() > 0.6 * below.sum() and (sign := _vote(-np.sign(rise[tilted]))):
        signs.add(sign)
    return signs.pop() if len(signs) == 1 else None


def _vote(votes: Array, sure: float = SURE) -> int | None:
    """The sign of votes of 1, -1 or 0, if they are at least two to one and too many for chance."""
    lead, cast = int(votes.sum()), np.count_nonzero(votes)
    return _sign(lead) if cast and abs(lead) >= max(sure * math.sqrt(cast), cast / 3) else None


def _level_length(vectors: Array, up: int) -> Array:
    return length(np.delete(vectors, up, axis=1))


def _ranks(values: Array) -> Array:
    return np.searchsorted(np.sort(values), values)


def _sign(value: float) -> int:
    return 1 if value > 0 else -1
