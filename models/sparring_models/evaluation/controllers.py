"""Whatever plays in an evaluation: a bundle, through the code that serves it, or the scripted baseline."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, TypeVar

import numpy as np

from sparring.aim.bundle import Bundle
from sparring.aim.features import FRAME_RATE
from sparring.aim.plan import MAX_PITCH_DEG, Timing
from sparring.aim.pool import Pool
from sparring.arrays import Array, bearing_deg, length, wrap_deg
from sparring.protocol import columns as c
from sparring.protocol.messages import Controls

Act = Callable[[Array], tuple[Array, Array]]
"""One tick: states (n, WIDTH) in; the next views (n, 2) and inputs (n, 7) out."""
SCRIPTED = "scripted"


class Controller(Protocol):
    def start(self, count: int, seed: int, tick_s: Array | float = 1 / FRAME_RATE) -> Act:
        """Spawn `count` bots. Each may have a tick of its own length."""


C = TypeVar("C", bound=Controller)


@dataclass
class Served:
    bundle: Bundle
    controls: Controls = field(default_factory=Controls)
    style_seed: int | None = None
    """If it is given, every bot has the style of a bot with this seed, and still dice of its own."""
    as_players: bool = False
    """Whether, in a recorded fight, it takes the identity of the person whom it replaces, if the model has it."""
    identities: Sequence[str | None] = ()
    """Each bot's, in place of the one in `controls`."""
    _pool: Pool = field(init=False, repr=False)
    _count: int = field(init=False, repr=False)

    def pulls(self) -> dict[str, int]:
        """Of the triggers of the bots that were started last: all, and those that the seeding rule began."""
        every, seeded = np.sum([self._pool.core.pulls(slot) for slot in range(self._count)], axis=0)
        return {"all": int(every), "seeded": int(seeded)}

    def start(self, count: int, seed: int, tick_s: Array | float = 1 / FRAME_RATE) -> Act:
        pool, slots = Pool(self.bundle, count), np.arange(count)
        self._pool, self._count = pool, count
        for slot, own_seed in enumerate(np.random.default_rng([seed, 1]).integers(c.MAX_ID, size=count)):
            name = self.identities[slot] if self.identities else None
            controls = self.controls.model_copy(update={"identity": name}) if name else self.controls
            pool.spawn(slot, int(own_seed), controls, plan_ticks=0)
            if self.style_seed is not None and self.controls.identity:
                own = pool.core.controls(slot)
                own.style = pool.styles.style(self.controls.identity, self.style_seed)
                pool.core.configure(slot, own)
        zeros = np.zeros(count, np.int64)
        tick, tick_s = zeros.copy(), np.full(count, tick_s)

        def act(states: Array) -> tuple[Array, Array]:
            tick[:] += 1
            views, inputs = pool.act(slots, states, Timing(tick, tick * tick_s, tick_s, zeros > 0, zeros, zeros, zeros))
            return views[:, 0], inputs

        return act


def in_place_of(controller: C, players: Array) -> C:
    """The controller for these players' fights, one bot to each."""
    if not (isinstance(controller, Served) and controller.as_players):
        return controller
    known = {identity.name for identity in controller.bundle.manifest.identities}
    return replace(controller, identities=[player if player in known else None for player in players.tolist()])


@dataclass(frozen=True)
class Scripted:
    """A second-order aim controller: a damped spring to where the target was a reaction time ago, led by its motion.

    Of 45 settings of frequency, damping and lead, the defaults had the least replay error on QuakeWorld's training
    matches, among those whose yaw energy was within 10% of the people's.
    """

    frequency: float = 20.0
    """The spring's natural frequency, in radians a second."""
    damping: float = 1.1
    reaction_s: float = 0.1
    lead: float = 1.0
    """The share of the target's angular velocity that the hand matches."""
    wobble_deg: float = 1.0
    """The spread of a slow random drift in the aim point."""

    def start(self, count: int, seed: int, tick_s: Array | float = 1 / FRAME_RATE) -> Act:
        rng, step_s, substeps = np.random.default_rng([seed, 2]), float(np.mean(tick_s)), 4
        seen: deque[Array] = deque(maxlen=round(self.reaction_s / step_s) + 2)
        rate, wobble, inputs = np.zeros((count, 2)), np.zeros((count, 2)), np.zeros((count, 7))
        inputs[:, 1] = rng.choice([-1, 1], count)
        kept = 0.9 ** (step_s * FRAME_RATE)

        def act(states: Array) -> tuple[Array, Array]:
            offset, view = states[:, c.TARGET] - states[:, c.EYE], states[:, c.VIEW].copy()
            seen.append(bearing_deg(offset) - c.sent_or(states[:, c.RECOIL], 0.0))
            before, then = seen[0], seen[min(1, len(seen) - 1)]
            target_rate = self.lead * (wrap_deg(then - before) / step_s).clip(-180, 180)
            wobble[:] = kept * wobble + np.sqrt(1 - kept**2) * rng.normal(0, self.wobble_deg, wobble.shape)
            goal = then + target_rate * self.reaction_s + wobble
            for _ in range(substeps):
                pull = self.frequency**2 * wrap_deg(goal - view) + 2 * self.damping * self.frequency * (
                    target_rate - rate
                )
                rate[:] = (rate + pull * step_s / substeps) * (states[:, c.TARGET_ID, None] >= 0)
                view += rate * step_s / substeps
            view[:, 1] = view[:, 1].clip(-MAX_PITCH_DEG, MAX_PITCH_DEG)

            distance_m = length(offset)
            inputs[:, 0] = (distance_m > 16).astype(float) - (distance_m < 9)
            inputs[rng.random(count) < step_s / 0.8, 1] *= -1
            roughly_on = length(wrap_deg(then - view)) < np.degrees(np.arctan2(1.5, distance_m))
            inputs[:, 2] = roughly_on & (states[:, c.VISIBLE] > 0)
            return view, inputs.copy()

        return act
