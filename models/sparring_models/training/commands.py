"""What `sparring train` does, for a model that aims."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import torch

from sparring.errors import SparringError
from sparring_models.paces import fit_paces
from sparring_models.recordings.episode import Episode, by_player
from sparring_models.training import checkpoint, curves, verdict
from sparring_models.training.config import Run
from sparring_models.training.holdout import Divided, divide
from sparring_models.training.prepare import Request, prepare_run
from sparring_models.training.trainer import Trainer

ENOUGH_FIGHTING_MIN = 1
"""docs/training.md has the measurement."""


def train_model(
    folder: Path, episodes: Sequence[Episode], request: Request | None, device: torch.device
) -> Iterator[str]:
    """Yields its progress. With no request, it resumes."""
    if all(episode.split == "validation" for episode in episodes):
        raise SparringError("every episode is in the validation split, which is never trained on")
    if request:
        prepare_run(folder, episodes, request)
    run = checkpoint.read_run(folder)
    play = divide([episode for episode in episodes if episode.player not in run.left_out], run.validation_share)
    trainer = Trainer(folder, play.training, device, play.held_out)
    yield f"{_minutes(play.training):.1f} min of play, on {device}"
    yield from _players(run, play)
    yield f"identities: {[identity.name for identity in run.identities]}\nbuttons: {', '.join(run.buttons)}"
    yield f"curves: tensorboard --logdir {folder / curves.FOLDER}"
    trainer.train()
    if losses := trainer.validate():
        yield f"validation loss of the turn: {losses['turn']:.3f}"
    if trainer.step < run.schedule.steps:
        return
    if paced := fit_paces(folder, play.training):
        yield f"fitted how fast these turn: {paced}"
    if run.base_buttons is not None:
        yield from verdict.judge_run(folder, *play).lines()
        yield f"saved in {folder / verdict.FILE}"


def _players(run: Run, play: Divided) -> Iterator[str]:
    skills, aside = {identity.name: identity.skill for identity in run.identities}, by_player(play.held_out)
    for player, theirs in by_player(play.training).items():
        fighting_min = sum((episode.engagement >= 0).sum() * episode.tick_s for episode in theirs) / 60
        yield (
            f"  {player!r}: {_minutes(theirs):.1f} min to learn from, {fighting_min:.1f} of them in fights; "
            f"{_minutes(aside.get(player, [])):.1f} held out"
            + (f"; skill {skills[player]}" if player in skills else "")
        )
        if player in skills and fighting_min < ENOUGH_FIGHTING_MIN:
            yield (
                f"  warning: {player!r} has too little play for a bot like them. "
                f"Record enough to leave {ENOUGH_FIGHTING_MIN:g} min of fights to learn from"
            )


def _minutes(episodes: Sequence[Episode]) -> float:
    return sum(episode.duration_s for episode in episodes) / 60
