"""Answering a client's first requests without the SDK.

Importing the SDK takes over a second, and Codex starts its turn without a server that is that late. So the handshake
and the list of tools come from opening.json, where scripts/generate.py has recorded the SDK's own answers. The first
message that is anything else, or is in any way unusual, hands the connection to the SDK for good.
"""

import json
import os
import threading
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from amem.base import files
from amem.base.extras import requiring_extra
from amem.mcp.wire import Wire

VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"
CLIENT_KEY = "io.modelcontextprotocol/clientInfo"
_SERVER = "amem.mcp.server"


def _is_introduction(capabilities: object, client: object) -> bool:
    return (
        isinstance(capabilities, dict)
        and all(isinstance(each, dict) for each in capabilities.values())
        and isinstance(client, dict)
        and all(isinstance(client.get(key), str) for key in ("name", "version"))
    )


class _Opening:
    def __init__(self, wire: Wire) -> None:
        self._wire = wire
        self._recorded = json.loads(files.read(os.path.join(os.path.dirname(__file__), "opening.json")))
        # The protocol version, and whether each request names it. The first request settles both.
        self._protocol: tuple[object, bool] | None = None
        # What the SDK must read to be in the state that the client believes it is in.
        self.replay: list[str] = []
        self.has_listed_tools = False

    def _protocol_of(self, method: object, params: dict[str, Any]) -> tuple[object, bool] | None:
        meta = params.get("_meta", {})
        if not isinstance(meta, dict):
            return None
        if method == "initialize":
            is_usual = not self._protocol and _is_introduction(params.get("capabilities"), params.get("clientInfo"))
            return (params.get("protocolVersion"), False) if is_usual else None
        if any(value is not None for key, value in params.items() if key != "_meta"):  # such as a cursor
            return None
        if VERSION_KEY in meta:
            client = meta.get(CLIENT_KEY, {"name": "", "version": ""})
            return (meta[VERSION_KEY], True) if _is_introduction(meta.get(CAPABILITIES_KEY), client) else None
        return (self._protocol[0], False) if self._protocol else None

    def take(self, line: str) -> bool:
        """Deal with a line, or return False if it needs the SDK."""
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return False
        if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
            return False
        method, params = message.get("method"), message.get("params")
        if method == "notifications/initialized" and "id" not in message:
            self.replay.append(line)
            return True
        if type(message.get("id")) not in (int, str) or not isinstance(params, dict | None):
            return False
        protocol = self._protocol_of(method, params or {})
        if not protocol or self._protocol not in (None, protocol):
            return False
        for answer in self._recorded:
            if (answer["method"], answer["stateless"]) == (method, protocol[1]) and protocol[0] in answer["versions"]:
                if not self._protocol:
                    self._protocol = protocol
                    self.replay.append(json.dumps({**message, "id": self._wire.answered_id}))
                self.has_listed_tools |= method == "tools/list"
                self._wire.write(json.dumps({"jsonrpc": "2.0", "id": message["id"], "result": answer["result"]}) + "\n")
                self._wire.flush()
                return True
        return False


def _load_server() -> Any:
    with requiring_extra("mcp", "The MCP server"):
        return import_module(_SERVER)


def _preload() -> None:
    with suppress(Exception):  # the main thread meets the same error when it needs the SDK, and reports it
        import_module(_SERVER)


def require_sdk() -> None:
    """Fail at once without the extra, and do not offer tools that cannot be called."""
    if not ((spec := find_spec("mcp")) and spec.submodule_search_locations and find_spec("mcp_types")):
        _load_server()


def serve() -> None:
    """Serve MCP requests until stdin is closed."""
    wire = Wire()
    opening, loading = _Opening(wire), threading.Thread(target=_preload, daemon=True)
    while (line := wire.readline()) and opening.take(line):
        if opening.has_listed_tools and not loading.ident:  # no earlier, or it would compete with the answers
            loading.start()
    if not line:
        return
    if loading.ident:
        loading.join()
    wire.unread = [*opening.replay, line]
    _load_server().serve(wire)
