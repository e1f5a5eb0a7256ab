"""The readers that fuzz.py tries, each with the samples that its cases are made from."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from amem import Memory
from amem.admin.hosts import jsonc
from amem.attention.focus import statements
from amem.attention.focus.window import Window
from amem.attention.routing import repeats
from amem.attention.routing.policy import markdown as policy
from amem.attention.sources import feeds, ics, webhook_payloads
from amem.attention.sources.fetching import Answer
from amem.attention.sources.model import SourceError
from amem.base import shell
from amem.base.git import remote_urls
from amem.base.privacy.screen import Screen
from amem.base.when import dates, hours, periods, spans
from amem.errors import AmemError
from amem.hooks import transcript as hook_transcript
from amem.knowledge.anchors import claims
from amem.knowledge.anchors.source import Source
from amem.knowledge.anchors.terms import Terms
from amem.knowledge.conflicts import reworded, words
from amem.knowledge.history import injected, prompts
from amem.knowledge.workspace.scan import ci, manifests
from amem.knowledge.workspace.scan.facts import Manifest
from amem.learning import cue, reading
from amem.learning.failures import calls, signature
from amem.work.decisions.classify.classify import classes_of
from tests.support.import_samples import ASCIIDOC_ADR, REST_ADR, SAMPLES

_NOW = 1_750_000_000
# The monitor cuts a window's title to this.
_TITLE = 600
_RULES = """---
paths: src/**/*.{ts,tsx}, "docs/*"
tags: [a, b]
---
# Rules
<important if="testing">
- **Never** push to `main`, because CI deploys it. However, see @docs/git.md
  - [a link](#top) <private>mine</private>
</important>

<!-- BEGIN:tool generated -->
Do these, in order:
<!-- END:tool -->

1. Build
2. Then test
```sh
make
```
Why: it is quick.

> ## Step 1
quoted

| a | b |
|---|---|
| 1 | 2 |

[name]: https://example.com "title"
"""
_PROSE = (
    "Always use pnpm instead of npm in `web/`, unless the timeout is over 30 s. Don't retry (see src/app.py:12).",
    'Remember: we chose "PostgreSQL" over MySQL last week, not SQLite; MAX_RETRIES = 3 and 数据库 stays.\n- No tabs!',
)
_SECRETS = (
    "password: hunter2abc1 at https://me:s3cret99@host/ Bearer abc123abc123abc123abc123 <private>x</private> Acme"
)
_PROMPTS = (
    "<system-reminder>be brief</system-reminder>\n"
    "remember that we deploy on Fridays <ide_selection a>x</ide_selection>",
    "<command-name>/fix</command-name><command-args>the build</command-args>\n[Request interrupted by user]",
    *_PROSE,
)
_SHELL = (
    "cd 'a b' && FOO=1 sudo bash -c \"pytest -q tests/a.py | tail -3\" 2>&1; cat <<EOF > x # y\nz\nEOF\ngit -C d status"
)
_FAILURES = (
    "Traceback (most recent call last):\n  File \"/a/b.py\", line 3, in f\n    x()\nKeyError: 'name' at 0x7f3a\n",
    "\x1b[31merror[E0308]\x1b[0m: mismatched types\n --> src/a.rs:1:2\nFAILED t.py::t - assert 1 == 2\n"
    "npm ERR! code 1\n",
)
_CODE = (
    'MAX_RETRIES = 3  # why\nclass A:\n    """Doc."""\n    def retry(self, timeout=30):\n'
    "        return [\"pnpm\", 'npm']\n",
    "/* a */\nexport function retry(timeout = 30) {\n  const MAX_RETRIES = `3`; // b\n}\n[web]\ntimeout: 30\n",
)
_CALENDAR = (
    "BEGIN:VCALENDAR\nVERSION:2.0\nBEGIN:VEVENT\nUID:1\nDTSTART;TZID=Europe/Paris:20250616T100000\nDURATION:PT1H\n"
    "RRULE:FREQ=WEEKLY;COUNT=3\nSUMMARY:Plan\nATTENDEE;PARTSTAT=ACCEPTED:mailto:a@example.com\n"
    "END:VEVENT\nEND:VCALENDAR\n"
)
_FEED = (
    '<?xml version="1.0"?>\n<rss version="2.0"><channel>\n<item><title>A &amp; b</title><link>https://a/1</link>'
    "<pubDate>Sat, 01 Mar 2025 12:00:00 GMT</pubDate><description><![CDATA[<p>c</p>]]></description></item>\n"
    "</channel></rss>\n"
)
_WORKFLOW = (
    "on: [push]\nenv: &e {A: b}\njobs:\n  test:\n    env: *e\n    steps:\n      - run: |\n"
    "          pytest -q $A | tee x\n"
    "          npm run lint && make\n"
)
_MANIFESTS = {
    "package.json": '{"packageManager": "pnpm@9", "scripts": {"test": "vitest run", "build": "tsc -b"}}',
    "pyproject.toml": '[project]\nname = "a"\nrequires-python = ">=3.11"\n[tool.pytest.ini_options]\naddopts = "-q"\n',
    "Makefile": ".PHONY: test\nA := b\ntest lint: build\n\tpytest -q\n",
    "justfile": "test arg='a': build\n    pytest -q\n",
    "go.mod": "module example.com/a\n\ngo 1.22\n",
    "tox.ini": "[tox]\nenvlist = py311, lint\n[testenv]\ncommands = pytest\n",
}
_CLAUDE: list[dict[str, Any]] = [
    {"type": "user", "message": {"role": "user", "content": _PROMPTS[0]}, "timestamp": "2025-03-01T12:00:00Z"},
    {"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "t", "name": "Bash", "input": {}}]}},
    {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "t", "content": "Exit code 1"}]}},
]
_CODEX = [
    {"type": "session_meta", "payload": {"id": "s", "cwd": "/a", "git": {"branch": "b"}}},
    {"type": "event_msg", "payload": {"type": "user_message", "message": "Use tabs"}},
    {"type": "event_msg", "payload": {"type": "exec_command_end", "command": ["sh", "make"], "exit_code": 2}},
]


class Target(NamedTuple):
    name: str
    read: Callable[[str], object]
    samples: Sequence[str]


def _each(*readers: Callable[[str], object]) -> Callable[[str], None]:
    def read(text: str) -> None:
        for reader in readers:
            with suppress(AmemError):
                reader(text)

    return read


def _saved(path: Path, text: str) -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return path


def _import(memory: Memory, path: Path, format: str, text: str) -> None:
    memory.exchange.import_path(_saved(path, text), format=format, dry_run=True)


def _scan(path: Path, reader: Callable[[Manifest], Iterator[object]], text: str) -> None:
    with suppress(*manifests.PARSE_ERRORS):  # a scan reports these as the file's problem
        list(reader(Manifest(_saved(path, text).parent, path.name, Screen(), [])))


def _transcript(path: Path, text: str) -> None:
    reading.read(str(_saved(path, text)))
    hook_transcript.kept_by_gemini(text.encode())
    hook_transcript.said_by_amem(text.encode())


def _anchored(text: str) -> None:
    for name in ("a.py", "a.ts", "a.md"):
        source = Source(name, text.encode())
        claims.lost(claims.claims(Terms(" ".join(_PROSE) + " `retry`"), source), source)


def _conflict(text: str) -> None:
    reworded.texts_conflict(reworded.Text(words.words_in(text)), reworded.Text(words.words_in(_PROSE[0])))


def _settings(text: str) -> None:
    with suppress(ValueError):  # how it refuses a file
        jsonc.Document(text).set(("hooks", "Stop"), [])


def _calendar(text: str) -> None:
    with suppress(SourceError):
        ics.bookings(text.encode(), ["a@example.com"], _NOW, _NOW + 86400)


def _json_lines(records: Sequence[dict[str, Any]], **shared: str) -> str:
    return "".join(json.dumps({"uuid": str(n), **shared, **record}) + "\n" for n, record in enumerate(records))


def _files(memory: Memory, folder: Path) -> Iterator[Target]:
    for format, (name, text, _) in SAMPLES.items():
        samples = [text, _RULES] if format in ("instructions", "markdown") else [text]
        yield Target(format, partial(_import, memory, folder / format / name, format), samples)
    yield Target("rest", partial(_import, memory, folder / "rest" / "1-a.rst", "adr"), [REST_ADR])
    yield Target("asciidoc", partial(_import, memory, folder / "adoc" / "1-a.adoc", "adr"), [ASCIIDOC_ADR])
    record = "# 1. Fila\n\n- **Data:** 1 de maio de 2025\n| Estado | Substituído por ADR-2 被 3 取代 |\n## Decisão\n"
    yield Target("adr-words", partial(_import, memory, folder / "words" / "1-a.md", "adr"), [record])
    summary = "v1\n\n## User preferences\n\n- Short answers\n"
    yield Target("codex-v2", partial(_import, memory, folder / "v2" / "memory_summary.md", "codex-memory"), [summary])
    yield Target("gemini-memory", partial(_import, memory, folder / "g" / "MEMORY.md", "gemini-memory"), [_RULES])
    line = json.dumps(
        {"text": _PROSE[0], "at": "2025-03-01", "tags": ["a"], "paths": ["a/b.py"], "project": "git@h:a/b"}
    )
    yield Target("jsonl", partial(_import, memory, folder / "a.jsonl", "jsonl"), [line + "\n", f"[{line}]"])
    page = "---\nkind: finding\ntags:\n- a\namem_id: a\namem_text: b\ndate: 2025-03-01\n---\nPorts\n"
    yield Target("amem-markdown", partial(_import, memory, folder / "a.md", "amem-markdown"), [page])
    for reader, names in manifests.READERS.items():
        for name in sorted(_MANIFESTS.keys() & names):
            yield Target(name, partial(_scan, folder / name, reader), [_MANIFESTS[name]])
    yield Target("github", partial(_scan, folder / "ci.yml", ci.github), [_WORKFLOW])
    pipeline = ".a: &a\n  script: [make test]\ntest:\n  extends: .a\n  script:\n    - pytest\n    - [*a, ruff check]\n"
    yield Target("gitlab", partial(_scan, folder / "ci.yml", ci.gitlab), [pipeline])
    sessions = [_json_lines(_CLAUDE, sessionId="s", cwd="/a"), _json_lines(_CODEX)]
    yield Target("transcript", partial(_transcript, folder / "t.jsonl"), sessions)


def _texts(memory: Memory) -> Iterator[Target]:
    yield Target("screen", Screen(["acme corp", "acme"]).redact, [_SECRETS])
    yield Target("prompt", _each(injected.strip_injected, prompts.typed, prompts.to_remember, cue.is_due), _PROMPTS)
    yield Target(
        "shell",
        _each(lambda line: [shell.written(words, line) for words, _ in shell.commands(line, "/a")], calls.calls_in),
        [_SHELL],
    )
    yield Target("failure", _each(signature.errors_in, signature.has_red_test), _FAILURES)
    yield Target("search", memory.recall.search, _PROSE)
    when = _each(
        lambda text: dates.parse(text, _NOW), lambda text: periods.first_day(text, date(2025, 6, 1)),
        spans.read, hours.read, hours.read_range,
    )  # fmt: skip
    yield Target(
        "dates", when, ["2025-03-01T12:00:00.5+01:00", "Mon, 3rd March 2025 at 5 pm", "1h 30m ago", "9am - 17:30"]
    )
    yield Target("anchored", _anchored, _CODE)
    yield Target("note", lambda text: claims.claims(Terms(text), Source("a.py", _CODE[0].encode())), _PROSE)
    yield Target("conflict", _conflict, _PROSE)
    yield Target("question", lambda text: classes_of(text, ["yes"], "", [], []), [*_PROSE, _SHELL])
    yield Target("event", repeats.Fingerprint.of, [*_PROSE, "Build #12 failed at 10:30 on https://ci.example/a?b=1"])
    yield Target(
        "window",
        lambda text: statements.stance(text[:_TITLE], Window("Firefox", text[:_TITLE])),
        ["(3) PR #1 - GitHub — Firefox"],
    )
    rules = (
        "# Policy\n## Quiet hours\n- 22:00-07:00 <!-- a -->\n## Rules\n- ci.* -> digest: noise\n"
        "## Thresholds\n- a: 0.5\n"
    )
    yield Target("policy", _each(policy.Document), [rules])
    yield Target("settings", _settings, ['{\n  // a\n  "hooks": {"Stop": [1, "b"], /* c */},\n}\n'])
    remote = _each(
        partial(remote_urls.project_key, root="/a"), remote_urls.without_credentials, remote_urls.in_plain_config
    )
    yield Target("remote", remote, ["ssh://me:pw@host:22/a/b.git/", '[remote "origin"]\n\turl = git@host:a/b.git\n'])
    yield Target(
        "feed", feeds.html_to_text, ['<p class="a">One &amp; <b>two</b><!-- c --><script>x</script><![CDATA[y]]>']
    )
    yield Target("rss", lambda text: feeds._entries(Answer(200, lambda _: "", text.encode(), "")), [_FEED])
    yield Target("calendar", _calendar, [_CALENDAR])
    alert = {"title": "Down", "status": "firing", "alerts": [{"labels": {"severity": "critical"}}], "url": "https://a"}
    yield Target("webhook", lambda text: webhook_payloads.event_of("a", text.encode()), [json.dumps(alert)])


@contextmanager
def targets(folder: Path) -> Iterator[list[Target]]:
    """Every target, working in an empty folder."""
    with Memory.open(folder / "home", folder, env={"HOME": str(folder / "user")}).without_upkeep() as memory:
        memory.exchange.import_notes({"text": text} for text in _PROSE)
        yield [*_files(memory, folder), *_texts(memory)]
