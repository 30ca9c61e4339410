"""Deals each viewer rounds of replays, takes their guesses, and keeps the answers back until a round is over."""

import random
import threading
from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sparring.aim.bundle import Bundle
from sparring.errors import SparringError
from sparring_demo.spot.fights import Fight
from sparring_demo.spot.guesses import Aimer, Contest, Question, append, read_questions
from sparring_demo.spot.replay import replay
from sparring_demo.spot.score import score

FEWEST, MOST = 4, 10
"""Replays in a round."""
MAX_FILE_BYTES = 8 << 20
"""No round is dealt past this, which is about 15,000 guesses."""

_random = random.SystemRandom()


class RefusalError(SparringError):
    """Its message is for the viewer."""


class Quiz:
    def __init__(
        self, fights: Callable[[], Sequence[Fight]], bundle: Bundle, identity: str | None, seconds: float, path: Path
    ) -> None:
        self._fights, self._bundle, self._path = fights, bundle, path
        self._contest = Contest(bundle.manifest.name, bundle.manifest.version, identity, seconds)
        self._lock = threading.Lock()

    def about(self) -> dict[str, Any]:
        learned = [fight.learned for fight in self._by_id().values()]
        counts = {"fights": len(learned), "learned": learned.count(True), "unknown": learned.count(None)}
        return self._contest._asdict() | counts | {"fewest": FEWEST}

    def start(self, viewer: str) -> dict[str, Any]:
        """The next replay of the viewer's unfinished round, or of a new one. With too few fights left, the results."""
        with self._lock:
            fights, theirs = self._by_id(), _of(viewer, self._questions())
            if not self._waiting(theirs, fights) and len(unseen := _unseen(theirs, fights)) >= FEWEST:
                self._deal(viewer, theirs[-1].round + 1 if theirs else 1, unseen)
            return self._next(viewer, fights)

    def guess(self, viewer: str, fight: str, guess: Aimer) -> dict[str, Any]:
        """The next replay, or the results. A guess of any fight but the one being shown changes nothing."""
        with self._lock:
            fights = self._by_id()
            waiting = self._waiting(_of(viewer, self._questions()), fights)
            if waiting and waiting[0].fight == fight:
                append(self._path, [waiting[0].model_copy(update={"guess": guess, "time": _now()})])
            return self._next(viewer, fights)

    def _by_id(self) -> dict[str, Fight]:
        return {fight.id: fight for fight in self._fights()}

    def _questions(self) -> list[Question]:
        return read_questions(self._path) if self._path.exists() else []

    def _waiting(self, theirs: Sequence[Question], fights: dict[str, Fight]) -> list[Question]:
        """The rest of a viewer's last round. It lapses if the server has come back with another bot or other fights."""
        waiting = [each for each in _last_round(theirs) if not each.guess]
        return waiting if all(each.contest == self._contest and each.fight in fights for each in waiting) else []

    def _deal(self, viewer: str, round_: int, unseen: list[Fight]) -> None:
        """Half of each, in an order that nobody can foresee. Fights that the model learned from are dealt last."""
        if self._path.exists() and self._path.stat().st_size >= MAX_FILE_BYTES:
            raise RefusalError("The server's file of guesses is full. Whoever runs it can move that file away.")
        half = min(len(unseen), MOST) // 2
        _random.shuffle(unseen)
        dealt = sorted(unseen, key=lambda fight: bool(fight.learned))[: 2 * half]
        aimers: list[Aimer] = ["person", "bot"]
        shown = _random.sample(aimers, 2 * half, counts=[half, half])
        shared = {"time": _now(), "viewer": viewer, "round": round_, "guess": None, **self._contest._asdict()}
        questions = [
            Question(number=number, fight=fight.id, learned=fight.learned, shown=aimer, **shared)
            for number, (fight, aimer) in enumerate(zip(dealt, shown, strict=True), 1)
        ]
        append(self._path, questions)

    def _next(self, viewer: str, fights: dict[str, Fight]) -> dict[str, Any]:
        questions = self._questions()
        theirs = _of(viewer, questions)
        if waiting := self._waiting(theirs, fights):
            now = waiting[0]
            drawn = replay(fights[now.fight], now.shown, self._bundle, self._contest.identity)
            return {"fight": now.fight, "number": now.number, "of": waiting[-1].number, "replay": drawn}
        guessed = [each for each in questions if each.guess and each.contest == self._contest]
        own = _of(viewer, guessed)
        return {
            "answers": [{"shown": each.shown, "guess": each.guess} for each in _last_round(own)],
            "viewer": asdict(score(own)) if own else None,
            "everyone": asdict(score(guessed)) if guessed else None,
            "more": len(_unseen(theirs, fights)) >= FEWEST,
        }


def _of(viewer: str, questions: Sequence[Question]) -> list[Question]:
    return [each for each in questions if each.viewer_key == viewer.casefold()]


def _last_round(theirs: Sequence[Question]) -> list[Question]:
    return [each for each in theirs if each.round == theirs[-1].round]


def _unseen(theirs: Sequence[Question], fights: dict[str, Fight]) -> list[Fight]:
    """Nobody is shown a fight twice, in either version. They saw those they guessed, and the next in each round."""
    reached = {(each.round, each.number + 1) for each in theirs if each.guess}
    seen = {each.fight for each in theirs if each.guess or each.number == 1 or (each.round, each.number) in reached}
    return [fight for fight in fights.values() if fight.id not in seen]


def _now() -> datetime:
    return datetime.now(UTC).replace(microsecond=0)
