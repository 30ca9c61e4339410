"""The statistics that a judge leaned on, in a designer's words."""

from typing import Any, NamedTuple

from sparring_models.evaluation.page.parts import amount

_AXES = {"yaw": "left-right", "pitch": "up-down"}
_RANKS = {"25": "gentlest", "50": "usual", "75": "brisker", "90": "sharp", "100": "sharpest"}
_KEYS = {"trigger": "the trigger", "strafe": "a strafe key"}


class _Wording(NamedTuple):
    sentence: str
    """With a place for one of the next two."""
    below: str
    above: str
    unit: str
    scale: float = 1


def describe(tell: dict[str, Any], rate_hz: float) -> str:
    """Its figures are means over the clips."""
    sentence, below, above, unit, scale = _wording(tell["statistic"], rate_hz)
    ours, theirs = tell["other"] * scale, tell["human"] * scale
    fault = sentence.format(above if ours > theirs else below)
    return f"{fault}: {amount(ours, unit)}, against people's {amount(theirs, unit).removesuffix(' times a second')}."


def _wording(statistic: str, rate_hz: float) -> _Wording:
    """Of one of evidence.statistics."""
    subject, *words = statistic.replace(",", "").split()
    way, key = _AXES.get(subject), _KEYS.get(subject, subject)
    match words:
        case ["speed", "percentile", rank]:
            return _Wording(f"Its {_RANKS[rank]} {way} turns are too {{}}", "slow", "fast", "°/s", rate_hz)
        case ["change", "of", "speed", "percentile", rank]:
            return _Wording(
                f"Its {_RANKS[rank]} {way} changes of speed are too {{}}", "smooth", "jerky", "°/s", rate_hz
            )
        case ["speed", "reversals", *_]:
            return _Wording(f"Its {way} aim doubles back too {{}}", "seldom", "often", " times a second", rate_hz)
        case ["change", "of", "speed", "reversals", *_]:
            return _Wording(f"Its {way} aim jitters too {{}}", "little", "much", " times a second", rate_hz)
        case ["share", "of", "still", "ticks"]:
            return _Wording(f"Its {way} aim rests for too {{}} of the time", "little", "much", "%")
        case ["median", "error"]:
            return _Wording(f"Its {way} aim stays too {{}} the target", "near", "far from", "°")
        case ["share", "of", "ticks", "down"]:
            return _Wording(f"It holds {key} for too {{}} of the time", "little", "much", "%")
        case ["presses"]:
            return _Wording(f"It presses {key} too {{}}", "seldom", "often", " a clip")
        case [which, "hold", "in", "ticks"]:
            press = f"Its {which.replace('median', 'usual')} press of {key} is too {{}}"
            return _Wording(press, "short", "long", " ms", 1000 / rate_hz)
    raise ValueError(f"the statistic {statistic!r} has no wording")
