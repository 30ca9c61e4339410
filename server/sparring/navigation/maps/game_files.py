"""Games' own navigation files, which all have Source's axes."""

from pathlib import Path

from sparring.navigation.maps import area_json, source_nav
from sparring.navigation.maps.links import Links
from sparring.navigation.maps.map_file import MapFile
from sparring.navigation.maps.spec import Frame


def is_game_file(path: Path, content: bytes) -> bool:
    return path.name.lower().endswith((".nav", ".json", ".json.gz")) or content.startswith(source_nav.MAGIC)


def read_game_file(content: bytes, frame: Frame) -> MapFile:
    if content.startswith(area_json.GZIP_MAGIC) or content.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"{", b"["):
        return area_json.read_area_json(content, frame)
    return MapFile(*source_nav.read_nav(content, frame), Links.of())
