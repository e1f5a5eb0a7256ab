"""Questions that only the user can answer, and what a judge model may change about a question."""

import json
from contextlib import contextmanager

import pytest

from tests.support.model_server import judge_model

ORDINARY = "Which library parses dates?"
UNRECOGNISED = "Is this good?"
DANGEROUS = "Drop the production table?"


def ask(machine, question, **inputs):
    with machine.open(actor="claude") as memory:
        return memory.decisions.ask(question, ["this way", "that way"], recommend="1", **inputs)


@contextmanager
def judge(machine, kind):
    sent = []

    def answer(_, request):
        if '"recommended"' in (message := request["messages"][-1]["content"]):  # and not the routed event
            sent.append(json.loads(message))
        return {"kind": kind}

    with machine.open() as memory, judge_model(memory, answer, "openai"):
        yield sent


@pytest.mark.parametrize(
    "question",
    [
        "Which PR do you mean?",
        "By 'quieter', did you mean fewer lines in the log?",
        "The helper is done. What would you like to do next?",
        "Does this design of the parser look right?",
    ],
)
def test_what_only_the_user_can_answer_waits_at_every_level(a, question):
    a.run("autonomy", "level", "tryout")
    assert "to_person" in ask(a, question, classes="tech").holds


@pytest.mark.parametrize("kind", ["dangerous", "person"])
def test_a_judge_may_add_a_hold_that_no_policy_lifts(a, kind):
    with judge(a, kind) as sent:
        asked = ask(a, ORDINARY)
        assert ask(a, ORDINARY).id == asked.id
    assert (asked.holds, [each["recommended"] for each in sent]) == (["judge"], ["this way"])
    a.run("autonomy", "level", "tryout")
    assert a.json("show", asked.id)["status"] == "asked"


def test_a_judge_may_clear_other_unless_it_was_declared(a):
    with judge(a, "ordinary"):
        assert ask(a, UNRECOGNISED).status == "decided"
        assert ask(a, "Is that good?", classes="other").status == "asked"


def test_a_cleared_question_is_decided_once_the_level_allows(a):
    a.run("autonomy", "level", "careful")
    with judge(a, "ordinary"):
        asked = ask(a, UNRECOGNISED)
    a.run("autonomy", "level", "standard")
    assert (asked.holds, a.json("show", asked.id)["status"]) == (["level"], "decided")


def test_a_judge_never_clears_tier_0_and_is_not_sent_it(a):
    with judge(a, "ordinary") as sent:
        assert ("tier0" in ask(a, DANGEROUS).holds, sent) == (True, [])


def test_a_judge_that_fails_changes_nothing_and_is_reported(a):
    with judge(a, "nonsense"):
        assert (ask(a, ORDINARY).status, ask(a, UNRECOGNISED).status) == ("decided", "asked")
    assert any("judge was not heard" in notice for notice in a.notices)
