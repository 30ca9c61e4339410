"""The columns of an `actions` reply, which the core writes."""

from collections.abc import Sequence

from sparring import _core
from sparring.arrays import Array
from sparring.protocol import columns as c
from sparring.protocol.buttons import by_number
from sparring.protocol.codec import decode, pack

NO_ERRORS = pack({"errors": []})
"""The further fields of nearly every reply."""
_UNCONVERTED = _core.Convention((0, 1, 2), (1, 1, 1), (1, 1), 1)


def reply_format(convention: _core.Convention, buttons: Sequence[str]) -> _core.ReplyFormat:
    return _core.ReplyFormat(convention, [(name, by_number(buttons).index(name)) for name in buttons])


def action_columns(
    ids: Array, views: Array, inputs: Array, buttons: Sequence[c.Button], packed: bool
) -> dict[str, object]:
    """`views` (n, 1 + plan_ticks, 2) are in the game's convention; `inputs` (n, 7) are the axes, then every button."""
    actions = _core.Actions(ids.astype(int).tolist(), views, inputs)
    reply = decode(reply_format(_UNCONVERTED, buttons).pack(_core.Tick(), 0, pack({}), actions, packed))
    return {name: column for name, column in reply.items() if isinstance(column, list | bytes)}
