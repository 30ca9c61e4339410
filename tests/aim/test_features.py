import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring import _core
from sparring.aim.features import FEATURES, MEMORY, Frame, observe
from sparring.protocol import columns as c
from tests.support.players import play


def features_of(states):
    """(frames, FEATURES) for one bot."""
    memory, frame_s, zero = np.zeros((MEMORY.count, 1)), np.full(1, 1 / 30), np.zeros(1)
    frames = [Frame(state[:, None], state[c.VIEW, None], frame_s, frame_s, zero, zero) for state in states]
    return np.concatenate([observe(memory, frame).features.T for frame in frames])


def feature(states, name):
    return features_of(states)[:, FEATURES.index(name)]


@given(st.floats(-720, 720), st.floats(-1e5, 1e5))
def test_features_do_not_depend_on_where_the_map_puts_its_axes(turn_deg, shift_m):
    states = play("runner", 0.5, 0)
    moved = states.copy()
    moved[:, c.YAW] += turn_deg
    for vector in (c.EYE, c.TARGET):
        level = (states[:, vector.start] + 1j * states[:, vector.start + 1]) * np.exp(1j * np.radians(turn_deg))
        moved[:, vector.start], moved[:, vector.start + 1] = level.real + shift_m, level.imag - shift_m
    assert features_of(moved) == pytest.approx(features_of(states), abs=1e-4)


def test_a_new_target_restarts_only_what_comes_from_its_motion():
    states = play("runner", 0.5, 0)
    switched = states.copy()
    switched[10:, c.TARGET_ID] = 2
    assert feature(states, "target_velocity_left")[10] != 0
    assert feature(switched, "target_velocity_left")[10] == 0
    assert feature(switched, "new_target").nonzero()[0].tolist() == [0, 10]
    assert (feature(switched, "turn_yaw") == feature(states, "turn_yaw")).all()


def test_a_shove_is_not_a_velocity():
    states = play("runner", 0.5, 0)
    states[10:, c.EYE.start] += 5
    assert not feature(states, "velocity_toward").any()


def test_recoil_counts_toward_the_error():
    states = play("runner", 0.1, 0)
    kicked = states.copy()
    kicked[:, c.RECOIL] = (0, 4.5)
    assert feature(states, "error_linear_pitch") - feature(kicked, "error_linear_pitch") == pytest.approx(0.1, abs=1e-5)


def test_noise_is_uniform_and_unrelated_across_lanes_frames_and_neighbouring_seeds():
    draws = np.array([_core.roll(seed, frame) for seed in range(200) for frame in range(200)]) / 4096
    assert draws.mean(axis=0) == pytest.approx(0.5, abs=0.01)
    shifted = np.concatenate([draws[:-200], draws[1:-199], draws[200:]], axis=1)
    assert np.abs(np.corrcoef(shifted.T) - np.eye(3 * draws.shape[1])).max() < 0.03
