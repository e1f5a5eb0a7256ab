"""A child process that routes events under load, since the server's threads share one core.

It exits when its stdin is closed, so it cannot outlive the server.
"""

import pickle
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

from amem.attention.routing.model import Routed
from amem.base import files
from amem.errors import AmemError, StorageError
from amem.memory import Memory

ACTOR = "http"
Event = Mapping[str, str | None]
Results = list[Routed | AmemError]


def route(memory: Memory, events: Sequence[Event]) -> Results:
    try:
        return memory.routing.push_all(events)
    except AmemError as error:
        return [error] * len(events)


class RouteProcess:
    def __init__(self, home: str, env: Mapping[str, str]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, home],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=env,
            start_new_session=True,  # Ctrl-C is for the server, which first finishes its open requests
        )

    def route(self, events: Sequence[Event]) -> Results:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(events, self._process.stdin)
            self._process.stdin.flush()
            results: Results = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            message = "The process that routes events has ended, and may or may not have stored this one."
            raise StorageError("interrupted", message, "Send it again, with the same key.") from None
        return results

    def close(self) -> None:
        self._process.communicate()


if __name__ == "__main__":
    with Memory.open(sys.argv[1], sys.argv[1], actor=ACTOR) as opened, suppress(EOFError, BrokenPipeError):
        opened.projects.visit(None)
        while True:
            # Unbuffered: if the server was killed, flushing a buffer at exit would print an error.
            files.write_all(sys.stdout.fileno(), pickle.dumps(route(opened, pickle.load(sys.stdin.buffer))))
