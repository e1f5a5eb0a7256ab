"""The ASGI app: the API routes and the console's static files, wrapped in the Guard middleware."""

import mimetypes
import os
from pathlib import Path
from typing import Any

from fastapi import Depends, FastAPI
from starlette.responses import FileResponse
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from amem.server.web import console, events, failures, inbound, session
from amem.server.web.guard import Guard
from amem.server.web.site import Site, user_token

_STATIC = Path(__file__).with_name("static")


class _Files(StaticFiles):
    def lookup_path(self, path: str) -> tuple[str, os.stat_result | None]:
        return ("", None) if "\0" in path else super().lookup_path(path)  # older Starlettes fail on a NUL


def _api() -> FastAPI:
    app = FastAPI(
        title="amem",
        version="1",
        docs_url=None,  # those pages load scripts from the network
        redoc_url=None,
        redirect_slashes=False,
        responses=failures.RESPONSES,
        generate_unique_id_function=lambda route: route.name,
    )
    for router in (events.router, inbound.router, session.router):
        app.include_router(router, prefix="/v1")
    for router in console.ROUTERS:
        app.include_router(router, prefix="/v1", tags=["console"], dependencies=[Depends(user_token)])
    failures.explain_failures(app)
    return app


def openapi() -> dict[str, Any]:
    return _api().openapi()


def create(site: Site) -> ASGIApp:
    app = _api()
    app.state.site = site
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it text/plain
    app.add_route("/", lambda _: FileResponse(_STATIC / "index.html"), include_in_schema=False)
    app.mount("/static", _Files(directory=_STATIC))
    return Guard(app)
