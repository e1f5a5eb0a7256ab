"""A note on a whole file is stale when what it speaks of has changed, whatever else happens to the file."""

import json
import shutil

import pytest

from amem.errors import AmemError
from amem.knowledge.notes import staleness
from scripts import previous_release

PYTHON = '''\
"""Payments."""
import os
import redis

MAX_RETRIES = 3
TIMEOUT_MS = 30_000
POOL = Pool(size=10, spare=4)
WORKERS = 3
FINAL_STATES = ("paid", "refunded")


class Ledger:
    currency: str


def fee(amount):
    return round(amount * 0.03)


def charge(card, amount, verify=True):
    if amount < 0:
        raise ValueError("The amount must not be negative")
    return gateway.send(card, amount, currency="EUR")


def refund(payment):
    if payment.settled:
        raise ValueError("Too late")
    return ledger.reverse(payment.entry)
'''
GO = """\
package pay

const maxBatch = 500

var docs = "https://example.com/docs" // see retryLimit

func (s *Store) Flush(ctx context.Context) error {
\ts.mu.Lock()
\tdefer s.mu.Unlock()
\treturn s.db.WriteAll(ctx, s.pending)
}
"""
TYPESCRIPT = """\
import { a } from "./a";
export const options = { retries: 5, mode: 'strict', cache: false };
export class Api {
  async loadUser(id) {
    return fetch(`/api/v2/users/${id}`, { credentials: "include" });
  }
}
"""
YAML = """\
staging:
  timeout: 30
  debug: true
production:
  timeout: 30
  debug: false
  log_level: warning
  image: postgres:15.4
steps:
- run: pnpm install --frozen-lockfile
"""
TOML = '[project]\nrequires-python = ">=3.11"\n\n[tool.ruff]\nline-length = 120\n\n[tool.black]\nline-length = 120\n'
MARKDOWN = (
    "# Releases\n\nReleases are cut on Tuesdays from the main\nbranch. Anyone may ask for one.\n\n- Run `make dist`.\n"
)
FILES = {"py": PYTHON, "go": GO, "ts": TYPESCRIPT, "yml": YAML, "toml": TOML, "md": MARKDOWN}

# The kind of file, the note, an edit of the file, and a part of the reason.
FALSIFIED = [
    ("py", "MAX_RETRIES bounds the attempts", "MAX_RETRIES", "ATTEMPTS", "`MAX_RETRIES`"),
    ("py", "MAX_RETRIES is 3", "MAX_RETRIES = 3", "MAX_RETRIES = 5", "`3` with “MAX_RETRIES”"),
    ("py", "We retry three times", "MAX_RETRIES = 3", "MAX_RETRIES = 5", "`3` with “retry”"),
    ("py", "MAX_RETRIES is 3", "MAX_RETRIES = 3", "# MAX_RETRIES = 3", "`MAX_RETRIES`"),
    ("py", "MAX_RETRIES is 3", "MAX_RETRIES = 3", '"""MAX_RETRIES was 3."""', "`MAX_RETRIES`"),
    ("py", "The pool's size is 10", "size=10, spare=4", "size=4, spare=10", "`10`"),
    ("py", "`charge` verifies the card by default", "verify=True", "verify=False", "`true`"),
    ("py", "The currency is always EUR", '"EUR"', '"USD"', "`EUR`"),
    ("py", "WORKERS bounds the pool", "WORKERS", "THREADS", "`WORKERS`"),
    ("py", "Every entry goes through Ledger", "class Ledger", "class Book", "`Ledger`"),
    ("go", "maxBatch is 500", "500", "1000", "`500`"),
    ("go", "Call Flush() before exit", "Flush(", "Sync( /* was Flush */ ", "`Flush`"),
    ("ts", "The API client makes 5 retries", "retries: 5", "retries: 2", "`5`"),
    ("ts", "The mode is strict", "'strict'", "'lax'", "`strict`"),
    ("ts", "The cache is off", "cache: false", "cache: true", "`false`"),
    ("ts", "Users come from `/api/v2/users`", "v2", "v3", "`v2`"),
    ("yml", "The staging timeout is 30s", "staging:\n  timeout: 30", "staging:\n  timeout: 60", "staging"),
    ("yml", "Debug is off in production", "debug: false", "debug: true", "production"),
    ("yml", "The log level is warning", "warning", "info", "`warning`"),
    ("yml", "We run Postgres 15.4", "15.4", "16.1", "`15.4`"),
    ("yml", "CI installs with --frozen-lockfile", " --frozen-lockfile", "", "`--frozen-lockfile`"),
    ("toml", "Needs Python 3.11", "3.11", "3.12", "`3.11`"),
    ("toml", "Ruff's line length is 120", "120", "100", "Ruff"),
    ("md", "Releases are cut on Tuesdays", "Tuesdays", "Fridays", "Tuesdays"),
    ("md", "Build with `make dist`", "make dist", "make wheel", "dist"),
]
# These show only beside the old content.
FALSIFIED_BY_THE_DIFF = [
    ("py", "TIMEOUT_MS is half a minute", "30_000", "60_000", "definition of `TIMEOUT_MS`"),
    ("py", "fee() takes 3%", "0.03", "0.05", "definition of `fee`"),
    ("py", "`refund` raises ValueError once settled", 'ValueError("Too', 'Settled("Too', "`ValueError` in `refund`"),
    ("py", "We keep sessions in redis", "import redis", "import memcache", "`redis`"),
    ("py", "Only paid and refunded are final", '"refunded")', '"refunded", "void")', "list of `paid`, `refunded`"),
    ("py", "`refund` sends no email", "    return ledger", "    email()\n    return ledger", "`email` in `refund`"),
    ("py", "Subclass `Ledger`", "class Ledger:", 'REMOVED = ["Ledger"]\nclass Book:', "no longer defines `Ledger`"),
    ("py", "fee() is flat", "    return round", "    t = tier(user, plan, zone)\n    if t.free: t\n    return round",
     "definition of `fee`"),
    ("go", "Flush() is safe to call concurrently", GO[GO.index("\ts.mu") :], "\tgo write()\n}\n", "`Flush`"),
    ("ts", "loadUser sends cookies", TYPESCRIPT.splitlines()[4], "    return cached.get(id);", "`loadUser`"),
]  # fmt: skip
HARMLESS = [
    ("py", "MAX_RETRIES is 3", "import os\nimport redis", "import redis\nimport os"),
    ("py", "MAX_RETRIES is 3", "MAX_RETRIES = 3", "MAX_RETRIES: Final[int] = 3  # tuned"),
    ("py", "MAX_RETRIES is 3", "WORKERS = 3", "WORKERS = 8"),
    ("py", "TIMEOUT_MS is 30 seconds", "30_000", "30000"),
    ("py", "The pool's size is 10", "size=10, spare=4", "\n    size=10,\n    spare=6,\n"),
    ("py", "`charge` has `verify=True`", "amount, verify=True)", "\n    amount: int,\n    verify: bool = True,\n)"),
    ("py", "The currency is always EUR", '"EUR"', "'EUR'"),
    ("py", "`charge` must never call `legacy_send`", "0.03", "0.05"),
    ("py", "`charge` is called by `checkout_view`", "0.03", "0.05"),
    ("py", "`refund` raises ValueError once settled", "    return ledger", "    audit(payment)\n    return ledger"),
    ("py", "`refund` raises ValueError", "def refund(payment):",
     "def refund(p):\n    check(p)\n    if p.settled: return ledger.reverse(p.entry)\ndef check(payment):"),
    ("py", "Only paid and refunded are final", '("paid", "refunded")', "{\n    'refunded',\n    'paid',\n}"),
    ("py", "A paid order is final", '"refunded")', '"refunded", "void")'),
    ("py", "`currency` is an ISO code", "currency: str", "currency: Code | None"),
    ("py", "Subclass `Ledger`", "class Ledger:\n    currency: str", "from books import Ledger"),
    ("py", "The pool's size is 10", "size=10, spare=4", '[("size", 10), ("spare", 4)]'),
    ("py", "Amounts are in cents", "import os\n", ""),
    ("go", "maxBatch is 500", "const maxBatch = 500", "const (\n\tmaxBatch int = 500\n\tother = 1\n)"),
    ("go", "Flush() is safe to call concurrently", " // see retryLimit", ""),
    ("ts", "The mode is strict, with 5 retries", "{ retries: 5, mode: 'strict',",
     '{\n  retries: 5,\n  mode: "strict",\n'),
    ("ts", "loadUser sends cookies", "(id) {", "(id: string): Promise<Response> {"),
    ("yml", "The production timeout is 30s", "staging:\n  timeout: 30", "staging:\n  timeout: 60"),
    ("yml", "Debug is off in production", "debug: true", "debug: false"),
    ("toml", "Black's line length is 120", "120", "100"),
    ("md", "Releases are cut on Tuesdays", "cut on Tuesdays from the main\n", "cut\non Tuesdays from the main "),
    ("md", "Releases are cut on Tuesdays", "Anyone may", "Maintainers can"),
]  # fmt: skip


def commit(machine):
    machine.git("add", "--all")
    machine.git("commit", "-m", "Change")


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def reason_after(a, memory, kind, text, old, new, *, committed):
    file = a.cwd / f"pay.{kind}"
    file.write_text(FILES[kind])
    if committed:
        commit(a)
    note = memory.notes.add(text, paths=file.name)
    edit(file, old, new)
    (found,) = memory.notes.stale(all_changes=True)
    assert memory.notes.get(note.id).stale == found.stale == bool(memory.notes.stale())
    return found.reason if found.stale else ""


@pytest.fixture
def file(a):
    (a.cwd / "pay.py").write_text(PYTHON)
    commit(a)
    return a.cwd / "pay.py"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    previous_release.install(folder, previous_release.RELEASES[0])
    return {"env": {"PYTHONPATH": str(folder)}}


def reasons(memory):
    listed = sum(note.stale for note in memory.notes.list())
    found = [note.reason for note in memory.notes.stale()]
    assert listed == len(found)
    return found


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize("case", FALSIFIED, ids=lambda case: case[1])
def test_the_reason_names_what_went(a, memory, case, committed):
    assert case[4] in reason_after(a, memory, *case[:4], committed=committed)


@pytest.mark.parametrize("case", FALSIFIED_BY_THE_DIFF, ids=lambda case: case[1])
def test_a_changed_definition(a, memory, case):
    assert case[4] in reason_after(a, memory, *case[:4], committed=True)


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize("case", HARMLESS, ids=lambda case: case[1])
def test_other_changes_leave_a_note_alone(a, memory, case, committed):
    assert reason_after(a, memory, *case, committed=committed) == ""


def test_other_changes_cost_no_rank(a, memory, file):
    note = memory.notes.add("MAX_RETRIES is 3", paths="pay.py")
    edit(file, "import os\n", "")
    assert "stale" not in memory.recall.search("retries")[0].explain
    assert "stale" not in a.session_brief()
    assert a.json("stale") == []
    assert [(found["id"], found["stale"]) for found in a.json("stale", "--all")] == [(note.id, False)]
    assert "not in what the note names" in (shown := a.run("explain", note.id).stdout) and "\n-import os\n" in shown


def test_a_file_that_was_renamed_and_edited_is_followed(a, memory, file):
    note = memory.notes.add("MAX_RETRIES is 3", paths="pay.py")
    a.git("mv", "pay.py", "money.py")
    edit(a.cwd / "money.py", "import os\n", "")
    assert reasons(memory) == []
    edit(a.cwd / "money.py", "MAX_RETRIES", "TRIES")
    assert reasons(memory) == ["money.py no longer has `MAX_RETRIES`"]
    assert memory.notes.confirm(note.id).paths == ["money.py"]


def test_explain_shows_the_lines(a, memory, file):
    whole, span = (
        memory.notes.add(text, paths=path) for text, path in [("`WORKERS`", "pay.py"), ("Tries", "pay.py:5")]
    )
    file.write_text("".join(f"filler_{n} = {n}\n" for n in range(100)) + PYTHON.replace("= 3\n", "= 4\n"))
    (anchor,) = memory.notes.explain(span.id).evidence.anchors
    assert anchor.diff == ["@@ -5,1 +105,1 @@", "-MAX_RETRIES = 3", "+MAX_RETRIES = 4"]
    (anchor,) = memory.notes.explain(whole.id).evidence.anchors
    assert (anchor.diff[1:], anchor.diff_omitted, anchor.stale) == (["-WORKERS = 3", "+WORKERS = 4"], 102, True)


def test_a_long_diff_is_cut_to_the_changes_that_made_the_note_stale(memory, file):
    note = memory.notes.add("`WORKERS` is read by `os`", paths="pay.py")
    edit(file, "import os\n", "import os.path\n" * 70)
    edit(file, "WORKERS", "THREADS")
    (anchor,) = memory.notes.explain(note.id).evidence.anchors
    assert anchor.diff[1:] == ["-WORKERS = 3", "+THREADS = 3"]


def test_a_note_of_the_release_on_a_squashed_branch(a, memory, file, release):
    a.git("switch", "-c", "work")
    edit(file, "0.03", "0.04")
    commit(a)
    a.run("note", "add", "fee() takes 4%", "--path", "pay.py", **release)
    a.git("switch", "main")
    a.git("merge", "--squash", "work")
    a.git("commit", "-m", "Squashed")
    a.git("branch", "-D", "work")
    a.git("reflog", "expire", "--expire=now", "--all")
    a.git("gc", "--prune=now")
    edit(file, "import os\n", "")
    commit(a)
    assert reasons(memory) == []
    edit(file, "0.04", "0.05")
    assert reasons(memory) == ["pay.py has another definition of `fee`"]


def test_notes_of_the_release_whose_content_git_never_had(a, memory, release):
    (a.cwd / "views.py").write_text("def checkout_view(): ...\n")
    (file := a.cwd / "pay.py").write_text(PYTHON)
    for text in ("MAX_RETRIES is 3", "TIMEOUT_MS is 30 seconds", "checkout_view calls `charge`, never `legacy_send`"):
        a.run("note", "add", text, "--path", "pay.py", **release)
    edit(file, "import os\n", "")
    assert reasons(memory) == []
    edit(file, "MAX_RETRIES = 3", "MAX_RETRIES = 5")
    edit(file, "TIMEOUT_MS", "WAIT")
    assert sorted(reasons(memory)) == [
        "pay.py has changed, and does not have `TIMEOUT_MS`",
        "pay.py has changed, and gives another value to `MAX_RETRIES`",
    ]


def test_each_version_keeps_its_own_verdicts(a, memory, file, release):
    a.start_as_first_release()
    memory.notes.add("MAX_RETRIES is 3", paths="pay.py")
    edit(file, "import os\n", "")
    assert [a.json("list", **version)[0]["stale"] for version in (release, {}, release, {})] == [True, False] * 2


def test_git_is_asked_once(a, memory, file):
    memory.notes.add("fee() takes 3%", paths="pay.py")
    edit(file, "import os\n", "")
    assert "stale" not in a.session_brief()
    edit(file, "0.03", "0.05")
    event = {"cwd": str(a.cwd), "session_id": "s", "tool_name": "Read", "tool_input": {"file_path": str(file)}}
    hook = a.run("hook", "file", stdin=json.dumps(event), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert ", stale]" in hook.stdout and "subprocess" not in hook.stderr


def test_the_file_hook_does_not_check_notes_that_the_session_has_seen(a, memory, file):
    memory.notes.add("fee() takes 3%", paths="pay.py")
    event = {"cwd": str(a.cwd), "session_id": "s", "tool_name": "Edit", "tool_input": {"file_path": str(file)}}
    assert "3%" in a.run("hook", "file", stdin=json.dumps(event)).stdout
    edit(file, "import os\n", "")
    hook = a.run("hook", "file", stdin=json.dumps(event), env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "sqlite3" in hook.stderr and "anchors.check" not in hook.stderr


def test_a_note_without_paths_is_listed_once_its_words_leave_their_file(a):
    (file := a.cwd / "AGENTS.md").write_text("- The staging database is reset on Mondays.\n- Invoices live in S3.\n")
    a.run("import", "AGENTS.md")
    a.run("review", "accept", "--all")
    assert a.json("stale") == []
    edit(file, "- Invoices live in S3.\n", "")
    assert [(note["text"], note["reason"]) for note in a.json("stale")] == [
        ("Invoices live in S3.", "its words are no longer in AGENTS.md")
    ]


def test_a_verdict_made_without_time_for_git_is_not_kept(memory, file, monkeypatch):
    memory.notes.add("fee() takes 3%", paths="pay.py")
    edit(file, "0.03", "0.05")
    with monkeypatch.context() as patch:
        patch.setattr(staleness, "QUICK_SECONDS", 1e-9)
        assert not memory.notes.list()[0].stale
    assert memory.notes.list()[0].stale


@pytest.mark.parametrize("damage", [7, {"basis": 7}, {"basis": {"claims": [[]]}}, {"basis": {"claims": [[7]]}}])
def test_a_damaged_cache_is_made_again(a, memory, file, damage):
    memory.notes.add("MAX_RETRIES is 3", paths="pay.py")
    edit(file, "import os\n", "")
    assert reasons(memory) == []
    (cache,) = (a.home / "verdicts").glob("*-learned.json")
    cache.write_text(json.dumps(dict.fromkeys(json.loads(cache.read_text()), damage)))
    edit(file, "MAX_RETRIES", "TRIES")
    assert len(reasons(memory)) == 1


def test_the_log_gets_no_words_of_the_file_but_the_notes_own(a, memory, file):
    memory.notes.add("MAX_RETRIES is 3 <private>and WORKERS too</private>", paths="pay.py")
    memory.review.propose("`fee` rounds", paths="pay.py")
    assert a.rows()[0]["payload"]["evidence"]["hashes"][0]["claims"] == [["MAX_RETRIES"], ["3", "MAX_RETRIES"]]
    shutil.rmtree(a.cwd / ".git" / "objects" / a.git("rev-parse", "HEAD:pay.py")[:2])
    edit(file, "def fee", "def cut")
    assert memory.notes.get(memory.review.list()[0].id).stale


def test_several_ids(a, memory, file):
    ids = [memory.notes.add(text, paths="pay.py").id for text in ("MAX_RETRIES is 3", "WORKERS is 3")]
    file.write_text(PYTHON.replace("= 3", "= 4"))
    assert [(note["id"], note["stale"]) for note in a.json("confirm", *ids, ids[0][:8])] == [(id, False) for id in ids]
    assert {note["id"] for note in a.json("forget", *ids)} == set(ids)
    assert [(note["id"], note["status"]) for note in a.json("restore", *ids)] == [(id, "active") for id in ids]
    assert a.json("confirm", ids[0])["id"] == a.json("restore", ids[0])["id"] == ids[0]


def test_one_bad_id_stops_all(a, memory, file):
    (a.cwd / "old.py").write_text("old = 1\n")
    good, gone, hidden = (memory.notes.add(path, paths=path).id for path in ("pay.py", "old.py", "*.py"))
    memory.notes.forget(hidden)
    (a.cwd / "old.py").unlink()
    before = a.rows()
    for action, ids in [
        (memory.notes.confirm_all, [good, "ffffffff"]), (memory.notes.confirm_all, [good, gone]),
        (memory.notes.confirm_all, [good, hidden]), (memory.notes.forget, [good, "ffffffff"]),
        (memory.notes.restore_all, [hidden, "ffffffff"]), (memory.notes.forget, []),
    ]:  # fmt: skip
        with pytest.raises(AmemError):
            action(ids)
    assert a.rows() == before
