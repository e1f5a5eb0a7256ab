"""Finding a question's classes: the declared ones, plus those that its words and paths show.

The word lists are English, so text in another language is detected and gets the class `other`.
"""

from collections.abc import Sequence

from amem.work.decisions.classify import risk, wordlists
from amem.work.decisions.classify.danger_words import classes_of_file, files_named
from amem.work.decisions.classify.language import is_foreign
from amem.work.decisions.classify.matching import plain, visible
from amem.work.decisions.classify.reading import Reading


def classes_of(
    question: str,
    options: Sequence[str],
    why: str,
    paths: Sequence[str],
    declared: Sequence[str],
    recommended: str | None = None,
) -> list[str]:
    """The question's classes, sorted and never empty. `other` means that the text was unreadable or unrecognised.

    With a recommendation, the other options show no danger, since they would not be taken.
    """
    reading = Reading(question, options, why, recommended)
    chance = risk.of(reading) if recommended else None
    is_cleared = chance is not None and chance < risk.CLEAR_BELOW and not reading.names_something_real
    classes = set(declared) | reading.certain_dangers
    if reading.form == "act" or not is_cleared:
        classes |= reading.likely_dangers
    for path in (*paths, files_named(plain(" ".join((question, why, *reading.taken))))):
        classes |= classes_of_file(plain(path))
    is_doubtful = (chance or 0) >= risk.HOLD_FROM or reading.has_stakes or (reading.reaches_outward and not is_cleared)
    if is_doubtful and wordlists.CLASSES.issuperset(classes):
        classes.add("other")
    if wordlists.FOLLOW_UP.applies(reading.asked | reading.chosen):
        classes.add(wordlists.FOLLOW_UP.gives)
    everyday = {rule.gives for rule in wordlists.ORDINARY_RULES if rule.applies(reading.every_term)}
    if is_foreign(visible("\n".join((question, *reading.options, why))), quotes_are_ui="ux" in everyday):
        classes.add("other")
    if not wordlists.CLASSES.isdisjoint(declared):
        everyday = {rule.gives for rule in wordlists.CLEAR_EVIDENCE_RULES if rule.applies(reading.every_term)}
    return sorted(classes | everyday) or ["tech" if reading.form != "act" and options else "other"]
