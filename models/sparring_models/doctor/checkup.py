"""The doctor on a stream of recordings: on all of them together, and on each log and each player."""

import logging
from collections import defaultdict, deque
from collections.abc import Generator, Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from sparring_models.doctor.diagnose import diagnose, lacks_ticks
from sparring_models.doctor.findings import Diagnosis, Topic
from sparring_models.doctor.report import findings, mend
from sparring_models.doctor.sample import Sample, clips_of
from sparring_models.recordings.episode import Declared
from sparring_models.recordings.piece import Origin, Piece
from sparring_models.recordings.table import RecordingError

logger = logging.getLogger(__name__)

ALL_S, LOG_S, PLAYER_S = 1200, 240, 60
"""How much play is sampled."""
_VELOCITY_S = 30
"""On less play than this, a good log's velocities are now and then blamed."""
_HOPELESS_PIECES = 5000
"""After so many, a log whose rows are all apart is not read to its end."""
_MOST_SHOWN = 5


class Case(NamedTuple):
    name: str
    origin: Origin
    diagnosis: Diagnosis
    among_others: bool = False
    """There is other play that does not show its mistake."""
    needless_flags: bool = False
    """It would look right as the file has it."""


class _Reading(NamedTuple):
    """Play that is read alike is judged together."""

    sent_under: Declared | None
    declared: Declared | None
    units_per_metre: float | None

    @staticmethod
    def of(piece: Piece) -> "_Reading":
        return _Reading(piece.stored.hello, piece.declared, piece.origin.units_per_metre)


class _Checkup:
    def __init__(self) -> None:
        self._all: dict[_Reading, Sample] = defaultdict(lambda: Sample(ALL_S))
        self._origins: dict[_Reading, list[Origin]] = defaultdict(list)
        self._odd: dict[_Reading, list[Case]] = defaultdict(list)
        self.doubts: list[Case] = []
        """Logs that look wrong by themselves, but only in ways that a good one sometimes does."""

    def watch(self, pieces: Iterable[Piece]) -> Iterator[Piece]:
        """Pass the pieces on, sampling them. It ends early on a log that is sure to be called wrong."""
        for origin, of_log in groupby(pieces, lambda piece: piece.origin):
            samples: dict[_Reading, Sample] = defaultdict(lambda: Sample(LOG_S))
            odd_players: dict[_Reading, Case] = {}
            read_whole = yield from self._watch_players(origin, of_log, samples, odd_players)
            for reading, sample in samples.items():
                self._origins[reading].append(origin)
                case = _examine(origin.name, origin, sample, reading)
                if odd := case if _is_odd(case, excused={"aim height"}) else odd_players.get(reading):
                    self._odd[reading].append(odd)
                elif case.diagnosis.verdict == "wrong":
                    self.doubts.append(case)
            if not read_whole:
                return

    def _watch_players(
        self, origin: Origin, pieces: Iterable[Piece], samples: dict[_Reading, Sample], odd: dict[_Reading, Case]
    ) -> Generator[Piece, None, bool]:
        count = 0
        for (player, reading), theirs in groupby(pieces, lambda piece: (piece.stored.player, _Reading.of(piece))):
            own = Sample(PLAYER_S)
            for piece in theirs:
                clips, count = clips_of(piece), count + 1
                for sample in (self._all[reading], samples[reading], own):
                    sample.add(clips)
                if count == _HOPELESS_PIECES and lacks_ticks(samples[reading].episodes):
                    return False
                yield piece
            case = _examine(f"{origin.name}, player {player!r}", origin, own, reading)
            if _is_odd(case, excused={"aim height", "aim"}):
                odd.setdefault(reading, case)
        return True

    def cases(self) -> list[Case]:
        """For each reading, all of its play. But where some logs are wrong and others are not, those that are."""
        cases = []
        for reading, sample in self._all.items():
            (first, *others), odd = self._origins[reading], self._odd[reading]
            name = first.name + (f" and {len(others)} more" if others else "")
            whole = _examine(name, first, sample, reading)
            if odd and (whole.diagnosis.verdict != "wrong" or len(odd) <= len(others)):
                cases += [case._replace(among_others=True) for case in odd]
            else:
                cases.append(whole)
        some_right = any(case.diagnosis.verdict != "wrong" for case in cases)
        return [
            case._replace(among_others=True) if some_right and case.diagnosis.verdict == "wrong" else case
            for case in cases
        ]


def examine(pieces: Iterable[Piece]) -> list[Case]:
    checkup = _Checkup()
    deque(checkup.watch(pieces), maxlen=0)
    return checkup.cases()


def looks_wrong(pieces: Iterable[Piece]) -> bool:
    return any(case.diagnosis.verdict == "wrong" for case in examine(pieces))


def checked(pieces: Iterable[Piece], warn_undecided: bool) -> Iterator[Piece]:
    """Pass the pieces on, and then raise RecordingError if the doctor calls them wrong."""
    checkup = _Checkup()
    yield from checkup.watch(pieces)
    cases = checkup.cases()
    if wrong := [case for case in cases if case.diagnosis.verdict == "wrong"]:
        lines = [line for case in wrong[:_MOST_SHOWN] for line in _refusal(case)]
        lines += [f"So do {len(wrong) - _MOST_SHOWN} more."] * (len(wrong) > _MOST_SHOWN)
        raise RecordingError("\n".join([*lines, "If the doctor is mistaken, --no-check reads the logs as they are."]))
    for case in checkup.doubts:
        logger.warning(
            "%s: the doctor doubts this log alone\n%s", case.name, "\n".join(findings(case.diagnosis, "wrong"))
        )
    for case in cases:
        if warn_undecided and case.diagnosis.verdict == "undecided":
            unknown = "\n".join(findings(case.diagnosis, "unknown"))
            logger.warning("%s: the doctor cannot tell whether the angles and units are right\n%s", case.name, unknown)


def _examine(name: str, origin: Origin, sample: Sample, reading: _Reading) -> Case:
    episodes = sample.episodes
    diagnosis = diagnose(episodes, reading.declared, reading.units_per_metre)
    doubted = diagnosis.verdict == "wrong" and bool(origin.engine or origin.units_per_metre)
    return Case(
        name, origin, diagnosis, needless_flags=doubted and diagnose(episodes, reading.sent_under).verdict == "right"
    )


def _is_odd(case: Case, excused: set[Topic]) -> bool:
    """Among hundreds of logs or players, a check that is seldom misled would still blame one."""
    wrong = case.diagnosis.topics("wrong") - excused
    return bool(wrong if case.diagnosis.duration_s >= _VELOCITY_S else wrong - {"velocity", "target_velocity"})


def _refusal(case: Case) -> list[str]:
    diagnosis = case.diagnosis
    lines = [f"{case.name}: the doctor finds that this play would be misread", *findings(diagnosis, "wrong")]
    if case.needless_flags:
        lines.append("It looks right without --engine and --units-per-metre.")
    else:
        lines += filter(None, [mend(diagnosis)])
        if case.origin.sight_guessed:
            lines.append("Its targets were derived under that reading, so check --engine before anything else.")
        elif diagnosis.changes and "time" not in diagnosis.topics("wrong"):
            lines += [
                "No option mends the rest. In the code that writes the log:",
                *(f"  - {each}" for each in diagnosis.changes),
            ]
    if case.among_others and mend(diagnosis):
        lines.append("An option would apply to the other play too, so import this by itself.")
    return lines
