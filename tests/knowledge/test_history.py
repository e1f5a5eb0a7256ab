import dataclasses
import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from amem import AmemError, Hit
from amem.base import jobs
from amem.base.home import Home
from amem.base.privacy import agent_frame
from amem.base.privacy.screen import Screen
from amem.knowledge.history.model import Turn
from amem.knowledge.history.transcripts import is_transcript
from tests.support.transcripts import capture, claude, codex, jsonl, write
from tests.support.world import DAY, converge, files_holding, texts, wait_until

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def history(memory):
    memory.config.set("capture.transcripts", "true")
    return memory.history


def kept(machine):
    lines = [line for path in sorted(machine.home.glob("local/*.jsonl")) for line in path.read_bytes().splitlines()]
    return [(row["by"], row["payload"]["text"]) for row in map(json.loads, lines) if row["op"] == "history.turn"]


def test_import_is_refused_with_the_command_that_turns_capture_on(a, memory):
    path = write(a, claude("user", "Why redis?", a.cwd))
    with pytest.raises(AmemError) as raised:
        memory.history.import_path(path)
    assert raised.value.code == "capture_off" and not a.home.exists()
    a.run(*raised.value.hint.split("`")[1].split()[1:])
    assert memory.history.import_path(path, dry_run=True).turns == 1 and kept(a) == []
    assert memory.history.import_path(path).turns == 1


def test_only_what_was_said_is_kept_from_claude_code(a, history):
    def text(words):
        return {"type": "text", "text": words}

    path = write(
        a,
        {"type": "summary", "summary": "noise"},
        claude("user", [text("<system-reminder>noise</system-reminder>"), text("Why redis?")], a.cwd),
        claude(
            "assistant", [{"type": "thinking", "thinking": "noise"}, text("For locks."), {"type": "tool_use"}], a.cwd
        ),
        claude("user", [{"type": "tool_result", "content": [text("noise")]}], a.cwd),
        *(claude("user", "noise", a.cwd, **{flag: True}) for flag in ("isMeta", "isCompactSummary", "isSidechain")),
        claude("user", "<local-command-stdout>noise</local-command-stdout>", a.cwd),
        claude("user", "<command-name>/clear</command-name><command-args></command-args>", a.cwd),
        claude("user", "<command-name>/fix</command-name>\n<command-args>the lock</command-args>", a.cwd),
        claude("user", "[Request interrupted by user]", a.cwd),
        claude("user", agent_frame.framed("- noise\n") + "\nWhat is a <system-reminder> tag? \ud83d", a.cwd),
        claude("user", 7, a.cwd),
    )
    history.import_path(path)
    assert kept(a) == [
        ("person", "Why redis?"),
        ("claude", "For locks."),
        ("person", "/fix the lock"),
        ("person", "What is a <system-reminder> tag? ?"),
    ]


def codex_session(cwd):
    def item(kind, block, text):
        return codex(
            "event_msg", type="item_completed", item={"type": kind, "content": [{"type": block, "text": text}]}
        )

    return [
        codex("session_meta", id="codex-1", cwd=str(cwd)),
        codex("response_item", type="message", role="user", content=[{"type": "input_text", "text": "noise"}]),
        codex("event_msg", type="user_message", message="yes"),
        codex("event_msg", type="agent_reasoning", text="noise"),
        codex("event_msg", type="agent_message", message="Đ → 日本語"),
        item("UserMessage", "text", "yes"),
        item("Reasoning", "text", "noise"),
        item("AgentMessage", "Text", "Dropped redis."),
    ]


SAVED_AS = {
    "zstd": lambda text: zstd.compress(text.encode()),
    "bom-crlf": lambda text: text.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no-last-line-end": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_codex_gives_the_same_turns_however_the_file_is_saved(a, history, saved_as):
    records = codex_session(a.cwd)
    path = a.user_home / "rollout.jsonl.zst"
    path.write_bytes(SAVED_AS[saved_as](jsonl(*records)))
    assert is_transcript(path)
    assert dataclasses.astuple(history.import_path(path)) == (4, 0, [])
    assert kept(a) == [("person", "yes"), ("codex", "Đ → 日本語"), ("person", "yes"), ("codex", "Dropped redis.")]
    assert history.import_path(path).turns == history.import_path(write(a, *records)).turns == 0
    [turn] = history.search("redis")
    assert (turn.session, turn.project) == ("codex-1", "example.com/you/app")


def test_a_growing_file_is_read_on_and_nothing_is_doubled(a, history):
    whole, path = jsonl(*codex_session(a.cwd)).encode(), a.user_home / "rollout.jsonl"
    for size in (*range(whole.index(b"\n"), len(whole), 37), len(whole) - 1, len(whole)):
        path.write_bytes(whole[:size])
        assert history.import_path(path).problems == []
    assert len(kept(a)) == 4
    assert dataclasses.astuple(history.import_path(path)) == (0, 0, [])
    shutil.rmtree(a.home / "sessions")
    assert dataclasses.astuple(history.import_path(path)) == (0, 4, [])
    shutil.rmtree(a.home / "local")
    assert history.import_path(path).turns == 4
    path.write_text(jsonl(*(claude("user", f"Rewritten {number}", a.cwd) for number in range(9))))
    assert history.import_path(path).turns == 9


def test_imports_side_by_side_and_resumed_sessions_double_nothing(a, history):
    records = [claude("user", f"Turn {number}", a.cwd) for number in range(50)]
    write(a, *records)
    folder = write(a, *({**record, "sessionId": "resumed"} for record in records), name="resumed.jsonl").parent

    def run(_):
        with a.open() as memory:
            return memory.history.import_path(folder).turns

    assert history.import_path(folder, dry_run=True).turns == 50
    with ThreadPoolExecutor(3) as pool:
        assert sum(pool.map(run, range(3))) == len(kept(a)) == 50


def test_damage_is_named_and_costs_only_itself(a, history):
    path = write(a, claude("user", "Before", a.cwd), name="deep/one.jsonl")
    path.write_text(path.read_text() + "{broken\n" + jsonl(claude("user", "After", a.cwd)))
    notes = write(a, {"text": "A note", "type": "user"}, name="notes.jsonl")
    notes.with_name("cut.jsonl.zst").write_bytes(zstd.compress(path.read_bytes())[:-20])
    assert is_transcript(notes.parent) and not is_transcript(notes) and not is_transcript(a.cwd)
    report = history.import_path(notes.parent)
    assert report.turns == 2
    assert "cut.jsonl.zst cannot be read" in report.problems[0] and "line 2" in report.problems[1]
    for bad, code in ((notes, "not_a_transcript"), ("missing.jsonl", "unreadable")):
        with pytest.raises(AmemError) as raised:
            history.import_path(bad)
        assert raised.value.code == code


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        (f"use {TOKEN} now", "use [redacted] now"),
        ("password=hunter2x9q, so type hunter2x9q", "password=[redacted], so type [redacted]"),
        ("postgres://app:s3cr3t@db/x", "postgres://app:[redacted]@db/x"),
        ("a <private>b</private>c <private>never closed", "a c "),
        ("ﬁx Straße: ＢlueBird, bluebirds, CAFE\u0301\nNoir!", "ﬁx Straße: [redacted], bluebirds, [redacted]!"),
        ("rotate the password monthly", "rotate the password monthly"),
    ],
)
def test_redaction(said, stored):
    screen = Screen(["bluebird", "café noir"])
    assert screen.redact(said) == stored
    assert screen.secret_kind({"text": stored}) is None


def test_turns_are_redacted_and_stay_on_this_machine(pair, remote):
    a, b = pair
    capture(a, f"The zebra key is {TOKEN}")
    a.add("A note to sync")
    converge(a, b)
    assert kept(a) == [("person", "The zebra key is [redacted]")]
    assert not files_holding(a.home, TOKEN) and not files_holding(b.home, "zebra")
    assert "zebra" not in a.git("log", "--all", "-p", cwd=remote) + a.session_brief() + a.run("export").stdout
    assert a.json("search", "zebra") == []


def test_off_is_judged_by_where_the_turn_was_said(a, memory, history):
    other = a.repository("other", "https://example.com/you/other")
    path = write(a, claude("user", "redis here", a.cwd), claude("user", "redis there", other))
    with a.open(env={**a.env, "AMEM_OFF": "1"}) as silenced:
        assert silenced.history.import_path(path).turns == 0
    memory.projects.switch(on=False)
    assert dataclasses.astuple(history.import_path(path)) == (1, 1, [])
    assert history.search("redis") == []
    assert texts(history.search("redis", all_projects=True)) == ["redis there"]


def test_swept_turns_do_not_come_back(a, memory, history):
    path = write(a, *(claude("user", f"redis aged{days}", a.cwd, days_ago=days) for days in (100, 80, 1)))
    assert dataclasses.astuple(history.import_path(path)) == (2, 1, [])
    assert texts(history.search("redis", since="7d")) == ["redis aged1"]
    a.skew = 20 * DAY
    assert texts(history.search("redis")) == ["redis aged1"]
    assert memory.upkeep.sweep().rows == 1
    shutil.rmtree(a.home / "sessions")
    assert history.import_path(path).turns == 0
    assert not files_holding(a.home / "local", "aged80")
    memory.config.set("capture.keep_days", "365")
    assert history.import_path(path).turns == 2


def test_purge_erases_a_turn_or_those_that_quote_a_note_for_good(pair):
    a, b = pair
    note = a.add("The vault code is zebra nine.")
    capture(a, "Note that the vault  code is ZEBRA nine, please", "A quokka slipped in", "Some feedback")
    assert "1 captured turn" in a.error("purge", note.id)["message"]
    with a.open() as memory:
        memory.upkeep.purge(note.id, confirmed=True)
        memory.upkeep.purge(memory.notes.add("db").id, confirmed=True)
        memory.upkeep.purge(memory.history.search("quokka")[0].id[:8], confirmed=True)
        shutil.rmtree(a.home / "sessions")
        assert memory.history.import_path(a.user_home / "transcripts").turns == 0
    converge(a, b)
    assert kept(a) == [("person", "Some feedback")]
    assert [word for word in ("zebra", "ZEBRA", "quokka") if files_holding(a.home, word)] == []
    with a.open() as memory:
        assert memory.upkeep.doctor().ok


def test_search_shows_the_session_the_date_and_the_passage(a):
    assert "capture.transcripts" in a.run("search", "--history", "redis").stderr
    capture(
        a, "Filler words. " * 200 + "We dropped redis \x1b[31m for latency. " + "More filler. " * 200, "请先备份数据库"
    )
    [turn] = a.json("search", "--history", 'why did we drop "redis" AND (')
    assert "dropped redis" in turn["snippet"] and len(turn["snippet"]) < 310
    printed = a.run("search", "--history", "redis").stdout
    assert "claude-1" in printed and turn["at"][:10] in printed and "\x1b" not in printed
    assert a.run("show", turn["id"][:8]).stdout.count("Filler") == 200
    assert a.error("search", "--history", "--kind", "fail", "redis", code=2)["code"] == "usage"
    with a.open() as memory:
        assert texts(memory.history.search("备份")) == ["请先备份数据库"]
        assert memory.history.search("?!") == []


def test_a_turn_has_every_key_of_a_hit():
    assert {field.name for field in dataclasses.fields(Hit)} <= {field.name for field in dataclasses.fields(Turn)}


def wait_for_job(machine, job):
    home = Home(str(machine.home))
    lock = jobs.worker_lock(home, job)
    wait_until(lambda: not (machine.home / "locks" / f"{job}.wanted").exists() and lock.acquire())
    lock.release()


def test_session_end_leaves_capture_and_sync_to_detached_jobs(pair):
    a, b = pair
    path = write(a, claude("user", "Why redis?", a.cwd))
    a.add("Not yet synced")

    def end(transcript=str(path), **env):
        assert a.hook("session-end", hook_event_name="SessionEnd", transcript_path=transcript, env=env) == {}

    end()
    with a.open() as memory:
        memory.config.set("capture.transcripts", "true")
    end(AMEM_OFF="1")
    end(transcript=None)
    assert not (a.home / "to-capture").exists()
    with a.open() as memory, memory._store.writing():  # the hook returns although the job has to wait
        end(AMEM_NO_AUTO_SYNC="0")
        assert kept(a) == []
    for job in ("capture", "sync"):
        wait_for_job(a, job)
    assert kept(a) == [("person", "Why redis?")]
    assert list((a.home / "to-capture").iterdir()) == []
    b.sync()
    assert texts(b.notes()) == ["Not yet synced"]
    (a.home / "config.toml").write_text("[broken")
    end()
