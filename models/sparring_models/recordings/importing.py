"""Write any logs as canonical Parquet, a piece at a time, and count what they hold."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import count, groupby
from pathlib import Path

import numpy as np
from pyarrow import parquet

from sparring.errors import SparringError
from sparring.protocol import columns as c
from sparring_models.recordings.episode import Episode
from sparring_models.recordings.files import PARQUET, suffix_of
from sparring_models.recordings.options import Logs
from sparring_models.recordings.parquet import BLOCK_ROWS, to_table
from sparring_models.recordings.piece import Origin, Piece


@dataclass
class Tally:
    """Of one player."""

    episodes: int = 0
    seconds: float = 0
    fights: int = 0
    fight_seconds: float = 0
    buttons: set[str] = field(default_factory=set)
    _last: tuple[float, bool] = (0, False)

    def add(self, piece: Piece) -> None:
        episode, fighting = piece.stored, piece.stored.engagement >= 0
        last_s, was_fighting = self._last if piece.continues else (episode.time_s[0], False)
        steps_s = np.diff(episode.time_s, prepend=last_s)
        self.episodes += not piece.continues
        self.seconds += steps_s.sum()
        self.fights += len(np.unique(episode.engagement[fighting])) - int(was_fighting and fighting[0])
        self.fight_seconds += steps_s[fighting].sum()
        held = episode.states[:, c.HELD].T > 0
        self.buttons |= {*episode.buttons, *(name for name, down in zip(c.BUTTONS, held, strict=True) if down.any())}
        self._last = episode.time_s[-1], fighting[-1]


def import_logs(paths: Sequence[Path], logs: Logs, out: Path) -> dict[str, Tally]:
    """A file for each log. They get their names only once all are written and checked."""
    _check_folder(paths, out)
    tallies: dict[str, Tally] = defaultdict(Tally)
    drafts: dict[str, Path] = {}
    with ExitStack() as undo:
        for folder in reversed([folder for folder in (out, *out.parents) if not folder.exists()]):
            folder.mkdir(exist_ok=True)
            undo.callback(_remove_if_empty, folder)
        for origin, pieces in groupby(logs.pieces(paths), lambda piece: piece.origin):
            name = _free_name(origin, drafts)
            drafts[name] = out / f".{name}.partial"
            undo.callback(drafts[name].unlink, missing_ok=True)
            try:
                _write(drafts[name], origin, _batches(pieces, tallies))
            except OSError as error:
                raise SparringError(f"nothing was imported into {out}: {error}") from error
        for name, draft in drafts.items():
            undo.callback(draft.rename(out / name).unlink)
        undo.pop_all()
    return dict(sorted(tallies.items()))


def summary(tallies: dict[str, Tally]) -> str:
    rows = [
        (name if name.isprintable() else repr(name), [each.episodes, each.seconds, each.fights, each.fight_seconds])
        for name, each in tallies.items()
    ]
    rows.append((f"{len(rows)} player{'s' * (len(rows) > 1)}", np.sum([figures for _, figures in rows], 0).tolist()))
    width = min(max(len(name) for name, _ in rows), 40)
    lines = [f"{'player':<{width}}  episodes  minutes  fights  minutes in fights"]
    for name, (episodes, seconds, fights, fight_seconds) in rows:
        lines.append(
            f"{name:<{width}}  {episodes:8.0f}  {seconds / 60:7.1f}  {fights:6.0f}  {fight_seconds / 60:17.1f}"
        )
    lines.append(
        f"Buttons: {', '.join(sorted({name for each in tallies.values() for name in each.buttons})) or 'none'}"
    )
    if not any(each.fights for each in tallies.values()):
        lines.append("There are no fights: one needs a visible target, and `fire` or `fired`.")
    return "\n".join(lines)


def _check_folder(paths: Sequence[Path], out: Path) -> None:
    for path in paths:
        if out.resolve().is_relative_to(path.resolve()):
            raise SparringError(f"--out is within {path}, where the recordings would later be read beside their logs")
    if any(out.glob("[!.]*")):
        raise SparringError(f"{out} is not empty: delete it, or pass another --out. Training takes several folders")


def _free_name(origin: Origin, taken: Iterable[str]) -> str:
    path = Path(origin.name).absolute()
    stem = re.sub(r"[^\w-]+", "-", path.name[: -len(suffix_of(path) or "") or None])[:50].strip("-") or "log"
    names = (f"{stem}{f'-{number}' if number > 1 else ''}{PARQUET}" for number in count(1))
    folded = {name.casefold() for name in taken}
    return next(name for name in names if name.casefold() not in folded)


def _batches(pieces: Iterable[Piece], tallies: dict[str, Tally]) -> Iterator[list[Episode]]:
    batch: list[Episode] = []
    rows = 0
    for piece in pieces:
        if rows >= BLOCK_ROWS:
            yield batch
            batch, rows = [], 0
        tallies[piece.stored.player].add(piece)
        batch.append(piece.canonical())
        rows += len(piece.stored.time_s)
    yield batch


def _write(path: Path, origin: Origin, batches: Iterator[list[Episode]]) -> None:
    # Conversion may move a vector's values to another of its axes.
    vectors = [column.flat_names for column in c.COLUMNS.values() if origin.columns.intersection(column.flat_names)]
    columns = origin.columns.union(*vectors)
    first = to_table(next(batches), columns)
    with parquet.ParquetWriter(path, first.schema, compression="zstd") as writer:
        writer.write_table(first)
        for batch in batches:
            writer.write_table(to_table(batch, columns))


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
