"""A study as one self-contained HTML page, as JSON, and as a few lines for the terminal."""

import json
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from sparring_models.evaluation.plots import draw_plots
from sparring_models.evaluation.study import HUMAN, Study


def write_report(study: Study, folder: Path) -> None:
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    pages.filters["figure"] = _figure
    page = pages.get_template("report.html").render(study.figures, plots=draw_plots(study), human=HUMAN)
    (folder / "report.json").write_text(json.dumps(study.figures, indent=1, allow_nan=False) + "\n", encoding="utf-8")
    (folder / "report.html").write_text(page, encoding="utf-8")


def summary(study: Study) -> str:
    figures = study.figures
    replayed = figures["ghost"]["controllers"] if figures["ghost"] else {}
    columns = {
        "AUC": (replayed, "auc"),
        "yaw error": (replayed, "yaw_error_deg"),
        "yaw energy": (replayed, "yaw_energy"),
        "gym wins": (figures["gym"], "win_rate"),
        "acquired": (figures["drills"], "standing_acquired"),
        "60 m error": (figures["drills"], "60_m_error_deg"),
    }
    names = dict.fromkeys([*replayed, *figures["gym"]])
    rows = [["", *columns]]
    rows += [[name, *(_figure(table.get(name, {}).get(key)) for table, key in columns.values())] for name in names]
    return "\n".join(f"{name:<18}" + "".join(f"{cell:>12}" for cell in cells) for name, *cells in rows)


def _figure(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.1f}" if abs(value) >= 10 else f"{value:.2f}"
