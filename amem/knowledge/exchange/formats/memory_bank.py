"""The memory bank of Cline and Roo Code: a note for each section, and for each decision in a list of them."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from amem.knowledge.exchange.formats.source import Item, Source
from amem.knowledge.instructions.document import Excerpt

FOLDERS = ("memory-bank", "cline_docs")
_NAMES = ("projectbrief", "productcontext", "activecontext", "systempatterns", "techcontext", "decisionlog")
# The templates describe each file and section in italics or brackets.
_PLACEHOLDER = re.compile(r"_[^_]+_|\*[^*]+\*|\[[^\]]*\]|[-*]")
_ABOUT_THE_FILE = re.compile(r"(?i)\W*(?:purpose\W+)?this (?:file|document|page)\b|\W*last updated\b.{0,60}$")
_DECISIONS = re.compile(r"(?i)(?<!open )(?<!pending )\bdecisions?\b(?! (?:needed|pending|to\b))")
_PROBLEMS = re.compile(r"(?i)\bknown (?:issues|problems|bugs)\b|\b(?:gotchas|pitfalls)\b")


def _name(source: Source) -> str:
    return re.sub("[-_ ]", "", source.path.stem.lower())


def claims(source: Source) -> bool:
    folder, name = source.path.parent, _name(source)
    if (
        folder.name.lower().replace("_", "-").lstrip(".") in ("memory-bank", "cline-docs")
        and not (folder / ".git").exists()
    ):
        return name != "readme"
    return name in _NAMES or (name == "progress" and (folder / "activeContext.md").is_file())


def _says_something(excerpt: Excerpt) -> bool:
    is_opening = len(excerpt.headings) <= 1
    return not (_PLACEHOLDER.fullmatch(excerpt.text) or (is_opening and _ABOUT_THE_FILE.match(excerpt.text)))


def _joined(excerpts: list[Excerpt], bullets: set[int]) -> str:
    marked = (
        f"- {each.text}" if each.line in bullets and len(excerpts) > 1 else f"\n{each.text}\n" for each in excerpts
    )
    return re.sub(r"\n{3,}", "\n\n", "\n".join(marked)).strip()


def read(source: Source) -> Iterator[Item]:
    document, project, origin = source.document, source.own_project, f"memory-bank:{source.name}"
    name = document.heading.text if document.heading else source.path.stem
    bullets = {block.start + 1 for block in document.blocks if block.type == "list_item"}
    used: Counter[str] = Counter()
    for headings, group in groupby(filter(_says_something, document.excerpts()), lambda each: each.headings):
        excerpts, below = [*group], [heading for heading in headings if heading != name]
        title = ": ".join(below or [name])[:300]
        is_decision = _name(source) == "decisionlog" or any(map(_DECISIONS.search, below))
        day = re.search(r"\b\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])\b", title)
        fields: dict[str, Any] = {
            "kind": "decision" if is_decision else "fail" if _PROBLEMS.search(title) else "finding",
            "title": title, "at": day and day[0], "tags": document.tags,
        }  # fmt: skip
        is_list = all(each.line in bullets for each in excerpts)
        # A brief shows only the start of a note, so each decision in a list is a note of its own.
        if is_list and below and _DECISIONS.search(below[-1]) and not day:
            items = [source.unnamed_item(each.line, origin, project, text=each.text, **fields) for each in excerpts]
        else:
            used[title] += 1
            section = f"{origin}#{title}#{used[title]}"
            items = [source.item(excerpts[0].line, section, project, text=_joined(excerpts, bullets), **fields)]
        for item in items:
            item.formerly = source.as_plain_markdown
            yield item
