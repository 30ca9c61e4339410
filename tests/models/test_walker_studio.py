"""A studio's loop for walking: record people, train, export, serve and evaluate."""

import json
from dataclasses import replace

import numpy as np
import pytest

from sparring.local import local_server
from sparring.navigation.maps import load_map
from sparring.navigation.walker.bundle import load_walker
from sparring.navigation.walker.habits import habits_on
from sparring_models.recordings.parquet import write_parquet
from sparring_models.walking.rounds import read_walks
from tests.models.walks import (
    UNTHROTTLED,
    WALK_M_S,
    crossing,
    crossings,
    edit_json,
    far_share,
    record,
    unpacked,
    write_csv,
    write_halls,
)
from tests.support.command import sparring

BRIEFLY = ("--steps", 20, "--batch", 64, "--device", "cpu")


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    """Each kind of recording. The journal is of a game in Unreal's centimetres."""
    folder = tmp_path_factory.mktemp("play")
    write_parquet(folder / "ann.parquet", crossings("ann", 10) + crossings("ann", 4, 50, split="validation"))
    write_csv(folder / "bob.csv", crossings("bob", 4, 20))
    with local_server("--record", folder, UNTHROTTLED) as (url, _):
        record(url, "unreal", crossings("cy", 10, 30))
    return folder


@pytest.fixture(scope="module")
def tuned(play, halls, tmp_path_factory):
    run = tmp_path_factory.mktemp("runs") / "studio"
    said = sparring("train", play, "--walk", "--map", halls, "--from", "walker", "--out", run, *BRIEFLY)
    assert "5.6 min of walking on halls" in said
    assert "validation loss" in said
    sparring("export", run)
    return run / "bundle"


def test_a_journal_from_another_engine_and_a_csv_give_the_walk_that_parquet_does(play, halls, tmp_path):
    write_parquet(tmp_path / "same.parquet", [crossing("bob", 20), crossing("cy", 30)])
    rounds, same = (read_walks([folder], [halls], "train").rounds for folder in (play, tmp_path))
    assert len(same) == 2
    for expected in same:
        assert min(np.abs(walk.poses - expected.poses).max() for walk in rounds) < 0.01


def test_a_fine_tuned_walker_has_the_studios_players_and_speed_and_keeps_its_bases_maps_and_credit(tuned):
    manifest, base = load_walker(tuned).manifest, load_walker().manifest
    assert (manifest.name, manifest.steps, manifest.players) == ("studio", 20, ["ann", "cy"])
    assert manifest.full_m_s == pytest.approx(WALK_M_S, rel=0.02)
    assert (manifest.maps, manifest.credits) == ([*base.maps, "halls"], base.credits)


@pytest.mark.slow
def test_bots_take_the_longer_way_that_people_took_but_only_on_the_map_of_that_name(tuned, halls):
    with local_server("--walker", tuned, "--map", halls, "--map", f"{halls}&name=other", UNTHROTTLED) as (url, _):
        assert far_share(url, "halls", "unity", matches=3) > 0.5  # about 0.75
        assert far_share(url, "other", "unity") < 0.25  # about 0.05


def test_habits_outlast_another_engines_export_of_the_floor_but_not_another_floor_of_the_same_name(tuned, tmp_path):
    table = load_walker(tuned).habits["halls"]
    assert habits_on(load_map(write_halls(tmp_path, "godot")), table) is not None
    assert habits_on(load_map(write_halls(tmp_path, "godot", east_m=25)), table) is None


def test_a_walker_trained_from_nothing_is_served_in_floats_and_arrives(play, halls, tmp_path):
    sparring("train", play, "--walk", "--map", halls, "--out", tmp_path, *BRIEFLY, "--steps", 60)
    assert "after 60 steps, fp32" in sparring("export", tmp_path, "--precision", "fp32", "--no-weights")
    assert load_walker(tmp_path / "bundle").manifest.maps == ["halls"]
    with local_server("--walker", tmp_path / "bundle", "--map", halls, UNTHROTTLED) as (url, _):
        assert (
            far_share(
                url,
                "halls",
            )
            > 0.4
        )


def test_nothing_is_learned_from_the_validation_split_or_from_what_is_held_out(halls, tmp_path):
    annex = write_halls(tmp_path, name="annex", east_m=100)
    others = [
        *crossings("ann", 10, 20, split="validation", door="Near"),
        *crossings("bob", 10, 40, door="Near"),
        *crossings("ann", 10, 60, east_m=100),
    ]
    write_parquet(tmp_path / "alone.parquet", crossings("ann", 4))
    write_parquet(tmp_path / "mixed.parquet", crossings("ann", 4) + others)
    held_out = ["--map", annex, "--hold-out", "bob", "--hold-out", "annex"]
    for name, more in (("alone", []), ("mixed", held_out)):
        run = tmp_path / name
        sparring("train", run.with_suffix(".parquet"), "--walk", "--map", halls, "--out", run, *BRIEFLY, *more)
        sparring("export", run, "--name", "same")
    alone, mixed = (load_walker(tmp_path / name / "bundle") for name in ("alone", "mixed"))
    assert mixed.graph == alone.graph
    assert np.array_equal(mixed.habits["halls"], alone.habits["halls"])
    assert mixed.manifest.model_dump(exclude={"sha256"}) == alone.manifest.model_dump(exclude={"sha256"})


def test_the_report_sets_a_walker_beside_people_and_the_baselines_and_users_text_stays_text(halls, tmp_path):
    markup, walker = "<script>alert(1)</script>", unpacked("walker-v1", tmp_path)
    edit_json(walker / "walker.json", name=f"walker {markup}")
    people = crossings("ann", 2) + crossings("ann", 3, 10, split="validation")
    write_parquet(tmp_path / "play.parquet", [replace(each, credit=f"credit {markup}") for each in people])
    said = sparring(
        *("evaluate", tmp_path / "play.parquet", "--walk", "--walker", walker, "--teams", 1, "--out", tmp_path),
        *("--map", f'{halls}&name=map" {markup}'),
    )
    figures, page = json.loads((tmp_path / "report.json").read_text()), (tmp_path / "report.html").read_text()
    verdicts = figures["verdicts"]["all maps"]
    assert figures["validation"]
    assert (verdicts["walker"]["trips"], verdicts["walker"]["arrived"]) == (3, 1)
    assert all(name in said and name in page for name in ("people", "walker in teams", "rules", "shortest paths"))
    assert figures["metrics"]["length_m"]["shortest paths"]["median"] < figures["metrics"]["length_m"]["people"]["min"]
    assert "data:image/png;base64," in page
    assert "<script" not in page
    assert 'map"' not in page
    assert all(f"{owner} &lt;script&gt;" in page for owner in ("walker", "credit", "map&#34;"))
