"""Sockets that have not shown the token get a few kilobytes and a few seconds, and keep nobody out."""

import http.client
import json
import socket
import ssl
from contextlib import ExitStack, closing, suppress

import msgpack
import pytest

from sparring.serving.net.lobby import MAX_STRANGERS
from sparring.serving.server import allow_many_sockets
from sparring_bench.links import open_websocket
from tests.support.process import running
from tests.support.tools import loopback_certificate
from tests.support.wire import HELLO, close_code, eventually, frame, match, socket_to, tick

TOKEN = "secret"
REQUEST = b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n"


@pytest.fixture(scope="module")
def patient(tmp_path_factory):
    allow_many_sockets()
    with running(tmp_path_factory.mktemp("strangers"), "--token", TOKEN, "--hello-seconds", 200) as server:
        yield server


@pytest.fixture(scope="module")
def hasty(tmp_path_factory):
    with running(tmp_path_factory.mktemp("strangers"), "--hello-seconds", 2) as server:
        yield server


def connect(server, said=b""):
    plain = socket.create_connection(("127.0.0.1", server.port), timeout=60)
    plain.sendall(said)
    return plain


def read_to_the_end(plain):
    heard = b""
    with suppress(ConnectionError):
        while more := plain.recv(1 << 16):
            heard += more
    return heard


def test_a_newcomer_gets_in_at_the_cost_of_the_oldest_stranger_and_never_of_a_match(patient):
    with match(patient.url, token=TOKEN) as first, ExitStack() as stack:
        crowd = [stack.enter_context(open_websocket(patient.url).socket) for _ in range(2 * MAX_STRANGERS + 100)]
        with match(patient.url, token=TOKEN) as newcomer:
            assert first.spawn(1)["ids"] == newcomer.spawn(1)["ids"] == [1]
        read_to_the_end(crowd[0])
        crowd[-1].sendall(frame(HELLO | {"token": TOKEN}))
        assert b"welcome" in crowd[-1].recv(4096)
        assert patient.metric("sparring_refusals_total", reason="strangers") > MAX_STRANGERS


@pytest.mark.parametrize("workers", [1, 2])
def test_strangers_cannot_use_up_a_low_limit_of_open_files(tmp_path, workers):
    with running(tmp_path, "--workers", workers, prefix=["prlimit", "--nofile=256"]) as server, ExitStack() as stack:
        for _ in range(600):
            stack.enter_context(connect(server))
        with match(server.url) as wire:
            assert wire.spawn(1)["ids"] == [1]
        assert "not accepted" not in server.log


def test_unfinished_messages_of_strangers_hold_no_memory(patient):
    before, unfinished = patient.metric("process_resident_memory_bytes"), frame(bytes(1 << 20))[:-1]
    with ExitStack() as stack:
        for _ in range(200):
            plain = stack.enter_context(open_websocket(patient.url).socket)
            with suppress(ConnectionError):
                plain.sendall(unfinished)
        assert patient.metric("process_resident_memory_bytes") - before < 20e6


@pytest.mark.parametrize("hello", [bytes(9000), " " * 9000, [b"x" * 100] * 90])
def test_a_long_hello_is_closed_before_it_is_read(patient, hello):
    with socket_to(patient.url) as wire:
        wire.socket.send(hello)
        assert close_code(wire) == 1009


def test_a_long_token_fits_and_a_large_message_may_follow_the_hello_at_once(tmp_path):
    token, spawn = "é" * 3000, {"type": "spawn", "bots": [{"id": bot, "skill": 0.5} for bot in range(2000)]}
    with running(tmp_path, "--token", token) as server:
        with match(server.url, text=True, token=token) as wire:
            assert wire.spawn(1)["ids"] == [1]
        with socket_to(server.url) as wire:
            wire.socket.socket.sendall(frame(HELLO | {"token": token}) + frame(spawn))
            assert (wire.receive()["type"], len(wire.receive()["ids"])) == ("welcome", 2000)


@pytest.mark.parametrize(
    "said",
    [b"", REQUEST[:20], REQUEST, REQUEST + REQUEST[:20], b"POST /x HTTP/1.1\r\nHost: x\r\nContent-Length: 9\r\n\r\nab"],
)
def test_a_socket_that_sends_no_whole_request_is_dropped(hasty, said):
    with connect(hasty, said) as plain:
        assert read_to_the_end(plain).count(b"HTTP/1.1") == said.count(b"\r\n\r\n")


def test_a_request_that_trickles_gains_no_time(hasty):
    with connect(hasty, b"GET /") as plain:
        plain.settimeout(0.05)

        def is_dropped():
            try:
                plain.sendall(b"x")
                return not plain.recv(1)
            except OSError as error:
                return isinstance(error, ConnectionError)

        eventually(is_dropped)


def test_a_socket_that_begins_no_tls_handshake_is_dropped(tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    loopback_certificate(cert, key)
    with running(tmp_path, "--tls-cert", cert, "--tls-key", key, "--hello-seconds", 2) as server:
        with connect(server) as plain:
            assert read_to_the_end(plain) == b""
        with socket_to(server.url, ssl=ssl.create_default_context(cafile=cert)) as wire:
            assert wire.ask(HELLO)["type"] == "welcome"


@pytest.mark.parametrize("headers", [b"a: b\r\n" * 1000, b"a: " + b"b" * 30_000 + b"\r\n"])
def test_a_large_request_is_refused(patient, headers):
    refused = patient.metric("sparring_refusals_total", reason="size")
    with connect(patient, REQUEST[:-2] + headers + b"\r\n") as plain:
        assert b"200" not in read_to_the_end(plain)
    assert patient.metric("sparring_refusals_total", reason="size") == refused + 1


def test_one_connection_may_ask_again_and_again_and_several_times_at_once(patient):
    with closing(http.client.HTTPConnection("127.0.0.1", patient.port, timeout=30)) as connection:
        for _ in range(300):
            connection.request("GET", "/readyz")
            assert json.loads(connection.getresponse().read()) == {"ready": True}
    with connect(patient, REQUEST * 20 + REQUEST[:-2] + b"Connection: close\r\n\r\n") as plain:
        assert read_to_the_end(plain).count(b"200 OK") == 21


@pytest.mark.parametrize("header", ["Sec-WebSocket-Protocol", "Sec-WebSocket-Extensions"])
@pytest.mark.parametrize("value", ["", " , "])
def test_an_empty_offer_in_the_handshake_is_ignored(patient, header, value):
    with socket_to(patient.url, additional_headers={header: value}, compression=None) as wire:
        assert wire.ask(HELLO | {"token": TOKEN})["type"] == "welcome"


def test_matches_whose_clients_close_and_vanish_are_all_released(patient):
    for _ in range(40):
        link = open_websocket(patient.url)
        link.send(msgpack.packb(HELLO | {"token": TOKEN}))
        link.send(msgpack.packb(tick(0, [1])))
        link.say_goodbye()
        link.socket.close()
    patient.wait_until_empty()
    assert "Traceback" not in patient.log
