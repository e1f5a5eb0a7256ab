"""Plain Markdown: a note for each file, or for each section of a long one."""

import re
from collections import Counter
from collections.abc import Iterator

from amem.knowledge.exchange.formats.source import Item, Source, kind_of

_LONG_CHARACTERS = 8000


def claims(source: Source) -> bool:
    return True


def read(source: Source) -> Iterator[Item]:
    document, project, origin = source.document, source.locator.here, f"markdown:{source.name}"
    title = document.value("title") or (document.heading.text if document.heading else source.path.stem)
    named_day = re.match(r"\d{4}-\d\d-\d\d", source.path.name)
    fields = {
        "kind": kind_of(document.value("kind", "type")),
        "at": document.value("date", "created", "modified", "updated") or (named_day and named_day[0]),
        "tags": document.tags,
        "paths": document.values("paths"),
        "ref": document.value("ref", "source", "url") or source.name,
    }
    if len(document.body) <= _LONG_CHARACTERS:
        if document.body:
            yield source.item(
                1, origin, project, text=document.body.removeprefix("---\n").lstrip(), title=title, **fields
            )
        return
    used: Counter[str] = Counter()
    for line, (heading,), text in (section for section in document.sections() if section.text):
        # The first keeps the file's origin, and so supersedes the note from when the file was short.
        name = f"#{heading}#{used[heading]}" if used else ""
        used[heading] += 1
        full = title if heading in ("", title) else f"{title}: {heading}"
        yield source.item(line, origin + name, project, text=text, title=full, **fields)
