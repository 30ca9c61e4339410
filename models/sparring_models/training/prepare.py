"""Set up a run's folder, for a new network or for fine-tuning a bundle."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load

from sparring.aim.bundle import WEIGHTS, Bundle, read_checked
from sparring.aim.manifest import Architecture, Manifest, Sampling
from sparring.errors import SparringError
from sparring.protocol.columns import BUTTONS
from sparring_models.network import Network
from sparring_models.recordings.episode import Episode
from sparring_models.recordings.fingerprint import fingerprints
from sparring_models.recordings.parquet import credit_of
from sparring_models.training import checkpoint
from sparring_models.training.clips import ClipSource
from sparring_models.training.config import STROKE_SAMPLING, VARIETIES, Run, Schedule
from sparring_models.training.holdout import divide
from sparring_models.training.presses import BY_NETWORK, all_buttons, pressed_buttons, with_presses
from sparring_models.training.roster import anonymous_roster, make_roster
from sparring_models.training.styles import with_styles

CALIBRATION_CLIPS = 96
UNPRESSED_LOGIT = -9.0


@dataclass(frozen=True)
class Request:
    """What `sparring train` was asked for."""

    shape: Architecture
    schedule: Schedule
    base: Bundle | None = None
    teacher: Bundle | None = None
    identity: bool = True
    groups: bool = True
    hold_out: Sequence[str] = ()
    styles_only: bool = False
    players: Sequence[str] = ()
    """Those to train on, if not everyone."""
    validation_share: float = 0


def prepare_run(folder: Path, episodes: Sequence[Episode], request: Request) -> None:
    """Write the run's settings and its checkpoint for step 0."""
    left_out, schedule = _players_left_out(episodes, request), request.schedule
    episodes = divide([each for each in episodes if each.player not in left_out], request.validation_share).training
    run = _settings(episodes, request, left_out)
    torch.manual_seed(schedule.seed)
    network = Network(run.architecture, len(run.identities))
    if request.base:
        _inherit(network, request.base, run)
    taught = _copy_head(network, run, request.teacher) if request.teacher else None
    clips = ClipSource(episodes, run).draw(CALIBRATION_CLIPS, np.random.default_rng(schedule.seed))
    inputs = {name: torch.from_numpy(getattr(clips, name)) for name in ("features", "intent", "identity")}

    folder.mkdir(parents=True, exist_ok=True)
    checkpoint.write_tensors(folder / checkpoint.CALIBRATION, inputs)
    if request.base:
        checkpoint.write_tensors(folder / checkpoint.BASE, network.state_dict())
    if taught:
        checkpoint.write_tensors(folder / checkpoint.TEACHER, taught)
    checkpoint.save_checkpoint(folder, 0, network, {})
    checkpoint.write_run(folder, run)


def _players_left_out(episodes: Sequence[Episode], request: Request) -> tuple[str, ...]:
    """Those who were not chosen, or are held out here or from the teacher. If only new styles are fitted, also those
    who have one."""
    everyone, chosen = {episode.player for episode in episodes}, set(request.players)
    players = {episode.player for episode in episodes if episode.split == "train"}
    if only_judged := chosen & everyone - players:
        raise SparringError(f"--player: all the play of {min(only_judged)!r} is in the validation split")
    for option, names in (("--player", chosen), ("--hold-out", set(request.hold_out))):
        if unknown := names - players:
            raise SparringError(f"{option}: {min(unknown)!r} is not one of the players to train on: {sorted(players)}")
    reasons = dict.fromkeys(request.hold_out, "is also given to --hold-out")
    if request.teacher:
        held_out = (identity.name for identity in request.teacher.manifest.identities if identity.held_out)
        reasons |= dict.fromkeys(held_out, "was held out of the teacher")
    if request.styles_only:
        if not (request.base and request.shape.styled):
            raise SparringError("--styles-only needs --from, and a model that has a style space, as `compact` has")
        styled = (identity.name for identity in request.base.manifest.identities)
        reasons |= dict.fromkeys(styled, "has a style already, which --styles-only leaves alone")
    if refused := chosen & reasons.keys():
        raise SparringError(f"--player: {min(refused)!r} {reasons[min(refused)]}")
    left_out = everyone - chosen if chosen else players & reasons.keys()
    if players <= left_out:
        raise SparringError("no player is left to train on: each is held out, or has a style already")
    return tuple(sorted(left_out))


def _settings(episodes: Sequence[Episode], request: Request, left_out: tuple[str, ...]) -> Run:
    shape, styles_only = request.shape, request.styles_only
    roster = (
        make_roster(episodes, request.groups and not styles_only) if request.identity else anonymous_roster(episodes)
    )
    roster = with_styles(roster, episodes) if shape.styled else roster
    base = request.base.manifest if request.base else None
    added = [identity.model_copy(update={"held_out": styles_only}) for identity in roster.identities]
    identities = {identity.name: identity for identity in (*(base.identities if base else ()), *added)}
    inherited = base.buttons if base else ()
    buttons = all_buttons(inherited, pressed_buttons(episodes) - set(BY_NETWORK if styles_only else ()))
    ranked = tuple(sorted({roster.labels[episode.player][0] for episode in episodes if not episode.group}))
    run = Run(
        architecture=shape,
        schedule=request.schedule,
        variety=VARIETIES[shape.output],
        sampling=base.sampling if base else STROKE_SAMPLING if shape.styled else Sampling(),
        identities=with_presses(list(identities.values()), roster.labels, episodes, inherited),
        labels=roster.labels,
        buttons=buttons,
        base_buttons=base.buttons if base else None,
        base_name=base.name if base else "",
        base_identities=tuple(identity.name for identity in base.identities) if base else (),
        styles_only=styles_only,
        validation_share=request.validation_share,
        left_out=left_out,
        random_from=base.random_from if base and (styles_only or len(ranked) < 2) else ranked,
        learned_from=fingerprints(episodes, base.learned_from if base else {}),
        credit="\n".join(
            dict.fromkeys([*(base.credit if base else "").splitlines(), *credit_of(episodes).splitlines()])
        ),
        rows=sum(len(episode.time_s) for episode in episodes),
    )
    return _as_pupil(run, request.teacher.manifest) if request.teacher else run


def _as_pupil(run: Run, teacher: Manifest) -> Run:
    """A stroke model's pupil takes over its whole style space."""
    ours, theirs = run.architecture, teacher.architecture
    if ours.output == "mse" or (theirs.output, theirs.head_width) != (ours.output, ours.head_width):
        raise SparringError("--teacher and its pupil must both be stroke or mixture models, with heads of one width")
    our_names, their_names = ([identity.name for identity in each.identities] for each in (run, teacher))
    if not ({*our_names} <= {*their_names} if ours.styled else our_names == their_names):
        raise SparringError("--teacher must have the same identities as these recordings give")
    space = {
        "buttons": teacher.buttons,
        "identities": teacher.identities,
        "random_from": teacher.random_from,
        "sampling": teacher.sampling,
    }
    return run.model_copy(update={"teacher": theirs} | (space if ours.styled else {}))


def _weights(bundle: Bundle) -> dict[str, torch.Tensor]:
    """With a row for each identity in the manifest's order, which may have been edited."""
    manifest = bundle.manifest
    if WEIGHTS not in manifest.sha256:
        raise SparringError(f"the model {manifest.name!r} has no {WEIGHTS} to learn from; `compact` has")
    weights = {name: value.float() for name, value in load(read_checked(bundle.folder, manifest, WEIGHTS)).items()}
    if manifest.architecture.styled:
        styles = [identity.style for identity in manifest.identities if identity.style]
        biases = [[style.button_bias.get(button, 0.0) for button in BUTTONS] for style in styles]
        vectors = [style.vector for style in styles]
        return weights | {"identity_style": torch.tensor(vectors), "identity_buttons": torch.tensor(biases)}
    weights.setdefault("identity_buttons", torch.zeros(len(weights["identity_token"]), len(BUTTONS)))  # in the oldest
    return weights | {name: rows[manifest.tokens] for name, rows in weights.items() if name.startswith("identity_")}


def _copy_head(network: Network, run: Run, teacher: Bundle) -> dict[str, torch.Tensor]:
    """Start from a teacher's head, so that only the transformer is left to learn. Returns all the teacher's weights."""
    taught, theirs, ours = _weights(teacher), teacher.manifest.architecture, network.shape
    copied = ("head_", "hand.", "identity_bias", "identity_buttons", "identity_style")
    head = {name: value for name, value in taught.items() if name.startswith(copied)}
    head["head_in.weight"] = torch.cat(
        [network.head_in.weight[:, : ours.width], taught["head_in.weight"][:, theirs.width :]], 1
    )
    network.load_state_dict(head, strict=False)
    return taught


def _inherit(network: Network, bundle: Bundle, run: Run) -> None:
    """Take a bundle's weights. New identities start as the mean of its own, and new buttons as never pressed."""
    manifest, weights = bundle.manifest, _weights(bundle)
    added = len(network.identity_buttons) - len(manifest.identities)
    own = ["identity_style"] if network.shape.styled else ["identity_token", "identity_bias"]
    for name in (*own, "identity_buttons"):
        weights[name] = torch.cat([weights[name], weights[name].mean(dim=0).expand(added, -1)])
    for row, button in enumerate(BUTTONS, start=-len(BUTTONS)):
        if button in run.buttons and button not in manifest.buttons:
            column = manifest.features.index(button)
            weights["embed.0.weight"][:, column] = weights["head_in.weight"][:, network.shape.width + column] = 0
            weights["head_out.weight"][row] = 0
            weights["head_out.bias"][row] = 0 if network.shape.output == "mse" else UNPRESSED_LOGIT
    network.load_state_dict(weights)
