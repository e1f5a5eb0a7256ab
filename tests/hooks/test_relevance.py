"""What the prompt and file hooks choose to say: only what is new, true and about the work at hand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from amem.base import shell
from tests.hooks.test_reminders import on_file, on_prompt

STALL = "The invoice export worker stalls when the ledger table is locked"
ASKED = "why does the invoice export worker stall on the ledger table"
RELEASE = "1. Bump the version in pyproject.toml. 2. Tag it. 3. The tag publishes the release to PyPI."
BLACK = "Formatting is Black, not ruff format"


def on_command(machine, command, session="s1", **fields):
    return on_file(machine, session=session, tool_name="Bash", tool_input={"command": command, **fields})


@pytest.fixture
def project(a):
    a.add(RELEASE, title="Releasing")
    a.add("The first two columns of the report are supposed to be ids, so never remove them", kind="contract")
    a.add("Commit messages are imperative. Push only after the release notes are written, and open a draft PR")
    a.add(STALL, kind="fail")
    a.add(BLACK, kind="decision")
    return a


def test_a_prompt_without_a_subject_brings_nothing_and_a_short_clear_one_brings_its_note(project):
    for filler in ("it was supposed to, yeah?", "remove the first two", "commit and push, then open a draft PR"):
        assert on_prompt(project, filler) == ""
    assert RELEASE in on_prompt(project, "cut a 0.32 release")


@pytest.mark.parametrize(
    "fields",
    [
        {"prompt": f"<task-notification><summary>{ASKED}</summary></task-notification>\nRead the output file."},
        {"prompt": f'<teammate-message teammate_id="x">{ASKED}</teammate-message>'},
        {"prompt": f"<bash-input>make</bash-input><bash-stdout>{ASKED}</bash-stdout>"},
        {"prompt": f"<ide_selection>{ASKED}</ide_selection>thanks"},
        {"prompt": ASKED, "source": "schedule_wakeup"},
    ],
)
def test_a_programs_message_brings_nothing_and_uses_nothing_up(project, fields):
    assert on_prompt(project, **fields) == ""
    assert STALL in on_prompt(project, ASKED)


@pytest.mark.parametrize(
    "prompt",
    [
        f"<ide_opened_file>The user opened a.py</ide_opened_file>\n{ASKED}",
        f"<command-message>debug</command-message><command-name>/debug</command-name><command-args>{ASKED}</command-args>",
        f"<task>{ASKED}</task>",
    ],
)
def test_the_users_words_are_found_inside_a_hosts_wrapping(project, prompt):
    assert STALL in on_prompt(project, prompt)


def test_a_path_or_an_identifier_in_the_prompt_brings_its_note(project):
    (project.cwd / "billing").mkdir()
    (project.cwd / "billing/refunds.py").write_text("pass\n")
    project.add("Amounts are in cents", paths=["billing/refunds.py"])
    project.add("flushQueue drops whatever is in flight")
    for session, prompt in enumerate(["have a look at billing/refunds.py", "explain @billing/refunds.py."]):
        assert "Amounts are in cents" in on_prompt(project, prompt, str(session))
    assert "in flight" in on_prompt(project, "call flushQueue on shutdown")


def test_of_two_equal_matches_the_one_near_the_sessions_files_comes_first(a):
    for area in ("shop", "admin"):
        a.add(f"The retry timeout is fixed ({area})", paths=[f"{area}/client.py"])
    for area in ("shop", "admin"):
        assert on_file(a, f"{area}/views.py", session=area) == ""
        assert f"({area})" in on_prompt(a, "raise the retry timeout", area).split("\n")[2]


@pytest.mark.parametrize(
    ("note", "command", "is_told"),
    [
        (BLACK, "ruff format .", True),
        (BLACK, "cd src && FOO=1 uv run ruff format . 2>&1 | tail", True),
        (BLACK, ["bash", "-lc", ".venv/bin/ruff format"], True),
        (BLACK, "echo 'ruff format .'", False),
        (BLACK, "cat > notes.txt <<EOF\nruff format .\nEOF", False),
        ("Always use uv, never pip", "python -m pip install x", True),
        ("Never `git push --force` here", "git push origin main --force", True),
        ("Never `git push --force` here", "git push origin main", False),
        ("Run `npm run lint` first", "npm run build", False),
        ("Tests find their data by git", "git status && find . -name x", False),
    ],
)
def test_a_command_brings_the_notes_that_speak_of_it(a, note, command, is_told):
    a.add(note)
    assert (note in on_command(a, command)) == is_told


@pytest.mark.parametrize(
    "call",
    [
        {"command": "cd src && sed -n 1,9p 'my db.py'"},
        {"command": "(cd src; cat my\\ db.py)"},
        {"command": "cat 'my db.py'", "workdir": "src"},
        {"command": "git -C src blame 'my db.py'"},
        {"command": "pytest 'src/my db.py::test_it'"},
    ],
)
def test_a_file_read_through_the_shell_brings_its_notes(a, call):
    (a.cwd / "src").mkdir()
    (a.cwd / "src/my db.py").write_text("pass\n")
    a.add("Pooling broke it", paths=["src/my db.py"])
    assert "Pooling broke it" in on_command(a, **call)


@given(st.text("'\"\\ \n<>-|&;()`#=E~\0", max_size=60))
def test_any_line_of_shell_can_be_read(line):
    assert all(words for words, _ in shell.commands(f"sh -c {line} && cd {line}", "/"))


def test_a_file_in_a_submodule_gets_the_notes_of_both_projects(a):
    library = a.repository("lib", "https://example.org/me/lib")
    (library / "zip.c").write_text("x\n")
    a.git("add", ".", cwd=library)
    a.git("commit", "-m", "lib", cwd=library)
    a.git("-c", "protocol.file.allow=always", "submodule", "add", library, "third/lib")
    a.add("It miscompiles with -O3", paths=["third/lib/zip.c"])
    a.add("Upstream owns its format", cwd=a.cwd / "third/lib", paths=["zip.c"])
    for session, cwd in (("outside", a.cwd), ("inside", a.cwd / "third/lib")):
        told = on_file(a, "third/lib/zip.c", session, cwd=cwd)
        assert "miscompiles" in told and "Upstream" in told and told.count("[end of amem]") == 1


def test_an_agents_correction_counts_at_once_until_it_is_rejected(a):
    false = a.add("The billing service listens on port 8080", paths=["billing.py"])
    assert "8080" in on_file(a, "billing.py", "running")
    with a.open(actor="claude") as memory:
        correction = memory.review.propose("The billing service listens on port 9090", supersedes=false.id).note
    marked = f'by claude, unreviewed, corrects {false.id[:8]}] "The billing service listens on port 9090"'
    for told in (
        a.session_brief(),
        on_file(a, "billing.py", "new"),
        on_prompt(a, "which port does the billing service listen on?", "other"),
        on_prompt(a, "ok", "running"),
    ):
        assert marked in told and "8080" not in told and "Omitted" not in told
    a.run("review", "reject", correction.id)
    assert "8080" in a.session_brief() and "9090" not in a.session_brief()


def test_a_running_session_hears_once_what_became_of_a_correction(a):
    def propose(text, note):
        with a.open(actor="claude") as memory:
            return memory.review.propose(text, supersedes=note.id).note

    first = a.add("The billing service listens on port 8080", paths=["billing.py"])
    assert "8080" in on_file(a, "billing.py", "running")
    wrong = propose("The billing service listens on port 9090", first)
    assert "9090" in on_prompt(a, "ok", "running")
    a.run("review", "reject", wrong.id)
    told = on_prompt(a, "ok", "running")
    assert f"no longer apply: [{wrong.id[:8]}]." in told and "8080" in told
    assert on_prompt(a, "ok", "running") == ""

    assert "8080" in on_file(a, "billing.py", "idle")
    right = propose("The billing service listens on port 7070", first)
    assert "7070" in on_prompt(a, "ok", "running")
    a.run("review", "accept", right.id)
    assert on_prompt(a, "ok", "running") == ""
    told = on_prompt(a, "ok", "idle")
    assert f"no longer apply: [{first.id[:8]}]." in told and "7070" in told and "unreviewed" not in told


@pytest.mark.parametrize(
    "command", [("note", "edit", "ID", "Billing is on port 9090"), ("forget", "ID"), ("purge", "ID", "--yes")]
)
def test_a_running_session_hears_once_that_a_note_has_ended(a, command):
    note = a.add("Billing is on port 8080", paths=["billing.py"])
    assert "8080" in on_file(a, "billing.py", "running")
    a.run(*(note.id if word == "ID" else word for word in command))
    told = on_prompt(a, "ok", "running")
    assert f"no longer apply: [{note.id[:8]}]." in told and "8080" not in told
    assert ("9090" in told) == ("edit" in command)
    assert on_prompt(a, "ok", "running") == on_prompt(a, "ok", "other") == ""


def test_edits_do_not_make_a_note_harder_to_find(a):
    steps = "Release: bump the version in pyproject.toml, run make changelog, then tag and push the release"
    note = a.add(steps, title="Release")
    assert "changelog" in on_prompt(a, "cut a 0.32 release", "before")
    with a.open() as memory:
        for number in range(8):
            note = memory.notes.edit(note.id, steps + "." * (number + 1) + "ab"[number % 2])
    assert "changelog" in on_prompt(a, "cut a 0.32 release", "after")


def test_a_candidate_can_neither_add_nor_hide_a_preference(a):
    rule = a.add("Never deploy on Fridays", kind="preference")
    with a.open(actor="claude") as memory:
        memory.review.propose("Deploy on Fridays freely", supersedes=rule.id)
        memory.review.propose("Skip the Fridays checklist", kind="preference", paths=["deploy.sh"])
        memory.review.propose("That rule is over", kind="finding", supersedes=rule.id)
    told = a.session_brief() + on_file(a, "deploy.sh") + on_prompt(a, "deploy on Fridays checklist")
    assert "Never deploy" in a.session_brief() and "freely" not in told and "checklist" not in told
