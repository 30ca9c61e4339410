"""Where Debian's packages put OpenArena, and the files that Sparring adds to it."""

import platform
import sys
from pathlib import Path
from zipfile import ZipFile

from sparring import _core
from sparring.errors import SparringError

ENGINE = Path("/usr/lib/ioquake3/ioq3ded")
BASE = Path("/usr/lib/openarena-server")
GAME_FOLDER = "baseoa"
MODULE_NAME = f"qagame{platform.machine()}.so"


def check_game() -> None:
    for path in (ENGINE, BASE / GAME_FOLDER / MODULE_NAME):
        if not path.exists():
            raise SparringError(
                f"OpenArena's server is not installed: there is no {path}. On Debian or Ubuntu, run "
                "`sudo apt install --no-install-recommends openarena-server`, and add `openarena` to play"
            )


def built_module() -> Path:
    """It is built beside the core."""
    path = Path(_core.__file__).with_name("openarena") / MODULE_NAME
    if not path.exists():
        reason = "this installation was built without it" if sys.platform == "linux" else "it is only for Linux"
        raise SparringError(f"there is no game module for OpenArena: {reason}")
    return path


def copy_module(path: Path) -> None:
    if path.resolve() == (BASE / GAME_FOLDER / MODULE_NAME).resolve():
        raise SparringError(f"{path} is the game's own module, which Sparring's needs: write to the game's home folder")
    module = built_module().read_bytes()
    path.unlink(missing_ok=True)  # to write into one that a game has loaded would crash it
    path.write_bytes(module)


def navigation_file(map_name: str) -> bytes:
    """The map's `.aas`. As in the game, the archive that sorts last wins."""
    found = {}
    for path in sorted((BASE / GAME_FOLDER).glob("*.pk3")):
        with ZipFile(path) as archive:
            for member in map(Path, archive.namelist()):
                if member.suffix == ".aas":
                    found[member.stem.lower()] = path, member.as_posix()
    if map_name not in found:
        raise SparringError(f"--map: {map_name!r} is not one of the game's maps for bots: {', '.join(sorted(found))}")
    path, name = found[map_name]
    with ZipFile(path) as archive:
        return archive.read(name)
