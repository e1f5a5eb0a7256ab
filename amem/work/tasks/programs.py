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
from amem.base.privacy.display import printable
from amem.base.privacy.screen import REDACTED, Screen

_READ_BYTES = 1 << 16
_KEPT_CHARACTERS = 2000
_POLL_SECONDS = 0.2
_COLOR = r"\x1b\[[0-9;?]*[A-Za-z]"


class Ending(NamedTuple):
    # Completes "The command ...".
    what: str
    # The end of what it wrote, screened.
    output: str = ""
    passed: bool = False
    started: bool = True
    timed_out: bool = False


def screened(screen: Screen, text: str) -> str:
    """The end of a program's words, fit to store and to show. It is cut last, since half a secret is not recognised."""
    kept = screen.redact(printable(re.sub(_COLOR, "", text))).strip()[-_KEPT_CHARACTERS:]
    return REDACTED if screen.secret_kind({"text": kept}) else kept


@contextmanager
def _unwinding_when_terminated() -> Iterator[None]:
    """The program has a session of its own, so a signal that ends amem would not reach it."""

    def leave(number: int, _: object) -> None:
        raise SystemExit(128 + number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    on_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in numbers if on_main and signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _spawn(
    argv: list[str], folder: str | None, env: Mapping[str, str], stdin: IO[bytes] | int, stdout: int, umask: int = -1
) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        argv, cwd=folder, env=env, stdin=stdin, stdout=stdout, stderr=subprocess.STDOUT, bufsize=0, umask=umask,
        start_new_session=True, creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )  # fmt: skip


@contextmanager
def _running(
    argv: list[str], folder: str, env: Mapping[str, str], stdin: bytes, umask: int
) -> Iterator["subprocess.Popen[bytes]"]:
    """Its group ends with the block, or by the warden's hand if amem is killed first."""
    script = [sys.executable, "-I", "-S", process_group.__file__]
    with tempfile.TemporaryFile() as given, _spawn(script, None, env, subprocess.PIPE, subprocess.DEVNULL) as watcher:
        given.write(stdin)
        given.seek(0)
        process = _spawn(argv, folder, env, given, subprocess.PIPE, umask)
        try:
            if watcher.stdin:
                watcher.stdin.write(b"%d" % process.pid)
            yield process
        finally:
            process_group.end_group(process.pid)
            watcher.kill()
            process.wait()


def _keep_tail(pipe: IO[bytes], tail: bytearray) -> None:
    with pipe:
        while chunk := pipe.read(_READ_BYTES):
            tail += chunk
            del tail[:-_READ_BYTES]


def _wait(process: "subprocess.Popen[bytes]", seconds: int, meanwhile: Callable[[], None]) -> Ending:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(subprocess.TimeoutExpired):
            status = process.wait(_POLL_SECONDS)
            return Ending(f"exited with {status}", passed=not status)
        meanwhile()
    return Ending(f"was stopped after {seconds} s", timed_out=True)


def run(
    argv: list[str],
    folder: str,
    env: Mapping[str, str],
    seconds: int,
    screen: Screen,
    *,
    stdin: bytes = b"",
    umask: int = -1,
    meanwhile: Callable[[], None] = lambda: None,
) -> Ending:
    """`meanwhile` is called several times a second, and ends the program by raising."""
    tail = bytearray()
    with _unwinding_when_terminated(), ExitStack() as stack:
        try:
            process = stack.enter_context(_running(argv, folder, env, stdin, umask))
        except (OSError, ValueError) as error:
            return Ending(f"could not start: {screened(screen, str(error))}", started=False)
        reader = threading.Thread(target=_keep_tail, args=(process.stdout, tail), daemon=True)
        reader.start()
        ending = _wait(process, seconds, meanwhile)
    reader.join(1)  # a child that left the group may keep the pipe open for ever
    return ending._replace(output=screened(screen, bytes(tail).decode(errors="replace")))
