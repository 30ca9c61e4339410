"""What a map costs to load, and how walks on it compare with shortest paths over many seeds and region pairs.

Run `python -m sparring_bench.navigation de_dust2.nav de_mirage.nav`.
"""

import json
import os
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from itertools import cycle, permutations
from typing import IO, Any
from unittest.mock import patch

import click
import numpy as np

from sparring.arrays import length
from sparring.errors import SparringError
from sparring.navigation.command.report import compare, table
from sparring.navigation.command.simulation import walk
from sparring.navigation.command.trip import Trip, starting_cells
from sparring.navigation.maps import Map, load_map
from sparring.navigation.planner.goal import Goal
from sparring.navigation.planner.route import STEP_S

_ROUNDS = [(spawn, site) for site in ("BombsiteA", "BombsiteB") for spawn in ("TSpawn", "CTSpawn")]


def load_times(spec: str) -> tuple[Map, dict[str, float]]:
    """Seconds by the clock to prepare a map in an empty cache, and then to load it."""
    times_s = {}
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, XDG_CACHE_HOME=folder):
        for name in ("prepare_s", "load_s"):
            start_s = time.perf_counter()
            level = load_map(spec)
            times_s[name] = time.perf_counter() - start_s
    return level, times_s


def likely_enemies(trip: Trip) -> tuple[str, ...]:
    """The spawn that is furthest from the start, if the map names one that is not the start."""
    level, start = trip.level, Goal.on(trip.level, trip.start)
    middle = level.cells.points[start.inside].mean(axis=0)
    spawns = {
        name: float(length(level.cells.points[level.region_cells(name)].mean(axis=0) - middle))
        for name in level.regions
        if "spawn" in name.lower() and name != start.name
    }
    return (max(spawns, key=spawns.__getitem__),) if spawns else ()


def journeys(level: Map, count: int, seed: int) -> list[Trip]:
    """From each spawn to each bomb site, where the map has them, then random pairs of regions, for 1 to 5 bots."""
    pairs = list(permutations(level.regions, 2))
    rounds = [pair for pair in _ROUNDS if pair in pairs]
    others = [pairs[index] for index in np.random.default_rng(seed).permutation(len(pairs))]
    trips: list[Trip] = []
    for pair in dict.fromkeys(rounds + others):
        if len(trips) == count:
            break
        trip = Trip(
            level, pair[0], pair[1], bots=3 if pair in rounds else 1 + len(trips) % 5, seed=seed + 100 * len(trips)
        )
        with suppress(SparringError):  # no way leads from one to the other
            starting_cells(trip)
            trips.append(replace(trip, enemy_spawns=likely_enemies(trip)))
    if not trips:
        raise SparringError(f"{level.name} has no two regions with a way between them")
    return trips


def walking_cost(trips: list[Trip], seconds: float) -> dict[str, float]:
    """The CPU time of teams of five, with their stand-in bodies. `sparring bench --navigate` measures a server."""
    walked_s = spent_s = 0.0
    for seed, trip in enumerate(cycle(trips)):
        team = replace(trip, bots=5, seed=seed)
        cells, start_s = starting_cells(team), time.process_time()
        walked_s += max(len(track.points) for track in walk(team, cells)) * STEP_S
        spent_s += time.process_time() - start_s
        if walked_s >= seconds:
            break
    return {"ten_bots_share_of_a_core": 2 * spent_s / walked_s}


@click.command(context_settings={"show_default": True})
@click.argument("specs", metavar="MAP...", nargs=-1, required=True)
@click.option("--pairs", type=click.IntRange(0), default=40, help="Region pairs a map; 0 measures only the cost.")
@click.option("--seeds", type=click.IntRange(2), default=3, help="Walks a pair.")
@click.option("--seed", type=click.IntRange(0), default=10_000, help="Chooses the pairs, and the walks' seeds.")
@click.option("--seconds", type=click.FloatRange(1), default=60.0, help="Game time over which the walker is timed.")
@click.option("--walker", metavar="PATH", help="A walker's folder, or `rules`.  [default: the bundled one]")
@click.option("--identity", default="default")
@click.option("--json", "json_file", type=click.File("w", lazy=False), help="Also write every figure to this file.")
def main(
    specs: tuple[str, ...],
    pairs: int,
    seeds: int,
    seed: int,
    seconds: float,
    walker: str | None,
    identity: str,
    json_file: IO[str] | None,
) -> None:
    """Time each map, and measure its walks beside the shortest paths."""
    results: dict[str, Any] = {}
    for spec in specs:
        try:
            level, cost = load_times(spec)
            cost |= walking_cost(
                [replace(trip, walker=walker) for trip in journeys(level, len(_ROUNDS), seed)], seconds
            )
        except SparringError as error:
            raise click.ClickException(str(error)) from error
        click.echo(f"\n{level.name}: {len(level.cells.area):,} cells")
        click.echo("\n".join(f"{name:<28}{value:>10.3f}" for name, value in cost.items()))
        results[level.name] = {"cost": cost}
        if pairs:
            trips = [
                replace(trip, seed=trip.seed + run, walker=walker, identity=identity)
                for trip in journeys(level, pairs, seed)
                for run in range(seeds)
            ]
            results[level.name] |= compare(trips)
            click.echo(table(results[level.name]))
    if json_file:
        json.dump(results, json_file, indent=2)


if __name__ == "__main__":
    main()
