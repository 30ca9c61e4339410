"""The training loop."""

import math
import os
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from sparring.errors import SparringError
from sparring_models.network import Network
from sparring_models.recordings.episode import Episode
from sparring_models.training import checkpoint
from sparring_models.training.clips import SHORTEST_EPISODE_S, Clips, ClipSource
from sparring_models.training.config import Run
from sparring_models.training.curves import open_curves
from sparring_models.training.guides import Rehearsal, load_teacher
from sparring_models.training.objective import Batch, divergence, predict, recorded_losses
from sparring_models.training.optimisers import make_optimisers

ROUND_STEPS = 10
"""Clips are drawn for this many steps at once, from a seed that depends only on the round, so a resume is exact."""
CHECKPOINT_S = 30
WARM_UP = 0.05
VALIDATION_BATCHES, VALIDATION_BATCH, VALIDATIONS = 4, 64, 20
"""The held-out losses are measured on the same clips, about so many times in a run."""
TEACHER_SHARE = 0.8


def choose_device(name: str | None) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise SparringError("--device cuda: PyTorch finds no CUDA device")
    return torch.device(name or ("cuda" if torch.cuda.is_available() else "cpu"))


class _Rounds(Dataset[Batch]):
    def __init__(self, source: ClipSource, run: Run) -> None:
        self._source, self._schedule = source, run.schedule

    def __getitem__(self, number: int) -> Batch:
        rng = np.random.default_rng([self._schedule.seed, number])
        return _tensors(self._source.draw(self._schedule.batch * ROUND_STEPS, rng))


class Trainer:
    """Carries a prepared run on from its checkpoint."""

    def __init__(
        self, folder: Path, episodes: Sequence[Episode], device: torch.device, held_out: Sequence[Episode] = ()
    ) -> None:
        self._folder, self._run = folder, checkpoint.read_run(folder)
        run = self._run
        if run.rows != sum(len(episode.time_s) for episode in episodes):
            raise SparringError(f"{folder} was started on other recordings; resume it with the same ones")
        self._source = ClipSource(episodes, run)
        self._device = device
        self._held_out = _validation_batches(held_out, run, device)
        self._network = Network(run.architecture, len(run.identities), run.schedule.dropout).to(self._device)
        self._optimisers = make_optimisers(self._network, run)
        self.step = checkpoint.load_checkpoint(folder, self._network, self._optimisers)
        self._rehearsal = Rehearsal.of(folder, run, self._device)
        self._teacher = load_teacher(folder, run, self._device)

    def train(self, until_step: int | None = None) -> None:
        """Train to the end of the schedule, or to the first round's end at or after `until_step`."""
        schedule = self._run.schedule
        rounds = range(
            math.ceil(self.step / ROUND_STEPS), math.ceil(min(until_step or math.inf, schedule.steps) / ROUND_STEPS)
        )
        on_gpu = self._device.type == "cuda"
        torch.set_float32_matmul_precision("high" if on_gpu else "highest")
        workers = min(4, (os.cpu_count() or 1) - 1) if on_gpu else 0
        loader = DataLoader(_Rounds(self._source, self._run), batch_size=None, sampler=rounds, num_workers=workers)
        saved_at, validation_rounds = time.monotonic(), math.ceil(schedule.steps / ROUND_STEPS / VALIDATIONS)
        with (
            open_curves(self._folder, self.step) as curves,
            tqdm(total=schedule.steps, initial=self.step, unit="step", mininterval=1) as progress,
        ):
            if not self.step:
                curves.add(0, "held_out", self.validate())
            for number, drawn in zip(rounds, loader, strict=True):
                losses = self._learn_round(number, drawn)
                curves.add(self.step, "training", losses)
                if (number + 1) % validation_rounds == 0 or self.step == schedule.steps:
                    curves.add(self.step, "held_out", self.validate())
                progress.set_postfix(loss=f"{losses['objective']:.3f}", refresh=False)
                progress.update(self.step - progress.n)
                if time.monotonic() - saved_at > CHECKPOINT_S:
                    curves.flush()
                    self._save()
                    saved_at = time.monotonic()
        self._save()

    @torch.no_grad()
    def validate(self) -> dict[str, float]:
        """The losses on held-out play, if there is any. They show overfitting, but say little about how a bot plays."""
        if not self._held_out:
            return {}
        self._network.eval()
        losses = [recorded_losses(self._network, batch, predict(self._network, batch)) for batch in self._held_out]
        return dict(zip(("turn", "keys"), torch.tensor(losses).mean(dim=0).tolist(), strict=True))

    def _learn_round(self, number: int, drawn: Batch) -> dict[str, float]:
        """Returns the round's mean losses. The objective adds those of a teacher or a rehearsal."""
        schedule = self._run.schedule
        torch.manual_seed(schedule.seed * 1_000_003 + number)
        self._network.train()
        clips = {name: values.to(self._device) for name, values in drawn.items()}
        losses = [
            self._learn({name: values[index::ROUND_STEPS] for name, values in clips.items()})
            for index in range(min(ROUND_STEPS, schedule.steps - self.step))
        ]
        turn, keys, objective = torch.stack(losses).mean(dim=0).tolist()
        if not math.isfinite(objective):
            raise SparringError(f"training diverged at step {self.step}; try a lower --learning-rate")
        return {"turn": turn, "keys": keys, "objective": objective}

    def _learn(self, batch: Batch) -> Tensor:
        schedule = self._run.schedule
        done = (self.step + 0.5) / schedule.steps
        for group in (group for optimiser in self._optimisers.values() for group in optimiser.param_groups):
            group["lr"] = group["peak_lr"] * min(done / WARM_UP, (1 + math.cos(math.pi * done)) / 2)
        predicted = predict(self._network, batch)
        recorded = torch.stack(recorded_losses(self._network, batch, predicted))
        loss = recorded.sum()
        if self._teacher:
            loss = torch.lerp(loss, divergence(batch, predicted, predict(self._teacher, batch)), TEACHER_SHARE)
        if self._rehearsal:
            loss = loss + self._rehearsal.loss(self._network, batch)
        self._network.zero_grad()
        torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(self._network.parameters(), 1.0)
        for optimiser in self._optimisers.values():
            optimiser.step()
        self.step += 1
        return torch.cat([recorded, loss[None]]).detach()

    def _save(self) -> None:
        complete = self.step >= self._run.schedule.steps
        checkpoint.save_checkpoint(self._folder, self.step, self._network, {} if complete else self._optimisers)


def _validation_batches(episodes: Sequence[Episode], run: Run, device: torch.device) -> list[Batch]:
    """Of the players who are trained on. Where none of them has held-out play, of the others, each as anyone."""
    usable = [episode for episode in episodes if episode.duration_s >= SHORTEST_EPISODE_S]
    if not usable:
        return []
    source = ClipSource([episode for episode in usable if episode.player in run.labels] or usable, run)
    rng, size = np.random.default_rng(0), min(VALIDATION_BATCH, run.schedule.batch * ROUND_STEPS)
    batches = [_tensors(source.draw(size, rng)) for _ in range(VALIDATION_BATCHES)]
    return [{name: values.to(device) for name, values in batch.items()} for batch in batches]


def _tensors(clips: Clips) -> Batch:
    return {name: torch.from_numpy(values) for name, values in clips._asdict().items()}
