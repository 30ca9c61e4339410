"""The requests of the page `spot.html`. Each is a POST that carries the server's token, as a hello does."""

import logging
from collections.abc import Callable
from http import HTTPStatus
from typing import Any, TypeVar

from fastapi import APIRouter, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ValidationError

from sparring.errors import SparringError, describe_invalid
from sparring.serving.net.guards import Guards
from sparring.settings import Settings
from sparring_demo.spot.guesses import Aimer, Name
from sparring_demo.spot.quiz import Quiz, RefusalError

logger = logging.getLogger(__name__)


class _Asking(BaseModel):
    token: str | None = None


class _Starting(_Asking):
    viewer: Name


class _Guessing(_Starting):
    fight: str
    guess: Aimer


Body = TypeVar("Body", bound=_Asking)


def spot_routes(quiz: Quiz, settings: Settings) -> APIRouter:
    router, guards = APIRouter(prefix="/spot"), Guards(settings)

    def route(path: str, shape: type[Body], answer: Callable[[Body], dict[str, Any]]) -> None:
        @router.post(path)
        async def respond(request: Request) -> Response:
            body = await _admit(request, shape, guards)
            try:
                return JSONResponse(await run_in_threadpool(answer, body))
            except RefusalError as error:
                raise HTTPException(HTTPStatus.INSUFFICIENT_STORAGE, str(error)) from error
            except (SparringError, OSError) as error:
                logger.error("Spot the bot: %s", error)
                message = "The server cannot read or write its file of guesses. Its log says why."
                raise HTTPException(HTTPStatus.INTERNAL_SERVER_ERROR, message) from error

    route("/about", _Asking, lambda _: quiz.about() | {"recording": settings.record is not None})
    route("/start", _Starting, lambda body: quiz.start(body.viewer))
    route("/guess", _Guessing, lambda body: quiz.guess(body.viewer, body.fight, body.guess))
    return router


async def _admit(request: Request, shape: type[Body], guards: Guards) -> Body:
    if not guards.allows_origin(request.headers.get("origin"), request.headers.get("host")):
        raise HTTPException(HTTPStatus.FORBIDDEN, "This page's address is not among the server's --allow-origin.")
    try:
        body = shape.model_validate_json(await request.body())
    except ValidationError as error:
        raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, describe_invalid(error)) from error
    if not guards.knows_token(body.token):
        raise HTTPException(HTTPStatus.UNAUTHORIZED, "This server needs its token.")
    return body
