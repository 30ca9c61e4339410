"""The client's side of a match, with no I/O: building ticks, and choosing the best action from the replies so far."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from sparring_client.types import Action, BotState

Message = dict[str, Any]
_COLUMNS = [field.name for field in fields(BotState)]
_REQUIRED = _COLUMNS[: _COLUMNS.index("visible") + 1]
_BUTTONS = ("fire", "aim_down_sights", "crouch", "jump", "sprint")


class Follower:
    def __init__(self) -> None:
        self.answered_tick = -1
        self._applied_tick = -1
        self._newest: dict[int, tuple[Mapping[str, Any], int]] = {}
        self._born_after: dict[int, int] = {}
        self._sent_tick = -1

    def tick_message(self, tick: int, states: Sequence[BotState], time: float | None = None) -> Message:
        message: Message = {"type": "tick", "tick": tick, "applied_tick": min(self._applied_tick, tick - 1)}
        if time is not None:
            message["time"] = time
        for name in _COLUMNS:
            column = [getattr(state, name) for state in states]
            absent = sum(value is None for value in column)
            if absent == len(column) and name not in _REQUIRED:
                continue
            if absent:
                raise ValueError(f"{name} is given for only some of the bots; give it for all of them or for none")
            message[name] = column
        self._sent_tick = max(self._sent_tick, tick)
        return message

    def receive(self, reply: Mapping[str, Any]) -> None:
        """Take in an `actions` reply."""
        self.answered_tick = reply["tick"]
        for row, bot in enumerate(reply["id"]):
            if reply["tick"] > self._born_after.get(bot, reply["tick"]):
                self._newest[bot] = reply, row

    def spawn(self, bot: int) -> None:
        """Replies to the ticks sent so far were for the bot's previous life."""
        self.despawn(bot)
        self._born_after[bot] = self._sent_tick

    def despawn(self, bot: int) -> None:
        self._newest.pop(bot, None)
        self._born_after.pop(bot, None)

    def actions(self, tick: int, bots: Iterable[int]) -> dict[int, Action]:
        """Each bot's action for tick + 1, which the game is taken to apply. Bots with no plan that far are left out."""
        self._applied_tick = self.answered_tick
        actions = {}
        for bot in bots:
            if bot not in self._newest:
                continue
            reply, row = self._newest[bot]
            late = tick - reply["tick"]
            yaws, pitches = ([reply[axis][row], *reply[f"plan_{axis}"][row]] for axis in ("yaw", "pitch"))
            if 0 <= late < len(yaws):
                buttons = {name: reply[name][row] for name in _BUTTONS if name in reply}
                moves = reply["move_forward"][row], reply["move_right"][row]
                actions[bot] = Action(yaws[late], pitches[late], *moves, late, **buttons)
        return actions
