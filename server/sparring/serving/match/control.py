"""Answers every message but a tick and the hello, an entry at a time."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import msgpack
from pydantic import TypeAdapter, ValidationError

from sparring.errors import describe_invalid
from sparring.protocol.bounded import Outline, Steps
from sparring.protocol.codec import pack, validate
from sparring.protocol.faults import BotFault, BotRefusedError, ProtocolError, quoted
from sparring.protocol.messages import BotControls, Configure, Despawn, Id, Message, NewBot, Spawn
from sparring.protocol.navigation import Block, Free, Item, Link, Navigate, NewBlock, NewItem, NewLink, Order
from sparring.serving.match.session import Session


class _Kind(NamedTuple):
    message: type[Message]
    key: str
    entry: TypeAdapter[Any]
    apply: Callable[[Session, Any], int | None]
    """A spawn's returns the bot's seed."""
    reply: str


_KINDS = {
    "spawn": _Kind(Spawn, "bots", TypeAdapter(NewBot), Session.spawn, "spawned"),
    "configure": _Kind(Configure, "bots", TypeAdapter(BotControls), Session.configure, "configured"),
    "navigate": _Kind(Navigate, "bots", TypeAdapter(Order), Session.navigate, "navigating"),
    "despawn": _Kind(Despawn, "ids", TypeAdapter(Id, config={"strict": True}), Session.despawn, "despawned"),
    "block": _Kind(Block, "blocks", TypeAdapter(NewBlock), Session.block, "blocked"),
    "link": _Kind(Link, "links", TypeAdapter(NewLink), Session.link, "linked"),
    "item": _Kind(Item, "items", TypeAdapter(NewItem), Session.place_item, "placed"),
    "free": _Kind(Free, "ids", TypeAdapter(Id, config={"strict": True}), Session.free, "freed"),
}
_PACKER = msgpack.Packer()


def answer(session: Session, message: bytes, max_entries: int, on_fault: Callable[[BotFault], None]) -> Steps[bytes]:
    """Every entry is checked before any takes effect, so a message that raises ProtocolError changes nothing.

    Entries are read twice and faults are packed as they come, because many matches may be part of the way through.
    """
    outline = Outline(message)
    kind = _kind_of(outline, max_entries)
    yield from _check_entries(outline, kind)
    ids, seeds, faults, seen = [], [], bytearray(), set()
    for id_, entry in _entries(outline, kind):
        if id_ not in seen:
            seen.add(id_)
            try:
                seeds.append(kind.apply(session, entry))
                ids.append(id_)
            except BotRefusedError as refusal:
                on_fault(refusal.fault)
                faults += pack(refusal.fault)
        yield
    reply = {"type": kind.reply, "ids": ids} | ({"seeds": seeds} if kind.message is Spawn else {})
    # Its last byte is the empty list.
    return bytes(pack(reply | {"errors": []})[:-1] + _PACKER.pack_array_header(len(seen) - len(ids)) + faults)


def _kind_of(outline: Outline, max_entries: int) -> _Kind:
    name = outline.fields.get("type")
    if not isinstance(name, str) or name not in _KINDS:
        known = "tick, replay, spawn, configure, navigate, block, link, item, free or despawn"
        raise ProtocolError("bad_message", f"type: {quoted(name)} is not {known}")
    kind = _KINDS[name]
    validate(kind.message, outline.fields)
    if (count := outline.count(kind.key)) > max_entries:
        raise ProtocolError("capacity", f"{kind.key}: {count} entries; a message may have {max_entries}")
    return kind


def _check_entries(outline: Outline, kind: _Kind) -> Steps[None]:
    seen = set()
    for id_, _ in _entries(outline, kind):
        if id_ in seen and kind.key != "ids":
            raise ProtocolError("bad_message", f"{kind.key}: id {id_} appears more than once")
        seen.add(id_)
        yield


def _entries(outline: Outline, kind: _Kind) -> Iterator[tuple[int, Any]]:
    """Each one's id, and itself."""
    for number, fields in enumerate(outline.entries(kind.key)):
        try:
            entry = kind.entry.validate_python(fields)
        except ValidationError as error:
            raise ProtocolError("bad_message", describe_invalid(error, (kind.key, number))) from error
        yield entry if isinstance(entry, int) else entry.id, entry
