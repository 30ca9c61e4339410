"""Who is in the recordings: identities, skill groups and buttons."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparring.aim.bundle import load_bundle
from sparring.aim.manifest import Identity
from sparring.arrays import Array, length, wrap_deg
from sparring.errors import SparringError
from sparring.protocol import columns as c
from sparring_models.evaluation.progress import progress
from sparring_models.recordings.episode import Episode, by_player, with_trigger
from sparring_models.recordings.fingerprint import ANYONE
from sparring_models.skill import fit_skill

HIGH, LOW = Identity(name="high", skill=0.75), Identity(name="low", skill=0.3)
SCALE = "compact"
"""Every player's skill is that at which this model's default bot aims as well, whatever model is being trained."""
PACE_LIMITS = (0.7, 1.4)
ANONYMOUS = Identity(name=ANYONE, skill=HIGH.skill)


@dataclass(frozen=True)
class Player:
    name: str
    win_rate: float | None
    """Kills over kills and deaths, or None where the recordings have neither."""
    skill: float
    turn_deg_s: float | None
    """Mean speed of the view in fights."""


@dataclass(frozen=True)
class Roster:
    identities: tuple[Identity, ...]
    labels: dict[str, tuple[str, ...]]
    """The identities that each player's clips teach."""


def measure_players(episodes: Sequence[Episode]) -> list[Player]:
    players, scale = [], load_bundle(SCALE)
    for name, played in progress(by_player(episodes).items(), "measuring skills"):
        states = np.concatenate([episode.states for episode in played])
        kills, deaths = np.nansum(states[:, c.KILL]), np.nansum(states[:, c.DIED])
        win_rate, fit = float(kills / (kills + deaths)) if kills + deaths else None, fit_skill(played, scale)
        players.append(Player(name, win_rate, fit.skill if fit else HIGH.skill, _turn_speed(played)))
    return players


def aimed_shots(episodes: Sequence[Episode]) -> Array:
    """The states in which a hitscan weapon was being fired at a visible target."""
    states = np.concatenate([with_trigger(episode).states for episode in episodes])
    aiming = (states[:, c.FIRE] > 0) & (states[:, c.VISIBLE] > 0) & ~(states[:, c.PROJECTILE] > 0)
    shots: Array = states[aiming & (states[:, c.TARGET_ID] >= 0)]
    return shots


def _turn_speed(episodes: Sequence[Episode]) -> float | None:
    fighting = np.concatenate([episode.engagement[1:] >= 0 for episode in episodes])
    turns = np.concatenate([wrap_deg(np.diff(episode.states[:, c.VIEW], axis=0)) for episode in episodes])[fighting]
    seconds = np.concatenate([np.diff(episode.time_s) for episode in episodes])[fighting].sum()
    return float(length(turns).sum() / seconds) if seconds and turns.any() else None


def make_roster(episodes: Sequence[Episode], groups: bool) -> Roster:
    """An identity per player and, with `groups`, one for each group that the recordings name. The other players are
    then ranked into `high` and `low`, the better and the worse half by win rate."""
    named_groups = {episode.player: episode.group for episode in episodes}
    everyone = measure_players(episodes)
    labels: dict[str, tuple[str, ...]] = {player.name: (player.name,) for player in everyone}
    formed: list[Identity] = []
    named: list[Identity] = []
    for group in sorted({*named_groups.values()}):
        players = [player for player in everyone if named_groups[player.name] == group]
        named += _identities(players)
        rated = sorted((-player.win_rate, player.name) for player in players if player.win_rate is not None)
        if groups and group:
            formed.append(Identity(name=group, skill=HIGH.skill))
            labels |= {player.name: (player.name, group) for player in players}
        elif groups and len(rated) >= 2:
            for rank, (_, name) in enumerate(rated):
                labels[name] += (HIGH.name if rank < len(rated) / 2 else LOW.name,)
            better = statistics.mean(player.skill for player in players if HIGH.name in labels[player.name][1:])
            formed += [HIGH.model_copy(update={"skill": round(max(HIGH.skill, better), 2)}), LOW]
    if taken := labels.keys() & {group.name for group in formed}:
        raise SparringError(f"a player is named {taken.pop()!r}, as a group is: rename, or pass --no-groups")
    return Roster((*formed, *named), labels)


def _identities(players: Sequence[Player]) -> list[Identity]:
    """Paces are measured against the others of the same game. A stroke model does not use them."""
    speeds = {player.name: player.turn_deg_s for player in players if player.turn_deg_s}
    paces = {name: np.clip(speed / statistics.median(speeds.values()), *PACE_LIMITS) for name, speed in speeds.items()}
    return [Identity(name=each.name, skill=each.skill, pace=round(paces.get(each.name, 1), 3)) for each in players]


def anonymous_roster(episodes: Sequence[Episode]) -> Roster:
    """One identity for everybody, which leaves the model nothing to condition on."""
    return Roster((ANONYMOUS,), {episode.player: (ANONYMOUS.name,) for episode in episodes})
