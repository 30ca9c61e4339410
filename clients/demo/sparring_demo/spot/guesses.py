"""The file of guesses: JSON lines, only ever appended to.

A round's replays are each written when it is dealt, with a null `guess`, and again when they are guessed. The file is
the quiz's only state, so a round outlasts a restart, and any worker can carry it on.
"""

import functools
import json
import logging
import os
import unicodedata
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from sparring.errors import SparringError, describe_invalid

logger = logging.getLogger(__name__)

VERSION = 1
MAX_NAME_LENGTH = 40
Aimer = Literal["person", "bot"]
_LINE_START = b'{"version":'


def _tidy_name(name: str) -> str:
    name = " ".join(unicodedata.normalize("NFC", name).split())
    if not 0 < len(name) <= MAX_NAME_LENGTH or any(unicodedata.category(each) == "Cc" for each in name):
        raise ValueError(f"a name has 1 to {MAX_NAME_LENGTH} characters, and no control characters")
    return name


Name = Annotated[str, AfterValidator(_tidy_name)]


class Contest(NamedTuple):
    """What viewers are asked about. Guesses are scored together only if they share it."""

    model: str
    model_version: str
    identity: str | None
    """None for the one nearest to each fight's player."""
    seconds: float


class Question(BaseModel):
    """One line: a replay that was dealt to a viewer."""

    model_config = ConfigDict(frozen=True, protected_namespaces=())

    version: int = VERSION
    time: datetime
    viewer: Name
    round: int
    number: int
    """Its place in the round, from 1."""
    model: str
    model_version: str
    identity: str | None
    seconds: float
    fight: str
    learned: bool | None
    shown: Aimer
    guess: Aimer | None

    @property
    def contest(self) -> Contest:
        return Contest(self.model, self.model_version, self.identity, self.seconds)

    @property
    def viewer_key(self) -> str:
        return self.viewer.casefold()


def read_questions(path: Path) -> list[Question]:
    """Each question once, in the order dealt, with its first guess if it has one."""
    questions: dict[tuple[str, int, int], Question] = {}
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
        if question := _parse(line, f"{path}, line {number}"):
            key = question.viewer_key, question.round, question.number
            if key not in questions or (question.guess and not questions[key].guess):
                questions[key] = question
    return list(questions.values())


def append(path: Path, questions: Sequence[Question]) -> None:
    """In one write, which is on the disk when this returns."""
    lines = "".join(f"{question.model_dump_json()}\n" for question in questions).encode()
    with path.open("a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        cut_short = file.read(1) not in (b"", b"\n")
        file.write(b"\n" * cut_short + lines)
        file.flush()
        os.fsync(file.fileno())


def _parse(line: bytes, where: str) -> Question | None:
    if not line.strip():
        return None
    try:
        fields = json.loads(line)
    except ValueError as error:
        if not _LINE_START.startswith(line[: len(_LINE_START)]):
            raise SparringError(f"{where}: this is not a file of Spot the bot's guesses") from error
        _warn_of_cut(where)
        return None
    if isinstance(fields, dict) and fields.get("version", VERSION) != VERSION:
        raise SparringError(f"{where}: these guesses need a newer Sparring; this reads version {VERSION}")
    try:
        return Question.model_validate(fields)
    except ValidationError as error:
        raise SparringError(f"{where}: not a guess of Spot the bot: {describe_invalid(error)}") from error


@functools.cache
def _warn_of_cut(where: str) -> None:
    logger.warning("%s was cut short, and is left out", where)
