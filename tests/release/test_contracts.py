"""contracts/ is current, and what amem really prints and stores is what it describes."""

import json
import pkgutil
import shutil
import time
from importlib import import_module

import pytest
from jsonschema import Draft202012Validator

from amem.catalog import CATALOG
from amem.cli import main
from amem.storage.log import payload_check
from scripts import generate
from tests import stories
from tests.support.contracts import contract, validate
from tests.support.world import converge

ROW_TYPES = [row_type for projection in CATALOG.all() for row_type in projection.types]
ENVELOPE = {"id": "0" * 32, "at": "2026-01-01T00:00:00Z", "clock": 1, "writer": "w", "by": "person", "nonce": "n"}
VALUES = [None, True, 0, 1, 1.5, "", "text", "finding", "shared", "long", [], ["a"], [1], [["a"]], {}, {"a": "b"}]


def test_generated_files_are_current():
    assert list(generate.changes()) == [], "Run .venv/bin/python scripts/generate.py"


def test_changed_missing_and_leftover_files_are_stale(tmp_path):
    for folder in ("contracts", "docs"):
        shutil.copytree(generate.ROOT / folder, tmp_path / folder)
    (tmp_path / "contracts/row.schema.json").rename(tmp_path / "contracts/gone.schema.json")
    (tmp_path / "docs/cli.md").write_text("old")
    stale = generate.changes(tmp_path)
    assert stale["contracts/gone.schema.json"] is None
    assert stale["contracts/row.schema.json"] and stale["docs/cli.md"]


def test_every_command_that_runs_has_a_contract():
    without = [words for words, c in generate.commands().items() if c.callback and not generate.output_type(c)]
    # These speak a host's format, or print a line now and then until they end.
    assert sorted(without) == [
        ("focus", "watch"),
        ("hook",),
        ("mcp",),
        ("replay",),
        ("serve",),
    ]


@pytest.fixture
def shell(a, monkeypatch, capfd):
    """Runs a command on machine A in this process, and validates what it prints."""
    for name, value in a.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(a.cwd)

    def run(command, *arguments, code=0):
        with pytest.raises(SystemExit) as ended:
            main.run(["--json", *command.split(), *map(str, arguments)])
        out, err = capfd.readouterr()
        assert (ended.value.code or 0) == code, err
        if code:
            validate("error", json.loads(err))
        if code and not out:
            return None
        printed = json.loads(out)
        assert printed != [], "an empty list would match any schema of a list"
        validate(f"cli/{command.replace(' ', '-')}", printed)
        run.covered.add(tuple(command.split()))
        return printed

    run.covered = set()
    return run


def test_real_output_and_files_match_their_contracts(a, b, remote, shell, tmp_path):
    shell("note add", "--kind", "preference", "--scope", "shared", "Answer in Korean")
    note = shell("note add", "Use WAL", "--title", "Journal", "--path", "db.py", "--tag", "db", "--ref", "abc")
    shell("promote", shell("note add", "--tier", "short", "A passing thought")["id"])
    moved = shell("note move", shell("note add", "Moves out")["id"], "--scope", "shared")
    shell("forget", moved["id"])
    shell("restore", moved["id"])
    lines = tmp_path / "notes.jsonl"
    lines.write_text(json.dumps({"text": "Old", "at": time.time() - 1e8, "session": "s"}) + "\nnot JSON\n")
    assert shell("import", lines, code=1)["errors"]
    shell("decay", "--apply")
    for wording in ("Clear the cache", "Always clear the cache."):
        shell("note add", wording)
    assert shell("consolidate", "--apply")

    shell("sync init", remote)
    shell("sync")
    b.sync(remote)
    mine = shell("note edit", note["id"], "Use WAL everywhere")
    with b.open() as memory:
        memory.notes.edit(note["id"], "Never use WAL")
    converge(a, b)
    shell("resolve", mine["id"])
    (a.cwd / "pay.py").write_text("cents = 100\n")
    anchored = shell("note add", "Amounts are in cents", "--path", "pay.py:1-1")["id"]
    (a.cwd / "pay.py").write_text("cents = 1000\n")
    shell("stale")
    shell("confirm", anchored)
    shell("dispute", anchored, "They are in mills")
    shell("explain", anchored)

    with a.open(actor="claude") as memory:
        proposed = [memory.review.propose(text).note.id for text in ("Use WAL for tests", "Wrong", "Undecided")]
    assert shell("review")[0]["similar"]
    shell("review list")
    shell("review accept", proposed[0])
    shell("review reject", proposed[1])
    shell("autonomy level", "careful")
    question = ("Which library parses dates?", "--option", "dateutil", "--option", "arrow")
    checkpoint = shell("ask", *question, "--recommend", "arrow", "--cost", "1.5")["id"]
    shell("autonomy level", "standard")
    shell("autonomy reserve", "tech", "--path", "src")
    shell("autonomy allow", "tech", "--project")
    shell("autonomy cap", "daily", "10")
    shell("autonomy")
    shell("decisions", "--new")
    shell("answer", shell("decide", "Which name?", "--choice", "parse", "--for-person")["id"], "--say", "Neither")
    shell("note add", "Dates are parsed by arrow", "--because", checkpoint)
    follower = shell("task add", "Move to arrow", "--because", checkpoint)["id"]
    shell("change", checkpoint, "--apply", shell("change", checkpoint, "--choice", "dateutil")["preview"])
    shell("show", shell("search", "dates")[-1]["id"])
    shell("undo", checkpoint)
    shell("task cancel", follower)
    task = shell("task add", "Write it", "--path", "src", "--accept", "git --version")["id"]
    later = shell("task add", "Ship it", "--after", task)["id"]
    shell("task approve", task)
    shell("task release", task, "--token", shell("task claim")["token"])
    shell("task claim", task)
    shell("task override", task, "--why", "It hung")
    token = shell("task claim", task)["token"]
    shell("task claim", later, code=1)
    shell("task renew", task, "--token", token)
    shell("task done", task, "--token", token, "--result", "Written")
    foreign = a.plant("task", {"title": "From another machine"})
    shell("task done", foreign, "--token", shell("task claim", foreign, "--take")["token"])
    shell("task accept", foreign)
    shell("task")
    shell("task list")
    shell("task show", task)
    shell("task cancel", later)
    shell("setup", "codex", "--apply")
    shell("handoff", "WAL is on; the backup script is next")
    shell("playbook", "--write", "AGENTS.md")
    (tmp_path / "POLICY.md").write_text("## Muted topics\n- ads.*\n## Quiet hours\n- 23:00-08:00\n- except family\n")
    shell("policy import", tmp_path / "POLICY.md")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VISUAL", "true")
        shell("policy edit")
    shell("policy")
    shell("scene", "meeting", "--for", "1h")
    shell("shadow", "on")
    event = shell("push", "The deploy failed", "--topic", "ci", "--detail", "Exit 1", "--key", "k")["id"]
    shell("feedback", event, "acted")
    shell("feedback", event, "acted", "--undo")
    shell("why", event)
    shell("show", event)
    shell("pins add", "ci")
    shell("pins add", "prod.*")
    shell("pins remove", "ci")
    shell("pins")
    assert shell("digest")["topics"]
    case = {"seq": 1, "event": {"summary": "The deploy failed"}, "time": "12:00"}
    validate("replay-case", case)
    (tmp_path / "cases.jsonl").write_text(json.dumps({"type": "case", **case}))
    shell("replay", tmp_path / "cases.jsonl")
    (a.cwd / "Makefile").write_text("test:\n")
    assert shell("scan", "--apply")["changes"]
    shell("note add", "--kind", "fail", "make test hangs", "--path", "Makefile")
    assert shell("health")["areas"]
    shell("project off")
    shell("project on")
    shell("project link", "https://example.com/you/other.git")
    shell("project")
    shell("project unlink", "https://example.com/you/other.git")
    shell("config set", "privacy.deny", "bluebird")
    shell("config get", "brief.bytes")
    shell("config unset", "privacy.deny")
    shell("formats raise", "home", "0.2.0")
    shell("search", "wal")
    shell("config set", "capture.transcripts", "true")
    transcript = tmp_path / "transcript.jsonl"
    transcript.write_text(json.dumps({"type": "user", "sessionId": "s", "message": {"content": "Why WAL?"}}))
    with a.open() as memory:
        memory.history.import_path(transcript)
    shell("show", shell("search", "--history", "wal")[0]["id"])
    shell("show", note["id"])
    for command in ("list", "brief", "status", "sync status", "config", "config list", "formats", "reindex"):
        shell(command)
    for line in shell("export"):
        validate("line", line)
    shell("sync off")
    shell("show", "ffffffff", code=1)
    shell("list", "--no-such-flag", code=2)

    doomed = shell("note edit", shell("note add", "Purge me")["id"], "Purge me too")
    shell("purge", doomed["id"], "--yes")
    shell("sweep")
    (a.home / "formats.json").chmod(0o644)
    assert shell("doctor", "--fix")["findings"]
    for story in pkgutil.iter_modules(stories.__path__):
        import_module(f"{stories.__name__}.{story.name}").tell(a, shell, tmp_path)
    shell("brief")
    a.hook(env={"CLAUDECODE": "1"})

    declared = {words for words, command in generate.commands().items() if generate.output_type(command)}
    assert declared - shell.covered == {("demo",)}, "Run each new command in tests/stories. test_demo.py has the demo."
    others = [*a.home.glob("local/**/*.jsonl"), *a.home.glob("spaces/**/*.jsonl")]
    rows = [*a.rows(), *(json.loads(line) for path in others for line in path.read_bytes().splitlines())]
    assert {row["op"] for row in rows} == {"stub", *(row_type.op for row_type in ROW_TYPES)}
    for row in rows:
        validate("stub" if row["op"] == "stub" else "row", row)
    validate("formats", json.loads((a.home / "formats.json").read_text()))
    for name in ("brief-curated", "brief-preferences"):
        sidecars = list(a.home.glob(f"briefs/*/{name}.json"))
        assert sidecars
        for path in sidecars:
            validate(name, json.loads(path.read_text()))


@pytest.mark.parametrize("row_type", ROW_TYPES, ids=lambda row_type: row_type.op)
def test_the_fast_checker_agrees_with_the_schema(row_type):
    schema, holds = generate.schema_of(row_type.payload), payload_check.checker(row_type.payload)
    row_validator, payload_validator = Draft202012Validator(contract("row")), Draft202012Validator(schema)

    def example(field):
        validator = payload_validator.evolve(schema=field)
        return next(value for value in (*field.get("enum", ()), *VALUES) if validator.is_valid(value))

    good = {name: example(schema["properties"][name]) for name in schema["required"]}
    payloads = [
        *VALUES,
        *({name: value for name, value in good.items() if name != dropped} for dropped in good),
        *({**good, name: value} for name in (*schema["properties"], "later_field") for value in VALUES),
    ]
    assert holds(good)
    for payload in payloads:
        assert holds(payload) == row_validator.is_valid({**ENVELOPE, "op": row_type.op, "payload": payload}), payload


def test_a_row_of_a_later_op_is_valid_but_a_broken_envelope_is_not():
    validator = Draft202012Validator(contract("row"))
    row = {**ENVELOPE, "op": "later.op", "payload": {"anything": 1}}
    assert validator.is_valid(row)
    assert not validator.is_valid({**row, "id": "short"})
    assert not validator.is_valid({**row, "clock": "1"})
