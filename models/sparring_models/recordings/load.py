"""Read recordings, of whichever kind."""

import logging
import mmap
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import SpooledTemporaryFile

import numpy as np

from sparring.arrays import Array
from sparring.errors import needs_extra
from sparring.protocol import columns as c
from sparring.protocol.journal import JOURNAL_SUFFIX
from sparring_models.recordings.episode import Episode, Split, number_fights, seeing_and_shooting
from sparring_models.recordings.files import find_files, suffix_of
from sparring_models.recordings.journal import journal_pieces
from sparring_models.recordings.options import Logs
from sparring_models.recordings.piece import Piece
from sparring_models.recordings.table import RecordingError, writing_temporary

logger = logging.getLogger(__name__)

IN_MEMORY_BYTES = 2**27
"""More states than this lie in a temporary file, from which the system loads those that are used."""
_TELLING_ROWS = 30
"""Shorter episodes may be alike by chance."""


def load_recordings(paths: Sequence[Path]) -> list[Episode]:
    """Every episode in these files, and in the recordings anywhere under these folders."""
    return into_episodes(read_pieces(paths, Logs()))


def read_pieces(paths: Sequence[Path], logs: Logs, doubted: Callable[[], bool] = lambda: False) -> Iterator[Piece]:
    """Journals alone need no extra.

    The engine that `logs` names is that of the game's own tables. With none of those it is that of the journals, and
    of the Parquet that Sparring wrote, if that is `doubted`.
    """
    files = find_files(paths)
    players: set[str] = set()
    pieces: Iterator[Piece]
    if all(suffix_of(file) == JOURNAL_SUFFIX for file in files):
        pieces = (piece for file in files for piece in journal_pieces(file, logs))
    else:
        with needs_extra("evaluate"):
            from sparring_models.recordings.tables.mixed import mixed_pieces
        pieces = mixed_pieces(files, logs, doubted)
    for piece in _warning_of_copies(pieces):
        players.add(piece.stored.player)
        yield piece
    if not players:
        raise RecordingError(f"{', '.join(map(str, paths))}: the recordings are empty, with no recorded play")
    for one, other in pairwise(sorted(players, key=lambda name: (_spelling(name), name))):
        if _spelling(one) == _spelling(other):
            logger.warning("the players %r and %r are spelled alike, but will be two identities", one, other)


def into_episodes(pieces: Iterable[Piece]) -> list[Episode]:
    """Canonical and whole."""
    wholes: list[_Whole] = []
    with SpooledTemporaryFile(IN_MEMORY_BYTES) as file:
        for piece in pieces:
            episode = piece.canonical()
            with writing_temporary():
                file.write(episode.states.tobytes())
            if not piece.continues:
                wholes.append(_Whole(numbered="engagement" in piece.origin.columns))
            wholes[-1].add(episode)
        size = file.tell()
        file.seek(0)
        data = (
            mmap.mmap(file.fileno(), size, access=mmap.ACCESS_COPY)
            if size > IN_MEMORY_BYTES
            else bytearray(file.read())
        )
    states = np.frombuffer(data).reshape(-1, c.WIDTH)
    starts = np.cumsum([0, *(whole.rows for whole in wholes)])
    return [whole.episode(states[start:stop]) for whole, (start, stop) in zip(wholes, pairwise(starts), strict=True)]


class _Whole:
    """All of an episode's pieces but their states."""

    def __init__(self, numbered: bool) -> None:
        self.rows, self._numbered = 0, numbered
        self._pieces: list[Episode] = []
        self._signs: list[Array] = []

    def add(self, piece: Episode) -> None:
        self.rows += len(piece.time_s)
        self._signs.append(seeing_and_shooting(piece.states))
        self._pieces.append(
            replace(piece, states=np.empty(0), engagement=piece.engagement if self._numbered else np.empty(0))
        )

    def episode(self, states: Array) -> Episode:
        """It can be had once."""
        pieces, self._pieces = self._pieces, []
        time_s = np.concatenate([piece.time_s for piece in pieces])
        buttons = {
            name: np.concatenate([piece.buttons.get(name, np.zeros(len(piece.time_s), bool)) for piece in pieces])
            for name in sorted({name for piece in pieces for name in piece.buttons})
        }
        if self._numbered:
            engagement = np.concatenate([piece.engagement for piece in pieces])
        else:
            engagement = number_fights(time_s, *np.concatenate(self._signs, axis=1))
        return replace(pieces[0], time_s=time_s, states=states, engagement=engagement, buttons=buttons)


def _warning_of_copies(pieces: Iterable[Piece]) -> Iterator[Piece]:
    first_in: dict[int, str] = {}
    warned = set()
    for piece in pieces:
        episode, name = piece.stored, piece.origin.name
        if len(episode.time_s) >= _TELLING_ROWS:
            path = np.column_stack([episode.time_s, episode.states[:, c.EYE], episode.states[:, c.YAW].round()])
            mark = hash((episode.player, path.tobytes()))
            if first_in.setdefault(mark, name) != name and name not in warned:
                logger.warning("%s has play that is also in %s, and it will count twice", name, first_in[mark])
                warned.add(name)
        yield piece


def _spelling(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().strip(" .")


def in_split(episodes: Sequence[Episode], split: Split) -> list[Episode]:
    return [episode for episode in episodes if episode.split == split]
