"""The names that a game may give its own buttons, such as `reload`, beside the five that every model knows."""

import re
from typing import Annotated

from pydantic import AfterValidator

from sparring.protocol.columns import BUTTONS, COLUMNS
from sparring.protocol.faults import quoted

MAX_OWN_BUTTONS = 16
_NAME = re.compile(r"[a-z][a-z0-9_]{0,31}")
_IN_REPLIES = ("type", "tick", "plan_yaw", "plan_pitch", "weapon", "skill", "skipped", "server_ms", "errors", "routes")
_TAKEN = {*COLUMNS, *_IN_REPLIES} - {*BUTTONS}
"""A button is a column of the reply, so it cannot be named as another is."""


def check_button_name(name: str) -> str:
    """Raises ValueError."""
    if not _NAME.fullmatch(name):
        raise ValueError(f"{quoted(name)} is not a button's name: up to 32 of a-z, 0-9 and _, beginning with a letter")
    if name in _TAKEN:
        raise ValueError(f"{quoted(name)} cannot be a button's name, since the protocol has it for something else")
    return name


ButtonName = Annotated[str, AfterValidator(check_button_name)]
