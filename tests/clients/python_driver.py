"""Plays golden events on the Python SDK, with no socket."""

from dataclasses import asdict

import msgpack

from sparring.protocol.columns import BUTTONS
from sparring_client import Actor, BotState
from sparring_client.match import Match
from sparring_client.wire import snapshot


def described(id, action):
    numbers = "yaw", "pitch", "move_forward", "move_right", "late_ticks", "target_id", "skill", "weapon"
    held = [name for name in BUTTONS if getattr(action, name)]
    assert [*filter(action.holds, (*BUTTONS, "reload", "dash", "melee", "served", "yaw"))] == [*held, *action.buttons]
    return {"id": id, "held": held, "buttons": list(action.buttons)} | {name: getattr(action, name) for name in numbers}


def play_event(match, event):
    match event["do"]:
        case "open":
            match.opened()
        case "close":
            return {"retry_within_s": match.closed()}
        case "finish":
            match.recording.finish()
        case "receive":
            return {"faults": match.receive(event["message"])}
        case "spawn" | "configure" | "navigate":
            getattr(match, event["do"])(event["bot"])
        case "roam":
            match.navigate(event["bot"] | {"roam": True})
        case "block" | "link" | "place_item":
            getattr(match, event["do"])(event["change"])
        case "despawn" | "free":
            getattr(match, event["do"])(event["id"])
        case "step":
            states = [BotState(**fields) for fields in event["states"]]
            actors = [Actor(**fields) for fields in event["actors"]] if "actors" in event else None
            try:
                match.send_tick(event["tick"], states, event.get("time"), actors)
            except ValueError as error:
                return {"rejection": str(error)}
            return {
                "actions": [described(*each) for each in match.actions(event["tick"], states).items()],
                "routes": [{"id": s.id} | snapshot(asdict(route)) for s in states if (route := match.route(s.id))],
            }
    return {}


class Driver:
    def __init__(self, options):
        hello, self.frames = dict(options), []
        limit = hello.pop("max_unanswered_ticks", 256)
        self.match = Match(hello, lambda message: self.frames.append(msgpack.packb(message)), limit)

    def play(self, event):
        """What came of it, as `golden.check` takes it."""
        match = self.match
        self.frames.clear()
        outcome = play_event(match, event) | {"maps": [vars(each) for each in match.maps]}
        faults = [*outcome.get("faults", ()), *match.recording.take_faults()]
        outcome["faults"] = [{key: value for key, value in vars(f).items() if value is not None} for f in faults]
        outcome["unrecorded_ticks"] = match.recording.unrecorded_ticks
        return outcome | {"sends": list(map(msgpack.unpackb, self.frames)), "status": match.status}
