"""The core's msgpack against the library's."""

import msgpack
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring import _core
from sparring.protocol import columns as c
from sparring.protocol.engines import Convention
from tests.support.wire import tick

SIZES = st.sampled_from([0, 1, 15, 16, 63, 64, 255, 256, 600])


def expected_columns(ids, views, inputs, buttons, packed):
    views = views * (1 - 2**-23) if packed else views
    columns = {"id": ids, "yaw": views[:, 0, 0], "pitch": views[:, 0, 1]}
    columns |= {"plan_yaw": views[:, 1:, 0], "plan_pitch": views[:, 1:, 1]}
    columns |= {"move_forward": inputs[:, 0], "move_right": inputs[:, 1]}
    columns |= {name: inputs[:, 2 + number] > 0 for name, number in buttons}
    kinds = {"i": "<i4", "f": "<f4", "b": "u1"}
    written = {k: v.astype(kinds[v.dtype.kind]).tobytes() if packed else v.tolist() for k, v in columns.items()}
    return written if (ids == ids.astype(np.int32)).all() else written | {"id": ids.tolist()}


@given(
    bots=SIZES,
    plan_ticks=st.sampled_from([0, 4, 15, 16, 32]),
    buttons=st.dictionaries(st.text("xyé", min_size=1, max_size=40), st.integers(0, len(c.BUTTONS) - 1), max_size=9),
    number=st.integers(0, 53).flatmap(lambda bits: st.sampled_from([2**bits - 1, 2**bits])),
    more=st.sampled_from([{}, {"errors": []}, {"errors": [{"id": 1}], "routes": []}]),
    packed=st.booleans(),
    id_bits=st.sampled_from([31, 32, 63]),
)
def test_a_reply_is_byte_for_byte_what_msgpack_would_write(bots, plan_ticks, buttons, number, more, packed, id_bits):
    rng, convention = np.random.default_rng(bots), Convention("godot")
    edges = [edge for bits in range(id_bits) for edge in (2**bits, 2 * 2**bits - 1, -(2**bits) - 1, -2 * 2**bits)]
    ids, views = rng.choice(edges, bots), rng.uniform(-180, 180, (bots, 1 + plan_ticks, 2))
    inputs = np.hstack([rng.uniform(-1, 1, (bots, 2)), rng.integers(0, 2, (bots, len(c.BUTTONS)))])
    actions, answered = _core.Actions(ids.tolist(), views, inputs), _core.Tick()
    answered.read(msgpack.packb(tick(number, [])), convention.core, 0)
    reply = _core.ReplyFormat(convention.core, list(buttons.items())).pack(
        answered, 0.1234, msgpack.packb(more), actions, packed
    )
    columns = expected_columns(ids, convention.game_views(views), inputs, buttons.items(), packed)
    assert reply == msgpack.packb(
        {"type": "actions", "tick": number, **columns, "skipped": 0, "server_ms": 0.123, **more}
    )


@pytest.mark.parametrize(
    ("more", "ids", "buttons"), [(b"\x90", [1], []), (b"\x80", [1, 2], []), (b"\x80", [1], [("x", 99)])]
)
def test_parts_that_do_not_fit_are_refused(more, ids, buttons):
    actions = _core.Actions(ids, np.zeros((1, 1, 2)), np.zeros((1, 7)))
    with pytest.raises((ValueError, IndexError)):
        _core.ReplyFormat(Convention("unity").core, buttons).pack(_core.Tick(), 0, more, actions, False)
