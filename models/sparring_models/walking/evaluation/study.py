"""Have every contestant walk people's trips, and measure them all alike."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sparring.errors import SparringError
from sparring.local import local_server
from sparring.navigation.command.bodies import Build
from sparring.navigation.maps import Map
from sparring.navigation.walker.bundle import load_walker
from sparring_models.evaluation.judge import FEWEST_CLIPS
from sparring_models.recordings.options import Logs
from sparring_models.walking.evaluation import baselines, judge, metrics
from sparring_models.walking.evaluation.served import Game, walk_served
from sparring_models.walking.evaluation.trips import SHORTEST_M, TRIP_S, Party, Walk, find_parties
from sparring_models.walking.rounds import read_walks

PEOPLE, WALKER, IN_TEAMS, RULES, SHORTEST = "people", "walker", "walker in teams", "rules", "shortest paths"
Teams = list[list[Walk]]


@dataclass(frozen=True)
class Options:
    walker: Path | None = None
    identity: str = "tactical"
    trips: int = 1000
    """On each map."""
    teams: int = 40
    """Of those, how many are also walked in company, and by the baselines. They are far slower to measure."""
    tick_rate: float = 30
    body: Build = "steady"
    seed: int = 0


class Study(NamedTuple):
    figures: dict[str, Any]
    maps: dict[str, Map]
    walks: dict[str, dict[str, Teams]]
    """By map and contestant."""


def run_study(paths: Sequence[Path], specs: Sequence[str], options: Options, logs: Logs) -> Study:
    """It judges the validation split, or everything if there is none."""
    walker = load_walker(options.walker).manifest
    rounds, maps, specs_by_name = read_walks(paths, specs, "validation", logs)
    held_out = bool(rounds)
    if not held_out:
        rounds, maps, specs_by_name = read_walks(paths, specs, None, logs)
    if not (found := find_parties(rounds)):
        raise SparringError(
            f"the recordings{' of the validation split' if held_out else ''} hold no trip:"
            f" {TRIP_S:g} s outside a fight that end {SHORTEST_M:.0f} m from their start"
        )
    parties = _chosen(found, options)
    game = Game(walker.full_m_s, options.identity, options.tick_rate, options.body, options.seed)
    serving = [*(f"--map={specs_by_name[name]}" for name in parties), "--max-message-rate=1e6"]
    with local_server(*serving, *([f"--walker={options.walker}"] if options.walker else [])) as (url, _):
        walks = {name: _contest(url, maps[name], own, game, options.teams) for name, own in parties.items()}
    floors = {name: judge.Floor(maps[name]) for name in walks}
    groups = {"all maps": list(walks)} | ({name: [name] for name in walks} if len(walks) > 1 else {})
    figures = {
        "walker": walker.name,
        "options": {name: str(value) if isinstance(value, Path) else value for name, value in vars(options).items()},
        "validation": held_out,
        "new_maps": [name for name in walks if name not in walker.maps],
        "credits": sorted({walk.credit for walk in rounds if walk.credit}),
        "verdicts": {
            group: _verdicts({name: walks[name] for name in names}, floors, options.seed)
            for group, names in groups.items()
        },
        "metrics": _metrics(maps, walks, game, options.teams),
    }
    return Study(figures, maps, walks)


def _chosen(parties: list[Party], options: Options) -> dict[str, list[Party]]:
    by_map = defaultdict(list)
    for index in np.random.default_rng(options.seed).permutation(len(parties)):
        by_map[parties[index].map].append(parties[index])
    return {name: by_map[name][: options.trips] for name in sorted(by_map)}


def _contest(url: str, level: Map, parties: list[Party], game: Game, teams: int) -> dict[str, Teams]:
    people = [party.walks for party in parties]
    return {
        PEOPLE: people,
        WALKER: walk_served(url, level, [team[:1] for team in people], game),
        IN_TEAMS: walk_served(url, level, people[:teams], game),
        RULES: [
            baselines.walk_by_rules(level, team, replace(game, seed=game.seed + 10 * n))
            for n, team in enumerate(people[:teams])
        ],
        SHORTEST: [baselines.walk_straight(level, team, game) for team in people[:teams]],
    }


def _verdicts(walks: dict[str, dict[str, Teams]], floors: dict[str, judge.Floor], seed: int) -> dict[str, Any]:
    """Of the first walk of each team, which is the one on a trip."""

    def statistics(contestant: str, like: str) -> dict[str, judge.Statistics]:
        parts = [
            judge.statistics([team[0] for team in own[contestant][: len(own[like])]], floors[name])
            for name, own in walks.items()
        ]
        return {
            aspect: {name: np.concatenate([part[aspect][name] for part in parts]) for name in named}
            for aspect, named in parts[0].items()
        }

    verdicts: dict[str, dict[str, Any]] = {}
    for contestant in (WALKER, IN_TEAMS, RULES, SHORTEST):
        times_s = np.array([team[0].arrived_s for own in walks.values() for team in own[contestant]])
        arrived = np.isfinite(times_s)
        verdicts[contestant] = {
            "trips": len(times_s),
            "arrived": float(arrived.mean()),
            "time_ratio": float(np.median(times_s[arrived]) / TRIP_S) if arrived.any() else None,
        }
        if len(times_s) >= FEWEST_CLIPS:
            theirs, ours = statistics(PEOPLE, contestant), statistics(contestant, contestant)
            verdicts[contestant] |= {aspect: judge.verdict(theirs[aspect], ours[aspect], seed) for aspect in theirs}
    everyone = statistics(PEOPLE, PEOPLE)
    if (half := verdicts[WALKER]["trips"] // 2) >= FEWEST_CLIPS:
        verdicts["other people"] = {"trips": half}
        for aspect, named in everyone.items():
            halves = ({name: values[first::2][:half] for name, values in named.items()} for first in (0, 1))
            verdicts["other people"][aspect] = judge.verdict(next(halves), next(halves), seed)
    return verdicts


def _metrics(maps: dict[str, Map], walks: dict[str, dict[str, Teams]], game: Game, teams: int) -> dict[str, Any]:
    samples: dict[str, metrics.Samples] = defaultdict(lambda: defaultdict(list))
    for name, own in walks.items():
        for contestant in (PEOPLE, IN_TEAMS, RULES, SHORTEST):
            for metric, values in metrics.sample(maps[name], own[contestant][:teams], game.top_m_s).items():
                samples[contestant][metric] += values
    return {
        metric: {name: metrics.describe(own[metric], samples[PEOPLE][metric]) for name, own in samples.items()}
        for metric in metrics.METRICS
    }
