"""Starting background jobs, which outlive the command that asked for them. The jobs are in amem.background."""

from __future__ import annotations

import os
import sys
import time

from amem.base import files
from amem.base.locks import Lock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from amem.base.home import Home

# For this long after a request, its worker is assumed to be starting.
_STARTING_SECONDS = 1
_children: list[int] = []


def _has_ended(child: int) -> bool:
    try:
        return sys.platform == "win32" or os.waitpid(child, os.WNOHANG)[0] != 0
    except ChildProcessError:
        return True


def start(home: Home, env: Mapping[str, str], *job: str) -> None:
    """Start a job with no terminal and none of our pipes, which a host would wait on."""
    # -P: the user's project is the working folder, and must not be searched for modules.
    argv = [sys.executable, "-P", "-m", "amem.background", home.root, *job]
    if sys.platform != "win32":
        silence = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_RDWR, 0) for descriptor in (0, 1, 2)]
        # A caller that lives long, such as a server, would otherwise gather a zombie for every job.
        _children[:] = [child for child in _children if not _has_ended(child)]
        try:
            _children.append(os.posix_spawn(argv[0], argv, env, file_actions=silence, setsid=True))
            return
        except NotImplementedError:  # a Python built without POSIX_SPAWN_SETSID
            pass
    import subprocess

    subprocess.Popen(
        argv,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def wanted_flag(home: Home, job: str) -> str:
    return home.lock(f"{job}.wanted")


def worker_lock(home: Home, job: str) -> Lock:
    return Lock(home.lock(f"{job}.worker"), wait=0)


def _was_just_requested(flag: str) -> bool:
    try:
        return abs(time.time() - os.stat(flag).st_mtime) < _STARTING_SECONDS
    except FileNotFoundError:
        return False


def request(home: Home, env: Mapping[str, str], job: str) -> None:
    """Have a job run soon, however many ask for it at once.

    The flag is raised before the lock is tried, and a worker looks at the flag after letting go of the
    lock. So either that worker sees this request, or this request sees no worker and starts one.
    """
    try:
        if _was_just_requested(wanted_flag(home, job)):
            return  # its worker may not hold the lock yet, and a burst would start one for each write
        files.make_folder(os.path.dirname(wanted_flag(home, job)))
        files.touch(wanted_flag(home, job))
        lock = worker_lock(home, job)
        if lock.acquire():
            lock.release()
            start(home, env, job)
    except OSError:
        pass  # a read-only home has no background work
