"""Every HTTP error has the one shape that OpenAI's clients read: {"error": {"message": ...}}."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field
from starlette.exceptions import HTTPException
from starlette.middleware.body_limit import MAX_BODY_SIZE_SCOPE_KEY

from cellsleuth.errors import CellsleuthError, InputError, ModelError, PromptTooLongError
from cellsleuth.server.capacity import MB, BusyError, NotFoundError, TooLargeError, no_room, worded

_STATUS = {
    NotFoundError: 404,
    TooLargeError: 413,
    PromptTooLongError: 413,
    BusyError: 429,
    InputError: 422,
    ModelError: 502,
}
_HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    408: {"Connection": "close"},
    429: {"Retry-After": "1"},
}


class Problem(BaseModel):
    message: str = Field(description="What was found, and what to do.")
    code: int = Field(description="The HTTP status.")


class Refusal(BaseModel):
    error: Problem


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal, "description": HTTPStatus(status).phrase}
    for status in (400, 401, 403, 404, 408, 413, 421, 422, 429, 502)
}


def refusal_of(error: CellsleuthError) -> Refusal:
    status = next(status for kind, status in _STATUS.items() if isinstance(error, kind))
    return Refusal(error=Problem(message=worded(error), code=status))


def refuse(status: int, message: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    refusal = Refusal(error=Problem(message=worded(message), code=status))
    return JSONResponse(refusal.model_dump(), status, headers or _HEADERS.get(status))


def too_large(limit_bytes: int) -> JSONResponse:
    return refuse(413, f"The request is larger than the limit of {limit_bytes // MB} MB.")


async def _cellsleuth_error(_: Request, error: CellsleuthError) -> JSONResponse:
    problem = refusal_of(error).error
    return refuse(problem.code, problem.message)


async def _validation_error(_: Request, error: RequestValidationError) -> JSONResponse:
    problem = error.errors()[0]
    return refuse(422, f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}.")


async def _http_error(request: Request, error: HTTPException) -> JSONResponse:
    if error.status_code == 413:
        return too_large(request.scope[MAX_BODY_SIZE_SCOPE_KEY])
    # FastAPI reports a full disk during an upload as a malformed body.
    if isinstance(error.__cause__, OSError):
        return await _cellsleuth_error(request, no_room(error.__cause__))
    return refuse(error.status_code, error.detail, error.headers)


HANDLERS: dict[Any, Any] = {
    CellsleuthError: _cellsleuth_error,
    RequestValidationError: _validation_error,
    HTTPException: _http_error,
}
