"""Private, atomic and (on request) durable files."""

from __future__ import annotations

import errno
import json
import os
import sys
import time

from amem.errors import StorageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar

    T = TypeVar("T")

BINARY = getattr(os, "O_BINARY", 0)
TEMPORARY_SUFFIX = ".tmp"
# Starts a pattern for a lower-case file name: Windows keeps these names for devices.
NOT_A_DEVICE = r"(?!(?:con|prn|aux|nul|com\d|lpt\d)\Z)"
_IN_USE_SECONDS = 1.0
_SHARING_VIOLATION = 32


def _retry_while_in_use(action: Callable[[], T]) -> T:
    """Windows refuses to replace or delete a file while a reader or a virus scanner has it open, and the reverse."""
    deadline = time.monotonic() + (_IN_USE_SECONDS if sys.platform == "win32" else 0)
    while True:
        try:
            return action()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
        time.sleep(0.01)


def from_url_path(path: str) -> str:
    """A URL spells a Windows path with a slash before the drive, as in /c:/Users."""
    has_drive = path[:1] == "/" and path[1:2].isalpha() and path[2:3] == ":"
    return path.removeprefix("/" if sys.platform == "win32" and has_drive else "")


def signature(path: str) -> str:
    """A string that changes whenever the file does, and is empty for a missing file.

    It includes ctime to catch a restored mtime. That does not work on Windows, where ctime is the time of creation.
    """
    try:
        stat = os.stat(path)
    except (FileNotFoundError, NotADirectoryError):
        return ""
    return f"{stat.st_size}:{stat.st_mtime_ns}:{stat.st_ctime_ns}:{stat.st_ino}"


def size_from_signature(file_signature: str) -> int:
    return int(file_signature.partition(":")[0] or 0)


def names_in(folder: str) -> list[str]:
    try:
        return sorted(os.listdir(folder))
    except (FileNotFoundError, NotADirectoryError):
        return []


def read(path: str, start: int = 0) -> bytes:
    """The file's bytes; none if it is missing."""
    try:
        with _retry_while_in_use(lambda: open(path, "rb")) as file:
            if start:
                file.seek(start)
            return file.read()
    except (FileNotFoundError, NotADirectoryError):
        return b""


def read_cache(path: str) -> dict[str, Any]:
    """Read a JSON object that can be regenerated, so a missing or damaged file reads as empty."""
    try:
        value = json.loads(read(path))
    except (OSError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def flush(descriptor: int) -> None:
    if sys.platform == "darwin":
        import fcntl

        try:
            # There, fsync alone leaves the bytes in the drive's cache.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError:
            pass
    os.fsync(descriptor)


def flush_folder(folder: str) -> None:
    if sys.platform == "win32":
        return
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # some network mounts cannot
            raise
    finally:
        os.close(descriptor)


def make_folder(folder: str, *, durable: bool = False) -> None:
    if os.path.isdir(folder):
        return
    parent = os.path.dirname(folder)
    if parent != folder:
        make_folder(parent, durable=durable)
    os.makedirs(folder, mode=0o700, exist_ok=True)
    if durable:
        flush_folder(parent)


def write_all(descriptor: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(descriptor, view) :]


def replace(path: str, data: bytes, *, durable: bool = False, mode: int = 0o600) -> None:
    """Replace a file atomically: readers never see a part of it. The write survives a power cut only if `durable`."""
    folder = os.path.dirname(path)
    make_folder(folder, durable=durable)
    temporary = f"{path}.{os.urandom(4).hex()}{TEMPORARY_SUFFIX}"
    try:
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY, mode)
        try:
            write_all(descriptor, data)
            if durable:
                flush(descriptor)
        finally:
            os.close(descriptor)
        _retry_while_in_use(lambda: os.replace(temporary, path))
    except BaseException:
        remove(temporary)
        raise
    if durable:
        flush_folder(folder)


def write_json(path: str, value: object, *, durable: bool = False) -> None:
    replace(path, json.dumps(value, indent=2 if durable else None).encode() + b"\n", durable=durable)


def append(path: str, data: bytes) -> None:
    """One write to the end of a file, so that processes which run side by side need no lock. It is not flushed."""
    make_folder(os.path.dirname(path))
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0), 0o600)
    try:
        os.write(descriptor, data)
    finally:
        os.close(descriptor)


def touch(path: str) -> None:
    os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))


def remove(path: str) -> None:
    try:
        _retry_while_in_use(lambda: os.unlink(path))
    except (FileNotFoundError, NotADirectoryError):
        pass


def remove_tree(folder: str) -> None:
    """The folder may be missing, and another process may be adding or removing files in it."""
    import shutil  # slow to import

    def on_error(function: object, path: str, raised: tuple[object, BaseException, object]) -> None:
        error = raised[1]
        if sys.platform == "win32" and function is os.unlink and isinstance(error, PermissionError):
            os.chmod(path, 0o600)  # git's objects are read-only, which there forbids deleting
            remove(path)
        elif getattr(error, "errno", None) not in (errno.ENOENT, errno.ENOTDIR, errno.ENOTEMPTY):
            raise error

    shutil.rmtree(folder, onerror=on_error)


def storage_error(error: OSError, root: str) -> StorageError:
    cause = f"{error.strerror or error} ({error.filename or root})"
    if getattr(error, "winerror", None) == _SHARING_VIOLATION:
        hint = "Close it (it may be `amem serve`, or an agent that uses amem) and try again."
        return StorageError("busy", f"Another program has {error.filename or root} open.", hint)
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return StorageError("disk_full", f"No room to write: {cause}.", "Free some space and try again.")
    if error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        hint = f"Allow reading and writing {root} (in an agent's sandbox, add it as a writable folder)."
        if "CODEX_THREAD_ID" in os.environ:
            hint = (
                "In Codex's sandbox, use amem's MCP tools, or have the user run `amem setup codex` and start a new "
                f"session. That adds {root} to sandbox_workspace_write.writable_roots."
            )
        return StorageError("read_only", f"amem may not use its home: {cause}.", hint)
    return StorageError("storage", f"{cause}.", f"Check that {root} is a folder, then run `amem doctor`.")
