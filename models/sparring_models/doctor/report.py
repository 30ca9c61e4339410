"""A diagnosis as text."""

import json

from sparring.protocol.engines import ENGINES
from sparring_models.doctor.findings import Diagnosis, Status
from sparring_models.recordings.episode import Declared

_MARKS = {"ok": "ok", "wrong": "WRONG", "unknown": "?"}


def report(diagnosis: Diagnosis) -> str:
    under = _fields(diagnosis.declared) if diagnosis.declared else "the recording format's convention"
    return "\n".join(
        [
            f"{diagnosis.duration_s:.0f} s of play, read under {under}",
            "",
            *findings(diagnosis, "ok", "wrong", "unknown"),
            "",
            *_conclusion(diagnosis),
        ]
    )


def mend(diagnosis: Diagnosis) -> str | None:
    """The flags with which such logs would be read rightly, if flags are enough."""
    hello, wrong = diagnosis.hello, diagnosis.topics("wrong")
    if "time" in wrong:
        return (
            "Unless `time` is in seconds, with their fractions, pass its unit: --time-unit ms, or 1/64 for 64 Hz ticks."
        )
    if diagnosis.units_per_metre:
        mirror = diagnosis.units_per_metre == ENGINES["unreal"].units_per_metre and "move_right" in diagnosis.topics(
            "unknown"
        )
        instead = " From Unreal, whose mirrored axes this play cannot show, pass --engine unreal instead." * mirror
        return f"Read it with --units-per-metre {diagnosis.units_per_metre:g}.{instead}"
    if hello and hello != diagnosis.declared:
        units = f" --units-per-metre {hello.units_per_metre:g}" if hello.units_per_metre else ""
        return f"Read it with --engine {hello.engine}{units}."
    return None


def findings(diagnosis: Diagnosis, *statuses: Status) -> list[str]:
    return [
        f"  {_MARKS[status]:<7}{topic:<17}{text}" for topic, status, text in diagnosis.findings if status in statuses
    ]


def _conclusion(diagnosis: Diagnosis) -> list[str]:
    if diagnosis.verdict == "right":
        return ["This looks right."]
    if diagnosis.verdict == "undecided":
        return ["Cannot tell: this play does not show enough. The lines marked ? say what to add."]
    hello, lines = diagnosis.hello, []
    if diagnosis.declared is None:
        lines.append("This table is not in the recording format's convention, so do not train on it as it is.")
        lines += filter(None, [mend(diagnosis)])
        if hello:
            lines.append(f"If it holds a game's own numbers, that game's hello is {_fields(hello)}")
    elif hello and hello != diagnosis.declared:
        lines.append(f"Change the hello to {_fields(hello)}")
    else:
        lines.append("Keep the hello.")
    if diagnosis.changes:
        lines += ["In the game's code:", *(f"  - {change}" for change in diagnosis.changes)]
    if diagnosis.topics("unknown"):
        lines.append("There may be more: the lines marked ? could not be checked.")
    return lines + diagnosis.caveats


def _fields(hello: Declared) -> str:
    units = f', "units_per_metre": {hello.units_per_metre:g}' if hello.units_per_metre else ""
    return f'{{"engine": {json.dumps(hello.engine)}{units}}}'
