"""What mem0's `get_all` returns, saved as JSON."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from amem.knowledge.exchange.formats.source import (
    Item,
    Source,
    entries,
    fields_of,
    in_utc,
    kind_of,
    listed,
    malformed,
    text_of,
)

IDENTIFYING_KEYS = ("results", "memories", "memory")


def _warn_if_incomplete(source: Source) -> None:
    """The hosted service answers in pages, each with the total `count` and the address of the `next`."""
    pages = [page for _, value in source.records if "results" in (page := fields_of(value))]
    if not pages:
        return
    held, total = sum(len(listed(page["results"])) for page in pages), pages[-1].get("count")
    is_short = type(total) is int and total > held
    if is_short or pages[-1].get("next"):
        share = f"holds {held:,} of {total:,} memories" if is_short else "is one page of several"
        rest = "the `next` page and those after it" if pages[-1].get("next") else "the other pages"
        source.locator.notify_once(f"{source.name} is incomplete: it {share}. Save {rest}, and import them too.")


def read(source: Source) -> Iterator[Item]:
    _warn_if_incomplete(source)
    for line, entry in entries(source, "memory", "results", "memories"):
        if entry.get("deleted_at") or entry.get("is_deleted") or entry.get("event") == "DELETE":
            continue
        if not isinstance(text := entry.get("memory"), str):
            yield Item(source, line, malformed("valid JSON with a `memory` text"))
            continue
        fields: dict[str, Any] = {
            "text": text,
            "kind": kind_of(text=text),
            "at": in_utc(entry.get("updated_at") or entry.get("created_at")),
            "tags": [*filter(None, map(text_of, listed(entry.get("categories"))))],
        }
        if "id" in entry:
            origin = f"mem0:{entry['id']}"
            yield replace(source.item(line, origin, source.personal_project, ref=origin, **fields), is_snapshot=True)
        else:
            yield source.unnamed_item(line, f"mem0:{source.name}", source.personal_project, **fields)
