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
from sparring_models.training.clips import Clips, ClipSource
from sparring_models.training.config import Run
from sparring_models.training.guides import Rehearsal, load_teacher
from sparring_models.training.objective import Batch, divergence, predict, recorded_losses
from sparring_models.training.optimisers import make_optimisers

ROUND_STEPS = 10
"""Clips are drawn for this many steps at once, from a seed that depends only on the round, so a resume is exact."""
CHECKPOINT_S = 30
WARM_UP = 0.05
VALIDATION_CLIPS = 512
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

    def __init__(self, folder: Path, episodes: Sequence[Episode], device: torch.device) -> None:
        self._folder, self._run = folder, checkpoint.read_run(folder)
        run = self._run
        if run.rows != sum(len(episode.time_s) for episode in episodes):
            raise SparringError(f"{folder} was started on other recordings; resume it with the same ones")
        self._source = ClipSource(episodes, run)
        self._device = device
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
        saved_at = time.monotonic()
        self._network.train()
        with tqdm(total=schedule.steps, initial=self.step, unit="step", mininterval=1) as progress:
            for number, drawn in zip(rounds, loader, strict=True):
                torch.manual_seed(schedule.seed * 1_000_003 + number)
                clips = {name: values.to(self._device) for name, values in drawn.items()}
                steps = min(ROUND_STEPS, schedule.steps - self.step)
                losses = [
                    self._learn({name: values[index::ROUND_STEPS] for name, values in clips.items()})
                    for index in range(steps)
                ]
                loss = torch.stack(losses).mean().item()
                if not math.isfinite(loss):
                    raise SparringError(f"training diverged at step {self.step}; try a lower --learning-rate")
                progress.set_postfix(loss=f"{loss:.3f}", refresh=False)
                progress.update(steps)
                if time.monotonic() - saved_at > CHECKPOINT_S:
                    self._save()
                    saved_at = time.monotonic()
        self._save()

    def validate(self, episodes: Sequence[Episode]) -> float:
        """The turn's loss on held-out episodes. It shows overfitting, but says little about play."""
        clips = _tensors(ClipSource(episodes, self._run).draw(VALIDATION_CLIPS, np.random.default_rng(0)))
        batches = [{name: values[part::8].to(self._device) for name, values in clips.items()} for part in range(8)]
        self._network.eval()
        with torch.no_grad():
            losses = [recorded_losses(self._network, batch, predict(self._network, batch))[0] for batch in batches]
        return torch.stack(losses).mean().item()

    def _learn(self, batch: Batch) -> Tensor:
        schedule = self._run.schedule
        done = (self.step + 0.5) / schedule.steps
        for group in (group for optimiser in self._optimisers.values() for group in optimiser.param_groups):
            group["lr"] = group["peak_lr"] * min(done / WARM_UP, (1 + math.cos(math.pi * done)) / 2)
        predicted = predict(self._network, batch)
        loss = torch.stack(recorded_losses(self._network, batch, predicted)).sum()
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
        return loss.detach()

    def _save(self) -> None:
        complete = self.step >= self._run.schedule.steps
        checkpoint.save_checkpoint(self._folder, self.step, self._network, {} if complete else self._optimisers)


def _tensors(clips: Clips) -> Batch:
    return {name: torch.from_numpy(values) for name, values in clips._asdict().items()}
