"""A model bundle: a manifest, an ONNX step graph, the identity tokens' cache rows and a hand. Nothing is pickled."""

import hashlib
import io
import json
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import numpy as np
from pydantic import ValidationError

from sparring import _core
from sparring.aim.manifest import FORMAT_VERSION, Manifest
from sparring.arrays import Array
from sparring.errors import SparringError, describe_invalid

MANIFEST, GRAPH, IDENTITY_ROWS, WEIGHTS = "manifest.json", "step.onnx", "identities.npy", "weights.safetensors"
HAND = "hand.npy"
BUNDLED = Path(str(files("sparring_models") / "bundled"))


class BundleError(SparringError):
    """A model bundle cannot be loaded."""


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    graph: bytes
    identity_rows: Array
    """(2 * layers, identities, kv_heads, head_size) each identity token's keys and values, as the cache holds them.
    A stroke model's identities all share one."""
    hand: Array | None = None
    """A stroke model's: the weights of server/core/hand.hpp, end to end."""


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
    identity_rows, styled = _read_array(folder, manifest, IDENTITY_ROWS), manifest.architecture.styled
    if not styled:
        _check_tokens(folder / MANIFEST, manifest, identity_rows.shape[1])
    hand = _read_array(folder, manifest, HAND) if styled else None
    if hand is not None and not (
        hand.shape == (_core.HAND_WEIGHTS,) and hand.dtype == "f4" and np.isfinite(hand).all()
    ):
        raise BundleError(f"{folder / HAND} is not {_core.HAND_WEIGHTS} finite float32 weights")
    return Bundle(folder, manifest, read_checked(folder, manifest, GRAPH), identity_rows, hand)


def read_checked(folder: Path, manifest: Manifest, name: str) -> bytes:
    """One of a bundle's files, checked against the manifest."""
    try:
        content = (folder / name).read_bytes()
    except OSError as error:
        raise BundleError(f"{folder / name}: {error.strerror}") from error
    if hashlib.sha256(content).hexdigest() != manifest.sha256.get(name):
        raise BundleError(f"{folder / name} is corrupt: its SHA-256 is not the one in {MANIFEST}")
    return content


def _check_tokens(path: Path, manifest: Manifest, rows: int) -> None:
    if len(manifest.identities) != rows and any(identity.token is None for identity in manifest.identities):
        raise BundleError(f"{path} lists {len(manifest.identities)} identities, not {rows}")
    if max(manifest.tokens) >= rows:
        raise BundleError(f"{path} names the token {max(manifest.tokens)}, but the model has {rows}")


def _read_array(folder: Path, manifest: Manifest, name: str) -> Array:
    try:
        array: Array = np.load(io.BytesIO(read_checked(folder, manifest, name)), allow_pickle=False)
    except ValueError as error:
        raise BundleError(f"{folder / name} is not an array of numbers") from error
    return array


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
