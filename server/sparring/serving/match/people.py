"""Which of a match's people's rows go to the recorder. Training can read each; the others are counted and told."""

from itertools import compress
from typing import Any

import numpy as np

from sparring import _core
from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring.protocol import journal
from sparring.protocol.buttons import MAX_OWN_BUTTONS
from sparring.protocol.faults import BotFault
from sparring.serving.match.resources import Resources
from sparring.serving.match.session import Session

_NO_TIME = "time: earlier ticks had it, so a recorded person's must"
_TOO_MANY_BUTTONS = f"buttons: a game has at most {MAX_OWN_BUTTONS} of its own"


class PeopleRecording:
    def __init__(self, session: Session, resources: Resources) -> None:
        self._people, self._senses, self._hello = session.roster.people, session.roster.senses, session.hello
        self._recorder, self._unrecorded = resources.recorder, resources.metrics.unrecorded
        self._has_time = False
        self._buttons: set[str] = set()
        """The game's own, that its people have pressed."""

    def record(self, tick: _core.Tick) -> list[BotFault]:
        """Returns the faults of those who were not recorded, beyond the tick's own."""
        assert self._recorder, "people are spawned only where they are recorded"
        self._count_faults(tick)
        if (states := tick.people) is None:
            return []
        named = tick.ids_of_people
        ids = [id_ for id_, _, _ in named]
        if self._has_time and not tick.has_time:
            self._unrecorded.inc(len(ids))
            return [BotFault(id=id_, code="invalid_value", message=_NO_TIME) for id_ in ids]
        about = {}
        if tick.has_actors or tick.has_walls or self._senses:
            states = self._complete(tick, ids)
            named = tick.ids_of_people
            about = {id_: self._about(tick, row, id_) for row, id_ in enumerate(ids)}
        too_many = set()
        for row, id_ in enumerate(ids if tick.button_names else ()):
            held = tick.buttons_of_person(row)
            about[id_] = about.get(id_, {}) | ({"buttons": held} if held else {})
            if len(self._buttons.union(held)) > MAX_OWN_BUTTONS:
                too_many.add(id_)
            else:
                self._buttons.update(held)
        if tick.has_time and not self._has_time:
            self._has_time = True  # another clock, which may be behind the count of ticks
            self._people.update({id_: journal.new_episode(person.player) for id_, person in self._people.items()})

        # The game's values were in range, but a recording's must be so in metres and degrees.
        faults, outside = [], ((states < c.LOW) | (states > c.HIGH)) & ~c.IS_ID
        if outside.any() or too_many:
            bad, cells = outside.any(axis=1) | [id_ in too_many for id_ in ids], outside.argmax(axis=1).tolist()
            faults = [
                BotFault(id=ids[row], code="invalid_value", message=_TOO_MANY_BUTTONS)
                if ids[row] in too_many
                else _out_of_range(ids[row], cells[row], states[row, cells[row]])
                for row in np.flatnonzero(bad).tolist()
            ]
            self._unrecorded.inc(len(faults))
            states, named, ids = states[~bad], [*compress(named, ~bad)], [*compress(ids, ~bad)]
        people = [self._people[id_] for id_ in ids]
        convention = self._hello.engine, self._hello.units_per_metre
        actors, told = tick.actors if tick.has_actors else None, [about[id_] for id_ in ids if about]
        entry = journal.Entry(tick.time_s, people, states, named, *convention, actors, tick.actor_ids, told)
        if people and (trouble := self._recorder.record(entry)):
            faults += [BotFault(id=id_, code="unrecorded", message=f"recording is paused: {trouble}") for id_ in ids]
        return faults

    def count_dropped(self, tick: _core.Tick) -> None:
        """For a tick that was read, and goes no further."""
        self._count_faults(tick)
        self._unrecorded.inc(sum(id_ in self._people for id_ in tick.ids))

    def _complete(self, tick: _core.Tick, ids: list[int]) -> Array:
        """The people's states, with the targets that their world implies and the kind of their weapons."""
        everyone = [self._senses[id_] for id_ in ids]
        for row, senses in enumerate(everyone if tick.has_actors else ()):
            senses.perception.perceive_person(senses.controls, tick, row)
        states = tick.people
        assert states is not None
        states[[senses.has_projectile for senses in everyone], c.PROJECTILE] = 1
        return states

    def _about(self, tick: _core.Tick, row: int, id_: int) -> dict[str, Any]:
        """What the journal keeps of a person beyond their state."""
        sees, hears, walls = tick.senses_of_person(row)
        in_world = {"sees": sees, "hears": hears} if tick.has_actors else {}
        return self._senses[id_].given | in_world | ({"walls": walls} if walls else {})

    def _count_faults(self, tick: _core.Tick) -> None:
        if count := sum(id_ in self._people for id_, _, _ in tick.faults):
            self._unrecorded.inc(count)


def _out_of_range(id_: int, cell: int, value: float) -> BotFault:
    column = c.COLUMN_AT[cell]
    message = f"{column.name}: in a recording's metres and degrees, {column.out_of_range(float(value))}"
    return BotFault(id=id_, code="invalid_value", message=message)
