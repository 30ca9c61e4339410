"""The last step of training a stroke model: move each new style until its bot turns as fast as its player.

Likelihood hardly teaches this. Given the last few ticks, who is playing says little about the next one, though a small
lean on every tick adds up to a faster player. So it is fitted by playing, along the direction in the style space in
which the network itself turns faster. A style that was fitted alone has its player's rate of jumping set the same way.
"""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch

from sparring.aim.bundle import Bundle, load_bundle
from sparring.aim.manifest import STYLE_WIDTH, Identity
from sparring.arrays import Array, length
from sparring.protocol.columns import BUTTONS
from sparring_models.evaluation import ghost
from sparring_models.evaluation.controllers import Served
from sparring_models.evaluation.metrics import habits
from sparring_models.evaluation.trace import Trace, whole
from sparring_models.export.bundle import export_run
from sparring_models.network import Network
from sparring_models.recordings.episode import Episode
from sparring_models.training import checkpoint

FEWEST_FIGHTS, FEWEST_PLAYERS = 15, 3
REPLAYS, ROUNDS = 300, 3
PROBE, LONGEST_MOVE = 0.6, 0.6
"""How far a style is moved to measure that direction, and at most in all, against the radius of the players."""
LEAST_RADIUS = 1.8
"""Fine-tuned players start from one style, and may still be too close together to go by."""


def fit_paces(folder: Path, episodes: Sequence[Episode]) -> list[str]:
    """Change a complete run's checkpoint. Returns the players who had enough fights, among enough others."""
    run = checkpoint.read_run(folder)
    names = [identity.name for identity in run.identities]
    known = [episode for episode in episodes if episode.player in names]
    games = [ghost.find_clips([e for e in known if e.group == group]) for group in sorted({e.group for e in known})]
    vectors: dict[str, Array] = {}
    jump_biases: dict[str, float] = {}
    for fights in games:
        everyone, counts = np.unique(fights.players, return_counts=True)
        players = [str(player) for player in everyone[counts >= FEWEST_FIGHTS]]
        if len(players) >= FEWEST_PLAYERS and run.labels.keys() & players:
            with TemporaryDirectory() as bundle:
                export_run(folder, Path(bundle), "paces", weights=False)
                exported = load_bundle(bundle)
                fitted = _fit(exported, fights, players, taught=list(run.labels))
                if run.styles_only and "jump" in run.buttons:
                    jump_biases |= {name: _fit_jumps(exported, fights, name, fitted[name]) for name in fitted}
                vectors |= fitted
    if vectors:
        network = Network(run.architecture, len(names))
        step = checkpoint.load_checkpoint(folder, network)
        for name, vector in vectors.items():
            network.identity_style.data[names.index(name)] = torch.from_numpy(vector)
        for name, bias in jump_biases.items():
            network.identity_buttons.data[names.index(name), BUTTONS.index("jump")] = bias
        checkpoint.save_checkpoint(folder, step, network, {})
    return list(vectors)


def _fit(bundle: Bundle, fights: ghost.Engagements, players: Sequence[str], taught: Sequence[str]) -> dict[str, Array]:
    """In the same fights, each bot is to be as much faster than the others as its player was in their own."""
    identities = [next(each for each in bundle.manifest.identities if each.name == name) for name in players]
    vectors = np.array([identity.style.vector for identity in identities if identity.style])
    wanted = _recorded_paces(fights, players)
    shared = whole(
        ghost.opening(fights.human).states[np.random.default_rng(0).integers(len(fights.players), size=REPLAYS)]
    )

    def played(identity: Identity, vector: Array, seed: int) -> float:
        return _log_speed(ghost.replay(_restyled(bundle, identity, vector=tuple(vector)), shared, seed))

    centre = vectors.mean(axis=0)
    radius = max(float(length(vectors - centre).mean()), LEAST_RADIUS)
    probes = PROBE * radius * np.eye(STYLE_WIDTH)
    rises = [played(identities[0], centre + probe, 0) - played(identities[0], centre - probe, 0) for probe in probes]
    slope = np.array(rises) / (2 * PROBE * radius)
    steepness, movable = max(float(np.linalg.norm(slope)), 1e-9), np.isin(players, taught)
    moves, moved = np.zeros(len(players)), vectors
    for seed in range(1, 1 + ROUNDS):
        misfit = wanted - [played(*each, seed) for each in zip(identities, moved, strict=True)]
        misfit -= np.mean(misfit if movable.all() else misfit[~movable])
        moves = (moves + movable * misfit / steepness).clip(-LONGEST_MOVE * radius, LONGEST_MOVE * radius)
        moved = vectors + np.outer(moves, slope / steepness)
    return {name: vector for name, vector in zip(players, moved, strict=True) if name in taught}


def _fit_jumps(bundle: Bundle, fights: ghost.Engagements, player: str, vector: Array) -> float:
    """The bias on the jump button at which the bot, in anyone's fights, jumps as often as the player did in theirs."""
    identity, theirs = (
        next(each for each in bundle.manifest.identities if each.name == player),
        fights.players == player,
    )
    assert identity.style
    wanted = habits(Trace(fights.human.states[theirs], fights.human.live[theirs]))["jump_per_min"]
    clips = np.random.default_rng(0).integers(len(fights.players), size=REPLAYS)
    shared, bias = Trace(fights.human.states[clips], fights.human.live[clips]), 0.0
    for seed in range(ROUNDS):
        biases = identity.style.button_bias | {"jump": bias}
        played = ghost.replay(_restyled(bundle, identity, vector=tuple(vector), button_bias=biases), shared, seed)
        bias += float(np.log((wanted + 1) / (habits(played)["jump_per_min"] + 1)))
    return bias


def _restyled(bundle: Bundle, identity: Identity, **changes: object) -> Served:
    assert identity.style
    style = identity.style.model_copy(update=changes)
    alone = {"identities": (identity.model_copy(update={"style": style}),), "random_from": ()}
    return Served(replace(bundle, manifest=bundle.manifest.model_copy(update=alone)))


def _recorded_paces(fights: ghost.Engagements, players: Sequence[str]) -> Array:
    """Each one's log speed less the mean, shrunk by the share of the differences that is the luck of the fights."""
    live = fights.human.live[:, 1:]
    speeds = (length(fights.human.turn_deg) * live).sum(axis=1) / live.sum(axis=1) + 1e-6
    theirs = [speeds[fights.players == name] for name in players]
    paces = np.log([own.mean() for own in theirs])
    luck = np.mean([own.var(ddof=1) / own.mean() ** 2 / len(own) for own in theirs])
    shrunk: Array = (paces - paces.mean()) * max(1 - luck / (paces.var(ddof=1) + 1e-12), 0)
    return shrunk


def _log_speed(trace: Trace) -> float:
    return float(np.log(length(trace.turn_deg).mean() + 1e-6))
