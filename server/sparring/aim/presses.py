"""How an identity presses and holds a button, from the manifest to the core. server/core/presses.hpp explains it."""

from sparring import _core
from sparring.aim.manifest import PRESS_AGES, PRESS_CUES, Manifest, Presses, Rate
from sparring.protocol.buttons import by_number
from sparring.protocol.columns import BUTTONS

_NEVER = _core.Rate([-100] * PRESS_AGES, [0] * len(PRESS_CUES))
_AT_ONCE = _core.Rate([100] * PRESS_AGES, [0] * len(PRESS_CUES))


def button_habits(manifest: Manifest) -> list[list[_core.ButtonHabit]]:
    """Of each identity, or nothing if the network presses all of the model's buttons."""
    numbered = by_number(manifest.buttons)
    unpressed: dict[str, Presses | None] = dict.fromkeys(numbered[len(BUTTONS) :])
    habits = [
        [_habit(numbered.index(name), presses) for name, presses in (unpressed | identity.presses).items()]
        for identity in manifest.identities
    ]
    return habits if any(habits) else []


def _habit(button: int, presses: Presses | None) -> _core.ButtonHabit:
    if presses is None:
        return _core.ButtonHabit(button, _NEVER, _AT_ONCE)
    return _core.ButtonHabit(button, _core_rate(presses.press), _core_rate(presses.release))


def _core_rate(rate: Rate) -> _core.Rate:
    return _core.Rate(rate.by_age, [rate.by_cue.get(cue, 0) for cue in PRESS_CUES])
