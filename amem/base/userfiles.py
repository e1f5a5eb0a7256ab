"""Writing a file that belongs to the user and not to amem. Callers resolve symlinks in `target` first."""

import os
import stat

from amem.base import files


def is_read_only(target: str) -> bool:
    """Check this before `put`: replacing a file would bypass a read-only mode that someone set on purpose."""
    return os.path.exists(target) and not (os.stat(target).st_mode & 0o222 and os.access(target, os.W_OK))


def put(target: str, data: bytes, *, new_mode: int) -> None:
    """Write the file. An existing file keeps its mode, its owner and its hard links."""
    if not os.path.exists(target):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        files.replace(target, data, durable=True, mode=new_mode)
        return
    old = os.stat(target)
    if old.st_nlink > 1 or (hasattr(os, "geteuid") and old.st_uid != os.geteuid()):
        with open(target, "r+b") as file:  # a new file would lose the hard links, or the owner
            file.write(data)
            file.truncate()
    else:
        files.replace(target, data, durable=True)
        os.chmod(target, stat.S_IMODE(old.st_mode))
