"""Find the recordings under some paths, and tell which files are parts of one table."""

import gzip
import hashlib
import logging
import re
from collections.abc import Sequence
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from sparring.protocol.journal import JOURNAL_SUFFIX
from sparring_models.recordings.table import RecordingError

logger = logging.getLogger(__name__)

PARQUET = ".parquet"
SUFFIXES = (PARQUET, JOURNAL_SUFFIX, ".csv", ".tsv", ".csv.gz", ".tsv.gz")
_MARKERS = ("_SUCCESS", "_metadata", "_common_metadata")
"""What Spark and its kin leave beside a table's parts."""
_BOOKKEEPING = {"_temporary", "_delta_log"}
_PART = re.compile(r"(part|data)[-_.]?\d.*\.parquet|part-\d{5}.*|[0-9a-f]{32}-\d+\.parquet")
_MOST_NAMED = 10


def suffix_of(path: Path) -> str | None:
    """One of SUFFIXES."""
    return next(filter(path.name.lower().endswith, SUFFIXES), None)


def find_files(paths: Sequence[Path]) -> list[Path]:
    """The recordings among these files and anywhere under these folders, once each. The rest are named in a warning."""
    files: dict[Path, Path] = {}
    for path in paths:
        found = [path]
        if path.is_dir():
            found = [file for file in sorted(path.rglob("[!.]*")) if not file.is_dir() and file.name not in _MARKERS]
            found = [file for file in found if _BOOKKEEPING.isdisjoint(file.relative_to(path).parts)]
        known, others = [file for file in found if suffix_of(file)], [file for file in found if not suffix_of(file)]
        kinds = f"they end in {', '.join(SUFFIXES)}"
        if not known:
            cause = f"no recordings here, only {_listed(others)}" if others else "no recorded play: no recordings here"
            raise RecordingError(f"{path}: {cause}; {kinds}")
        if others:
            logger.warning("%s: not reading %s. Recordings are told by their names: %s", path, _listed(others), kinds)
        files |= {file.resolve(): file for file in known}
    return [file for real, file in files.items() if not (real.with_suffix("") in files and _is_packed_copy(real))]


def partitions_of(path: Path) -> dict[str, str]:
    """The columns that a file's folders stand for, as in `player=ada/part-0.parquet`."""
    folders = takewhile(lambda name: "=" in name[1:], reversed(path.absolute().parent.parts))
    pairs = (name.split("=", 1) for name in folders)
    return {unquote(key): unquote(value.replace("__HIVE_DEFAULT_PARTITION__", "")) for key, value in pairs}


def dataset_of(path: Path) -> Path | None:
    """The folder of the table that this file is one part of, if it looks like a part."""
    if depth := len(partitions_of(path)):
        return (path if depth < len(path.parents) else path.absolute()).parents[depth]
    marked = any((path.parent / marker).exists() for marker in _MARKERS)
    return path.parent if marked or path.parent.suffix == PARQUET or _PART.fullmatch(path.name) else None


def _is_packed_copy(path: Path) -> bool:
    try:
        with gzip.open(path) as packed, path.with_suffix("").open("rb") as plain:
            same = hashlib.file_digest(packed, "sha1").digest() == hashlib.file_digest(plain, "sha1").digest()
    except (OSError, EOFError):  # its reader will say what is wrong
        return False
    if same:
        logger.warning("%s: not reading this copy of %s", path, path.stem)
    return same


def _listed(files: Sequence[Path]) -> str:
    more = f" and {len(files) - _MOST_NAMED} more" if len(files) > _MOST_NAMED else ""
    return ", ".join(repr(file.name) for file in files[:_MOST_NAMED]) + more
