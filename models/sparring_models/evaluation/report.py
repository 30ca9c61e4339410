"""A study as one self-contained HTML page, as JSON, and as a few lines for the terminal."""

import textwrap
from pathlib import Path
from typing import Any

from sparring_models.evaluation.excerpts import MOST_CLIPS
from sparring_models.evaluation.page import likeness, strength
from sparring_models.evaluation.page.opening import THE_BAR, Figures, opening
from sparring_models.evaluation.page.parts import Row, Table, printable, table_text, write_page
from sparring_models.evaluation.page.plots import draw_plots
from sparring_models.evaluation.study import Study

_SECTIONS = {
    "verdict": "Verdict",
    "skill": "Win rates by skill",
    "aim": "Aim beside people's",
    "judges": "Every judge",
    "gym": "Gym",
    "drills": "Drills",
    "identities": "Identities",
    "method": "How it was measured",
}
_NEED_RECORDINGS = ("aim", "judges")


def write_report(study: Study, folder: Path) -> None:
    figures = study.figures
    sections = {key: title for key, title in _SECTIONS.items() if figures["judges"] or key not in _NEED_RECORDINGS}
    parts = {"opening": opening(figures), "the_bar": THE_BAR, "tables": _tables(figures), "plots": draw_plots(study)}
    write_page(folder, "evaluation/page/report.html", figures, sections=sections, most_clips=MOST_CLIPS, **parts)


def _tables(figures: Figures) -> dict[str, Any]:
    tables: dict[str, Any] = {
        "skill": strength.skill_table(figures),
        "gym": strength.gym_table(figures),
        "gyms": likeness.detail_tables(figures["gym"], figures["matches"]),
        "drills": strength.drill_table(figures),
        "identities": strength.identity_tables(figures),
        "trigger": strength.trigger_table(figures),
    }
    if replays := figures["ghost"]:
        tables["judges"] = likeness.judge_tables(figures)
        tables["replays"] = likeness.detail_tables(replays["controllers"], replays["clips"])
    if figures["bar"]:
        tables |= {"bar": likeness.bar_table(figures), "aim": likeness.aim_table(figures)}
    return tables


def summary(study: Study) -> str:
    """The page's first screen, and the win rates."""
    figures = study.figures
    playing_as, headline, reason, findings = opening(figures)
    blocks = [_wrapped(f"{headline}: {figures['model']}, playing as {playing_as}") + "\n" + _wrapped(reason)]
    if figures["bar"]:
        blocks += [_wrapped(THE_BAR), table_text(likeness.bar_table(figures))]
    for heading, lines in findings.items():
        blocks.append("\n".join([heading, *(_wrapped(line, "- ") for line in lines)]))
    wins = [*strength.skill_table(figures).rows, *strength.gym_table(figures).rows]
    column = f"Gym wins, of {figures['matches']} matches"
    blocks.append(table_text(Table("", [column], [Row(row.name, row.cells[:1]) for row in wins])))
    return "\n\n".join(blocks) + "\n"


def _wrapped(text: str, bullet: str = "") -> str:
    indents: Any = {"initial_indent": bullet, "subsequent_indent": " " * len(bullet)}
    return textwrap.fill(printable(text), 100, break_long_words=False, break_on_hyphens=False, **indents)
