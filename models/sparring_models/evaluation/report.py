"""A study as one self-contained HTML page, as JSON, and as a few lines for the terminal."""

import json
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sparring_models.evaluation.evidence import ASPECTS
from sparring_models.evaluation.plots import draw_plots
from sparring_models.evaluation.study import HUMAN, Study

KINDS = {
    "fight": "2 s of a fight",
    "long_fight": "4 s of a fight",
    "first_hit": "The 1.5 s before a first hit",
    "fight_at_30_hz": "2 s of a fight, resampled",
}
JUDGES = {"statistics": "Statistics", "new_players": "Statistics, of a new player", "sequences": "Raw ticks"}


def write_report(study: Study, folder: Path) -> None:
    pages = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    pages.filters |= {"figure": _figure, "auc": auc_text}
    page = pages.get_template("report.html").render(
        study.figures, plots=draw_plots(study), human=HUMAN, kinds=KINDS, judge_names=JUDGES
    )
    (folder / "report.json").write_text(json.dumps(study.figures, indent=1, allow_nan=False) + "\n", encoding="utf-8")
    (folder / "report.html").write_text(page, encoding="utf-8")


def summary(study: Study) -> str:
    judges = study.figures["judges"]
    tables = [_verdicts(KINDS[kind], clips) for kind, clips in judges["clips"].items()] if judges else []
    return "\n\n".join([*tables, _baselines(study.figures)])


def _verdicts(title: str, clips: dict[str, Any]) -> str:
    heading = f"{title}, at {clips['rate_hz']:.0f} Hz: {clips['clips']} clips of {clips['players']} players"
    rows = [["AUC by statistics", *ASPECTS]]
    rows += [
        [name, *(auc_text(verdict.get(aspect, {}).get("statistics")) for aspect in ASPECTS)]
        for name, verdict in clips["contestants"].items()
    ]
    return f"{heading}\n{table_text(rows, 20)}"


def _baselines(figures: dict[str, Any]) -> str:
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
    rows = [["At 30 Hz", *columns]]
    rows += [[name, *(_figure(table.get(name, {}).get(key)) for table, key in columns.values())] for name in names]
    return table_text(rows, 12)


def table_text(rows: list[list[str]], width: int) -> str:
    return "\n".join(f"{name:<18}" + "".join(cell.rjust(width) for cell in cells) for name, *cells in rows)


def auc_text(verdict: dict[str, Any] | None) -> str:
    return "{:.2f} ({:.2f}-{:.2f})".format(verdict["auc"], *verdict["interval_95"]) if verdict else "-"


def _figure(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:.0f}" if abs(value) >= 100 else f"{value:.1f}" if abs(value) >= 10 else f"{value:.2f}"
