"""The last step of training a stroke model: each new bot is made to turn as fast and jump as often as its player.

Likelihood hardly teaches this. Given the last few ticks, who is playing says little about the next one, though a small
lean on every tick adds up to a faster player. So it is fitted by replaying the player's own fights: the style moves in
the direction in which the network itself turns faster, and the jump button gets a bias.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from sparring.aim.bundle import Bundle
from sparring.aim.manifest import STYLE_WIDTH, Identity
from sparring.arrays import Array, length
from sparring.protocol import columns as c
from sparring_models import replays
from sparring_models.evaluation.progress import progress
from sparring_models.evaluation.trace import Trace
from sparring_models.network import Network
from sparring_models.recordings.episode import Episode, by_player
from sparring_models.training import checkpoint
from sparring_models.training.playable import playable

FEWEST_FIGHTS = 15
REPLAYS, PROBE_REPLAYS, ROUNDS = 150, 30, 3
PROBE, LONGEST_MOVE = 1.1, 1.1
"""How far a style is moved to measure that direction, and at most in all. Players lie about 2 from their mean."""
PACE_SPREAD = 0.1
"""How far a bot's speed is expected to be from its player's before this, in log units. The luck of a few fights can
be more, and is then not followed."""
PRIOR_JUMPS = 3
"""Added to both counts, for the same reason."""
LEAST_TRAINING = 0.002
"""In steps times learning rate. A run with less is a trial, which has learned no style to refine."""


def fit_paces(folder: Path, episodes: Sequence[Episode]) -> list[str]:
    """Change a complete run's checkpoint, once. Returns the players who had enough fights."""
    run = checkpoint.read_run(folder)
    trained = run.schedule.steps * run.schedule.learning_rate >= LEAST_TRAINING
    if run.paced or run.teacher or not (run.architecture.styled and trained):
        return []
    found = {player: replays.find_fights(theirs, REPLAYS) for player, theirs in by_player(episodes).items()}
    fights = {
        player: theirs
        for player, theirs in found.items()
        if theirs and theirs.count >= FEWEST_FIGHTS and player in run.labels[player]
    }
    if not fights:
        return []
    network = Network(run.architecture, len(run.identities))
    step = checkpoint.load_checkpoint(folder, network)
    bundle, names = playable(folder, checkpoint.CHECKPOINT), [identity.name for identity in run.identities]
    for player, theirs in progress(fights.items(), "fitting paces"):
        row = names.index(player)
        vector, jump_bias = _fit(bundle, bundle.manifest.identities[row], theirs)
        network.identity_style.data[row] = torch.from_numpy(vector)
        network.identity_buttons.data[row, c.BUTTONS.index("jump")] = jump_bias
    checkpoint.save_checkpoint(folder, step, network, {})
    checkpoint.write_run(folder, run.model_copy(update={"paced": True}))
    return list(fights)


def _fit(bundle: Bundle, identity: Identity, fights: replays.Fights) -> tuple[Array, float]:
    """The style's vector, and its bias on the jump button."""
    assert identity.style
    start, biases = np.array(identity.style.vector), identity.style.button_bias
    slope = _slope(bundle, identity, fights.about(PROBE_REPLAYS).opening())
    steepness = max(float(np.linalg.norm(slope)), 1e-9)
    again = fights.repeated(-(-REPLAYS // len(fights)))
    has_jumps = "jump" in bundle.manifest.buttons and np.isfinite(fights.human.states[..., c.JUMP]).all()
    vector, move, jump_bias, wanted = start, 0.0, biases.get("jump", 0.0), None
    for seed in range(ROUNDS):
        bot = replays.alone(bundle, identity, vector=tuple(vector), button_bias=biases | {"jump": jump_bias})
        played = again.replayed(bot, seed)
        wanted = _wanted_log_speed(again, played) if wanted is None else wanted
        move = np.clip(move + (wanted - _log_speed(played)) / steepness, -LONGEST_MOVE, LONGEST_MOVE)
        vector = start + move * slope / steepness
        if has_jumps:
            theirs, ours = (_jumps(trace) * len(fights) / len(again) for trace in (again.human, played))
            jump_bias += float(np.log((theirs + PRIOR_JUMPS) / (ours + PRIOR_JUMPS)))
    return vector, jump_bias


def _slope(bundle: Bundle, identity: Identity, fights: replays.Fights) -> Array:
    """(STYLE_WIDTH,) how the logarithm of the bot's speed rises with each number of its style."""
    assert identity.style
    vector = np.array(identity.style.vector)

    def speed(probe: Array) -> float:
        return _log_speed(fights.replayed(replays.alone(bundle, identity, vector=tuple(vector + probe)), 0))

    return np.array([speed(probe) - speed(-probe) for probe in PROBE * np.eye(STYLE_WIDTH)]) / (2 * PROBE)


def _wanted_log_speed(fights: replays.Fights, played: Trace) -> float:
    """The person's, drawn toward the bot's by as much as the difference may be the luck of the fights."""
    theirs, ours = (replays.by_fight(fights.fight, _turned_deg(trace)) + 1e-6 for trace in (fights.human, played))
    draws = replays.resample(fights.count)
    luck = np.log(draws @ theirs / (draws @ ours)).var()
    trust = PACE_SPREAD**2 / (PACE_SPREAD**2 + luck)
    return float(trust * _log_speed(fights.human) + (1 - trust) * _log_speed(played))


def _turned_deg(trace: Trace) -> Array:
    return np.asarray((length(trace.turn_deg) * trace.live[:, 1:]).sum(axis=1))


def _log_speed(trace: Trace) -> float:
    return float(np.log(_turned_deg(trace).sum() / trace.live.sum() + 1e-6))


def _jumps(trace: Trace) -> int:
    """A replay's first tick has no key down, so its second does not count."""
    held = trace.states[:, 1:, c.JUMP] > 0
    return int((held[:, 1:] & ~held[:, :-1] & trace.live[:, 2:]).sum())
