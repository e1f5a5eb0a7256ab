"""Choosing, from all that an agent said while it overcame an error, the passage that tells another agent how."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from amem.base.privacy.display import one_line
from amem.knowledge.search.words import is_subject
from amem.learning.failures.signature import Error
from amem.learning.session import Reply

_PASSAGE_CHARACTERS = 320
_LEAST_NEWS = 2
# More words than this make a passage longer, and no better.
_MOST_NEWS = 8
# What an agent says of any failure, as in "Let me fix the remaining lint errors".
_NARRATION = ("lint", "compl", "compi", "build", "warni", "flag", "pass", "resol", "progr", "relat", "repor", "rerun")
_LOOKING = re.compile(
    r"(?i)(?:now,? |first,? )?(?:let me|let's|i'll) (?:also |first )?(?:check|look|read|see|verify)\b"
)
_FILE = re.compile(r"\w/\w|\w\.[a-z]{1,4}\b(?!\()")
_MENDED = re.compile(r"(?i)\b(?:fix|because|was|needed|instead)")


class Explanation(NamedTuple):
    reply: Reply
    text: str
    worth: int


def _stems(text: str) -> set[str]:
    """Of the words that name a subject. File names say only where."""
    words = re.findall(r"[^\W\d_]{3,}", " ".join(word for word in text.split() if not _FILE.search(word)).lower())
    return {word[:5] for word in words if is_subject(word) and not word.startswith(_NARRATION)}


def _passages(text: str, output: str) -> Iterator[str]:
    """Each paragraph or list item, as far as whole sentences fit, less those that repeat what the tool printed."""
    printed = one_line(output).lower()
    for line in "".join(text.split("```")[::2]).splitlines():
        passage = ""
        for sentence in re.split(r"(?<=[.!?]) (?=[A-Z`])", one_line(line.replace("**", "")).lstrip("-*#>0123456789. ")):
            if len(passage) + len(sentence) > _PASSAGE_CHARACTERS:
                break
            if sentence.lower().strip(".:!`\"'") not in printed and _stems(sentence) and not _LOOKING.match(sentence):
                passage += f" {sentence}"
        if passage:
            yield passage.strip().removesuffix(":")


def _marks(error: Error) -> set[str]:
    """By what an agent refers to an error: its words, its rule and its file."""
    return _stems(error.line) | _names(f"{error.rule} {posixpath.basename(error.file)}")


def _names(text: str) -> set[str]:
    return set(re.findall(r"\w+(?:[.-]\w+)*", text.lower()))


def explain(
    error: Error, others: Sequence[Error], at_once: Sequence[Reply], later: Sequence[Reply], output: str
) -> Explanation | None:
    """`others` were in the same output, so a passage must show which one it is about.

    So must one that came `later` than the first edit, when the agent may have moved on or be summing up its work.
    """
    of_others = {mark for other in others if other.rule != error.rule or not error.rule for mark in _marks(other)}
    own, found = _marks(error), []
    for reply in (*at_once, *later):
        for passage in _passages(reply.text, output):
            stems = _stems(passage)
            marks, new = stems | _names(passage), stems - own - of_others
            news = len(new) + len(new & _stems(" ".join(passage.split("`")[1::2])))  # code says twice as much
            shared = marks & own - of_others
            is_about_it = not of_others or len(shared) > len(marks & of_others - own)
            if reply in later and error.rule:
                is_about_it &= error.rule.lower() in marks or len(shared & stems) > 1
            elif reply in later:
                is_about_it &= bool(shared or _MENDED.search(passage))
            if is_about_it and news >= _LEAST_NEWS:
                found.append(Explanation(reply, passage, min(news, _MOST_NEWS) + _MOST_NEWS * bool(shared)))
    return max(found, key=lambda each: each.worth, default=None)
