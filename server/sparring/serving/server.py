"""Start a server: check its settings, open its port, and run one worker or several."""

import contextlib
import logging
import os
import socket
import ssl
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace

from fastapi import FastAPI

from sparring.errors import SparringError
from sparring.serving.cores import usable_cores
from sparring.serving.match.models import load_bundles
from sparring.serving.metrics import share_between_processes
from sparring.serving.net.guards import is_loopback
from sparring.serving.routes import create_app
from sparring.serving.service import PLAY_PATH, Service
from sparring.serving.workers.worker import Worker
from sparring.settings import Settings

logger = logging.getLogger(__name__)
BACKLOG = 2048
"""When a replica dies, all of its matches connect to the others at once."""


def serve(settings: Settings, extend: Callable[[FastAPI, int], None] | None = None) -> None:
    """Serve until told to stop. `extend` may add routes to each worker's app, and is told the port."""
    settings = replace(settings, workers=settings.workers or usable_cores())
    _check_tls(settings)
    allow_many_sockets()
    bundles = load_bundles(settings.models)
    with _listen(settings.host, settings.port) as listener:
        port = listener.getsockname()[1]

        def app(service: Service) -> FastAPI:
            routes = create_app(service)
            if extend:
                extend(routes, port)
            return routes

        def announce() -> None:
            _announce(settings, port, [bundle.manifest.name for bundle in bundles])

        if settings.workers == 1:
            service = Service(settings, bundles)
            Worker(service, app(service), listener, announce).run()
            return
        if not hasattr(os, "fork"):
            raise SparringError("--workers needs Linux or macOS; here, run one server a core, each on its own port")
        from sparring.serving.workers.supervisor import Supervisor

        with tempfile.TemporaryDirectory(prefix="sparring-metrics-") as folder:
            share_between_processes(folder)
            Supervisor(settings, bundles, listener, app).run(announce)


def _announce(settings: Settings, port: int, models: list[str]) -> None:
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    url, cores = f"{'wss' if settings.tls_cert else 'ws'}://{host}:{port}{PLAY_PATH}", usable_cores()
    details = {"event": "serving", "models": models, "workers": settings.workers, "usable_cores": cores}
    logger.info("serving %s at %s", ", ".join(models), url, extra=details)
    if not settings.token and not is_loopback(settings.host):
        logger.warning("anyone who can reach this port may play and reload: set --token", extra={"event": "no_token"})
    if settings.workers * (settings.threads or 1) > cores:
        logger.warning("only %d cores are usable, so each worker's threads are limited to its share of them", cores)


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=BACKLOG)
    except OSError as error:
        raise SparringError(f"cannot listen on {host} port {port}: {error.strerror}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # accepted sockets inherit it
    return listener


def _check_tls(settings: Settings) -> None:
    if settings.tls_cert is None:
        if settings.tls_key:
            raise SparringError("--tls-key needs --tls-cert")
        return
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(settings.tls_cert, settings.tls_key, password="")
    except OSError as error:
        files = " and ".join(str(path) for path in (settings.tls_cert, settings.tls_key) if path)
        wanted = "a PEM certificate and its own PEM key, with no passphrase"
        raise SparringError(f"{files}: TLS needs {wanted} ({error})") from error


def allow_many_sockets() -> None:
    """The usual soft limit of 1,024 open files is below --max-connections."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 1 << 16)), hard))
