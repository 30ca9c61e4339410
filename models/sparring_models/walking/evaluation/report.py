"""A study of walks as one self-contained HTML page, as JSON, and as a few lines for the terminal."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from sparring.navigation.maps import Map
from sparring_models.evaluation.page import parts
from sparring_models.evaluation.page.parts import Cell, Panel, Plot, Row, Table, cell, counted
from sparring_models.walking.evaluation.metrics import METRICS
from sparring_models.walking.evaluation.study import IN_TEAMS, PEOPLE, RULES, SHORTEST, WALKER, Study, Teams

_SECTIONS = {"judges": "Can a judge spot it?", "measures": "Measures", "maps": "Where each walks"}
_ASPECTS = ("feet", "eyes")
_UNITS = {"speed": " m/s", "distance": " m", "share": "%", "reversals": "%"}
"""By a word of a statistic's name. The rest are angles."""


def write_report(study: Study, folder: Path) -> None:
    figures = study.figures
    tables = {"judged": _judged(figures), "tells": _tells(figures), "measured": _measured(figures)}
    plots = [_plot(name, study.maps[name], walks) for name, walks in study.walks.items()]
    parts.write_page(folder, "walking/evaluation/report.html", figures, sections=_SECTIONS, plots=plots, **tables)


def summary(study: Study) -> str:
    tables = [*_judged(study.figures), *_measured(study.figures)]
    return "\n\n".join(f"{parts.printable(table.caption)}\n{parts.table_text(table)}" for table in tables)


def _judged(figures: dict[str, Any]) -> Iterator[Table]:
    for group, verdicts in figures["verdicts"].items():
        rows = []
        for name, own in verdicts.items():
            trips = own["trips"], "trip"
            found = (own.get(aspect, {}) for aspect in _ASPECTS)
            cells = [cell(each.get("auc"), "%", *trips, each.get("interval_95")) for each in found]
            cells += [cell(own.get("arrived"), "%", *trips), cell(own.get("time_ratio"), parts.TIMES, *trips)]
            rows.append(Row(name, cells))
        caption = f"On {group}" + (", which the walker never saw" if group in figures["new_maps"] else "")
        yield Table(caption, ["Spotted by its feet", "By its eyes", "Arrived", "Time, against the person's"], rows)


def _tells(figures: dict[str, Any]) -> Table:
    walker, rows = figures["verdicts"]["all maps"][WALKER], []
    for aspect in _ASPECTS:
        for tell in walker.get(aspect, {}).get("tells", []):
            unit = next((unit for word, unit in _UNITS.items() if word in tell["statistic"]), "°")
            cells = [cell(tell[side], unit, walker["trips"], "trip") for side in ("human", "other")]
            rows.append(Row(tell["statistic"], cells, f"Of the {aspect}"))
    return Table("What the judge leaned on most, as means over the trips.", [PEOPLE, WALKER], rows)


def _measured(figures: dict[str, Any]) -> Iterator[Table]:
    marks = {"min": "Least", "median": "Median", "max": "Most", "wasserstein": "Wasserstein"}
    trips = figures["verdicts"]["all maps"][RULES]["trips"]
    for metric, title in METRICS.items():
        unit = " m" if metric.endswith("_m") else " walks"
        rows = [
            Row(name, [cell(own[mark], unit, trips, "trip") if own else Cell() for mark in marks])
            for name, own in figures["metrics"][metric].items()
        ]
        yield Table(title, [*marks.values()], rows)


def _plot(title: str, level: Map, walks: dict[str, Teams]) -> Plot:
    floors, trips, panels = list(level.mesh.corners[~level.mesh.gap, :, :2]), len(walks[RULES]), []
    width_m, depth_m = np.ptp(np.concatenate(floors), axis=0)
    for name in (PEOPLE, IN_TEAMS, RULES, SHORTEST):
        figure = Figure(figsize=(4, np.clip(4 * depth_m / width_m, 1, 6)), layout="constrained")
        axes = figure.add_subplot(aspect="equal")
        paths = [walk.poses[:, :2] for team in walks[name][:trips] for walk in team]
        axes.add_collection(PolyCollection(floors, color="#d5d8dd", linewidth=0.3))
        axes.add_collection(LineCollection(paths, color="#1f62c4", linewidth=0.7, alpha=0.5))
        axes.autoscale()
        axes.set_axis_off()
        panels.append(Panel(parts.data_url(figure), name, counted(len(paths), "walk")))
    caption = (
        f"{title} from above, with its floor in grey and each walk in blue. It shows the same {counted(trips, 'trip')} "
        f"with their teammates, and leaves out the other {len(walks[PEOPLE]) - trips}."
    )
    return Plot(caption, panels)
