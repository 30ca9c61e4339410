"""What `sparring train --walk` does."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from sparring import _core
from sparring.errors import SparringError
from sparring.navigation.walker.bundle import load_walker
from sparring_models.recordings.options import Logs
from sparring_models.training import curves
from sparring_models.walking import run
from sparring_models.walking.rounds import Round, read_walks
from sparring_models.walking.trainer import LOSSES, WalkTrainer


def train_walker(
    paths: Sequence[Path],
    specs: Sequence[str],
    out: Path,
    base: str | None,
    choices: dict[str, object] | None,
    device: torch.device,
    logs: Logs | None = None,
    players: Sequence[str] = (),
) -> Iterator[str]:
    """Yields its progress. With no `choices` of WalkRun's settings, it resumes."""
    if choices is not None and (out / run.SETTINGS).exists():
        raise SparringError(f"{out} already holds a run: pass --resume, or another --out")
    left_out = run.read_run(out)[0].left_out if choices is None else choices["left_out"]
    assert isinstance(left_out, list)
    start = load_walker(None if base == "walker" else Path(base)) if base and choices is not None else None
    rounds, maps, _ = read_walks(paths, specs, None, logs)
    everyone = {player for walk in rounds for player in walk.players}
    if unknown := set(left_out) - maps.keys() - everyone:
        raise SparringError(f"--hold-out: no map or player is named {min(unknown)!r}")
    if choices is not None and players:
        if unknown := {*players} - (everyone - {*left_out}):
            raise SparringError(f"--player: {min(unknown)!r} is held out, or is not one of the recorded players")
        left_out = [*left_out, *sorted(everyone - {*players, *left_out})]
        choices = choices | {"left_out": left_out}
    training = [_without(walk, left_out) for walk in rounds if walk.split == "train" and walk.map not in left_out]
    if not training:
        raise SparringError("every walk is held out or in the validation split, which is never trained on")
    if choices is not None:
        run.begin_run(out, training, start, choices)
    settings, _ = run.read_run(out)
    names = sorted({walk.map for walk in training if walk.quiet[:-1].any()})
    if new := set(names) - set(settings.maps):
        raise SparringError(f"{out} did not begin with a map named {min(new)}: resume it with the same --map")
    minutes = sum(walk.quiet.sum() for walk in training) * _core.FOOTSTEP_S / 60
    yield f"{minutes:.1f} min of walking on {', '.join(names)}, on {device}"
    yield f"players with the {run.OWN_STYLE_S} s that a style of their own takes: {len(settings.players)}"
    if choices is None:
        yield f"resuming at step {run.steps_done(out)} of {settings.steps}, with the settings that the run began with"
    yield f"curves: tensorboard --logdir {out / curves.FOLDER}"
    trainer = WalkTrainer(out, maps, device)
    trainer.train(training)
    if validation := [walk for walk in rounds if walk.split == "validation"]:
        losses = trainer.validate(validation)
        if np.isnan(losses).any():
            yield "the validation split has no walk that is long enough to measure"
        else:
            with curves.open_curves(out, settings.steps) as written:
                written.add(settings.steps, "held_out", dict(zip(LOSSES, losses, strict=True)))
            yield "validation loss of the turn, speed and swerve: {:.3f}, {:.3f}, {:.3f}".format(*losses)


def _without(walk: Round, players: Sequence[str]) -> Round:
    """They stay as company for the others."""
    return replace(walk, quiet=walk.quiet & ~np.isin(walk.players, players))
