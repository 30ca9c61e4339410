"""The ticks that a connection has waiting, merged into one."""

from typing import NamedTuple

import numpy as np

from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring.protocol.faults import BotFault
from sparring.protocol.messages import TickHeader

MAX_CARRIED_FAULTS = 256
"""A client that never reads its replies must not make them grow without end."""


class Backlog(NamedTuple):
    header: TickHeader
    slots: Array
    states: Array
    faults: list[BotFault]
    binary: bool
    arrived_s: float
    skipped: int = 0
    waited_s: float = 0
    """How much sooner the oldest of them arrived."""

    def after(self, older: "Backlog") -> "Backlog":
        """Each bot's newest state, with its events ORed. A bot whose newest state is at fault is left out."""
        slots, states = self.slots, self.states.copy(order="K")
        if slots is older.slots or np.array_equal(slots, older.slots):
            states[:, c.EVENTS] = np.fmax(states[:, c.EVENTS], older.states[:, c.EVENTS])
        else:
            _, rows, older_rows = np.intersect1d(slots, older.slots, assume_unique=True, return_indices=True)
            states[rows, c.EVENTS] = np.fmax(states[rows, c.EVENTS], older.states[older_rows, c.EVENTS])
            kept = ~np.isin(older.states[:, c.ID], [fault["id"] for fault in self.faults])
            kept[older_rows] = False
            slots, states = np.concatenate([slots, older.slots[kept]]), np.concatenate([states, older.states[kept]])
        if older.header.type == "replay":  # it is owed no answer
            return self._replace(slots=slots, states=states)
        faults = self.faults
        if older.faults:
            newer = {*self.states[:, c.ID].tolist(), *(fault["id"] for fault in faults)}
            faults = faults + [fault for fault in older.faults if fault["id"] not in newer][:MAX_CARRIED_FAULTS]
        waited_s = older.waited_s + self.arrived_s - older.arrived_s
        return Backlog(self.header, slots, states, faults, self.binary, self.arrived_s, older.skipped + 1, waited_s)
