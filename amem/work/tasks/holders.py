"""Which agent's session took each lease, so that the file hook can warn every other session.

Each claim leaves a file in `holders/`, named by its token. While that folder is empty, the hook looks no further. The
log alone says whether a lease still holds.
"""

import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from amem.base import actor, files
from amem.base.home import Home

# Where a host tells its agent's shell the id that its hooks get as `session_id`.
_SESSION_VARIABLES = {"claude": "CLAUDE_CODE_SESSION_ID", "codex": "CODEX_THREAD_ID"}
# In these, one process starts a session's hooks, shells and MCP servers. An editor spreads them over several.
_HOSTS_OF_ONE_PROCESS = ("claude", "codex", "gemini", "opencode")
_LAUNCHERS = ("sh", "bash", "zsh", "dash", "fish", "env", "timeout", "uv", "uvx", "amem")
_MOST_ANCESTORS = 20


def _parent_and_name(pid: int) -> tuple[int, str]:
    if sys.platform == "linux":
        name, _, rest = files.read(f"/proc/{pid}/stat").decode(errors="replace").partition("(")[2].rpartition(")")
        return int(rest.split()[1]), name
    import subprocess

    asking = ["ps", "-o", "ppid=", "-o", "comm=", "-p", str(pid)]
    parent, name = subprocess.run(asking, stdin=subprocess.DEVNULL, capture_output=True).stdout.split(maxsplit=1)
    return int(parent), os.path.basename(os.fsdecode(name).strip()).lstrip("-")


def _ancestors() -> Iterator[tuple[int, str]]:
    """The id and name of this process's parent, of its parent, and so on, as far as they can be read."""
    pid = 0 if sys.platform == "win32" else os.getppid()
    for _ in range(_MOST_ANCESTORS):
        if pid <= 1:
            return
        try:
            parent, name = _parent_and_name(pid)
        except (OSError, ValueError, IndexError):
            return
        yield pid, name
        pid = parent


def record(home: Home, token: int, by: str, session: str | None, env: Mapping[str, str]) -> None:
    """Call it once the lease is in the log. Without a `session`, that of the agent's shell is taken."""
    if session is None:
        session = env.get(_SESSION_VARIABLES.get(by, ""), "")
    processes = [] if session or by in (actor.PERSON, actor.EXECUTOR) else [pid for pid, _ in _ancestors()]
    try:
        files.write_json(os.path.join(home.holders, str(token)), {"by": by, "session": session, "processes": processes})
    except OSError:
        pass  # the claim stands, and nobody is warned of it


def forget(home: Home, token: int | str) -> None:
    try:
        files.remove(os.path.join(home.holders, str(token)))
    except OSError:
        pass


def is_another_session(home: Home, token: int, host: str, session: str, env: Mapping[str, str]) -> bool:
    """Whether the lease was taken outside the session whose hook is running. False if that cannot be told."""
    claim: dict[str, Any] = files.read_cache(os.path.join(home.holders, str(token)))
    if not isinstance(by := claim.get("by"), str):
        return False
    if by == actor.EXECUTOR:
        return actor.EXECUTOR_MARKER not in env
    if by == actor.PERSON:
        return True
    if session and claim.get("session"):
        return bool(claim["session"] != session)
    processes = claim.get("processes") or ()
    own_host = next((pid for pid, name in _ancestors() if name not in _LAUNCHERS), None)
    if own_host in processes:
        return False
    return bool(processes and own_host and host in _HOSTS_OF_ONE_PROCESS) or host not in by
