"""Every error as application/problem+json (RFC 9457)."""

from http import HTTPStatus
from traceback import clear_frames

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from app.errors import ClientLeftError, FewtoneError

MEDIA_TYPE = "application/problem+json"
HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


class Problem(BaseModel):
    status: int
    title: str
    detail: str = Field(description="What to change.")
    code: str = Field(description="Stable, for programs.")


def answer_with_problems(app: FastAPI) -> None:
    for kind in (FewtoneError, HTTPException, ClientDisconnect, Exception):
        app.add_exception_handler(kind, _answer)


async def _answer(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status = HTTPStatus(error.status_code)
        detail = "No route takes this method and path: /docs lists them."
        problem = Problem(status=status, title=status.phrase, detail=detail, code=status.name.lower())
        return Response(problem.model_dump_json(), status, error.headers, MEDIA_TYPE)
    if isinstance(error, FewtoneError):
        clear_frames(error.__traceback__)  # they hold the upload, and a slow client can drag out the answer
    elif isinstance(error, ClientDisconnect):
        error = ClientLeftError()
    else:
        error = FewtoneError("The service failed on this request; its log has the cause.")
    problem = Problem(status=error.status, title=error.title, detail=str(error), code=error.code)
    return Response(problem.model_dump_json(), error.status, HEADERS.get(error.status), MEDIA_TYPE)
