"""All the bots of one model. Serving and evaluation both go through here, to the same core."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sparring import _core
from sparring.aim.bundle import Bundle
from sparring.aim.controls import apply_controls, default_controls, set_thresholds
from sparring.aim.features import FRAME_RATE
from sparring.aim.plan import Timing
from sparring.aim.presses import button_habits
from sparring.aim.runner import Runner
from sparring.aim.styles import Styles
from sparring.arrays import Array
from sparring.protocol.columns import BUTTONS
from sparring.protocol.messages import MAX_PLAN_TICKS, Controls


class Actions(NamedTuple):
    views: Array
    """(n, 1 + the longest plan, 2) for the next tick and those after it."""
    inputs: Array
    """(n, 7) the movement axes, then every built-in button as 0 or 1."""


class Pool:
    """A tick is `core.begin_tick` for each match, `runner.run`, `core.end_frames`, and `core.end_tick` for each match.

    `runner.run` may be on another thread, while this one works on slots that are not in the batch and adds none to it.
    """

    def __init__(
        self, bundle: Bundle, capacity: int, threads: int = 1, on_call: Callable[[int], None] = lambda bots: None
    ) -> None:
        self.manifest = bundle.manifest
        self.styles = Styles(self.manifest)
        self.identities = self.styles.indices
        self.runner = Runner(bundle, capacity, threads, on_call)
        self.core = _core.Pool(_core_model(bundle), self.runner.windows.core, self.runner.batch)
        self._seeds: dict[int, int] = {}
        self._names: dict[int, str] = {}

    def spawn(
        self, slot: int, seed: int, controls: Controls, plan_ticks: int = MAX_PLAN_TICKS, metres: float = 1
    ) -> None:
        """The bot's ticks may ask for plans of up to `plan_ticks`; shorter ones take less memory."""
        self.core.spawn(slot, seed, plan_ticks)
        self._seeds[slot] = seed
        identity = controls.identity or self.manifest.identities[0].name
        self._set(slot, default_controls(self.manifest), controls, identity, metres)

    def configure(self, slot: int, controls: Controls, metres: float = 1) -> None:
        """Takes effect at the bot's next frame, from where its view then is. `metres` are in a unit of its lengths."""
        self._set(slot, self.core.controls(slot), controls, controls.identity, metres)

    def set_ground(self, slot: int, ground: _core.Ground | None) -> None:
        own = self.core.controls(slot)
        own.tactics.ground = ground
        self.core.configure(slot, own)

    def identity(self, slot: int) -> str:
        """Of a blend, its largest part."""
        return self._names[slot]

    def act(self, slots: Array, states: Array, timing: Timing) -> Actions:
        """Answer one tick for each slot (n,), given valid canonical states (n, WIDTH)."""
        try:
            self.core.begin_rows(slots, states, np.column_stack(timing))
            self.runner.run()
            self.core.end_frames()
        finally:
            self.runner.batch.clear()
        self.core.end_rows(slots, int(np.max(timing.plan_ticks, initial=0)))
        return Actions(self.core.actions.views, self.core.actions.inputs)

    def _set(
        self, slot: int, own: _core.Controls, given: Controls, identity: str | dict[str, float] | None, metres: float
    ) -> None:
        if identity is not None:
            own.style = self.styles.style(identity, self._seeds[slot])
            self._names[slot] = (
                identity if isinstance(identity, str) else max(sorted(identity), key=identity.__getitem__)
            )
        apply_controls(own, given, metres)
        if given.thresholds:
            set_thresholds(own, self.manifest, given.thresholds)
        self.core.configure(slot, own)


def _core_model(bundle: Bundle) -> _core.Model:
    manifest = bundle.manifest
    return _core.Model(
        regresses=manifest.architecture.output == "mse",
        window_s=manifest.architecture.window / FRAME_RATE,
        sampling=_core.Sampling(**manifest.sampling.model_dump(exclude={"pace_exponent", "group_spread"})),
        has_button=[button in manifest.buttons for button in BUTTONS],
        hand=bundle.hand,
        button_habits=button_habits(manifest),
    )
