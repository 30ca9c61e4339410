"""The image's health check. deploy/check-image runs it in the image too."""

import socket
import sys
from urllib.parse import urlsplit

from sparring.local import local_server
from tests.deploy.programs import DEPLOY, run


def healthcheck(port, *route, fails=False, **variables):
    env = {"SPARRING_HOST": "0.0.0.0", "SPARRING_PORT": str(port)} | variables
    return run(sys.executable, DEPLOY / "healthcheck.py", *route, fails=fails, env=env)


def test_only_200_is_healthy(url):
    assert healthcheck(urlsplit(url).port) == ""
    assert healthcheck(urlsplit(url).port, "/nothing", fails=True) == "/nothing answered 404\n"


def test_no_server_is_unhealthy():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        assert "did not answer" in healthcheck(unused.getsockname()[1], fails=True)


def test_a_server_with_a_certificate_for_another_name_is_healthy(tmp_path):
    certificate, key = str(tmp_path / "cert.pem"), str(tmp_path / "key.pem")
    request = "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=bots.example"
    run("openssl", *request, "-out", certificate, "-keyout", key)
    with local_server("--tls-cert", certificate, "--tls-key", key) as (url, _):
        assert healthcheck(urlsplit(url).port, SPARRING_TLS_CERT=certificate) == ""
