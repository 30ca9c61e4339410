"""Take identities out of a bundle, or choose its default. This needs no PyTorch."""

import hashlib
import io
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from sparring.aim.bundle import IDENTITY_ROWS, MANIFEST, WEIGHTS, load_bundle, read_checked
from sparring.aim.manifest import FORMAT_VERSION, Identity, Manifest
from sparring.arrays import Array
from sparring.errors import SparringError, needs_extra


class Contents(NamedTuple):
    """A bundle, before it is written."""

    manifest: Manifest
    files: dict[str, bytes]

    @classmethod
    def read(cls, folder: Path) -> "Contents":
        manifest = load_bundle(folder.resolve()).manifest
        return cls(manifest, {name: read_checked(folder, manifest, name) for name in manifest.sha256})

    def write(self, folder: Path) -> None:
        """No file is replaced until all are written, so that a full disk leaves an earlier bundle whole."""
        folder.mkdir(parents=True, exist_ok=True)
        files = self.files | {MANIFEST: (self.manifest.model_dump_json(indent=2) + "\n").encode()}
        for name, content in files.items():
            (folder / f"{name}.partial").write_bytes(content)
        for name in files:
            (folder / f"{name}.partial").replace(folder / name)


def hashes_of(files: dict[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def npy(array: Array) -> bytes:
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    return file.getvalue()


def bundled_names(manifest: Manifest, taught: Collection[str]) -> set[str]:
    """The identities that came from the bundled model, and that no later training gave to other players."""
    theirs = {identity.name for identity in load_bundle("compact").manifest.identities}
    theirs -= {*taught, *manifest.learned_from}
    return {each.name for each in manifest.identities if {*(each.members or [each.name])} & theirs}


def with_default(contents: Contents, name: str) -> Contents:
    identities = _numbered(contents.manifest)
    if name not in (names := [identity.name for identity in identities]):
        raise SparringError(f"--default-identity: {name!r} is not one of {', '.join(names)}")
    return _changed(contents, identities=tuple(sorted(identities, key=lambda identity: identity.name != name)))


def without(contents: Contents, names: Collection[str]) -> Contents:
    """A group that is left with no member goes too, and any other becomes the mean of those who remain."""
    manifest = contents.manifest
    everyone = _numbered(manifest)
    gone = [each for each in everyone if each.name in names or (each.members and {*each.members} <= {*names})]
    kept = {each.name: each for each in everyone if each not in gone}
    if not kept:
        raise SparringError(f"the model {manifest.name!r} would be left with no identity")
    # The groups of one game all have the mice of all its players.
    games = {each.style.mice for each in everyone if each.style and {*each.members} & {*names}}
    players = [each for each in gone if not each.members]
    return _changed(
        Contents(manifest, _without_rows(contents, gone)),
        identities=tuple(
            _regrouped(each, kept, players) if each.members and each.style and each.style.mice in games else each
            for each in kept.values()
        ),
        random_from=tuple(name for name in manifest.random_from if name in kept),
        learned_from={name: marks for name, marks in manifest.learned_from.items() if name not in names},
    )


def _numbered(manifest: Manifest) -> tuple[Identity, ...]:
    """With the tokens that an older format leaves to the order."""
    if manifest.architecture.styled:
        return manifest.identities
    pairs = zip(manifest.identities, manifest.tokens, strict=True)
    return tuple(identity.model_copy(update={"token": token}) for identity, token in pairs)


def _changed(contents: Contents, **changes: object) -> Contents:
    manifest, files = contents
    changes |= {"format": FORMAT_VERSION, "layout": manifest.window_layout, "sha256": hashes_of(files)}
    return Contents(manifest.model_copy(update=changes), files)


def _regrouped(group: Identity, kept: dict[str, Identity], gone: list[Identity]) -> Identity:
    assert group.style
    mice = list(group.style.mice)
    for mouse in (mouse for each in gone if each.style for mouse in each.style.mice):
        if mouse in mice and len(mice) > 1:
            mice.remove(mouse)
    members = tuple(name for name in group.members if name in kept)
    changes: dict[str, object] = {"mice": tuple(mice)}
    if members != group.members:
        styles = [style for name in members if (style := kept[name].style)]
        changes["vector"] = tuple(np.mean([style.vector for style in styles], axis=0).round(4).tolist())
        changes["button_bias"] = {
            button: round(sum(style.button_bias.get(button, 0) for style in styles) / len(styles), 4)
            for button in group.style.button_bias
        }
    return group.model_copy(update={"members": members, "style": group.style.model_copy(update=changes)})


def _without_rows(contents: Contents, gone: list[Identity]) -> dict[str, bytes]:
    """Tokens are zeroed, since the graph knows them by number. Styles are all in the manifest, and need no copy."""
    styled, files = contents.manifest.architecture.styled, dict(contents.files)
    tokens = [identity.token for identity in gone if identity.token is not None]
    if not styled:
        rows = np.load(io.BytesIO(files[IDENTITY_ROWS]))
        rows[:, tokens] = 0
        files[IDENTITY_ROWS] = npy(rows)
    if WEIGHTS in files:
        with needs_extra("train"):
            from safetensors.numpy import load, save
        weights = {name: values.copy() for name, values in load(files[WEIGHTS]).items()}
        if styled:
            weights = {name: weights[name] for name in weights if name not in ("identity_style", "identity_buttons")}
        else:
            for name in (name for name in weights if name.startswith("identity_")):
                weights[name][tokens] = 0
        files[WEIGHTS] = save(weights)
    return files
