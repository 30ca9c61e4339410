"""Prepared maps on disk. The cache only saves time: whatever goes wrong with it, the map is prepared again."""

import hashlib
import logging
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from sparring.arrays import Array

FORMAT = 7
"""Raise it whenever preparation gives other arrays for the same file."""

logger = logging.getLogger(__name__)


def _write(path: Path, arrays: dict[str, Array]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        np.savez_compressed(draft, **arrays)  # type: ignore[arg-type]
        draft.replace(path)


def cached(content: bytes, settings: str, prepare: Callable[[], dict[str, Array]]) -> dict[str, Array]:
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    except RuntimeError:  # a container's user may have no home
        return prepare()
    path = folder / "sparring" / "maps" / f"{hashlib.sha256(settings.encode() + content).hexdigest()}.v{FORMAT}.npz"
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            return {name: stored[name] for name in stored["names"].tolist()}
    except Exception as error:  # zipfile, zlib and numpy each have their own errors for a damaged file
        logger.debug("preparing the map, since %s cannot be read: %s", path, error)
    arrays = prepare()
    try:
        _write(path, arrays | {"names": np.array(list(arrays))})
    except OSError as error:
        logger.warning("the prepared map is not kept (%s); XDG_CACHE_HOME names a folder for it", error)
    return arrays
