"""A model bundle: a manifest, an ONNX step graph and the identity tokens' cache rows. Nothing is pickled."""

import hashlib
import io
import json
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from sparring.aim.manifest import FORMAT_VERSION, Manifest
from sparring.arrays import Array
from sparring.errors import SparringError, describe_invalid

MANIFEST, GRAPH, IDENTITY_ROWS, WEIGHTS = "manifest.json", "step.onnx", "identities.npy", "weights.safetensors"
BUNDLED = Path(str(files("sparring_models") / "bundled"))


class BundleError(SparringError):
    """A model bundle cannot be loaded."""


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    graph: bytes
    identity_rows: Array
    """(2 * layers, identities, kv_heads, head_size) each identity token's keys and values, as the cache holds them."""


def load_bundle(name_or_path: str | Path) -> Bundle:
    """Load a bundled model by name, or any bundle by its folder."""
    bundled = sorted(manifest.parent.name for manifest in BUNDLED.glob(f"*/{MANIFEST}"))
    folder = BUNDLED / name_or_path if name_or_path in bundled else Path(name_or_path)
    if not (folder / MANIFEST).is_file():
        raise BundleError(
            f"{str(name_or_path)!r} is neither a bundled model ({', '.join(bundled)}) nor a folder with a {MANIFEST}, "
            "as `sparring export` writes"
        )
    manifest = _read_manifest(folder / MANIFEST)
    try:
        identity_rows = np.load(io.BytesIO(read_checked(folder, manifest, IDENTITY_ROWS)), allow_pickle=False)
    except ValueError as error:
        raise BundleError(f"{folder / IDENTITY_ROWS} is not an array of numbers") from error
    if identity_rows.shape[1] != len(manifest.identities):
        raise BundleError(
            f"{folder / MANIFEST} lists {len(manifest.identities)} identities, not {identity_rows.shape[1]}"
        )
    return Bundle(folder, manifest, read_checked(folder, manifest, GRAPH), identity_rows)


def read_checked(folder: Path, manifest: Manifest, name: str) -> bytes:
    """One of a bundle's files, checked against the manifest."""
    try:
        content = (folder / name).read_bytes()
    except OSError as error:
        raise BundleError(f"{folder / name}: {error.strerror}") from error
    if hashlib.sha256(content).hexdigest() != manifest.sha256.get(name):
        raise BundleError(f"{folder / name} is corrupt: its SHA-256 is not the one in {MANIFEST}")
    return content


def _read_manifest(path: Path) -> Manifest:
    try:
        fields = json.loads(path.read_bytes())
        version = fields.get("format") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise BundleError(f"{path}: bundle format {version} needs a newer Sparring; this reads {FORMAT_VERSION}")
        return Manifest.model_validate(fields)
    except ValidationError as error:
        raise BundleError(f"{path}: {describe_invalid(error)}") from error
    except (ValueError, OSError) as error:
        raise BundleError(f"{path}: not readable as JSON: {error}") from error
