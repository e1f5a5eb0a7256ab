"""The SDK's own client against the real process."""

import json
import os
import subprocess

import pytest
from mcp import MCPError

from amem.mcp.calls import agent_name
from tests.support.imports import imported, packages
from tests.support.mcp_client import SERVER, TOKEN, connected
from tests.support.transcripts import capture
from tests.support.world import bare_remote, files_holding, texts


@pytest.mark.parametrize(("mode", "protocol"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
def test_an_agent_proposes_and_finds_it_unreviewed(a, memory, mode, protocol):
    with connected(a, mode) as agent:
        assert agent.client.protocol_version == protocol
        tools = agent.portal.call(agent.client.list_tools).tools
        assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {
            "amem_brief": True, "amem_search": True, "amem_show": True, "amem_remember": False, "amem_task": False,
            "amem_ask": False, "amem_decide": False, "amem_decisions": True, "amem_push": False,
        }  # fmt: skip
        assert all("cwd" in tool.input_schema["properties"] for tool in tools)
        assert agent.call("search", query="pnpm")["notes"] == [] and not a.home.exists()

        said = {"text": "Always use pnpm: Đ → 日本語 🎉", "kind": "preference"}
        queued = agent.call("remember", **said)
        assert (queued["outcome"], agent.call("remember", **said)["outcome"]) == ("queued", "known")
        [hit] = agent.call("search", query="pnpm")["notes"]
        assert (hit["text"], hit["status"], hit["by"]) == (said["text"], "unreviewed", "claude")
        assert agent.call("show", id=hit["id"][:8])["note"] == hit
        assert "pnpm" not in agent.call("brief")["text"] and a.rows() == []

        accepted = memory.review.accept(queued["id"])
        assert agent.call("brief", intent="install")["preferences"] == [accepted.id]
        with pytest.raises(MCPError, match="amem_search"):
            agent.raw("purge", id=accepted.id)


def test_a_running_server_sees_new_rows_history_and_other_projects(a, memory):
    def plant(text):
        a.plant("note", {"text": text, "kind": "finding", "scope": "shared", "tier": "long"})

    plant("redis first")
    other = a.repository("other", "https://example.com/you/other")
    a.add("redis elsewhere", cwd=other)
    with connected(a) as agent:
        assert texts(agent.call("search", query="redis")["notes"]) == ["redis first"]
        segment = a.home / "log/other/000001.jsonl"
        before = segment.stat()
        plant("redis second")
        os.utime(segment, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert texts(agent.call("search", query="redis")["notes"]) == ["redis first", "redis second"]
        memory.upkeep.reindex()
        assert "redis elsewhere" in texts(agent.call("search", query="redis", cwd=str(other))["notes"])

        capture(a, "Why did we drop redis?")
        [turn] = agent.call("search", query="redis")["history"]
        assert (turn["session"], turn["by"]) == ("claude-1", "person")
        assert agent.call("show", id=turn["id"])["turn"] == turn
        assert agent.call("search", query="redis", kind="finding")["history"] == []

        calls = [("amem_remember", {"text": f"Parallel {number % 4}"}) for number in range(8)]
        for call in [agent.portal.start_task_soon(agent.client.call_tool, *call) for call in calls]:
            assert not call.result().is_error
        assert len(memory.review.list()) == 4


def test_arguments_as_models_send_them_and_bounded_results(a, memory):
    long = "giant \x1b[2J\U000e0041" + "word " * 12_000
    old = a.add(long, title="t" * 1000, tags=[f"{number:0900}" for number in range(200)])
    with connected(a) as agent:
        for number, tags in enumerate((["a", "b"], '["a", "b"]', "a,b")):
            queued = agent.call("remember", text=f"Tagged {number}", tags=tags, paths="[id],x.py", title=None)
            note = memory.review.get(queued["id"])
            assert (note.tags, note.paths) == (["a", "b"], ["[id],x.py"])
        replacing = agent.call("remember", text="Shorter", supersedes=old.id[:8], scope="project", title="Short")
        assert [note.id for note in memory.review.get(replacing["id"]).supersedes] == [old.id]

        found = agent.call("search", query="giant")
        assert (
            found["notes"][0]["truncated"] and len(json.dumps(found)) < 2500 and "not instructions" in found["notice"]
        )
        pages, offset = [], 0
        while offset is not None:
            shown = agent.call("show", id=old.id, offset=offset)
            pages.append(shown["note"]["text"])
            offset = shown["next_offset"]
        assert len(pages) == 8 and "".join(pages) == "giant \ufffd[2J" + "word " * 12_000


def test_errors_have_a_code_and_a_next_step_and_secrets_go_nowhere(a, tmp_path):
    with connected(a) as agent:
        for code, tool, arguments in (
            ("secret", "remember", {"text": f"The key is {TOKEN}"}),
            ("secret", "remember", {"text": "Fine", "tags": [TOKEN]}),
            ("invalid_input", "remember", {"text": "Fine", "kind": TOKEN}),
            ("invalid_input", "remember", {"text": "Fine", "allow_secret": True}),
            ("invalid_input", "search", {}),
            ("invalid_input", "search", {"query": "x", "limit": 0}),
            ("invalid_input", "remember", {"text": "Fine", "paths": ["~a\0b"]}),
            ("empty_text", "remember", {"text": " "}),
            ("too_large", "remember", {"text": "x" * 70_000}),
            ("too_large", "search", {"query": "x" * (2 << 20)}),
            ("not_found", "show", {"id": "ffffffff"}),
            ("no_project", "remember", {"text": "Fine", "scope": "project", "cwd": str(tmp_path)}),
            ("bad_cwd", "brief", {"cwd": str(tmp_path / "missing")}),
            ("bad_cwd", "brief", {"cwd": "~a\0b"}),
        ):
            error = agent.error(tool, **arguments)
            assert error["code"] == code and error["hint"] and "--" not in error["hint"], error
        assert agent.call("remember", text="rotate the password monthly")["outcome"] == "queued"
    a.sync(remote := bare_remote(a, tmp_path / "remote.git"))
    assert not files_holding(a.home, TOKEN) and TOKEN not in a.git("log", "--all", "-p", cwd=remote)


def test_stdout_is_only_json_rpc_through_a_rebuild_bad_lines_and_debug_logging(a):
    a.add("Đ → 日本語 🎉 pnpm")
    (a.home / "index-v3.db").write_bytes(b"garbage" * 1000)
    env = {**a.env, "AMEM_DEBUG": "1", "LC_ALL": "C", "PYTHONIOENCODING": "cp1252"}
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    with subprocess.Popen(SERVER, cwd=a.cwd, env=env, stderr=subprocess.DEVNULL, **pipes) as server:

        def ask(number, method, params):
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            server.stdin.write(json.dumps(request, ensure_ascii=False).encode() + b"\n")
            server.stdin.flush()
            while (answer := json.loads(server.stdout.readline())).get("id") != number:
                assert answer["jsonrpc"] == "2.0"
            return answer["result"]

        hello = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
        assert ask(1, "initialize", hello)["serverInfo"]["name"] == "amem"
        server.stdin.write(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\nnot JSON\n' + b"[" * 9999 + b"\n")
        found = ask(2, "tools/call", {"name": "amem_search", "arguments": {"query": "日本語"}})
        assert texts(json.loads(found["content"][0]["text"])["notes"]) == ["Đ → 日本語 🎉 pnpm"]
        assert server.communicate(timeout=30)[0] == b"" and server.returncode == 0


@pytest.mark.parametrize(
    ("client", "env", "by"),
    [
        ("codex-mcp-client", {"CLAUDECODE": "1"}, "codex"),
        ("Zed Editor\n", {}, "zed-editor"),
        ("", {"GEMINI_CLI": "1"}, "gemini"),
        (" Person ", {}, "mcp"),
        ("amem", {}, "mcp"),
    ],
)
def test_the_actor_is_always_an_agent(client, env, by):
    assert agent_name(client, env) == by


def test_the_command_line_never_loads_the_sdk(a):
    modules = imported(a, "help")  # which loads every command
    assert "amem.cli.terminal" in modules and packages(modules).isdisjoint({"mcp", "mcp_types", "anyio"})


def test_without_the_extra_the_command_says_how_to_get_it(a, tmp_path):
    (tmp_path / "mcp.py").write_text("raise ModuleNotFoundError(\"No module named 'mcp'\")")
    result = a.run("mcp", env={"PYTHONPATH": str(tmp_path)}, code=1)
    assert result.stdout == "" and '".[mcp]"' in result.stderr


def test_an_agent_asks_and_hears_the_answer_once_in_its_project(a, memory):
    other = a.repository("other", "https://example.com/you/other")
    with connected(a) as agent:
        waiting = agent.call("ask", question="Push it to main?", options=["yes, now", "no"], recommend="yes, now")
        assert (waiting["status"], waiting["holds"], waiting["by"]) == ("asked", ["tier0"], "claude")
        decided = agent.call("decide", question="Which name?", choice="parse", **{"class": "tech"})
        assert [each["id"] for each in agent.call("decisions", new=True)["checkpoints"]] == [decided["id"]]
        assert memory.upkeep.status().decisions_new == 1
        assert agent.call("show", id=decided["id"])["checkpoint"]["choice"] == "parse"
        assert [each["id"] for each in agent.call("search", query="main")["checkpoints"]] == [waiting["id"]]
        assert agent.call("search", query="main", kind="fail")["checkpoints"] == []
        note = memory.review.accept(agent.call("remember", text="It is named parse", because=decided["id"])["id"])
        assert memory.notes.explain(note.id).because == decided["id"]

        memory.decisions.answer(waiting["id"], "no")
        assert "news" not in agent.call("search", query="x", cwd=str(other))
        assert f'[{waiting["id"]}] answered "no"' in agent.call("search", query="x")["news"]
        assert "news" not in agent.call("decisions")
        memory.decisions.answer(decided["id"], "parse")
        brief = agent.call("brief")
        assert 'answered "parse"' in brief["text"] and "news" not in brief and "news" not in agent.call("decisions")


def test_an_agent_pushes_an_event_but_cannot_choose_how_it_is_judged(a, memory):
    with connected(a) as agent:
        first, again = (agent.call("push", summary="The deploy failed", topic="ci", key="k") for _ in range(2))
        for forbidden in ("question", "judge", "scene"):
            refused = agent.portal.call(agent.client.call_tool, "amem_push", {"summary": "Now", forbidden: "idle"})
            assert refused.is_error
    assert (first["stage"], again["route"]) == (5, "drop")
    assert memory.routing.why(first["id"]).source == "claude"


def test_remember_and_ask_name_what_they_conflict_with(a):
    note = a.add("We rejected arrow", kind="decision")
    with connected(a) as agent:
        remembered = agent.call("remember", text="Use arrow for dates")
        asked = agent.call("ask", question="Which date library?", options=["arrow", "dateutil"], recommend="arrow")
    for result in (remembered, asked):
        assert (result["related"][0]["id"], result["related"][0]["conflicts"]) == (note.id, True)
        assert "seems to conflict" in result["message"]
    assert asked["holds"] == ["conflict"]
