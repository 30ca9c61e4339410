"""A small game: standing bots and strafing targets, spoken in any engine's convention over a lossy, late link.

It works in its own terms (metres; forward, right and up; degrees right and up), written from the contract's table.
"""

import math
from dataclasses import dataclass

import numpy as np

from tests.support.seeds import shifted
from tests.support.wire import match

VECTORS = {
    "source": lambda forward, right, up: np.stack([forward, -right, up], -1) * 39.37,
    "unreal": lambda forward, right, up: np.stack([forward, right, up], -1) * 100,
    "unity": lambda forward, right, up: np.stack([right, up, forward], -1),
    "godot": lambda forward, right, up: np.stack([right, up, -forward], -1),
}
ANGLES = {"source": (-1, -1), "unreal": (1, 1), "unity": (1, -1), "godot": (-math.pi / 180, math.pi / 180)}
CROWD = 160
"""About 97% of bots acquire their target in time. Among so many, 90% is over four standard errors away."""


def wrap(degrees):
    return (degrees + 180) % 360 - 180


@dataclass
class Duel:
    rate: float
    views: np.ndarray  # (ticks, bots, 2)
    errors: np.ndarray  # (ticks, bots) degrees
    firing: np.ndarray

    @property
    def acquired(self):
        return (self.errors[: round(1.5 * self.rate) + 1] < 6).any(axis=0).mean()

    @property
    def held_error(self):
        return np.median(self.errors[round(1.5 * self.rate) :])

    @property
    def turns(self):
        return wrap(np.diff(self.views, axis=0))

    @property
    def energy(self):
        return (self.turns**2).sum(axis=-1).mean()


def duel(
    url,
    engine="unreal",
    rate=60,
    model=None,
    bots=40,
    seconds=3.5,
    loss=0.0,
    late=0,
    controls=None,
    each_tick=None,
    **hello,
):
    """`each_tick(wire, number, message)` may change a tick before it is sent, or send something else first."""
    rng, network = np.random.default_rng(shifted(1)), np.random.default_rng(shifted(2))
    start = np.radians(rng.choice([-1, 1], bots) * rng.uniform(30, 150, bots))
    leg_s, zeros, unit = rng.uniform(0.6, 1.4, bots), np.zeros(bots), np.array(ANGLES[engine])
    view, fire, ids = np.zeros((bots, 2)), zeros > 0, list(range(bots))
    views, errors, firing, in_flight, followed = [], [], [], {}, None
    with match(url, **{"engine": engine, "tick_rate": rate, "model": model} | hello) as wire:
        assert not wire.spawn(*({"id": bot, "seed": shifted(bot), **(controls or {})} for bot in ids))["errors"]
        for number in range(round(seconds * rate)):
            bearing = start + (np.abs(number / rate / leg_s % 2 - 1) - 1) * leg_s * 4 / 12
            wanted = np.degrees(np.stack([bearing, zeros + math.atan2(-0.6, 12)], -1))
            views.append(view)
            errors.append(np.hypot(*wrap(wanted - view).T))
            firing.append(fire)
            message = {
                "type": "tick",
                "tick": number,
                "id": ids,
                "yaw": (view[:, 0] * unit[0]).tolist(),
                "pitch": (view[:, 1] * unit[1]).tolist(),
                "eye": VECTORS[engine](zeros, zeros, zeros + 1.6).tolist(),
                "target_id": [0] * bots,
                "target": VECTORS[engine](12 * np.cos(bearing), 12 * np.sin(bearing), zeros + 1).tolist(),
                "visible": [True] * bots,
            }
            if followed:
                message["applied_tick"] = followed["tick"]
            if each_tick:
                each_tick(wire, number, message)
            if network.random() >= loss:
                reply = wire.ask(message)
                assert reply["id"] == ids, reply
                if network.random() >= loss:
                    in_flight[number + late] = reply
            followed = in_flight.pop(number, followed)
            if followed:
                plan = np.stack([np.column_stack([followed[a], followed[f"plan_{a}"]]) for a in ("yaw", "pitch")], -1)
                view = plan[:, min(number - followed["tick"], plan.shape[1] - 1)] / unit
                fire = np.array(followed["fire"])
    return Duel(rate, np.array(views), np.array(errors), np.array(firing))
