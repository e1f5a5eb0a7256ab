"""The first answers of `amem mcp`, which come without the SDK, and arguments that are empty or damaged."""

import json
import subprocess
import sys
from contextlib import contextmanager

import pytest
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from amem.mcp.opening import CLIENT_KEY
from amem.mcp.record_opening import first_requests
from amem.mcp.tools import TOOLS
from amem.mcp.wire import without_half_pairs
from tests.support.imports import imported, packages
from tests.support.mcp_client import SERVER, connected

SDK_ALONE = [sys.executable, "-c", "from amem.mcp import server, wire; server.serve(wire.Wire())"]
VERSIONS = (*HANDSHAKE_PROTOCOL_VERSIONS, *MODERN_PROTOCOL_VERSIONS)


def line(number, method, params):
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": method, "params": params}) + "\n"


@contextmanager
def asking(machine, command=SERVER):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=machine.cwd, env=machine.env, encoding="utf-8", **pipes) as server:

        def ask(method, params):
            print(line(7, method, params), end="", file=server.stdin, flush=True)
            return json.loads(server.stdout.readline())

        yield ask
        assert server.communicate(timeout=30)[0] == "" and server.returncode == 0


@pytest.mark.parametrize("version", VERSIONS)
def test_the_tools_are_listed_before_the_sdk_is_needed(a, tmp_path, version):
    (tmp_path / "anyio.py").write_text("raise SystemExit('the SDK was loaded')")
    requests = first_requests(version)
    lines = "".join(line(number, *request) for number, request in enumerate(requests))
    answers = [*map(json.loads, a.run("mcp", stdin=lines, env={"PYTHONPATH": str(tmp_path)}).stdout.splitlines())]
    assert [answer["id"] for answer in answers] == list(range(len(requests)))
    assert [tool["name"] for tool in answers[-1]["result"]["tools"]] == list(TOOLS)


def test_the_handshake_loads_nothing_slow(a):
    modules = imported(a, "mcp", stdin=line(0, *first_requests("2025-06-18")[0]))
    assert packages(modules).isdisjoint({"mcp", "anyio", "pydantic"})


@pytest.mark.parametrize(("version", "other"), [("2025-03-26", "2026-07-28"), ("2026-07-28", "2025-11-25")])
def test_a_conversation_is_the_same_as_with_the_sdk_alone(a, version, other):
    opening = first_requests(version)
    # The other kind of protocol is refused, which shows that the SDK knows how the connection began.
    requests = [*opening, first_requests(other)[0], opening[-1], ("tools/call", {**opening[-1][1], "name": "none"})]
    with asking(a) as ask, asking(a, SDK_ALONE) as ask_sdk:
        answers = [ask(*request) for request in requests]
        assert answers == [ask_sdk(*request) for request in requests]
    assert "error" in answers[len(opening)]


def test_an_unusual_opening_is_left_to_the_sdk(a):
    hello = first_requests("2025-11-25")[0][1]
    with asking(a) as ask:
        assert "error" in ask("initialize", {"protocolVersion": "2025-11-25"})
        assert ask("initialize", {**hello, "protocolVersion": "1999"})["result"]["protocolVersion"] == "2025-11-25"


def test_empty_arguments_are_unset_in_every_tool(a):
    note = a.add("The cache is warm")
    needed = {"query": "cache", "id": note.id, "text": "A fact", "question": "Which?", "choice": "This"}
    needed |= {"summary": "It failed", "action": "list"}
    with connected(a) as agent:
        for name, tool in TOOLS.items():
            schema = tool.input_schema()
            given = {each: needed[each] for each in schema.get("required", [])}
            for blank in ("", " "):
                agent.call(name.removeprefix("amem_"), **dict.fromkeys(schema["properties"], blank) | given)
        assert agent.call("search", query="cache", tags=[""], paths='[""]', since="yesterday")["notes"]
        assert agent.call("remember", text="Another", supersedes=["", None])["outcome"] == "queued"


def test_half_a_surrogate_pair_is_replaced_wherever_it_is(a, memory):
    meta = first_requests("2026-07-28")[0][1]["_meta"] | {CLIENT_KEY: {"name": "x\ud83c", "version": "1"}}
    arguments = {"text": "Cut \ud83c, whole 🎉", "title": "\udf89", "tags": json.dumps(["a\ud83c"])}
    with asking(a) as ask:
        ask("tools/list", {"_meta": meta})
        result = ask("tools/call", {"_meta": meta, "name": "amem_remember", "arguments": arguments})["result"]
    note = memory.review.get(result["structuredContent"]["id"])
    assert (note.text, note.title, note.tags) == ("Cut \ufffd, whole 🎉", "\ufffd", ["a\ufffd"])
    assert json.loads(without_half_pairs(r'"\\ud83c \\\uD83C \uD83C\uD83C\uDF89"')) == "\\ud83c \\\ufffd \ufffd🎉"


def test_nothing_is_remembered_where_amem_is_off(a, memory):
    a.run("project", "off")
    with connected(a) as agent:
        assert agent.error("remember", text="A client's detail", scope="shared")["code"] == "project_off"
        assert memory.review.list() == []
        a.run("project", "on")
        assert agent.call("remember", text="A client's detail")["outcome"] == "queued"
