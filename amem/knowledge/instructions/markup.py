"""Taking tags and other tools' generated blocks out of an instruction file. Lines keep their numbers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_FENCE = re.compile(r"\s*(`{3,}+|~{3,}+)([^`]*+)$")
_TAG = re.compile(r"\s*<(/?)([A-Za-z][\w:-]*)(\s[^<>]{0,1000}|/)?>\s*")
_ELEMENT = re.compile(r"(\s*)<([A-Za-z][\w:-]*)(\s[^<>]*)?>(.*)</\2>")
_COMMENT = re.compile(r"\s*<!--(.*)-->")
_EDGE = re.compile(r"(?i)(?<![a-z])(?:(begin|start)|end)(?![a-z])")
# Markers around the part that a tool leaves to the user, or that a formatter skips.
_USERS_PART = re.compile(r"(?i)manual|user|custom|ignore|disable")
_SAYS_GENERATED = re.compile(r"(?i)\s*<!--.*\b(?:generated|managed by|do not edit)\b")
# Tools that mark their block with a tag, which nothing else tells from a tag of the user's.
_TOOLS_TAGS = ("claude-mem-context", "laravel-boost-guidelines")


class Tagged(NamedTuple):
    """The lines inside a tag, and the tag in words: `<important if="testing">` is "important if testing"."""

    lines: range
    label: str


def _outside_code(lines: list[str]) -> Iterator[tuple[int, str]]:
    fence = ""
    for number, line in enumerate(lines):
        found = _FENCE.match(line)
        if fence:
            fence = "" if found and found[1].startswith(fence) and not found[2].strip() else fence
        elif found:
            fence = found[1]
        else:
            yield number, line.rstrip()


def _between_markers(lines: list[str]) -> Iterator[range]:
    """Yield the blocks between comments such as `BEGIN:name` and `END:name`.

    People fence their own rules with `name` and `/name`, so that pair counts only if it says that it is generated.
    """
    opened: dict[str, int] = {}
    for number, line in _outside_code(lines):
        if not (comment := _COMMENT.fullmatch(line)):
            continue
        edge = _EDGE.search(comment[1])
        name = "".join(re.findall(r"[a-z0-9]+", _EDGE.sub("", comment[1]).lower())[:1])
        if comment[1].strip().startswith("/") or (edge and not edge[1]):
            if name in opened and not _USERS_PART.search(comment[1]):
                yield range(opened.pop(name), number + 1)
        elif edge or _SAYS_GENERATED.match(line):
            opened[name] = number


def _label(name: str, attributes: str | None) -> str:
    return " ".join(re.sub(r"[-_=\"']", " ", f"{name} {attributes or ''}").split())


def without_markup(text: str) -> tuple[str, list[Tagged], list[range]]:
    """Return the text with generated blocks and tags blanked, what each tag enclosed, and where the blocks were."""
    lines = text.split("\n")
    blanked = [*_between_markers(lines)]
    tagged: list[Tagged] = []
    opened: dict[str, list[tuple[int, str]]] = {}
    for number, line in _outside_code(lines):
        tag = _TAG.fullmatch(line)
        if not tag or tag[2].lower() == "private":
            if (element := _ELEMENT.fullmatch(line)) and element[2].lower() != "private":
                lines[number] = "" if element[2] == "summary" else f"{element[1]}- {element[4]}"
                tagged.append(Tagged(range(number, number + 1), _label(element[2], element[3])))
            continue
        lines[number] = ""
        if not tag[1]:
            opened.setdefault(tag[2], []).append((number, _label(tag[2], tag[3])))
        elif opened.get(tag[2]):
            start, label = opened[tag[2]].pop()
            if tag[2] in _TOOLS_TAGS or _SAYS_GENERATED.match(lines[start + 1]):
                blanked.append(range(start, number + 1))
            tagged.append(Tagged(range(start, number), label))
    done = 0
    for block in sorted(blanked, key=lambda each: each.start):
        for number in range(max(block.start, done), block.stop):
            # A <private> span may reach out of the block, and must stay whole.
            lines[number] = "".join(re.findall(r"(?i)</?private\s*>", lines[number]))
        done = max(done, block.stop)
    return "\n".join(lines), sorted(tagged, key=lambda each: each.lines.start), blanked
