"""A study of walks as one self-contained HTML page, as JSON, and as a few lines for the terminal."""

import base64
import io
import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from sparring.navigation.maps import Map
from sparring_models.evaluation.report import auc_text, table_text
from sparring_models.walking.evaluation.metrics import METRICS
from sparring_models.walking.evaluation.study import IN_TEAMS, PEOPLE, RULES, SHORTEST, Study, Teams

Rows = list[list[str]]


def write_report(study: Study, folder: Path) -> None:
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    pictures = {name: _picture(study.maps[name], walks) for name, walks in study.walks.items()}
    page = pages.get_template("report.html").render(study.figures, tables=_tables(study.figures), pictures=pictures)
    (folder / "report.json").write_text(json.dumps(study.figures, indent=1, allow_nan=False) + "\n", encoding="utf-8")
    (folder / "report.html").write_text(page, encoding="utf-8")


def summary(study: Study) -> str:
    return "\n\n".join(f"{title}\n{table_text(rows, 18)}" for title, rows in _tables(study.figures).items())


def _tables(figures: dict[str, Any]) -> dict[str, Rows]:
    tables = {}
    for group, verdicts in figures["verdicts"].items():
        title = f"On {group}" + (", which the walker never saw" if group in figures["new_maps"] else "")
        tables[title] = [["", "trips", "AUC, feet", "AUC, eyes", "arrived", "time / person's"]]
        for name, own in verdicts.items():
            aucs = auc_text(own.get("feet")), auc_text(own.get("eyes"))
            shares = _text(own.get("arrived"), ".1%"), _text(own.get("time_ratio"), ".2f")
            tables[title].append([name, str(own["trips"]), *aucs, *shares])
    for metric, title in METRICS.items():
        tables[title] = [["", "min", "median", "max", "Wasserstein"]]
        for name, own in figures["metrics"][metric].items():
            marks = (_text((own or {}).get(mark), ".2f") for mark in ("min", "median", "max", "wasserstein"))
            tables[title].append([name, *marks])
    return tables


def _text(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)


def _picture(level: Map, walks: dict[str, Teams]) -> str:
    """The same trips by each contestant, from above, as a PNG in base 64."""
    figure = Figure(figsize=(13, 13), layout="constrained")
    floors = list(level.mesh.corners[~level.mesh.gap, :, :2])
    for place, name in enumerate((PEOPLE, IN_TEAMS, RULES, SHORTEST), 1):
        axes = figure.add_subplot(2, 2, place, aspect="equal", title=name)
        paths = [walk.poses[:, :2] for team in walks[name][: len(walks[RULES])] for walk in team]
        axes.add_collection(PolyCollection(floors, color="#e3e5e8"))
        axes.add_collection(LineCollection(paths, color="#1f62c4", linewidth=0.8, alpha=0.4))
        axes.autoscale()
        axes.set_axis_off()
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=80)
    return base64.b64encode(png.getvalue()).decode()
