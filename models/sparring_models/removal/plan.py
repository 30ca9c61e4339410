"""Where a player is under some paths, what can be done about each place, and what will remain."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from sparring.aim.bundle import BUNDLED, MANIFEST
from sparring.errors import SparringError, describe_invalid
from sparring.navigation.walker.bundle import MANIFEST as WALKER_MANIFEST
from sparring_models.export.identities import Contents, without
from sparring_models.recordings.files import partitions_of, suffix_of
from sparring_models.recordings.options import Logs
from sparring_models.removal.recordings import count_rows, is_named, remove_rows

_RUN_SETTINGS = ("run.json", "walk.json")
_RETRAIN = "To undo that, train again without them, from a model that never learned from them"


class Step(NamedTuple):
    path: Path
    what: str = ""
    do: Callable[[], None] | None = None
    remains: str = ""
    """What is still there afterwards, and what it would take to be rid of it."""


class _Names(BaseModel):
    """Whom a run or a walker knows of. A run's own classes need PyTorch."""

    labels: dict[str, object] = {}
    learned_from: dict[str, object] = {}
    left_out: list[str] = []
    players: list[str] = []


def plan(player: str, paths: Sequence[Path], logs: Logs) -> list[Step]:
    """A file that cannot be read gets a step that says so, since the player may be in it."""
    found = [file for path in paths for file in (sorted(path.rglob("[!.]*")) if path.is_dir() else [path])]
    steps: list[Step] = []
    for file in {file.resolve(): file for file in found if file.is_file()}.values():
        try:
            if suffix_of(file):
                steps += _in_recording(file, player, logs)
            elif file.name == MANIFEST:
                steps += _in_bundle(file.parent, player)
            elif file.name in (WALKER_MANIFEST, *_RUN_SETTINGS):
                steps += _in_run_or_walker(file, player)
            elif file in paths:
                raise SparringError("it is not a recording, nor the folder of a model or a run")
        except SparringError as error:
            steps.append(Step(file, remains=f"It was not checked: {str(error).removeprefix(f'{file}: ')}"))
    return steps


def _in_recording(path: Path, player: str, logs: Logs) -> Iterator[Step]:
    theirs, others = count_rows(path, player, logs)
    if theirs:
        what = f"remove their {theirs:,} rows, and keep {others:,}" if others else "delete it: all of it is theirs"
        yield Step(path, what, partial(_remove_recorded, path, player, logs))


def _remove_recorded(path: Path, player: str, logs: Logs) -> None:
    remove_rows(path, player, logs)
    for folder in path.absolute().parents[: len(partitions_of(path))]:  # one may be named after them
        with suppress(OSError):
            folder.rmdir()


def _in_bundle(folder: Path, player: str) -> Iterator[Step]:
    contents = Contents.read(folder)
    manifest = contents.manifest
    own = [identity for identity in manifest.identities if is_named(identity.name, player)]
    names = {identity.name for identity in own} | {name for name in manifest.learned_from if is_named(name, player)}
    if not names:
        return
    if folder.resolve().is_relative_to(BUNDLED.resolve()):
        yield Step(folder, remains="It is one of Sparring's own models: copy it, and remove them from the copy")
    elif len(own) == len(manifest.identities):
        yield Step(folder, remains="They are its only identity: delete the folder")
    else:
        changed = without(contents, names)
        what = "remove their identity, and their part in any group" if own else "remove their name"
        if (default := changed.manifest.identities[0].name) != manifest.identities[0].name:
            what += f"; {default!r} becomes the default"
        only_style = own and own[0].held_out
        remains = "" if only_style else f"The network's weights still hold what it learned from their play. {_RETRAIN}"
        yield Step(folder, what, partial(changed.write, folder), remains)


def _in_run_or_walker(path: Path, player: str) -> Iterator[Step]:
    try:
        names = _Names.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise SparringError(describe_invalid(error)) from error
    if any(is_named(name, player) for name in (*names.labels, *names.learned_from, *names.left_out, *names.players)):
        remains = "This training run has their name, and maybe clips of their play: delete it, but for any bundle"
        yield Step(
            path.parent,
            remains=f"This walker learned from them. {_RETRAIN}" if path.name == WALKER_MANIFEST else remains,
        )
