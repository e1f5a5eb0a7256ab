"""What mem0's `get_all` returns, saved as JSON."""

from collections.abc import Iterator
from dataclasses import replace

from amem.knowledge.exchange.formats.source import Item, Source, entries, in_utc, kind_of, listed, malformed

IDENTIFYING_KEYS = ("results", "memories", "memory")


def read(source: Source) -> Iterator[Item]:
    for line, entry in entries(source, "memory", "results", "memories"):
        if entry.get("deleted_at") or entry.get("is_deleted") or entry.get("event") == "DELETE":
            continue
        if not isinstance(text := entry.get("memory"), str):
            yield Item(source, line, malformed("valid JSON with a `memory` text"))
            continue
        fields = {
            "text": text,
            "kind": kind_of(text=text),
            "at": in_utc(entry.get("updated_at") or entry.get("created_at")),
            "tags": [str(tag) for tag in listed(entry.get("categories"))],
        }
        if "id" in entry:
            origin = f"mem0:{entry['id']}"
            yield replace(source.item(line, origin, source.personal_project, ref=origin, **fields), is_snapshot=True)
        else:
            yield source.unnamed_item(line, f"mem0:{source.name}", source.personal_project, **fields)
