"""Games' own navigation files, which all have Source's axes."""

from pathlib import Path

from sparring.navigation.maps import source_nav
from sparring.navigation.maps.links import Links
from sparring.navigation.maps.map_file import MapFile
from sparring.navigation.maps.spec import Frame


def is_game_file(path: Path, content: bytes) -> bool:
    return path.suffix.lower() == ".nav" or content.startswith(source_nav.MAGIC)


def read_game_file(content: bytes, frame: Frame) -> MapFile:
    return MapFile(*source_nav.read_nav(content, frame), Links.of())
