"""Who is in the recordings: identities, skill groups and buttons."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sparring.aim.manifest import Identity
from sparring.arrays import Array, bearing_deg, length, wrap_deg
from sparring.errors import SparringError
from sparring.protocol import columns as c
from sparring_models.recordings.episode import Episode, by_player, with_trigger

HIGH, LOW = Identity(name="high", skill=0.75), Identity(name="low", skill=0.3)
PACE_LIMITS = (0.7, 1.4)
ANONYMOUS = Identity(name="anyone", skill=HIGH.skill)


@dataclass(frozen=True)
class Player:
    name: str
    win_rate: float | None
    """Kills over kills and deaths, or None where the recordings have neither."""
    error_deg: float | None
    """Median yaw error while firing a hitscan weapon at a visible target."""
    turn_deg_s: float | None
    """Mean speed of the view in fights."""


@dataclass(frozen=True)
class Roster:
    identities: tuple[Identity, ...]
    labels: dict[str, tuple[str, ...]]
    """The identities that each player's clips teach."""


def measure_players(episodes: Sequence[Episode]) -> list[Player]:
    players = []
    for name, played in by_player(episodes).items():
        states = np.concatenate([episode.states for episode in played])
        kills, deaths = np.nansum(states[:, c.KILL]), np.nansum(states[:, c.DIED])
        shots = aimed_shots(played)
        errors = np.abs(wrap_deg(bearing_deg(shots[:, c.TARGET] - shots[:, c.EYE])[:, 0] - shots[:, c.YAW]))
        win_rate = float(kills / (kills + deaths)) if kills + deaths else None
        players.append(Player(name, win_rate, float(np.median(errors)) if len(errors) else None, _turn_speed(played)))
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
            formed += [HIGH, LOW]
            for rank, (_, name) in enumerate(rated):
                labels[name] += (HIGH.name if rank < len(rated) / 2 else LOW.name,)
    if taken := labels.keys() & {group.name for group in formed}:
        raise SparringError(f"a player is named {taken.pop()!r}, as a group is: rename, or pass --no-groups")
    return Roster((*formed, *named), labels)


def _identities(players: Sequence[Player]) -> list[Identity]:
    """Skills and paces are measured against the others of the same game."""
    aimed = sorted((player.error_deg, player.name) for player in players if player.error_deg is not None)
    skills = dict(zip((name for _, name in aimed), np.linspace(HIGH.skill, 0.5, len(aimed)), strict=True))
    speeds = {player.name: player.turn_deg_s for player in players if player.turn_deg_s}
    paces = {name: np.clip(speed / statistics.median(speeds.values()), *PACE_LIMITS) for name, speed in speeds.items()}
    return [
        Identity(name=name, skill=round(skills.get(name, HIGH.skill), 2), pace=round(paces.get(name, 1), 3))
        for name in (player.name for player in players)
    ]


def anonymous_roster(episodes: Sequence[Episode]) -> Roster:
    """One identity for everybody, which leaves the model nothing to condition on."""
    return Roster((ANONYMOUS,), {episode.player: (ANONYMOUS.name,) for episode in episodes})


def recorded_buttons(episodes: Sequence[Episode]) -> set[c.Button]:
    pressed = np.any([(episode.states[:, c.HELD] > 0).any(axis=0) for episode in episodes], axis=0)
    return {"fire", *(button for button, seen in zip(c.BUTTONS, pressed, strict=True) if seen)}
