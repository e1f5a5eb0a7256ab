"""Writing a file that is the user's and not amem's. `target` has had its symlinks resolved."""

import os
import stat

from amem.base import files


def is_read_only(target: str) -> bool:
    """Replacing a file would get past its being read-only, which someone meant."""
    return os.path.exists(target) and not (os.stat(target).st_mode & 0o222 and os.access(target, os.W_OK))


def put(target: str, data: bytes, *, new_mode: int) -> None:
    """A file that exists keeps its mode, its owner and its other names."""
    if not os.path.exists(target):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        files.replace(target, data, durable=True, mode=new_mode)
        return
    old = os.stat(target)
    if old.st_nlink > 1 or (hasattr(os, "geteuid") and old.st_uid != os.geteuid()):
        with open(target, "r+b") as file:  # a new file would lose the other name, or the owner
            file.write(data)
            file.truncate()
    else:
        files.replace(target, data, durable=True)
        os.chmod(target, stat.S_IMODE(old.st_mode))
