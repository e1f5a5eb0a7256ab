"""What every route shares: access to the home, and the token checks."""

import threading
import time
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from amem.base.actor import PERSON
from amem.base.home import Home
from amem.errors import RefusedError
from amem.memory import Memory
from amem.server.web import route_process
from amem.server.web.intake import Intake
from amem.server.web.tokens import Tokens


class Site:
    def __init__(self, home: Home, env: Mapping[str, str], clock: Callable[[], float] = time.time) -> None:
        self.home = home
        self.env = env
        self.now = clock
        self.tokens = Tokens(home)
        self.intake = Intake(
            lambda: self.open(actor=route_process.ACTOR), lambda: route_process.RouteProcess(home.root, env)
        )
        self.stopping = threading.Event()
        # The checkout in which the server was started, if any.
        self.started_in: str | None = None

    def start_in(self, folder: str) -> None:
        """Make the home, and record this folder's checkout, so that the console offers its project."""
        with Memory.open(self.home.root, folder, env=self.env, clock=self.now, actor=PERSON) as memory:
            memory.prepare()
            if memory.projects.current() and (repository := memory.projects.repository):
                self.started_in = repository.root

    def open(self, *, actor: str = PERSON, notify: Callable[[str], None] = lambda _: None) -> Memory:
        """Open the home with no current project, even if it lies inside a repository, such as one of dotfiles."""
        memory = Memory.open(self.home.root, self.home.root, env=self.env, clock=self.now, actor=actor, notify=notify)
        memory.projects.visit(None)
        return memory


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


CurrentSite = Annotated[Site, Depends(_site)]
_Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


async def any_token(site: CurrentSite, bearer: _Bearer) -> str:
    if not (role := site.tokens.role_of(bearer.credentials if bearer else "")):
        raise RefusedError(
            "unauthorized",
            "The token is missing or wrong.",
            "Open the link that `amem serve` printed, or send `Authorization: Bearer` and the home's serve.token.",
        )
    return role


async def user_token(role: Annotated[str, Depends(any_token)]) -> None:
    if role != PERSON:
        raise RefusedError("forbidden", "This token can only push events.", "Use the one in the home's serve.token.")


def _user_memory(site: CurrentSite, _: Annotated[None, Depends(user_token)]) -> Iterator[Memory]:
    with site.open() as memory:
        yield memory


UserMemory = Annotated[Memory, Depends(_user_memory)]
