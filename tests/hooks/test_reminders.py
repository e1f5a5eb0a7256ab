"""`amem hook prompt`, `amem hook file`, and switching hooks off."""

import json

import pytest

from tests.support.imports import imported, packages

PROMPT = "why do the billing webhooks time out in staging?"
BEARING = "Billing webhooks time out in staging when the proxy buffers them"


def context(answer):
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def on_prompt(machine, prompt=PROMPT, session="s1", **fields):
    return context(
        machine.hook("prompt", hook_event_name="UserPromptSubmit", prompt=prompt, session_id=session, **fields)
    )


def on_file(machine, path="src/db.py", session="s1", **fields):
    fields.setdefault("tool_input", {"file_path": str(machine.cwd / path)})
    return context(machine.hook("file", hook_event_name="PreToolUse", session_id=session, **fields))


@pytest.fixture
def home(a):
    a.add(BEARING)
    a.add("Migrations must be reversible", kind="contract", paths=["src"])
    a.add("Pooling broke the tests", kind="fail", paths=["src/db.py"])
    a.add("The schema is generated", paths=["src/db.py"])
    a.add("Docs use sentence case", paths=["docs/*.md"])
    return a


def test_the_prompt_hook_adds_what_clearly_bears_and_otherwise_nothing(home):
    added = on_prompt(home)
    assert BEARING in added
    assert added.count("\n- ") == 1
    for prompt in ("thanks, go on", "run the tests", "what time is it in Lisbon", '"AND * (', ""):
        assert on_prompt(home, prompt, session="s2") == "", prompt


def test_the_file_hook_puts_failures_and_contracts_first(home):
    added = on_file(home)
    assert max(added.index("Pooling broke"), added.index("must be reversible")) < added.index("schema is generated")
    assert "sentence case" not in added
    assert "sentence case" in on_file(home, "docs/new.md")
    assert on_file(home, "README.md") == ""


def test_nothing_is_repeated_in_a_session_until_it_is_compacted(home):
    assert on_prompt(home) and on_file(home)
    assert on_prompt(home) == on_file(home) == on_file(home, "src/other.py") == ""
    assert on_file(home, session="s2") and on_file(home, agent_id="sub-1")

    home.run("config", "set", "brief.bytes", "300")
    home.hook(session_id="s1", source="resume")
    assert on_file(home) == ""
    home.hook(session_id="s1", source="compact")
    assert "schema is generated" in on_file(home)
    home.hook("compact", session_id="s1", hook_event_name="PreCompress")
    assert "schema is generated" in on_file(home)


def test_what_the_session_brief_showed_is_not_repeated_but_a_new_version_is(home):
    assert BEARING in home.session_brief(session_id="s1")
    assert on_prompt(home) == on_file(home) == ""
    with home.open() as memory:
        memory.notes.edit(memory.recall.search("pooling")[0].id, "Pooling works since 2.0")
    assert "Pooling works" in on_file(home)


def test_a_row_that_arrived_unindexed_is_served_and_a_forgotten_one_is_not(home):
    (failure,) = home.notes(kind="fail")
    home.plant("note.forget", {"targets": [failure.id]})
    home.plant("note", {"text": "Planted", "kind": "fail", "scope": "shared", "tier": "long", "paths": ["src/db.py"]})
    added = on_file(home)
    assert "Planted" in added
    assert "Pooling" not in added


def test_the_file_hook_is_bounded_and_says_what_it_left_out(home):
    with home.open() as memory:
        memory.exchange.import_notes({"text": f"Note {n} " + "word " * 500, "paths": ["big.py"]} for n in range(30))
    added = on_file(home, "big.py")
    assert len(added.encode()) < 2300
    assert f"up to {30 - added.count(chr(10) + '- ')} notes" in added


@pytest.mark.parametrize(
    "tool_input",
    [
        {"file_path": "src/db.py"},
        {"absolute_path": "src/../src/db.py"},
        {"command": "*** Begin Patch\n*** Update File: src/db.py\n@@\n-a\n+b\n*** End Patch"},
        {"command": "sed -n '1,40p' src/db.py | head"},
        {"command": ["bash", "-lc", 'cat "src/db.py"']},
    ],
)
def test_each_hosts_way_of_naming_a_file(home, tool_input):
    (home.cwd / "src").mkdir()
    (home.cwd / "src/db.py").touch()
    assert "Pooling broke" in on_file(home, tool_input=tool_input)


def test_a_file_of_another_repository_gets_that_projects_notes(home):
    other = home.repository("other", "https://example.com/you/other")
    home.add("Theirs", cwd=other, paths=["src/db.py"])
    added = on_file(home, other / "src/db.py")
    assert "Theirs" in added
    assert "Pooling" not in added


def test_cursor_and_gemini_get_their_own_forms(home):
    event = {"conversation_id": "c", "workspace_roots": [str(home.cwd)], "hook_event_name": "beforeSubmitPrompt"}
    answer = json.loads(home.run("hook", "prompt", stdin=json.dumps({**event, "prompt": PROMPT})).stdout)
    assert (answer["continue"], BEARING in answer["additional_context"]) == (True, True)
    answer = home.hook("file", hook_event_name="AfterTool", tool_input={"file_path": "src/db.py"})
    assert answer["hookSpecificOutput"]["hookEventName"] == "AfterTool"


@pytest.mark.parametrize("name", ["prompt", "file", "compact"])
@pytest.mark.parametrize("stdin", ["", "[]", "{", '{"prompt": 7, "tool_input": [1], "session_id": "../../x"}'])
def test_bad_input_is_silence_and_exit_0(home, name, stdin):
    result = home.run("hook", name, "--unknown", stdin=stdin)
    assert (result.stdout, result.stderr) == ("", "")


def test_amem_off_and_project_off_silence_every_hook_but_not_the_shell(home):
    def everything(**options):
        return [home.hook(**options), on_prompt(home, session="", **options), on_file(home, session="", **options)]

    assert not any(everything(env={"AMEM_OFF": "1"}))
    home.run("project", "off")
    assert not any(everything())
    assert home.json("project")["off"]
    assert home.json("search", "billing")
    other = home.repository("other", "https://example.com/you/other")
    home.add("Elsewhere", cwd=other)
    assert "Elsewhere" in home.session_brief(cwd=other)
    home.run("project", "on")
    assert all(everything())


@pytest.mark.parametrize("name", ["prompt", "file"])
def test_the_warm_paths_load_little_beyond_sqlite(home, name):
    event = {"cwd": str(home.cwd), "prompt": PROMPT, "tool_input": {"file_path": "src/db.py"}}
    loaded = packages(imported(home, "hook", name, stdin=json.dumps(event)))
    assert "sqlite3" in loaded
    assert loaded.isdisjoint({"click", "orjson", "dataclasses", "tomllib", "hashlib", "typing_extensions", "pathlib"})


def test_a_brief_that_gemini_puts_before_the_prompt_is_not_part_of_it(home):
    assert BEARING in on_prompt(home, f"<hook_context>{'unrelated words ' * 400}</hook_context>\n\n{PROMPT}")


@pytest.mark.parametrize(
    ("host", "compaction"),
    [("claude", {"type": "system", "subtype": "compact_boundary"}), ("codex", {"type": "compacted"})],
)
def test_an_agent_is_not_told_the_note_that_it_has_just_written(a, tmp_path, host, compaction):
    note_id = a.run("note", "add", "--path", "src/db.py", BEARING).stdout.strip()
    path = tmp_path / "session.jsonl"
    fields = {"transcript_path": str(path), "amem_host": host}

    def record(*rows):
        path.write_text("".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows))

    written = [{"command": f"amem note add '{BEARING}'"}, {"output": note_id}]
    record(*written)
    assert on_prompt(a, **fields) == on_file(a, **fields) == ""
    assert BEARING in on_file(a, agent_id="sub-1", **fields)

    record(*written, compaction)
    assert BEARING in on_prompt(a, **fields)
    record({"output": f"{note_id} {BEARING[:30]}…"})
    assert BEARING in on_prompt(a, session="s2", **fields)
