"""Fit the walker's network to people's footsteps."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.optim import Optimizer
from tqdm import tqdm

from sparring.errors import SparringError
from sparring.navigation.maps import Map
from sparring_models.training.checkpoint import load_checkpoint, save_checkpoint
from sparring_models.training.curves import open_curves
from sparring_models.training.muon import Muon
from sparring_models.walking.lessons import FEATURE_STEP, FEATURE_ZERO, TRIP_S, Course, Lessons, smoothed
from sparring_models.walking.network import WalkNetwork
from sparring_models.walking.rounds import Round
from sparring_models.walking.run import read_run

LOSSES = ("turn", "speed", "swerve")
CHECKPOINT_STEPS, CURVE_STEPS, WARM_UP_STEPS = 2000, 50, 100
ANYBODY_SHARE = 0.15
WEIGHT_DECAY = 0.02
REPEATS, MOST_PASSES = 12, 8
"""The rounds are cut into trips once more for each so many times that the run would see a footstep."""


class WalkTrainer:
    def __init__(self, folder: Path, maps: dict[str, Map], device: torch.device) -> None:
        self._folder, self._device = folder, device
        self._run, habits = read_run(folder)
        self._course = Course(self._run, maps, habits)
        self._network = WalkNetwork(self._run.width, len(self._run.players)).to(device)
        self._optimisers = self._make_optimisers()
        self._step = load_checkpoint(folder, self._network, self._optimisers)

    def train(self, rounds: Sequence[Round]) -> None:
        run = self._run
        if self._step >= run.steps:
            return
        lessons = self._passes([smoothed(walk) for walk in rounds])
        dice = torch.Generator(self._device).manual_seed(run.seed + self._step)
        with (
            open_curves(self._folder, self._step) as curves,
            tqdm(total=run.steps, initial=self._step, unit="step", mininterval=5) as progress,
        ):
            while self._step < run.steps:
                rows = torch.randint(len(lessons[0]), (run.batch,), generator=dice, device=self._device)
                features, bins, styles = (part[rows] for part in lessons)
                own = torch.rand(run.batch, generator=dice, device=self._device) > ANYBODY_SHARE
                losses = self._learn(features, bins, styles * own)
                progress.update()
                if self._step % CURVE_STEPS == 0 or self._step == run.steps:
                    curves.add(self._step, "training", dict(zip(LOSSES, losses.tolist(), strict=True)))
                if self._step % CHECKPOINT_STEPS == 0 or self._step == run.steps:
                    if not losses.isfinite().all():
                        raise SparringError("training diverged; begin again with a lower --learning-rate")
                    progress.set_postfix(loss=losses.sum().item())
                    curves.flush()
                    save_checkpoint(self._folder, self._step, self._network, self._optimisers)

    @torch.no_grad()
    def validate(self, rounds: Sequence[Round]) -> list[float]:
        """The mean loss of the turn, the speed and the swerve, in nats."""
        lessons = self._tensors(self._course.lessons([smoothed(walk) for walk in rounds], 0, torch.get_num_threads()))
        batches = zip(*(torch.split(part, 8192) for part in lessons), strict=True)
        means: list[float] = torch.cat([self._losses(*batch) for batch in batches]).mean(dim=0).tolist()
        return means

    def _passes(self, rounds: Sequence[Round]) -> list[Tensor]:
        run, passes, footsteps = self._run, [], 0
        for number in range(MOST_PASSES):
            passes.append(self._tensors(self._course.lessons(rounds, run.seed + number, torch.get_num_threads())))
            footsteps += len(passes[-1][0])
            if footsteps * REPEATS >= run.steps * run.batch:
                break
        if not footsteps:
            raise SparringError(f"no recorded walk lasts {TRIP_S[0]:g} s outside a fight and has a way across its map")
        return [torch.cat(parts) for parts in zip(*passes, strict=True)]

    def _tensors(self, lessons: Lessons) -> list[Tensor]:
        return [torch.from_numpy(part).to(self._device) for part in lessons]

    def _losses(self, features: Tensor, bins: Tensor, styles: Tensor) -> Tensor:
        halves = self._device.type == "cuda" or torch.cpu._is_avx512_bf16_supported()
        with torch.autocast(self._device.type, torch.bfloat16, enabled=halves):
            losses: Tensor = self._network((features.float() - FEATURE_ZERO) * FEATURE_STEP, styles.long(), bins.long())
        return losses

    def _learn(self, features: Tensor, bins: Tensor, styles: Tensor) -> Tensor:
        steps = self._run.steps
        share = float(np.interp(self._step, (-1, min(WARM_UP_STEPS, steps / 10), steps / 3, steps), (0, 1, 1, 0)))
        losses = self._losses(features, bins, styles).mean(dim=0)
        self._network.zero_grad()
        torch.autograd.backward(losses.sum())
        for optimiser in self._optimisers.values():
            for group in optimiser.param_groups:
                group["lr"] = self._run.learning_rate * share
            optimiser.step()
        self._step += 1
        return losses.detach()

    def _make_optimisers(self) -> dict[str, Optimizer]:
        network = self._network
        matrices = [layer.weight for layer in (*network.layers(), *(head.hidden for head in network.choices()))]
        others = [each for each in network.parameters() if not any(each is matrix for matrix in matrices)]
        return {
            "optimiser": torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, fused=True),
            "muon": Muon(matrices, WEIGHT_DECAY),
        }
