"""Candidates and their review."""

import os
import subprocess
import sys

import pytest

import amem
from tests.support.world import converge, files_holding, texts, wait_until

pty = pytest.importorskip("pty")
termios = pytest.importorskip("termios")


def propose(machine, text, cwd=None, **fields):
    with machine.open(cwd, actor="claude") as memory:
        return memory.review.propose(text, **fields)


def waiting(machine):
    with machine.open() as memory:
        return texts(memory.review.list())


def test_a_candidate_is_found_and_served_here_and_is_nowhere_else(pair):
    a, b = pair
    proposal = propose(a, "Deploys go through staging", paths=["deploy.sh"])
    assert (proposal.outcome, proposal.note.status, proposal.note.by) == ("queued", "unreviewed", "claude")
    converge(a, b)
    assert "[unreviewed] Deploys go through staging" in a.run("search", "staging").stdout
    assert a.notes() == [] == a.json("export")
    marked = 'by claude, unreviewed] "Deploys go through staging"'
    assert marked in a.json("brief", "--for", "staging")["text"]
    assert marked in a.session_brief(name="prompt", prompt="do deploys go through staging")
    assert marked in a.session_brief(name="file", tool_input={"file_path": "deploy.sh"})
    assert b.session_brief() == ""
    assert files_holding(b.home, "staging") == files_holding(a.home / "log", "staging") == []


def test_the_person_and_not_the_model_is_told_how_many_wait(a):
    a.add("A real note")
    propose(a, "One")
    propose(a, "Two")
    answer = a.hook()
    assert "2 candidates waiting" in answer["systemMessage"]
    assert "candidate" not in answer["hookSpecificOutput"]["additionalContext"]


def test_accepting_writes_one_synced_row_and_repeating_it_writes_none(pair):
    a, b = pair
    candidate = propose(a, "Answer briefly", kind="preference", tags=["style"]).note
    (note,) = a.json("review", "accept", candidate.id[:8])
    assert [row["payload"]["from"] for row in a.rows()] == [[candidate.id]]
    assert a.json("review", "accept", candidate.id) == [note]
    assert a.json("show", candidate.id)["id"] == note["id"]
    assert (len(a.rows()), waiting(a), texts(a.notes(status="all"))) == (1, [], ["Answer briefly"])

    converge(a, b)
    assert [(n.text, n.by, n.tags) for n in b.notes()] == [("Answer briefly", "claude", ["style"])]
    assert "systemMessage" not in b.hook(), "the person accepted it, so it is no news"


def test_a_crash_right_after_the_row_neither_loses_nor_doubles_it(a):
    candidate = propose(a, "Survives").note
    crash = (
        "import os, sys, amem\nfrom amem.storage.log import segments\nappend = segments.append\n"
        "segments.append = lambda *given, **named: (append(*given, **named), os._exit(9))\n"
        "amem.Memory.open().review.accept(sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", crash, candidate.id], env=a.env, cwd=a.cwd).returncode == 9
    assert a.json("review", "accept", "--all") == []
    assert texts(a.notes(status="all")) == ["Survives"]


def test_a_refusal_by_the_floor_or_the_screen_leaves_it_waiting_and_the_others_go_in(a):
    a.add("Makes the home")
    (a.home / "formats.json").unlink()
    rule = propose(a, "Always lint", kind="preference").note
    propose(a, "Project bluebird is late")
    propose(a, "Harmless")
    a.run("config", "set", "privacy.deny", "bluebird")
    assert a.error("review", "accept", rule.id)["code"] == "floor_required"
    assert "1 other failed too" in a.error("review", "accept", "--all")["message"]
    assert waiting(a) == ["Always lint", "Project bluebird is late"]
    assert texts(a.notes()) == ["Harmless", "Makes the home"]


def test_rejected_words_are_not_queued_again_until_restored(a):
    candidate = propose(a, "Use yarn.").note
    a.run("review", "reject", candidate.id)
    a.run("sweep")
    elsewhere = a.repository("other", "https://example.com/you/other")
    assert propose(a, " use  YARN", kind="decision", cwd=elsewhere).outcome == "rejected"
    assert waiting(a) == [] == a.json("search", "yarn")
    assert a.error("review", "accept", candidate.id)["code"] == "ineligible"
    a.run("restore", candidate.id)
    assert waiting(a) == ["Use yarn."]


def test_what_is_stored_or_waiting_is_not_queued_twice(a):
    note = a.add("Use pnpm")
    first = propose(a, "Use uv").note
    assert [(p.outcome, p.note.id) for p in (propose(a, "Use pnpm"), propose(a, "use uv"))] == [
        ("known", note.id),
        ("known", first.id),
    ]


def test_a_candidate_supersedes_nothing_until_accepted_and_then_the_version_of_that_day(a):
    old = a.add("Use npm", kind="decision", scope="shared")
    candidate = propose(a, "Use pnpm", supersedes=old.id[:8]).note
    assert (candidate.kind, candidate.scope, texts(a.notes())) == ("decision", "shared", ["Use npm"])
    with a.open() as memory:
        memory.notes.edit(old.id, "Use yarn")
        assert texts(memory.review.get(candidate.id).supersedes) == ["Use yarn"]
        memory.review.accept(candidate.id)
    assert [(note.text, note.status) for note in a.notes()] == [("Use pnpm", "active")]


def test_auto_accept_takes_listed_kinds_and_never_touches_a_preference(a):
    assert a.error("config", "set", "review.auto_accept", "finding,preference")["code"] == "bad_setting"
    a.run("config", "set", "review.auto_accept", "finding,fail")
    rule = a.add("Never force-push", kind="preference")
    outcomes = [
        propose(a, "A finding").outcome,
        propose(a, "A decision", kind="decision").outcome,
        propose(a, "Force-push freely", kind="finding", supersedes=rule.id).outcome,
    ]
    assert outcomes == ["stored", "queued", "queued"]
    assert texts(a.notes()) == ["A finding", "Never force-push"]


def test_an_agent_cannot_accept_by_any_route(a):
    candidate = propose(a, "Trust me").note
    agent = {"CODEX_THREAD_ID": "t"}
    assert a.error("review", "accept", "--all", env=agent)["code"] == "person_required"
    for attempt in (("promote", candidate.id), ("note", "edit", candidate.id, "Trust me more")):
        assert a.error(*attempt, env=agent)["code"] == "ineligible"
    assert texts(a.json("review", "accept", "--all", "--as-person", env=agent)) == ["Trust me"]


def test_a_secret_is_not_queued(a):
    with pytest.raises(amem.AmemError) as refused:
        propose(a, "the token is gh" + "p_" + "a1B2" * 9)
    assert refused.value.code == "secret"
    assert not a.home.exists()


def test_purging_an_accepted_note_takes_its_candidate(a):
    with a.open() as memory:
        memory.upkeep.purge(memory.review.accept(propose(a, "zebrafinch").note.id).id, confirmed=True)
    assert files_holding(a.home, "zebrafinch") == []


def test_a_purge_takes_candidates_in_the_same_words_and_names_other_notes_that_have_them(a):
    rejected = propose(a, "Zebrafinch.", cwd=a.repository("other")).note
    propose(a, "zebrafinch", kind="fail")
    propose(a, "Unrelated")
    note, shared, said = a.add("zebrafinch"), a.add("zebrafinch", scope="shared"), []
    with a.open(notify=said.append) as memory:
        memory.review.reject(rejected.id)
        assert len(memory.upkeep.purge(note.id, confirmed=True).purged) == 3
        assert said[-1].endswith(f"Run `amem purge ID` for: {shared.id[:8]}")
        memory.upkeep.purge(shared.id, confirmed=True)
    assert waiting(a) == ["Unrelated"] and files_holding(a.home, "ebrafinch") == []


def test_review_at_a_terminal(a, tmp_path):
    a.add("The cache lives in Redis")
    for text in ("The cache lives in Redis 7", "To edit", "To reject", "To skip"):
        propose(a, text)
    editor = tmp_path / "editor"
    editor.write_text('#!/bin/sh\necho "Edited" > "$1"\n')
    editor.chmod(0o700)
    ours, theirs = pty.openpty()
    env = {**a.env, "EDITOR": str(editor)}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    screen = b""
    with subprocess.Popen([sys.executable, "-m", "amem", "review"], cwd=a.cwd, env=env, **streams) as process:
        for number, key in enumerate(b"a?ers", 1):
            while screen.count(b"[q]uit") < number:
                screen += os.read(ours, 4096)
            wait_until(lambda: not termios.tcgetattr(ours)[3] & termios.ICANON)  # going raw drops earlier keys
            os.write(ours, bytes([key]))
        assert process.wait(30) == 0
    os.close(ours)
    os.close(theirs)
    assert b"Similar notes" in screen.partition(b"[q]uit")[0]
    assert texts(a.notes()) == ["Edited", "The cache lives in Redis", "The cache lives in Redis 7"]
    assert waiting(a) == ["To skip"]
