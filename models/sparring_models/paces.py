"""The last step of training a stroke model: each new bot is made to turn, jump and miss as its player does.

Likelihood hardly teaches this. Given the last few ticks, who is playing says little about the next one, though a small
lean on every tick adds up to a faster player. So it is fitted by replaying the player's own fights: the style moves in
the direction in which the network itself turns faster, and the jump button gets a bias. A player's skill was
fitted with another bot, so if their own plainly aims better or worse than they do, its looseness makes up for that.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from sparring.aim.bundle import Bundle
from sparring.aim.manifest import STYLE_WIDTH, Identity, Style
from sparring.arrays import Array, length
from sparring.protocol import columns as c
from sparring_models import replays
from sparring_models.evaluation.progress import progress
from sparring_models.evaluation.trace import Trace
from sparring_models.network import Network
from sparring_models.recordings.episode import Episode, by_player
from sparring_models.skill import log_error_ratio
from sparring_models.training import checkpoint
from sparring_models.training.playable import playable

FEWEST_FIGHTS = 15
REPLAYS, PROBE_REPLAYS, ROUNDS = 150, 150, 3
PROBE, LONGEST_MOVE = 1.1, 1.1
"""How far a style is moved to measure that direction, and at most in all. Players lie about 2 from their mean."""
PACE_SPREAD = 0.1
"""How far a bot's speed is expected to be from its player's before this, in log units. The luck of a few fights can
be more, and is then not followed."""
PRIOR_JUMPS = 3
"""Added to both counts, for the same reason."""
ERROR_EXPONENT, LOOSENESS_LIMITS = 0.5, (0.5, 2.0)
"""A bot's error grows about as its looseness to this power."""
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
    bundle, identities = playable(folder, checkpoint.CHECKPOINT), list(run.identities)
    rows = {identity.name: row for row, identity in enumerate(identities)}
    slope = _slope(bundle, bundle.manifest.identities[rows[min(fights)]], episodes)
    for player, theirs in progress(fights.items(), "fitting paces"):
        row = rows[player]
        style = _fit(bundle, bundle.manifest.identities[row], theirs, slope)
        network.identity_style.data[row] = torch.tensor(style.vector)
        network.identity_buttons.data[row, c.BUTTONS.index("jump")] = style.button_bias["jump"]
        identities[row] = identities[row].model_copy(update={"style": style})
    checkpoint.save_checkpoint(folder, step, network, {})
    checkpoint.write_run(folder, run.model_copy(update={"identities": tuple(identities), "paced": True}))
    return list(fights)


def _fit(bundle: Bundle, identity: Identity, fights: replays.Fights, slope: Array) -> Style:
    assert identity.style
    style, start = identity.style, np.array(identity.style.vector)
    steepness, move = max(float(np.linalg.norm(slope)), 1e-9), 0.0
    again = fights.repeated(-(-REPLAYS // len(fights)))
    for seed in range(ROUNDS):
        played = again.replayed(replays.alone(bundle, identity, **dict(style)), seed)
        if seed == 0:
            wanted = _wanted_log_speed(again, played)
        move = np.clip(move + (wanted - _log_speed(played)) / steepness, -LONGEST_MOVE, LONGEST_MOVE)
        jump_bias = style.button_bias.get("jump", 0.0) + _jump_change(again, played, len(again) // len(fights))
        changes = {
            "vector": tuple((start + move * slope / steepness).tolist()),
            "button_bias": style.button_bias | {"jump": jump_bias if "jump" in bundle.manifest.buttons else 0.0},
            "looseness": (_yaw_looseness(style.looseness[0], again, played), style.looseness[1]),
        }
        style = style.model_copy(update=changes)
    return style


def _jump_change(fights: replays.Fights, played: Trace, times: int) -> float:
    if np.isnan(fights.human.states[..., c.JUMP]).any():
        return 0.0
    theirs, ours = (_jumps(trace) / times + PRIOR_JUMPS for trace in (fights.human, played))
    return float(np.log(theirs / ours))


def _yaw_looseness(looseness: float, fights: replays.Fights, played: Trace) -> float:
    ratios = log_error_ratio(fights, played)
    low, high = replays.interval_95(ratios[1:], fights.count)
    if low <= 0 <= high:
        return looseness
    return round(float(np.clip(looseness * np.exp(ratios[0] / ERROR_EXPONENT), *LOOSENESS_LIMITS)), 2)


def _slope(bundle: Bundle, identity: Identity, episodes: Sequence[Episode]) -> Array:
    """(STYLE_WIDTH,) how the logarithm of a bot's speed rises with each number of its style. It belongs to the network,
    so it is measured once, in anyone's fights."""
    found = replays.find_fights(episodes, PROBE_REPLAYS)
    assert identity.style
    assert found
    vector, fights = np.array(identity.style.vector), found.about(PROBE_REPLAYS)

    def speed(probe: Array) -> float:
        return _log_speed(fights.replayed(replays.alone(bundle, identity, vector=tuple(vector + probe)), 0))

    return np.array([(speed(probe) - speed(-probe)) / (2 * PROBE) for probe in PROBE * np.eye(STYLE_WIDTH)])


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
