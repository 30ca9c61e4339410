"""A game over a real socket in which each bot has a scene of its own, which a test scripts.

Tests speak in metres and degrees, with X ahead, Y to the left and Z up. The game speaks its engine's convention.
"""

from collections import defaultdict
from types import SimpleNamespace

import numpy as np

from sparring.arrays import bearing_deg, direction, length
from tests.support.duel import ANGLES, VECTORS, wrap
from tests.support.seeds import shifted
from tests.support.wire import match

EYE_M, CENTRE_M = 1.6, 0.875
FIRST_ACTOR = 1000
POINTS = ("eye", "feet", "target", "velocity", "target_velocity")


def at(distance_m, yaw_deg=0.0):
    """The centre of someone standing so far from the origin."""
    distance_m, yaw_deg = np.broadcast_arrays(distance_m, yaw_deg)
    level = direction(np.stack([yaw_deg, np.zeros_like(yaw_deg)], -1)) * distance_m[..., None]
    return level + np.array([0, 0, CENTRE_M])


def named(target, visible=True, target_id=FIRST_ACTOR):
    """The columns of a tick that names its target."""
    return {"target": target, "visible": visible, "target_id": target_id}


NOBODY = named(np.zeros(3), False, -1)


def strafing(game, distance_m=12, yaw_deg=0):
    """Someone who runs from side to side at 4 m/s, to another beat for each bot."""
    leg_s = np.linspace(0.6, 1.4, game.bots)
    aside_m = (np.abs(game.time_s / leg_s % 2 - 1) - 0.5) * leg_s * 4
    return at(distance_m, yaw_deg + np.degrees(aside_m / distance_m))


class Skirmish:
    """A script is called with this before each tick. It may change `view` and `feet`, and returns the tick's columns.

    In place of `named` ones it may return `others`, a list of centres, with `clear`, `heard`, `present` and `teams` for
    each, and `hurt_by` as an index into them.
    """

    def __init__(self, wire, engine, rate, bots, speed_m_s, grip_s, late):
        self.wire, self.engine, self.rate, self.bots = wire, engine, rate, bots
        self.speed_m_s, self.grip_s, self.late = speed_m_s, grip_s, late
        self.number, self.view, self.feet = 0, np.zeros((bots, 2)), np.zeros((bots, 3))
        self.velocity, self.fire, self.airborne_s = np.zeros((bots, 3)), np.zeros(bots, bool), np.zeros(bots)
        self.unit = float(length(VECTORS[engine](1.0, 0.0, 0.0)))
        self.sent, self.replies = [], []

    @property
    def time_s(self):
        return self.number / self.rate

    @property
    def eye(self):
        return self.feet + np.array([0, 0, EYE_M])

    def in_game(self, points):
        return VECTORS[self.engine](points[..., 0], -points[..., 1], points[..., 2]).tolist()

    def scaled(self, controls):
        """Controls with their lengths in the game's units."""
        lengths = ("speed", "gravity", "splash_radius", "range", "preferred_range")
        return {
            key: self.scaled(value) if key == "weapon" and value else value * self.unit if key in lengths else value
            for key, value in controls.items()
        }

    def tell(self, kind, **entry):
        reply = self.wire.ask({"type": kind, "bots": [{"id": bot, **self.scaled(entry)} for bot in range(self.bots)]})
        assert not reply["errors"], reply

    def step(self, columns):
        angles = np.array(ANGLES[self.engine]) * (-1, 1)
        message = {"type": "tick", "tick": self.number, "id": list(range(self.bots))}
        message |= dict(zip(("yaw", "pitch"), (self.view * angles).T.tolist(), strict=True))
        columns = {"eye": self.eye} | columns
        others = len(columns.get("others", ()))
        if "others" in columns:
            message |= self._world(columns)
        for name, value in columns.items():
            if name in POINTS:
                message[name] = self.in_game(np.broadcast_to(value, (self.bots, 3)))
            else:
                message[name] = (value * self.unit if name == "walls" else np.broadcast_to(value, self.bots)).tolist()
        self.sent.append(message)
        applied = {"applied_tick": self.number - 1 - self.late} if self.late and self.number > self.late else {}
        self.replies.append(self.wire.ask(message | applied))
        reply = self.replies[max(self.number - self.late, 0)]
        assert reply.get("id") == message["id"], reply
        plan = np.stack([np.column_stack([reply[axis], reply[f"plan_{axis}"]]) for axis in ("yaw", "pitch")], -1)
        self.view, self.fire = plan[:, self.number - reply["tick"]] / angles, np.array(reply["fire"])
        moves = np.column_stack([reply["move_forward"], reply["move_right"]])
        self._move(moves, np.array(reply["jump"]))
        self.number += 1
        chosen = np.array(reply.get("target_id", [-1] * self.bots))
        chosen = np.where(chosen < 0, -1, (chosen - FIRST_ACTOR) % max(others, 1))
        return {"moves": moves, "jump": reply["jump"], "chosen": chosen, "skill": reply.get("skill")}

    def _world(self, columns):
        centres = np.stack([np.broadcast_to(each, (self.bots, 3)) for each in columns.pop("others")], axis=1)
        ids = FIRST_ACTOR + np.arange(centres[..., 0].size).reshape(centres.shape[:2])
        present, clear, heard, teams = (
            np.broadcast_to(columns.pop(name, default), ids.shape)
            for name, default in (("present", True), ("clear", True), ("heard", False), ("teams", 1))
        )
        if "hurt_by" in columns:
            columns["hurt_by"] = np.where(np.asarray(columns["hurt_by"]) < 0, -1, ids[:, 0] + columns["hurt_by"])
        actors = {"id": ids[present].tolist(), "team": teams[present].tolist()}
        return {
            "actors": actors | {"position": self.in_game(centres[present])},
            "sees": [own[mask].tolist() for own, mask in zip(ids, clear & present, strict=True)],
            "hears": [own[mask].tolist() for own, mask in zip(ids, heard, strict=True)],
        }

    def _move(self, moves, jump):
        """A body with momentum, which cannot be steered during the 0.7 s of a jump."""
        keys = (moves[:, 0] - 1j * moves[:, 1]) * np.exp(1j * np.radians(self.view[:, 0]))
        wish = keys / np.maximum(np.abs(keys), 1) * self.speed_m_s
        grip = min(1 / (self.rate * self.grip_s), 1) * (self.airborne_s <= 0)
        self.velocity[:, :2] += (np.column_stack([wish.real, wish.imag]) - self.velocity[:, :2]) * grip[:, None]
        self.airborne_s = np.where(jump & (self.airborne_s <= 0), 0.7, self.airborne_s - 1 / self.rate)
        self.feet = self.feet + self.velocity / self.rate


def skirmish(url, rate, seconds, script, bots=60, engine="unreal", speed_m_s=0.0, grip_s=0.12, late=0, **controls):
    """Arrays (ticks, bots, ...) of what each reply led to. The bots stand still unless they are given a speed.

    Replies take effect `late` ticks after they could have.
    """
    log = defaultdict(list)
    with match(url, engine=engine, tick_rate=rate) as wire:
        game = Skirmish(wire, engine, rate, bots, speed_m_s, grip_s, late)
        entries = [{"id": bot, "seed": shifted(bot), **game.scaled(controls)} for bot in range(bots)]
        assert not wire.spawn(*entries)["errors"]
        for _ in range(round(seconds * rate)):
            time_s, columns = game.time_s, script(game)
            target = np.broadcast_to(columns.get("target", (columns.get("others") or [0])[0]), (bots, 3))
            row = game.step(columns) | {"time_s": time_s, "view": game.view, "fire": game.fire, "feet": game.feet}
            for name, value in (row | {"offset": target - game.eye}).items():
                log[name].append(np.copy(value))
    return Played(rate=rate, sent=game.sent, **{name: np.array(values) for name, values in log.items()})


class Played(SimpleNamespace):
    """`offset` is from the eye to the named target, or to the first of the others."""

    def since(self, start_s, end_s=np.inf):
        chosen = (self.time_s >= start_s) & (self.time_s < end_s)
        return Played(**{k: v[chosen] if isinstance(v, np.ndarray) else v for k, v in vars(self).items()})

    @property
    def aside_deg(self):
        """(ticks, bots, 2) how far the view is to the left of the target, and above it."""
        return wrap(self.view - bearing_deg(self.offset))

    @property
    def error_deg(self):
        along = (direction(self.view) * self.offset).sum(axis=-1) / length(self.offset)
        return np.degrees(np.arccos(along.clip(-1, 1)))

    @property
    def distance_m(self):
        return length(self.offset)

    @property
    def yaw_speed_deg_s(self):
        return np.abs(wrap(np.diff(self.view[..., 0], axis=0))) * self.rate

    @property
    def presses(self):
        return np.diff(self.fire.astype(int), axis=0, prepend=0) > 0

    @property
    def releases(self):
        return np.diff(self.fire.astype(int), axis=0, prepend=0) < 0

    def first_s(self, happened):
        """(bots,) when each first did, or infinity."""
        return np.where(happened.any(axis=0), self.time_s[happened.argmax(axis=0)], np.inf)
