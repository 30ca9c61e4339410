"""A stroke model's identities: what is measured of each before training, and what is learned of each by the end."""

from collections.abc import Sequence

import numpy as np
import torch

from sparring.aim.controls import LIFTS
from sparring.aim.manifest import Identity, Style
from sparring.arrays import length
from sparring.protocol import columns as c
from sparring_models.evaluation.trace import aim_error_deg
from sparring_models.network import Network
from sparring_models.recordings import mouse
from sparring_models.recordings.episode import Episode, by_player
from sparring_models.training.config import STROKE_SAMPLING
from sparring_models.training.roster import Roster, aimed_shots

USUAL_ERROR_HEIGHTS = (0.57, 0.29)
"""The QuakeWorld players' median yaw and pitch error while firing. The manifest's `sampling` is set for them."""
USUAL_SKILL = 0.5
"""At which a bot aims as well as they do."""
LOOSENESS_LIMITS = (0.1, 1.5)
HEAD_LIFT = LIFTS["head"][0]
HEAD_PITCH_SHARE = 0.6
"""A recorded error from the head is swollen by crouching and by shots at the body, so it is held to this share of the
yaw's looseness. Otherwise bots settle on the chest."""


def with_styles(roster: Roster, episodes: Sequence[Episode]) -> Roster:
    """Each player's clips now teach only their own identity, and a group is the list of its members."""
    own = {player: names[0] for player, names in roster.labels.items()}
    mice = {player: _usual_mouse(theirs) for player, theirs in by_player(episodes).items()}
    identities = []
    for identity in roster.identities:
        theirs = [episode for episode in episodes if identity.name in roster.labels[episode.player]]
        members = tuple(player for player, names in roster.labels.items() if identity.name in names[1:])
        # A mouse says nothing of skill, so a group's bots may have that of any player of its game.
        owners = [each for each in episodes if each.group == theirs[0].group] if members else theirs
        looseness, lift = _aim(owners)
        # Only a group that the recordings name, such as `tactical`, has a skill scale of its own.
        if identity.name != theirs[0].group:
            looseness = (1.0, _pitch_looseness(looseness[1], _skill_of(roster, owners)))
        style = Style(mice=tuple(mice[player] for player in by_player(owners)), looseness=looseness, lift=lift)
        identities.append(identity.model_copy(update={"style": style, "members": members, "pace": 1.0}))
    return Roster(tuple(identities), {player: (name,) for player, name in own.items()})


def _skill_of(roster: Roster, episodes: Sequence[Episode]) -> float:
    """The median of these players'."""
    players = {episode.player for episode in episodes}
    return float(np.median([identity.skill for identity in roster.identities if identity.name in players]))


def _pitch_looseness(measured: float, skill: float) -> float:
    """Skill is fitted to the yaw, and tightens the pitch too. This is the part of the measured error that it leaves."""
    by_skill = np.log(STROKE_SAMPLING.pitch_deg)
    usual, own = np.interp([USUAL_SKILL, skill], np.linspace(0, 1, len(by_skill)), by_skill)
    return round(float(np.clip(measured * np.exp(usual - own), *LOOSENESS_LIMITS)), 2)


def _usual_mouse(episodes: Sequence[Episode]) -> tuple[float, float]:
    counts = mouse.counts_deg(episodes).repeat([len(episode.time_s) for episode in episodes], axis=0)
    yaw, pitch = np.percentile(counts, 50, axis=0, method="lower").round(4).tolist()
    return yaw, pitch


def _aim(episodes: Sequence[Episode]) -> tuple[tuple[float, float], float]:
    """How loosely these players aim, and whether at the head or at the centre."""
    shots = aimed_shots(episodes)
    shots = shots[length(c.sent_or(shots[:, c.RECOIL], 0.0)) < 0.1]
    if not len(shots):
        return (1.0, 1.0), 0.0
    height_m = c.sent_or(shots[:, c.TARGET_HEIGHT], c.DEFAULT_HEIGHT_M)
    height_deg = np.degrees(2 * np.arctan2(height_m / 2, length(shots[:, c.TARGET] - shots[:, c.EYE])))
    heights = aim_error_deg(shots) / height_deg[:, None]
    lift = HEAD_LIFT if np.median(-heights[:, 1]) > HEAD_LIFT / 2 else 0.0
    yaw, pitch = (np.median(np.abs(heights + np.array([0, lift])), axis=0) / USUAL_ERROR_HEIGHTS).clip(
        *LOOSENESS_LIMITS
    )
    return (round(yaw, 2), round(min(pitch, HEAD_PITCH_SHARE * yaw) if lift else pitch, 2)), lift


@torch.no_grad()
def learned_identities(network: Network, identities: Sequence[Identity]) -> tuple[Identity, ...]:
    """With the network's styles. A group's is its members' mean, which the network is given too."""
    names = [identity.name for identity in identities]
    learned = []
    for row, identity in enumerate(identities):
        rows = [names.index(name) for name in identity.members] or [row]
        for table in (network.identity_style, network.identity_buttons):
            table[row] = table[rows].mean(dim=0).round(decimals=4)
        bias = dict(zip(c.BUTTONS, network.identity_buttons[row].tolist(), strict=True))
        update = {
            "vector": tuple(round(value, 4) for value in network.identity_style[row].tolist()),
            "button_bias": {button: round(value, 4) for button, value in bias.items() if value},
        }
        assert identity.style
        learned.append(identity.model_copy(update={"style": identity.style.model_copy(update=update)}))
    return tuple(learned)
