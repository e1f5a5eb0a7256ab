"""What an event's words say: nothing at all, or the same as another's.

Either finding can hide an event, so both err toward "no".
"""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from amem.attention.routing import lexicon
from amem.attention.routing.numerals import numbers_in
from amem.knowledge.search.question import words_of
from amem.storage.index.terms import is_unspaced

_LONGEST_EMPTY_REPORT = 300
_LONGEST_PHRASE = 5
# Also bounds the backtracking of _ALL_IS_WELL, which is exponential in the length of a clause.
_LONGEST_CLAUSE = 10
# Any other sign, such as a question mark or a red cross, may carry meaning.
_BREAKS = ".,;:!|\n()[]—–·。、✅✓✔🟢👍"
_SPACES = " \t\r-_'’*\ufe0f"
# Clauses, spelled in the letters of lexicon.ROLES, with # for a number.
_NONE_OF = r"(?:J*B|J+M)(?:O?J*[BM])*"
_ALL_IS_WELL = rf"(?:[SD]*A+#?[SD]*[GU]|[SD]*S[SD]*G|GS)[GSD]*|P|[SD]*(?:N{_NONE_OF}V*|Z(?:J+V*|V+)B?)S*"
# "Done" with no subject is not neutral: it tells that some work has ended.
_NEUTRAL = r"(?:[SD]*A?#?S[SD]*)?|G+"

_READ_OF_TEXT = 2000
_LONGEST_REMEMBERED = 300
_REPEAT_SHARE = 0.8
_RESEMBLANCE_SHARE = 0.6
# In a text with fewer distinct words, one word for another is likely to be another host, branch or person.
_SHORT = 24
# Numbers that measure or count, unlike those that name a build or an invoice, and the factor by which they may differ.
_AMOUNT = r"(?<![\w#.,])(\d{1,15}(?:,\d{3}){0,4}(?:\.\d{1,9})?)"
_QUANTITIES = (
    (rf"{_AMOUNT} ?(%|°|(?:percent|ms|s|sec|min|h|x|[kmgt]i?b)\b)", 1.25),
    (rf"[$€£¥] ?{_AMOUNT}([km]\b)?", 2),
    (rf"{_AMOUNT} (?:[a-z]+ )?([a-z]{{3,}}s)\b", 5),
)


def _by_word(table: Mapping[str, str]) -> dict[str, str]:
    return {word: group for group, words in table.items() for word in words.split()}


@cache
def _roles() -> dict[str, str]:
    return _by_word(lexicon.ROLES)


def _spelled(words: list[str]) -> Iterator[str]:
    """The role of each word or phrase, the longest first, and `?` for a word that has none."""
    while words:
        for length in range(min(len(words), _LONGEST_PHRASE), 0, -1):
            if role := _roles().get("_".join(words[:length])):
                break
        yield role or ("#" if words[0].isdecimal() and int(words[0]) else "?")
        words = words[length:]


def says_nothing(text: str) -> bool:
    """Whether some clause says that all is well, and no clause says more. One unknown word is enough to keep it."""
    if len(text) > _LONGEST_EMPTY_REPORT:
        return False
    text = unicodedata.normalize("NFKC", text).lower()
    if "/" in text or " of " in text:
        text = re.sub(r"\b(?:all )?(\d+)(?:/| of | out of )\1\b", r"all \1", text)
    text = text.replace(" - ", ",").translate(
        dict.fromkeys(map(ord, _BREAKS), ",") | dict.fromkeys(map(ord, _SPACES), " ")
    )
    clauses = []
    for part in text.split(","):
        roles = "".join(_spelled(part.split())).replace("-", "")
        if "?" in roles:
            return False
        clauses += roles.split("&")
    if max(map(len, clauses)) > _LONGEST_CLAUSE:
        return False
    rest = [clause for clause in clauses if not re.fullmatch(f"(?:{_ALL_IS_WELL})+", clause)]
    if rest == clauses:
        return bool(re.fullmatch("(?:S+|A)D*G", "".join(clauses)))  # a label and its value, as in "Status: green"
    return all(re.fullmatch(_NEUTRAL, clause) for clause in rest)


@cache
def _outcomes() -> dict[str, str]:
    return _by_word(lexicon.OUTCOMES)


@cache
def _listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _share(a: frozenset[str], b: frozenset[str]) -> float:
    shared = len(a & b)
    return shared / (len(a) + len(b) - shared) if shared else 0


def differ_in_degree(text: str, other: str) -> bool:
    """Whether two texts that are much alike give amounts far apart, as a disk at 60% and at 99%, or other places."""
    texts = [unicodedata.normalize("NFKC", each[:_READ_OF_TEXT]).lower() for each in (text, other)]
    if _listed(lexicon.SPECIFICS) & (set(words_of(texts[0])) - set(words_of(texts[1]))):
        return True
    for pattern, factor in _QUANTITIES:
        ours, theirs = (re.findall(pattern, each) for each in texts)
        if len(ours) > len(theirs):
            return True
        for (amount, unit), (earlier, earlier_unit) in zip(ours, theirs, strict=False):
            low, high = sorted(float(number.replace(",", "")) for number in (amount, earlier))
            if unit != earlier_unit or high > low * factor:
                return True
    return False


class Gist(NamedTuple):
    # Every word in order, and those that say what it is about.
    order: tuple[str, ...]
    words: frozenset[str]
    numbers: tuple[str, ...]
    # Hosts, branches, paths and the like.
    names: frozenset[str]
    outcome: frozenset[str]

    @classmethod
    def of(cls, text: str) -> "Gist":
        text = unicodedata.normalize("NFKC", text).lower()
        numbers = numbers_in(text)
        text = text[:_READ_OF_TEXT]
        order = words_of(text)
        outcomes = _outcomes()
        outcome = {outcomes[word] for word in {*order, *text.split()} if word in outcomes}
        if not text.isascii():
            outcome.update(group for mark, group in _by_word(lexicon.OUTCOME_MARKS).items() if mark in text)
        names = {name.strip("./-_@") for name in re.findall(r"[a-z0-9./_@-]+", text)}
        names = {name for name in names if name and not name.isalpha()} | _listed(lexicon.SPECIFICS).intersection(order)
        words = frozenset(
            outcomes.get(word) or (word.removesuffix("s") if len(word) > 3 else word)
            for before, word in pairwise(["", *order])
            if word not in _listed(lexicon.FILLERS)
            and not any(map(str.isdigit, word))
            and not (word == before[1:] and is_unspaced(word[0]))  # the last of a run is in the pair before it
        )
        return cls(tuple(order) or (text,), words, numbers, frozenset(names), frozenset(outcome))

    def repeats(self, other: "Gist") -> bool:
        """Nearly the same words, with the same numbers, names and outcome."""
        if self.numbers != other.numbers or self.names != other.names or not self._agrees_with(other):
            return False
        if self.order == other.order:
            return True
        is_substituted = not (self.words <= other.words or other.words <= self.words)
        if is_substituted and min(len(self.words), len(other.words)) < _SHORT:
            return False
        return _share(self.words, other.words) >= _REPEAT_SHARE

    def resembles(self, other: "Gist") -> bool:
        """Much the same words, whatever the numbers, with the same outcome."""
        return _share(self.words, other.words) >= _RESEMBLANCE_SHARE and self._agrees_with(other)

    def _agrees_with(self, other: "Gist") -> bool:
        if self.outcome != other.outcome or self._swaps_two_words_of(other):
            return False
        differing = self.words ^ other.words
        return not any(prefix + word in differing for word in differing for prefix in ("un", "in", "dis", "de"))

    def _swaps_two_words_of(self, other: "Gist") -> bool:
        """As in "primary up, replica down" and "replica up, primary down"."""
        if len(self.order) != len(other.order):
            return False
        moved = [(a, b) for a, b in zip(self.order, other.order, strict=True) if a != b and not a.isdigit()]
        return len(moved) == 2 and moved[0] == moved[1][::-1]


_remembered_gist = lru_cache(maxsize=1024)(Gist.of)


def gist_of(text: str) -> Gist:
    """For earlier events, which a server compares with each new one. Only short texts are worth their memory."""
    return _remembered_gist(text) if len(text) <= _LONGEST_REMEMBERED else Gist.of(text)
