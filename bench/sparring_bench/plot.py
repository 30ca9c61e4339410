"""Latency against load."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from sparring_bench.load import Results

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000", "#56b4e9", "#8c564b")


def plot_latency(searches: Sequence[Results], path: Path) -> None:
    """A panel for each model and tick rate, and a line for each server."""
    models, rates, servers = (
        list(dict.fromkeys(search[key] for search in searches)) for key in ("model", "tick_rate", "server")
    )
    figure = Figure(figsize=(max(6.5, 4 * len(rates)), 0.6 + 3.2 * len(models)), layout="constrained")
    panels = figure.subplots(len(models), len(rates), squeeze=False)
    for row, model in zip(panels, models, strict=True):
        for panel, rate in zip(row, rates, strict=True):
            _frame(panel, f"{model}, {rate:g} Hz", 1000 / rate)
            for search in searches:
                if (search["model"], search["tick_rate"]) == (model, rate):
                    _draw(panel, search, _COLOURS[servers.index(search["server"]) % len(_COLOURS)])
        row[0].set_ylabel("p99 latency, ms")
    lines = {line.get_label(): line for panel in panels.flat for line in panel.get_legend_handles_labels()[0]}
    columns = max(3, len(rates) + 1)
    figure.legend(handles=list(lines.values()), loc="outside lower center", ncols=columns, frameon=False)
    figure.savefig(path, dpi=110, format="png")


def _frame(panel: Axes, title: str, tick_ms: float) -> None:
    panel.set(title=title, xlabel="Bots", xscale="log", yscale="log", ylim=(tick_ms / 50, tick_ms * 8))
    panel.axhline(tick_ms, color="grey", linestyle="--", linewidth=1, label="one tick")
    for axis in (panel.xaxis, panel.yaxis):
        axis.set_major_locator(LogLocator(subs=(1, 3)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_formatter(NullFormatter())
    panel.spines[["top", "right"]].set_visible(False)
    panel.grid(alpha=0.25)


def _draw(panel: Axes, search: Results, colour: str) -> None:
    """Where a load ran more than once its last run is drawn, which is the confirming one if there was one."""
    trials = [trial for trial in search["trials"] if trial["setting"] == search["setting"] and trial["p99_ms"]]
    p99_ms = dict(sorted({trial["bots"]: trial["p99_ms"] for trial in trials}.items()))
    panel.plot(list(p99_ms), list(p99_ms.values()), ".-", color=colour, linewidth=1.3, label=search["server"])
    if confirmed := search["confirmed"]:
        panel.plot(confirmed["bots"], confirmed["p99_ms"], "o", color=colour, fillstyle="none", markersize=10)
