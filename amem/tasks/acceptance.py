"""Running an acceptance command: no shell, a time limit, and nothing left running."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress

from amem.errors import RefusedError
from amem.privacy.display import printable

_READ_BYTES = 1 << 16
_SHOWN_CHARACTERS = 2000
_STILL_YOURS = "The task is not done. Fix the work, renew the lease if need be, and report it done again."


def _end_group(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@contextmanager
def _unwinding_when_terminated() -> Iterator[None]:
    """The command has a session of its own, so a signal that ends amem would not reach it."""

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


def require_pass(
    argv: list[str], folder: str, env: Mapping[str, str], seconds: int, redact: Callable[[str], str]
) -> None:
    # A file, since a child that keeps a pipe open would hold us up.
    with tempfile.TemporaryFile() as output, _unwinding_when_terminated():
        try:
            process = subprocess.Popen(
                argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output,
                start_new_session=True,
            )  # fmt: skip
        except (OSError, ValueError) as error:
            message = f"The acceptance command could not start: {error}."
            raise RefusedError("acceptance_failed", message, _STILL_YOURS) from error
        try:
            if not (status := process.wait(seconds)):
                return
            code, what = "acceptance_failed", f"exited with {status}"
        except subprocess.TimeoutExpired:
            code, what = "acceptance_timeout", f"was stopped after {seconds} s"
        finally:
            _end_group(process)
        output.seek(max(output.seek(0, os.SEEK_END) - _READ_BYTES, 0))
        said = printable(redact(output.read(_READ_BYTES).decode(errors="replace"))).strip()[-_SHOWN_CHARACTERS:]
    ending = f" Its output ended:\n{said}\n" if said else ""
    raise RefusedError(code, f"The acceptance command {what}.{ending}", _STILL_YOURS)
