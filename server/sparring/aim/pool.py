"""All the bots of one model: a batch of states in, their actions out. Serving and evaluation both go through here."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sparring.aim import actions, noise
from sparring.aim import controls as ctl
from sparring.aim.bundle import Bundle
from sparring.aim.features import FRAME_RATE, MEMORY, STARTED, Frame, Sight, observe
from sparring.aim.plan import COURSE, START_TICK, START_VIEW, STRIDE, TURN, Planner, Timing
from sparring.aim.runner import Runner
from sparring.arrays import ONE, ZERO, Array, Rows, clamp, wrap_deg
from sparring.protocol import columns as c
from sparring.protocol.messages import Controls

JOLT_DEG = 30.0
"""A view this far from where the bot put it was set by the game, and is no turn of the bot's."""
TICK_LIMITS_S = (1e-3, 0.1)

_BOT = Rows()
_MEMORY, _COURSE, _ATTENTION = _BOT.some(MEMORY.count), _BOT.some(COURSE.count), _BOT.some(ctl.ATTENTION.count)
_TIME_S, _FRAME_TIME_S, _FRAME_TICK, _FRAMES = _BOT.one(), _BOT.one(), _BOT.one(), _BOT.one()
_LAPSE, _FIRED, _FIRING_AT = _BOT.one(), _BOT.one(), _BOT.one()
_MOVES, _HELD = _BOT.some(len(c.MOVES)), _BOT.some(len(c.BUTTONS))
_INPUTS, _FIRE = slice(_MOVES.start, _HELD.stop), _HELD.start
_LIFE = slice(_BOT.count)
"""The rows above start afresh after a long gap."""
_CONTROLS, _SEED, _SKILL, _GAIN = _BOT.some(ctl.CONTROLS.count), _BOT.one(), _BOT.one(), _BOT.one()


class Actions(NamedTuple):
    views: Array
    """(n, 1 + the longest plan, 2) for the next tick and those after it."""
    inputs: Array
    """(n, 7) the movement axes, then every button as 0 or 1."""


class Pool:
    """One thread at a time may call `act`. Another may meanwhile change slots that are not in that call."""

    def __init__(
        self, bundle: Bundle, capacity: int, threads: int = 1, on_call: Callable[[int], None] = lambda bots: None
    ) -> None:
        self.manifest = manifest = bundle.manifest
        self.identities = {identity.name: index for index, identity in enumerate(manifest.identities)}
        self.runner = Runner(bundle, capacity, threads, on_call)
        self._planner, self._sampler = Planner(capacity), actions.Sampler(manifest.sampling)
        self._bots = np.zeros((capacity, _BOT.count))
        self._fresh = np.zeros(_BOT.count)
        self._fresh[_ATTENTION], self._fresh[_CONTROLS] = ctl.fresh_attention(), ctl.default_controls(manifest)
        self._fresh[_TIME_S], self._fresh[_COURSE][STRIDE] = -np.inf, 1
        self._window_s = np.array(manifest.architecture.window / FRAME_RATE)
        self._known_inputs = np.array([1.0, 1.0, *(button in manifest.buttons for button in c.BUTTONS)])[:, None]

    def spawn(self, slot: int, seed: int, controls: Controls) -> None:
        self._bots[slot] = self._fresh
        self._bots[slot, _SEED] = seed
        self.runner.windows.set_identity(slot, 0)
        self.configure(slot, controls)

    def configure(self, slot: int, controls: Controls) -> None:
        """Takes effect at the bot's next frame, from where its view then is."""
        bot, windows = self._bots[slot], self.runner.windows
        if controls.identity is not None:
            windows.set_identity(slot, self.identities[controls.identity])
        ctl.apply_controls(bot[_CONTROLS], controls)
        identity, skill = self.manifest.identities[windows.identity[slot]], bot[_CONTROLS][ctl.SKILL]
        bot[_SKILL] = identity.skill if np.isnan(skill) else skill
        bot[_GAIN] = identity.pace**self.manifest.sampling.pace_exponent

    def identity(self, slot: int) -> str:
        return self.manifest.identities[int(self.runner.windows.identity[slot])].name

    def act(self, slots: Array, states: Array, timing: Timing) -> Actions:
        """Answer one tick for each slot (n,), given valid canonical states (n, WIDTH)."""
        bots, states = self._bots.take(slots, axis=0).T.copy(), states.T
        course = bots[_COURSE]
        afresh = timing.time_s - bots[_TIME_S] > self._window_s
        if np.count_nonzero(afresh):
            self._restart(slots, bots, states[c.VIEW], timing, afresh.nonzero()[0])
        bots[_TIME_S] = timing.time_s
        views, moved = self._planner.anchor(slots, course, states[c.VIEW], timing)
        jolted = np.abs(moved) >= JOLT_DEG
        if np.count_nonzero(jolted):
            bots[_MEMORY][STARTED, jolted.any(axis=0)] = 0
        fired = c.sent_or(states[c.FIRED], c.sent_or(states[c.FIRE], bots[_FIRE]) * self._known_inputs[len(c.MOVES)])
        bots[_FIRED] = np.maximum(bots[_FIRED], fired)

        frame_over = timing.tick - bots[_FRAME_TICK] >= course[STRIDE]
        if np.count_nonzero(timing.free_running):
            # Without a fixed tick, a stride measured before a pause or a slowdown can be far too long.
            frame_over |= timing.free_running * (timing.time_s - bots[_FRAME_TIME_S]) > 1.5 / FRAME_RATE
        (due,) = (afresh | (frame_over & (timing.tick + timing.lag > course[START_TICK]))).nonzero()
        if len(due):
            view = views[:, timing.lag[due].astype(np.intp), due]
            if len(due) == len(slots):
                self._frame(slots, bots, states.copy(), view, timing)
            else:
                stepping, their_timing = bots.take(due, axis=1), Timing._make([row[due] for row in timing])
                self._frame(slots[due], stepping, states.take(due, axis=1), view, their_timing)
                bots[:, due] = stepping

        # These hold on every tick, not only from the next frame.
        on_target = states[c.VISIBLE] * (states[c.TARGET_ID] == bots[_FIRING_AT])
        bots[_FIRE] *= on_target * bots[_CONTROLS.start + ctl.MAY_FIRE]
        reply = self._planner.promise(slots, course, views, timing, new_course=len(due) > 0)
        self._bots[slots] = bots.T
        return Actions(reply.T, bots[_INPUTS].T)

    def _restart(self, slots: Array, bots: Array, view: Array, timing: Timing, afresh: Array) -> None:
        self.runner.windows.clear(slots[afresh])
        self._planner.forget(slots[afresh])
        bots[_LIFE, afresh] = self._fresh[_LIFE, None]
        bots[_COURSE][START_VIEW, afresh] = view[:, afresh]
        bots[_COURSE][START_TICK, afresh] = bots[_FRAME_TICK, afresh] = timing.tick[afresh]

    def _frame(self, slots: Array, bots: Array, states: Array, view: Array, timing: Timing) -> None:
        """Step the model, and set each bot on a new course from `view`, where its promises end."""
        course, controls, attention = bots[_COURSE], bots[_CONTROLS], bots[_ATTENTION]
        started, ticks, tick_s = np.minimum(bots[_FRAMES], ONE), timing.tick - bots[_FRAME_TICK], timing.tick_s
        if np.count_nonzero(timing.free_running):
            measured_s = clamp((timing.time_s - bots[_FRAME_TIME_S]) / np.maximum(ticks, ONE), *TICK_LIMITS_S)
            tick_s = np.where(timing.free_running * started, measured_s, tick_s)
        tick_frames = tick_s * FRAME_RATE
        stride = np.maximum(np.rint(ONE / tick_frames), ONE)
        start_tick, first = timing.tick + timing.lag, started == ZERO
        turning_ticks = start_tick - course[START_TICK]
        np.putmask(ticks, first, stride)
        np.putmask(turning_ticks, first, stride)
        elapsed_s = ticks * tick_s

        states[c.INPUTS] = c.sent_or(states[c.INPUTS], bots[_INPUTS]) * self._known_inputs
        states[c.FIRED], bots[_FIRED] = bots[_FIRED], ZERO
        ctl.delay_reaction(controls, attention, states, timing.time_s)
        lift = ctl.aim_lift(controls, attention, states, elapsed_s)
        sight = observe(
            bots[_MEMORY], Frame(states, view, elapsed_s, turning_ticks * tick_s, timing.lag * tick_s, lift)
        )
        choice = self._choose(slots, bots, sight, elapsed_s, started)

        # A bot's first frame only looks. Nothing has shown yet how late its replies are, and a turn planned without
        # that would reach the game as a jump.
        turn_deg, gain = choice.turn_deg, bots[_GAIN]
        gain = gain * ctl.turn_allowed(controls, np.hypot(turn_deg[0], turn_deg[1]) * gain)
        course[TURN] = turn_deg * (gain * started * stride * tick_frames * sight.has_target)
        course[START_VIEW], course[START_TICK], course[STRIDE] = wrap_deg(view), start_tick, stride
        bots[_MOVES], bots[_HELD] = choice.moves, actions.press(choice.scores, controls[ctl.THRESHOLDS], sight)
        bots[_FRAME_TICK], bots[_FRAME_TIME_S], bots[_FIRING_AT] = timing.tick, timing.time_s, states[c.TARGET_ID]
        bots[_FRAMES] += ONE

    def _choose(self, slots: Array, bots: Array, sight: Sight, elapsed_s: Array, started: Array) -> actions.Choice:
        def step(intent: Array) -> Array:
            return self.runner.step(slots, sight.features.T, intent.T).T.astype(np.float64, order="C")

        if self.manifest.architecture.output == "mse":
            return actions.regress(step(np.zeros((2, len(slots)))))
        sampler, skill, dice = self._sampler, bots[_SKILL], noise.draw(bots[_SEED], bots[_FRAMES])
        bots[_LAPSE] = lapse = sampler.drift_lapse(bots[_LAPSE], elapsed_s, started, dice)
        return sampler.sample(step(sampler.intend(sight, skill, lapse)), skill, dice)
