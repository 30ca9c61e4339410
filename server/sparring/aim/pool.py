"""All the bots of one model. Serving and evaluation both go through here, to the same core."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sparring import _core
from sparring.aim.bundle import Bundle
from sparring.aim.controls import apply_controls, default_controls
from sparring.aim.features import FRAME_RATE
from sparring.aim.manifest import Manifest
from sparring.aim.plan import Timing
from sparring.aim.runner import Runner
from sparring.arrays import Array
from sparring.protocol.columns import BUTTONS
from sparring.protocol.messages import MAX_PLAN_TICKS, Controls


class Actions(NamedTuple):
    views: Array
    """(n, 1 + the longest plan, 2) for the next tick and those after it."""
    inputs: Array
    """(n, 7) the movement axes, then every button as 0 or 1."""


class Pool:
    """A tick is `core.begin_tick` for each match, `runner.run`, `core.end_frames`, and `core.end_tick` for each match.

    `runner.run` may be on another thread, while this one works on slots that are not in the batch and adds none to it.
    """

    def __init__(
        self, bundle: Bundle, capacity: int, threads: int = 1, on_call: Callable[[int], None] = lambda bots: None
    ) -> None:
        self.manifest = bundle.manifest
        self.identities = {identity.name: index for index, identity in enumerate(self.manifest.identities)}
        self.runner = Runner(bundle, capacity, threads, on_call)
        self.core = _core.Pool(_core_model(self.manifest), self.runner.windows.core, self.runner.batch)

    def spawn(self, slot: int, seed: int, controls: Controls, plan_ticks: int = MAX_PLAN_TICKS) -> None:
        """The bot's ticks may ask for plans of up to `plan_ticks`; shorter ones take less memory."""
        self.core.spawn(slot, seed, plan_ticks)
        self.core.configure(slot, default_controls(self.manifest))
        self.configure(slot, controls)

    def configure(self, slot: int, controls: Controls) -> None:
        """Takes effect at the bot's next frame, from where its view then is."""
        own = self.core.controls(slot)
        apply_controls(own, controls, self.identities)
        self.core.configure(slot, own)

    def identity(self, slot: int) -> str:
        return self.manifest.identities[self.core.controls(slot).identity].name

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


def _core_model(manifest: Manifest) -> _core.Model:
    exponent = manifest.sampling.pace_exponent
    return _core.Model(
        regresses=manifest.architecture.output == "mse",
        window_s=manifest.architecture.window / FRAME_RATE,
        sampling=_core.Sampling(**manifest.sampling.model_dump(exclude={"pace_exponent"})),
        identities=[_core.Identity(each.skill, each.pace**exponent) for each in manifest.identities],
        has_button=[button in manifest.buttons for button in BUTTONS],
    )
