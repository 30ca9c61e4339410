import re
import shutil
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest

from sparring.arrays import direction
from sparring.protocol.columns import NOBODY
from sparring_models.evaluation import targets
from sparring_models.evaluation.fights import Fights, core_targets, read_fights
from tests.support.command import sparring

CHOICE_CPP = Path(__file__).parents[2] / "server/core/choice.cpp"
WEIGHTED = ("angle", "distance", "hurt")


@pytest.fixture(scope="module")
def training(counterstrike):
    return read_fights(counterstrike, "train")


def core_weights():
    found = re.findall(r"constexpr double k(\w+)Weight = (\S+);", CHOICE_CPP.read_text())
    return {name.lower(): float(value) for name, value in found}


def scene(yaws_deg, distances_m=(10, 10), ticks=1):
    """Player 0 looks along X at enemies 1 and 2."""
    yaws_deg = np.broadcast_to(yaws_deg, (ticks, 2))
    places = direction(np.stack([yaws_deg, 0 * yaws_deg], axis=-1)) * np.array(distances_m)[:, None]
    eye = np.pad(places, ((0, 0), (1, 0), (0, 0)))
    sees = np.zeros((ticks, 3, 3), bool)
    sees[:, 0, 1:] = True
    return Fights(
        tick=np.arange(ticks),
        alive=np.ones((ticks, 3), bool),
        team=np.tile([0, 1, 1], (ticks, 1)),
        view_deg=np.zeros((ticks, 3, 2)),
        eye=eye,
        centre=eye + np.array([0, 0, -0.1]),
        shot=np.zeros((ticks, 3), bool),
        victim=np.full((ticks, 3), NOBODY),
        sees=sees,
    )


def test_the_cores_weights_are_those_that_the_fit_gives(training):
    fitted = targets.fit(training, targets.KEPT)
    assert core_weights() == pytest.approx({name: fitted[name].value for name in WEIGHTED}, abs=0.006)
    assert all(abs(value) > margin for value, margin in fitted.values())


def test_the_core_and_the_fit_mean_the_same_by_each_feature():
    random, weights = np.random.default_rng(0), [core_weights()[name] for name in WEIGHTED]
    for _ in range(300):
        fights = scene(random.uniform(-30, 30, 2), random.uniform(1, 40, 2))
        fights.victim[0, random.integers(1, 3)] = random.choice([0, NOBODY])
        appeal = targets.features(fights, 0, 0, WEIGHTED)[1:] @ weights
        assert core_targets(fights)[0, 0] == 1 + appeal.argmax()


def test_nothing_about_a_choice_comes_from_its_future(training):
    fights = training[0]
    for row, player, _ in [*targets.choices(fights, fights.known, targets.FIT_LEAD_S)][:5]:
        past = replace(fights, **{each.name: getattr(fights, each.name)[: row + 1] for each in fields(fights)})
        assert (past.known[row] == fights.known[row]).all()
        then, now = (targets.features(each, row, player, targets.FEATURES) for each in (past, fights))
        assert then == pytest.approx(now)


def test_the_core_stays_with_one_of_two_enemies_who_keep_crossing():
    sway = 6 * np.sin(np.arange(640) / 20)
    fights = scene(np.column_stack([6 + sway, sway - 6]), ticks=640)
    counts = {name: targets.switches(fights, chosen, fights.in_view) for name, chosen in targets.rules(fights).items()}
    assert counts["the core"] == 0
    assert counts["nearest the crosshair"] >= 10


@pytest.mark.parametrize("yaw_deg", [40, 180])
def test_an_attacker_takes_the_place_of_a_target_under_the_crosshair(yaw_deg):
    fights = scene([0, yaw_deg], (5, 30), ticks=128)
    fights.victim[64::8, 2] = 0
    assert core_targets(fights)[[63, 80, 127], 0].tolist() == [1, 2, 2]


def test_a_noise_behind_takes_the_place_of_a_long_lost_enemy_ahead():
    fights = scene([0, 180], ticks=200)
    fights.sees[10:] = False
    fights.shot[32::8, 2] = True
    assert core_targets(fights)[[64, 199], 0].tolist() == [1, 2]


def test_the_command_reports_that_the_core_agrees_with_players_more_than_chance_does(counterstrike, tmp_path):
    (tmp_path / "fights").mkdir()
    for match in ("pro03_nuke", "pro07_mirage"):
        shutil.copyfile(counterstrike / f"fights/{match}.parquet", tmp_path / f"fights/{match}.parquet")
    index = "match,split,minutes_alive_64hz\npro03_nuke,train,1\npro07_mirage,validation,1\n"
    (tmp_path / "matches.csv").write_text(index)
    report = sparring("fit-targets", tmp_path)
    core, chance = (re.search(pattern, report) for pattern in (r"the core .* 95% in (\d+)%", r"chance +(\d+)%"))
    assert int(core[1]) > int(chance[1])


def test_broken_tables_are_refused_with_their_cause(tmp_path):
    assert "has no matches.csv" in sparring("fit-targets", tmp_path, fails=True)
    for text, cause in (
        ("match,split\na,train\n", "not a readable list of matches"),
        ("match,split,minutes_alive_64hz\na,validation,1\n", "lists no train match"),
        ("match,split,minutes_alive_64hz\na,train,1\n", "not a readable table of fights"),
    ):
        (tmp_path / "matches.csv").write_text(text)
        assert cause in sparring("fit-targets", tmp_path, fails=True)
