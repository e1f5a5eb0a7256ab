"""Learning asks nothing of the user, and says so when it cannot work."""

import json

from amem.learning import lessons
from amem.learning.session import Prompt, Session


def test_only_a_learned_preference_is_counted_as_waiting_at_session_start(a):
    a.run("learn", "on")
    said = Prompt("p1", 1_790_000_000, str(a.cwd), "main", "words")
    for kind, text, message in (
        ("finding", "Staging is shared", ""),
        ("preference", "Use tabs", "1 candidate waiting"),
    ):
        with a.open() as memory:
            assert lessons.keep(
                memory._store, Session("s", "claude", ""), lessons.Lesson("model", text, kind, text, "words", [said])
            )
        told = a.hook().get("systemMessage", "")
        assert message in told and bool(told) == bool(message)


def test_doctor_names_a_host_that_lacks_the_hooks_for_learning(a):
    a.run("setup", "claude", "--apply")
    file = a.user_home / ".claude/settings.json"
    settings = json.loads(file.read_text())
    del settings["hooks"]["Stop"]
    file.write_text(json.dumps(settings))
    assert "Stop" not in a.run("doctor", code=None).stdout
    a.run("learn", "on")
    assert "there is no Stop hook" in a.run("doctor", code=None).stdout
