"""What `--map` says about a map: its file, and the settings after the question mark."""

from pathlib import Path
from typing import Annotated, Literal, NamedTuple
from urllib.parse import parse_qsl

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from sparring.arrays import Array
from sparring.errors import SparringError, describe_invalid
from sparring.protocol.engines import ENGINES

WALKED_STEP_M = 0.47
"""The highest step where higher ones are known to be jumps, unless `step_m` is given."""


class Frame(NamedTuple):
    """The axes and unit of a map's file."""

    axes: tuple[int, int, int]
    axis_signs: tuple[int, int, int]
    units_per_metre: float

    def canonical(self, points: Array) -> Array:
        """Points (..., 3) in canonical metres, from the file's own."""
        canonical: Array = points[..., self.axes] * self.axis_signs / self.units_per_metre
        return canonical

    def native(self, points: Array) -> Array:
        """The reverse of `canonical`."""
        native: Array = (points * self.axis_signs * self.units_per_metre)[..., np.argsort(self.axes)]
        return native


FRAMES = {name: Frame(engine.axes, engine.axis_signs, engine.units_per_metre) for name, engine in ENGINES.items()}
FRAMES["recast"] = FRAMES["godot"]
FRAMES["unity-mirrored"] = Frame((2, 0, 1), (1, 1, 1), 1)  # exporters that write (-x, y, z)
FRAMES["unreal-recast"] = Frame((0, 2, 1), (-1, 1, 1), 100)  # Unreal keeps its navmesh as (-x, z, -y)


def _known_engine(name: str) -> str:
    if name not in FRAMES:
        raise ValueError(f"choose from {', '.join(FRAMES)}")
    return name


class MapSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    name: str | None = Field(default=None, min_length=1)
    engine: Annotated[str, AfterValidator(_known_engine)] | None = None
    units_per_metre: float | None = Field(default=None, gt=0)
    step_m: float = Field(default=0.8, ge=0.05, le=2)
    drop_m: float = Field(default=4.0, ge=0)
    margin_m: float = Field(default=0.0, ge=0, le=2)
    mesh: Literal["navmesh", "level"] | None = None
    jump_m: float | None = Field(default=None, ge=0, le=5)
    radius_m: float = Field(default=0.3, ge=0.05, le=2)
    height_m: float = Field(default=1.8, ge=0.5, le=5)
    crouch_m: float = Field(default=1.1, ge=0, le=5)

    def has(self, name: str) -> bool:
        """Whether this setting was given."""
        return name in self.model_fields_set

    def frame(self, engine: str) -> Frame:
        return FRAMES[engine]._replace(units_per_metre=self.units_per_metre or FRAMES[engine].units_per_metre)


def parse_spec(spec: str) -> tuple[Path, MapSettings]:
    path, _, query = spec.partition("?")
    try:
        return Path(path), MapSettings.model_validate(dict(parse_qsl(query, keep_blank_values=True)))
    except ValidationError as error:
        known = ", ".join(MapSettings.model_fields)
        raise SparringError(f"{spec}: {describe_invalid(error)} (a map's settings are {known})") from error
