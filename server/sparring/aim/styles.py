"""From a bot's `identity` to the style that the core plays: one identity's, a blend, or one drawn from its seed."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from sparring import _core
from sparring.aim.manifest import STYLE_WIDTH, Manifest, Style
from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.protocol.columns import BUTTONS
from sparring.protocol.faults import quoted

RANDOM = "random"
_VECTOR = slice(0, STYLE_WIDTH)
_BUTTONS = slice(STYLE_WIDTH, STYLE_WIDTH + len(BUTTONS))
_LOG_LOOSENESS = slice(_BUTTONS.stop, _BUTTONS.stop + 2)
_LIFT, _SKILL = _LOG_LOOSENESS.stop, _LOG_LOOSENESS.stop + 1
_LOG_COUNT = slice(_SKILL + 1, _SKILL + 3)
"""A point's cells. They are on scales on which a blend is a weighted mean."""
_DICE, _DIE_LEVELS = 16, 4096
_STYLE_FRAME = 1 << 28
"""A style takes the dice of frames that no bot lives to see."""


class UnknownIdentityError(SparringError, KeyError):
    """The model cannot play this identity."""

    __str__ = SparringError.__str__


class Styles:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self.indices = {identity.name: index for index, identity in enumerate(manifest.identities)}
        self._crowds = _crowds(manifest) if manifest.architecture.styled else {}

    def check(self, identity: str | Mapping[str, float]) -> None:
        if not isinstance(identity, str) and not self._crowds:
            raise UnknownIdentityError(f"the model {self._manifest.name} has no style space, so it cannot blend")
        known = self._crowds or self.indices
        for name in [identity] if isinstance(identity, str) else identity:
            if name not in known:
                raise UnknownIdentityError(f"{quoted(name)} is not one of {', '.join(known)}")

    def is_group(self, name: str) -> bool:
        return name not in self.indices or bool(self._manifest.identities[self.indices[name]].members)

    def style(self, identity: str | Mapping[str, float], seed: int) -> _core.Style:
        self.check(identity)
        weights = {identity: 1.0} if isinstance(identity, str) else identity
        if not self._crowds:
            index = self.indices[next(iter(weights))]
            own = self._manifest.identities[index]
            turn_gain = own.pace**self._manifest.sampling.pace_exponent
            return _core.Style(self._manifest.tokens[index], own.skill, turn_gain, presser=index)
        # In the order of their names, since the order of a map's keys must not change a seeded bot.
        shares = np.array([weights[name] for name in sorted(weights)]) / max(weights.values())
        point = shares @ [self._crowds[name].draw(seed) for name in sorted(weights)] / shares.sum()
        return _core.Style(
            token=0,
            skill=min(max(point[_SKILL], 0), 1),
            vector=point[_VECTOR].tolist(),
            button_bias=point[_BUTTONS].tolist(),
            count_deg=np.exp(point[_LOG_COUNT]).tolist(),
            looseness=np.exp(point[_LOG_LOOSENESS]).tolist(),
            lift=point[_LIFT],
            presser=self._presser(sorted(weights), shares, seed),
        )

    def _presser(self, names: Sequence[str], shares: Array, seed: int) -> int:
        """A mean of two players' timings would be nobody's, so a bot presses buttons as one player of one part does."""
        part_die, player_die, *_ = _core.roll(seed, _STYLE_FRAME - 1)
        name = names[np.searchsorted(shares.cumsum(), shares.sum() * part_die / _DIE_LEVELS, side="right")]
        players = self._crowds[name].names
        return self.indices[players[player_die * len(players) // _DIE_LEVELS]]


class _Crowd:
    """Styles about a centre that vary as some players do, with their spread in every direction of the space."""

    def __init__(
        self, names: Sequence[str], centre: Array, players: Array, spread: float, mice: Sequence[tuple[float, float]]
    ) -> None:
        self.names = names
        self._centre, self._log_mice = centre, np.log(mice)
        self._deviations = (players - players.mean(axis=0)) * spread / math.sqrt(max(len(players) - 1, 1))
        self._low, self._high = np.minimum(players.min(axis=0), centre), np.maximum(players.max(axis=0), centre)

    def draw(self, seed: int) -> Array:
        """It is in no cell more extreme than all of the players."""
        players = len(self._deviations)
        mouse, *dice = (die for at in range(0, 1 + players, _DICE) for die in _core.roll(seed, _STYLE_FRAME + at))
        unit_variance = (np.array(dice[:players]) / _DIE_LEVELS - 0.5) * math.sqrt(12)
        point = np.minimum(np.maximum(self._centre + unit_variance @ self._deviations, self._low), self._high)
        return np.concatenate([point, self._log_mice[mouse * len(self._log_mice) // _DIE_LEVELS]])


def _crowds(manifest: Manifest) -> dict[str, _Crowd]:
    styles = {identity.name: identity.style for identity in manifest.identities if identity.style}
    points = {identity.name: _point(styles[identity.name], identity.skill) for identity in manifest.identities}
    crowds = {}
    for identity in manifest.identities:
        centre = points[identity.name]
        names = identity.members or (identity.name,)
        players = np.array([points[name] for name in names])
        # A group's bots differ in their habits, but all aim as well as the group does.
        players[:, _LOG_LOOSENESS.start :] = centre[_LOG_LOOSENESS.start :]
        spread = manifest.sampling.group_spread
        crowds[identity.name] = _Crowd(names, centre, players, spread, styles[identity.name].mice)
    names = manifest.random_from or tuple(points)
    everyone, mice = np.array([points[name] for name in names]), [each for name in names for each in styles[name].mice]
    crowds.setdefault(RANDOM, _Crowd(names, everyone.mean(axis=0), everyone, 1, mice))
    return crowds


def _point(style: Style, skill: float) -> Array:
    """But for its mouse."""
    bias = [style.button_bias.get(button, 0) for button in BUTTONS]
    return np.array([*style.vector, *bias, *np.log(style.looseness), style.lift, skill])
