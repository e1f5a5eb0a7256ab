"""What `amem` alone says of the last seven days."""

import json
import os
import time

from tests.learning.test_failures import NO_YAML, UV, answer, learned
from tests.support.lessons import PROJECT, teach
from tests.support.mcp_client import connected
from tests.support.world import DAY, converge


def week(machine):
    return machine.json()["week"]


def test_it_counts_what_the_hooks_gave_and_keeps_no_words(a):
    learned(a, UV, UV)
    a.add("Répondez en français", kind="preference")
    briefs = [a.session_brief(session_id=session) for session in ("one", "two")]
    answers = [answer(a, error, session_id="two") for error in (NO_YAML, NO_YAML.replace("yaml", "toml"), None)]
    given = "".join([*briefs, *answers])
    servings = given.count("français") + given.count("uv run pytest")
    assert week(a) == {
        "learning": True, "learned": 1, "learned_elsewhere": 0, "sessions": 2, "notes_served": 2, "servings": servings,
        "failures": 2, "failures_answered": 1, "hook_bytes": len(given.encode()), "mcp_bytes": 0, "mcp_calls": 0,
    }  # fmt: skip
    shown = a.run().stdout
    assert "2 met, 1 answered with a note" in shown and "from hooks in 2 sessions" in shown
    kept = "".join(path.read_text() for path in a.home.glob("usage/*"))
    assert not any(word in kept for word in ("français", "yaml", PROJECT))
    a.run("project", "off")
    answer(a)
    assert week(a)["failures"] == 2


def test_it_counts_mcp_results_and_errors(a):
    a.add("Use pnpm"), a.add("Invoices have no gaps")
    with connected(a) as agent:
        results = [agent.raw("search", query="pnpm"), agent.raw("show", id="ffffffff")]
    counted = week(a)
    assert (counted["mcp_calls"], counted["notes_served"], counted["hook_bytes"]) == (2, 1, 0)
    assert counted["mcp_bytes"] == sum(len(result.content[0].text.encode()) for result in results)


def test_another_machine_shares_what_it_learned_but_not_its_counts(pair):
    a, b = pair
    a.run("learn", "on", "--auto", "--as-person")
    teach(a)
    assert a.session_brief(session_id="one")
    converge(a, b)
    assert "1 note, 1 of them on other machines" in b.run().stdout and not week(b)["hook_bytes"]


def test_old_and_damaged_lines_do_not_count_and_old_days_are_swept(a):
    a.add("Use pnpm")
    size, now = len(a.session_brief()), int(time.time())
    [today] = a.home.glob("usage/*")
    with today.open("ab") as file:
        file.write(f"\n{now - 8 * DAY} hook 500\n{now} hook 9 abc\n{now} ho".encode() + b"\xff\0")
    size += len(a.session_brief())
    (old := today.with_name("2020-01-01")).write_text(f"\n{now - 9 * DAY} hook 500")
    os.utime(old, (now - 9 * DAY,) * 2)
    assert week(a)["hook_bytes"] == size
    a.run("sweep")
    assert today.exists() and not old.exists()


def test_a_count_that_cannot_be_written_costs_the_agent_nothing(a):
    a.add("Use pnpm")
    (a.home / "usage").write_text("in the way")
    result = a.run("hook", "session-start", stdin=json.dumps({"cwd": str(a.cwd)}))
    assert "Use pnpm" in result.stdout and not result.stderr and not week(a)["hook_bytes"]


def test_the_first_screen_names_the_next_step_until_a_hook_has_run(a):
    assert a.run().stdout.startswith("Start with `amem setup`")
    a.run("setup", "claude", "--apply")
    assert a.run().stdout.startswith("Memory is empty")
    a.add("Use pnpm")
    assert a.run().stdout.startswith("amem has seen no hook run")
    a.hook("stop", session_id="one", hook_event_name="Stop")
    assert "0 bytes from hooks in 1 session" in a.run().stdout
