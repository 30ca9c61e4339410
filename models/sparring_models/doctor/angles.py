"""The game's habits against an engine's: where they differ, and which engine needs the fewest changes to its code."""

from sparring.protocol.engines import ENGINES
from sparring_models.doctor.findings import Diagnosis, Topic
from sparring_models.doctor.habits import DEGREE, RADIAN, Habits

_UNITS = {DEGREE: "degrees", RADIAN: "radians"}
_LOOKS = {1: "up", -1: "down"}


def compare(game: Habits, read: Habits, diagnosis: Diagnosis) -> None:
    """`read` is what the game's numbers are taken to mean."""

    def check(topic: Topic, subject: str, found: str, expected: str) -> None:
        if found == expected:
            diagnosis.note(topic, "ok", f"{subject} {found}")
        else:
            diagnosis.note(topic, "wrong", f"{subject} {found}, but is read as {expected}")

    ours, theirs = game.compass, read.compass
    same_up = ours.up == theirs.up
    check("axes", "up is", "XYZ"[ours.up], "XYZ"[theirs.up])
    if same_up:
        check("yaw zero", "yaw 0 looks along", ours.axis_at(0), theirs.axis_at(0))
        turned = ours._replace(spin=theirs.spin)
        check("yaw sign", "positive yaw turns", *(f"toward {each.axis_at(90)}" for each in (ours, turned)))
    check("angle units", "yaw is", f"in {_UNITS[ours.unit]}", f"in {_UNITS[theirs.unit]}")
    check("angle units", "pitch is", f"in {_UNITS[game.pitch_unit]}", f"in {_UNITS[read.pitch_unit]}")
    if game.pitch_up and read.pitch_up:
        check("pitch sign", "positive pitch looks", _LOOKS[game.pitch_up], _LOOKS[read.pitch_up])
    else:
        diagnosis.note("pitch sign", "unknown", "shoot at more targets that are well above or below you")
    if game.forward:
        check("move_forward", "positive move_forward walks", "forward" if game.forward > 0 else "backward", "forward")
    if game.right is None:
        diagnosis.note("move_right", "unknown", "send it, and strafe: nothing else tells left from right")
    elif same_up:
        sides = (f"toward {ours._replace(spin=each or 1).axis_at(90)}" for each in (game.right, read.right))
        check("move_right", f"facing {ours.axis_at(0)}, positive move_right steps", *sides)


def prescribe(game: Habits, declared: str | None, diagnosis: Diagnosis) -> str | None:
    """The engine to name, if any has the game's up axis. What it leaves wrong goes into the diagnosis."""
    habits = {name: Habits.of_engine(engine) for name, engine in ENGINES.items()}
    changes = {name: _changes(game, each) for name, each in habits.items() if each.compass.up == game.compass.up}
    if not changes:
        diagnosis.changes.append("Swap the axes of every position and velocity so that Y or Z is up, and check again.")
        return None
    best = min(changes, key=lambda name: (len(changes[name]), name != declared))
    diagnosis.changes += changes[best]
    if game.forward == -1:
        diagnosis.changes.append("Negate move_forward, in ticks and in replies.")
    if game.right is None and declared in changes and best != declared:
        diagnosis.caveats.append(
            f"{best} and {declared} are mirror images, and this play does not tell left from right. If bots then "
            f"strafe the wrong way, stay with {declared} and do this instead: {' '.join(changes[declared])}"
        )
    return best


def _changes(game: Habits, engine: Habits) -> list[str]:
    ours, theirs = game.compass, engine.compass
    zero_deg = (theirs.spin * (ours.zero_deg - theirs.zero_deg) + 90) % 360 - 90
    formulas = {
        "yaw": _formula("yaw", ours.spin * theirs.spin, ours.unit, theirs.unit, zero_deg),
        "pitch": _formula(
            "pitch", -1 if game.pitch_up not in (None, engine.pitch_up) else 1, game.pitch_unit, engine.pitch_unit
        ),
    }
    changes = [
        f"Send {name} as `{formula}`, and undo that on each reply's {name} and plan_{name}."
        for name, formula in formulas.items()
        if formula != name
    ]
    if game.right not in (None, engine.right):
        changes.append("Negate move_right, in ticks and in replies.")
    return changes


def _formula(name: str, sign: int, unit: float, wanted_unit: float, zero_deg: float = 0) -> str:
    term = name if unit == wanted_unit else f"{_UNITS[wanted_unit]}({name})"
    if not zero_deg:
        return term if sign > 0 else f"-{term}"
    zero = f"{zero_deg:g}" if wanted_unit == DEGREE else f"radians({zero_deg:g})"
    return f"{zero} {'+' if sign > 0 else '-'} {term}"
