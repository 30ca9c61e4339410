"""The names that a game may give its own buttons, such as `reload`, beside the five that every model knows."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator

from sparring import _core
from sparring.protocol.columns import BUTTONS
from sparring.protocol.faults import quoted

MAX_OWN_BUTTONS = _core.MAX_OWN_BUTTONS


def check_button_name(name: str) -> str:
    """Raises ValueError."""
    if name not in BUTTONS and (fault := _core.fault_of_button_name(name.encode(errors="replace").decode())):
        raise ValueError(f"{quoted(name)} cannot be a button: {fault}")
    return name


ButtonName = Annotated[str, AfterValidator(check_button_name)]


def by_number(buttons: Iterable[str]) -> tuple[str, ...]:
    """As the core counts a model's buttons: all the built-in ones, and then the game's own."""
    return tuple(dict.fromkeys([*BUTTONS, *buttons]))
