"""A match's bots and recorded people, by id."""

from collections import defaultdict
from typing import Any, NamedTuple

from sparring import _core
from sparring.aim.controls import apply_controls
from sparring.protocol.faults import BotFault
from sparring.protocol.journal import Person
from sparring.protocol.messages import PERSON_CONTROLS, Controls

MAX_REMEMBERED_EXPIRIES = 4096


class Bot(NamedTuple):
    slot: int
    seed: int


class PersonSenses:
    """What it takes to work out whom a recorded person is fighting, in ticks that do not say."""

    def __init__(self) -> None:
        self.controls, self.perception = _core.Controls(), _core.Perception()
        self.given: dict[str, Any] = {}
        """Their controls as the game gave them, for the journal."""

    @property
    def has_projectile(self) -> bool:
        return bool((self.given.get("weapon") or {}).get("speed"))

    def configure(self, given: Controls, metres: float) -> None:
        apply_controls(self.controls, given, metres)
        self.given = self.given | given.model_dump(include={*PERSON_CONTROLS}, exclude_unset=True)


class Roster:
    def __init__(self) -> None:
        self.bots: dict[int, Bot] = {}
        self.people: dict[int, Person] = {}
        self.senses: dict[int, PersonSenses] = defaultdict(PersonSenses)
        """Only of those people who have needed them."""
        self.core = _core.Roster()
        """It finds a tick's slots, and knows when each id was last named."""
        self._expired: dict[int, None] = {}

    def __contains__(self, id_: int) -> bool:
        return id_ in self.bots or id_ in self.people

    def __len__(self) -> int:
        return len(self.bots) + len(self.people)

    def add(self, id_: int, member: Bot | Person, now_s: float) -> None:
        self.remove(id_)
        if isinstance(member, Bot):
            self.bots[id_] = member
            self.core.add(id_, member.slot, now_s)
        else:
            self.people[id_] = member
            self.core.add(id_, None, now_s)

    def remove(self, id_: int, expired: bool = False) -> Bot | None:
        """Returns the bot that had this id, if one did."""
        self.core.remove(id_)
        self._expired.pop(id_, None)
        self.people.pop(id_, None)
        self.senses.pop(id_, None)
        if expired:
            self._expired[id_] = None
            if len(self._expired) > MAX_REMEMBERED_EXPIRIES:
                del self._expired[next(iter(self._expired))]
        return self.bots.pop(id_, None)

    def ids(self) -> list[int]:
        return [*self.bots, *self.people]

    def missing(self, id_: int) -> BotFault:
        if id_ in self._expired:
            return BotFault(id=id_, code="expired", message=f"bot {id_} was in no tick for too long; spawn it again")
        return BotFault(id=id_, code="unknown_bot", message=f"no bot {id_} is spawned")
