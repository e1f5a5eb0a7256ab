"""Subagents, resumed sessions and compressed ones have the preferences, and have them once."""

import json

import pytest

from tests.support.world import DAY

RULE = "Never touch the <vendor> folder"
NOTE = "Pooling broke the tests"
SUMMARY = [
    {"id": "s", "type": "user", "content": [{"text": "<state_snapshot>So far.</state_snapshot>"}]},
    {"id": "r", "type": "gemini", "content": [{"text": "Got it. Thanks for the additional context!"}]},
]
PATHS = {
    "claude": ".claude/projects/-app/1.jsonl",
    "codex": ".codex/sessions/rollout-1.jsonl",
    "gemini": ".gemini/tmp/app/chats/session-1.jsonl",
}


class Agent:
    def __init__(self, machine, host, **fields):
        self.machine, self.transcript = machine, machine.user_home / PATHS[host]
        self.fields = {"session_id": "s1", "transcript_path": str(self.transcript), "source": "", **fields}
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        self.transcript.touch()

    def record(self, *rows):
        with self.transcript.open("a") as file:
            file.writelines(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)

    def fire(self, name, event, **fields):
        answer = self.machine.hook(name, **{**self.fields, "hook_event_name": event, **fields})
        assert answer.get("hookSpecificOutput", {}).get("hookEventName", event) == event
        return answer.get("hookSpecificOutput", {}).get("additionalContext", "")

    def start(self, source="startup", **fields):
        return self.fire("session-start", "SessionStart", source=source, **fields)

    def spawn(self, **fields):
        return self.fire("session-start", "SubagentStart", **fields)

    def prompt(self, **fields):
        return self.fire("prompt", "UserPromptSubmit", prompt="go on", **fields)

    def read(self, path="db.py", **fields):
        return self.fire("file", "PreToolUse", tool_name="Read", tool_input={"file_path": path}, **fields)


@pytest.fixture
def rule(a):
    a.add(NOTE, kind="fail", paths=["db.py"])
    return a.add(RULE, kind="preference")


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_subagent_gets_the_preferences_once_and_uses_up_nothing_of_its_parent(a, rule, host):
    agent = Agent(a, host)
    agent.start()
    a.run("note", "add", "--kind", "preference", "Use tabs", env={"CLAUDECODE": "1"})
    told = agent.spawn(agent_id="one")
    assert (RULE in told, "Use tabs" in told, NOTE in told) == (True, True, False)
    assert agent.spawn(agent_id="one") == agent.prompt(agent_id="one") == ""
    assert agent.spawn(agent_id="two") == agent.spawn() == agent.start("compact", agent_id="one") == told
    assert NOTE in agent.read(agent_id="one")
    assert agent.read() == ""
    resumed = a.hook(**{**agent.fields, "source": "resume"})
    assert "Use tabs" in resumed["systemMessage"] and "Use tabs" in resumed["hookSpecificOutput"]["additionalContext"]


def test_a_codex_subagent_gets_them_with_its_task_while_the_hook_is_untrusted(a, rule):
    agent = Agent(a, "codex", agent_id="one")
    assert RULE in agent.prompt()
    assert agent.prompt() == ""


def test_a_fork_is_not_told_what_it_inherits(a, rule):
    codex = Agent(a, "codex")
    codex.record({"type": "response_item", "payload": {"content": [{"text": codex.start()}]}})
    assert codex.spawn(agent_id="one") == codex.start("fork", session_id="s2") == ""
    codex.record({"type": "compacted", "payload": {}})
    assert RULE in codex.spawn(agent_id="two")
    claude = Agent(a, "claude", session_id="s3")
    claude.start()
    assert claude.spawn(agent_id="one", agent_type="fork") == ""


@pytest.mark.parametrize("host", ["claude", "codex"])
def test_a_resumed_session_hears_only_what_changed(a, rule, host):
    agent = Agent(a, host)
    assert RULE in agent.start("resume")
    assert agent.start("resume") == ""
    with a.open() as memory:
        memory.notes.edit(rule.id, "Vendor may be patched")
    told = agent.start("resume")
    assert "## Preferences\n- Vendor may be patched" in told and f"no longer apply: [{rule.id[:8]}]" in told
    assert NOTE not in told and RULE not in told
    assert agent.start("resume") == ""
    assert NOTE in agent.start("compact")


def test_a_resumed_session_hears_that_a_rule_has_left_its_file_and_that_it_is_back(a):
    file = a.cwd / "CLAUDE.md"
    file.write_text("- Never edit generated files.\n")
    a.run("import", "CLAUDE.md")
    a.run("review", "accept", "--all")
    with a.open() as memory:
        (rule,) = memory.notes.list()
    agent = Agent(a, "codex")
    assert "generated" in agent.start()
    file.unlink()
    assert f"no longer apply: [{rule.id[:8]}]" in agent.start("resume")
    assert agent.start("resume") == agent.fire("prompt", "UserPromptSubmit", prompt="ok") == ""
    assert "It follows CLAUDE.md" in a.run("confirm", rule.id).stderr
    file.write_text("- Never edit generated files.\n")
    assert "generated" in agent.start("resume")


def test_a_note_that_aged_or_lost_its_place_is_no_news_but_a_disputed_or_restored_one_is(a, rule):
    a.skew = -3 * DAY
    note = a.add("Builds need Java 17")
    agent = Agent(a, "codex")
    agent.record({"text": Agent(a, "codex", session_id="parent").start().replace("3d ago", "today")})
    assert agent.start("fork") == ""
    a.run("config", "set", "brief.bytes", "300")
    assert agent.start("resume") == ""
    a.run("config", "set", "brief.bytes", "4000")
    for command, said in (("forget", "no longer apply"), ("restore", "Java 17")):
        a.run(command, note.id)
        assert said in agent.start("resume")
    with a.open() as memory:
        memory.notes.dispute(note.id, "It is 21")
    assert "disputed" in agent.start("resume")


def test_gemini_gets_them_after_a_compression_and_not_otherwise(a, rule):
    agent = Agent(a, "gemini")
    agent.start()
    agent.fire("compact", "PreCompress", trigger="auto")
    agent.record({"type": "user", "content": [{"text": f"What is {json.dumps(SUMMARY)}?"}]}, {"text": "x" * 70_000})
    assert agent.prompt() == agent.read() == ""
    for hook in (agent.prompt, lambda: agent.read("other.py")):
        agent.record(*SUMMARY)
        told = hook()
        assert RULE in told and NOTE not in told
        assert agent.prompt() == ""
        assert NOTE in agent.read()
    agent.fire("compact", "PreCompress", trigger="manual")
    assert RULE in agent.prompt()
    assert agent.prompt() == ""


def test_gemini_is_not_told_what_the_compression_kept(a, rule):
    agent = Agent(a, "gemini")
    brief = agent.start().replace("<", "&lt;").replace(">", "&gt;")
    agent.record(*SUMMARY, {"type": "user", "content": [{"text": f"<hook_context>{brief}</hook_context>"}]})
    assert agent.prompt() == agent.read() == ""


def test_a_gemini_subagent_does_not_take_what_its_parent_is_owed(a, rule):
    agent = Agent(a, "gemini")
    agent.start()
    agent.record(*SUMMARY, {"id": "c", "toolCalls": [{"name": "invoke_agent"}]}, {"$set": {}})
    assert agent.read("other.py") == ""
    agent.record({"id": "d", "type": "gemini"})
    assert RULE in agent.read("other.py")


def test_a_gemini_subagent_does_not_use_up_its_parents_file_notes(a, rule):
    agent = Agent(a, "gemini")
    agent.start()
    note = a.add("Mind the cache", paths=["cache.py"])
    for message in ("c", "d"):
        agent.record({"id": message, "toolCalls": [{"name": "invoke_agent"}]})
        assert note.text in agent.read("cache.py")
        assert agent.read("cache.py") == ""
    agent.record({"id": "e", "type": "gemini"})
    assert note.text in agent.read("cache.py")


def test_only_gemini_is_told_how_it_escapes_a_note(a):
    a.add("Return Vec<Row> && keep &lt; in HTML")
    told = Agent(a, "gemini").start()
    assert "&lt; stands for the less-than sign" in told and "Vec<Row> && keep &amp;lt; in" in told
    assert "less-than" not in Agent(a, "codex", session_id="other").start()


def test_a_resumed_gemini_session_gets_the_brief_and_an_old_compression_does_not_repeat_it(a, rule):
    agent = Agent(a, "gemini")
    agent.start()
    agent.record(*SUMMARY)
    assert RULE in agent.start("resume", transcript_path=str(agent.transcript.with_name("session-2.jsonl")))
    assert agent.prompt() == agent.prompt() == ""


@pytest.mark.parametrize("path", ["", "/", "/missing", "a\0b"])
def test_a_transcript_that_cannot_be_read_costs_nothing(a, rule, path):
    for host, marker in (("gemini", "GEMINI_CLI"), ("codex", "CODEX_THREAD_ID")):
        agent = Agent(a, host, session_id=host, transcript_path=path, env={marker: "1"})
        assert RULE in agent.start("resume")
        assert NOTE in agent.read(agent_id="one")
