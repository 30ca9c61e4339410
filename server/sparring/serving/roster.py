"""A match's bots and recorded people by id, and when a tick last named each."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from sparring.arrays import Array
from sparring.protocol.faults import BotFault
from sparring.protocol.journal import Person

PERSON, UNKNOWN = -1, -2
MAX_REMEMBERED_EXPIRIES = 4096


class Bot(NamedTuple):
    slot: int
    seed: int


class _Naming(NamedTuple):
    ids: list[int]
    slots: Array
    all_bots: bool


class Roster:
    """A game names the same bots tick after tick, so the last answer is kept, with one time for all of them."""

    def __init__(self) -> None:
        self.bots: dict[int, Bot] = {}
        self.people: dict[int, Person] = {}
        self._named_s: dict[int, float] = {}
        self._expired: dict[int, None] = {}
        self._last: _Naming | None = None
        self._last_s = 0.0

    def __contains__(self, id_: int) -> bool:
        return id_ in self._named_s

    def __len__(self) -> int:
        return len(self._named_s)

    def add(self, id_: int, member: Bot | Person, now_s: float) -> None:
        self.remove(id_)
        self._named_s[id_] = now_s
        if isinstance(member, Bot):
            self.bots[id_] = member
        else:
            self.people[id_] = member

    def remove(self, id_: int, expired: bool = False) -> Bot | None:
        """Returns the bot that had this id, if one did."""
        self._settle()
        for members in (self._named_s, self._expired, self.people):
            members.pop(id_, None)
        if expired:
            self._expired[id_] = None
            if len(self._expired) > MAX_REMEMBERED_EXPIRIES:
                del self._expired[next(iter(self._expired))]
        return self.bots.pop(id_, None)

    def name(self, ids: list[int], now_s: float) -> tuple[Array, bool]:
        """Each id's slot, or PERSON or UNKNOWN; and whether all are slots."""
        if self._last is None or ids != self._last.ids:
            self._settle()
            slots = [self.bots[i].slot if i in self.bots else PERSON if i in self.people else UNKNOWN for i in ids]
            self._last = _Naming(ids, np.array(slots, np.intp), min(slots, default=0) >= 0)
        self._last_s = now_s
        return self._last.slots, self._last.all_bots

    def idle_since(self, time_s: float) -> list[int]:
        self._settle()
        return [id_ for id_, named_s in self._named_s.items() if named_s < time_s]

    def ids(self) -> Iterable[int]:
        return list(self._named_s)

    def missing(self, id_: int) -> BotFault:
        if id_ in self._expired:
            return BotFault(id=id_, code="expired", message=f"bot {id_} was in no tick for too long; spawn it again")
        return BotFault(id=id_, code="unknown_bot", message=f"no bot {id_} is spawned")

    def _settle(self) -> None:
        if self._last:
            self._named_s.update(dict.fromkeys(self._named_s.keys() & self._last.ids, self._last_s))
            self._last = None
