"""The options with which `import`, `train`, `evaluate` and `doctor` read a game's logs."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import click

if TYPE_CHECKING:
    from sparring_models.recordings.episode import Episode
    from sparring_models.recordings.piece import Piece

PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}
Command = Callable[..., None]


@dataclass(frozen=True)
class Logs:
    """How to read recordings."""

    engine: str | None = None
    units_per_metre: float | None = None
    times_per_second: float | None = None
    """None is seconds, or the unit that the steps from row to row show."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The log's name for each of these columns of the format."""
    check: bool = True

    @property
    def as_stored(self) -> Self:
        """With no conversion."""
        return replace(self, engine=None, units_per_metre=None, times_per_second=None)

    def read(self, paths: Sequence[Path], *, fights: bool = True) -> list["Episode"]:
        """Raises a SparringError on play that the doctor calls wrong. Walks need show it no `fights`."""
        from sparring_models.recordings.load import into_episodes

        return into_episodes(self.pieces(paths, fights=fights))

    def pieces(self, paths: Sequence[Path], *, fights: bool = True) -> Iterator["Piece"]:
        """The same play, a piece at a time. The doctor's verdict comes after the last."""
        from sparring_models.doctor.checkup import checked, looks_wrong
        from sparring_models.recordings.load import read_pieces

        pieces = read_pieces(paths, self, doubted=lambda: looks_wrong(read_pieces(paths, self.as_stored)))
        return checked(pieces, warn_undecided=fights) if self.check else pieces


def _time_unit(_context: click.Context, _option: click.Parameter, text: str | None) -> float | None:
    if text is None or text in PER_SECOND:
        return PER_SECOND.get(text or "")
    try:
        if 1e-12 <= (seconds := Fraction(text)) <= 1e5:
            return float(1 / seconds)
    except (ValueError, ZeroDivisionError):
        pass
    raise click.BadParameter(f"{text!r} is not {', '.join(PER_SECOND)}, or a tick's length in seconds, such as 1/64")


def _columns(columns: Sequence[str], buttons: Sequence[str]) -> dict[str, str]:
    from sparring.protocol import columns as c
    from sparring.protocol.buttons import MAX_OWN_BUTTONS, check_button_name
    from sparring_models.recordings.table import BUTTON, KNOWN

    pairs: list[tuple[str, str]] = []
    for text in columns:
        name, _, theirs = map(str.strip, text.partition("="))
        if name in c.COLUMNS and c.COLUMNS[name].kind == "vector" and theirs:
            axes = theirs.split(",") if theirs.count(",") == 2 else [f"{theirs}_{axis}" for axis in "xyz"]
            pairs += zip(c.COLUMNS[name].flat_names, axes, strict=True)
        elif name in KNOWN and theirs:
            pairs.append((name, theirs))
        else:
            raise click.UsageError(f"--column {text}: write NAME=COLUMN, where NAME is one of {', '.join(KNOWN)}")
    for text in buttons:
        name, _, theirs = map(str.strip, text.partition("="))
        try:
            pairs.append((name if name in c.BUTTONS else BUTTON + check_button_name(name), theirs or name))
        except ValueError as error:
            raise click.UsageError(f"--button {text}: {error}") from error
    mapped = dict(pairs)
    if twice := [name for name, theirs in pairs if mapped[name] != theirs]:
        raise click.UsageError(f"two columns are given for {twice[0]}")
    if sum(name.startswith(BUTTON) for name in mapped) > MAX_OWN_BUTTONS:
        raise click.UsageError(f"--button: a game may have {MAX_OWN_BUTTONS} buttons of its own")
    return mapped


_READING = [
    click.option(
        "--engine", type=click.Choice(["source", "unreal", "unity", "godot"]),
        help="Whose axes, angles and units the logs are in. Given only journals, it corrects their hello.  "
        "[default: the recording format's]",
    ),
    click.option("--units-per-metre", type=click.FloatRange(1e-3, 1e6), help="[default: the engine's]"),
    click.option(
        "--time-unit", callback=_time_unit, metavar="UNIT",
        help="s, ms, us, ns, or a tick's seconds, such as 1/64.  [default: s, unless the rows show another]",
    ),
    click.option(
        "--column", multiple=True, metavar="NAME=COLUMN",
        help="Read the log's COLUMN as NAME, such as yaw=ViewYaw, or eye=Cam for CamX, CamY and CamZ. Repeatable.",
    ),
    click.option(
        "--button", multiple=True, metavar="NAME[=COLUMN]",
        help="Read a column of 0 and 1 as a button, such as reload or reload=IsReloading. Repeatable.",
    ),
]  # fmt: skip


def reading_options(command: Command) -> Command:
    """Give a command the options that say what a log holds, which reach it as one argument, `logs`."""

    @functools.wraps(command)
    def with_logs(**arguments: Any) -> None:
        engine, units, per_second = (arguments.pop(name) for name in ("engine", "units_per_metre", "time_unit"))
        columns = _columns(arguments.pop("column"), arguments.pop("button"))
        command(logs=Logs(engine, units, per_second, columns, arguments.pop("check", True)), **arguments)

    decorated: Command = with_logs
    for option in reversed(_READING):
        decorated = option(decorated)
    return decorated


def log_options(command: Command) -> Command:
    """Those options, and the doctor's check."""
    check = click.option("--check/--no-check", default=True, help="Stop on logs that `sparring doctor` calls wrong.")
    return reading_options(check(command))
