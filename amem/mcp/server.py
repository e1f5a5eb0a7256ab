"""Serving the tools over stdio with the MCP SDK.

This uses the SDK's low-level server, because the high-level one quotes a refused argument in its error, even a secret.
"""

import json
import logging
import os
from functools import partial
from typing import IO, Any, cast

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from amem.errors import AmemError
from amem.mcp import calls
from amem.mcp.session import Session
from amem.mcp.tools import INSTRUCTIONS, TOOLS
from amem.mcp.wire import Wire
from amem.version import VERSION

Context = ServerRequestContext[Any]


async def _list_tools(_: Context, __: types.PaginatedRequestParams | None) -> types.ListToolsResult:
    tools = [
        types.Tool(
            name=name,
            title=tool.title,
            description=tool.description,
            input_schema=tool.input_schema(),
            output_schema=tool.output_schema(),
            annotations=types.ToolAnnotations(
                read_only_hint=tool.read_only,
                destructive_hint=False,
                idempotent_hint=tool.idempotent,
                open_world_hint=False,
            ),
        )
        for name, tool in TOOLS.items()
    ]
    return types.ListToolsResult(tools=tools)


def _failure(error: AmemError) -> types.CallToolResult:
    text = json.dumps({"error": {"code": error.code, "message": error.message, "hint": error.hint}})
    calls.count(len(text))
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=True)


async def _call_tool(session: Session, context: Context, request: types.CallToolRequestParams) -> types.CallToolResult:
    if request.name not in TOOLS:
        raise MCPError(types.INVALID_PARAMS, f"There is no such tool. Use one of: {', '.join(TOOLS)}.")
    introduction = context.session.client_params
    client = introduction.client_info.name if introduction else ""
    try:
        data = await anyio.to_thread.run_sync(calls.call, TOOLS[request.name], request.arguments or {}, client, session)
    except AmemError as error:
        return _failure(error)
    except Exception as error:
        logging.getLogger(__name__).exception("%s failed", request.name)
        hint = "This is a bug in amem. The server's stderr has a traceback to report."
        return _failure(AmemError("internal", f"{request.name} failed with {type(error).__name__}.", hint))
    content = types.TextContent(type="text", text=data.decode())
    return types.CallToolResult(content=[content], structured_content=json.loads(data))


async def run(stdin: anyio.AsyncFile[str], stdout: anyio.AsyncFile[str]) -> None:
    server = Server(
        "amem",
        version=VERSION,
        instructions=INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=partial(_call_tool, Session()),
    )
    async with stdio_server(stdin, stdout) as (requests, responses):
        await server.run(requests, responses, server.create_initialization_options())


def serve(wire: Wire) -> None:
    """Serve MCP requests until stdin is closed."""
    logging.basicConfig(level=logging.DEBUG if os.environ.get("AMEM_DEBUG") else logging.WARNING)
    stream = anyio.wrap_file(cast("IO[str]", wire))
    anyio.run(run, stream, stream)
