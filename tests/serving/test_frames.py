"""Our short way with plain websocket frames, against the library's frames in every shape and cut anywhere."""

from unittest.mock import Mock

from hypothesis import given
from hypothesis import strategies as st
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from sparring.serving.net.frames import server_frame, take_plain_frame
from sparring.serving.net.websocket import MessageLimits, WebSocket

SIZES = st.sampled_from([0, 1, 125, 126, 127, 3000, 65_535, 65_536])
LOOKS_LIKE_A_FRAME = Frame(Opcode.BINARY, b"").serialize(mask=True)[:2] + bytes(4)
MESSAGES = SIZES.map(lambda size: (LOOKS_LIKE_A_FRAME * size)[:size]) | SIZES.map(lambda size: "x" * size)


def unmasked(frame):
    """A mask of zeros, so that a payload which looks like frames does so on the wire too."""
    wire = frame.serialize(mask=False)
    head = wire[: len(wire) - len(frame.data)]
    return bytes([head[0], head[1] | 0x80]) + head[2:] + bytes(4) + frame.data


def frames_of(message, fragmented):
    opcode, payload = (Opcode.BINARY, message) if isinstance(message, bytes) else (Opcode.TEXT, message.encode())
    if not fragmented:
        return [Frame(opcode, payload)]
    return [Frame(opcode, payload[:6], fin=False), Frame(Opcode.PING, b"?"), Frame(Opcode.CONT, payload[6:])]


@given(st.lists(st.tuples(MESSAGES, st.booleans()), max_size=5), st.lists(st.integers(1, 140), max_size=12))
def test_messages_arrive_whole_and_in_order_however_the_bytes_are_cut(messages, cuts):
    socket = WebSocket(lambda *_: Mock(), MessageLimits(1 << 20, 1 << 20), Mock())
    client, got = ClientProtocol(parse_uri("ws://test/")), []
    socket.connection_made(Mock(is_closing=lambda: False))
    socket.data_received(client.connect().serialize())
    wire = b"".join(unmasked(frame) for each in messages for frame in frames_of(*each))
    for cut in [*cuts, len(wire)]:
        socket.data_received(wire[:cut])
        wire = wire[cut:]
        while socket.has_input:
            got.append(socket.receive())
    assert [each for each in got if each is not None] == [message for message, _ in messages]


@given(MESSAGES)
def test_a_reply_is_framed_as_the_library_would(message):
    assert server_frame(message) == frames_of(message, False)[0].serialize(mask=False)


def test_a_frame_that_breaks_a_rule_is_left_for_the_library():
    frame = Frame(Opcode.BINARY, bytes(200))
    assert take_plain_frame(bytearray(frame.serialize(mask=True)), 200) == bytes(200)
    assert take_plain_frame(bytearray(frame.serialize(mask=True)), 199) is None
    assert take_plain_frame(bytearray(frame.serialize(mask=False) + bytes(9)), 200) is None
    assert take_plain_frame(bytearray(b"\xc2" + frame.serialize(mask=True)[1:]), 200) is None
