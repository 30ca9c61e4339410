"""The HTTP routes. `/v1/play` is served beside them, by `net/websocket.py`."""

import asyncio
from http import HTTPStatus
from time import perf_counter

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest

from sparring.errors import SparringError
from sparring.serving.service import Service


class _Scrapes:
    """Writing the metrics takes milliseconds. Requests that come together share one, and one follows another slowly."""

    def __init__(self, registry: CollectorRegistry) -> None:
        self._registry, self._free_s = registry, 0.0
        self._next: asyncio.Task[bytes] | None = None

    async def read(self) -> bytes:
        self._next = self._next or asyncio.create_task(self._write())
        return await asyncio.shield(self._next)

    async def _write(self) -> bytes:
        await asyncio.sleep(self._free_s - perf_counter())
        self._next, started_s = None, perf_counter()
        text = generate_latest(self._registry)
        self._free_s = started_s + 3 * (perf_counter() - started_s)
        return text


def create_app(service: Service) -> FastAPI:
    app, scrapes = FastAPI(title="Sparring", openapi_url=None), _Scrapes(service.metrics.registry)

    @app.get("/healthz")
    async def healthz() -> Response:
        return JSONResponse({"status": "ok"})

    @app.get("/readyz")
    async def readyz() -> Response:
        return JSONResponse({"ready": service.ready}, 200 if service.ready else 503)

    @app.get("/v1/models")
    async def models() -> Response:
        return JSONResponse(service.models.describe())

    @app.get("/v1/maps")
    async def maps() -> Response:
        return JSONResponse(service.navigation.descriptions if service.navigation else [])

    @app.get("/metrics")
    async def metrics() -> Response:
        return Response(await scrapes.read(), media_type=CONTENT_TYPE_LATEST)

    @app.post("/v1/reload")
    async def reload(request: Request) -> Response:
        _authorise(service, request)
        try:
            await service.reload()
        except SparringError as error:
            raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, str(error)) from error
        return JSONResponse(service.models.describe())

    return app


def _authorise(service: Service, request: Request) -> None:
    headers, guards = request.headers, service.guards
    if not guards.allows_origin(headers.get("origin"), headers.get("host")):
        service.metrics.refused("origin")
        raise HTTPException(HTTPStatus.FORBIDDEN, "this page's origin is not among the server's --allow-origin")
    # Starlette reads a header as Latin-1, and a token is UTF-8.
    scheme, _, token = headers.get("authorization", "").encode("latin-1").decode(errors="replace").partition(" ")
    if not guards.knows_token(token if scheme.lower() == "bearer" else None):
        service.metrics.refused("token")
        message = "send the server's token as Authorization: Bearer TOKEN"
        raise HTTPException(HTTPStatus.UNAUTHORIZED, message, {"WWW-Authenticate": "Bearer"})
