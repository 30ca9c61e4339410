"""How often guesses were right, and what that shows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import get_args

from scipy.special import betaincinv

from sparring_demo.spot.guesses import Aimer, Question

TAIL = 0.025
CHANCE = 0.5
NEAR_CHANCE = 0.65
"""An interval that reaches past this has not shown that the bot is hard to spot."""


@dataclass(frozen=True)
class Score:
    right: int
    guesses: int
    viewers: int
    low: float
    high: float
    """The 95% interval of the share that is right."""
    figures: str
    verdict: str
    details: list[str]


def score(guessed: Sequence[Question]) -> Score:
    """Of one guess or more."""
    right, count = sum(each.guess == each.shown for each in guessed), len(guessed)
    low, high = _interval(guessed, right / count)
    figures = f"{right} of {count} right: {right / count:.0%} (95% interval {low:.0%} to {high:.0%})"
    viewers = len({each.viewer_key for each in guessed})
    return Score(right, count, viewers, low, high, figures, _verdict(low, high), _details(guessed))


def _interval(guessed: Sequence[Question], share: float) -> tuple[float, float]:
    """Clopper and Pearson's. Guesses by one viewer or of one fight go together, and then count as fewer."""
    viewers, fights = [each.viewer_key for each in guessed], [each.fight for each in guessed]
    count = len(guessed) / max(1, *(_design_effect(guessed, clusters, share) for clusters in (viewers, fights)))
    right, wrong = count * share, count * (1 - share)
    low = float(betaincinv(right, wrong + 1, TAIL)) if right else 0.0
    high = float(betaincinv(right + 1, wrong, 1 - TAIL)) if wrong else 1.0
    return low, high


def _design_effect(guessed: Sequence[Question], clusters: Sequence[str], share: float) -> float:
    """The variance of the share between these clusters, over what independent guesses would give."""
    sizes = Counter(clusters)
    if len(sizes) in (1, len(guessed)) or share in (0, 1):
        return 1
    right = Counter(cluster for cluster, each in zip(clusters, guessed, strict=True) if each.guess == each.shown)
    spread = sum((right[cluster] - size * share) ** 2 for cluster, size in sizes.items())
    return spread * len(sizes) / (len(sizes) - 1) / (len(guessed) * share * (1 - share))


def _verdict(low: float, high: float) -> str:
    if low > CHANCE:
        return "Better than chance: the bot can be spotted."
    if high < CHANCE:
        return "Worse than chance: the bot looks different from the people, but was taken for the person."
    if high > NEAR_CHANCE:
        return "Could be chance: it takes more guesses to tell whether the bot is hard to spot."
    return "Close to chance: the bot is hard to spot in these replays."


def _details(guessed: Sequence[Question]) -> list[str]:
    shown = Counter(each.shown for each in guessed)
    passed = Counter(each.shown for each in guessed if each.guess == "person")
    as_people = {aimer: f"{passed[aimer]} of {shown[aimer]}" for aimer in get_args(Aimer)}
    details = [f"Taken for a person: the bot {as_people['bot']}, people {as_people['person']}."]
    learned = Counter(each.learned for each in guessed)
    if learned[True]:
        details.append(f"The model learned from the fight in {learned[True]} of these replays, which may flatter it.")
    if learned[None]:
        details.append(f"The model does not say whether it learned from the fight in {learned[None]} of these replays.")
    return details
