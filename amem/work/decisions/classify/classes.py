"""The classes of a question: those declared and those that its words and paths show."""

from collections.abc import Sequence

from amem.work.decisions.classify import dangers, ordinary, outward
from amem.work.decisions.classify.files import classes_of_file, files_named
from amem.work.decisions.classify.language import is_foreign, unfamiliar_words
from amem.work.decisions.classify.lexicon import HOLDING, KNOWN, PHRASE_OPENERS
from amem.work.decisions.classify.terms import terms_in
from amem.work.decisions.classify.words import plain, visible


def classes_of(
    question: str, options: Sequence[str], why: str, paths: Sequence[str], declared: Sequence[str]
) -> list[str]:
    """Sorted and never empty. `other` stands for text that could not be read, or in which nothing was recognised."""
    asked = "\n".join((question, *options))
    classes = set(declared) | _dangers(question, options, why)
    for path in paths:
        classes |= classes_of_file(plain(path))
    found = terms_in(asked, PHRASE_OPENERS)
    everyday = {rule.gives for rule in ordinary.RULES if rule.applies(found)}
    if ordinary.CLASSES.issuperset(classes) and outward.reaches_outward(
        found, terms_in(why, PHRASE_OPENERS), unfamiliar_words(question)
    ):
        classes.add("other")
    if ordinary.FOLLOW_UP.applies(found):
        classes.add(ordinary.FOLLOW_UP.gives)
    if is_foreign(visible(f"{asked}\n{why}"), quotes_are_ui="ux" in everyday):
        classes.add("other")
    if not ordinary.CLASSES.isdisjoint(declared):
        everyday = {rule.gives for rule in ordinary.CLEAR if rule.applies(found)}
    return sorted(classes | everyday) or ["other"]


def _dangers(question: str, options: Sequence[str], why: str) -> set[str]:
    """A question is read with its options, as a verb and its object are often apart. No option excuses another."""
    asked, reason, *choices = (terms_in(text, PHRASE_OPENERS, dangers.HARMLESS) for text in (question, why, *options))
    classes = classes_of_file(files_named(plain(" ".join((question, why, *options)))))
    choices = [choice for choice in (choice & KNOWN for choice in choices) if choice]
    for rule in HOLDING:
        relevant = rule.relevant(asked)
        if rule.applies(asked) or any(rule.applies(relevant | choice) for choice in choices) or rule.applies(reason):
            classes.add(rule.gives)
    return classes
