"""What the client remembers of one bot: enough to bring it back, and the newest word from the server."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from sparring_client.columns import reported_skill
from sparring_client.types import Fault, Route, RouteAction
from sparring_client.wire import Message


@dataclass
class Bot:
    spawn: Message
    first_serial: int
    """Earlier frames of the history are of its last life."""
    changes: Message = field(default_factory=dict)
    """Apart from the spawn, so that a change which the server refuses cannot keep the bot away."""
    order: Message | None = None
    born_after: int = -1
    """Replies up to this tick were for its last life."""
    ordered_after: int = -1
    """Routes up to this tick were for its last order."""
    plan: tuple[Message, int, list[str]] | None = None
    """The newest reply that names it, its row there, and the game's own buttons of the model that made it."""
    route: Route | None = None
    skill: float | None = None
    """Where the server has steered it to, or what the game has set since."""
    skill_after: int = -1
    """Replies up to this tick were made before the game set its skill."""

    @property
    def steered(self) -> bool:
        return self.changes.get("kill_share", self.spawn.get("kill_share")) is not None

    def change(self, controls: Message, sent_tick: int) -> None:
        if "skill" in controls:
            self.skill, self.skill_after = controls["skill"], sent_tick
        thresholds = self.changes.get("thresholds", {}) | controls.get("thresholds", {})
        self.changes = self.changes | controls | ({"thresholds": thresholds} if thresholds else {})

    def take_plan(self, reply: Message, row: int, own_buttons: list[str]) -> None:
        self.plan = reply, row, own_buttons
        if (skill := reported_skill(reply, row)) is not None and self.steered and reply["tick"] > self.skill_after:
            self.skill = skill

    def take_route(self, entry: Message) -> Fault | None:
        """Every route says `stuck` for as long as that lasts, and only the first is a fault."""
        error = entry.get("error")
        stuck = error is not None and error["code"] == "stuck"
        already_told = stuck and self.route is not None and self.route.stuck
        self.route = None if error and not stuck else _read_route(entry, stuck)
        return Fault(error["code"], error["message"], entry["id"]) if error and not already_told else None

    def comeback(self, sent_tick: int) -> Iterator[Message]:
        """The messages that put it on a server, to be sent after `sent_tick`."""
        self.born_after = self.ordered_after = self.skill_after = sent_tick
        changes = self.changes
        if self.steered and self.skill is not None:
            changes = changes | {"id": self.spawn["id"], "skill": self.skill}
        for kind, entry in (("spawn", self.spawn), ("configure", changes), ("navigate", self.order)):
            if entry:
                yield {"type": kind, "bots": [entry]}


def _read_route(entry: Message, stuck: bool) -> Route:
    watch = entry["watch"] and tuple(entry["watch"])
    actions = [
        RouteAction(each["kind"], each["point"], tuple(each["start"]), tuple(each["end"]))
        for each in entry.get("actions", ())
    ]
    return Route([tuple(point) for point in entry["points"]], watch, entry["arrived"], actions, stuck)
