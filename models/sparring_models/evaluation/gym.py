"""The paper's gym, headless and vectorised: many one-versus-one matches against a scripted opponent at once.

The bot's own movement and buttons act. body.py has the weapon.
"""

from dataclasses import dataclass

import numpy as np

from sparring.aim.features import FRAME_RATE
from sparring.arrays import Array, bearing_deg, direction, length
from sparring.protocol import columns as c
from sparring_models.evaluation.body import DAMAGE, cycle_weapon, part_hit
from sparring_models.evaluation.controllers import Controller, Scripted
from sparring_models.evaluation.trace import Trace

OPPONENT = Scripted(frequency=7, damping=0.9, reaction_s=0.2, lead=0.5, wobble_deg=2.0)
"""A middling player, so that win rates have room to move either way."""
MATCH_S = 20
SPAWN_M, ARENA_RADIUS_M, CLOSEST_M = (8, 18), 25.0, 2.0
SHIELD = HEALTH = 100.0
RUN_M_S, GRIP, JUMP_M_S, GRAVITY_M_S2 = 5.0, 0.3, 4.5, 12.0
STANDING_M, CROUCHED_M, EYE_SHARE = 1.75, 1.2, 0.92
SPEED_FACTORS = {"aim_down_sights": 0.6, "crouch": 0.5, "sprint": 1.4}
KICK_DEG, KICK_SPREAD_DEG, RECOIL_KEPT, SIGHTED_RECOIL = (0.0, 0.35), 0.2, 0.93, 0.5


@dataclass(frozen=True)
class Matches:
    trace: Trace
    """The controller's side."""
    won: Array
    """(matches,) true where the opponent died and the controller did not. Running out of time is no win."""

    @property
    def length_s(self) -> Array:
        seconds: Array = self.trace.live.sum(axis=1) / FRAME_RATE
        return seconds


class _Fighters:
    """Arrays of (2, matches, ...): the controller, then its opponent."""

    def __init__(self, count: int, rng: np.random.Generator) -> None:
        self._rng = rng
        self.feet, self.velocity = np.zeros((2, 2, count, 3))
        self.feet[1] = direction(rng.uniform(-180, 180, (count, 1)) * (1, 0)) * rng.uniform(*SPAWN_M, (count, 1))
        self.view = rng.uniform(-1, 1, (2, count, 2)) * (180, 45)
        self.recoil, self.inputs = np.zeros((2, count, 2)), np.zeros((2, count, 7))
        self.shield, self.health = np.full((2, count), SHIELD), np.full((2, count), HEALTH)
        self.cooldown, self.fired = np.zeros((2, count), int), np.zeros((2, count), bool)

    def held(self, button: c.Button) -> Array:
        pressed: Array = self.inputs[..., len(c.MOVES) + c.BUTTONS.index(button)] > 0
        return pressed

    def states(self) -> Array:
        height_m = np.where(self.held("crouch"), CROUCHED_M, STANDING_M)
        upright = height_m[..., None] * (0, 0, 1)
        states = c.blank_states(self.fired.size).reshape(2, -1, c.WIDTH)
        states[..., c.TARGET_ID] = states[..., c.VISIBLE] = 1
        states[..., c.VIEW], states[..., c.RECOIL], states[..., c.INPUTS] = self.view, self.recoil, self.inputs
        states[..., c.EYE], states[..., c.TARGET] = self.feet + upright * EYE_SHARE, (self.feet + upright / 2)[::-1]
        states[..., c.TARGET_HEIGHT], states[..., c.FIRED] = height_m[::-1], self.fired
        return states

    def move(self) -> None:
        forward, right = self.inputs[..., :1], self.inputs[..., 1:2]
        wish = direction(self.view * (1, 0)) * forward + direction(self.view * (1, 0) - (90, 0)) * right
        wish *= RUN_M_S / np.maximum(length(wish), 1)[..., None]
        for button in c.BUTTONS:
            wish[self.held(button)] *= SPEED_FACTORS.get(button, 1)
        self.velocity[..., :2] += GRIP * (wish - self.velocity)[..., :2]
        rising = self.velocity[..., 2] - GRAVITY_M_S2 / FRAME_RATE
        self.velocity[..., 2] = np.where(self.feet[..., 2] <= 0, JUMP_M_S * self.held("jump"), rising)
        self.feet += self.velocity / FRAME_RATE
        self.feet[..., 2] = np.maximum(self.feet[..., 2], 0)
        apart = (self.feet - self.feet[::-1]) * (1, 1, 0)
        self.feet += direction(bearing_deg(apart)) * np.maximum(CLOSEST_M - length(apart), 0)[..., None] / 2
        self.feet[..., :2] /= np.maximum(length(self.feet[..., :2]) / ARENA_RADIUS_M, 1)[..., None]

    def shoot(self, playing: Array) -> Array:
        """Returns the states at the moment of the shots."""
        self.fired = cycle_weapon(self.cooldown, self.held("fire")) & playing
        states = self.states()
        damage = (DAMAGE[part_hit(states)] * self.fired)[::-1]
        absorbed = np.minimum(self.shield, damage)
        self.shield -= absorbed
        self.health -= damage - absorbed
        kick = self._rng.normal(KICK_DEG, KICK_SPREAD_DEG, self.recoil.shape) * self.fired[..., None]
        self.recoil = (
            self.recoil * RECOIL_KEPT + kick * np.where(self.held("aim_down_sights"), SIGHTED_RECOIL, 1)[..., None]
        )
        return states


def play_gym(controller: Controller, count: int, seed: int) -> Matches:
    fighters = _Fighters(count, np.random.default_rng([seed, 4]))
    sides = controller.start(count, seed), OPPONENT.start(count, seed + 1_000_000)
    playing = np.ones(count, bool)
    states, live = [fighters.states()[0]], [playing]
    while playing.any() and len(states) < MATCH_S * FRAME_RATE:
        for side, (act, seen) in enumerate(zip(sides, fighters.states(), strict=True)):
            fighters.view[side], fighters.inputs[side] = act(seen)
        fighters.move()
        states.append(fighters.shoot(playing)[0])
        live.append(playing)
        playing = fighters.health.min(axis=0) > 0
    won = (fighters.health[0] > 0) & (fighters.health[1] <= 0)
    return Matches(Trace(np.stack(states, axis=1), np.stack(live, axis=1)), won)
