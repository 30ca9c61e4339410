"""Large windows are staged, stepped where they lie, or moved together. A bot's outputs must not show which."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.aim import runner as runners
from sparring.aim.bundle import load_bundle
from tests.release.frozen import FIXTURES

SLOTS = 8
GROUPS = st.lists(st.integers(0, SLOTS - 1), min_size=1, unique=True)


def runner_of(bundle, large, max_batch=SLOTS):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(runners, "LARGE_WINDOW_BYTES", 0 if large else 1 << 30)
        patch.setattr(runners, "MAX_LARGE_BATCH", max_batch)
        runner = runners.Runner(load_bundle(FIXTURES / bundle), SLOTS)
    for slot in range(SLOTS):
        runner.windows.set_identity(slot, slot % 3)
    return runner


def step(runner, slots, seed=0):
    features = np.random.default_rng(seed).normal(size=(len(slots), 42))
    return runner.step(np.array(slots), features, np.zeros((len(slots), 2)))


@pytest.mark.parametrize("bundle", ["bundle-v1", "bundle-v2"])
@given(st.lists(st.tuples(GROUPS, st.sampled_from([1, 10]), st.booleans()), max_size=6), st.integers(2, SLOTS))
def test_outputs_are_the_same_wherever_the_windows_lie(bundle, spells, max_batch):
    moving, staging = runner_of(bundle, True, max_batch), runner_of(bundle, False)
    for slots, calls, clear in [*spells, (list(range(SLOTS)), 1, False)]:
        for runner in (moving, staging):
            runner.windows.clear(slots[:clear])
        for call in range(calls):
            np.testing.assert_array_equal(step(moving, slots, call), step(staging, slots, call))


def test_groups_that_keep_stepping_together_stop_being_copied_and_leave_one_another_be():
    runner, copied = runner_of("bundle-v2", True), []
    for call in range(20):
        for slots in ([7, 0, 3], [1, 6, 4]):
            runner._stage[:] = 0
            step(runner, slots, call)
            copied.append(runner._stage.any())
    assert copied == [True] * 14 + [False] * 26
