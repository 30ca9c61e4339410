"""Play as a game would send it, with or without a mistake. Conventions are written out from the protocol's table."""

import math
from dataclasses import dataclass, field

import numpy as np

from sparring.protocol import columns as c
from sparring.protocol.engines import Convention
from sparring_models.recordings.episode import Declared, Episode
from tests.support.duel import ANGLES, VECTORS, wrap
from tests.support.seeds import shifted
from tests.support.wire import match

UNITS = {"source": 39.37, "unreal": 100, "unity": 1, "godot": 1}


def invented_play(seed=0, seconds=40, rate=30, hills=True, facing=180, aim_lift=0.1):
    """Canonical (time_s, states) of someone who runs about and fights a new enemy every two seconds."""
    rng, count = np.random.default_rng(shifted(seed)), seconds * rate
    time_s, states = np.arange(count) / rate, c.blank_states(count)
    fight, step = (time_s // 2).astype(int), (time_s // 0.7).astype(int)
    bearing = np.radians(rng.uniform(-facing, facing, fight[-1] + 1)[fight] + 4 * np.sin(2 * time_s))
    ahead = np.column_stack([np.cos(bearing), np.sin(bearing), np.zeros(count)])
    right = np.column_stack([np.sin(bearing), -np.cos(bearing), np.zeros(count)])
    keys = rng.integers(-1, 2, (step[-1] + 1, 2))[step]
    velocity = 3.5 * (keys[:, :1] * ahead + keys[:, 1:] * right)
    eye = np.array([30, -20, 1.6]) + np.cumsum(velocity, axis=0) / rate
    distance = rng.uniform(6, 25, fight[-1] + 1)[fight]
    rise = -0.7 + hills * rng.uniform(-4, 4, fight[-1] + 1)[fight]
    states[:, c.YAW] = wrap(np.degrees(bearing) + rng.normal(0, 3, count))
    states[:, c.PITCH] = np.degrees(np.arctan2(rise + aim_lift * 1.8, distance)) + rng.normal(0, 1, count)
    states[:, c.EYE], states[:, c.VELOCITY], states[:, c.MOVE] = eye, velocity, keys
    states[:, c.TARGET] = eye + ahead * distance[:, None] + np.outer(rise, [0, 0, 1])
    states[:, c.TARGET_ID], states[:, c.VISIBLE], states[:, c.TARGET_HEIGHT] = fight, 1, 1.8
    states[:, c.FIRE] = time_s % 2 > 0.6
    return time_s, states


@dataclass(frozen=True)
class Case:
    """A game in `engine`'s convention but for `slips`, which sends `hello`; and what the doctor should say of it."""

    engine: str
    hello: Declared
    wrong: set = field(default_factory=set)
    fix: Declared | None = None
    """By default, `hello`."""
    says: tuple = ()
    slips: dict = field(default_factory=dict)
    units: float | None = None

    def sent(self, states, without=()):
        """The columns of a tick, a row for each row of canonical states."""
        scale = (self.units or UNITS[self.engine]) / UNITS[self.engine]
        yaw_unit, pitch_unit = ANGLES[self.engine]
        columns = {}
        for name, column in c.COLUMNS.items():
            values = states[:, column.cells]
            if column.kind == "vector":
                columns[name] = VECTORS[self.engine](values[:, 0], -values[:, 1], values[:, 2]) * scale
            else:
                columns[name] = values[:, 0]
        columns["yaw"], columns["pitch"] = -columns["yaw"] * yaw_unit, columns["pitch"] * pitch_unit
        columns["target_height"] = columns["target_height"] * UNITS[self.engine] * scale
        columns |= {name: slip(columns[name]) for name, slip in self.slips.items()}
        return {name: values for name, values in columns.items() if name not in without and np.isfinite(values).all()}

    def episodes(self, pieces, without=()):
        """What a journal would hold, through the server's conversion but with no socket."""
        convention = Convention(*self.hello)
        return [
            Episode(
                "e", "p", "train", time_s, convention.canonical(table(self.sent(states, without))), None, "", self.hello
            )
            for time_s, states in pieces
        ]

    def send(self, url, pieces, player="someone"):
        """Play each (time_s, states) as one life, through a recording server."""
        with match(url, tick_rate=60, **self.hello._asdict()) as wire:
            number, start_s = 0, 0.0
            for time_s, states in pieces:
                assert not wire.spawn({"id": 1, "player": player})["errors"]
                columns = {name: values.tolist() for name, values in self.sent(states).items()}
                for row, now_s in enumerate((time_s - time_s[0] + start_s).tolist()):
                    number += 1
                    values = {name: column[row : row + 1] for name, column in columns.items()}
                    wire.send({"type": "tick", "tick": number, "time": now_s, "id": [1], **values})
                start_s = now_s + 1
                while (reply := wire.receive()).get("tick") != number:
                    assert reply.get("errors") == [], reply

    def met_by(self, diagnosis):
        """It names the mistake, and prescribes exactly the cure."""
        found, fix = diagnosis.topics("wrong"), self.fix or self.hello
        if not self.wrong:
            return diagnosis.verdict == "right"
        cured = len(diagnosis.changes) == len(self.says) and all(map(str.__contains__, diagnosis.changes, self.says))
        return bool(found >= self.wrong and diagnosis.hello == fix and cured)


def table(columns):
    states = c.blank_states(len(columns["yaw"]))
    for name, values in columns.items():
        states[:, c.COLUMNS[name].cells] = values.reshape(len(states), -1)
    return states


SOURCE, UNREAL, UNITY, GODOT = (Declared(name) for name in UNITS)
RADIANS, DEGREES = dict.fromkeys(("yaw", "pitch"), np.radians), dict.fromkeys(("yaw", "pitch"), np.degrees)
CASES = {
    **{f"a correct {name} game": Case(name, Declared(name)) for name in UNITS},
    "pitch negated": Case("unreal", UNREAL, {"pitch sign"}, says=("`-pitch`",), slips={"pitch": np.negative}),
    "yaw negated": Case("unity", UNITY, {"yaw sign"}, says=("`-yaw`",), slips={"yaw": np.negative}),
    "yaw a quarter turn off": Case(
        "source", SOURCE, {"yaw zero"}, says=("`90 + yaw`",), slips={"yaw": lambda yaw: yaw - 90}
    ),
    "yaw half a turn off": Case(
        "godot", GODOT, {"yaw zero"}, says=("`radians(180) + yaw`",), slips={"yaw": lambda yaw: yaw + math.pi}
    ),
    "radians for degrees": Case(
        "unity", UNITY, {"angle units"}, says=("`degrees(yaw)`", "`degrees(pitch)`"), slips=RADIANS
    ),
    "only pitch in radians": Case(
        "unreal", UNREAL, {"angle units"}, says=("`degrees(pitch)`",), slips={"pitch": np.radians}
    ),
    "degrees for radians": Case(
        "godot", GODOT, {"angle units"}, says=("radians(yaw) and radians(pitch)",), slips=DEGREES
    ),
    "centimetres for metres": Case("unity", UNITY, {"scale"}, Declared("unity", 100), units=100),
    "metres for centimetres": Case("unreal", UNREAL, {"scale"}, Declared("unreal", 1), units=1),
    "unreal declared as source": Case("unreal", SOURCE, {"pitch sign"}, UNREAL),
    "source declared as unreal": Case("source", UNREAL, {"pitch sign"}, SOURCE),
    "unity declared as unreal": Case("unity", UNREAL, {"axes", "scale"}, UNITY),
    "unreal declared as unity": Case("unreal", UNITY, {"axes", "scale"}, UNREAL),
    "godot declared as unity": Case("godot", UNITY, {"angle units", "yaw zero"}, GODOT),
    "move_right negated": Case(
        "unreal", UNREAL, {"move_right"}, says=("Negate move_right",), slips={"move_right": np.negative}
    ),
    "move_forward negated": Case(
        "godot", GODOT, {"move_forward"}, says=("Negate move_forward",), slips={"move_forward": np.negative}
    ),
    "velocity per tick": Case(
        "unity", UNITY, {"velocity"}, says=("units a second",), slips={"velocity": lambda v: v / 60}
    ),
    "eye at the feet": Case(
        "unity", UNITY, {"aim height"}, says=("camera's position",), slips={"eye": lambda eye: eye - [0, 1.6, 0]}
    ),
    "target_height in metres": Case(
        "unreal",
        UNREAL,
        {"target_height"},
        says=("Send target_height",),
        slips={"target_height": lambda height: height / 100},
    ),
}
