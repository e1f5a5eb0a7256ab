"""What the user answered to a host's question tool."""

import time

import pytest

from amem.base import times
from tests.support.transcripts import claude_tool, write
from tests.support.world import DAY, converge, files_holding, wait_until

QUESTION = "Which database should the cache use?"
OPTIONS = ("Redis (Recommended)", "SQLite")


def answered(machine, answer="SQLite", question=QUESTION, options=OPTIONS, **fields):
    given = {"questions": [{"question": question, "options": [{"label": label} for label in options]}]}
    return write(
        machine, *claude_tool("AskUserQuestion", given, machine.cwd, "", {"answers": {question: answer}}, **fields)
    )


def learn(machine, path, *, auto=False):
    with machine.open() as memory:
        memory.learning.on(auto=auto)
        memory.learning.learn_from(path)
        return memory.decisions.list()


def test_asking_again_returns_the_answer_and_it_is_no_news(a):
    (kept,) = learn(a, path := answered(a, days_ago=2))
    assert (kept.status, kept.choice, kept.by, kept.recommend) == ("answered", "SQLite", "person", "Redis")
    assert abs(times.seconds_of(kept.at) - (time.time() - 2 * DAY)) < 60
    assert learn(a, path) == [kept]
    with a.open(actor="codex") as memory:
        assert memory.decisions.ask(QUESTION, ["Redis", "SQLite"], recommend="Redis") == kept
        assert [hit.id for hit in memory.recall.search_all("cache database")] == [kept.id]
        assert memory.decisions.count_new() == 0
    assert "systemMessage" not in a.hook() and "## News" not in a.session_brief()


@pytest.mark.parametrize("auto", [False, True])
def test_it_syncs_only_with_auto(a, auto):
    learn(a, answered(a), auto=auto)
    assert bool(files_holding(a.home / "log", "SQLite")) == auto


def test_the_latest_answer_stands_however_often_it_is_read(a):
    answered(a, days_ago=2)
    path = answered(a, "Postgres, as everywhere else", days_ago=1)
    for _ in range(2):
        (kept,) = learn(a, path)
        assert (kept.status, kept.say, len(kept.history)) == ("answered", "Postgres, as everywhere else", 2)


def test_it_answers_a_waiting_question_which_is_news(a):
    with a.open(actor="codex") as memory:
        waiting = memory.decisions.ask(QUESTION, ["Redis", "SQLite"])
    (kept,) = learn(a, answered(a))
    assert (kept.id, kept.choice) == (waiting.id, "SQLite")
    assert "SQLite" in a.session_brief()


def test_a_purged_answer_is_not_kept_again(a):
    (kept,) = learn(a, path := answered(a))
    a.run("purge", kept.id, "--yes")
    assert learn(a, path) == [] and not files_holding(a.home, "should the cache use")


@pytest.mark.parametrize(
    ("question", "options", "answer"),
    [
        ("Which next?", ["Continue", "Stop"], "Continue"),
        ("How should these fixups be committed?", ["New commit", "Amend"], "Amend"),
        ("Which PR would you like reviewed?", ["#325", "#332"], "#325"),
        ("Should I push the branch to origin?", ["Yes", "No"], "Yes"),
        ("Is it fine if all rows in the production database are deleted?", ["Yes", "No"], "Yes"),
        (QUESTION, OPTIONS, "what does the cache hold?"),
        (QUESTION, OPTIONS, "the one at ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"),
    ],
)
def test_answers_of_the_moment_and_secrets_are_left(a, question, options, answer):
    assert learn(a, answered(a, answer, question, options)) == []


def choices(machine):
    with machine.open() as memory:
        return [(each.id, each.status, each.choice) for each in memory.decisions.list()]


@pytest.mark.parametrize("command", [("send",), ("on", "--auto", "--accept-waiting")])
def test_an_answer_that_stays_is_named_and_can_be_sent(pair, command):
    a, b = pair
    learn(a, path := answered(a, days_ago=2))
    for told in (("sync",), ("sync", "status"), ("status",), ("learn",)):
        assert "amem learn send" in a.run(*told).stdout
    a.run("learn", *command)
    assert a.json("learn", "send")["answers"] == 0 and "amem learn send" not in a.run("sync").stdout
    converge(a, b)
    (kept,) = learn(a, path)
    assert choices(a) == choices(b) == [(kept.id, "answered", "SQLite")]
    assert "## News" not in a.session_brief() + b.session_brief()
    change(a, kept.id, "Redis")
    converge(a, b)
    assert choices(b) == [(kept.id, "changed", "Redis")]
    b.run("purge", kept.id, "--yes")
    converge(b, a)
    assert learn(a, path) == [] and not files_holding(a.home, "should the cache use")


def change(machine, id, choice):
    with machine.open() as memory:
        memory.decisions.change(id, choice, apply=memory.decisions.change(id, choice).preview)


@pytest.mark.parametrize("later", ["learned", "changed"])
def test_a_later_choice_in_a_question_that_stayed_reaches_other_machines(pair, later):
    a, b = pair
    (kept,) = learn(a, answered(a, days_ago=2))
    if later == "learned":
        learn(a, answered(a, "Redis", days_ago=1), auto=True)
    else:
        change(a, kept.id, "Redis")
        assert a.json("learn", "send")["answers"] == 1
    converge(a, b)
    assert choices(a) == choices(b) and [choice for _, _, choice in choices(b)] == ["Redis"]


def test_what_a_session_did_while_learning_was_off_stays_unread(a, monkeypatch):
    now = time.time()
    for days_ago, choose in ((5, "on"), (3, "off"), (1, "on")):
        with a.open() as memory:
            monkeypatch.setattr(memory._store, "now", lambda days_ago=days_ago: now - days_ago * DAY)
            getattr(memory.learning, choose)()
    answered(a, question="Which database should the merger use?", days_ago=2)
    path = answered(a)
    a.hook("stop", transcript_path=str(path))
    with a.open() as memory:
        memory.learning.catch_up()
    wait_until(lambda: choices(a))
    assert len(choices(a)) == 1 and not files_holding(a.home, "merger")
    assert len(learn(a, path)) == 2
