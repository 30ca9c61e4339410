import shutil

import numpy as np
import pytest
from pyarrow import parquet

from sparring.arrays import length
from sparring.protocol import columns as c
from sparring_models.evaluation.trace import aim_error_deg
from sparring_models.recordings import counterstrike_inputs as inputs
from sparring_models.recordings.episode import runs
from sparring_models.recordings.load import load_recordings
from tests.support.command import sparring

MATCH = "pro07_mirage"


def walk(keys, yaw_deg):
    """The feet of a player who holds these (forward, right) keys, in whole units as the tables have them."""
    ahead, velocity, feet = np.exp(1j * np.radians(yaw_deg)), 0j, [0j]
    for forward, right in keys:
        push = ahead * complex(forward, -right) / max(abs(complex(forward, right)), 1)
        velocity += (inputs.ACCELERATION * inputs.RUN_UNITS_S * push - inputs.FRICTION * velocity) / inputs.TICK_RATE
        feet.append(feet[-1] + velocity / inputs.TICK_RATE)
    return np.column_stack([np.real(feet), np.imag(feet), np.zeros(len(feet))])[1:].round()


@pytest.mark.parametrize("yaw_deg", [0, 37, -160])
def test_keys_are_read_back_from_the_motion_that_they_made(yaw_deg):
    keys = np.repeat([(0, 0), (1, 0), (1, 1), (0, -1), (0, 1), (0, 0), (-0.5, 0)], 60, axis=0)
    assert (inputs.movement(walk(keys, yaw_deg), np.full(len(keys), yaw_deg)) == keys).all(axis=1).mean() > 0.85


def test_a_jump_is_a_press_and_a_stair_is_not():
    seconds = np.arange(48) / inputs.TICK_RATE
    jump, stair = np.pad(302 * seconds - 400 * seconds**2, 20), np.repeat([0, 16, 32, 48], 20)
    assert runs(inputs.jump(jump.round())).tolist() == [[21, 27]]
    assert not inputs.jump(stair).any()


@pytest.mark.parametrize(("weapon_class", "pulls"), [("rifle", 2), ("pistol", 4)])
def test_an_automatics_burst_is_one_pull_and_a_pistols_shots_are_one_each(weapon_class, pulls):
    shot = np.isin(np.arange(80), [5, 12, 18, 50])
    held = inputs.trigger(shot, np.full(80, weapon_class))
    assert held[shot].all()
    assert len(runs(held)) == pulls


def test_recoil_does_not_show_whether_another_shot_will_follow():
    pattern, weapon = {"ak47": [(1, 0, 0), (2, 0, 1), (3, 0, 3)]}, np.full(90, "ak47")
    stops, goes_on = np.zeros((2, 90))
    stops[[5, 11]], goes_on[[5, 11, 17]] = (1, 2), (1, 2, 3)
    stopped, went_on = (inputs.recoil(spray, weapon, pattern) for spray in (stops, goes_on))
    assert (stopped[:18] == went_on[:18]).all()
    assert went_on[[5, 11, 17], 1] == pytest.approx([0, 1, 3])
    assert stopped[-1, 1] < 0.01


@pytest.fixture
def tables(counterstrike, tmp_path):
    """One match of the real tables."""
    folder = tmp_path / "tables"
    (folder / "fights").mkdir(parents=True)
    for name in ("recoil.csv", f"fights/{MATCH}.parquet"):
        shutil.copyfile(counterstrike / name, folder / name)
    heading, *rows = (counterstrike / "matches.csv").read_text().splitlines()
    kept = [row for row in rows if row.startswith((MATCH, "league"))]
    (folder / "matches.csv").write_text("\r\n".join([heading, *kept]), encoding="utf-8-sig")
    return folder


def test_imported_professionals_are_on_their_target_at_a_hit_and_stop_to_shoot(tables, tmp_path):
    sparring("import-counterstrike", tables, "--out", tmp_path / "out")
    episodes = load_recordings([tmp_path / "out"])
    assert {(each.split, each.group, round(1 / each.tick_s)) for each in episodes} == {("validation", "tactical", 64)}
    assert len({each.player for each in episodes}) == 10
    states = np.concatenate([each.states for each in episodes])
    error, hit, spraying = aim_error_deg(states), states[:, c.HIT] > 0, states[:, c.RECOIL.stop - 1] > 3
    assert np.median(np.abs(error[hit, 0])) < 0.7
    assert np.median(np.abs(error[hit & spraying, 1])) < 2
    assert states[hit, c.FIRE].all()
    speed = length(states[:, c.VELOCITY])
    assert np.median(speed[states[:, c.FIRED] > 0]) < np.median(speed) / 2


def test_broken_tables_are_refused_with_their_cause(tables, tmp_path):
    def refusal(out=tmp_path / "out"):
        return sparring("import-counterstrike", tables, "--out", out, fails=True)

    fights = tables / "fights" / f"{MATCH}.parquet"
    assert "would overwrite" in refusal(fights.parent)
    parquet.write_table(parquet.read_table(fights).drop_columns("foe"), fights)
    assert "missing columns: foe" in refusal()
    fights.write_text("not a table")
    assert "not a readable table of fights" in refusal()
    (tables / "recoil.csv").write_text("weapon,spray,yaw,pitch\nak47,1,up,0\n")
    assert "recoil.csv, row 2, column yaw" in refusal()
    (tables / "matches.csv").unlink()
    assert "has no matches.csv" in refusal()
