"""How a brief spends its budget: the user's own rules first, whole notes, the branch's files, and what was left out."""

from tests.hooks.test_reminders import on_file

CROWD = "The {} service keeps its settings in its own folder, and reads them once when it starts, not later"


def test_the_users_own_rules_come_before_imported_ones(a, memory):
    own = [memory.notes.add(f"Never push to branch {n}", kind="preference").id for n in range(8)]
    memory.exchange.import_notes({"text": f"Imported rule {n}", "kind": "preference"} for n in range(30))
    brief = memory.recall.brief()
    assert brief.preferences[:8] == own[::-1]
    assert brief.text.index("Imported rule 0") < brief.text.index("Imported rule 1")


def test_a_rule_for_certain_files_waits_for_them_and_comes_with_its_scope(a, memory):
    memory.notes.add("Never push to main", kind="preference")
    for number in range(20):
        memory.notes.add(f"Query rule {number} holds", kind="preference", paths=["**/*.sql"])
    brief = a.session_brief(session_id="s1")
    assert "Never push to main" in brief and "Query rule" not in brief and "**/*.sql" in brief
    assert on_file(a, "app.py") == ""
    for told in (on_file(a, "db/q.sql"), memory.recall.brief(paths="db/q.sql").text):
        assert "## Preferences for **/*.sql\n" in told and told.count("Query rule") == 20
    assert on_file(a, "db/other.sql") == ""


def test_a_long_rule_is_shown_by_its_first_paragraph(memory):
    note = memory.notes.add(f"Never mock the database.\n\n{'It once hid a broken migration. ' * 12}", kind="preference")
    assert memory.recall.fit_warning(note) is None
    assert f"- Never mock the database. [{note.id[:8]}, reason in `amem show`]" in memory.recall.brief().text


def test_notes_are_whole_and_the_last_line_names_what_was_left_out(memory):
    steps = " ".join(f"{number}. Do the next part of the release, and wait for it." for number in range(1, 13))
    for number in range(3):
        memory.notes.add(f"Kafka drops message {number} after a rebalance of the consumers in its group" * 2)
    memory.notes.add("Rotate them before the certificate runs out, or nobody can sign in" * 2, tags=["signing-keys"])
    memory.exchange.import_notes({"text": CROWD.format(f"s{n}x"), "kind": "decision"} for n in range(30))
    memory.notes.add(steps, kind="contract")
    text = memory.recall.brief().text
    assert steps in text and "…" not in text
    last = text.splitlines()[-2]
    assert last.startswith("Omitted: ") and "kafka" in last and "signing-keys" in last


def test_a_very_long_note_is_cut_after_a_sentence(memory):
    memory.notes.add("The cache is warmed at start. " * 60)
    assert 'at start. …"' in memory.recall.brief().text


def test_notes_on_the_files_that_the_branch_has_changed_come_first(a):
    names = ("committed.py", "edited.py", "untouched.py")
    for name in names:
        (a.cwd / name).write_text("pass\n")
    a.git("add", ".")
    a.git("commit", "-m", "Start")
    for name in names:
        a.add(
            f"All about {name}, at some length, so that it cannot slip into a gap at the end. " * 2, paths=[f"{name}:1"]
        )
    with a.open() as memory:
        memory.exchange.import_notes({"text": CROWD.format(f"s{n}x"), "kind": "contract"} for n in range(60))

    def told():
        return [name for name in names if f"All about {name}" in a.session_brief()]

    assert told() == []
    a.git("switch", "-c", "feature")
    (a.cwd / "committed.py").write_text("pass\npass\n")
    a.git("commit", "-am", "Work")
    assert told() == ["committed.py"]
    (a.cwd / "edited.py").write_text("pass\npass\n")
    assert told() == ["committed.py", "edited.py"]
    a.git("switch", "--discard-changes", "main")
    assert told() == []


def test_an_instruction_file_fills_the_brief_from_its_top_and_its_scoped_notes_wait(a):
    facts = "".join(f"- {CROWD.format(f's{n}x')}\n" for n in range(150))
    (a.cwd / "AGENTS.md").write_text(f"# Layout\n\n{facts}")
    (a.cwd / ".claude/rules").mkdir(parents=True)
    (a.cwd / ".claude/rules/docs.md").write_text("---\npaths: docs/*.md\n---\n- The site is built by Hugo\n")
    a.add("Staging shares its database with the demo")
    a.run("import", ".")
    lines = a.session_brief().splitlines()
    assert "Staging" in lines[2] and "s0x" in lines[3] and not any("Hugo" in line for line in lines)
    assert "Hugo" in on_file(a, "docs/index.md")
