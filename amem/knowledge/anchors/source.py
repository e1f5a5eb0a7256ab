"""A text file, read without a grammar: its words outside comments, what each stands beside, and what it defines.

Nesting is taken from indentation, brackets and section headings, which nearly every language and data format shares.
"""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from amem.knowledge.anchors import terms
from amem.knowledge.anchors.terms import NUMBER, WORD

# A string is matched so that no comment is seen inside it. Nothing needs its closing mark, so nothing backtracks.
# Each alternative starts with a plain character, which lets `re` skip all other text. Patterns that not every check
# needs are compiled on first use, since a hook pays for each.
_STRING = r""""(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]++|\\.)*+'?"""
_LONG_STRING = r"""\"\"\"(?:[^"]++|"(?!""))*+"{0,3}|'''(?:[^']++|'(?!''))*+'{0,3}"""
_HASH, _BLOCK = r"#(?<!\S#)[^\n]*", r"/\*.*?(?:\*/|\Z)"
_PROSE = "md mdx mdc markdown rst txt adoc"
_PYTHON = "py pyi"
_LIKE_C = (
    "c h cc cpp cxx hpp cs m mm java kt kts scala groovy gradle swift dart go rs zig php proto "
    "js jsx mjs cjs ts tsx mts cts vue svelte"
)
_PROGRAMS = f"{_PYTHON} {_LIKE_C} rb ex exs pl lua hs elm"
# For each family of extensions: its comments, and its strings. In any other file, a comment starts with `#`.
_SYNTAX = {
    _PYTHON: (rf"#[^\n]*|\n(?<![(\[,=\\]\n)[ \t]*+r?(?:{_LONG_STRING})", f"{_LONG_STRING}|{_STRING}"),
    f"{_LIKE_C} json jsonc json5 css scss less mod": (rf"//(?<![:\\]//)[^\n]*|{_BLOCK}", rf"{_STRING}|`[^`]*+`?"),
    "sql lua hs elm": (rf"--[^\n]*|{_BLOCK}", _STRING),
    "ini cfg el clj lisp": (rf";(?<!\S;)[^\n]*|{_HASH}", r'"[^"\n]*+"?'),
    f"html htm xml svg {_PROSE}": (r"<!--.*?(?:-->|\Z)", "`"),
}  # fmt: skip
_SECTION = re.compile(r"\[\[?[^\[\],]++\]\]?\s*$|(#{1,6}) ")
_PUNCTUATION = re.compile(r"([(\[{}\]),;])")
_FUNCTIONS = frozenset(("def", "func", "fn", "fun", "function", "sub"))
_DECLARES = _FUNCTIONS.union(WORD.findall("class type struct interface enum trait const let var val define"))
_LITERAL = r"""(?:"[^"\n,]*+"|'[^'\n,]*+'|[0-9][\w.]*+)"""
_LIST = rf"[(\[{{]\s*+{_LITERAL}(?:\s*+,\s*+{_LITERAL})*+[,\s]*+[)\]}}]"
_TYPE = r"[\w.]++(?:\[[^\]\n]{0,80}\])?(?: \| \w++)?"
_SETTING = (
    rf"""(?<![\w-])(?:(?P<typed>\w++): ?{_TYPE}(?= ?=[^=>])|(?P<key>\w[\w-]*+))["']?"""
    r"""[ \t]*+(?P<sign>:=|=>|\?=|[=:])[ \t]*+(?=(?P<quote>\[?["'])?[\^~]?(?P<value>\w[\w.-]*+))"""
)
SWITCHES = ("true", "false")
# A line break inside a paragraph, and the space between two sentences.
_WRAP = r"(?m)^(?:#|```|~~~).*\n|(?<=\S)[ \t]*+\n[ \t]*+(?=[^\s#|>*+`~-])(?![0-9]++[.)] )"
_FULL_STOP = r"(?<=[^\W\d][.!?]) (?=[A-Z`])"
_SPACING = str.maketrans("", "", " \t\n\\\"',")
# In a minified file or a table of data, a line and the places of a word have no useful bound.
_REACH = 400
MOST_PLACES = 300


class Use(NamedTuple):
    """One occurrence of a word or a number."""

    # The part of its line that it belongs to: `b=2` in `f(a=1, b=2)`.
    clause: str
    # What encloses that, innermost first: `f`, then the function, the class or the section.
    outer: list[str]
    line: str


class Setting(NamedTuple):
    key: str
    value: str
    is_literal: bool
    start: int


def _open_clauses(text: str) -> list[str]:
    """The clauses that have not ended where `text` does, outermost first, without what they hold in brackets."""
    clauses = [""]
    for piece in _PUNCTUATION.split(text):
        if piece in ("(", "[", "{"):
            clauses.append("")
        elif piece in (")", "]", "}"):
            clauses = clauses[:-1] or [""]
            clauses[-1] += " "
        elif piece in (",", ";"):
            clauses[-1] = ""
        else:
            clauses[-1] += piece
    return clauses


def _without_comments(text: str, extension: str) -> str:
    comment, string = next((s for family, s in _SYNTAX.items() if extension in family.split()), (_HASH, _STRING))

    def kept(found: re.Match[str]) -> str:
        return found[0] if found[0][0] in "\"'`" else "\n" * found[0].count("\n")

    # A docstring is known by the line break before it.
    return re.sub(f"{comment}|{string}", kept, f"\n{text}", flags=re.S)[1:]


def _depth(line: str) -> int | None:
    """A section lies outside all indentation. None if the line neither opens nor ends a block."""
    text = line.lstrip(" \t-")  # an item of a YAML list may stand in the column of its key
    if line.lstrip()[:1] in ")]}{":
        return None
    section = line[0] in "[#" and _SECTION.match(line)
    return len(section[1] or "") - 10 if section else len(line) - len(text)


def _starts(word: str, text: str) -> Iterator[int]:
    # str.find, since compiling a pattern for each word would take longer than the search.
    end = 0
    while (start := text.find(word, end)) >= 0:
        end = start + len(word)
        if not (start and WORD.match(text, start - 1, start)) and not WORD.match(text, end, end + 1):
            yield start


class Source:
    def __init__(self, path: str, data: bytes) -> None:
        extension = os.path.splitext(path)[1][1:].lower()
        self._is_python = extension in _PYTHON.split()
        self.is_prose = extension in _PROSE.split()
        self.code = _without_comments(data.decode(errors="replace"), extension)
        self.is_program = extension in _PROGRAMS.split()
        if self.is_prose:  # a sentence to a line, however it was wrapped
            unwrapped = re.sub(_WRAP, lambda found: found[0] if found[0].strip() else " ", self.code)
            self.code = re.sub(_FULL_STOP, "\n", unwrapped)
        self._definitions: dict[str, str] = {}

    def has(self, term: str) -> bool:
        """Whether the code has this name, or this phrase with any spacing and quoting."""
        if WORD.fullmatch(term):
            return next(_starts(term, self.code), None) is not None
        return term.translate(_SPACING) in self._squeezed

    @cached_property
    def _squeezed(self) -> str:
        return self.code.translate(_SPACING)

    def _lines_with(self, stem: str) -> Iterator[int]:
        """The lines that may have a word with this stem, which is much quicker than stemming the file."""
        start = 0
        while (found := self._folded.find(stem, start)) >= 0:
            yield (index := self._line_at(found))
            start = self._offsets[index + 1]

    def has_stem(self, stem: str) -> bool:
        return any(stem in terms.stems(self._lines[index]) for index in self._lines_with(stem))

    def has_outside_strings(self, name: str) -> bool:
        return any(name in WORD.findall(re.sub(_STRING, " ", self._lines[at])) for at in self._lines_with(name.lower()))

    @cached_property
    def _folded(self) -> str:
        folded = self.code.lower()
        return folded if len(folded) == len(self.code) else self.code

    @cached_property
    def _lines(self) -> list[str]:
        return self.code.split("\n")

    @cached_property
    def _offsets(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._lines)]

    def _line_at(self, start: int) -> int:
        return bisect_right(self._offsets, start) - 1

    @cached_property
    def _parents(self) -> list[int]:
        """For each line, the one that opens its block or section, or -1."""
        parents: list[int] = []
        opened = [(-99, -1)]
        for index, depth in enumerate(self._depths):
            if depth is None:
                parents.append(opened[-1][1])
                continue
            while opened[-1][0] >= depth:
                opened.pop()
            parents.append(opened[-1][1])
            opened.append((depth, index))
        return parents

    @cached_property
    def _depths(self) -> list[int | None]:
        return [_depth(line) if line else None for line in self._lines]

    def _enclosing(self, index: int) -> Iterator[int]:
        while (index := self._parents[index]) >= 0:
            yield index

    @cached_property
    def _numbers(self) -> list[tuple[str, int]]:
        return [(terms.number(found[0]), found.start()) for found in NUMBER.finditer(self.code)]

    def _heading(self, index: int) -> str:
        line = self._lines[index][:_REACH]
        return line if _SECTION.match(line) else " ".join(_open_clauses(line.rstrip(",; ")))

    def use_at(self, start: int) -> Use:
        index = self._line_at(start)
        before = self.code[max(self._offsets[index], start - _REACH) : start]
        after = self.code[start : min(self._offsets[index + 1] - 1, start + _REACH)]
        if self.is_prose:
            outer, lead, rest = [], before, after
        else:
            (*outer, lead), rest = _open_clauses(before), _PUNCTUATION.split(after, maxsplit=1)[0]
            outer.reverse()
        return Use(lead + rest, [*outer, *map(self._heading, self._enclosing(index))], before + after)

    def uses(self, term: str) -> list[Use]:
        """Where a number or a word occurs, in any case. The version 3.11 occurs in 3.11.4."""
        if term[0].isdigit():
            longer = f"{term}." if "." in term else " "
            starts: Iterator[int] = (at for found, at in self._numbers if found == term or found.startswith(longer))
        else:
            starts = _starts(term.lower(), self._folded)
        return [self.use_at(start) for start in islice(starts, MOST_PLACES)]

    def settings(self, stems: set[str]) -> Iterator[Setting]:
        """Each key with one of these stems that is given a literal or a name, as in `"port": 80` or `level: debug`."""
        lines = sorted({index for stem in stems for index in self._lines_with(stem)})
        pattern = re.compile(_SETTING)
        for found in (each for at in lines for each in pattern.finditer(self.code, *self._offsets[at : at + 2])):
            key = found["typed"] or found["key"]
            if not terms.stems(key) & stems:
                continue
            if self._is_python and found["sign"] == ":" and found[0].startswith(f"{key}:"):
                continue  # an annotation, even in quotes
            # In a program, a bare word after a colon is a type, and after an equals sign it is a variable.
            is_literal = bool(found["quote"]) or not self.is_program or found["value"][0].isdigit()
            if is_literal or found["value"].lower() in SWITCHES or found["sign"] != ":":
                yield Setting(key, found["value"], is_literal, found.start("value"))

    def sentences(self) -> list[str]:
        return self._lines if self.is_prose else []

    @cached_property
    def lists(self) -> list[list[str]]:
        """The sorted members of each list, set or tuple of literals, in lower case and without punctuation."""
        found = (each.lower().split(",") for each in re.findall(_LIST, self.code))
        return [sorted({" ".join(WORD.findall(member)) for member in members} - {""}) for members in found]

    def _block(self, index: int) -> list[str]:
        """The lines that are indented under this one, or close its brackets."""
        own, end = self._depths[index] or 0, index + 1
        while end < len(self._lines) and ((depth := self._depths[end]) is None or depth > own):
            end += 1
        return self._lines[index + 1 : end]

    def _is_in_function(self, index: int) -> bool:
        return any(_FUNCTIONS.intersection(self._lines[at][:_REACH].split()[:4]) for at in self._enclosing(index))

    def _definition_at(self, name: str, start: int) -> str:
        line = self._lines[index := self._line_at(start)]
        if len(line) > _REACH:
            return ""
        column = start - self._offsets[index]
        lead, after = _open_clauses(line[:column]), line[column + len(name) :].lstrip("\"' ")
        words = lead[0].strip("\"' \t").split()
        is_declared = len(lead) == 1 and bool(words) and words[-1].lstrip("#") in _DECLARES
        is_bare = not line[:column].endswith(('"', "'"))
        is_plain = len(lead) == 1 and all(map(str.isidentifier, words))
        if (is_declared or is_plain) and (value := re.match(r"(?::[^=]*+)?=(?!=)|:", after)):
            # After a colon comes a key's value, or else a type hint or a label's statement.
            is_hint = value[0] == ":" and not is_declared and (bool(words) or (self._is_python and is_bare))
            if not is_hint and not self._is_in_function(index):
                return "\n".join([after[value.end() :], *self._block(index)])
        elif is_declared or (is_plain and after.startswith("(") and re.search(r"\)[^()]*+(?<=\{)$", after)):
            return _after_signature("\n".join([after, *self._block(index)]))
        return ""

    def definition(self, name: str) -> str:
        """What the definitions of a name say: a function's body without its signature, or a constant's value."""
        if name not in self._definitions:
            starts = islice(_starts(name, self.code), 0 if self.is_prose else MOST_PLACES)
            self._definitions[name] = "\n".join(filter(None, (self._definition_at(name, start) for start in starts)))
        return self._definitions[name]


def _after_signature(definition: str) -> str:
    depth = 0
    for mark in re.finditer(r"[()\n{]", definition):
        depth += {"(": 1, ")": -1}.get(mark[0], 0)
        if depth <= 0 and mark[0] in "\n{":
            return definition[mark.end() :]
    return definition
