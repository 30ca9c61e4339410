"""A walker's folder: a manifest, an ONNX graph and the habits of its maps. Nothing is pickled.

The graph draws one footstep for a batch of bots. The weights are only for `train --from`, and may be left out.
"""

import hashlib
import io
import json
import zlib
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Literal, TypeVar
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sparring.arrays import Array
from sparring.errors import SparringError, describe_invalid
from sparring.navigation.walker.habits import HABIT_COLUMNS

FORMAT_VERSION = 1
MANIFEST, GRAPH, HABITS, WEIGHTS = "walker.json", "walk.onnx", "habits.npz", "weights.safetensors"
BUNDLED = Path(str(files("sparring_models") / "bundled" / "walker"))


class Design(BaseModel):
    """What a training run and its walker both say."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    format: Literal[1] = 1
    width: int = Field(ge=1, le=4096)
    players: list[str]
    """Style n + 1 is that of player n. Style 0 is anybody's."""
    full_m_s: float = Field(ge=0.5, le=50)
    """The speed that its footsteps' are shares of."""
    slowest_top_speed: Annotated[float, Field(gt=0, le=1)]
    """The lowest top speed of the bodies that it learned from, as such a share."""
    maps: list[str]
    """Those whose habits it knows."""
    hours: float
    credits: list[str]


class Manifest(Design):
    name: str
    steps: int
    sha256: dict[str, str]


Described = TypeVar("Described", bound=Design)


@dataclass(frozen=True)
class Walker:
    folder: Path
    manifest: Manifest
    graph: bytes
    habits: dict[str, Array]


def load_walker(folder: Path | None = None) -> Walker:
    """The bundled one, unless a folder is given."""
    folder = folder or BUNDLED
    if not (folder / MANIFEST).is_file():
        raise SparringError(f"{folder} has no {MANIFEST}, as `sparring export` writes for a run of `train --walk`")
    manifest = read_design(folder / MANIFEST, Manifest)
    habits = read_habits(read_checked(folder, manifest, HABITS), manifest.maps, folder / HABITS)
    return Walker(folder, manifest, read_checked(folder, manifest, GRAPH), habits)


def read_checked(folder: Path, manifest: Manifest, name: str) -> bytes:
    try:
        content = (folder / name).read_bytes()
    except OSError as error:
        raise SparringError(f"{folder / name}: {error.strerror}") from error
    if hashlib.sha256(content).hexdigest() != manifest.sha256.get(name):
        raise SparringError(f"{folder / name} is corrupt: its SHA-256 is not the one in {MANIFEST}")
    return content


def read_habits(content: bytes, maps: list[str], path: Path) -> dict[str, Array]:
    try:
        with NpzFile(io.BytesIO(content), allow_pickle=False) as stored:
            tables = [np.asarray(stored[name], np.float32) for name in stored.files]
    except (BadZipFile, zlib.error, ValueError, EOFError, RuntimeError) as error:
        raise SparringError(f"{path} is corrupt: {error}") from error
    if len(tables) != len(maps) or any(table.shape[1:] != (HABIT_COLUMNS,) for table in tables):
        raise SparringError(f"{path} does not hold the habits of {len(maps)} maps")
    return dict(zip(maps, tables, strict=True))


def read_design(path: Path, kind: type[Described]) -> Described:
    """A walker's manifest, or a run's settings. One that states no format is of the first."""
    try:
        fields = json.loads(path.read_bytes())
        version = fields.get("format") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise SparringError(f"{path}: walker format {version} needs a newer Sparring; this reads {FORMAT_VERSION}")
        return kind.model_validate(fields)
    except ValidationError as error:
        raise SparringError(f"{path}: {describe_invalid(error)}") from error
    except (ValueError, OSError) as error:
        raise SparringError(f"{path}: not readable as JSON: {error}") from error
