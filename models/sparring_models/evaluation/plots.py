"""The report's pictures, as data URLs."""

import base64
import io
from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sparring.aim.features import FRAME_RATE
from sparring.arrays import length
from sparring_models.evaluation import ghost
from sparring_models.evaluation.identities import COMPARED_HABITS
from sparring_models.evaluation.metrics import AXES, ENERGY_SPANS, ERROR_EDGES, Measured
from sparring_models.evaluation.study import HUMAN, Study

_STYLE: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,  # a name with dollar signs is still a name
    "axes.formatter.use_mathtext": False,
    "legend.frameon": False,
}
_SHOWN_CLIPS = 4


def draw_plots(study: Study) -> dict[str, str]:
    with rc_context(_STYLE):
        return {name: _data_url(figure) for name, figure in _figures(study)}


def _figures(study: Study) -> Iterator[tuple[str, Figure]]:
    if study.replays:
        yield "speeds", _speeds(study.replays)
        yield "energy", _energy(study.figures["ghost"]["controllers"])
        yield "movements", _movements(study.replays)
        yield "errors", _errors(study.replays)
    yield "gym_energy", _energy(study.figures["gym"])
    yield "gym_errors", _errors(study.gyms)
    yield "identities", _identities(study.figures)


def _grid(rows: int, columns: int, height: float, **sharing: Any) -> tuple[Figure, Any]:
    figure = Figure(figsize=(11, height), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **sharing)


def _colours(names: Any) -> dict[str, str]:
    return {HUMAN: "black"} | {name: f"C{index}" for index, name in enumerate(name for name in names if name != HUMAN)}


def _speeds(replays: dict[str, Measured]) -> Figure:
    """Evenly spaced clips, so that none is picked for its looks."""
    figure, grid = _grid(len(replays), _SHOWN_CLIPS, 1.15 * len(replays) + 0.5, sharex=True, sharey="col")
    for row, (name, measured) in zip(grid, replays.items(), strict=True):
        speeds = length(ghost.opening(measured.trace).turn_deg) * FRAME_RATE
        for axes, speed in zip(row, speeds[:: len(speeds) // _SHOWN_CLIPS], strict=False):
            axes.fill_between(
                np.arange(len(speed)) / FRAME_RATE, speed, color=_colours(replays)[name], alpha=0.75, lw=0
            )
        row[0].set_ylabel(name)
    figure.supxlabel("seconds; view speed in degrees a second", size=9)
    return figure


def _energy(controllers: dict[str, Any]) -> Figure:
    figure, grid = _grid(1, 2, 3)
    for axes, axis in zip(grid[0], AXES, strict=True):
        for index, (name, figures) in enumerate(controllers.items()):
            spans = [figures["distributions"][f"{axis} energy, {span}"] for span in ENERGY_SPANS]
            mean, interval = (np.array([span[part] for span in spans], float) for part in ("mean", "interval_95"))
            places = np.arange(len(spans)) + 0.1 * (index - len(controllers) / 2)
            axes.errorbar(places, mean, interval, fmt="o", ms=4, color=_colours(controllers)[name], label=name)
        axes.set_xticks(range(len(ENERGY_SPANS)), list(ENERGY_SPANS))
        axes.set(ylabel=f"{axis} energy, squared degrees a frame", xlabel="frames from first acquisition")
    grid[0, 0].legend()
    return figure


def _movements(replays: dict[str, Measured]) -> Figure:
    figure, grid = _grid(1, 2, 3)
    limits = {"movement peak speed, deg/s": 1000, "movement duration, ms": 1500}
    for axes, (sample, limit) in zip(grid[0], limits.items(), strict=True):
        for name, measured in replays.items():
            if len(measured.samples[sample]):
                axes.ecdf(measured.samples[sample], color=_colours(replays)[name], label=name)
        axes.set(xlim=(0, limit), xlabel=sample, ylabel="share of movements up to this")
    grid[0, 0].legend()
    return figure


def _errors(measures: dict[str, Measured]) -> Figure:
    figure, grid = _grid(1, len(measures), 2.7, sharey=True)
    for axes, (name, measured) in zip(grid[0], measures.items(), strict=True):
        axes.pcolormesh(*ERROR_EDGES, np.sqrt(measured.error_histogram().T), cmap="Blues")
        axes.plot([-0.2, 0.2, 0.2, -0.2, -0.2], [0, 0, -1, -1, 0], color="C3", lw=1)
        axes.set(title=name, aspect="equal", xlabel="heights right")
    grid[0, 0].set_ylabel("heights above the head")
    return figure


def _identities(figures: dict[str, Any]) -> Figure:
    players = {name: row for name, row in figures["identities"].items() if row["player"]}
    figure, grid = _grid(1, 3 if players else 1, 3.2)
    grid[0, 0].plot(*zip(*((row["skill"], row["win_rate"]) for row in figures["skill"]), strict=True), marker="o")
    grid[0, 0].set(xlabel="skill", ylabel="gym win rate", ylim=(0, 1.02))
    for axes, habit in zip(grid[0, 1:], COMPARED_HABITS, strict=False):
        _scatter(axes, {name: (row["player"][habit], row["ghost"][habit]) for name, row in players.items()})
        axes.set(
            title=habit.replace("_", " "),
            xlabel="the player, in their own fights",
            ylabel="the identity, in ghost replay",
        )
    return figure


def _scatter(axes: Axes, points: dict[str, tuple[float, float]]) -> None:
    for name, point in points.items():
        axes.plot(*point, "o", color="C0", ms=4)
        axes.annotate(name, point, xytext=(3, 3), textcoords="offset points", size=7)


def _data_url(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return "data:image/png;base64," + base64.b64encode(picture.getvalue()).decode()
