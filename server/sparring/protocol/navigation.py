"""The `navigate` message, which tells bots where to go."""

from typing import Annotated, Literal, get_args

from pydantic import Discriminator, Field, Tag

from sparring.protocol.columns import MAX_COORDINATE
from sparring.protocol.messages import Id, Message, Name

MAX_ORDERS = 4096
MAX_ENEMY_SPAWNS = 32

LinkKind = Literal["ladder", "jump", "drop", "jump_pad", "teleporter", "lift"]
LINK_KINDS: tuple[LinkKind, ...] = get_args(LinkKind)

Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = Annotated[list[Coordinate], Field(min_length=3, max_length=3)]
Goal = Annotated[
    Annotated[Name, Tag("region")] | Annotated[Point, Tag("point")],
    # So that a bad point gets one complaint, and not a second for being no region's name.
    Discriminator(lambda goal: "point" if isinstance(goal, list) else "region"),
]


class Order(Message):
    """Replaces the bot's earlier order. Lengths are in the game's units, and a null goal stops the bot navigating."""

    id: Id
    goal: Goal | None
    map: Name | None = None
    team: Id = 0
    enemy_spawns: Annotated[list[Name], Field(max_length=MAX_ENEMY_SPAWNS)] = Field(default_factory=list)
    speed: Annotated[float, Field(gt=0, le=MAX_COORDINATE)] | None = None


class Navigate(Message):
    type: Literal["navigate"]
    bots: Annotated[list[Order], Field(max_length=MAX_ORDERS)]
