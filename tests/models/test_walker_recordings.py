"""How a studio's recordings become walks on its maps, and what is said when they cannot."""

from dataclasses import replace

import numpy as np
import pytest

from sparring.protocol import columns as c
from sparring_models.recordings.parquet import write_parquet
from sparring_models.walking.rounds import read_walks
from tests.models.walks import RATE, crossing, crossings, write_halls
from tests.support.command import sparring
from tests.support.walking import EYE_M, FLOOR_M

SECOND = slice(5 * RATE, 6 * RATE)


@pytest.fixture
def rounds_of(halls, tmp_path):
    def rounds_of(episodes, *other_maps):
        write_parquet(tmp_path / "play.parquet", episodes)
        return read_walks([tmp_path / "play.parquet"], [halls, *other_maps], None).rounds

    return rounds_of


@pytest.fixture
def train(tmp_path):
    def train(episodes, *options, fails=True):
        write_parquet(tmp_path / "play.parquet", episodes)
        brief = "--steps", 2, "--batch", 16, "--out", tmp_path / "run"
        return sparring("train", tmp_path / "play.parquet", "--walk", *brief, *options, fails=fails)

    return train


def test_each_walk_is_put_on_the_map_that_it_fits_and_the_rest_are_counted(rounds_of, tmp_path, caplog):
    episodes = [crossing("ann", seed, east_m=east_m) for seed, east_m in enumerate((0, 100, 500))]
    rounds = rounds_of(episodes, write_halls(tmp_path, "godot", "annex", east_m=100))
    assert [walk.map for walk in rounds] == ["halls", "annex"]
    assert "1 of 3 episodes do not stay on the floor of halls or annex" in caplog.text


def test_feet_are_used_where_the_eye_is_a_camera_and_the_eye_where_feet_are_missing(rounds_of):
    plain, camera, patchy = (crossing(player, 0) for player in ("a", "b", "c"))
    camera.states[:, c.FEET] = patchy.states[:, c.FEET] = plain.states[:, c.EYE] - (0, 0, EYE_M)
    camera.states[:, c.EYE] += (-3, 1, 1)
    patchy.states[SECOND, c.FEET] = np.nan
    expected, *others = rounds_of([plain, camera, patchy])
    assert expected.poses[..., 2] == pytest.approx(FLOOR_M)
    assert [walk.poses == pytest.approx(expected.poses) for walk in others] == [True, True]


@pytest.mark.parametrize(
    ("cells", "values"),
    [([c.FIRED], 1), ([c.FIRE], 1), ([c.TARGET_ID, c.VISIBLE], 1), ([c.HEALTH], 0), (c.EYE, -9e6)],
    ids=["shot", "trigger", "enemy in sight", "dead", "out of the world"],
)
def test_only_quiet_play_on_the_map_is_walking(rounds_of, cells, values):
    episode = crossing("ann", 0)
    episode.states[SECOND, cells] = values
    [walk] = rounds_of([episode])
    assert not walk.quiet[40:48].any()
    assert walk.quiet[:38].all()
    assert walk.quiet[50:].all()


def test_a_respawn_within_an_episode_is_not_a_footstep(rounds_of):
    episode = crossing("ann", 0)
    episode.states[SECOND.start :, c.EYE] = episode.states[: SECOND.start - 1 : -1, c.EYE].copy()
    [walk] = rounds_of([episode])
    strides_m = np.linalg.norm(np.diff(walk.poses[:, 0, :3], axis=0), axis=1)
    assert np.nanmax(strides_m) < 0.5
    assert walk.quiet.mean() > 0.95


def test_a_fall_out_of_the_world_and_a_validation_split_of_fights_do_not_stop_training(train, halls):
    fallen, fight = crossing("ann", 10), crossing("ann", 11, "validation")
    fallen.states[-RATE:, c.EYE], fight.states[:, c.FIRED] = -9e6, 1
    said = train([*crossings("ann", 3), fallen, fight], "--map", halls, fails=False)
    assert "the validation split has no walk that is long enough" in said


@pytest.mark.parametrize(
    ("episodes", "options", "message"),
    [
        (crossings("ann", 2), [], "hold 28 s of play to train on"),
        (crossings("ann", 3, split="validation"), [], "validation split, which is never trained on"),
        (crossings("ann", 3), ["--hold-out", "halls"], "every walk is held out"),
        (crossings("ann", 3), ["--hold-out", "anne"], "no map or player is named 'anne'"),
        (crossings("ann", 3, east_m=500), [], "check each map's engine and units_per_metre"),
        ([replace(each, time_s=each.time_s * 1000) for each in crossings("ann", 3)], [], "`time` is in seconds"),
        (crossings("ann", 3), ["--preset", "paper"], "--walk takes no --preset"),
    ],
)
def test_recordings_that_cannot_teach_a_walker_are_refused_before_a_run_is_begun(
    train, halls, tmp_path, episodes, options, message
):
    assert message in train(episodes, "--map", halls, *options)
    assert not (tmp_path / "run").exists()


def test_maps_that_are_missing_mistaken_or_alike_are_refused(train, halls):
    people = crossings("ann", 3)
    assert "give each with --map" in train(people)
    assert "do not stay on the floor of halls" in train(people, "--map", f"{halls}&units_per_metre=200")
    assert "two maps are named halls" in train(people, "--map", halls, "--map", f"{halls}&margin_m=0.1")
    assert "fit halls and night equally well" in train(people, "--map", halls, "--map", f"{halls}&name=night")


def test_evaluation_needs_recordings_with_a_trip(halls, tmp_path):
    evaluate = "evaluate", "--walk", "--map", halls, "--out", tmp_path / "report"
    hurried = crossing("ann", 0)
    write_parquet(tmp_path / "play.parquet", [replace(hurried, time_s=hurried.time_s / 2)])
    assert "give their recordings" in sparring(*evaluate, fails=True)
    assert "hold no trip" in sparring(*evaluate, tmp_path / "play.parquet", fails=True)
