"""The app on a socket, under uvicorn."""

import gc
import logging
import socket
from collections.abc import Callable

import uvicorn
from fastapi import FastAPI

from sparring.errors import SparringError
from sparring.serving.app import create_app
from sparring.serving.service import Service
from sparring.settings import Settings

logger = logging.getLogger(__name__)


def serve(settings: Settings, extend: Callable[[FastAPI, int], None] | None = None) -> None:
    """Serve until interrupted. `extend` may add routes to the app, and is told the port."""
    service = Service(settings)
    app = create_app(service)
    config = uvicorn.Config(
        app,
        ws="websockets-sansio",
        ws_max_size=settings.max_message_bytes,
        ws_per_message_deflate=False,  # it would triple the cost of a message
        log_config=None,
        log_level="warning",
        access_log=False,
    )
    with _listen(settings.host, settings.port) as listener:
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        port = listener.getsockname()[1]
        logger.info("serving %s at ws://%s:%d/v1/play", ", ".join(service.models.by_name), host, port)
        if extend:
            extend(app, port)
        gc.freeze()  # a full collection over everything imported would take several ticks
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise SparringError(f"cannot listen on {host} port {port}: {error.strerror}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # accepted sockets inherit it
    return listener
