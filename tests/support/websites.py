"""amem's web server on a free loopback port, in this process, for the length of one test."""

import threading
from contextlib import contextmanager

import httpx
import uvicorn

from amem.base.actor import PERSON
from amem.base.home import Home
from amem.server.run import listen
from amem.server.web import app
from amem.server.web.site import Site
from tests.support.servers import HOST
from tests.support.world import wait_until


@contextmanager
def website(machine, **options):
    """Yields an httpx client that has the person's token, with the attributes `site`, `url` and `token`."""
    site = Site(Home(str(machine.home)), machine.env, **options)
    site.tokens.ensure()
    server = uvicorn.Server(uvicorn.Config(app.create(site), log_level="error", lifespan="off"))
    with listen(0) as listener:
        url, token = f"http://{HOST}:{listener.getsockname()[1]}", site.tokens.of(PERSON)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            wait_until(lambda: server.started)
            with httpx.Client(
                base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False, timeout=60
            ) as client:
                client.site, client.url, client.token = site, url, token
                yield client
        finally:
            site.stopping.set()
            server.should_exit = True
            thread.join()
