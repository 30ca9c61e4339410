"""How the targets are reported. Whether they are met is never asserted."""

import json

from sparring_bench.targets import Ratio
from tests.support.command import sparring


def test_a_part_is_printed_beside_its_target_and_saved(tmp_path):
    printed = sparring("bench", "targets", "--part", "latency", "--seconds", 0.1, "--out", tmp_path)
    ((row,),) = json.loads((tmp_path / "targets.json").read_text())["parts"].values()
    assert row["ratio"] == row["numerator"] / (1000 / 128)
    assert "| at most 0.25 |" in printed
    assert printed.splitlines()[-1] in (tmp_path / "targets.md").read_text(encoding="utf-8")


def test_a_target_is_met_only_on_its_own_side_and_never_unmeasured():
    def met(numerator, denominator, sense):
        return Ratio("", numerator, denominator, "", sense, 2).row["met"]

    assert [met(6, 2, "at least"), met(2, 2, "at most")] == [True, True]
    assert not any([met(6, 2, "at most"), met(2, 2, "at least"), met(None, 2, "at most"), met(6, 0, "at least")])
