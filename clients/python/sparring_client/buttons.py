"""A game's own buttons: which of them a model presses, and which of those that people hold can be recorded."""

import re
from collections.abc import Callable, Sequence

from sparring_client.types import BUILT_IN_BUTTONS, BotState, Fault
from sparring_client.wire import Message

_MOST_NAMES = 16
_TAKEN = (
    " actors aim_down_sights applied_tick buttons crouch died errors eye feet fire fired health hears hit hurt_by id "
    " jump kill move_forward move_right pitch plan_pitch plan_yaw projectile recoil_pitch recoil_yaw routes sees "
    " server_ms skill skipped sprint target target_height target_id target_velocity tick time type velocity visible "
    " walls weapon yaw "
)


class Buttons:
    """One connection's."""

    def __init__(self, report: Callable[[Fault], None]) -> None:
        self.of_model: list[str] = []
        self._report, self._server_records = report, False
        self._recordable: dict[str, bool] = {}

    def fit(self, welcome: Message) -> None:
        self.of_model = [name for name in welcome["model"].get("buttons", ()) if name not in BUILT_IN_BUTTONS]
        self._server_records, self._recordable = "buttons" in welcome["features"], {}

    def write(self, states: Sequence[BotState], people: list[int], tick: Message) -> None:
        """Adds the column, if a person holds any. A name for which the server would refuse the tick is left out."""
        for row, state in enumerate(states if people else ()):
            if state.buttons is None or state.id not in people:
                continue
            names = dict.fromkeys(map(str, state.buttons))
            if held := [name for name in names if self._admit(name, int(state.id))]:
                tick.setdefault("buttons", [()] * len(states))[row] = held

    def _admit(self, name: str, person: int) -> bool:
        if name not in self._recordable:
            if cause := self._obstacle(name):
                self._report(Fault("unrecorded_button", f"the button '{name}' is not being recorded: {cause}", person))
            self._recordable[name] = cause is None
        return self._recordable[name]

    def _obstacle(self, name: str) -> str | None:
        if not self._server_records:
            return "the server takes only the built-in buttons"
        if not re.fullmatch(r"[a-z][a-z0-9_]{0,31}", name):
            return "a name is up to 32 of a-z, 0-9 and _, beginning with a letter"
        if f" {name} " in _TAKEN:
            return "a state or a reply has a field of that name"
        if sum(self._recordable.values()) == _MOST_NAMES:
            return f"a match records at most {_MOST_NAMES} buttons"
        return None
