"""Pins, rules and feedback: what the lists say is what routing and the monitor do."""

import pytest

from amem.attention.focus import rows as focus_rows
from amem.attention.routing import rows
from amem.errors import AmemError
from tests.support.events import feedback, push, went
from tests.support.world import converge

PINNED = ("interrupt", 2)


@pytest.mark.parametrize(
    ("pin", "effect", "listed"),
    [
        ("prod.db", "Removed your pin of prod.db.", "Your feedback removed your pin of prod.db."),
        ("prod.*", "prod.db is now an exception to your pin prod.*.", "prod.db is an exception to the pin prod.*"),
    ],
)
def test_feedback_against_a_pin_is_told_listed_and_taken_back_on_any_machine(pair, pin, effect, listed):
    a, b = pair
    a.run("pins", "add", pin)
    event = push(a, topic="prod.db")
    assert a.json("feedback", event.id, "should_not_interrupt")["effects"] == [effect]
    assert listed in a.json("policy")["markdown"]
    assert went(push(a, topic="prod.db", score=0.1)) == ("digest", 5)
    converge(a, b)
    assert b.json("feedback", event.id, "should_not_interrupt", "--undo")["pinned"]
    converge(a, b)
    assert went(push(a, topic="prod.db")) == PINNED
    assert a.json("why", event.id)["feedback"] == []
    assert a.json("policy")["learned"] == [f"{pin} is pinned, by you."]
    assert a.error("feedback", event.id, "should_not_interrupt", "--undo")["code"] == "not_found"
    assert feedback(a, event, "should_not_interrupt").effects == [effect]


def test_taking_back_a_mute_removes_its_rule_and_no_other(a):
    with a.open() as memory:
        memory.policy.set_rule("ci", "digest")
        event = push(a)
        assert memory.attention.feedback(event.id, "muted").effects == ["Muted ci."]
        assert memory.attention.undo_feedback(event.id, "muted").effects == ["ci is no longer muted."]
        assert [rule.route for rule in memory.policy.get().rules] == ["digest"]


def test_a_pin_covers_subtopics_unless_the_first_release_stored_it(a):
    with a.open() as memory:
        store = memory.attention._store
        store.append(store.draft(rows.PIN, {"topic": "prod", "action": "add", "seen": []}))
    assert [went(push(a, topic=topic)) == PINNED for topic in ("prod", "prod.db")] == [True, False]
    assert [pin["subtopics"] for pin in a.json("pins", "add", "prod")] == [True]
    assert [went(push(a, topic=topic)) == PINNED for topic in ("prod.db", "product")] == [True, False]


@pytest.mark.parametrize(
    ("title", "window", "blocks"),
    [
        ("*YouTube*", "Cats - YouTube", True),
        ("*tube", "Cats - YouTube", True),
        ("tube*", "Cats - YouTube", False),
        ("cats*youtube", "Cats and dogs - YouTube", True),
        ("r/????", "r/rust", True),
        ("r/????", "r/python", False),
        ("*[WIP]*", "Why I left", False),
        ("*[WIP]*", "[WIP] Refunds", True),
        ("*a" * 100 + "b", "a" * 500, False),
    ],
)
def test_a_focus_title_takes_wildcards(a, title, window, blocks):
    with a.open() as memory:
        memory.focus.block(title=title)
        assert (memory.focus.observe("Firefox", window).gate == "block") == blocks


def test_a_focus_rule_of_the_first_release_stays_literal_until_it_is_edited(a):
    with a.open() as memory:
        store = memory.focus._store
        store.append(store.draft(focus_rows.RULE, {"effect": "block", "title": "*scratch*"}))
        assert memory.focus.observe("Emacs", "from scratch").gate != "block"
        [old] = memory.focus.rules()
        new = memory.focus.edit_rule(old.id, "block", title=old.title)
        assert old.literal and not new.literal and memory.focus.rules() == [new]
        assert memory.focus.edit_rule(new.id, "block", title=new.title) == new
        memory.focus.allow(app="Emacs", title="scratch buffer")
        assert [rule.overridden_by for rule in memory.focus.rules()] == [None, new.id]


def test_overridden_pins_and_rules_are_marked(a):
    def marks(listed):
        return {each.topic: [(other.topic, other.wholly) for other in each.overridden_by] for each in listed}

    with a.open() as memory:
        for pin in ("ci.deploy", "prod.*", "chat"):
            memory.attention.pin(pin)
        memory.focus.add("Writing")
        memory.policy.set_rule("ci", "digest")
        memory.policy.set_rule("prod.*.debug", "drop")
        memory.policy.set_rule("chat", "drop", profile="Writing")
        assert marks(memory.attention.pins()) == {
            "chat": [("chat", False)],
            "ci.deploy": [("ci", True)],
            "prod.*": [("prod.*.debug", False)],
        }
        memory.policy.mute("ci")
        report = memory.policy.get()
        assert "overridden by the rule that sends ci to drop: Route ci to digest" in report.markdown
        assert not memory.policy.import_text(report.markdown).added

        assert len(memory.policy.set_rule("CI", "interrupt").removed) == 2
        assert not memory.policy.set_rule("ci", "interrupt").added
        assert [rule.text for rule in memory.policy.get().rules if rule.topic == "ci"] == ["Route ci to interrupt"]
        assert marks(memory.attention.pins())["ci.deploy"] == []
        with pytest.raises(AmemError, match="meanwhile"):
            memory.policy.set_rule("ci", "drop", id=next(rule.id for rule in report.rules if rule.topic == "ci"))
