"""How often the doctor is right on human play: python -m tests.doctor.accuracy TABLES SECONDS [SPLIT]...

It prints a row for each case. `other` is a mistake named that is not the case's main one: on a correct game that is
misled, and on a wrong engine it is the scale alone, which docs/doctor.md counts as in part.
"""

import csv
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from sparring_models.doctor.diagnose import diagnose
from sparring_models.recordings.quakeworld import read_matches
from tests.doctor.games import CASES


def clips(episodes, seconds):
    """A match cut into stretches of this length, whatever happens in them. Each is a list of (time_s, states)."""
    first_s, last_s = episodes[0].time_s[0], episodes[-1].time_s[-1]
    for start_s in np.arange(first_s, last_s - seconds, seconds):
        inside = [(each, (each.time_s >= start_s) & (each.time_s < start_s + seconds)) for each in episodes]
        if pieces := [(each.time_s[rows], each.states[rows]) for each, rows in inside if rows.any()]:
            yield pieces


def outcome(case, diagnosis):
    if case.met_by(diagnosis):
        return "right"
    if diagnosis.verdict == "undecided":
        return "undecided"
    if diagnosis.verdict == "right":
        return "missed"
    return "partial" if diagnosis.topics("wrong") & case.wrong else "other"


def main(folder, seconds, splits):
    index = csv.DictReader((folder / "episodes.csv").read_text().splitlines())
    names = {row["episode"] for row in index if not splits or row["split"] in splits}
    plays = [clip for name, match in read_matches(folder) if name in names for clip in clips(match, seconds)]
    kinds = ("right", "partial", "undecided", "missed", "other")
    print(f"{len(plays)} clips of {seconds} s from {len(names)} matches\n\n| Case | {' | '.join(kinds)} |")
    print("|---" * (len(kinds) + 1) + "|")
    for name, case in CASES.items():
        counts = Counter(outcome(case, diagnose(case.episodes(clip), case.hello)) for clip in plays)
        print(f"| {name} | {' | '.join(str(counts[kind]) for kind in kinds)} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:])
