"""The columns of an `actions` reply."""

from collections.abc import Sequence

from sparring.arrays import Array
from sparring.protocol import columns as c


def action_columns(
    ids: Array, views: Array, inputs: Array, buttons: Sequence[c.Button], packed: bool
) -> dict[str, object]:
    """`views` (n, 1 + plan_ticks, 2) are in the game's convention; `inputs` (n, 7) are the axes, then every button."""
    held = inputs[:, len(c.MOVES) :] > 0
    if packed:
        # Rounding to float32 must not carry a yaw past half a turn.
        views, inputs, ids = (views * (1 - 2**-23)).astype("<f4"), inputs.astype("<f4"), ids.astype("<i4")
    columns = {
        "id": ids,
        "yaw": views[:, 0, 0],
        "pitch": views[:, 0, 1],
        "plan_yaw": views[:, 1:, 0],
        "plan_pitch": views[:, 1:, 1],
        "move_forward": inputs[:, 0],
        "move_right": inputs[:, 1],
    }
    for button in buttons:
        columns[button] = held[:, c.BUTTONS.index(button)]
    return {name: values.tobytes() if packed else values.tolist() for name, values in columns.items()}
