"""A match over a transport with Unreal's schedule, against a real server, in game time.

`play` gives a golden case. An SDK that passes it sent the same ticks at the same moments as the one that was served,
so any SDK's driver can be tested with `golden.check(case, outcomes)`.
"""

import json
from collections import deque
from dataclasses import dataclass

from tests.clients.python_driver import Driver
from tests.support.wire import socket_to

BOTS = (1, 2, 3, 4)
SETTLING_S = 4


@dataclass(frozen=True)
class Schedule:
    tick_rate: int
    plan_ticks: int = 8
    wakes_a_second: float = 30
    """Each wake sends one message, and reads the replies that had come before it."""
    round_trip_s: float = 0.001
    hitch_s: tuple[float, float] = (0, 0)
    """Between these times the transport's thread does not wake."""
    seconds: float = 6


UNREAL = [Schedule(30), Schedule(60), Schedule(128, plan_ticks=16)]


class Transport:
    def __init__(self, wire, schedule):
        self.wire, self.schedule = wire, schedule
        self.unsent, self.replies, self.wakes = deque(), deque(), 0

    def run_until(self, now_s):
        """The replies that it reads."""
        schedule = self.schedule
        while (wake_s := (self.wakes + 0.3) / schedule.wakes_a_second) < now_s:
            self.wakes += 1
            if schedule.hitch_s[0] <= wake_s < schedule.hitch_s[1]:
                continue
            while self.replies and self.replies[0][0] <= wake_s:
                yield self.replies.popleft()[1]
            if self.unsent:
                self.wire.send(message := self.unsent.popleft())
                if message["type"] != "replay":
                    self.replies.append((wake_s + schedule.round_trip_s, exact(self.wire.receive())))


def exact(message):
    """With fractions that every SDK holds exactly."""
    return json.loads(json.dumps(message), parse_float=lambda text: round(float(text) * 64) / 64)


def play(url, schedule):
    options = {"engine": "unreal", "tick_rate": schedule.tick_rate, "plan_ticks": schedule.plan_ticks}
    driver, events, views = Driver(options), [], dict.fromkeys(BOTS, (0, 0))

    def happen(**event):
        outcome = driver.play(event)
        events.append(event | {key: outcome[key] for key in ("sends", "faults", "actions") if key in outcome})
        transport.unsent.extend(outcome["sends"])
        return outcome

    with socket_to(url) as wire:
        transport = Transport(wire, schedule)
        for bot in BOTS:
            happen(do="spawn", bot={"id": bot, "seed": bot})
            happen(do="configure", bot={"id": bot, "skill": 0.5})
        happen(do="open")
        for tick in range(round(schedule.seconds * schedule.tick_rate)):
            for reply in transport.run_until(tick / schedule.tick_rate):
                happen(do="receive", message=reply)
            for action in happen(do="step", tick=tick, states=[state(bot, *views[bot]) for bot in BOTS])["actions"]:
                views[action["id"]] = action["yaw"], action["pitch"]
    return {"name": str(schedule), "options": options, "events": events}


def state(bot, yaw, pitch):
    target = {"target_id": 9, "target": [960, 720, 100], "visible": True}
    return {"id": bot, "yaw": yaw, "pitch": pitch, "eye": [0, 0, 160], **target}


def share(case, key, from_s=SETTLING_S):
    """Of the steps from then on, how many had `actions` or `sends`."""
    first = from_s * case["options"]["tick_rate"]
    steps = [event for event in case["events"] if event["do"] == "step" and event["tick"] >= first]
    return sum(bool(step[key]) for step in steps) / len(steps)


def fault_codes(case):
    return [fault["code"] for event in case["events"] for fault in event["faults"]]
