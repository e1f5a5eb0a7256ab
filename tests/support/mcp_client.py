"""The MCP SDK's client, connected to a real `amem mcp`."""

import json
import sys
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from tests.support.contracts import validate

TOKEN = "ghp_" + "a1B2" * 9


SERVER = [sys.executable, "-m", "amem", "mcp"]


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def raw(self, tool, **arguments):
        return self.portal.call(self.client.call_tool, f"amem_{tool}", arguments)

    def call(self, tool, **arguments):
        result = self.raw(tool, **arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        validate(f"mcp/amem_{tool}", result.structured_content)
        return result.structured_content

    def error(self, tool, **arguments):
        result = self.raw(tool, **arguments)
        assert result.is_error and TOKEN not in result.content[0].text
        validate("error", failure := json.loads(result.content[0].text))
        return failure["error"]


@contextmanager
def connected(machine, mode="auto"):
    server = StdioServerParameters(command=SERVER[0], args=SERVER[1:], env=machine.env, cwd=machine.cwd)
    client = Client(server, mode=mode, client_info=Implementation(name="claude-code", version="1"))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Agent(portal, client)
