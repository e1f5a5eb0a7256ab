"""Routing rules as preferences, quiet hours, thresholds and POLICY.md."""

import json
import sys
import time

import pytest
from pydantic import ValidationError

from amem.attention.routing import vocabulary
from amem.attention.routing.policy import current
from amem.attention.routing.policy.markdown import Document, Entry
from amem.errors import InputError, RefusedError
from amem.knowledge.exchange import jsonl
from amem.knowledge.notes import rows
from amem.knowledge.notes.vocabulary import ROUTES
from amem.mcp.arguments import RememberArguments
from tests.support.world import converge

POLICY = """## Muted topics
- marketing.*
## Rules
- ci.* -> digest
## Quiet hours
- 23:00-08:00
- except family
## Scene thresholds
- deep_work = 0.8
"""


def rule(memory, topic, route, text="A rule", scope="shared"):
    return memory.notes.add(text, kind="preference", scope=scope, topic=topic, route=route)


def loaded(memory):
    return current.load(memory._store.db(), [], time.time())


def routes(memory):
    return sorted((found.topic, found.route) for found in memory.policy.get().rules)


def at(hour, minute=0):
    return time.mktime((2026, 6, 1, hour, minute, 0, 0, 0, -1))


def test_every_route_is_ranked_by_how_much_it_interrupts():
    assert set(ROUTES) == set(current.LEAST_INTERRUPTING_FIRST)


@pytest.mark.parametrize(
    "fields",
    [
        {"topic": None}, {"route": None}, {"kind": "finding"}, {"route": "shout"}, {"topic": "two words"},
        {"topic": "a\x1b[2J"}, {"topic": "a..b"}, {"topic": "a" * 201}, {"topic": " "}, {"topic": "\udc80"},
    ],
)  # fmt: skip
def test_a_bad_rule_is_refused(memory, fields):
    with pytest.raises(InputError):
        memory.notes.add("A rule", **{"kind": "preference", "topic": "a", "route": "drop", **fields})
    assert memory.notes.list() == []


def test_topic_and_route_count_in_equality_and_survive_edits(memory):
    first = rule(memory, "CI.*", "drop")
    assert rule(memory, "ci.*", "drop").id == first.id
    plain = memory.notes.add("A rule", kind="preference", scope="shared")
    assert len({first.id, plain.id, rule(memory, "ci.*", "digest").id, rule(memory, "cd", "drop").id}) == 4
    edited = memory.notes.edit(memory.notes.edit(first.id, "Reworded").id, route="curate")
    assert (edited.text, edited.topic, edited.route) == ("Reworded", "ci.*", "curate")
    assert memory.notes.edit(edited.id, topic="").route is None
    payload = {"kind": "finding", "scope": "shared", "tier": "long", "text": "x"}
    assert rows.equality_key(payload) == rows.number("finding shared long '' '' x")


@pytest.mark.parametrize("name", ["notes.jsonl", "vault"])
def test_rules_survive_export_and_import(a, b, memory, tmp_path, name):
    rule(memory, "a", "drop")
    rule(memory, "b.*", "digest")
    a.run("export", tmp_path / name, "--format", "markdown" if name == "vault" else "jsonl")
    b.run("import", tmp_path / name)
    with b.open() as other:
        assert routes(other) == [("a", "drop"), ("b.*", "digest")]


def test_another_tools_topic_or_route_makes_no_rule():
    assert jsonl.validate({"text": "x", "topic": "Two words", "route": "/api"}) == {"text": "x"}


def test_a_rule_is_kept_from_agents_but_the_person_is_told_of_an_agents(a, memory):
    text = "Never forward zeppelin marketing newsletters"
    with a.open(actor="claude") as agent:
        stored = rule(agent, "marketing.*", "drop", text, "project")
    assert memory.recall.fit_warning(rule(memory, "long", "drop", "word " * 100)) is None
    brief = memory.recall.brief()
    assert (brief.preferences, brief.notes, brief.omitted) == ([], [], 0)
    assert "routing rule (marketing.* -> drop)" in a.hook()["systemMessage"]

    def told():
        hooked = a.hook("prompt", hook_event_name="UserPromptSubmit", prompt=text, session_id="s")
        return ["zeppelin" in str(said) for said in (hooked, a.json("playbook"))]

    assert told() == [False, False]
    assert "[marketing.* -> drop]" in a.run("list").stdout
    assert "marketing.*" in a.run("show", stored.id).stdout
    memory.notes.edit(stored.id, topic="")
    assert told() == [True, True]


def test_mcp_takes_no_route():
    with pytest.raises(ValidationError):
        RememberArguments(text="x", kind="preference", topic="a", route="drop")


def test_the_most_specific_rule_wins_and_then_the_less_interrupting(memory):
    given = {"*": "curate", "ci": "digest", "ci.*": "dispatch", "ci.deploy": "interrupt", "ci.deploy*": "drop"}
    for glob, route in [*given.items(), ("x.*", "interrupt"), ("*.y", "digest")]:
        rule(memory, glob, route)
    rule(memory, "here", "drop", scope="project")
    expected = {
        "circle": "curate", "CI": "digest", "ci.a.b": "dispatch", "ci.deploy": "interrupt", "ci.deploys": "drop",
        "x.y": "digest", "here": "curate",
    }  # fmt: skip
    assert {topic: loaded(memory).rule_for(topic).route for topic in expected} == expected
    assert memory.policy.rule_for("here.below").route == "drop"


def test_muting_is_literal_and_done_once(memory):
    first = memory.policy.mute("Odd*[1] topic")
    assert (first.scope, memory.policy.mute("odd*[1] topic").id) == ("shared", first.id)
    assert loaded(memory).rule_for("odd*[1] topic").route == "drop"
    assert loaded(memory).rule_for("oddly1 topic") is None
    assert Document(memory.policy.get().markdown).entries.keys() == {Entry(first.topic, "drop")}


def test_quiet_hours(memory):
    assert not loaded(memory).is_quiet("a", at(3))
    memory.policy.set_quiet_hours("23:00-08:00", ["Family"])
    policy = loaded(memory)
    moments = [at(22, 59), at(23), at(0), at(7, 59), at(8)]
    assert [policy.is_quiet("a", now) for now in moments] == [False, True, True, True, False]
    assert [policy.is_quiet(topic, at(3)) for topic in ("family", "family.urgent", "familyish")] == [False, False, True]
    memory.policy.set_quiet_hours("0-24")
    assert loaded(memory).is_quiet("family", at(23, 59))
    memory.policy.set_quiet_hours(None)
    assert not loaded(memory).is_quiet("a", at(3))


def test_of_concurrent_changes_the_less_interrupting_holds_until_one_is_made_again(pair):
    a, b = pair
    with a.open() as one, b.open() as two:
        stored = rule(one, "ci", "curate")
        converge(a, b)
        one.notes.edit(stored.id, route="digest")
        loud = two.notes.edit(stored.id, topic="ci.deploy", route="interrupt")
        one.policy.import_text("## Quiet hours\n- 22-7\n- except family, work\n## Scene thresholds\n- idle = 0.7")
        two.policy.import_text("## Quiet hours\n- 23-8\n- except family.urgent\n## Scene thresholds\n- idle = 0.5")
        converge(a, b)
        for policy in (loaded(one), loaded(two)):
            assert policy.quiet == (("22:00-07:00", "23:00-08:00"), ("family.urgent",))
            assert (policy.threshold("idle"), policy.rule_for("ci.deploy").route) == (0.7, "digest")
        one.policy.import_text("## Rules\n- ci.deploy -> interrupt\n## Quiet hours\n## Scene thresholds")
        converge(a, b)
        assert loaded(two) == (
            [(loud.id, "ci.deploy", "interrupt", "A rule", "", "", "")],
            ((), ()),
            vocabulary.THRESHOLDS,
            "everyday",
        )


def test_what_is_printed_imports_without_a_change(a, memory, monkeypatch):
    memory.policy.import_text(POLICY)
    rule(memory, "deploy", "interrupt", "Odd --> text <!-- here\n## Rules\n- x -> drop", "project")
    rule(memory, "#noise", "drop", scope="project")
    monkeypatch.setattr("amem.attention.routing.learning.in_words", lambda *_: ["<!-- a\n## Rules\n- b -> drop"])
    policy = memory.policy
    before, printed = a.rows(), policy.get().markdown
    assert "- deploy -> interrupt (project " in printed and "b -> drop" in printed
    assert a.run("policy", "import", "-", stdin=printed, cwd=a.user_home).stdout == "Nothing changed.\n"
    assert a.rows() == before
    change = policy.import_text(printed.replace("deploy -> interrupt", "deploy -> digest"))
    assert change.added[0].project == change.removed[0].project == memory.projects.current().key


def test_an_import_replaces_only_its_sections_and_releases_no_earlier_version(a, memory):
    memory.policy.import_text(POLICY)
    old = memory.notes.edit(rule(memory, "old", "interrupt").id, route="digest")
    said = a.run("policy", "import", "-", stdin="## Rules\n- ci.* -> digest\n- new -> curate").stdout
    assert f"Removed {old.id[:8]}: old -> digest" in said and ": new -> curate" in said
    assert routes(memory) == [("ci.*", "digest"), ("marketing.*", "drop"), ("new", "curate")]
    assert {note.scope for note in memory.notes.list()} == {"shared"}
    assert (loaded(memory).threshold("deep_work"), loaded(memory).quiet.hours) == (0.8, ("23:00-08:00",))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("\n-", "\n*"), ("\n-", "\n  +"), ("\n- ", "\n•\t"), ("\n-", "\n1."), ("->", "→"), (" -> ", "=>"),
        ("0.8", "0,8"), ("0.8", "80 %"), ("deep_work =", "Deep work:"), ("\n", " \r\n"), (" ", "\u00a0"),
        ("23:00-08:00", "11pm \u2013 8 am"), ("ci.*", "`CI.*`"), (".*", ".\\*"), ("## Muted", "\ufeff# MUTED"),
        ("## Rules", "Rules\n-----"), ("## Rules", "**Rules:**"), ("digest", "Digest <!-- a\n- b -->"),
    ],
)  # fmt: skip
def test_other_spellings_mean_the_same(old, new):
    read = Document(POLICY.replace(old, new))
    assert [*read.entries] == [Entry("marketing.*", "drop"), Entry("ci.*", "digest")]
    assert (read.quiet, read.thresholds) == ((("23:00-08:00",), ("family",)), {"deep_work": 0.8})


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("- marketing", "marketing", 2), ("Muted", "Mutted", 2), ("marketing.*", "no ads please", 2),
        ("marketing.*", "a -> digest", 2), (" -> digest", "", 4), ("digest", "later", 4), ("digest", "digest <!--", 4),
        ("23:00", "25:00", 6), ("23:00", "08:00", 6), ("23:00-08:00", "9-11pm", 6), ("deep_work", "gym", 9),
        ("0.8", "8", 9), ("0.8", "nan", 9), ("0.8", "0.8\n- deep_work = 0.7", 10), ("ci.*", "bluebird", 4),
    ],
)  # fmt: skip
def test_a_bad_line_is_named_and_nothing_changes(a, memory, old, new, line):
    memory.config.set("privacy.deny", "bluebird")
    rule(memory, "kept", "drop")
    before = a.rows()
    with pytest.raises(InputError, match=f"^Line {line}: "):
        memory.policy.import_text(POLICY.replace(old, new))
    assert a.rows() == before


def test_the_policy_is_the_persons_to_change(a):
    agent = {"CLAUDECODE": "1", "EDITOR": "false"}
    for words in (["import", "-"], ["edit"]):
        assert a.error("policy", *words, stdin=POLICY, env=agent)["code"] == "person_required"
    with a.open(actor="claude") as memory, pytest.raises(RefusedError):
        memory.policy.set_quiet_hours("1-2")
    assert len(a.json("policy", "import", "-", "--as-person", stdin=POLICY, env=agent)["added"]) == 2


def test_the_editor_saves_or_keeps_what_was_typed(a, tmp_path):
    def editing(line):
        script = tmp_path / "editor.py"
        script.write_text(f"import sys\nopen(sys.argv[1], 'a').write({json.dumps(f'## Rules{chr(10)}{line}')})")
        return {"EDITOR": f'"{sys.executable}" "{script}"', "TMPDIR": str(tmp_path)}

    hint = a.error("policy", "edit", env=editing("- ci -> later"))["hint"]
    (kept,) = tmp_path.glob("amem-*.md")
    assert str(kept) in hint and "- ci -> later" in kept.read_text()
    assert a.json("policy", "edit", env=editing("- ci -> digest"))["added"][0]["topic"] == "ci"


def test_an_edit_leaves_what_changed_meanwhile(memory):
    start = memory.policy.get().markdown
    memory.policy.import_text(POLICY)
    change = memory.policy.import_text(start.replace("idle = 0.45", "idle = 0.5"), edited_from=start)
    assert (change.removed, change.quiet_hours, change.thresholds) == ([], None, {"idle": 0.5})
