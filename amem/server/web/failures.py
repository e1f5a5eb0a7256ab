"""Turning every failure into the error object that the command line prints, with a fitting HTTP status."""

from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from amem.base import files
from amem.errors import AmemError, InputError, NotFoundError, RefusedError

_BY_CODE = {"unauthorized": 401, "bad_signature": 401, "forbidden": 403, "person_required": 403, "sync_not_set_up": 409}
_BY_KIND = ((InputError, 400), (NotFoundError, 404), (RefusedError, 409), (AmemError, 503))
_MEANINGS = {
    400: "The input cannot be used",
    401: "The token or the signature is missing or wrong",
    403: "The token, Host or Origin is not allowed",
    404: "No such thing",
    409: "A rule forbids it",
    413: "The body is over 1 MiB",
    422: "The input has the wrong shape",
    503: "The home or a remote cannot be used just now",
}


class Problem(BaseModel):
    code: str
    message: str
    hint: str


class Failed(BaseModel):
    error: Problem


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {"model": Failed, "description": meaning} for status, meaning in _MEANINGS.items()
}


def response(status: int, code: str, message: str, hint: str) -> JSONResponse:
    fields = {"code": code, "message": message, "hint": hint}
    readable = {name: text.encode(errors="replace").decode() for name, text in fields.items()}
    return JSONResponse({"error": readable}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else None)


def explain_failures(app: FastAPI) -> None:
    @app.exception_handler(AmemError)
    async def expected(_: Request, error: AmemError) -> JSONResponse:
        status = _BY_CODE.get(error.code) or next(status for kind, status in _BY_KIND if isinstance(error, kind))
        return response(status, error.code, error.message, error.hint)

    @app.exception_handler(OSError)
    async def unreadable(request: Request, error: OSError) -> JSONResponse:
        return await expected(request, files.storage_error(error, request.app.state.site.home.root))

    @app.exception_handler(RequestValidationError)
    async def invalid_request(_: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]  # never its `input`, which may be a secret
        where = ".".join(map(str, first["loc"]))[:100]
        hint = "Send a JSON object, with Content-Type: application/json. /openapi.json describes it."
        return response(422, "invalid_input", f"`{where}`: {first['msg']}.", hint)

    @app.exception_handler(HTTPException)
    async def http_error(_: Request, error: HTTPException) -> JSONResponse:
        code = {404: "not_found", 405: "method_not_allowed"}.get(error.status_code, "invalid_input")
        answer = response(error.status_code, code, f"{error.detail}.", "/openapi.json lists the routes.")
        answer.headers.update(error.headers or {})
        return answer
