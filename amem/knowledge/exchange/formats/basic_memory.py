"""basic-memory: a note for each observation, and one for the rest of the file with its relations."""

import re
from collections.abc import Iterator

from amem.knowledge.exchange.formats.source import Item, Source, kind_of

# Not a checkbox, a link or a wikilink.
_FACT = re.compile(r"\s*[-*+]\s+\[(?![ xX-]\])([^\[\]()]+)\]\s+(\S.*)")
_TAG = re.compile(r"(?:^|\s)#([^\W\d][\w/-]*)")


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
        yield source.unnamed_item(
            number + 1, origin, project, text=_TAG.sub("", fact[2]).strip(), kind=kind_of(fact[1]),
            tags=[*document.tags, fact[1].strip(), *_TAG.findall(fact[2])], **common,
        )  # fmt: skip
    start = document.heading.end if document.heading else 0
    rest = "\n".join(line for number, line in enumerate(document.lines) if number >= start and number not in facts)
    without_empty_headings = re.sub(r"(?m)^#+ .*+\s*+(?=^#|\Z)", "", rest)
    if text := re.sub(r"\n{3,}", "\n\n", without_empty_headings).strip():
        yield source.item(
            1, origin, project, text=text, kind=kind_of(document.value("type")), tags=document.tags, **common
        )
