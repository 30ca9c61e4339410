"""The core's reading of a message's bytes, against the library's."""

import struct

import msgpack
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sparring import _core
from sparring.protocol import columns as c
from sparring.protocol.codec import decode
from sparring.protocol.engines import Convention
from sparring.protocol.faults import ProtocolError
from sparring.protocol.tick import REFUSALS, protocol_error, repack
from tests.support.wire import tick

UNITY = Convention("unity").core
VALID = msgpack.packb(tick(300, [1, 200], yaw=[1.5, -70], fired=b"\0\1", time=0.25, applied_tick=-1))


def outcome(message):
    each = _core.Tick()
    try:
        each.read(message, UNITY, 100)
    except REFUSALS:
        return "refused"
    return each.number, each.states.tobytes(), repr(each.faults)


def with_raw(key, value):
    """A tick for one bot, with these very bytes as one field's value."""
    return msgpack.packb(tick(0, [1]) | {key: "HERE"}).replace(b"\xa4HERE", value)


@pytest.mark.parametrize(("tag", "form"), list(enumerate("fdBHIQbhiq", start=0xCA)))
@pytest.mark.parametrize("list_head", [b"\x91", b"\xdc\0\1", b"\xdd\0\0\0\1"])
def test_a_number_reads_the_same_in_every_form(tag, form, list_head):
    for value in (0, 100) if form.isupper() else (0, 100, -1, -128):
        each = _core.Tick()
        each.read(with_raw("recoil_yaw", list_head + struct.pack(f">B{form}", tag, value)), UNITY, 1)
        assert each.states[0, c.RECOIL.start] == -value


@settings(max_examples=3000)
@given(st.lists(st.tuples(st.integers(0, len(VALID)), st.integers(0, 2), st.binary(max_size=2)), max_size=2))
def test_a_damaged_message_reads_as_the_library_decodes_it_or_is_refused(edits):
    message = VALID
    for at, cut, put in edits:
        message = message[:at] + put + message[at + cut :]
    try:
        fields = decode(message)
    except ProtocolError:
        assert outcome(message) == "refused"
    else:
        assert outcome(message) == outcome(repack(fields))
        assert _core.is_tick(message) == (fields.get("type") in ("tick", "replay"))


def test_a_message_cut_anywhere_is_refused():
    assert {outcome(VALID[:length]) for length in range(len(VALID))} == {"refused"}
    assert outcome(VALID + b"\0") == "refused" != outcome(VALID)


@pytest.mark.parametrize(
    "value",
    [b"\xdd\xff\xff\xff\xff", b"\xc6\xff\xff\xff\xff", b"\xdf\xff\xff\xff\xff" * 9, b"\x91" * 10**6 + b"\0"],
    ids=len,
)
def test_a_claimed_size_or_a_depth_is_never_believed(value):
    assert outcome(with_raw("id", value)) == "refused"


def test_an_unknown_key_in_a_message_that_is_broken_further_on_is_still_a_bad_message():
    message = msgpack.packb({"type": "tick", "yow": [1], "pitch": [1]})
    with pytest.raises(_core.UnknownKeyError) as refusal:
        _core.Tick().read(message[:-1], UNITY, 1)
    assert "did you mean yaw" in str(protocol_error(refusal.value, message))
    with pytest.raises(ProtocolError, match="not valid msgpack"):
        raise protocol_error(refusal.value, message[:-1])


def test_a_json_integer_too_large_for_msgpack_faults_its_own_bot():
    each = _core.Tick()
    each.read(repack(tick(0, [1, 2, 3], yaw=[10**400, 0, -(2**70)])), UNITY, 3)
    assert ([fault[0] for fault in each.faults], np.ravel(each.states[:, c.ID]).tolist()) == ([1, 3], [2])
