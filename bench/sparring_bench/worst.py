"""The costliest messages that we know of, of every type: the widest, the deepest, the largest and the most wrong.

Many come at two sizes, since one that is refused at a glance may cost less than one that just fits.
"""

import json
from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from typing import Any, NamedTuple

import msgpack

from sparring.protocol import columns as c
from sparring.protocol.bounded import MAX_ENTRY_BYTES, MAX_KEYS
from sparring.protocol.json_input import JSON_KEYS_A_BOT, JSON_LISTS_A_BOT, JSON_VALUES_A_BOT
from sparring.protocol.messages import MAX_ACTORS, MAX_PAIRS, MAX_PLAN_TICKS, MAX_SENSED
from sparring.settings import Settings

BOTS, MAX_BYTES = Settings.max_connection_bots, Settings.max_message_bytes
HELLO = {"type": "hello", "protocol": 1, "engine": "unreal", "tick_rate": 30, "plan_ticks": MAX_PLAN_TICKS}
FLOOR_OBJ = "g floor\nv 0 0 0\nv 2000 0 0\nv 2000 2000 0\nv 0 2000 0\nf 1 2 3 4\n"
"""A map in Unreal's units, for the server that is to get these."""
_LISTS = {"spawn": "bots", "configure": "bots", "navigate": "bots", "despawn": "ids", "tick": "eye", "replay": "eye"}
_NEARLY_ALL_KEYS, _NEARLY_ALL_VALUES = JSON_KEYS_A_BOT * BOTS - 50, JSON_VALUES_A_BOT * BOTS - 50
_NEARLY_ALL_LISTS = JSON_LISTS_A_BOT * BOTS - 50
Fields = dict[str, Any]


class Case(NamedTuple):
    name: str
    before: list[bytes]
    """Sent first, each for a reply."""
    messages: list[bytes | str]


class _Shape(NamedTuple):
    name: str
    build: Callable[[int], Fields]
    most: int
    """It is built with this many of something, or as many as fit in a message."""
    members: Fields | None = None
    """What each of BOTS is spawned with beforehand."""


def worst_cases(seed: int) -> Iterator[Case]:
    return (build() for build in case_builders(seed))


def case_builders(seed: int) -> Iterator[Callable[[], Case]]:
    """For those who want only some of the cases: a megabyte of keys takes a while to build."""
    rng = Random(seed)
    for kind in ("hello", *_LISTS):
        for shape in (*_malformed(kind, rng), *_wellformed(kind, rng)):
            yield partial(_case, kind, shape, "msgpack", _as_msgpack)
            yield partial(_case, kind, shape, "JSON", _as_json)


def churn(rounds: int) -> Case:
    """A match that does nothing but spawn, configure and despawn all the bots that it may have."""
    bots = [{"id": bot, "skill": 0.5} for bot in range(BOTS)]
    once = [{"type": "spawn", "bots": bots}, {"type": "configure", "bots": bots}]
    once.append({"type": "despawn", "ids": [*range(BOTS)]})
    return Case("churn", [msgpack.packb(HELLO)], [*map(msgpack.packb, once)] * rounds)


def _case(kind: str, shape: _Shape, encoding: str, encode: Callable[[Fields], bytes | str]) -> Case:
    before = [] if kind == "hello" else [HELLO]
    if shape.members is not None:
        before.append({"type": "spawn", "bots": [{"id": bot, **shape.members} for bot in range(BOTS)]})
    return Case(f"{kind}, {shape.name}, {encoding}", [*map(msgpack.packb, before)], [_fit(shape, encode)])


def _malformed(kind: str, rng: Random) -> Iterator[_Shape]:
    key, salt = _LISTS.get(kind, "model"), rng.randrange(36)
    base = HELLO if kind == "hello" else _tick(kind, 1, rng) if key == "eye" else {"type": kind, key: []}

    def keys(count: int, first: int = 0) -> Fields:
        return {f"{number + salt:x}_": 0 for number in range(first, first + count)}

    def holding(entries: Callable[[int], object]) -> Callable[[int], Fields]:
        """With its type last, so that all of it must be passed to find that."""
        return lambda count: {key: entries(count)} | {name: value for name, value in base.items() if name != key}

    def tree(count: int) -> list[object]:
        return [[[[]] * (MAX_KEYS - 1)] * (MAX_KEYS - 1)] * (count // MAX_KEYS**2)

    def maps(count: int) -> list[Fields]:
        return [keys(2, 2 * number) for number in range(count)]

    for size, most_keys, most_lists in (
        ("all", MAX_BYTES // 2, MAX_BYTES),
        ("many", _NEARLY_ALL_KEYS, _NEARLY_ALL_LISTS),
    ):
        yield _Shape(f"{size} unknown keys", lambda count: base | keys(count), most_keys)
        yield _Shape(f"{size} empty lists", holding(lambda count: [[]] * count), most_lists)
        yield _Shape(f"{size} maps", holding(maps), min(most_lists, most_keys // 4 * 2))
        yield _Shape(f"{size} deep lists", holding(lambda count: [_nested(190)] * count), most_lists // 191)
    yield _Shape("many short strings", holding(lambda count: ["ab"] * count), _NEARLY_ALL_VALUES)
    yield _Shape("a few unknown keys", lambda count: base | keys(count), MAX_KEYS - len(base))
    yield _Shape("too deep", holding(lambda count: _nested(count)), 500)
    yield _Shape("one wide tree", holding(lambda count: [tree(count)]), MAX_ENTRY_BYTES - 100)
    yield _Shape("a long string", holding(lambda count: "é" * count), MAX_BYTES)
    yield _Shape("long integers", holding(lambda count: [10**4000] * count), 250)
    yield _Shape("wide integers", holding(lambda count: [2**70] * count), _NEARLY_ALL_VALUES)
    yield _Shape("tiny floats", holding(lambda count: [rng.random() * 1e-320 for _ in range(count)]), MAX_BYTES // 9)
    if key == "bots":
        for width in (77, MAX_KEYS):
            wrong = {"thresholds": keys(width), **keys(MAX_KEYS - 2 if width == MAX_KEYS else 0)}
            entries = holding(lambda count, wrong=wrong: [{"id": bot, **wrong} for bot in range(count)])  # type: ignore[misc]
            yield _Shape(f"{width} unknown thresholds each", entries, 2 * BOTS)


def _wellformed(kind: str, rng: Random) -> Iterator[_Shape]:
    def each(entry: Fields) -> Callable[[int], Fields]:
        return lambda count: {"type": kind, "bots": [{"id": bot, **entry} for bot in range(count)]}

    controls: Fields = {"skill": rng.random(), "reaction_ms": 200, "max_turn_deg_s": 400}
    controls |= {"aim_point": "head", "thresholds": {"fire": rng.random()}}
    if kind in ("spawn", "configure"):
        yield _Shape("the most bots", each(controls), 2 * BOTS, {})
        yield _Shape("the most errors", each({"identity": "x" * 200}), 2 * BOTS, {})
    if kind == "navigate":
        yield _Shape("the most bots", each({"goal": [1000, 1000, 0], "enemy_spawns": ["floor"] * 32}), 2 * BOTS, {})
        yield _Shape("the most errors", each({"goal": "flo" * 42}), 2 * BOTS, {})
    if kind == "despawn":
        yield _Shape("the most bots", lambda count: {"type": kind, "ids": [*range(count)]}, 2 * BOTS, {})
    if kind in ("tick", "replay"):
        yield _Shape("the most bots", lambda count: _tick(kind, count, rng), BOTS, {})
        yield _Shape("the most people", lambda count: _tick(kind, count, rng), BOTS, {"player": "p" * 128})
        fighter = {"team": 0, "weapon": {"splash_radius": 1}, "field_of_view_deg": 360}
        yield _Shape("the most actors", lambda count: _world(kind, count, rng), MAX_PAIRS // MAX_ACTORS, fighter)
        yield _Shape("the most unknown bots", lambda count: _tick(kind, count, rng), BOTS)
        yield _Shape("the most errors", lambda count: _tick(kind, count, rng) | {"died": [0.5] * count}, BOTS, {})


def _tick(kind: str, bots: int, rng: Random) -> Fields:
    """With every column."""

    def entry(column: c.Column) -> object:
        numbers = [round(rng.uniform(0.1, 1), 9) for _ in range(column.width)]
        return {"vector": numbers, "number": numbers[0], "integer": 1, "boolean": numbers[0] > 0.5}[column.kind]

    columns = {name: [entry(column) for _ in range(bots)] for name, column in c.COLUMNS.items()}
    return {"type": kind, "tick": 0, **columns, "id": [*range(bots)]}


def _world(kind: str, bots: int, rng: Random) -> Fields:
    """Half of the actors are friends, and each bot sees as many of the others as it may."""
    places = [[round(rng.uniform(500, 2000)) for _ in range(3)] for _ in range(MAX_ACTORS)]
    actors = {"id": [*range(MAX_ACTORS)], "team": [actor % 2 for actor in range(MAX_ACTORS)], "position": places}
    sees = [rng.sample(range(1, MAX_ACTORS, 2), MAX_SENSED * MAX_ACTORS // MAX_PAIRS) for _ in range(bots)]
    return _tick(kind, bots, rng) | {"visible": [True] * bots, "actors": actors, "sees": sees}


def _nested(depth: int) -> list[object]:
    inner: list[object] = []
    for _ in range(depth):
        inner = [inner]
    return inner


def _fit(shape: _Shape, encode: Callable[[Fields], bytes | str]) -> bytes | str:
    sample = 1 + shape.most // 32  # building the most, only to find it many times too large, is slow
    count = min(shape.most, sample * MAX_BYTES // len(encode(shape.build(sample))))
    while (size := len(message := encode(shape.build(count)))) > MAX_BYTES:
        count = int(0.99 * count * MAX_BYTES / size)
    return message


def _as_msgpack(fields: Fields) -> bytes:
    return bytes(msgpack.packb(fields, default=lambda too_wide: 2**64 - 1))


def _as_json(fields: Fields) -> str:
    return json.dumps(fields, separators=(",", ":"))
