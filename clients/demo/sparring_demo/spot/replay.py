"""A fight as the page is sent it, with the person or the bot aiming."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sparring.aim.bundle import Bundle
from sparring.aim.features import FRAME_RATE
from sparring.arrays import Array, wrap_deg
from sparring.protocol import columns as c
from sparring.protocol.messages import Controls
from sparring_demo.spot.fights import Fight
from sparring_demo.spot.guesses import Aimer
from sparring_models.evaluation.body import MISS, part_hit
from sparring_models.evaluation.controllers import Act, Controller, Served

_GUNFIRE = [*range(c.RECOIL.start, c.RECOIL.stop), c.FIRE, c.FIRED]


def replay(fight: Fight, aimer: Aimer, bundle: Bundle, identity: str | None) -> dict[str, Any]:
    """The bot plays whoever is asked for, so that the time this takes tells nothing."""
    versions = {"person": fight.clip.human.states[0], "bot": _played(fight, bundle, identity)}
    return _drawn(fight, versions[aimer])


def _played(fight: Fight, bundle: Bundle, identity: str | None) -> Array:
    """The person's rows, with the bot's view and perhaps its trigger."""
    names = [each.name for each in bundle.manifest.identities]
    nearest = next((name for name in (fight.player, fight.group) if name in names), None)
    bot: Controller = Served(bundle, Controls(identity=identity or nearest))
    if not fight.bot_fires:
        bot = _WithRecordedGunfire(bot, fight.clip.states)
    # Only a bot could play differently after a reload, so a fight always has the same seed.
    played = fight.clip.replayed(bot, int(fight.id, 16)).states[0]
    states: Array = fight.clip.human.states[0].copy()
    own = [c.YAW, c.PITCH, c.FIRE] if fight.bot_fires else [c.YAW, c.PITCH]
    states[:, own] = played[:, own]
    return states


def _drawn(fight: Fight, states: Array) -> dict[str, Any]:
    """Both versions pass through here. The recorded hits and kills are the person's alone, so they are not used."""
    return {
        "tick_s": float(fight.clip.tick_s[0]),
        "in_arena": fight.in_arena,
        "bot_fires": fight.bot_fires,
        "aim_centideg": _hundredths(wrap_deg(states[:, c.VIEW] + c.sent_or(states[:, c.RECOIL], 0))),
        "eye_mm": _thousandths(states[:, c.EYE]),
        "target_mm": _thousandths(states[:, c.TARGET]),
        "height_mm": _thousandths(c.sent_or(states[:, c.TARGET_HEIGHT], c.DEFAULT_HEIGHT_M)),
        "visible": (states[:, c.VISIBLE] > 0).tolist(),
        "projectile": (states[:, c.PROJECTILE] > 0).tolist(),
        "trigger": (states[:, c.FIRE] > 0).tolist(),
        "on_target": (part_hit(states) != MISS).tolist(),
    }


def _hundredths(values: Array) -> Any:
    return np.rint(values * 100).astype(int).tolist()


def _thousandths(values: Array) -> Any:
    return _hundredths(values * 10)


@dataclass(frozen=True)
class _WithRecordedGunfire:
    """Tells a bot of the person's trigger, shots and recoil on each tick, as if they were its own."""

    bot: Controller
    recorded: Array
    """(clips, ticks, WIDTH)"""

    def start(self, count: int, seed: int, tick_s: Array | float = 1 / FRAME_RATE) -> Act:
        act, ticks = self.bot.start(count, seed, tick_s), iter(self.recorded.swapaxes(0, 1))

        def told(states: Array) -> tuple[Array, Array]:
            states = states.copy()
            states[:, _GUNFIRE] = next(ticks)[:, _GUNFIRE]
            return act(states)

        return told
