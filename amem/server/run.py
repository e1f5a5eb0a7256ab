"""Starting and stopping the server."""

import os
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable, Mapping
from types import FrameType
from urllib.parse import quote

import uvicorn

from amem.attention.delivery import sender
from amem.base import files, jobs
from amem.base.actor import PERSON
from amem.base.home import Home
from amem.base.locks import Lock
from amem.base.privacy.display import one_line
from amem.errors import AmemError, RefusedError
from amem.server.web import app
from amem.server.web.site import Site
from amem.server.workers import Workers

_ADDRESS = "127.0.0.1"


class _Server(uvicorn.Server):
    def __init__(self, site: Site, when_up: Callable[[], None]) -> None:
        super().__init__(
            uvicorn.Config(
                app.create(site),
                lifespan="off",
                ws="none",
                log_level="error",
                access_log=False,
                server_header=False,
                proxy_headers=False,
                timeout_graceful_shutdown=10,
            )
        )
        self._site = site
        self._when_up = when_up

    async def main_loop(self) -> None:
        self._when_up()
        await super().main_loop()

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Ask the server to stop. uvicorn's own handler would raise the signal again before the workers stop."""
        self.force_exit, self.should_exit = self.should_exit, True
        self._site.stopping.set()


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server((_ADDRESS, port), backlog=512)
    except OSError as error:
        message = f"Port {port} cannot be used: {str(error.strerror).partition(' (')[0]}."
        raise AmemError("port_unavailable", message, "Choose another with --port, or the setting serve.port.") from None
    # Without this each response waits 40 ms. Connections inherit it, and asyncio sets it only on its own sockets.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _open_console(site: Site, port: int) -> None:
    webbrowser.open(f"http://{_ADDRESS}:{port}/#code={site.tokens.new_code()}")


def _link(site: Site, port: int) -> str:
    """The link that logs in. The token is in the fragment, which a browser never sends, so no server logs it."""
    return f"http://{_ADDRESS}:{port}/#token={quote(site.tokens.of(PERSON))}"


def _report(line: str) -> None:
    print(f"amem: {one_line(line)}", file=sys.stderr, flush=True)


def _run(site: Site, listener: socket.socket, when_up: Callable[[], None]) -> None:
    workers, server = Workers(site, _report), _Server(site, when_up)
    # These handlers also cover the time before and after uvicorn's. SIGHUP is a closed terminal; `nohup` ignores it.
    stops = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    before = {
        each: signal.signal(each, server.handle_exit) for each in stops if signal.getsignal(each) != signal.SIG_IGN
    }
    workers.start()
    try:
        server.run([listener])
    finally:
        workers.stop()
        # Not `jobs.request`: if a receiver hangs, it would find our own lock held and start no worker.
        if os.path.exists(site.home.undelivered):
            jobs.start(site.home, site.env, sender.JOB)
        for each, handler in before.items():
            signal.signal(each, handler)


def serve(
    home: Home, env: Mapping[str, str], *, port: int, open_browser: bool, announce: Callable[[str], None]
) -> None:
    """Run the server until SIGINT, SIGTERM or SIGHUP.

    Port 0 is any free one. `announce` is given the link that logs in. If this home is being served already,
    `open_browser` opens that server's console.
    """
    site, record = Site(home, env), home.path("serve.json")
    site.start_in(os.curdir)
    lock = Lock(home.lock("serve"), wait=0)
    if not lock.acquire():
        theirs = files.read_cache(record).get("port")
        if not (open_browser and isinstance(theirs, int)):
            message = f"This home is being served already{f', on port {theirs}' * bool(theirs)}."
            raise RefusedError("already_serving", message, "`amem serve --open` opens its console.")
        site.tokens.ensure()  # deleting a token revokes it, and the running server reads the new one
        announce(_link(site, theirs))
        return _open_console(site, theirs)

    def when_up() -> None:
        announce(_link(site, port))
        if open_browser:  # a browser in the terminal would not return
            threading.Thread(target=_open_console, args=(site, port), daemon=True).start()

    try:
        files.remove(record)
        site.tokens.ensure()
        with listen(port) as listener:
            port = listener.getsockname()[1]
            files.write_json(record, {"port": port, "pid": os.getpid()})
            _run(site, listener, when_up)
    finally:
        files.remove(record)
        lock.release()
    return None
