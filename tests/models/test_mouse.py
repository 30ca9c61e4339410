import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.protocol import columns as c
from sparring_models.recordings import mouse
from tests.support.players import episode, with_mouse

PLAYED = episode("runner", 60)


@given(st.floats(0.05, 0.3))
def test_a_mouses_count_is_measured_from_its_turns(count_deg):
    assert mouse.count_deg([with_mouse(PLAYED, 64, count_deg)]) == pytest.approx([count_deg] * 2, rel=1e-6)


def test_a_short_episode_takes_its_players_count():
    short = with_mouse(episode("runner", 1), 64, 0.07)
    assert mouse.counts_deg([with_mouse(PLAYED, 64, 0.07), short]) == pytest.approx(0.07)


def test_a_files_rounding_is_not_taken_for_a_mouse():
    rounded = with_mouse(PLAYED, 64, 0.03)
    assert mouse.rounding_deg(rounded) == 0
    rounded.states[:, c.VIEW] = rounded.states[:, c.VIEW].round(1).astype(np.float32)
    assert mouse.rounding_deg(rounded) == 0.1
    assert mouse.count_deg([rounded]) == pytest.approx(mouse.USUAL_COUNT_DEG)


def test_an_unrounded_view_is_smoother_and_rounds_back_to_the_recorded_one():
    view = np.outer(np.arange(200) * 0.037, [1, -2]).round(1)
    smoother = mouse.unrounded(view, 0.1)
    assert smoother.round(1) == pytest.approx(view)
    assert np.diff(smoother, 2, axis=0).std() < np.diff(view, 2, axis=0).std() / 2
