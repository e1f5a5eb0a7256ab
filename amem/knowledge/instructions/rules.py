"""Cutting an instruction file into rules, each of which means alone what it meant in the file."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile
from math import prod
from typing import NamedTuple

from amem.knowledge.instructions import wording
from amem.knowledge.instructions.document import Block, Document, parse
from amem.knowledge.instructions.head import HEAD_BYTES, fits, with_head
from amem.knowledge.instructions.keys import label_of
from amem.knowledge.instructions.markup import Tagged, without_markup

_IMPORT = re.compile(r"```.*?```|`[^`]*`|(?<!\S)@((?:\\ |\S)+)", re.S)
_STEP_HEADING = re.compile(r"(?i)\W{0,9}step \d")
_NUMBER = re.compile(r"\s*(\d{1,9})[.)]")
_BOLD_LINE = re.compile(r"[^\w*]{0,9}(\*\*|__)[^*\n]{1,80}(?<![.!])\1\W{0,9}")
_POINTS_AHEAD = re.compile(r"(?i)\b(?:the following|as follows|these|below)\b")
_SEQUENCE = re.compile(r"(?i)\b(?:then|finally|afterwards|step \d)\b")
_NAVIGATION = re.compile(r"!\[[^\[\]]*\]\([^()]*\)|\[[^\[\]]*\]\(#[^()]*\)|\]\([^()]*\)|</?[A-Za-z][^<>]*>")
_ABOUT_THE_FILE = re.compile(r"(?i)\W{0,9}this (?:file|document) (?:provides|contains|gives) (?:guidance|instructions)")
_CODE = ("fence", "code_block")
_MOST_TAGS = 8
_MOST_EXPANSIONS = 256


class Rule(NamedTuple):
    """A rule, or a fact where `is_order` is false."""

    # The lines that it was made from, counted from 0.
    lines: range
    text: str
    # The text without the heading that only names its topic. Files that agree on this hold the same rule.
    core: str
    title: str
    is_order: bool


class _Passage(NamedTuple):
    lines: range
    text: str
    # The sentence that introduced the list which this is an item of.
    lead_in: str = ""
    is_steps: bool = False
    is_item: bool = False


def _opening(text: str) -> str:
    """The first paragraph, on one line and without any list or code that follows."""
    return " ".join(re.split(r"\n[ \t]{0,8}(?:\n|[-*+|] |\d{1,3}[.)] |```)", text, maxsplit=1)[0].split())


def _is_order(text: str) -> bool:
    return not text.startswith(("```", "~~~", "|")) and wording.reads_as_rule(_opening(text))


def _ends_in_colon(text: str) -> bool:
    return text.rstrip("*_").endswith((":", "："))


def _introduces(block: Block, following: Block) -> bool:
    if block.type != "paragraph":
        return False
    if _ends_in_colon(block.text) or _BOLD_LINE.fullmatch(block.text):
        return True
    is_label = len(block.text.split()) <= 4 and block.text[-1] not in ".!" and wording.limits(block.text)
    return following.type == "list_item" and (is_label or bool(_POINTS_AHEAD.search(block.text.rpartition(". ")[2])))


def _joined(label: str, text: str) -> str:
    starts_block = re.match(r"```|~~~|\||(?:[-*+]|\d+[.)])\s", text)
    return label + ("" if label.endswith((".", "!")) else ":") + ("\n" if starts_block else " ") + text


class _Section:
    """The blocks under one heading, grouped into passages."""

    def __init__(self, document: Document, blocks: Sequence[Block], heading: str) -> None:
        self._document = document
        self._blocks = blocks
        self._heading = heading

    def _number(self, at: int) -> int | None:
        block = self._blocks[at]
        found = _NUMBER.match(self._document.lines[block.start]) if block.type == "list_item" else None
        return int(found[1]) if found else None

    def _after_code(self, at: int) -> int:
        """The index after this block and the code that follows it."""
        at += 1
        while at < len(self._blocks) and self._blocks[at].type in _CODE:
            at += 1
        return at

    def _items(self, at: int) -> list[range]:
        """The items of the list that starts here. A numbered list goes on past whatever stands between its steps."""
        items: list[range] = []
        is_numbered = self._number(at) is not None
        while at < len(self._blocks) and self._blocks[at].type == "list_item":
            if (self._number(at) is not None) != is_numbered:
                break
            end = self._after_code(at)
            if is_numbered:
                later = next((i for i in range(end, len(self._blocks)) if self._number(i) is not None), end)
                end = later if later > end and self._number(later) == (self._number(at) or 0) + 1 else end
            items.append(range(at, end))
            at = end
        return items

    def _passage(self, first: int, end: int, *, as_written: bool = False) -> _Passage:
        start, last = self._blocks[first], self._blocks[end - 1]
        text = f"{start.text}\n{self._document.between(start.end, last.end)}".strip()
        text = self._document.between(start.start, last.end) if as_written else text
        return _Passage(
            range(start.start, last.end), text, is_item=last.type == "list_item" or start.type == "list_item"
        )

    def _are_steps(self, items: list[range], lead_in: str) -> bool:
        """Whether a list's order matters. People number their rules too."""
        if self._number(items[0].start) is None or len(items) == 1:
            return False
        texts, label = [self._blocks[item.start].text for item in items], lead_in or self._heading
        if wording.names_steps(label) or any(_SEQUENCE.search(_opening(text)) for text in texts):
            return True
        are_rules = 2 * sum(wording.obliges(_opening(text)) for text in texts) > len(texts)
        return not (are_rules or wording.forbids(label) or wording.names_rules(label))

    def _list(self, first: int, items: list[range]) -> Iterator[_Passage]:
        """Yield a list, with what introduces it from `first` on, as one passage or as one for each item."""
        lead_in = self._passage(first, items[0].start).text if first < items[0].start else ""
        whole = self._passage(first, items[-1].stop, as_written=not lead_in)
        parts = [self._passage(item.start, item.stop) for item in items]
        if self._are_steps(items, lead_in):
            yield whole._replace(is_steps=True)
        elif not lead_in:
            for part in parts:
                yield from self._nested(part)
        elif not fits(whole.text) and _may_stand_apart(lead_in, parts):
            yield from (part._replace(lead_in=lead_in) for part in parts)
        else:
            yield whole

    def _nested(self, item: _Passage) -> Iterator[_Passage]:
        """Yield an item, or the rules under it if it is a long list with a label."""
        label, _, rest = item.text.partition("\n")
        if not fits(item.text) and (_ends_in_colon(label) or _BOLD_LINE.fullmatch(label)):
            blocks = parse(rest).blocks
            parts = [item._replace(text=block.text, lead_in=label) for block in blocks]
            is_list = all(block.type == "list_item" for block in blocks) and not _NUMBER.match(rest)
            if parts and is_list and _may_stand_apart(label, parts):
                yield from parts
                return
        yield item

    def passages(self) -> list[_Passage]:
        groups: list[list[_Passage]] = []
        for passage in self._parts():
            if groups and wording.adds_to_previous(passage.text) and not passage.lead_in:
                groups[-1].append(passage)
            else:
                groups.append([passage])
        return [
            group[0]._replace(
                lines=range(group[0].lines.start, group[-1].lines.stop), text="\n\n".join(each.text for each in group)
            )
            for group in groups
        ]

    def _parts(self) -> Iterator[_Passage]:
        at, blocks = 0, self._blocks
        while at < len(blocks):
            first = at
            while at + 1 < len(blocks) and _introduces(blocks[at], blocks[at + 1]):
                at += 1
            if blocks[at].type == "list_item":
                items = self._items(at)
                yield from self._list(first, items)
                at = items[-1].stop
            else:
                at = self._after_code(at)
                yield self._passage(first, at)


def _may_stand_apart(lead_in: str, items: list[_Passage]) -> bool:
    """Whether the items are rules of their own, with room to repeat the lead-in before each."""
    are_rules = wording.forbids(lead_in) or 2 * sum(_is_order(item.text) for item in items) >= len(items)
    is_choice = re.search(r"(?i)\b(?:either|one of|all of|order)\b", lead_in)
    are_linked = any(wording.adds_to_previous(item.text) or item.text.startswith(("❌", "✅")) for item in items)
    return are_rules and not (is_choice or are_linked) and len(lead_in.encode()) <= HEAD_BYTES // 2


def _sections(document: Document) -> Iterator[tuple[list[Block], list[_Passage]]]:
    """Yield each run of passages with the headings above it."""
    headings: list[Block] = []
    blocks, at = [block for block in document.blocks if block.text], 0
    while at < len(blocks):
        block, end = blocks[at], at + 1
        if block.type == "heading":
            headings = [above for above in headings if above.level < block.level]
            if _STEP_HEADING.match(block.text):
                while end < len(blocks) and (
                    not 0 < blocks[end].level <= block.level or _STEP_HEADING.match(blocks[end].text)
                ):
                    end += 1
                lines = range(block.start, blocks[end - 1].end)
                yield headings, [_Passage(lines, document.between(lines.start, lines.stop), is_steps=True)]
            elif (end == len(blocks) or 0 < blocks[end].level <= block.level) and _is_order(block.text):
                if len(block.text.split()) > 2:  # a heading with nothing under it may be the rule itself
                    yield headings, [_Passage(range(block.start, block.end), block.text)]
            else:
                headings = [*headings, block]
        elif block.type != "hr":
            rest = (blocks[i] for i in range(at, len(blocks)))
            run = [*takewhile(lambda each: each.type not in ("heading", "hr"), rest)]
            end = at + len(run)
            yield headings, _Section(document, run, headings[-1].text if headings else "").passages()
        at = end


def _says_something(text: str) -> bool:
    only_imports = all(word.startswith("@") for word in text.split())
    is_dangling = "\n" not in text and _ends_in_colon(text)
    is_boilerplate = _ABOUT_THE_FILE.match(text) and ". " not in text
    has_words = any(map(str.isalpha, text if "```" in text else _NAVIGATION.sub("", text)))
    return has_words and not (only_imports or is_dangling or is_boilerplate)


def _rule(passage: _Passage, headings: list[str], file_title: str, tags: list[str], *, is_standing: bool) -> Rule:
    """Put a passage together with the headings that its meaning depends on.

    No list of words knows every way to forbid or limit, so an order keeps its nearest heading unless that is generic.
    """
    nearest = headings[-1] if headings else ""
    # The file's title mostly names the project, so it counts only for the steps or the limit right under it.
    if headings[:1] == [file_title] and (len(headings) > 1 or not (passage.is_steps or wording.limits(file_title))):
        headings = headings[1:]
    limits = [*filter(wording.limits, headings), *tags]
    topic = next((each for each in reversed(headings) if each not in limits and not wording.is_generic(each)), "")
    body = _joined(label_of(passage.lead_in), passage.text) if passage.lead_in else passage.text
    if passage.is_steps:
        # A procedure is looked up when it is needed, unless it is itself demanded.
        is_order = wording.obliges(nearest if _NUMBER.match(body) else _opening(body))
    else:
        is_prose = not body.startswith(("```", "~~~", "|"))
        is_listed = passage.is_item and wording.names_rules(nearest)
        is_labelled = is_listed or any(map(wording.forbids, (*limits, passage.lead_in)))
        is_order = _is_order(passage.text) or _is_order(body) or (is_prose and is_labelled)
    is_order = is_order and is_standing and not any("example" in tag for tag in tags)
    core = body
    for limit in reversed(limits):
        core = _joined(label_of(limit), core)
    if topic and is_order:
        text, title = _joined(label_of(topic), core), topic
    elif topic and passage.is_steps:  # what the steps are for is part of them
        text = core = _joined(label_of(topic), core)
        title = ""
    else:
        text, title = core, topic if nearest in limits else nearest
    return Rule(passage.lines, with_head(text) if is_order else text, core, title, is_order)


class InstructionFile:
    """An instruction file's rules, and what its front matter says about when they apply."""

    def __init__(self, text: str) -> None:
        plain, self._tagged, self.generated = without_markup(text.replace("\N{NO-BREAK SPACE}", " "))
        self._document = document = parse(plain)
        always = document.value("alwaysapply").lower()
        given = [] if always == "true" else document.values("paths", "globs", "applyto")
        self.globs = [glob for each in given for glob in _expanded(each)]
        # Cursor leaves it to the agent to ask for such a file, so its rules are not standing ones.
        self.is_on_request = always == "false" and not self.globs

    @property
    def imports(self) -> list[str]:
        """The targets of `@path` imports."""
        found = (each[1] for block in self._document.blocks for each in _IMPORT.finditer(block.text) if each[1])
        return [target.rstrip(".,;:)").replace("\\ ", " ") for target in found]

    def rules(self) -> Iterator[Rule]:
        top = [block for block in self._document.blocks if block.level == 1]
        title = top[0].text if len(top) == 1 else ""
        limiting = [each for each in self._tagged if wording.limits(each.label) or "example" in each.label]
        waiting, around = limiting[::-1], list[Tagged]()
        for headings, passages in _sections(self._document):
            above = [each.text for each in headings if not each.text.lower().endswith(".md")]
            for passage in passages:
                if _says_something(passage.text):
                    while waiting and waiting[-1].lines.start <= passage.lines.start:
                        around.append(waiting.pop())
                    around = [each for each in around if passage.lines.start in each.lines][-_MOST_TAGS:]
                    tags = [each.label for each in around]
                    yield _rule(passage, above, title, tags, is_standing=not self.is_on_request)


def _expanded(glob: str) -> list[str]:
    """Expand braces, which anchors do not support: `*.{ts,tsx}` becomes two globs."""
    found = re.search(r"{([^{}]*)}", glob)
    if not found or glob.count("{") > 4 or prod(part.count(",") + 1 for part in glob.split("{")) > _MOST_EXPANSIONS:
        return [glob]
    return [full for part in found[1].split(",") for full in _expanded(glob.replace(found[0], part.strip(), 1))]
