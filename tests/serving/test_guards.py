"""The token, TLS, pages' origins, and what is logged."""

import json
import ssl

import pytest
from websockets.exceptions import InvalidStatus

from sparring.serving.net.guards import Guards
from sparring.settings import Settings
from tests.support.command import sparring
from tests.support.process import running
from tests.support.tools import loopback_certificate
from tests.support.wire import HELLO, close_code, eventually, match, refusal, socket_to, tick


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    options = ["--token", "sésame\n", "--allow-origin", "https://Game.example/", "--log-format", "json"]
    with running(tmp_path_factory.mktemp("guards"), *options) as server:
        yield server


def test_the_token_guards_play_and_reload_and_is_never_logged(server):
    assert refusal(server.url, HELLO | {"token": "sésam"}) == "unauthorized"
    wrong = [{}, {"Authorization": "Bearer wrong"}, {"Authorization": "Basic sésame".encode()}]
    assert [server.reload(**headers)[0] for headers in wrong] == [401] * 3
    assert server.reload(Authorization="Bearer sésame".encode())[0] == 200
    with match(server.url, token="sésame") as wire:
        assert wire.spawn(1)["ids"] == [1]
    eventually(lambda: "reloaded" in server.log)
    entries = [json.loads(line) for line in server.log.splitlines()]
    assert [(entry["level"], entry["event"]) for entry in entries] == [("info", "serving"), ("info", "reload")]
    assert "same" not in server.log


def test_another_sites_page_can_neither_play_nor_reload(server):
    with pytest.raises(InvalidStatus, match="403"), socket_to(server.url, origin="https://other.example"):
        pass
    assert server.reload(Origin="https://other.example", Authorization="Bearer sésame".encode())[0] == 403
    with socket_to(server.url, origin="https://game.example") as wire:
        assert wire.ask(HELLO | {"token": "sésame"})["type"] == "welcome"


def test_no_label_holds_a_clients_text(server):
    with match(server.url, token="sésame") as wire:
        wire.spawn({"id": 1, "identity": "zebra"})
        wire.ask({"type": "zebra"})
    assert server.metric("sparring_errors_total", code="unknown_identity") == 1
    assert "zebra" not in server.request("/metrics")[1]


@pytest.mark.parametrize(
    ("listening", "origin", "host", "allowed"),
    [
        ("127.0.0.1", None, "127.0.0.1:8765", True),
        ("127.0.0.1", "http://localhost:3000", "127.0.0.1:8765", True),
        ("127.0.0.1", "127.0.0.1", "127.0.0.1", True),  # as some engines' libraries send it
        ("127.0.0.1", "http://[::1]:8765", "[::1]:8765", True),
        ("127.0.0.1", "http://rebound.example:8765", "rebound.example:8765", False),
        ("127.0.0.1", "http://127.0.0.1.example", "127.0.0.1:8765", False),
        ("127.0.0.1", "null", "127.0.0.1:8765", False),
        ("0.0.0.0", "http://bots.lan:8765", "bots.lan:8765", True),
        ("0.0.0.0", "http://localhost", "bots.lan:8765", False),
        ("0.0.0.0", "http://[", None, False),
    ],
)
def test_a_page_may_connect_only_to_its_own_site(listening, origin, host, allowed):
    assert Guards(Settings(host=listening)).allows_origin(origin, host) == allowed


def test_an_exposed_server_with_no_token_warns(tmp_path):
    with running(tmp_path, "--host", "0.0.0.0") as server:
        assert server.request("/readyz")[0] == 200
        eventually(lambda: "set --token" in server.log)


@pytest.mark.parametrize("workers", [1, 2])
def test_tls_serves_a_match_to_its_close(tmp_path, workers):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    loopback_certificate(cert, key)
    with (
        running(tmp_path, "--tls-cert", cert, "--tls-key", key, "--workers", workers) as server,
        socket_to(server.url, ssl=ssl.create_default_context(cafile=cert)) as wire,
    ):
        wire.ask(HELLO)
        wire.spawn(1)
        assert wire.ask(tick(0, [1]))["id"] == [1]
        wire.socket.send(bytes(2 << 20))
        assert close_code(wire) == 1009


def test_bad_settings_are_named(tmp_path):
    (tmp_path / "cert.pem").write_text("not a certificate")
    assert "cert.pem: TLS needs a PEM" in sparring("serve", "--tls-cert", tmp_path / "cert.pem", fails=True)
    assert "needs --tls-cert" in sparring("serve", "--tls-key", tmp_path / "cert.pem", fails=True)
    assert "not an origin" in sparring("serve", "--port", 0, "--allow-origin", "game.example", fails=True)
