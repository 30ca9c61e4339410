"""Spot the bot's file of guesses, and their score."""

from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest

from sparring.errors import SparringError
from sparring_demo.spot.guesses import append, read_questions
from sparring_demo.spot.score import score
from tests.support.command import sparring
from tests.support.seeds import shifted

VERSION_1 = Path(__file__).parents[1] / "fixtures" / "guesses-v1.jsonl"


def guesses(rights):
    """`rights` is (viewers, fights)."""
    example = read_questions(VERSION_1)[0]
    return [
        example.model_copy(
            update={"viewer": str(viewer), "fight": str(fight), "shown": "bot", "guess": "bot" if right else "person"}
        )
        for (viewer, fight), right in np.ndenumerate(rights)
    ]


def test_version_1_is_scored():
    assert sparring("demo", "guesses", VERSION_1).splitlines() == [
        "example 0123456789ab, in replays of 3 s",
        "  Everyone: 3 of 5 right: 60% (95% interval 4% to 99%)",
        "  Could be chance: it takes more guesses to tell whether the bot is hard to spot.",
        "  Taken for a person: the bot 1 of 3, people 1 of 2.",
        "  The model learned from the fight in 1 of these replays, which may flatter it.",
        "    Zoë: 3 of 4 right: 75% (95% interval 19% to 99%). Could be chance.",
        "    anonymous 0a1b2c3d: 0 of 1 right: 0% (95% interval 0% to 98%). Could be chance.",
    ]


def test_a_file_that_an_editor_saved_or_a_crash_cut_loses_nothing_else(tmp_path):
    whole, clean, path = VERSION_1.read_bytes(), read_questions(VERSION_1), tmp_path / "guesses.jsonl"
    path.write_bytes(b"\xef\xbb\xbf" + whole.replace(b"\n", b"\r\n\r\n").rstrip())
    assert read_questions(path) == clean
    later = clean[0].model_copy(update={"viewer": "Cy"})
    line = clean[0].model_dump_json().encode()
    for kept in range(line.index(b"round")):
        path.write_bytes(whole + line[:kept])
        append(path, [later])
        assert read_questions(path) == [*clean, later]


def test_a_newer_version_is_refused(tmp_path):
    (tmp_path / "guesses.jsonl").write_text('{"version": 2}\n')
    with pytest.raises(SparringError, match="line 1: these guesses need a newer Sparring"):
        read_questions(tmp_path / "guesses.jsonl")


@pytest.mark.parametrize(
    ("right", "count", "verdict"),
    [(10, 10, "Better than"), (8, 10, "Could be"), (0, 10, "Worse than"), (52, 100, "Close to")],
)
def test_one_viewers_interval_is_the_exact_binomial_one(right, count, verdict):
    found = score(guesses([np.arange(count) < right]))
    assert (found.low, found.high) == pytest.approx(tuple(binomtest(right, count).proportion_ci()))
    assert found.verdict.startswith(verdict)


@pytest.mark.parametrize("unlike", [(12, 1), (1, 20)], ids=["viewers", "fights"])
def test_everyones_interval_holds_when_viewers_or_fights_are_unlike(unlike):
    """An interval that took these guesses for independent would hold about two times in three."""
    rng = np.random.default_rng(shifted(0))
    scores = [score(guesses(rng.random((12, 20)) < rng.uniform(0.05, 0.95, unlike))) for _ in range(200)]
    assert np.mean([each.low < 0.5 < each.high for each in scores]) > 0.84
