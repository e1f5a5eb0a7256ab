"""Matching text against word lists, whatever its case, accents, inflections or look-alike letters.

Matching is by set lookups, so the time grows only with the text's length.
"""

import re
import unicodedata

_LOOK_ALIKES = str.maketrans(
    "авекмнорстухіјѕԁԛԝһӏАВЕКМНОРСТУХІЈЅαεικνορτυχΑΒΕΖΗΙΚΜΝΟΡΤΥΧıɡɑøłđ’",
    "abekmhopctyxijsdqwhlABEKMHOPCTYXIJSaeikvoptuxABEZHIKMNOPTYXigaold'",
)
_DIGITS_AS_LETTERS = str.maketrans("01345", "oieas")
_INVISIBLE_CATEGORIES = frozenset({"Cf", "Mn", "Me"})
_WORD = re.compile(r"[a-z][a-z0-9]*|[0-9]+|[%$]|#(?=[0-9])|[?!;\n]|[.,:](?= )")
_CAMEL_BOUNDARY = r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_ENDINGS = ("s", "es", "ed", "ing", "ment", "ments", "ion", "ions", "ly")
_IRREGULAR = {
    "went": "go", "gone": "go", "sent": "send", "bought": "buy", "paid": "pay", "spent": "spend", "threw": "throw",
    "thrown": "throw", "blew": "blow", "blown": "blow", "tore": "tear", "torn": "tear", "spun": "spin", "gave": "give",
    "given": "give", "took": "take", "taken": "take", "made": "make", "built": "build", "removal": "remove",
    "erasure": "erase", "destruction": "destroy", "rewritten": "rewrite", "overwritten": "overwrite",
}  # fmt: skip


def visible(text: str) -> str:
    """The text without zero-width characters, and with full-width ones made ordinary."""
    if text.isascii():
        return text
    return "".join(char for char in unicodedata.normalize("NFKC", text) if unicodedata.category(char) != "Cf")


def plain(text: str) -> str:
    """The text as it would be typed on an English keyboard. Letters of other scripts mostly stay."""
    if text.isascii():
        return text
    kept = []
    for char in unicodedata.normalize("NFKD", text):
        category = unicodedata.category(char)
        if category not in _INVISIBLE_CATEGORIES:
            kept.append("$" if category == "Sc" else char)
    return "".join(kept).translate(_LOOK_ALIKES)


def readings(text: str) -> list[list[str]]:
    """The words of plain text, with clause ends among them; and again with camelCase split, where that differs."""
    has_camel_case = any(
        not word[1:].islower() and not word.isupper() and word != word.lower() for word in text.split()
    )
    spellings = (text, re.sub(_CAMEL_BOUNDARY, " ", text)) if has_camel_case else (text,)
    return [_WORD.findall(each.lower()) for each in spellings]


def forms(word: str) -> set[str]:
    """The dictionary forms that a word may have. The wrong guesses are not words, so they match nothing."""
    if word == "#":
        return {"numbered"}
    if word.isdigit():
        return {word, "#"}
    found = {word, _IRREGULAR.get(word, word)}
    if not word.isalpha():
        found |= {word.rstrip("0123456789"), word.translate(_DIGITS_AS_LETTERS)}
    if "is" in word:
        found.add(word.replace("ise", "ize").replace("isation", "ization"))
    if word.endswith(("ies", "ied")):
        found.add(word[:-3] + "y")
    for ending in _ENDINGS:
        if word.endswith(ending) and len(stem := word[: -len(ending)]) > 1 and not word.endswith("eed"):
            found.add(stem)
            if ending[0] in "ei":
                found.add(stem + "e")
                if stem[-1] == stem[-2]:
                    found.add(stem[:-1])
    return found


_LONGEST_PHRASE = 4
# Left out of phrases, so that "roll_out" also reads "roll it out" and "to_main" reads "to our main".
_FILLERS = frozenset(
    {"a", "an", "the", "it", "this", "that", "these", "those", "them", "our", "my", "your", "their", "its", "s"}
)


class Terms:
    """A list of terms in dictionary form, separated by white space.

    `_` joins a phrase's words and `#` is any number.
    """

    def __init__(self, *lists: str) -> None:
        self.all = frozenset(" ".join(lists).split())

    def among(self, found: set[str]) -> bool:
        return not self.all.isdisjoint(found)


class Rule:
    """Gives a class when one of `terms` occurs, with one of `beside` if given, and with none of `unless`.

    With `is_subject`, the terms name only what a question is about, which counts where it asks leave for an act.
    """

    def __init__(
        self,
        gives: str,
        terms: Terms,
        beside: Terms | None = None,
        unless: Terms | None = None,
        *,
        is_subject: bool = False,
    ) -> None:
        self.gives, self.terms, self.beside, self.unless = gives, terms, beside, unless
        self.is_subject = is_subject
        self.lists = [each for each in (terms, beside, unless) if each]

    def relevant(self, found: set[str]) -> set[str]:
        return {term for terms in self.lists for term in terms.all & found}

    def applies(self, found: set[str]) -> bool:
        return (
            self.terms.among(found)
            and (self.beside is None or self.beside.among(found))
            and (self.unless is None or not self.unless.among(found))
        )


def terms_in(text: str, openers: frozenset[str], harmless: Terms | None = None) -> set[str]:
    """Every word, and each phrase that starts with an opener. The words of a harmless phrase are left out."""
    found: set[str] = set()
    for reading in readings(plain(text)):
        known = {word: forms(word) for word in set(reading)}
        # "merge it" at the end of a clause is an idiom, whatever else the sentence names.
        for verb, pronoun, after in zip(reading, reading[1:], [*reading[2:], "."], strict=False):
            if pronoun in ("it", "this") and not after.isalnum():
                found |= {f"{form}_it" for form in known[verb]}
        words = [word for word in reading if word not in _FILLERS]
        spans = []
        for start, word in enumerate(words):
            spans.append((start, start, known[word]))
            if heads := known[word] & openers:
                for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words))):
                    spans.append((start, end, {f"{head}_{tail}" for head in heads for tail in known[words[end]]}))
                    heads = {f"{head}_{words[end]}" for head in heads}
        excused = {
            at for start, end, phrases in spans if harmless and harmless.among(phrases) for at in range(start, end + 1)
        }
        for start, end, phrases in spans:
            # A phrase that reaches outside the harmless one still counts: "to main" in "push to main page".
            if start not in excused or end not in excused:
                found |= phrases
    return found
