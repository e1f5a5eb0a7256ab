"""Running a program for a task: no shell, no terminal, a time limit, and nothing left running."""

import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, NamedTuple

from amem.base import process_group
from amem.base.environment import without_keys
from amem.base.privacy.display import printable
from amem.base.privacy.screen import REDACTED, Screen

_READ_BYTES = 1 << 16
_KEPT_CHARACTERS = 2000
_POLL_SECONDS = 0.2
_COLOR = r"\x1b\[[0-9;?]*[A-Za-z]"


class RunResult(NamedTuple):
    # Completes "The command ...".
    what: str
    # The end of its output, with secrets redacted.
    output: str = ""
    passed: bool = False
    started: bool = True
    timed_out: bool = False


def screened(screen: Screen, text: str) -> str:
    """The end of a program's output, with secrets redacted.

    It is truncated last, since half a secret is not recognised.
    """
    kept = screen.redact(printable(re.sub(_COLOR, "", text))).strip()[-_KEPT_CHARACTERS:]
    return REDACTED if screen.secret_kind({"text": kept}) else kept


@contextmanager
def _exit_cleanly_on_signal() -> Iterator[None]:
    """Turn SIGTERM and SIGHUP into SystemExit, so that the program, which is in its own session, is ended too."""

    def raise_exit(number: int, _: object) -> None:
        raise SystemExit(128 + number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    on_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in numbers if on_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, raise_exit)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _spawn(
    argv: list[str],
    folder: str | None,
    env: Mapping[str, str],
    stdin: IO[bytes] | int,
    stdout: IO[bytes] | int,
    umask: int = -1,
) -> "subprocess.Popen[bytes]":
    stderr = subprocess.STDOUT if isinstance(stdout, int) else subprocess.PIPE
    return subprocess.Popen(
        argv, cwd=folder, env=without_keys(env), stdin=stdin, stdout=stdout, stderr=stderr, bufsize=0, umask=umask,
        start_new_session=True, creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )  # fmt: skip


@contextmanager
def _running(
    argv: list[str], folder: str, env: Mapping[str, str], stdin: bytes, stdout: IO[bytes] | None, umask: int
) -> Iterator["subprocess.Popen[bytes]"]:
    """Start a program. Its process group is killed when the block ends, or by a watchdog if amem is killed first."""
    script = [sys.executable, "-I", "-S", process_group.__file__]
    with tempfile.TemporaryFile() as given, _spawn(script, None, env, subprocess.PIPE, subprocess.DEVNULL) as watchdog:
        given.write(stdin)
        given.seek(0)
        process = _spawn(argv, folder, env, given, stdout or subprocess.PIPE, umask)
        try:
            if watchdog.stdin:
                watchdog.stdin.write(b"%d" % process.pid)
            yield process
        finally:
            process_group.end_group(process.pid)
            watchdog.kill()
            process.wait()


def _keep_tail(pipe: IO[bytes], tail: bytearray) -> None:
    with pipe:
        while chunk := pipe.read(_READ_BYTES):
            tail += chunk
            del tail[:-_READ_BYTES]


def _wait(process: "subprocess.Popen[bytes]", seconds: int, meanwhile: Callable[[], None]) -> RunResult:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            status = process.wait(_POLL_SECONDS)
            return RunResult(f"exited with {status}", passed=not status)
        meanwhile()
    return RunResult(f"was stopped after {seconds} s", timed_out=True)


def run(
    argv: list[str],
    folder: str,
    env: Mapping[str, str],
    seconds: int,
    screen: Screen,
    *,
    stdin: bytes = b"",
    stdout: IO[bytes] | None = None,
    umask: int = -1,
    meanwhile: Callable[[], None] = lambda: None,
) -> RunResult:
    """Run a program to its end or for `seconds`.

    `meanwhile` is called several times a second, and may raise to stop it. With a file for `stdout`, the result has
    only what the program wrote to stderr.
    """
    tail = bytearray()
    with _exit_cleanly_on_signal(), ExitStack() as stack:
        try:
            process = stack.enter_context(_running(argv, folder, env, stdin, stdout, umask))
        except (OSError, ValueError) as error:
            return RunResult(f"could not start: {screened(screen, str(error))}", started=False)
        reader = threading.Thread(target=_keep_tail, args=(process.stdout or process.stderr, tail), daemon=True)
        reader.start()
        result = _wait(process, seconds, meanwhile)
    reader.join(1)  # a child that left the group may keep the pipe open for ever
    return result._replace(output=screened(screen, bytes(tail).decode(errors="replace")))
