"""Scores as text. In each list of scores the served bot's comes first."""

from collections.abc import Mapping, Sequence
from statistics import median

from sparring_demo.doom.game import NAME, Score


def scoreboard(scores: Sequence[Score]) -> str:
    rows = [
        f"  {name:<12}{frags:>5}{'  <- the served bot' if name == NAME else ''}"
        for name, frags in sorted(scores, key=lambda score: -score.frags)
    ]
    return "\n".join([f"  {'Player':<12}Frags", *rows, f"  Median of Doom's bots: {_median(scores):g}"])


def summary(matches: Mapping[int, Sequence[Score]]) -> str:
    """A Markdown table with a row for each seed."""
    rows = {
        str(seed): (scores[0].frags, _median(scores), max(score.frags for score in scores[1:]))
        for seed, scores in matches.items()
    }
    above_median = sum(ours > middle for ours, middle, _ in rows.values())
    above_best = sum(ours > best for ours, _, best in rows.values())
    means = " | ".join(f"{sum(column) / len(rows):.1f}" for column in zip(*rows.values(), strict=True))
    return "\n".join(
        [
            "| Seed | Served bot | Median Doom bot | Best Doom bot |",
            "|---|---|---|---|",
            *(f"| {seed} | {ours} | {middle:g} | {best} |" for seed, (ours, middle, best) in rows.items()),
            f"| Mean | {means} |",
            "",
            f"Above the median bot in {above_median} of {len(rows)} matches, and above the best in {above_best}.",
        ]
    )


def _median(scores: Sequence[Score]) -> float:
    return median(score.frags for score in scores[1:])
