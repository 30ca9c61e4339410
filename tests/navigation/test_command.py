import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner

from sparring.navigation.command.measures import sample, shared
from sparring.navigation.command.simulation import Track
from sparring.navigation.command.trip import Trip
from sparring_bench import navigation as bench
from tests.navigation.levels import obj_text, room, town
from tests.support.command import sparring

TO_KEEP = ("--from", "HomeSpawn", "--to", "Keep")


def printed_json(*arguments):
    return json.loads(sparring("navigate", *arguments, "--json"))


def test_json_is_each_bots_position_in_the_files_own_axes_and_units(tmp_path):
    (tmp_path / "town.obj").write_text(obj_text(town()[:3], "unreal-recast"))
    flags = "--from", "HomeSpawn", "--to", "Market", "--bots", 2, "--engine", "unreal-recast", "--speed", 400
    printed = printed_json(tmp_path / "town.obj", *flags)
    assert (list(printed), len(printed["paths"])) == (["paths"], 2)
    for path in map(np.array, printed["paths"]):
        assert -1200 <= path[0, 0] <= 0
        assert path[-1, 0] <= -2000
        assert (path[:, 1] == 0).all()
        assert 30 < np.linalg.norm(np.diff(path, axis=0), axis=1).max() <= 40.01


def test_without_matplotlib_only_the_drawing_is_refused(town_file, tmp_path):
    def navigate(*flags):
        code = "import sys; sys.modules['matplotlib'] = None; from sparring.cli import main; main()"
        command = [sys.executable, "-c", code, "navigate", town_file, "--from", "Gate", "--to", "-2,0,-25", *flags]
        return subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, check=False)

    printed = navigate("--json", "--bots", "1")
    assert json.loads(printed.stdout)["paths"][0][-1] == pytest.approx([-2, 0, -25], abs=0.6)
    assert "Taking Y as up" in printed.stderr
    assert "`plot` extra" in navigate().stderr


def test_the_drawing_shows_regions_paths_and_danger(town_file, tmp_path):
    sparring("navigate", f"{town_file}?engine=godot", *TO_KEEP, "--bots", 2, "-o", tmp_path / "walk.svg")
    assert all(label in (tmp_path / "walk.svg").read_text() for label in ("Market", "bot 1", "danger"))


def test_runs_report_the_four_metrics_beside_the_baseline_and_claim_no_match_with_people(town_file):
    printed = sparring("navigate", town_file, "--from", "Gate", "--to", "Street", "--runs", 2)
    for words in ("teammates", "unchecked danger", "Path length", "Cell use", "baseline", "no human paths"):
        assert words in printed


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--from", "HomeSpawn", "--to", "Castle"), "no region 'Castle': its regions are FoeSpawn, Gate, HomeSpawn"),
        (("--from", "HomeSpawn", "--to", "Island"), "Island is unreachable from HomeSpawn"),
        (("--from", "nan,0,0", "--to", "Keep"), "is not on town"),
        ((*TO_KEEP, "--enemies", "Moon"), "no region 'Moon'"),
        ((*TO_KEEP, "--speed", 250), "250 m/s"),
        (("--from", "HomeSpawn"), "both --from and --to"),
    ],
)
def test_a_bad_journey_gets_a_message(town_file, flags, message):
    assert message in sparring("navigate", town_file, *flags, "--json", fails=True)


def test_with_no_journey_the_regions_are_listed(town_file, level):
    assert printed_json(town_file, "--engine", "godot")["regions"] == level.regions


def test_the_measures_of_a_walk_worked_out_by_hand(load):
    level = load([room(0, 0, 30, 4), room(30, 0, 40, 4, group="End")])

    def track(start_x, y=2.0):
        x = np.arange(start_x, 30.6, 0.5)
        return Track(np.column_stack([x, np.full_like(x, y), np.zeros_like(x)]), np.zeros((len(x), 2)))

    samples = sample(Trip(level, "End", "End"), [track(10.4), track(5.4)])
    assert samples["length_m"] == pytest.approx([20, 25])
    # The leader is within 10 m of the goal from step 20, and the follower is over 3 m behind it until step 44.
    assert sum(samples["baiting"]) == pytest.approx(24, abs=1)
    assert (sum(samples["blocking"]), sum(samples["touching"])) == (0, 2)
    assert (shared([track(10.4)], [track(5.4)]), shared([track(10.4)], [track(10.4, 3)])) == (1, 0)
    assert not any(sample(Trip(level, "End", "End"), [track(10.4, 4.1)])["on_mesh"])


def test_the_benchmark_reports_cost_and_walks(town_file, tmp_path):
    flags = [str(town_file), "--pairs", "1", "--seeds", "2", "--seconds", "1", "--json", str(tmp_path / "out.json")]
    assert CliRunner().invoke(bench.main, flags, catch_exceptions=False).exit_code == 0
    results = json.loads((tmp_path / "out.json").read_text())["town"]
    assert (results["runs"], results["planner"]["arrived"]) == (2, 1)
    assert results["cost"]["ten_bots_share_of_a_core"] > 0
