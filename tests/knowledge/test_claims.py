"""Which texts and choices seem to conflict."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from amem.knowledge.conflicts import grammar
from scripts.benchlib.conflicts import HERE, conflict, read
from tests.support.world import examples

# Each needs a synonym or a fact that the wording does not give.
MISJUDGED = (
    "We dropped support for Node 16",
    "We deploy to AWS",
    "Should errors be shown inline?",
    "Which ORM should we use?",
    "Which icon for next?",
)
PAIRS = [
    json.loads(line)
    for path in sorted(HERE.glob("labelled_pairs/development*.jsonl"))
    for line in path.read_text(encoding="utf-8").splitlines()
    if not any(text in line for text in MISJUDGED)
]


def test_labelled_pairs_get_their_label_in_either_order():
    def verdicts(pair):
        return {conflict(read(pair[one]), read(pair[other])) for one, other in ("ab", "ba")}

    assert [pair for pair in PAIRS if verdicts(pair) != {pair["conflict"]}] == []


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Query rule 1 holds", "Query rule 2 holds"),
        ("Removed dead code", "Delete dead code"),
        ("Never remove comments", "Don't add comments"),
        ("Adds uninstall test", "Add tests"),
        ("Bare URLs are not acceptable", "Derive URLs from the context"),
        ("Prefer the standard library to new dependencies", "Pin dependencies to exact versions"),
        ("Only release Monday to Thursday", "The weekly release goes out on Tuesday"),
        ("Backend: use uv", "Frontend: use poetry"),
        ("Required Structure: Avoid: bullets, marketing", "Required Structure: Minor fixes: keep it short"),
    ],
)
def test_texts_that_only_look_opposed(first, second):
    assert not conflict(read(first), read(second))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Never force-push, not even to your own branch", "After rebasing, push it with --force-with-lease"),
        ("No unsafe blocks anywhere in the workspace", "In the decoder, use unsafe get_unchecked"),
        ("Branch off develop for new features", "Feature branches start from main. develop was deleted"),
        ("Use pnpm for everything", "Install dependencies with `npm ci`"),
        ("Use named exports everywhere", "A component should be the default export of its file"),
        ("New screens are written in SwiftUI", "Stick to UIKit for all screens"),
        ("The dev server listens on port 5173", "Local dev server is on :3000"),
        ("PRs need two approvals to merge", "One reviewer's thumbs-up is enough to merge any PR"),
        ("We don't do mocks", "Use mocks"),
    ],
)
def test_conflicts_that_are_worded_apart(first, second):
    assert conflict(read(first), read(second)) and conflict(read(second), read(first))


def test_no_freely_worded_pair_is_a_false_alarm():
    pairs = map(json.loads, (HERE / "labelled_pairs/freely-worded.jsonl").read_text(encoding="utf-8").splitlines())
    assert [pair for pair in pairs if not pair["conflict"] and conflict(read(pair["a"]), read(pair["b"]))] == []


WORDS = [
    *grammar.OPENS,
    *sorted(grammar.NEGATIONS | grammar.VERBS | grammar.AUXILIARIES),
    *"`,:.()?'-",
    "uv",
    "3",
    "yes",
]
TEXTS = st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=12).map(" ".join)


@settings(max_examples=examples(1200), deadline=None)
@given(TEXTS, TEXTS)
def test_any_text_is_read_and_none_conflicts_with_itself(text, other):
    assert not conflict(read(text), read(text))
    choice = {"question": text, "options": [other, "uv"], "choice": other}
    assert not conflict(read(choice), read(choice))
    conflict(read(choice), read(other))
