"""The threads that run beside the web server."""

import threading
import time
from collections.abc import Callable

from amem.base.actor import AUTOMATIC
from amem.base.settings import Settings
from amem.errors import AmemError
from amem.memory import Memory
from amem.server import telegram
from amem.server.scheduler import Scheduler
from amem.server.web.site import Site

# At shutdown, these must end a program or acknowledge a batch. The other workers lose nothing by being cut off.
_STOPPING_SECONDS = {"executor": 15, "telegram": 15}
_OTHERS_STOPPING_SECONDS = 3


class Workers:
    """Runs each job repeatedly, even after an exception, in a thread of its own so that a slow job delays no other."""

    def __init__(self, site: Site, report: Callable[[str], None]) -> None:
        self._site = site
        self._report = report
        self._threads: list[threading.Thread] = []

    def _repeat(self, name: str, seconds: float, job: Callable[[Memory], object]) -> None:
        reported = ""
        while not self._site.stopping.is_set():
            trouble = ""
            try:
                with self._site.open(actor=AUTOMATIC) as memory:
                    job(memory)
            except Exception as error:
                trouble = str(error) if isinstance(error, AmemError) else f"{type(error).__name__}: {error}"
            if trouble and trouble != reported:
                self._report(f"{name}: {trouble}")
            reported = trouble
            self._site.stopping.wait(seconds)

    def _listen(self) -> None:
        site = self._site
        telegram.listen(site.open, lambda: Settings.load(site.home.config), site.env, site.stopping, self._report)

    def start(self) -> None:
        site, scheduler = self._site, Scheduler(self._site.home)
        jobs: dict[str, tuple[float, Callable[[Memory], object]]] = {
            "delivery": (5, lambda memory: memory.delivery.sender.until_stopped(site.stopping.wait)),
            "digest": (15, lambda memory: scheduler.send_digest(memory, site.now())),
            "telegram": (5, lambda _: self._listen()),
            "executor": (5, lambda memory: memory.executor.run_due(site.stopping)),
            "sources": (15, lambda memory: memory.sources.poll()),
            "focus": (15, lambda memory: memory.focus.tick()),
            "upkeep": (15, lambda memory: scheduler.request_upkeep(memory, site.now())),
        }
        for name, (seconds, job) in jobs.items():
            self._threads.append(
                threading.Thread(target=self._repeat, args=(name, seconds, job), name=name, daemon=True)
            )
            self._threads[-1].start()

    def stop(self) -> None:
        self._site.stopping.set()
        began = time.monotonic()
        for thread in self._threads:
            deadline = began + _STOPPING_SECONDS.get(thread.name, _OTHERS_STOPPING_SECONDS)
            thread.join(max(deadline - time.monotonic(), 0))
