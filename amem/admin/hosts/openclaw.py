"""What OpenClaw needs besides a plugin's code: its manifests, and leave to run in the settings."""

import json
from typing import Any

from amem.admin.hosts.jsonc import Document

_ENTRY = ("plugins", "entries", "amem")
_SWITCHES = ((*_ENTRY, "enabled"), (*_ENTRY, "hooks", "allowConversationAccess"))
_DESCRIPTION = "Briefs and notes from amem. Written by `amem setup`."
MANIFESTS: dict[str, dict[str, Any]] = {
    "openclaw.plugin.json": {
        "id": "amem",
        "name": "amem",
        "activation": {"onStartup": True},
        "contracts": {"agentToolResultMiddleware": ["openclaw", "codex"]},
        "configSchema": {"type": "object", "additionalProperties": False},
    },
    "package.json": {"name": "amem", "private": True, "type": "module", "openclaw": {"extensions": ["./index.js"]}},
}


def add_manifest(contents: dict[str, Any], text: str) -> str:
    return remove_manifest(text) or json.dumps({**contents, "description": _DESCRIPTION}, indent=2) + "\n"


def remove_manifest(text: str) -> str:
    return "" if _DESCRIPTION in text else text


def is_enabled(text: str) -> bool:
    document = Document(text)
    return all(document.get(switch) is True for switch in _SWITCHES)


def enable(text: str) -> str:
    document = Document(text)
    for switch in _SWITCHES:
        if document.get(switch) is not True:
            document.set(switch, True)
    return document.text


def disable(text: str) -> str:
    document = Document(text)
    if document.get(_ENTRY) is None:
        return text
    document.remove(_ENTRY)
    return document.text
