"""What the doctor concludes."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from sparring_models.recordings.episode import Declared

Topic = Literal[
    "aim", "axes", "yaw sign", "yaw zero", "angle units", "pitch sign", "pitch range",
    "move_forward", "move_right", "scale", "target_height", "velocity", "target_velocity", "aim height", "time",
]  # fmt: skip
Status = Literal["ok", "wrong", "unknown"]
Verdict = Literal["right", "wrong", "undecided"]
_ESSENTIAL = ("aim", "pitch sign", "scale")
"""Play that does not show these cannot be called right. The rest depend on optional columns."""


class Finding(NamedTuple):
    topic: Topic
    status: Status
    text: str


@dataclass
class Diagnosis:
    declared: Declared | None
    """None for a table in the recording format's own convention."""
    duration_s: float
    hello: Declared | None
    """The one to send. None if the play does not show it."""
    units_per_metre: float | None = None
    """What a table with no hello seems to be in, if it was not read so."""
    findings: list[Finding] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    """What the game's code must do besides, under `hello`."""
    caveats: list[str] = field(default_factory=list)

    def note(self, topic: Topic, status: Status, text: str, change: str | None = None) -> None:
        self.findings.append(Finding(topic, status, text))
        if change:
            self.changes.append(change)

    def topics(self, status: Status) -> set[Topic]:
        return {finding.topic for finding in self.findings if finding.status == status}

    @property
    def verdict(self) -> Verdict:
        if self.topics("wrong"):
            return "wrong"
        return "undecided" if self.topics("unknown").intersection(_ESSENTIAL) else "right"
