"""The report's plots. Each panel is a picture of its own, so that they can stack on a phone."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib import colormaps, rc_context
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LogNorm, to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, PercentFormatter

from sparring.aim.features import FRAME_RATE
from sparring.arrays import length
from sparring_models.evaluation import ghost
from sparring_models.evaluation.bar import THIN
from sparring_models.evaluation.identities import COMPARED_HABITS, FEWEST_OWN_CLIPS
from sparring_models.evaluation.metrics import AXES, ENERGY_SPANS, ERROR_EDGES, MOVING_DEG_S, Measured
from sparring_models.evaluation.page.names import HABITS, shown
from sparring_models.evaluation.page.parts import Panel, Plot, amount, counted, data_url
from sparring_models.evaluation.page.strength import win_interval
from sparring_models.evaluation.study import HUMAN, Study

_STYLE: Any = {"font.size": 9, "axes.spines.top": False, "axes.spines.right": False}
_WIDE, _SMALL = (4, 2.6), (2.1, 2.1)
_SHOWN_CLIPS = 3
_ENERGY_TICKS = [0, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000]
_FAINTEST = 0.0005
"""The share of frames at the pale end of the colour scale."""

Colours = dict[str, str]


def draw_plots(study: Study) -> dict[str, Plot]:
    with rc_context(_STYLE):
        return dict(_plots(study))


def _plots(study: Study) -> Iterator[tuple[str, Plot]]:
    figures, palette = study.figures, colormaps["tab10"]
    colours = {HUMAN: "#000000"} | {name: to_hex(palette(at % palette.N)) for at, name in enumerate(study.gyms)}
    fullest = max(each.error_histogram().max() for each in (*study.replays.values(), *study.gyms.values()))
    scale = LogNorm(_FAINTEST, max(fullest, 0.01))
    if study.replays:
        yield "speeds", _speeds(study.replays, colours)
        yield "movements", _movements(study.replays, colours)
        yield "energy", _energy(figures["ghost"]["controllers"], colours)
        yield "errors", _errors(study.replays, scale)
    yield "gym_energy", _energy(figures["gym"], colours)
    yield "gym_errors", _errors(study.gyms, scale)
    yield "skill", _skill(figures)
    if players := [row for row in figures["identities"].values() if row["player"]]:
        yield "habits", _habits(players)


def _canvas(size: tuple[float, float], **labels: Any) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size, layout="constrained")
    return figure, figure.add_subplot(**labels)


def _legend(names: dict[str, Any], colours: Colours) -> Colours:
    return {shown(name): colours[name] for name in names}


def _speeds(replays: dict[str, Measured], colours: Colours) -> Plot:
    speeds = {name: length(ghost.opening(each.trace).turn_deg) * FRAME_RATE for name, each in replays.items()}
    fights, panels = len(speeds[HUMAN]), []
    chosen = np.linspace(0, fights - 1, _SHOWN_CLIPS).astype(int)
    for clip in chosen:
        top = max(1, *(each[clip].max() for each in speeds.values()))
        figure = Figure(figsize=(_WIDE[0], 0.62 * len(speeds) + 0.5), layout="constrained")
        for axes, (name, each) in zip(figure.subplots(len(speeds), sharex=True), speeds.items(), strict=True):
            axes.fill_between(np.arange(each.shape[1]) / FRAME_RATE, each[clip], color=colours[name], lw=0)
            axes.set(ylim=(0, top))
        figure.supxlabel("seconds", size=9)
        figure.supylabel("speed of the aim, °/s", size=9)
        panels.append(Panel(data_url(figure), f"Fight {clip + 1}"))
    caption = (
        f"Flicks and pauses: how fast the aim moves, on one scale in each fight. It shows the first "
        f"{ghost.CLIP_S:g} s of {_SHOWN_CLIPS} evenly spaced fights, and leaves out the other {fights - _SHOWN_CLIPS}."
    )
    return Plot(caption, panels, _legend(replays, colours))


def _movements(replays: dict[str, Measured], colours: Colours) -> Plot:
    panels = []
    for sample, title, unit, limit in (
        ("movement peak speed, deg/s", "Peak speed", "°/s", 1000),
        ("movement duration, ms", "Length", " ms", 1500),
    ):
        figure, axes = _canvas(_WIDE, xlabel=f"{title.lower()}, {unit.strip()}", ylabel="movements up to this")
        found = {name: each.samples[sample] for name, each in replays.items() if len(each.samples[sample])}
        for name, values in found.items():
            axes.ecdf(values, color=colours[name], lw=2.5 if name == HUMAN else 1.3)
        axes.set(xlim=(0, limit))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        beyond = max((float(np.mean(values > limit)) for values in found.values()), default=0)
        note = f"Left out, beyond {amount(limit, unit)}: at most {amount(beyond, '%')} of any line's movements."
        panels.append(Panel(data_url(figure), title, note))
    caption = (
        f"Movements of the aim, each an unbroken turn faster than {MOVING_DEG_S:g}°/s. A bot is like the people where "
        "its line lies on theirs. The tables below count the movements."
    )
    return Plot(caption, panels, _legend(replays, colours))


def _energy(controllers: dict[str, Any], colours: Colours) -> Plot:
    panels = []
    for axis, title in zip(AXES, ("Left-right", "Up-down"), strict=True):
        figure, axes = _canvas(_WIDE, xlabel="frames from first reaching the target", ylabel="turning energy, deg²")
        for index, (name, figures) in enumerate(controllers.items()):
            for place, span in enumerate(ENERGY_SPANS):
                if (found := figures["distributions"][f"{axis} energy, {span}"])["count"]:
                    at = place + 0.7 * ((index + 0.5) / len(controllers) - 0.5)
                    style: Any = {"color": colours[name], "mfc": "none" if found["count"] < THIN else colours[name]}
                    axes.errorbar(at, found["mean"], found["interval_95"], fmt="o", ms=4, lw=1, **style)
        axes.set_xticks(range(len(ENERGY_SPANS)), [span.replace(" ", "\n") for span in ENERGY_SPANS])
        axes.set_yscale("symlog", linthresh=0.1)
        axes.autoscale()
        axes.set_ylim(bottom=max(axes.get_ylim()[0], 0))
        axes.yaxis.set_major_locator(FixedLocator(_ENERGY_TICKS))
        axes.yaxis.set_major_formatter("{x:g}")
        panels.append(Panel(data_url(figure), title))
    caption = (
        "How hard each turns before and after the crosshair first reaches the target: the mean squared turn in a "
        f"frame, with its 95% interval, on a scale that is logarithmic above 0.1. "
        f"A hollow point is thin, of under {THIN} fights. Left out: fights in which the "
        "crosshair never gets there, or which end too soon."
    )
    return Plot(caption, panels, _legend(controllers, colours))


def _errors(measures: dict[str, Measured], scale: LogNorm) -> Plot:
    panels = []
    for name, measured in measures.items():
        figure, axes = _canvas(_SMALL, aspect="equal", xlabel="heights right", ylabel="heights above the head")
        shares, frames = measured.error_histogram(), int(measured.trace.visible.sum())
        axes.pcolormesh(*ERROR_EDGES, shares.T.clip(_FAINTEST), cmap="Blues", norm=scale)
        axes.plot([-0.2, 0.2, 0.2, -0.2, -0.2], [0, 0, -1, -1, 0], color="C3", lw=1)
        outside = amount(round(1 - shares.sum(), 4) if frames else 0, "%")
        note = f"{counted(frames, 'frame')}, of which {outside} fall outside the picture."
        panels.append(Panel(data_url(figure), shown(name), note))
    figure, axes = _canvas((3.6, 0.65))
    figure.colorbar(
        ScalarMappable(scale, "Blues"),
        axes,
        orientation="horizontal",
        label="share of frames in a square",
        format=lambda share, _: f"{100 * share:g}%",
    )
    caption = (
        "Where the crosshair is, in heights of the target, whose body is the red box. All of these pictures share one "
        "colour scale. Left out: frames with the target hidden."
    )
    return Plot(caption, panels, scale=data_url(figure))


def _skill(figures: dict[str, Any]) -> Plot:
    skills, rates = np.array([(row["skill"], row["win_rate"]) for row in figures["skill"]]).T
    intervals = np.array([win_interval(rate, figures["matches"]) for rate in rates]).T
    figure, axes = _canvas(_WIDE, xlabel="skill", ylabel="matches won", xticks=skills, ylim=(-0.03, 1.03))
    axes.errorbar(skills, rates, np.abs(intervals - rates), marker="o", ms=4)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    caption = "The same win rates, with their 95% intervals. The skills between the points were not played."
    return Plot(caption, [Panel(data_url(figure), "Win rate by skill")])


def _habits(players: list[dict[str, Any]]) -> Plot:
    panels = []
    for habit in COMPARED_HABITS:
        name, unit = HABITS[habit]
        figure, axes = _canvas(_WIDE, xlabel=f"the player: {name.lower()}, {unit}", ylabel=f"their bot, {unit}")
        theirs, ours = ([row[side][habit] for row in players] for side in ("player", "ghost"))
        axes.plot(theirs, ours, "o", ms=5, alpha=0.75)
        axes.axline((theirs[0], theirs[0]), slope=1, color="grey", lw=1, ls="--")
        panels.append(Panel(data_url(figure), name, counted(len(players), "player")))
    caption = (
        "Each point is a player, and a bot on the dashed line has the habit just as its player does. The table below "
        f"names them. Left out: identities whose player has under {FEWEST_OWN_CLIPS} fights in these recordings."
    )
    return Plot(caption, panels)
