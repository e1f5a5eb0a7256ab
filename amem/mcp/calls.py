"""Running one MCP tool call, from raw arguments to a result or an AmemError."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import orjson
from pydantic import ValidationError

from amem.base import actor
from amem.base.home import Home
from amem.base.privacy.display import SHORT_ID, clip, one_line
from amem.errors import AmemError, InputError, invalid
from amem.mcp.arguments import Arguments
from amem.mcp.results import SearchResult, ShowResult
from amem.mcp.session import Session
from amem.mcp.tools import Tool
from amem.memory import Memory
from amem.recall.brief.model import Brief

_MAX_REQUEST_BYTES = 1 << 20
_UNNAMED_AGENT = "mcp"
_SHORTEN = "Send a summary, and name files in `paths`."
# By error code, replacements for hints that name a flag or a command, which an MCP client cannot use.
_HINTS = {
    "secret": "Leave the secret out, or say where it is kept.",
    "too_large": _SHORTEN,
    "empty_text": "Say it in a few words.",
    "no_project": "Pass the project's folder as `cwd`, or set `scope` to shared.",
    "not_found": "Find its id with amem_search.",
}


def agent_name(client: str, env: Mapping[str, str]) -> str:
    """The name to record as `by` for this client. A client can never pass for the user, or for amem itself."""
    name = re.sub(r"[^a-z0-9_.]+", "-", client[:40].lower()).strip("-")
    for known in actor.MARKERS.values():
        if known in name.split("-"):
            return known
    if name not in ("", _UNNAMED_AGENT, actor.PERSON, actor.AUTOMATIC):
        return name
    marked = actor.from_environment(env, at_terminal=False)
    return _UNNAMED_AGENT if marked == actor.PERSON else marked


def _parsed(tool: Tool, arguments: dict[str, Any]) -> Arguments:
    if len(json.dumps(arguments, ensure_ascii=False).encode(errors="replace")) > _MAX_REQUEST_BYTES:
        raise InputError("too_large", "A request is limited to 1 MiB.", _SHORTEN)
    try:
        return tool.arguments_type.model_validate(arguments)
    except ValidationError as error:
        # Name the arguments but never their values, which may be secret.
        faults = [f"{clip(one_line(str(fault['loc'][0])), 40)}: {fault['msg']}" for fault in error.errors()[:3]]
        raise invalid(
            f"{'; '.join(faults)}.", f"The arguments are: {', '.join(tool.arguments_type.model_fields)}."
        ) from None


def _folder(cwd: str) -> str | None:
    if not cwd:
        return None
    folder = cwd if "\0" in cwd else os.path.expanduser(cwd)
    if not os.path.isdir(folder):
        raise InputError(
            "bad_cwd",
            f"cwd {cwd[:200]!r} is not a folder on this machine.",
            "Give the absolute path of the project's folder, or leave cwd out.",
        )
    return folder


def _notes_in(result: object) -> list[str]:
    """The ids of the notes that a result serves."""
    if isinstance(result, Brief):
        return [*result.preferences, *result.notes]
    if isinstance(result, SearchResult):
        return [note.id for note in result.notes]
    return [result.note.id] if isinstance(result, ShowResult) and result.note else []


def count(size: int, note_ids: Iterable[str] = ()) -> None:
    """Record a result or an error, for the week that `amem` alone shows."""
    Home.locate(os.environ).record_usage("mcp", size, (note_id[:SHORT_ID] for note_id in note_ids))


def call(tool: Tool, arguments: dict[str, Any], client: str, session: Session) -> bytes:
    """Run a tool and return its result as JSON. Each call opens its own Memory, so calls can run concurrently."""
    given = _parsed(tool, arguments)
    try:
        with Memory.open(cwd=_folder(given.cwd), actor=agent_name(client, os.environ)) as memory:
            result = tool.run(memory, given)
            news = session.news(memory, result.text if isinstance(result, Brief) else "")
            data = orjson.dumps({"news": news, **vars(result)} if news else result)
    except AmemError as error:
        raise AmemError(error.code, error.message, _HINTS.get(error.code, error.hint)) from error
    count(len(data), _notes_in(result))
    return data
