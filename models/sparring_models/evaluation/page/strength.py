"""The tables of the gym, the drills, skill and identities."""

from collections.abc import Iterator
from typing import Any

from scipy.stats import binomtest

from sparring_models.evaluation.bar import DRILL_BARS
from sparring_models.evaluation.identities import COMPARED_HABITS, RANDOM_STYLES
from sparring_models.evaluation.page.names import DRILLS, HABITS, Measure, limits
from sparring_models.evaluation.page.opening import Figures
from sparring_models.evaluation.page.parts import TIMES, Cell, Row, Table, amount, cell, held_to

_OUTCOME = {
    "hit_rate": Measure("Shots that hit", "%"),
    "match_length_s": Measure("Mean match length", " s"),
    "kills_per_min": Measure("Kills", "/min"),
    "error_deg": Measure("Median aim error", "°"),
    "jump_per_min": HABITS["jump_per_min"],
    "crouch_per_min": HABITS["crouch_per_min"],
}
_OUTCOME_COLUMNS = ["Win rate", *(measure.name for measure in _OUTCOME.values())]


def win_interval(rate: float, matches: int) -> tuple[float, float]:
    low, high = binomtest(round(rate * matches), matches).proportion_ci(method="wilson")
    return low, high


def _wins(row: dict[str, Any], matches: int) -> Cell:
    return cell(row["win_rate"], "%", matches, "match", win_interval(row["win_rate"], matches))


def _outcome(row: dict[str, Any], matches: int) -> list[Cell]:
    return [_wins(row, matches), *(cell(row[key], unit, matches, "match") for key, (_, unit) in _OUTCOME.items())]


def _with_groups(figures: Figures, key: str) -> dict[str, Any]:
    """The model, its other groups, and the baselines."""
    model, *rivals = figures[key].items()
    groups = [(f"as {name}", row) for name, row in figures["groups"].items() if name != figures["identity"]]
    return dict([model, *((f"{model[0]} {name}", row) for name, row in groups), *rivals])


def skill_table(figures: Figures) -> Table:
    columns, caption = (
        ["Win rate"],
        f"What skill is worth against the gym's opponent, playing as {figures['identity']}.",
    )
    if replayed := all("error_over_players" in row for row in figures["skill"]):
        columns += ["Aim error against a player's: median", "Against a player's: least", "Against a player's: most"]
        caption += (
            " Aim error is left-right, with a hitscan weapon at a visible target, in each recorded player's own"
            f" fights, learned or not. Under 1{TIMES} is sharper than the player."
        )
    rows = []
    for row in figures["skill"]:
        cells = [_wins(row, figures["matches"])]
        if replayed:
            ratios = row["error_over_players"]
            cells += [cell(ratios[key], TIMES, ratios["players"], "player") for key in ("median", "least", "most")]
        rows.append(Row(f"Skill {row['skill']:g}", cells))
    return Table(caption, columns, rows)


def gym_table(figures: Figures) -> Table:
    rows = [Row(name, _outcome(row, figures["matches"])) for name, row in _with_groups(figures, "gym").items()]
    return Table("How each bot fares. Winning more is stronger, and not more human.", _OUTCOME_COLUMNS, rows)


def drill_table(figures: Figures) -> Table:
    drilled, rows = _with_groups(figures, "drills"), []
    for key, (name, unit) in DRILLS.items():
        cells, bar = (
            [cell(each[key], unit, figures["matches"], "bot") for each in drilled.values()],
            DRILL_BARS.get(key),
        )
        if bar:
            cells[0] = held_to(bar, drilled[figures["model"]][key], unit, figures["matches"], "bot")
        rows.append(Row(name, cells, f"Bar: {limits(bar, unit)}" if bar else ""))
    return Table("The bars are for a skilled bot, and are no part of the verdict.", list(drilled), rows)


def identity_tables(figures: Figures) -> Iterator[Table]:
    identities = figures["identities"]
    players = {name: row for name, row in identities.items() if row["player"]}
    if players:
        yield _habit_table(figures, players)
        correlations = figures["rank_correlations"]
        yield Table(
            "Whether the identities rank as their players do: Spearman's correlation, where 1 is the same order and 0 "
            "is no relation. Styles are fitted to their players' recordings, so this is no prediction.",
            [HABITS[habit].name for habit in COMPARED_HABITS],
            [
                Row(name, [cell(correlations[place][habit], "", len(players), "player") for habit in COMPARED_HABITS])
                for place, name in (("ghost", "In the judged fights"), ("gym", "In the gym"))
                if any(value is not None for value in correlations[place].values())
            ],
        )
    if figures["random_styles"]:
        yield _spread_table(figures["random_styles"], len(players))
    above = {figures["identity"], *figures["groups"]}
    yield Table(
        "Each identity in the gym, but for those in the gym's own table.",
        _OUTCOME_COLUMNS,
        [Row(name, _outcome(row["gym"], row["matches"])) for name, row in identities.items() if name not in above],
    )


def _habit_table(figures: Figures, players: dict[str, Any]) -> Table:
    habits = [
        key for key in (*COMPARED_HABITS, "crouch_per_min") if any(row["player"][key] for row in players.values())
    ]
    rows = []
    for name, row in players.items():
        sides = (row["player"], row["player_fights"]), (row["ghost"], figures["ghost"]["clips"])
        rows.append(
            Row(name, [cell(side[key], HABITS[key].unit, count, "fight") for key in habits for side, count in sides])
        )
    columns = [f"{HABITS[key].name}: {who}" for key in habits for who in ("player", "bot")]
    return Table("Each player in their own fights, and their bot in the judged fights.", columns, rows)


def _spread_table(spreads: dict[str, Any], players: int) -> Table:
    crowds = {"players": (players, "player"), "identities": (players, "bot"), "random": (RANDOM_STYLES, "style")}
    rows = []
    for habit, found in spreads.items():
        name, unit = HABITS[habit]
        cells = []
        for crowd, sample in crowds.items():
            mean = cell(found[f"{crowd}_mean"], unit, *sample)
            cells.append(mean._replace(notes=[f"spread {amount(found[f'{crowd}_spread'], unit)}", *mean.notes]))
        rows.append(Row(name, cells))
    caption = "Whether bots vary as much as the players do. Each figure is a mean, and its spread a standard deviation."
    return Table(caption, ["The players", "Their identities", "Random styles"], rows)


def trigger_table(figures: Figures) -> Table:
    places = {"ghost": "In the judged fights", "gym": "In the gym"}
    rows = [
        Row(places[place], [cell(pulls["seeded"] / pulls["all"] if pulls["all"] else None, "%", pulls["all"], "pull")])
        for place, pulls in figures["seeded_pulls"].items()
    ]
    caption = "A rule pulls the trigger when a bot has been on its target without firing. The model begins the rest."
    return Table(caption, ["Pulls that the rule began"], rows)
