"""Cutting a text into words and punctuation. `note add` loads this, so it compiles no regular expression."""

from collections.abc import Iterator

MAX_CHARACTERS = 2000
STOP, COMMA, COLON = ".", ",", ":"

_MARKS = {**dict.fromkeys(".;!?—–|→", STOP), ",": COMMA, ":": COLON, "(": "(", ")": ")"}
_EDGES = ".;!?,:()[]{}<>\"'*_“”‘’«»"
_PLAIN = (("’", "'"), ("—", " — "), ("\n\n", " . "), ("\n- ", " . "), ("\n* ", " . "), (" - ", " . "), (" -- ", " . "))
_SPELLED_OUT = {"can't": "can not", "cannot": "can not", "won't": "will not", "dont": "do not", "let's": "we"}
_FUNCTION_WORDS = """
a about after all also always am an and any are as at be because been before being both but by can could did do does
each every for from had has have he her here his how i if in instead into is it its just may me might must my never no
nor not of on only or our over please rather shall she should so some than that the their them then there these they
this those to too unless until up us use used uses using very via was we were what when where whether which while who
why will with without would yes you your
"""
FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())


class Word:
    __slots__ = ("is_name", "plain", "stem", "written")

    def __init__(self, plain: str, stem: str, *, is_name: bool = False, written: str = "") -> None:
        self.written = written or plain
        # In lower case. It is empty for code, which is never read as English: `any` is a type.
        self.plain = plain
        # Empty for punctuation.
        self.stem = stem
        # Whether it is written as a name is: as code, with a capital inside a sentence, or with a digit or a dot.
        self.is_name = is_name


def stem_of(word: str) -> str:
    """A form that a word shares with its plural and its participles."""
    if len(word) < 4 or not word.isalpha():
        return word.removesuffix(".js") or word
    if word[-1] == "s" and word[-2] not in "su":
        word = word[:-1]
    if len(word) > 5 and word.endswith(("ing", "ed")):
        word = word[: -3 if word[-1] == "g" else -2]
    if len(word) > 3 and word[-1] == "e":
        word = word[:-1]
    if len(word) > 3 and word[-1] == word[-2]:
        return word[:-1]
    return word[:-1] + "i" if word[-1] == "y" else word


def _parts(written: str) -> list[str]:
    """The words in a contraction or a compound. A flag or a path stays whole."""
    lower = written.lower()
    if lower in _SPELLED_OUT:
        return _SPELLED_OUT[lower].split()
    if lower.endswith("n't"):
        return [written[:-3], "not"]
    if "'" in written:
        head, _, ending = written.partition("'")
        return [head, "is"] if ending == "s" and head.lower() in ("it", "that") else [head]
    return written.split("-") if written[0] != "-" and written.replace("-", "").isalnum() else [written]


def _prose(text: str, words: list[Word]) -> None:
    for chunk in text.split():
        if chunk.isalpha() and chunk.islower() and chunk not in _SPELLED_OUT:  # most words, so worth a short cut
            words.append(Word(chunk, stem_of(chunk)))
            continue
        written = chunk.strip(_EDGES)
        if written.lower() in ("e.g", "i.e"):
            written, chunk = "like", "("[: chunk[0] == "("] + "like"
        before, _, after = chunk.partition(written) if written else ("", "", chunk)
        if "(" in before:
            words.append(Word("(", ""))
        if written.isalpha() or any(map(str.isalnum, written)):
            parts = _parts(written)
            for part in filter(None, parts):
                lower, is_inside = part.lower(), bool(words and words[-1].stem)
                is_name = not part.isalpha() or (part != lower and (is_inside or not part.istitle()))
                is_name |= after.startswith("()")
                # The "no" of "no-op" negates nothing.
                plain = "" if len(parts) > 1 and "-" in written else lower
                stem = stem_of(lower[:-1] if part[-1] == "s" and part[1:-1].isupper() else lower)  # as in "PRs"
                words.append(Word(plain, stem, is_name=is_name, written=lower))
        else:
            after = written + after
        words.extend(Word(_MARKS[mark], "") for mark in after if mark in _MARKS)


def words_in(text: str) -> list[Word]:
    """Those of the text's opening, without its blocks of code."""
    text = " . ".join(text[:MAX_CHARACTERS].split("```")[::2])
    for written, plain in _PLAIN:
        text = text.replace(written, plain)
    words: list[Word] = []
    for place, piece in enumerate(text.split("`")):
        if place % 2:
            parts = (part.removesuffix("()") or part for part in piece.lower().split())
            words += (Word("", stem_of(part), is_name=True, written=part) for part in parts)
        else:
            _prose(piece, words)
    return words


def parts_of(word: Word) -> list[Word]:
    """The words in a path, a flag or a dotted name."""
    if word.stem.isalnum():
        return []
    parts = "".join(letter if letter.isalpha() else " " for letter in word.stem).split()
    return [Word(part, stem_of(part)) for part in parts if len(part) > 2 and part not in FUNCTION_WORDS]


def content(words: list[Word]) -> Iterator[Word]:
    return (word for word in words if word.stem and word.plain not in FUNCTION_WORDS)
