"""basic-memory: a note for each observation, and one for the rest of the file with its relations."""

import re
from collections.abc import Iterator

from amem.knowledge.exchange.formats.source import EarlierCut, Item, Source, kind_of

# Not a checkbox, a link or a wikilink.
_FACT = re.compile(r"\s*[-*+]\s+\[(?![ xX-]\])([^\[\]()]+)\]\s+(\S.*)")
_TAG = re.compile(r"(?:^|\s)#([^\W\d][\w/-]*)")
_COLOUR = re.compile(r"(?i)[0-9a-f]{6}|[0-9a-f]{8}|(?=.*\d)[0-9a-f]{3,4}|([a-f])\1\1")
# A category is a word. Other brackets hold a task's state, a time or a footnote's number.
_CATEGORY = re.compile(r"[^\W\d].+|[^\x00-\x7f]")
# A sentence cannot end in one of these, so a tag that follows is part of it.
_NEEDS_MORE = re.compile("(?i)an?|and|are|as|at|be|by|for|from|in|into|is|of|on|or|see|the|to|uses?|via|was|with")


def _tags(text: str) -> list[str]:
    return [tag for tag in _TAG.findall(text) if not _COLOUR.fullmatch(tag)]


def _without_final_tags(text: str) -> str:
    """Drop the tags that follow the sentence, before any context in parentheses. Those inside it are its words."""
    said, bracket, context = text.rpartition(" (") if text.endswith(")") and " (" in text else (text, "", "")
    words = said.rstrip().split(" ")
    while len(words) > 1 and not _NEEDS_MORE.fullmatch(words[-2]) and _tags(words[-1]) == [words[-1][1:]]:
        words.pop()
    return " ".join(words).rstrip() + bracket + context


def _facts(source: Source) -> dict[int, re.Match[str]]:
    lines = source.document.lines
    in_lists = (
        n for block in source.document.blocks if block.type == "list_item" for n in range(block.start, block.end)
    )
    return {number: found for number in in_lists if (found := _FACT.match(lines[number]))}


def claims(source: Source) -> bool:
    document = source.document
    has_section = any(block.type == "heading" and block.text.lower() == "observations" for block in document.blocks)
    if document.value("permalink") and document.value("type"):
        return True
    return bool(_facts(source)) and (has_section or bool(document.meta) or "[[" in source.text)


def read(source: Source) -> Iterator[Item]:
    document, project, facts = source.document, source.personal_project, _facts(source)
    origin = f"basic-memory:{document.value('permalink') or source.name}"
    title = document.value("title") or (document.heading.text if document.heading else source.path.stem)
    common = {"title": title, "at": document.value("date", "created", "modified")}
    for number, fact in facts.items():
        label, cut = fact[1].strip(), _TAG.sub("", fact[2]).strip()
        is_category = _CATEGORY.fullmatch(label)
        text = _without_final_tags(fact[2] if is_category else f"[{label}] {fact[2]}")
        # It is known by its words without any tag, which is all that amem 0.1.0 kept.
        item = source.unnamed_item(
            number + 1, origin, project, known_by=cut, text=text, kind=kind_of(label),
            tags=[*document.tags, *([label] if is_category else []), *_tags(fact[2])], **common,
        )  # fmt: skip
        item.earlier_cuts, item.formerly = [EarlierCut(cut)] if cut != text else [], source.as_plain_markdown
        yield item
    start = document.heading.end if document.heading else 0
    rest = "\n".join(line for number, line in enumerate(document.lines) if number >= start and number not in facts)
    without_empty_headings = re.sub(r"(?m)^#+ .*+\s*+(?=^#|\Z)", "", rest)
    if text := re.sub(r"\n{3,}", "\n\n", without_empty_headings).strip():
        yield source.item(
            1, origin, project, text=text, kind=kind_of(document.value("type")), tags=document.tags, **common
        )
