"""The tables that set bots beside the recorded people."""

from collections.abc import Iterator
from typing import Any

from sparring_models.evaluation.bar import BARS, THIN, Bar
from sparring_models.evaluation.metrics import AXES, BANDS_M, ENERGY_SPANS
from sparring_models.evaluation.page.names import ASPECTS, CHECKS, JUDGES, KINDS, Measure, capital, limits, shown
from sparring_models.evaluation.page.opening import Figures, people_score
from sparring_models.evaluation.page.parts import Cell, Row, Table, cell, counted, held_to
from sparring_models.evaluation.study import HUMAN, RECORDED
from sparring_models.evaluation.verdicts import PEOPLE, THEMSELVES

_MEASURES = {
    "yaw_error_deg": Measure("Median aim error, left-right", "°"),
    "visible_yaw_error_deg": Measure("The same, with the target in sight", "°"),
    "pitch_error_deg": Measure("Median aim error, up-down", "°"),
    "yaw_energy": Measure("Turning energy, left-right", " deg²"),
    "pitch_energy": Measure("Turning energy, up-down", " deg²"),
    "still_share": Measure("Ticks at rest, left-right", "%"),
    "repeated_share": Measure("Moving ticks that repeat the last turn", "%"),
}
_DIRECTIONS = dict(zip(AXES, ("left-right", "up-down"), strict=True))
_DISTRIBUTIONS = {
    "movement peak speed, deg/s": ("Median peak speed of a movement", "°/s", "median", "movement"),
    "movement duration, ms": ("Median length of a movement", " ms", "median", "movement"),
    "view error right, heights": ("Median crosshair, right of the target", " heights", "median", "frame"),
    "view error above the head, heights": ("Median crosshair, above the head", " heights", "median", "frame"),
    **{
        f"{what} per spray, {band}": (f"Mean {what} in a spray, {band}", f" {what}", "mean", "spray")
        for what in ("shots", "hits")
        for band in BANDS_M
    },
    **{
        f"{axis} energy, {span}": (f"Mean {way} energy, {span.replace(' ', ' frames ')}", " deg²", "mean", "fight")
        for axis, way in _DIRECTIONS.items()
        for span in ENERGY_SPANS
    },
}
"""Each one's name, its unit, the figure that stands for it, and what it counts."""


def bar_table(figures: Figures) -> Table:
    contestants = figures["bar"]["contestants"]
    model, *rivals = contestants
    rows = []
    for name, (title, unit) in CHECKS.items():
        ours, *others = (_check(each["checks"].get(name), BARS[name], unit) for each in contestants.values())
        rows.append(Row(title, [ours, _auc(people_score(figures, name)), *others], f"Bar: {limits(BARS[name], unit)}"))
    caption = "Each bot against the bar, in the same fights. Under a figure are its 95% interval and its sample."
    return Table(caption, [model, PEOPLE, *rivals], rows)


def _check(check: dict[str, Any] | None, bar: Bar, unit: str) -> Cell:
    if not check:
        return Cell()
    return held_to(bar, check["value"], unit, check["clips"], "fight", check["interval_95"])


def _auc(verdict: dict[str, Any] | None) -> Cell:
    return cell(verdict["auc"], "%", verdict["clips"], "fight", verdict["interval_95"]) if verdict else Cell()


def judge_tables(figures: Figures) -> Iterator[Table]:
    for kind, clips in figures["judges"]["clips"].items():
        contestants = {figures["model"]: None} | clips["contestants"]
        rows = [
            Row(f"By {ASPECTS[aspect]}", [_auc(verdict) for verdict in verdicts], capital(JUDGES[judge]))
            for aspect in ASPECTS
            for judge in JUDGES
            if any(verdicts := [each.get(aspect, {}).get(judge) for each in contestants.values()])
        ]
        caption = f"How often each is spotted in {KINDS[kind]}, at {clips['rate_hz']:.0f} Hz. Lower is better."
        if THEMSELVES in contestants:
            caption += (
                " Resampling leaves people with fractions of a mouse's count, which a bot never has."
                f' The column "{THEMSELVES}" shows what that alone gives away: it is the same people, in whole counts.'
            )
        yield Table(caption, list(contestants), rows)


def aim_table(figures: Figures) -> Table:
    fights, hits = figures["judges"]["clips"]["fight"], figures["judges"]["clips"].get("first_hit")
    measured = {RECORDED: fights["human"]} | {
        name: each["measures"] for name, each in figures["bar"]["contestants"].items()
    }
    rows = [
        Row(name, [cell(each[key], unit, fights["clips"], "fight") for each in measured.values()])
        for key, (name, unit) in _MEASURES.items()
    ]
    if hits:
        at_hit = {RECORDED: hits["human"]} | {name: each["measures"] for name, each in hits["contestants"].items()}
        errors = (at_hit.get(name, {}).get("last_yaw_error_deg") for name in measured)
        cells = [cell(error, "°", hits["clips"], "hit") for error in errors]
        rows.append(Row("Median aim error when the person first hit", cells, "People's clips all end in a hit"))
    caption = (
        f"Aim in the judged fights, at {fights['rate_hz']:.0f} Hz. Closer to the people is better. "
        "Turning energy is the mean squared turn in a tick, so flicks count most."
    )
    return Table(caption, list(measured), rows)


def detail_tables(controllers: dict[str, Any], fights: int) -> Iterator[Table]:
    """Of the replays or of the gym. Many frames or movements are still thin if they come from few `fights`."""
    names = [shown(name) for name in controllers]

    def distributions(distance: bool) -> Iterator[Row]:
        for key, (name, unit, summary, of) in _DISTRIBUTIONS.items():
            found = [each["distributions"][key] for each in controllers.values()]
            cells = [cell(each["wasserstein" if distance else summary], unit, each["count"], of) for each in found]
            if any(each.notes for each in cells):
                cells = [each._replace(thin=True) if each.notes and fights < THIN else each for each in cells]
                yield Row(capital(name.split(" ", 1)[1]) if distance else name, cells)

    parts = [("all", "body", "Any hit"), *(("all", part, capital(part)) for part in ("head", "chest", "legs"))]
    parts += [(band, part, f"{name}, {band}") for band in BANDS_M for _, part, name in parts]
    rows = [Row(name, [accuracy(each, band, part) for each in controllers.values()]) for band, part, name in parts]
    yield Table(
        "The share of shots that hit, by part of the body and by distance. Everyone, people too, fires the gym's "
        "weapon at the gym's body, so these are not your game's own hits. A spray is one hold of the trigger.",
        names,
        [row for row in rows if any(each.notes for each in row.cells)],
    )
    yield Table(
        "Movements, sprays, and turning energy before and after the crosshair first reaches the target. "
        "A height is the target's. report.json has each one's minimum and maximum too.",
        names,
        [*distributions(distance=False)],
    )
    if HUMAN in controllers:
        yield Table(
            "How far each whole distribution is from the people's: the Wasserstein distance, where 0 is the same.",
            names[1:],
            [row._replace(cells=row.cells[1:]) for row in distributions(distance=True)],
        )


def accuracy(figures: dict[str, Any], band: str, part: str) -> Cell:
    """The shots of one spray hit or miss together, so it is few sprays that make it thin."""
    fired = figures["fired"][band]
    found = cell(figures["accuracy"][band][part], "%", fired["sprays"], "spray")
    return found._replace(notes=[counted(fired["shots"], "shot"), *found.notes]) if found.notes else found
