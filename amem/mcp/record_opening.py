"""Recording the SDK's answers to a client's first requests, for scripts/generate.py to write to opening.json."""

import json
from typing import Any

import anyio
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from amem.mcp import server
from amem.mcp.opening import CAPABILITIES_KEY, VERSION_KEY

Request = tuple[str, dict[str, Any]]


def first_requests(version: str) -> list[Request]:
    if version in MODERN_PROTOCOL_VERSIONS:
        envelope = {"_meta": {VERSION_KEY: version, CAPABILITIES_KEY: {}}}
        return [("server/discover", envelope), ("tools/list", envelope)]
    hello = {"protocolVersion": version, "capabilities": {}, "clientInfo": {"name": "any", "version": "1"}}
    return [("initialize", hello), ("ping", {}), ("tools/list", {})]


class _Client:
    """Stands for the server's stdin and stdout, and sends each request once the last is answered."""

    def __init__(self, requests: list[Request]) -> None:
        self._requests = requests
        self._answered = anyio.Semaphore(0)
        self.results: list[Any] = []

    async def __aiter__(self) -> Any:
        for number, (method, params) in enumerate(self._requests):
            yield json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params})
            await self._answered.acquire()

    async def write(self, line: str) -> None:
        self.results.append(json.loads(line)["result"])
        self._answered.release()

    async def flush(self) -> None:
        pass


async def _results(requests: list[Request]) -> list[Any]:
    client: Any = _Client(requests)
    await server.run(client, client)
    return list(client.results)


def recorded() -> str:
    """One answer a line, each with the protocol versions that get it."""
    versions: dict[tuple[str, bool, str], list[str]] = {}
    for version in (*HANDSHAKE_PROTOCOL_VERSIONS, *MODERN_PROTOCOL_VERSIONS):
        requests = first_requests(version)
        for (method, _), result in zip(requests, anyio.run(_results, requests), strict=True):
            versions.setdefault((method, version in MODERN_PROTOCOL_VERSIONS, json.dumps(result)), []).append(version)
    answers = [
        {"method": method, "stateless": stateless, "versions": its_versions, "result": json.loads(result)}
        for (method, stateless, result), its_versions in versions.items()
    ]
    return "[\n" + ",\n".join(map(json.dumps, answers)) + "\n]\n"
