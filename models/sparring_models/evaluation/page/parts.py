"""What every report is made of: tables whose cells hold one figure each, plots, and the page around them."""

import base64
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib.figure import Figure

from sparring_models.evaluation.bar import THIN, Bar

TIMES = "\N{MULTIPLICATION SIGN}"


class Cell(NamedTuple):
    text: str = "\N{EN DASH}"
    notes: Sequence[str] = ()
    """In small print: its interval, and its sample size."""
    thin: bool = False
    met: bool | None = None
    """Whether it meets its bar, if it has one."""


class Row(NamedTuple):
    name: str
    cells: Sequence[Cell]
    note: str = ""


class Table(NamedTuple):
    caption: str
    columns: Sequence[str]
    rows: Sequence[Row]


class Panel(NamedTuple):
    """Names are text beside a picture, and never in it. There they wrap, and every script has a font."""

    url: str
    title: str
    note: str = ""


class Plot(NamedTuple):
    caption: str
    panels: Sequence[Panel]
    legend: Mapping[str, str] = {}
    """Each name's colour."""
    scale: str = ""
    """A picture of the colour scale that the panels share."""


def cell(value: float | None, unit: str, count: int, of: str, interval: Sequence[float] | None = None) -> Cell:
    """A figure that rests on `count` samples, each one an `of`."""
    if value is None:
        return Cell()
    spread = [span(interval, unit)] if interval else []
    return Cell(amount(value, unit), [*spread, counted(count, of)], count < THIN)


def held_to(bar: Bar, value: float, unit: str, count: int, of: str, interval: Sequence[float] | None = None) -> Cell:
    """A miss is never rounded onto its bar without a word."""
    found = cell(value, unit, count, of, interval)._replace(met=bar.admits(value))
    if not found.met and found.text in (amount(bar.least, unit), amount(bar.most, unit)):
        return found._replace(text=f"just {'over' if value > bar.most else 'under'} {found.text}")
    return found


def amount(value: float, unit: str = "") -> str:
    """A share is given as a fraction, with the unit "%". A unit that is a word begins with its space."""
    if unit == "%":
        return f"{value:.1%}" if 0.0005 < value <= 0.005 or 0.995 <= value < 0.9995 else f"{value:.0%}"
    size = abs(value)
    places = 0 if size >= 100 or size == 0 else 1 if size >= 10 else 2 if size >= 0.1 else 3
    return f"{value:,.{places}f}{unit}"


def span(interval: Sequence[float], unit: str) -> str:
    low, high = interval
    return f"{amount(low, unit).removesuffix(unit)} to {amount(high, unit)}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "es" if noun.endswith("ch") else "s")


def listed(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def data_url(figure: Figure, dpi: int = 160) -> str:
    """With no background, so that the page can turn its ink light for dark mode."""
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=dpi, transparent=True)
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()


def write_page(folder: Path, template: str, figures: dict[str, Any], **parts: Any) -> None:
    """Write report.json, and report.html from a template that is named by its path in this package."""
    pages = Environment(loader=PackageLoader("sparring_models", "."), autoescape=True, undefined=StrictUndefined)
    pages.filters["counted"] = counted
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "report.json").write_text(json.dumps(figures, indent=1, allow_nan=False) + "\n", encoding="utf-8")
    page = pages.get_template(template).render(figures, thin=THIN, **parts)
    (folder / "report.html").write_text(page, encoding="utf-8")


def table_text(table: Table) -> str:
    """For a terminal, without the small print."""
    rows = [["", *table.columns]]
    rows += [[row.name, *(each.text + " (thin)" * each.thin for each in row.cells)] for row in table.rows]
    rows = [[printable(text) for text in row] for row in rows]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return "\n".join("  ".join([name.ljust(first), *map(str.rjust, texts, widths)]) for name, *texts in rows)


def printable(text: str) -> str:
    """A name must not move a terminal's cursor."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
