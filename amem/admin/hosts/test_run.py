"""Running one installed hook as its host would, leaving no trace of it."""

import json
import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from amem.admin.hosts.commands import unguarded
from amem.admin.hosts.hook_entries import Entry
from amem.admin.hosts.known import Hook, Host
from amem.base import files, process_group
from amem.base.environment import without_keys
from amem.base.home import Home
from amem.base.privacy.display import clip, one_line


def _input(host: Host, entry: Entry, session: str, cwd: str) -> dict[str, Any]:
    common = {"hook_event_name": entry.event, "transcript_path": None, "amem_rehearsal": True}
    where: dict[str, Any] = {"session_id": session, "cwd": cwd, "amem_host": host.name}
    if host.name == "cursor":
        where = {"conversation_id": session, "workspace_roots": [cwd]}
    by_hook: dict[str, dict[str, Any]] = {
        "session-start": {"source": "startup"},
        "prompt": {"prompt": "Does the hook answer?"},
        "file": {"tool_name": "Read", "tool_input": {"file_path": os.path.join(cwd, "README.md")}},
        "failure": {"tool_name": "Bash", "error": "Exit code 1\nerror: does the hook answer?"},
        "session-end": {"reason": "other"},
    }
    return {**common, **where, **by_hook.get(entry.call.name, {})}


def _failure_of(code: int, out: bytes, err: bytes) -> str:
    # amem's hooks exit 0 whatever happens, and say on stderr what went wrong.
    if complaint := clip(one_line(err.decode(errors="replace")), 300):
        return f"failed: {complaint}"
    if code:
        return f"exited with {code}"
    with suppress(ValueError):
        if isinstance(json.loads(out.strip() or b"{}"), dict):
            return ""
    return "printed something that is not a JSON object"


def failure(host: Host, entry: Entry, home: Home, env: Mapping[str, str], cwd: str) -> str:
    """Run the hook once, and return what went wrong, or an empty string if nothing did."""
    session = f"rehearsal{os.urandom(8).hex()}"
    seconds = Hook(entry.call.name, entry.event).seconds
    pipe = subprocess.PIPE
    with subprocess.Popen(
        unguarded(entry.command),
        shell=True,
        cwd=cwd,
        env={**without_keys(env), "AMEM_HOME": home.root, "AMEM_NO_AUTO_SYNC": "1"},
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        start_new_session=True,
    ) as process:
        try:
            out, err = process.communicate(json.dumps(_input(host, entry, session, cwd)).encode(), seconds)
        except subprocess.TimeoutExpired:
            process_group.end_group(process.pid)
            return f"did not answer within {seconds} seconds"
        finally:
            for name in files.names_in(home.sessions):
                if name.startswith(session):
                    files.remove(os.path.join(home.sessions, name))
    return _failure_of(process.returncode, out, err)
