"""Claude Code's auto-memory: a note for each topic file, and for what MEMORY.md says besides its index."""

import re
from collections.abc import Iterator
from pathlib import Path

from amem.errors import InputError
from amem.knowledge.exchange.formats.source import EarlierCut, Item, Source, kind_of
from amem.knowledge.instructions import memories
from amem.knowledge.instructions.keys import short_hash

ALONE = "Import its memory folder by itself, from inside the repository that it belongs to."
_TYPES = ("user", "feedback", "project", "reference")
_INDEX_ENTRY = re.compile(r"\W{0,40}\[[^\]]*+\]\([^):]+\.md\)")


def _slug_folder(source: Source) -> int | None:
    parts = source.path.parts
    return next((i for i in range(1, len(parts) - 2) if (parts[i - 1], parts[i + 1]) == ("projects", "memory")), None)


def claims(source: Source) -> bool:
    index = _slug_folder(source)
    if index is not None and re.match("-|[A-Za-z]--", source.path.parts[index]):
        return True
    if source.path.name == "MEMORY.md" or (source.path.parent / "MEMORY.md").is_file():
        return source.path.name == "MEMORY.md" or source.path.parent.name == "memory" or _is_topic(source)
    return _is_topic(source)


def _is_topic(source: Source) -> bool:
    return source.document.value("type").lower() in _TYPES and bool(source.document.value("name"))


def _place(source: Source) -> tuple[str | None, str]:
    """Return the file's project, and a name that tells this folder's shared notes from those of another."""
    locator, index = source.locator, _slug_folder(source)
    if index is None:
        return locator.here, locator.here or ""
    folders = locator.folders_of_slug(Path(*source.path.parts[: index + 1]))
    is_alone = len(source.root.parts) > index
    if len(folders) > 1 and not (is_alone and locator.main_checkout() in folders):
        named = " or ".join(map(str, folders[:5]))
        raise InputError("no_project", f"The name of this memory's folder is ambiguous: it may be {named}.", ALONE)
    if len(folders) == 1:
        project = locator.project_of(folders[0])
        return project, project or ("~" if folders[0] == locator.user_home.resolve() else folders[0].name)
    if not is_alone:
        raise InputError("no_project", "The folder that this memory is about is not on this machine.", ALONE)
    return locator.here, locator.here or ""


def read(source: Source) -> Iterator[Item]:
    return items(source, "claude-memory", *_place(source))


def items(source: Source, format: str, project: str | None, owner: str) -> Iterator[Item]:
    document = source.document
    label = document.value("type").lower()
    project = None if label == "user" else project
    ref = f"{format}:{source.path.name}"
    origin = ref if project else f"{format}:{short_hash(owner)}/{source.path.name}"
    if source.path.name == "MEMORY.md":
        for line, headings, text in document.excerpts():
            if not _INDEX_ENTRY.match(text):
                title = "".join(headings[-1:])
                yield source.unnamed_item(
                    line, origin, project, text=text, kind=kind_of(text=text), title=title, ref=ref
                )
    elif text := memories.topic_text(document):
        item = source.item(
            1, origin, project, text=text, ref=ref,
            kind=kind_of(label, "" if label in ("project", "reference") else text),
            title=document.value("name", "description") or (document.heading and document.heading.text),
            at=document.value("modified", "date"), session=document.value("originsessionid"),
        )  # fmt: skip
        item.earlier_cuts = [EarlierCut(memories.topic_as_written(document))]
        yield item
