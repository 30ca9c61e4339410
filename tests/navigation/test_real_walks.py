"""The walker on Counter-Strike's own meshes."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest

from sparring.navigation.command.measures import shared
from sparring.navigation.command.report import compare
from sparring.navigation.command.simulation import walk
from sparring.navigation.command.trip import Trip, starting_cells
from sparring.navigation.maps import load_map
from tests.navigation.levels import seeds

SITES = ("BombsiteA", "BombsiteB")

real_map = cache(lambda nav_folder, name: load_map(str(nav_folder / f"{name}.nav")))
walked = cache(lambda trip: walk(trip, starting_cells(trip)))


@pytest.fixture(autouse=True)
def each_trip_is_walked_once(monkeypatch):
    """A walk takes seconds, and repeats for its seed."""
    monkeypatch.setattr("sparring.navigation.command.report.walk", lambda trip, cells: walked(trip))


def attacks(nav_folder, name, site, count):
    return [Trip(real_map(nav_folder, name), "TSpawn", site, 3, seed) for seed in seeds(count)]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["de_dust2", "de_mirage"])
def test_walks_on_a_real_map_beat_the_baseline(nav_folder, name):
    report = compare([trip for site in SITES for trip in attacks(nav_folder, name, site, 6)])
    planner, baseline = report["planner"], report["baseline"]
    assert planner["arrived"] == 1
    assert planner["on_mesh"] >= 0.99
    assert planner["touching"] <= 0.02
    assert planner["blocking"] < baseline["blocking"]
    assert report["length_ratio"]["median"] <= 1.3


@pytest.mark.slow
@pytest.mark.parametrize(("name", "sites", "count"), [("de_dust2", ["BombsiteB"], 20), ("de_mirage", SITES, 3)])
def test_a_team_on_a_real_map_baits_less_than_the_baseline(nav_folder, name, sites, count):
    """On the way to de_dust2's A site, neither is clearly better."""
    report = compare([trip for site in sites for trip in attacks(nav_folder, name, site, count)])
    assert report["planner"]["baiting"] < report["baseline"]["baiting"]


@pytest.mark.slow
@pytest.mark.parametrize(("name", "count"), [("de_dust2", 10), ("de_mirage", 36)])
def test_walks_on_a_real_map_vary_by_seed(nav_folder, name, count):
    """de_mirage's corridors put its median near 0.5, so it needs many more walks."""
    overlaps = []
    for site in SITES:
        walks = [walked(trip) for trip in attacks(nav_folder, name, site, count)]
        overlaps += [shared(*pair) for pair in combinations(walks, 2)]
    assert np.median(overlaps) <= 0.6


def test_five_bots_arrive_past_the_ledges_of_de_dust2s_a_site(nav_folder):
    trip = Trip(real_map(nav_folder, "de_dust2"), "LongA", "BombsiteA", bots=5, seed=692)
    assert all(track.arrived for track in walked(trip))


def test_a_bot_does_not_dither_at_a_fork_of_de_dust2(nav_folder):
    trip = Trip(real_map(nav_folder, "de_dust2"), "BombsiteA", "CTSpawn", bots=1, seed=747)
    assert len(walked(trip)[0].points) < 120
