"""The `skill` at which a bot aims as well as a person, found by replaying the person's fights at each skill."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from sparring.aim.bundle import Bundle
from sparring.aim.styles import Styles
from sparring.arrays import Array
from sparring.errors import SparringError
from sparring.protocol import columns as c
from sparring.protocol.messages import Controls
from sparring_models import replays
from sparring_models.evaluation.controllers import Served
from sparring_models.evaluation.trace import Trace
from sparring_models.recordings.episode import Episode, by_player

SKILLS = (0.0, 0.25, 0.5, 0.75, 0.87, 1.0)
MOST_CLIPS, FEWEST_REPLAYS, MOST_TIMES = 200, 40, 8
SETTLING_S = 0.5
"""A bot starts where the person was looking, so its first moments are not its own."""
LEAST_HITSCAN_S = 3
_LOG_EDGES = np.linspace(np.log(0.002), np.log(180.001), 161)
"""Errors are counted in bins, so that the median of any draw of fights is quick to find."""


@dataclass(frozen=True)
class SkillFit:
    skill: float
    interval_95: tuple[float, float] | None
    fights: int
    error_deg: float
    """The person's median yaw error at a visible target."""
    ends_deg: tuple[float, float]
    """The bot's in the same fights, at skill 0 and at skill 1."""

    @property
    def beyond(self) -> Literal["worse", "better"] | None:
        """Whether the person is off an end of the scale."""
        return "worse" if self.error_deg > self.ends_deg[0] else "better" if self.error_deg < self.ends_deg[1] else None


def fit_skill(episodes: Sequence[Episode], bundle: Bundle, identity: str | None = None) -> SkillFit | None:
    """For one person's play. None if they have no fight with a target in sight."""
    fights = replays.find_fights(episodes, MOST_CLIPS)
    if not fights or not (judged := _judged_ticks(fights)).any():
        return None
    clips = np.flatnonzero(judged.any(axis=1))
    fights, judged = fights[clips], judged[clips]
    times = min(-(-FEWEST_REPLAYS // len(fights)), MOST_TIMES)
    again = fights.repeated(times)
    errors = [_count_errors(fights.human, judged, fights.fight)]
    for skill in SKILLS:
        played = again.replayed(Served(bundle, Controls(identity=identity, skill=skill)), 0)
        errors.append(_count_errors(played, np.tile(judged, (times, 1)), again.fight))

    person, *by_skill = map(_log_medians, errors)
    bots = np.minimum.accumulate(by_skill).T
    skills = np.array([np.interp(-own, -theirs, SKILLS) for own, theirs in zip(person, bots, strict=True)])
    return SkillFit(
        skill=round(float(skills[0]), 2),
        interval_95=replays.interval_95(skills[1:], fights.count) if fights.count >= replays.FEWEST_FIGHTS else None,
        fights=fights.count,
        error_deg=float(np.exp(person[0])),
        ends_deg=(float(np.exp(bots[0, 0])), float(np.exp(bots[0, -1]))),
    )


def log_error_ratio(fights: replays.Fights, played: Trace) -> Array:
    """(1 + RESAMPLES,) of the person's error to a bot's: in these fights, and then in each draw of them."""
    judged = _judged_ticks(fights)
    person, bot = (_log_medians(_count_errors(trace, judged, fights.fight)) for trace in (fights.human, played))
    return np.asarray(person - bot)


def describe_skills(
    episodes: Sequence[Episode], players: Sequence[str], bundle: Bundle, identity: str
) -> Iterator[str]:
    """A line for each of these players, or for everyone."""
    everyone, model = by_player(episodes), bundle.manifest
    Styles(model).check(identity)
    if model.architecture.output == "mse":
        raise SparringError(f"the model {model.name} regresses its turns, so its skill does not change how it aims")
    if unknown := {*players} - everyone.keys():
        raise SparringError(f"--player: {min(unknown)!r} is not one of the recorded players: {[*everyone]}")
    yield f"The skill at which {model.name}, as {identity!r}, aims as well as each player in their own fights:"
    fitted = False
    for player in dict.fromkeys(players or everyone):
        fit = fit_skill(everyone[player], bundle, identity)
        fitted |= fit is not None
        yield f"  {player!r}: {_in_words(fit) if fit else 'cannot tell, with no fight to replay'}"
    if not fitted:
        raise SparringError(f"no fight has a shot fired and a visible target, and lasts {replays.SHORTEST_S} s")


def _in_words(fit: SkillFit) -> str:
    interval = "too few for an interval"
    if fit.interval_95:
        interval = "95% interval {:.2f} to {:.2f}".format(*fit.interval_95)
    words = f"skill {fit.skill:.2f} ({fit.fights} fights, {interval}), for an error of {fit.error_deg:.2f} degrees"
    if fit.beyond:
        end_deg = fit.ends_deg[fit.beyond == "better"]
        words += f". Off the scale: the player aims {fit.beyond} than the bot's {end_deg:.2f} at skill {fit.skill:g}"
    return words


def _judged_ticks(fights: replays.Fights) -> Array:
    """(clips, ticks) with the target in sight. Projectiles are aimed off it, so they are a last resort."""
    human = fights.human
    seen: Array = human.visible & (np.arange(human.live.shape[1]) * fights.tick_s[:, None] >= SETTLING_S)
    hitscan: Array = seen & ~(human.states[..., c.PROJECTILE] > 0)
    return hitscan if hitscan.sum(axis=1) @ fights.tick_s >= LEAST_HITSCAN_S else seen


def _count_errors(trace: Trace, judged: Array, fight: Array) -> Array:
    """(fights, bins)"""
    logs = np.log(np.abs(trace.error_deg[..., 0]).clip(np.exp(_LOG_EDGES[0]) * 1.001))
    counts = [np.histogram(clip[ticks], _LOG_EDGES)[0] for clip, ticks in zip(logs, judged, strict=True)]
    return replays.by_fight(fight, np.array(counts))


def _log_medians(by_fight: Array) -> Array:
    """(1 + RESAMPLES,) of all the fights, and then of each draw of them. Each bin is taken to be evenly filled."""
    counts = np.vstack([np.ones(len(by_fight)), replays.resample(len(by_fight))]) @ by_fight
    below = np.cumsum(counts, axis=1) - counts
    filled = ((counts.sum(axis=1, keepdims=True) / 2 - below) / np.maximum(counts, 1e-9)).clip(0, 1)
    median: Array = _LOG_EDGES[0] + filled @ np.diff(_LOG_EDGES)
    return median
