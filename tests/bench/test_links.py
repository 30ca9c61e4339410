"""The generator's own framing, against the websockets library's."""

import socket
import ssl
import threading
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st
from websockets.frames import Frame, Opcode
from websockets.sync.server import serve

from sparring_bench.links import HttpLink, WebSocketLink, open_link
from tests.support.tools import loopback_certificate

SIZES = (0, 125, 126, 65535, 65536)


@contextmanager
def echoing(**options):
    def echo(client):
        for message in client:
            client.send(message)

    with serve(echo, "127.0.0.1", 0, **options) as server:
        threading.Thread(target=server.serve_forever).start()
        yield server.socket.getsockname()[1]


def read_in_pieces(make_link, stream, piece):
    near, far = socket.socketpair()
    with near, far:
        link, messages = make_link(near), []
        for start in range(0, len(stream), piece):
            far.sendall(stream[start : start + piece])
            messages += link.receive()
        return messages


@given(st.lists(st.binary(max_size=300), max_size=5), st.integers(1, 400))
def test_messages_come_out_whole_however_the_stream_is_cut(messages, piece):
    frames = [
        frame
        for message in messages
        for frame in (
            Frame(Opcode.BINARY, message[:7], fin=False),
            Frame(Opcode.PING, b"ping"),
            Frame(Opcode.CONT, message[7:]),
        )
    ]
    assert read_in_pieces(WebSocketLink, b"".join(each.serialize(mask=False) for each in frames), piece) == messages
    answers = b"".join(b"HTTP/1.1 200 OK\r\ncontent-length: %d\r\n\r\n%b" % (len(each), each) for each in messages)
    assert read_in_pieces(lambda near: HttpLink(near, "http://127.0.0.1/play"), answers, piece) == messages


def test_every_size_of_frame_passes_over_tls_to_a_trusted_server_only(tmp_path, monkeypatch):
    pem = tmp_path / "server.pem"
    loopback_certificate(pem, pem)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    with echoing(ssl=context) as port:
        with pytest.raises(ssl.SSLCertVerificationError):
            open_link(f"wss://127.0.0.1:{port}")
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        link, echoes = open_link(f"wss://127.0.0.1:{port}"), []
        with link.socket:
            link.socket.setblocking(False)
            for size in SIZES:
                link.send(b"x" * size)
            while len(echoes) < len(SIZES):
                link.flush()
                echoes += link.receive()
            link.say_goodbye()
    assert echoes == [b"x" * size for size in SIZES]
