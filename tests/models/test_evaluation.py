import dataclasses

import numpy as np
import pytest

from sparring.aim.bundle import load_bundle
from sparring.protocol import columns as c
from sparring.protocol.messages import Controls
from sparring_models.evaluation.bar import DRILL_BARS
from sparring_models.evaluation.body import MISS, PARTS, part_hit
from sparring_models.evaluation.controllers import Served
from sparring_models.evaluation.drills import run_drills
from sparring_models.evaluation.gym import play_gym
from sparring_models.evaluation.metrics import Measured
from sparring_models.evaluation.trace import whole
from sparring_models.recordings.parquet import write_parquet
from tests.support.command import sparring
from tests.support.players import episode
from tests.support.seeds import shifted


def facing(yaws, pitch=0.0):
    """One clip's states, 10 m from a target that lies at yaw 0 and pitch 0."""
    states = c.blank_states(len(yaws))
    states[:, c.YAW], states[:, c.PITCH], states[:, c.INPUTS] = yaws, pitch, 0
    states[:, c.EYE], states[:, c.TARGET], states[:, [c.TARGET_ID, c.VISIBLE]] = (0, 0, 0), (10, 0, 0), 1
    return states


def served(name="compact", **controls):
    return Served(load_bundle(name), Controls(**controls))


def test_shots_hit_the_part_they_point_at():
    assert [PARTS[part] for part in part_hit(facing([0, 0, 0], pitch=[4.2, 1, -3]))] == ["head", "chest", "legs"]
    assert (part_hit(facing([3, 180, 0], pitch=[1, 0, 6])) == MISS).all()


def test_a_known_flick_and_spray_are_measured_as_they_were_made():
    states = facing([-20, -20, -16, -6, *[0] * 20])
    states[3:13, c.FIRE] = 1
    measured = Measured(whole(states[None]))
    samples = {name: values.tolist() for name, values in measured.samples.items()}
    assert (samples["movement peak speed, deg/s"], samples["movement duration, ms"]) == ([300], [100])
    assert samples["yaw energy, 20 before"] == [(16 + 100 + 36) / 4]
    assert (samples["yaw energy, 5 after"], samples["yaw energy, 40 after"]) == ([0], [])
    assert (samples["shots per spray, 8 to 18 m"], samples["hits per spray, 8 to 18 m"]) == ([4], [3])
    assert measured.accuracy()["all"] == {"body": 0.75, "head": 0, "chest": 0.75, "legs": 0}
    assert measured.fired()["all"] == {"shots": 4, "sprays": 1}


def test_the_bots_own_buttons_and_movement_act_in_the_gym():
    assert not play_gym(served(hold_fire=True), 10, shifted(0)).won.any()
    hopping, grounded = (
        play_gym(served(thresholds={"jump": each}), 10, shifted(0)).trace.states[..., c.EYE] for each in (0, 1)
    )
    assert np.ptp(hopping[..., 2]) > 0.5
    assert np.ptp(grounded[..., 2]) == 0
    assert np.median(np.ptp(grounded[..., 0], axis=1)) > 1


@pytest.mark.slow
def test_the_win_rate_rises_with_skill_and_high_beats_low():
    def wins(matches, **controls):
        return play_gym(served(**controls), matches, shifted(0)).won.mean()

    assert (
        wins(250, skill=0) < wins(250, skill=0.25) < wins(250, skill=0.5) < wins(500, skill=0.75) < wins(250, skill=1)
    )
    assert wins(130, identity="high") > wins(130, identity="low") + 0.1


@pytest.mark.slow
def test_the_papers_faults_are_gone():
    high, low = run_drills(served(), 280, shifted(0)), run_drills(served(identity="low"), 280, shifted(0))
    assert not {name: high[name] for name, bar in DRILL_BARS.items() if not bar.admits(high[name])}
    assert low["standing_error_deg"] >= 1.25 * high["standing_error_deg"]
    assert low["standing_acquired"] >= 0.75
    assert low["standing_offset_deg"] < low["standing_error_deg"] / 3


def test_too_little_play_for_ghost_replay_says_so(tmp_path):
    write_parquet(tmp_path / "play.parquet", [episode("runner")])
    out = tmp_path / "report"
    assert "needs 10 engagements" in sparring("evaluate", tmp_path / "play.parquet", "--out", out, fails=True)
    assert not out.exists()


def test_a_folder_that_cannot_be_made_is_refused_before_any_work(tmp_path):
    (tmp_path / "file").touch()
    assert "not a folder" in sparring("evaluate", "--out", tmp_path / "file" / "report", fails=True)


def test_two_games_at_once_or_an_unknown_identity_is_refused_before_any_work(tmp_path):
    write_parquet(tmp_path / "one.parquet", [episode("runner")])
    write_parquet(tmp_path / "other.parquet", [dataclasses.replace(episode("pro"), group="tactical")])
    assert "one game at a time" in sparring("evaluate", tmp_path, "--out", tmp_path, fails=True)
    assert "'nobody' is not one of" in sparring("evaluate", "--identity", "nobody", "--out", tmp_path, fails=True)


@pytest.mark.parametrize("command", ["evaluate", "serve"])
def test_an_unknown_model_is_one_line(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "neither a bundled model" in sparring(command, "--model", "nothing", fails=True)
