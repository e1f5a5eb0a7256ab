"""Input that is shaped to stall a reader, or is too large to hold. Time limits here only guard against a hang."""

import io
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from amem.admin.hosts import jsonc
from amem.base import streams
from amem.base.git.remote_urls import without_credentials
from amem.base.privacy.screen import Screen
from amem.base.text import unix_lines
from amem.errors import InputError
from amem.knowledge.exchange import importer, jsonl
from amem.knowledge.history.injected import strip_injected
from amem.knowledge.instructions.document import parse
from amem.knowledge.instructions.rules import InstructionFile
from amem.learning import reading
from amem.recall.brief.lines import quoted
from tests.support.world import texts

pytestmark = [pytest.mark.timeout(120), pytest.mark.skipif(sys.platform != "linux", reason="needs timers and rlimits")]

_ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))


def test_a_short_run_of_the_fuzzer_finds_nothing(tmp_path):
    from scripts import fuzz
    from scripts.fuzz_targets import targets

    with targets(tmp_path) as every:
        found = [f for each in every for f in fuzz.faults(each, 0, 10, size=1500, limit=30, checks_growth=False)]
    assert found == []


def test_the_fuzzer_reports_an_exception():
    from scripts import fuzz

    [fault] = fuzz.faults(fuzz.Target("number", int, ["12"]), 0, 30, checks_growth=False)
    assert fault.startswith("number: ValueError")


def test_unclosed_comments_stay_and_closed_ones_go():
    assert parse("a <!-- b --> c " + "<!--" * 40_000).body == "a  c " + "<!--" * 40_000
    assert parse("<!-- amem begin " * 20_000).body.count("begin") == 20_000


def test_commas_split_tags_except_in_braces():
    assert parse("---\ntags: a" + "," * 200_000 + "b.{c,d},e\n---\nText").tags == ["a", "b.{c,d}", "e"]


def test_deeply_nested_private_spans_are_dropped():
    assert parse("a\n" + "<private>\nx\n" * 20_000 + "</private>\nx" * 19_999 + "</private>b").body == "a\n\nb"


def test_an_excerpt_keeps_all_that_it_introduces():
    [excerpt] = parse("These:\n" + "- a\n" * 20_000).excerpts()
    assert excerpt.text == "These:" + "\n- a" * 20_000


def test_markdown_that_the_library_would_read_again_for_each_line_is_refused():
    with pytest.raises(InputError, match="too deeply nested") as refused:
        parse("> # a\nb\n" * 5000)
    assert refused.value.code == "too_large"


@pytest.mark.parametrize("rest", [_ALIASES + "amem_text: *a60", "a: " + "[" * 50_000, 'a: "\\UFFFFFFFF"'], ids=len)
def test_front_matter_that_yaml_cannot_read_is_read_by_line(memory, rest):
    page = f"---\namem_id: a\n{rest}\n---\nPorts\n".encode()
    assert [each.text for each in memory.exchange.import_bytes(page, format="amem-markdown", dry_run=True).planned] == [
        "Ports"
    ]


def test_braces_that_stand_for_too_many_globs_are_not_expanded():
    glob = ("{" + ",".join(map(str, range(200))) + "}") * 4
    assert InstructionFile(f"---\npaths: a{glob}\n---\nUse tabs").globs == ["a" + glob]


def test_a_rule_keeps_only_its_innermost_tags():
    [rule] = InstructionFile("<only>\n" * 5000 + "Use tabs\n" + "</only>\n" * 5000).rules()
    assert rule.text == "only: " * 8 + "Use tabs"


def test_each_of_many_edited_items_supersedes_its_own_note(memory, tmp_path):
    path = tmp_path / "MEMORY.md"
    for ending in ("today", "tomorrow"):
        path.write_text("".join(f"- service{n} listens on port {n} {ending}\n" for n in range(300)))
        report = memory.exchange.import_path(path)
    assert (report.imported, report.updated) == (300, 300)


def test_a_long_chain_of_decisions_is_put_in_order(memory, tmp_path):
    (folder := tmp_path / "adr").mkdir()
    for n in range(1, 1201):
        (folder / f"{n:04}-a.md").write_text(f"# A\n\nStatus: Supersedes {n + 1}\n\n## Decision\n\nWay {n}\n")
    planned = memory.exchange.import_path(folder, dry_run=True).planned
    assert [each.text for each in planned] == [f"Way {n}" for n in range(1200, 0, -1)]


def test_many_passwords_are_redacted_where_they_are_repeated():
    text = "".join(f"password: hunter{n}abc then use hunter{n}abc\n" for n in range(5000))
    assert Screen().redact(text) == "password: [redacted] then use [redacted]\n" * 5000


def test_unclosed_tags_in_a_prompt_stay():
    said = "a <bash-input> " * 30_000
    assert strip_injected(f"{said}<bash-stdout>x</bash-stdout>b\n<bash-stderr>cut off") == said + "b"


def test_a_forged_frame_is_found_after_many_brackets():
    assert quoted("[" * 60_000 + "a [end of amem]") == "[" * 60_000 + "a (end of amem)"


def test_every_password_in_one_word_is_hidden():
    assert without_credentials("ssh://me:pw@a,https://you:pw@b") == "ssh://me@a,https://b"


def test_settings_that_nest_too_deeply_are_refused():
    with pytest.raises(ValueError, match="nested too deeply"):
        jsonc.Document('{"a":' + "[" * 200_000)


def test_a_long_output_keeps_its_ends(tmp_path):
    event = {"type": "exec_command_end", "command": ["make"], "aggregated_output": "start" + "x" * 10**6 + "end"}
    (path := tmp_path / "rollout.jsonl").write_text(json.dumps({"type": "event_msg", "payload": event}) + "\n")
    [step] = reading.read(str(path)).steps
    assert (step.output[:5], step.output[-3:], len(step.output)) == ("start", "end", 100_001)


class _Trickle(io.BytesIO):
    def read(self, size=-1):
        return super().read(3)


@given(st.text("a\r\n", max_size=30))
def test_lines_are_the_same_wherever_the_chunks_end(text):
    expected = [line.encode() if len(line) <= 4 else None for line in unix_lines(text + "\nz").split("\n")]
    assert [*streams.lines(_Trickle(f"{text}\nz".encode()), 4)] == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32-be"])
def test_a_streamed_import_knows_the_origins_that_later_lines_repeat(a, memory, monkeypatch, encoding):
    monkeypatch.setattr(jsonl, "_MAX_KEPT_BYTES", 0)
    monkeypatch.setattr(importer, "_BATCH", 1)
    memory.exchange.import_notes([{"text": "old", "origin": "shared"}, {"text": "first", "origin": "own"}])
    lines = [("one", "shared"), ("second", "own"), ("café", "shared"), ("one", "other")]
    data = "".join(json.dumps({"text": text, "origin": origin}) + "\r\n" for text, origin in lines) + "bad"
    report = memory.exchange.import_stream(io.BytesIO(data.encode(encoding)))
    assert (report.imported, report.updated, [error.line for error in report.errors]) == (3, 1, [5])
    assert sorted(texts(a.notes())) == ["café", "old", "one", "second"]


def _capped(a, *arguments, stdin=subprocess.DEVNULL):
    """Run amem with 500 MB of address space."""
    command = ["sh", "-c", 'ulimit -v 500000; exec "$@"', "sh", sys.executable, "-m", "amem", *arguments, "--json"]
    done = subprocess.run(command, env=a.env, cwd=a.user_home, stdin=stdin, capture_output=True)
    return json.loads(done.stdout or "{}"), json.loads(done.stderr or "{}").get("error")


def _huge(path, start, end=b""):
    with path.open("wb") as file:  # sparse, so it takes no disk
        file.write(start)
        file.truncate(600 << 20)
        file.seek(0, 2)
        file.write(end)
    return path


@pytest.mark.parametrize("format", ["markdown", "instructions", "mem0"])
def test_a_huge_file_that_is_read_whole_is_refused(a, tmp_path, format):
    report, error = _capped(a, "import", "--from", format, _huge(tmp_path / "big", b'{"results": [{"memory": "a'))
    assert (error["code"], "256 MiB" in error["message"], report) == ("too_large", True, {})


def test_a_huge_line_costs_only_itself(a, tmp_path):
    with _huge(tmp_path / "a.jsonl", b'{"text": "first"}\n', b'\n{"text": "last"}').open("rb") as file:
        report, _ = _capped(a, "import", "-", stdin=file)
    assert [(error["line"], error["code"]) for error in report["errors"]] == [(2, "too_large")]
    assert sorted(texts(a.notes())) == ["first", "last"]
