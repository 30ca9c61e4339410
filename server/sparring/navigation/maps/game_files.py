"""Games' own navigation files, which all have Source's axes."""

from pathlib import Path

from sparring.navigation.maps import area_json, nav_versions
from sparring.navigation.maps.binary import Reader
from sparring.navigation.maps.map_file import MapFile
from sparring.navigation.maps.source2_nav import read_source2_nav
from sparring.navigation.maps.source_nav import read_source_nav
from sparring.navigation.maps.spec import Frame


def is_game_file(path: Path, content: bytes) -> bool:
    return path.name.lower().endswith((".nav", ".json", ".json.gz")) or content.startswith(nav_versions.MAGIC)


def read_game_file(content: bytes, frame: Frame) -> MapFile:
    if content.startswith(area_json.GZIP_MAGIC) or content.lstrip(b"\xef\xbb\xbf \t\r\n")[:1] in (b"{", b"["):
        return area_json.read_area_json(content, frame)
    version, _ = nav_versions.read_version(Reader(content))
    return (read_source2_nav if version in nav_versions.SOURCE_2 else read_source_nav)(content, frame)
