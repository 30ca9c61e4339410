"""An ordinary server that also serves the pages of the duel and of Spot the bot, and has the arena as a map."""

import mimetypes
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
from fastapi import FastAPI, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from sparring.errors import SparringError
from sparring.serving.server import serve
from sparring.settings import Settings
from sparring_demo.arena import MAP_SETTINGS, arena_obj
from sparring_demo.spot.quiz import Quiz
from sparring_demo.spot.routes import spot_routes

_PACKAGE = Path(__file__).resolve().parent
_CLIENT_FOLDERS = (_PACKAGE / "client", _PACKAGE.parents[1] / "javascript" / "src")
"""Where the JavaScript client lies in a wheel, and in a checkout."""
_REVALIDATE = {"Cache-Control": "no-cache"}
"""After an upgrade, a browser must not mix cached modules with new ones."""
_OWN_FILES_ONLY = {"Content-Security-Policy": "default-src 'self'"}


class _Files(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers.update(_REVALIDATE)
        return response


def serve_with_page(settings: Settings, quiz: Quiz, first_page: str = "") -> None:
    client = next((folder for folder in _CLIENT_FOLDERS if folder.is_dir()), None)
    if client is None:
        raise SparringError(f"this install lacks the JavaScript client, which belongs in {_CLIENT_FOLDERS[0]}")
    # Windows' registry may call it text/plain, which a browser refuses to run as a module.
    mimetypes.add_type("text/javascript", ".js")

    def add_page(app: FastAPI, port: int) -> None:
        @app.get("/")
        async def index() -> Response:
            return _page("index.html")

        @app.get("/spot")
        async def spot() -> Response:
            return _page("spot.html")

        app.include_router(spot_routes(quiz, settings))
        app.mount("/page", _Files(directory=_PACKAGE / "page"))
        app.mount("/client", _Files(directory=client))
        address = page_address(settings.host, port, "https" if settings.tls_cert else "http")
        click.echo(f"Open {address}{first_page} in a browser. Ctrl+C stops the server.")

    with tempfile.TemporaryDirectory(prefix="sparring-duel-") as folder:
        mesh = Path(folder, "arena.obj")
        mesh.write_text(arena_obj(), encoding="utf-8")
        # Last, since a server's first map is its default.
        serve(replace(settings, maps=(*settings.maps, f"{mesh}?{MAP_SETTINGS}")), add_page)


def _page(name: str) -> Response:
    return FileResponse(_PACKAGE / "page" / name, headers=_REVALIDATE | _OWN_FILES_ONLY)


def page_address(host: str, port: int, scheme: str = "http") -> str:
    """Browsers refuse the addresses that mean every interface, so those become loopback."""
    host = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"{scheme}://[{host}]:{port}/" if ":" in host else f"{scheme}://{host}:{port}/"
