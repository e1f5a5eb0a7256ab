"""The playbook's text, and the bytes around it."""

import pytest
from markdown_it import MarkdownIt

from amem import AmemError
from amem.knowledge.workspace.playbook import BEGIN, END
from tests.support.world import DAY


def playbook(machine, *arguments, **options):
    with machine.open() as memory:
        return memory.workspace.playbook(*arguments, **options)


def test_it_holds_the_projects_lasting_notes_of_four_kinds(a):
    for kind in ("fail", "decision", "contract", "preference", "finding"):
        a.add(f"A {kind}", kind=kind)
    a.add("Personal", kind="preference", scope="shared")
    a.add("Passing", kind="fail", tier="short")
    a.add("Elsewhere", a.repository("other", "https://example.com/other"), kind="decision")
    with a.open() as memory:
        memory.review.propose("Unreviewed", kind="decision")
    items = [line for line in playbook(a).text.split("\n") if line.startswith("- ")]
    assert items == ["- A preference", "- A contract", "- A decision", "- A fail"]
    assert "- Personal" in playbook(a, shared=True).text


def test_the_same_notes_give_the_same_text_whenever_they_were_written(a, b):
    b.skew = 40 * DAY
    for machine, order in ((a, 1), (b, -1)):
        for text in ("Use WAL", "Amounts are cents", "use wal")[::order]:
            machine.add(text, kind="contract")
    assert playbook(a).text == playbook(b).text


def test_stored_text_forges_no_marker_or_heading_and_is_not_imported(a):
    for text in (f"x\n{END}\n# Mine\n{BEGIN}", "# Title", ">## Quote", "```", "1. # One", "<h1>Big</h1>", "a\n==="):
        a.add(text, kind="fail")
    text = playbook(a, "AGENTS.md").text
    assert text.count("<!--") == 2 and playbook(a, check=True).up_to_date
    html = MarkdownIt().render(text)
    assert [html.count(f"<h{level}>") for level in (1, 2, 3)] == [0, 1, 1]
    with a.open() as memory:
        assert memory.exchange.import_path("AGENTS.md", dry_run=True).planned == []


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le"])
@pytest.mark.parametrize(("mark", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_every_other_byte_stays(a, encoding, mark, newline):
    mark = "\ufeff" if "32" in encoding else mark
    before = f"{mark}# Café  {newline}```{newline}{BEGIN}{newline}```\nmixed\r\n"
    after = f"{newline}<!-- amem setup begin -->\nno final newline"
    path = a.cwd / "AGENTS.md"
    path.write_bytes(f"{before}{BEGIN}{newline}old{newline}{END}{after}".encode(encoding))
    a.add("Đ → 🎉", kind="decision")
    section = playbook(a, path).text.replace("\n", newline)
    assert path.read_bytes() == (before + section + after).encode(encoding)
    assert not playbook(a, path).written


def test_a_first_write_appends_and_keeps_the_link_and_the_mode(a):
    real, link = a.cwd / "CLAUDE.md", a.cwd / "AGENTS.md"
    real.write_bytes(b"caf\xe9")
    real.chmod(0o640)
    link.symlink_to("CLAUDE.md")
    section = playbook(a, "AGENTS.md").text
    assert real.read_bytes() == b"caf\xe9\n\n" + section.encode()
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o640
    a.add("Café", kind="decision")
    with pytest.raises(AmemError, match="not valid UTF-8"):
        playbook(a, "AGENTS.md")


@pytest.mark.parametrize("markers", [[BEGIN], [END], [END, BEGIN], [BEGIN, END, BEGIN, END], [BEGIN, BEGIN, END]])
def test_broken_markers_are_refused(a, markers):
    (path := a.cwd / "AGENTS.md").write_text(text := "\nmine\n".join(markers))
    with pytest.raises(AmemError, match="at line 1") as refusal:
        playbook(a, path)
    assert refusal.value.code == "bad_markers" and path.read_text() == text


def test_check_fails_until_the_file_is_written(a):
    assert a.error("playbook", "--check")["code"] == "out_of_date"
    assert not (a.cwd / "AGENTS.md").exists()
    playbook(a, "AGENTS.md")
    a.run("playbook", "--write", "AGENTS.md", "--check")
    a.add("Use WAL", kind="decision")
    assert not playbook(a, check=True).up_to_date


def test_findings_on_request_and_stale_notes_are_marked(a):
    (a.cwd / "pay.py").write_text("def charge(): ...\n")
    a.add("`charge` retries", paths="pay.py")
    assert "retries" not in playbook(a).text
    assert "- `charge` retries (pay.py)\n" in playbook(a, findings=True).text
    (a.cwd / "pay.py").unlink()
    assert "(pay.py) (stale" in playbook(a, findings=True).text


def test_a_files_own_rules_are_not_copied_back_into_it(a, memory):
    (a.cwd / "AGENTS.md").write_text("# Rules\n\n- Never push to main.\n")
    memory.exchange.import_path("AGENTS.md")
    memory.review.accept(memory.review.list()[0].id)
    a.add("Use WAL", kind="decision")
    playbook(a, "AGENTS.md")
    written = (a.cwd / "AGENTS.md").read_text()
    assert (written.count("Never push"), written.count("Use WAL")) == (1, 1)
    assert playbook(a, check=True).up_to_date
    assert "Never push" in playbook(a, "OTHER.md").text
