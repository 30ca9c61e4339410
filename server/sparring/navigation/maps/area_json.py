"""A Source 2 mesh exported as JSON: `areas`, each with `id`, `corners` and `neighbors`. It may be gzipped."""

import codecs
import gzip
import io
import zlib

import numpy as np
from pydantic import BaseModel, Field, ValidationError

from sparring.errors import SparringError, describe_invalid
from sparring.navigation.maps.areas import Area, map_from_areas
from sparring.navigation.maps.map_file import MapFile
from sparring.navigation.maps.spec import Frame

_GZIP_MAGIC = b"\x1f\x8b"
_MOST_BYTES = 32 << 20


class _Corner(BaseModel):
    x: float
    y: float
    z: float


class _Area(BaseModel):
    id: int
    corners: list[_Corner] = Field(fail_fast=True)
    neighbors: list[int] = Field(fail_fast=True)


class _File(BaseModel):
    areas: list[_Area] = Field(fail_fast=True)


def is_json(content: bytes) -> bool:
    return content.removeprefix(codecs.BOM_UTF8).lstrip().startswith((b"{", b"[", _GZIP_MAGIC))


def _text(content: bytes) -> bytes:
    if content.startswith(_GZIP_MAGIC):
        try:
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(_MOST_BYTES + 1)
        except (EOFError, OSError, zlib.error) as error:
            raise SparringError(f"the gzip file is truncated or damaged: {error}") from error
    if len(content) > _MOST_BYTES:
        raise SparringError(f"the JSON is longer than {_MOST_BYTES >> 20} MB, which is the most that is read")
    return content.removeprefix(codecs.BOM_UTF8)


def read_area_json(content: bytes, frame: Frame) -> MapFile:
    try:
        listed = _File.model_validate_json(_text(content)).areas
    except ValidationError as error:
        raise SparringError(
            f"a JSON map has `areas`, each with `id`, `corners` (x, y, z) and `neighbors`: {describe_invalid(error)}"
        ) from error
    areas = [Area(area.id, np.array([(at.x, at.y, at.z) for at in area.corners]), area.neighbors) for area in listed]
    return map_from_areas(areas, {}, frame)
