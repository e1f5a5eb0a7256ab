"""Locks between processes, which the system releases when their holder dies."""

import os
import sys
import time

from amem.base import files
from amem.errors import StorageError

# filelock takes as long to import as two bare interpreters take to start, so only Windows pays for it.
if sys.platform == "win32":
    import filelock

    class _SystemLock:
        def __init__(self, path: str) -> None:
            self._lock = filelock.FileLock(path, thread_local=False)  # as with flock, any thread may release it

        def take(self) -> bool:
            try:
                self._lock.acquire(blocking=False)
            except filelock.Timeout:
                return False
            return True

        def close(self) -> None:
            self._lock.release()

else:
    import fcntl

    class _SystemLock:
        def __init__(self, path: str) -> None:
            self._descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)

        def take(self) -> bool:
            try:
                fcntl.flock(self._descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return False
            return True

        def close(self) -> None:
            os.close(self._descriptor)


class Lock:
    """Exclusive between Lock objects, in one process too. The holder may enter it again."""

    def __init__(self, path: str, *, wait: float) -> None:
        self._path = path
        self._wait = wait
        self._held: list[_SystemLock] = []

    def acquire(self) -> bool:
        if self._held:
            self._held.append(self._held[0])
            return True
        files.make_folder(os.path.dirname(self._path))
        lock = _SystemLock(self._path)
        deadline, failures = time.monotonic() + self._wait, 0
        try:
            while not lock.take():
                if time.monotonic() >= deadline:
                    return False
                from amem.base import backoff  # here, since a free lock is on every hot path

                failures += 1
                time.sleep(backoff.delay(failures, first=0.0005, longest=0.004))
            self._held.append(lock)
        finally:
            if not self._held:
                lock.close()
        return True

    def release(self) -> None:
        lock = self._held.pop()
        if not self._held:
            lock.close()

    def __enter__(self) -> None:
        if not self.acquire():
            raise StorageError(
                "busy",
                f"Another amem process has held {self._path} for over {self._wait:g} seconds.",
                "Try again when it has finished, or end that process, which releases the lock.",
            )

    def __exit__(self, *_: object) -> None:
        self.release()
