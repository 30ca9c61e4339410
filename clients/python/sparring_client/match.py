"""A match across connections, with no I/O and no clock: what to send, and which action each bot takes."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy

from sparring_client.backoff import QUICK_WAITS_S, Backoff
from sparring_client.bot import Bot
from sparring_client.buttons import Buttons
from sparring_client.columns import planned_action, to_columns
from sparring_client.history import History
from sparring_client.pacing import Pacing
from sparring_client.recording import BACKLOG, NO_CONNECTION, REFUSED, Recording
from sparring_client.types import Action, Actor, BotState, Fault, MapInfo, Route, Status
from sparring_client.wire import Message, given

_FINAL_CODES = ("unauthorized", "unsupported_protocol", "unknown_model", "bad_message")
_CONTROL_REPLIES = ("spawned", "configured", "despawned", "navigating")
_CHANGE_REPLIES = ("blocked", "linked", "placed", "freed")
_SERVERS_PLAN_TICKS = 4


class Match:
    def __init__(self, hello: Message, send: Callable[[Message], None], max_unanswered_ticks: int) -> None:
        self.status: Status = "connecting"
        self.welcome: Message = {}
        self.recording = Recording()
        self._buttons = Buttons(self.recording.report)
        self.answered_tick = self._sent_tick = self._applied_tick = -1
        self._hello, self._send, self._max_unanswered = hello, send, max_unanswered_ticks
        self._bots: dict[int, Bot] = {}
        self._map_changes: dict[int, Message] = {}
        """The message that made each block, link and item."""
        self._history, self._backoff = History(hello["tick_rate"]), Backoff()
        self._unanswered, self._replay_due = 0, False
        self._pacing = Pacing(hello["tick_rate"], hello.get("plan_ticks", _SERVERS_PLAN_TICKS))
        self._crowded = False
        """This server has turned away something that it may take later."""

    @property
    def awaits_server(self) -> bool:
        return self.status == "connecting" or self._unanswered > 0

    @property
    def awaits_recording(self) -> bool:
        return self._unanswered > 0 and self.recording.pending

    @property
    def can_send_tick(self) -> bool:
        return self.status == "ready" and self._unanswered < self._max_unanswered

    @property
    def moving(self) -> bool:
        """Between a drain and the next welcome, for as long as a failed attempt is no fault."""
        return self.status == "connecting" and self._backoff.planned

    @property
    def maps(self) -> list[MapInfo]:
        return [MapInfo(each["name"], list(each["regions"])) for each in self.welcome.get("maps", ())]

    def opened(self) -> None:
        self._send({"type": "hello", "protocol": 1, **self._hello})

    def closed(self) -> float:
        """Returns the longest wait before the next attempt, in seconds."""
        if self.status == "ready":
            self.status = "connecting"
        self.recording.abandon()
        return self._backoff.next_wait_s()

    def receive(self, message: Message) -> list[Fault]:
        kind = message.get("type")
        if kind == "welcome":
            self._start(message)
        elif kind == "draining" and self.status == "ready":
            self.status, self._backoff = "connecting", Backoff((0, *QUICK_WAITS_S), planned=True)
            self.recording.abandon()
        elif kind == "error":
            return self._take_error(message)
        elif kind == "actions":
            self._take_plans(message)
            self.recording.answered(message)
            late = self._pacing.answered(message["tick"], self._unanswered)
            return [*self._take_tick_errors(message), *self._take_routes(message), *late]
        elif kind in _CONTROL_REPLIES:
            return self._take_control_reply(message)
        elif kind in _CHANGE_REPLIES:
            return [Fault(fault.code, fault.message, change_id=fault.id) for fault in _faults(message)]
        return []

    def spawn(self, bot: Message) -> None:
        last_life = self._bots.get(bot["id"])
        life = self._bots[bot["id"]] = Bot(deepcopy(bot), self._history.next_serial)
        self._bring_back(life)
        if last_life and last_life.steered and life.steered:
            life.skill = last_life.skill  # not sent now, since this server keeps it too

    def configure(self, controls: Message) -> None:
        if bot := self._bots.get(controls["id"]):
            bot.change(deepcopy(controls), self._sent_tick)
        self._control({"type": "configure", "bots": [controls]})

    def navigate(self, order: Message) -> None:
        if bot := self._bots.get(order["id"]):
            stands = order.get("roam") or order["goal"] is not None
            bot.order, bot.ordered_after, bot.route = order if stands else None, self._sent_tick, None
        self._control({"type": "navigate", "bots": [order]})

    def block(self, block: Message) -> None:
        self._change_map(block["id"], {"type": "block", "blocks": [block]})

    def link(self, link: Message) -> None:
        self._change_map(link["id"], {"type": "link", "links": [link]})

    def place_item(self, item: Message) -> None:
        self._change_map(item["id"], {"type": "item", "items": [item]})

    def free(self, change_id: int) -> None:
        self._map_changes.pop(change_id, None)
        self._control({"type": "free", "ids": [change_id]})

    def despawn(self, bot: int) -> None:
        self._bots.pop(bot, None)
        self._control({"type": "despawn", "ids": [bot]})

    def route(self, bot: int) -> Route | None:
        return self._bots[bot].route if bot in self._bots else None

    def send_tick(
        self,
        tick: int,
        states: Sequence[BotState],
        time: float | None,
        actors: Sequence[Actor] | None = None,
        waiting: bool = False,
    ) -> None:
        people = self._people(states)
        try:
            header, columns = given(tick=tick, time=time), to_columns(states, actors)
        except ValueError:
            self.recording.lose(tick, people, REFUSED)
            raise
        self._history.keep(header, columns)
        if not waiting:
            self._pacing.stepped(tick)
        limit = max(self._max_unanswered, self.recording.max_unanswered if people else 0)
        if self.status != "ready" or self._unanswered >= limit:
            self.drop_tick(tick, states)
            return
        if not (waiting or people) and self._pacing.holds(states, self._unanswered):
            self._pacing.hold(states)
            return
        if (merged := self._pacing.release(states, actors is not None)) is not states:
            columns = to_columns(merged, actors)
        self._buttons.write(states, people, columns)
        if self._replay_due:
            self._replay_due = False
            lives = {id_: bot.first_serial for id_, bot in self._bots.items() if "player" not in bot.spawn}
            for message in self._history.replay(lives):
                self._send(message)
        self._send({"type": "tick", **header, "applied_tick": min(self._applied_tick, tick - 1), **columns})
        self._sent_tick = max(self._sent_tick, tick)
        self._unanswered += 1
        self.recording.sent(tick, people, self._unanswered)

    def drop_tick(self, tick: int, states: Sequence[BotState]) -> None:
        self.recording.lose(tick, self._people(states), BACKLOG if self.status == "ready" else NO_CONNECTION)

    def actions(self, tick: int, states: Sequence[BotState]) -> dict[int, Action]:
        """Each bot's action for tick + 1, which the game is taken to apply. Bots with no plan that far are left out."""
        self._applied_tick = self.answered_tick
        actions = {}
        for state in states:
            if (bot := self._bots.get(state.id)) and bot.plan and (action := planned_action(*bot.plan, tick)):
                actions[state.id] = action
        return actions

    def _people(self, states: Sequence[BotState]) -> list[int]:
        return [int(state.id) for state in states if (bot := self._bots.get(state.id)) and "player" in bot.spawn]

    def _start(self, welcome: Message) -> None:
        self._history.fit(welcome)
        self.recording.fit(welcome)
        self._buttons.fit(welcome)
        self._replay_due = "replay" in welcome["features"]
        self.status, self.welcome, self._backoff = "ready", welcome, Backoff()
        self.answered_tick = self._sent_tick = self._applied_tick = -1
        self._unanswered, self._crowded, self._pacing = 0, False, self._pacing.for_next_connection()
        for _, change in sorted(self._map_changes.items()):
            self._control(change)
        for _, bot in sorted(self._bots.items()):
            self._bring_back(bot)

    def _take_error(self, error: Message) -> list[Fault]:
        fault = Fault(error["code"], error["message"])
        if self.status == "connecting" and fault.code in _FINAL_CODES:
            self.status = "refused"
        self._crowded |= fault.code == "rate_limited"
        self._unanswered = max(self._unanswered - 1 - error.get("skipped", 0), 0)
        if "tick" in error:
            self.recording.answered(error)
        return [] if self.moving else [fault]

    def _take_control_reply(self, reply: Message) -> list[Fault]:
        if reply["type"] == "spawned":
            for id_, seed in zip(reply["ids"], reply["seeds"], strict=True):
                if id_ in self._bots:
                    self._bots[id_].spawn["seed"] = seed
        self._crowded |= any(fault.code == "capacity" for fault in _faults(reply))
        # An expiry is left to the bot's next tick, whose number tells which life it is about.
        return [fault for fault in _faults(reply) if fault.code != "expired"]

    def _take_plans(self, reply: Message) -> None:
        self.answered_tick, self._backoff = reply["tick"], Backoff(QUICK_WAITS_S)
        caught_up = self.answered_tick >= self._sent_tick
        self._unanswered = 0 if caught_up else max(self._unanswered - 1 - reply["skipped"], 0)
        for row, id_ in enumerate(reply["id"]):
            if (bot := self._bots.get(id_)) and self.answered_tick > bot.born_after:
                bot.take_plan(reply, row, self._buttons.of_model)

    def _take_tick_errors(self, reply: Message) -> Iterator[Fault]:
        for fault in _faults(reply):
            bot = None if fault.id is None else self._bots.get(fault.id)
            patience_ticks = self._hello["tick_rate"] if self._crowded else 1
            due = bot and self.answered_tick - bot.born_after >= patience_ticks
            if fault.code == "expired" and not due:
                continue
            if bot and due and (fault.code == "expired" or (fault.code == "unknown_bot" and self._crowded)):
                self._bring_back(bot)
            yield fault

    def _take_routes(self, reply: Message) -> Iterator[Fault]:
        for entry in reply.get("routes", ()):
            bot = self._bots.get(entry["id"])
            if bot and self.answered_tick > bot.ordered_after and (fault := bot.take_route(entry)):
                yield fault

    def _bring_back(self, bot: Bot) -> None:
        for message in bot.comeback(self._sent_tick):
            self._control(message)

    def _change_map(self, change_id: int, message: Message) -> None:
        self._map_changes[change_id] = message
        self._control(message)

    def _control(self, message: Message) -> None:
        if self.status == "ready":
            self._send(message)


def _faults(reply: Message) -> list[Fault]:
    return [Fault(each["code"], each["message"], each["id"]) for each in reply.get("errors", ())]
