"""The docs' links lead somewhere, their commands exist, and their examples run."""

import json
import re
import shlex

import click
import pytest

from amem.catalog import CATALOG
from amem.cli.main import root
from scripts.generate import ROOT
from tests.support.contracts import validate

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
FENCE = r"(?ms)^```(\w*)\n(.*?)^```$"


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(page, language):
    return [body for named, body in re.findall(FENCE, text_of(page)) if named == language]


def prose(page):
    return re.sub(FENCE, "", text_of(page))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_and_named_files_exist(page):
    for target in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose(page)):
        name, _, anchor = target.partition("#")
        linked = page.parent / name if name else page
        assert linked.exists(), target
        assert not anchor or anchor in anchors(linked), target
    for name in re.findall(r"`((?:amem|scripts|tests)/[\w/.]+)`", prose(page)):
        assert (ROOT / name).exists(), name


@each_page
def test_commands_and_their_flags_exist(page):
    typed = re.findall(r"`amem ([^`]+)`", prose(page))
    script = "\n".join(blocks(page, "sh")).replace("\\\n", "").replace("--name amem", "")
    typed += re.findall(r"(?:^|[ /])amem ([^\n&|#]+)", script, re.MULTILINE)
    for line in typed:
        command, words = root, shlex.split(line)
        while isinstance(command, click.Group) and words and re.fullmatch("[a-z][a-z-]*", words[0]):
            command = command.get_command(click.Context(command), words.pop(0))
            assert command, line
        flags = {"--help", *(flag for parameter in command.params for flag in parameter.opts)}
        assert {word for word in words if re.fullmatch("--[a-z-]+", word)} <= flags, line


def test_nothing_installs_amem_by_bare_name():
    """amem@amem is the plugin in the repository's own marketplace."""
    for path in (*PAGES, *ROOT.glob("amem/**/*.py")):
        assert not re.search(
            r"""\b(install|uvx|pipx run|uv add) +(-\S+ +)*["']?amem\b(?!\S* @|-\d|@amem)""", text_of(path)
        )


def test_the_index_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"]({page.name})" not in text_of("docs/README.md")] == ["README.md"]


def without_ids(text):
    return re.sub(r"\b[0-9a-f]{8}\b", "ID", text)


def run_examples(machine, page, remote):
    """What each amem command on the page prints. That leaves installing, which scripts/smoke_install does with pip."""
    (machine.user_home / ".codex").mkdir()
    lines = [line for block in blocks(page, "sh") for line in block.replace("URL", str(remote)).splitlines()]
    commands = [shlex.split(line, comments=True) for line in lines]
    return {" ".join(words[1:2]): machine.run(*words[1:]).stdout for words in commands if words[0] == "amem"}


def test_the_readmes_commands_run_and_its_excerpt_is_the_demos_output(a, remote):
    printed = run_examples(a, "README.md", remote)
    passages = without_ids(blocks("README.md", "text")[0]).split("...\n")
    assert re.search(".*".join(map(re.escape, passages)), without_ids(printed["demo"]), re.DOTALL), printed["demo"]
    assert "hooks" in printed["setup"] and str(remote) in printed["sync"]


def test_the_first_pages_commands_run_and_print_its_brief(a, remote):
    printed = run_examples(a, "docs/start.md", remote)
    assert without_ids(printed["brief"]) == without_ids(blocks("docs/start.md", "text")[1])
    assert "Use WAL" in printed["search"]


def test_the_python_example_runs_and_the_listed_methods_exist(memory):
    exec(blocks("docs/python.md", "python")[0], {})
    table = re.findall(r"(?m)^\| `memory\.(\w+)` \| (.*) \|$", text_of("docs/python.md"))
    assert table
    for capability, methods in table:
        for method in re.findall(r"`(\w+)`", methods):
            assert callable(getattr(getattr(memory, capability), method))


def test_the_formats_example_reader_reads_a_real_segment(a):
    example = {}
    exec(blocks("docs/format.md", "python")[0], example)
    notes = [a.add("Đ\u2028日本語"), a.add("Second")]
    segment = b"\xef\xbb\xbf" + a.segments()[0].read_bytes().replace(b"\n", b"\r\n")
    assert [row["id"] for row in example["read_rows"](segment)] == [note.id for note in notes]
    assert [row["id"] for row in example["read_rows"](segment.replace(b"Second", b"Forged"))] == [notes[0].id]


def test_the_json_examples_are_valid(memory):
    validate("formats", json.loads(blocks("docs/format.md", "json")[0]))
    assert memory.exchange.import_bytes(blocks("docs/import.md", "json")[0].encode()).imported == 1


def test_each_guarantee_names_a_test_that_exists():
    named = re.findall(r"`([\w/]+\.py)::(\w+)`", (ROOT / "docs" / "guarantees.md").read_text())
    assert len(named) > 20
    assert [name for file, name in named if f"def {name}(" not in (ROOT / "tests" / file).read_text()] == []


def test_the_format_lists_every_op():
    first_cells = " ".join(re.findall(r"(?m)^\| (`.*?) \|", text_of("docs/format.md")))
    ops = [row_type.op for projection in CATALOG.all() for row_type in projection.types]
    assert [op for op in ops if f"`{op}`" not in first_cells] == []
