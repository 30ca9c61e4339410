"""The header that all of Valve's `.nav` files share, and the game that each version belongs to."""

import struct

from sparring.errors import SparringError
from sparring.navigation.maps.binary import Reader

MAGIC = struct.pack("<I", 0xFEEDFACE)
SOURCE_2 = range(30, 37)


def _game(version: int, sub_version: int | None) -> str:
    if 1 <= version <= 5:
        return "Counter-Strike 1.6 or Condition Zero"
    if 6 <= version <= 9:
        return "Counter-Strike: Source"
    if 10 <= version <= 16 and sub_version in (13, 14):
        return "Left 4 Dead" if sub_version == 13 else "Left 4 Dead 2"
    if 10 <= version <= 15:
        return "an early Source game, such as Left 4 Dead"
    if version == 16:
        return "a Source game or mod with records of its own"
    if SOURCE_2.stop <= version < 100:
        return "a newer Source 2 game, such as Counter-Strike 2 or Deadlock"
    return "no known game"


def read_version(reader: Reader) -> tuple[int, int]:
    """The version and sub-version, if they are ones that can be read."""
    if reader.take(4) != MAGIC:
        raise SparringError("this is not a Source .nav file: it does not start with 0xFEEDFACE")
    (version,) = reader.read("I")
    sub_version = reader.read("I")[0] if version >= 10 else None
    if sub_version is not None and ((version == 16 and sub_version <= 2) or version in SOURCE_2):
        return version, sub_version
    number = version if sub_version is None else f"{version}.{sub_version}"
    raise SparringError(
        f"unsupported .nav version {number}, from {_game(version, sub_version)}. The versions that are read are 16.0 "
        "(Garry's Mod), 16.1 (CS:GO), 16.2 (Team Fortress 2) and 30 to 36 (Source 2)"
    )
