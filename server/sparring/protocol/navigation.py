"""The messages that tell bots where to go, and that change a map during a match."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Discriminator, Field, Tag, model_validator

from sparring.protocol.columns import MAX_COORDINATE
from sparring.protocol.messages import Id, Message, Name, Natural

MAX_ORDERS = 4096
MAX_ENEMY_SPAWNS = 32
RUN_M_S = 5.5
"""A bot's full speed unless it is given: 217 Source units a second, a run with a rifle."""

LinkKind = Literal["ladder", "jump", "drop", "jump_pad", "teleporter", "lift"]
LINK_KINDS: tuple[LinkKind, ...] = get_args(LinkKind)
ItemKind = Literal["weapon", "ammo", "health", "bonus"]
ITEM_KINDS: tuple[ItemKind, ...] = get_args(ItemKind)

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
    goal: Goal | None = None
    roam: bool = False
    map: Name | None = None
    team: Natural = 0
    enemy_spawns: Annotated[list[Name], Field(max_length=MAX_ENEMY_SPAWNS)] = Field(default_factory=list)
    speed: Annotated[float, Field(gt=0, le=MAX_COORDINATE)] | None = None

    @model_validator(mode="after")
    def _has_one_purpose(self) -> Self:
        if self.roam and self.goal is not None:
            raise ValueError("a bot that is to roam takes no goal")
        if not self.roam and "goal" not in self.model_fields_set:
            raise ValueError("goal: it is required, unless the bot is to roam")
        return self

    @property
    def stops(self) -> bool:
        return self.goal is None and not self.roam


class Navigate(Message):
    type: Literal["navigate"]
    bots: Annotated[list[Order], Field(max_length=MAX_ORDERS)]


class NewBlock(Message):
    """A region, or a box by two opposite corners. It replaces any block or link with its id."""

    id: Id
    map: Name | None = None
    region: Name | None = None
    box: Annotated[list[Point], Field(min_length=2, max_length=2)] | None = None


class Block(Message):
    type: Literal["block"]
    blocks: list[NewBlock]


class NewLink(Message):
    id: Id
    kind: LinkKind
    start: Point
    end: Point
    both_ways: bool = False
    map: Name | None = None


class Link(Message):
    type: Literal["link"]
    links: list[NewLink]


class NewItem(Message):
    """It replaces any block, link or item with its id."""

    id: Id
    map: Name | None = None
    kind: ItemKind
    position: Point
    weapon: Natural | None = None
    worth: Annotated[float, Field(ge=0, le=1000)] = 1


class Item(Message):
    type: Literal["item"]
    items: Annotated[list[NewItem], Field(max_length=MAX_ORDERS)]


class Free(Message):
    type: Literal["free"]
    ids: list[Id]
