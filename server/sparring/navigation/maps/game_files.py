"""Games' own navigation files, which all have Source's axes."""

from pathlib import Path

from sparring.errors import SparringError
from sparring.navigation.maps import aas_tables, area_json, nav_versions
from sparring.navigation.maps.binary import Reader
from sparring.navigation.maps.map_file import MapFile
from sparring.navigation.maps.quake_aas import read_quake_aas
from sparring.navigation.maps.source2_nav import read_source2_nav
from sparring.navigation.maps.source_nav import read_source_nav
from sparring.navigation.maps.spec import Frame

_SUFFIXES = ".nav", ".aas", ".json", ".json.gz"
_AAS_MAGICS = aas_tables.MAGIC, aas_tables.DOOM_3_MAGIC


def is_game_file(path: Path, content: bytes) -> bool:
    return path.name.lower().endswith(_SUFFIXES) or content.startswith((nav_versions.MAGIC, *_AAS_MAGICS))


def read_game_file(content: bytes, frame: Frame) -> MapFile:
    if content.startswith(nav_versions.MAGIC):
        version, _ = nav_versions.read_version(Reader(content))
        return (read_source2_nav if version in nav_versions.SOURCE_2 else read_source_nav)(content, frame)
    if content.startswith(_AAS_MAGICS):
        return read_quake_aas(content, frame)
    if area_json.is_json(content):
        return area_json.read_area_json(content, frame)
    if len(content) < len(nav_versions.MAGIC):
        raise SparringError("the file is empty or truncated")
    raise SparringError(f"this is not a Source .nav file, a Quake 3 .aas file or JSON: it starts with {content[:12]!r}")
