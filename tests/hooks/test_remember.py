"""A prompt that starts with "remember:", and the cue for other prompts that look lasting."""

import pytest

from amem.base.locks import Lock
from tests.support.world import files_holding

SECRET = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
CLAUDE_HOOK = {"CLAUDECODE": "1", "CLAUDE_CODE_CHILD_SESSION": "1", "CLAUDE_PROJECT_DIR": "/app"}


def send(machine, prompt, **fields):
    """What the model is told, and what the user is."""
    answer = machine.hook("prompt", hook_event_name="UserPromptSubmit", prompt=prompt, session_id="s1", **fields)
    return answer.get("hookSpecificOutput", {}).get("additionalContext", ""), answer.get("systemMessage", "")


def test_a_rule_is_stored_once_as_the_users_preference_in_a_new_home(a):
    to_model, to_user = send(a, "Remember: always use uv, never pip", env=CLAUDE_HOOK)
    (note,) = a.notes()
    assert (note.text, note.kind, note.by, note.scope) == (
        "always use uv, never pip",
        "preference",
        "person",
        "project",
    )
    assert note.id[:8] in to_user and note.id[:8] in to_model and "\n" not in to_model
    learned = a.rows()[-1]["payload"]["learned"]
    assert (learned["how"], learned["session"]) == ("remember", "s1")
    assert f"Already remembered as preference {note.id[:8]}" in send(a, "remember:always use uv, never pip")[1]
    assert len(a.notes()) == 1
    assert "always use uv" in a.session_brief(session_id="s2")


def test_a_fact_is_a_note_and_is_shared_outside_a_repository(a):
    send(
        a,
        "<ide_opened_file>a.py</ide_opened_file> remember：staging is on port 8443 <private>pin 7391",
        cwd=a.user_home,
    )
    (note,) = a.notes()
    assert (note.text, note.kind, note.scope) == ("staging is on port 8443", "finding", "shared")
    assert not files_holding(a.home, "pin 7391")


@pytest.mark.parametrize(
    ("prompt", "fields"),
    [
        ("Remember when we moved the cache?", {}),
        ("fix it, and remember: use uv", {}),
        ("<task-notification>remember: use uv</task-notification>", {}),
        ("remember: use uv", {"source": "loop_wakeup"}),
        ("remember: use uv", {"agent_id": "sub"}),
        ("remember: use uv", {"env": {"AMEM_EXECUTOR": "1"}}),
        ("remember: use uv", {"env": {"AMEM_OFF": "1"}}),
        ("remember: use uv", {"env": {**CLAUDE_HOOK, "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS": "1"}}),
        ("remember: use uv", {"env": {**CLAUDE_HOOK, "GEMINI_CLI": "1"}}),
        ("remember: use uv", {"env": CLAUDE_HOOK, "turn_id": "codex"}),
        ("remember: use uv", {"env": {"CODEX_THREAD_ID": "outer"}, "turn_id": "codex"}),
    ],
)
def test_other_prompts_store_nothing(a, prompt, fields):
    assert send(a, prompt, **fields) == ("", "")
    assert not a.home.exists()


def test_the_user_hears_why_it_was_not_stored(a):
    assert "Nothing follows" in send(a, "remember:  ")[1]
    told = send(a, f"remember: the token is {SECRET}")
    assert "secret" in told[1] and SECRET not in "".join(told)
    assert not a.home.exists()
    a.run("project", "off")
    assert "amem project on" in send(a, "remember: use uv")[1]
    a.run("project", "on")
    with Lock(str(a.home / "locks" / "write"), wait=5):
        assert "Send it again" in send(a, "remember: use uv")[1]
    assert a.notes() == []


def test_the_cue_is_one_line_for_the_users_lasting_prompts_with_learning_on(a):
    lasting = "No, we don’t use mocks here. From now on test against SQLite."
    a.add("Unrelated")
    assert send(a, lasting) == ("", "")
    with a.open() as memory:
        memory.learning.on()
    cue, to_user = send(a, lasting)
    assert "amem_remember" in cue and "amem note add" in cue and "\n" not in cue and not to_user
    assert send(a, lasting, agent_id="sub") == send(a, lasting, env={"AMEM_EXECUTOR": "1"}) == ("", "")
    assert send(a, "the squash on GitHub keeps trailers") == (cue, "")
    for ordinary in (
        "is it always so slow?",
        "no thanks",
        "run the tests and push",
        "why is this?\n```\nalways fails\n```",
        "see\n> never do it",
    ):
        assert send(a, ordinary) == ("", ""), ordinary
    a.run("project", "off")
    assert send(a, lasting) == ("", "")


def test_the_user_hears_of_a_rule_that_conflicts(a):
    old = a.add("Always use uv, never pip", kind="preference").id[:8]
    told = a.hook("prompt", prompt="remember: Use pip, not uv")["systemMessage"]
    assert f"Seems to conflict with {old}" in told and f"--supersedes {old}" in told
