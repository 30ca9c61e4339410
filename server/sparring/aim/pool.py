"""All the bots of one model: a batch of states in, their actions out. Serving and evaluation both go through here."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sparring.aim import actions, noise
from sparring.aim.bundle import Bundle
from sparring.aim.controls import (
    ATTENTION,
    CONTROLS,
    aim_lift,
    apply_controls,
    cap_turn,
    default_controls,
    delay_reaction,
)
from sparring.aim.features import FRAME_RATE, MEMORY, Frame, observe
from sparring.aim.plan import COURSE, Planner, Timing
from sparring.aim.runner import Runner
from sparring.arrays import Array, put_records, take_records, wrap_deg
from sparring.protocol import columns as c
from sparring.protocol.messages import Controls

JOLT_DEG = 30.0
"""A view this far from where the bot put it was set by the game, and is no turn of the bot's."""
TICK_LIMITS_S = (1e-3, 0.1)

_LIFE = np.dtype(
    [
        ("memory", MEMORY),
        ("course", COURSE),
        ("attention", ATTENTION),
        ("time_s", "f8"),
        ("frame_time_s", "f8"),
        ("frame_tick", "i8"),
        ("lapse", "f8"),
        ("inputs", "f8", c.INPUTS.stop - c.INPUTS.start),
        ("fired", "f8"),
        ("firing_at", "f8"),
    ],
    align=True,
)
_BOT = np.dtype([("life", _LIFE), ("controls", CONTROLS), ("seed", "i8")], align=True)
"""`life` is what starts afresh after a long gap."""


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
        self._planner = Planner(capacity)
        self._bots = np.zeros(capacity, _BOT)
        self._default_controls = default_controls(manifest)
        self._skills = np.array([identity.skill for identity in manifest.identities])
        self._gains = np.array([identity.pace for identity in manifest.identities]) ** manifest.sampling.pace_exponent
        self._known_inputs = np.array([True, True, *(button in manifest.buttons for button in c.BUTTONS)])

    def spawn(self, slot: int, seed: int, controls: Controls) -> None:
        bot = self._bots[slot]
        bot["seed"], bot["controls"], bot["life"]["time_s"] = seed, self._default_controls, -np.inf
        self.runner.windows.set_identity(slot, 0)
        self.configure(slot, controls)

    def configure(self, slot: int, controls: Controls) -> None:
        """Takes effect at the bot's next frame, from where its view then is."""
        if controls.identity is not None:
            self.runner.windows.set_identity(slot, self.identities[controls.identity])
        apply_controls(self._bots[slot]["controls"], controls)

    def identity(self, slot: int) -> str:
        return self.manifest.identities[int(self.runner.windows.identity[slot])].name

    def act(self, slots: Array, states: Array, timing: Timing) -> Actions:
        """Answer one tick for each slot (n,), given valid canonical states (n, WIDTH)."""
        bots = take_records(self._bots, slots)
        life, view = bots["life"], states[:, c.VIEW]
        course = life["course"]
        afresh = timing.time_s - life["time_s"] > self.manifest.architecture.window / FRAME_RATE
        if afresh.any():
            self._restart(slots, life, view, timing, afresh)
        life["time_s"] = timing.time_s
        views, moved = self._planner.anchor(slots, course, view, timing, 1 + int(timing.plan_ticks.max()))
        life["memory"]["started"] &= np.abs(moved).max(axis=1) < JOLT_DEG

        states = states.copy()
        states[:, c.INPUTS] = c.sent_or(states[:, c.INPUTS], life["inputs"]) * self._known_inputs
        life["fired"] = np.maximum(life["fired"], c.sent_or(states[:, c.FIRED], states[:, c.FIRE]))
        # Without a fixed tick, a stride measured before a pause or a slowdown can be far too long.
        overdue = timing.free_running & (timing.time_s - life["frame_time_s"] > 1.5 / FRAME_RATE)
        frame_over = overdue | (timing.tick - life["frame_tick"] >= course["stride"])
        due = np.flatnonzero(afresh | (frame_over & (timing.tick + timing.lag > course["start_tick"])))
        if len(due) == len(slots):
            self._frame(slots, bots, states, views[due, timing.lag], timing)
        elif len(due):
            stepping, their_timing = take_records(bots, due), Timing._make(column[due] for column in timing)
            self._frame(slots[due], stepping, states[due], views[due, their_timing.lag], their_timing)
            put_records(bots, due, stepping)

        # These hold on every tick, not only from the next frame.
        may_fire = (states[:, c.VISIBLE] > 0) & (states[:, c.TARGET_ID] == life["firing_at"])
        life["inputs"][:, 2] *= may_fire & ~bots["controls"]["hold_fire"]
        reply = Actions(self._planner.promise(slots, course, views, timing), life["inputs"])
        put_records(self._bots, slots, bots)
        return reply

    def _restart(self, slots: Array, life: Array, view: Array, timing: Timing, afresh: Array) -> None:
        self.runner.windows.clear(slots[afresh])
        self._planner.forget(slots[afresh])
        life[afresh] = np.zeros((), _LIFE)
        life["attention"]["seen_id"][afresh] = life["attention"]["watched_id"][afresh] = -1
        course = life["course"]
        course["start_view"][afresh] = view[afresh]
        course["start_tick"][afresh] = life["frame_tick"][afresh] = timing.tick[afresh]
        course["stride"][afresh] = 1

    def _frame(self, slots: Array, bots: Array, states: Array, view: Array, timing: Timing) -> None:
        """Step the model, and set each bot on a new course from `view`, where its promises end."""
        life, controls, windows = bots["life"], bots["controls"], self.runner.windows
        course, sampling = life["course"], self.manifest.sampling
        frames, ticks = windows.frames[slots], timing.tick - life["frame_tick"]
        first = frames == 0
        measured_s = (timing.time_s - life["frame_time_s"]) / np.maximum(ticks, 1)
        measured_s = np.minimum(np.maximum(measured_s, TICK_LIMITS_S[0]), TICK_LIMITS_S[1])
        tick_s = np.where(timing.free_running & ~first, measured_s, timing.tick_s)
        stride = np.maximum(np.rint(1 / (tick_s * FRAME_RATE)), 1)
        start_tick = timing.tick + timing.lag
        elapsed_s = np.where(first, stride, ticks) * tick_s
        turning_s = np.where(first, stride, start_tick - course["start_tick"]) * tick_s

        states[:, c.FIRED], life["fired"] = life["fired"], 0
        delay_reaction(controls, life["attention"], states, timing.time_s)
        lift = aim_lift(controls, life["attention"], states, elapsed_s)
        sight = observe(life["memory"], Frame(states, view, elapsed_s, turning_s, timing.lag * tick_s, lift))

        if self.manifest.architecture.output == "mse":
            choice = actions.regress(self.runner.step(slots, sight.features, np.zeros((len(slots), 2))))
        else:
            dice = noise.draw(bots["seed"], frames)
            life["lapse"] = actions.drift_lapse(sampling, life["lapse"], elapsed_s, first, dice)
            skill = c.sent_or(controls["skill"], self._skills[windows.identity[slots]])
            intent = actions.intend(sampling, sight, skill, life["lapse"])
            choice = actions.sample(sampling, self.runner.step(slots, sight.features, intent), skill, dice)

        # A bot's first frame only looks. Nothing has shown yet how late its replies are, and a turn planned without
        # that would reach the game as a jump.
        turn_deg = cap_turn(controls, choice.turn_deg * self._gains[windows.identity[slots], None])
        turning = sight.has_target & ~first
        course["turn"] = turn_deg * (turning * stride * tick_s * FRAME_RATE)[:, None]
        course["start_view"], course["start_tick"], course["stride"] = wrap_deg(view), start_tick, stride
        life["inputs"][:, :2] = choice.moves
        life["inputs"][:, 2:] = actions.press(choice.scores, controls["thresholds"], sight)
        life["frame_tick"], life["frame_time_s"], life["firing_at"] = timing.tick, timing.time_s, states[:, c.TARGET_ID]
