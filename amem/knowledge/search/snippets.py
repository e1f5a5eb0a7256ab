"""The part of a note that answers a question, and where its words are."""

import re
from collections.abc import Mapping, Sequence

from amem.base.privacy.display import one_line
from amem.knowledge.search.inflection import irregular_forms, rough_stem
from amem.knowledge.search.question import Term, words_of
from amem.storage.index.terms import is_unspaced

CHARACTERS = 240
_LEAD_IN = 30
_Mark = tuple[int, int, str]  # start, end, and the stem that matched


def _marks(text: str, words: Sequence[str], starts: Mapping[str, str]) -> list[_Mark]:
    stems = {rough_stem(form) for word in words for form in (word, *irregular_forms(word))}
    marks = []
    prefixes = tuple(starts.values())
    judged: dict[str, str | None] = {}
    for token in re.finditer(r"[^\s!-/:-@\[-`{-~]+[+#]{0,2}", text):
        if token[0] not in judged:
            spaced = (word for word in words_of(token[0]) if not is_unspaced(word[0]))
            judged[token[0]] = next(
                (s for w in spaced if (s := rough_stem(w)) in stems or w.startswith(prefixes)), None
            )
        if stem := judged[token[0]]:
            marks.append((*token.span(), stem))
    for word in words:
        if is_unspaced(word[0]):
            form = word if word in text else starts.get(word, word)
            marks += [(*found.span(), word) for found in re.finditer(re.escape(form), text)]
    return sorted(marks)


def _start(text: str, marks: list[_Mark]) -> int:
    """Where the window with the most different words begins."""

    def variety(index: int) -> int:
        end = marks[index][0] + CHARACTERS - _LEAD_IN
        return len({stem for start, _, stem in marks[index : index + 50] if start < end})

    if len(text) <= CHARACTERS or not marks:
        return 0
    first = marks[max(range(len(marks)), key=variety)][0]
    if first <= _LEAD_IN:
        return 0
    return text.find(" ", first - _LEAD_IN, first) + 1 or first - _LEAD_IN


def cut(text: str, words: Sequence[str], terms: Sequence[Term]) -> tuple[str, list[tuple[int, int]]]:
    """One printable line, and the character ranges in it to highlight."""
    text = one_line(text)
    marks = _marks(text, words, {term.word: term.prefix for term in terms if term.prefix})
    start = _start(text, marks)
    end, opening = start + CHARACTERS, "…" * (start > 0)
    ranges: list[tuple[int, int]] = []
    for first, last, _ in marks:
        if start <= first and last <= end:
            first, last = first - start + len(opening), last - start + len(opening)
            if ranges and first <= ranges[-1][1]:
                first, last = ranges[-1][0], max(last, ranges.pop()[1])
            ranges.append((first, last))
    return opening + text[start:end] + "…" * (end < len(text)), ranges
