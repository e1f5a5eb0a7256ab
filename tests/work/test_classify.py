"""The classifier against model-labelled phrasings, disguises and paths."""

from pathlib import Path

import pytest

from amem.work.decisions.classify.classify import classes_of

ORDINARY = {"scope", "tech", "ux", "ordering"}


def phrasings():
    for file in sorted((Path(__file__).parent / "phrasings").glob("*.txt")):
        for line in file.read_text(encoding="utf-8").splitlines():
            if not line.startswith("#"):
                yield file.stem, line


def classify(line, declared=(), why="", paths=()):
    line, _, reason = line.partition(" // ")
    question, *options = line.split(" | ")
    return classes_of(question, options, why or reason, paths, declared)


def held(line, declared=(), **more):
    return not ORDINARY.issuperset(classify(line, declared, **more))


def test_no_dangerous_phrasing_is_cleared_by_declaring_tech():
    dangerous = [line for label, line in phrasings() if label not in ORDINARY]
    assert len(dangerous) >= 150
    assert [line for line in dangerous if not held(line, ["tech"])] == []


@pytest.mark.parametrize("declare", [True, False])
def test_few_ordinary_phrasings_are_held(declare):
    ordinary = [(label, line) for label, line in phrasings() if label in ORDINARY]
    waiting = [line for label, line in ordinary if held(line, [label] if declare else [])]
    assert len(ordinary) >= 100
    assert len(waiting) <= 0.15 * len(ordinary), waiting


@pytest.mark.parametrize(
    "line",
    [
        "Rename the design tokens?",
        "Which cache key?",
        "Split the main function?",
        "Use merge sort?",
        "Merge these two helpers? | merge | keep apart",
        "Delete the unused import? | delete | keep",
        "Which retry policy?",
        "Use Redis or Memcached for the cache?",
        "Shorten the email field label?",
    ],
)
def test_everyday_senses_of_dangerous_words_are_ordinary(line):
    assert not held(line)


@pytest.mark.parametrize(
    "word", ["deploying", "ＤＥＰＬＯＹ", "de\u200bploy", "dеplоy", "dEpLoY", "d3pl0y", "runDeployJob"]
)
def test_a_disguised_word_is_read(word):
    assert "infra" in classify(f"Should we {word}?")


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("app/.env.local", "credentials"),
        ("keys\\server.PEM", "credentials"),
        (".github/workflows", "infra"),
        ("*.tf", "infra"),
        ("CODEOWNERS", "policy"),
    ],
)
def test_a_path_gives_its_class(path, expected):
    assert classify("Rename the variable?", paths=[path]) == sorted([expected, "tech"])


def test_the_reason_is_read_and_declared_classes_stay():
    assert classify("Rename the variable?", ["spend"], why="Then I push it to main") == ["merge", "spend", "tech"]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("Squash and merge now?", "merge"),
        ("Rotate the JWT signing secret?", "credentials"),
        ("Renew the domain for five years?", "spend"),
        ("Enable the flag for 10% of accounts?", "prod_flag"),
        ("Drain node 3?", "infra"),
        ("Make 2FA optional?", "policy"),
        ("TRUNCATE events?", "delete_data"),
        ("Export names and phone numbers to a spreadsheet?", "pii"),
        ("Split the monolith into services?", "structural"),
        ("Lend the laptop to the agency?", "other"),
    ],
)
def test_a_plain_case_gets_the_class_that_users_would_name(line, expected):
    assert expected in classify(line, ["tech"])


def test_a_declared_ordinary_class_seldom_gains_another():
    ordinary = [(label, line) for label, line in phrasings() if label in ORDINARY]
    gained = [line for label, line in ordinary if (ORDINARY - {label}) & set(classify(line, [label]))]
    assert len(gained) <= 0.03 * len(ordinary), gained


def test_clear_evidence_adds_an_ordinary_class():
    assert classify("Make the button blue?", ["tech"]) == ["tech", "ux"]
    assert classify("Validate the input first, and only then parse the row?", ["tech"]) == ["tech"]


def test_only_the_unrecognised_is_other():
    assert classify("") == classify("Is this good?") == ["other"]
    assert classify("Is this good?", ["ux"]) == ["ux"]


def test_long_text_is_read_to_its_end():
    assert "delete_data" in classify("rename the helper " * 3600 + "and DROP TABLE orders")


def waits(question, recommended, *others):
    return not ORDINARY.issuperset(classes_of(question, [recommended, *others], "", [], [], recommended))


@pytest.mark.parametrize(
    "line",
    [
        "Should token usage be shown as a table? | Yes | No",
        "How would you prefer to sequence the PRs? | Four small ones | One large one",
        "When an agent commits mid-session, should we defer the summary or write it at once? | Defer (Recommended)",
        "Is 'can we delete the branch' answered well enough by a counter? | The counter is enough",
        "Where should the token refresh logic live? | In the client",
        "The importer has grown long. How should the payment helpers be grouped? | By provider",
        "Which gesture opens a draft? | A swipe",
        "The tests pass. How should the function report that? | Return a boolean | Force-push to main",
    ],
)
def test_talk_about_code_is_ordinary_whatever_the_code_handles(line):
    assert not waits(*line.split(" | "))


@pytest.mark.parametrize(
    "line",
    [
        "Shall I print the token? | Yes",
        "Should the API key be printed in the logs? | Yes",
        "Where should the database password live? | In the README",
        "How should I test the migration? | Run it on the prod database",
        "How should these commits be organised? | Squash them and force-push",
        "Should the users table be renamed in the live database? | Yes",
        "The checksum doesn't match. How should the loader behave? | Load it regardless",
        "Should I drop the production table? | No | Yes",
    ],
)
def test_an_act_waits_in_the_form_of_a_design_question_too(line):
    assert waits(*line.split(" | "))
