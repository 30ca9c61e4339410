"""Set up a run's folder, for a new network or for fine-tuning a bundle."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load

from sparring.aim.bundle import WEIGHTS, Bundle, read_checked
from sparring.aim.manifest import Architecture, Sampling
from sparring.errors import SparringError
from sparring.protocol.columns import BUTTONS
from sparring_models.network import Network
from sparring_models.recordings.episode import Episode
from sparring_models.recordings.parquet import credit_of
from sparring_models.training import checkpoint
from sparring_models.training.clips import ClipSource
from sparring_models.training.config import PLAIN, Run, Schedule, Variety
from sparring_models.training.roster import Roster, recorded_buttons

CALIBRATION_CLIPS = 96
UNPRESSED_LOGIT = -9.0


def prepare_run(
    folder: Path,
    episodes: Sequence[Episode],
    start: Architecture | Bundle,
    roster: Roster,
    schedule: Schedule,
    teacher: Bundle | None = None,
) -> None:
    """Write the run's settings and its checkpoint for step 0. `episodes` are those to train on."""
    base = start.manifest if isinstance(start, Bundle) else None
    shape = start.manifest.architecture if isinstance(start, Bundle) else start
    identities = {identity.name: identity for identity in (*(base.identities if base else ()), *roster.identities)}
    buttons = recorded_buttons(episodes) | set(base.buttons if base else ())
    run = Run(
        architecture=shape,
        schedule=schedule,
        variety=PLAIN if shape.output == "mse" else Variety(),
        sampling=base.sampling if base else Sampling(),
        identities=tuple(identities.values()),
        labels=roster.labels,
        buttons=tuple(button for button in BUTTONS if button in buttons),
        base_buttons=base.buttons if base else None,
        teacher=teacher.manifest.architecture if teacher else None,
        credit="\n".join(filter(None, dict.fromkeys([base.credit if base else "", credit_of(episodes)]))),
        rows=sum(len(episode.time_s) for episode in episodes),
    )
    torch.manual_seed(schedule.seed)
    network = Network(shape, len(identities))
    if isinstance(start, Bundle):
        _inherit(network, start)
    taught = _copy_head(network, run, teacher) if teacher else None
    clips = ClipSource(episodes, run).draw(CALIBRATION_CLIPS, np.random.default_rng(schedule.seed))
    inputs = {name: torch.from_numpy(getattr(clips, name)) for name in ("features", "intent", "identity")}

    folder.mkdir(parents=True, exist_ok=True)
    checkpoint.write_tensors(folder / checkpoint.CALIBRATION, inputs)
    if base:
        checkpoint.write_tensors(folder / checkpoint.BASE, network.state_dict())
    if taught:
        checkpoint.write_tensors(folder / checkpoint.TEACHER, taught)
    checkpoint.save_checkpoint(folder, 0, network, None)
    (folder / checkpoint.SETTINGS).write_text(run.model_dump_json(indent=2), encoding="utf-8")


def _weights(bundle: Bundle) -> dict[str, torch.Tensor]:
    if WEIGHTS not in bundle.manifest.sha256:
        raise SparringError(f"the model {bundle.manifest.name!r} has no {WEIGHTS} to learn from; `compact` has")
    return {name: value.float() for name, value in load(read_checked(bundle.folder, bundle.manifest, WEIGHTS)).items()}


def _copy_head(network: Network, run: Run, teacher: Bundle) -> dict[str, torch.Tensor]:
    """Start from a teacher's head, so that only the transformer is left to learn. Returns all the teacher's weights."""
    taught, theirs, ours = _weights(teacher), teacher.manifest.architecture, network.shape
    if [each.name for each in teacher.manifest.identities] != [each.name for each in run.identities]:
        raise SparringError("--teacher must have the same identities as these recordings give")
    if (theirs.output, ours.output, theirs.head_width) != ("mixture", "mixture", ours.head_width):
        raise SparringError("--teacher and its pupil must both be mixture models, with heads of one width")
    head = {name: value for name, value in taught.items() if name.startswith(("head_", "identity_b"))}
    head["head_in.weight"] = torch.cat(
        [network.head_in.weight[:, : ours.width], taught["head_in.weight"][:, theirs.width :]], 1
    )
    network.load_state_dict(head, strict=False)
    return taught


def _inherit(network: Network, bundle: Bundle) -> None:
    """Take a bundle's weights. New identities start as the mean of its own, and new buttons as never pressed."""
    manifest, weights = bundle.manifest, _weights(bundle)
    added = len(network.identity_token) - len(manifest.identities)
    for name in ("identity_token", "identity_bias", "identity_buttons"):
        weights[name] = torch.cat([weights[name], weights[name].mean(dim=0).expand(added, -1)])
    for row, button in enumerate(BUTTONS, start=-len(BUTTONS)):
        if button not in manifest.buttons:
            column = manifest.features.index(button)
            weights["embed.0.weight"][:, column] = weights["head_in.weight"][:, network.shape.width + column] = 0
            weights["head_out.weight"][row] = 0
            weights["head_out.bias"][row] = UNPRESSED_LOGIT if network.shape.output == "mixture" else 0
    network.load_state_dict(weights)
