"""The soak's checks. A few seconds say nothing of memory or speed, so neither is asserted of a real run."""

import json

import numpy as np
import pytest

from sparring_bench.mischief import MISDEEDS
from sparring_bench.script import Load
from sparring_bench.soak import SAMPLES, check_memory, run_soak


@pytest.mark.slow
def test_a_short_soak_meets_every_kind_of_client_and_leaks_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr("sparring_bench.soak.EMPTYING_S", 60)
    run_soak("compact", Load(seconds=1.5), capacity_bots=30, workers=1, max_missed_share=1, folder=tmp_path)
    saved = json.loads((tmp_path / "soak.json").read_text())
    assert {check["name"] for check in saved["checks"] if not check["passed"]} <= {"Memory drift"}
    assert len(saved["checks"]) == 8
    assert {"respawns", *(misdeed.__name__ for misdeed in MISDEEDS)} <= saved["others"].keys()
    assert saved["steady"]["ticks"] == 45


def test_memory_may_settle_at_first_but_not_creep():
    assert check_memory([80] * 5 + [100] * (SAMPLES - 5)).passed
    assert not check_memory(np.linspace(100, 108, SAMPLES).tolist()).passed
    assert not check_memory([100] * (SAMPLES // 2)).passed
