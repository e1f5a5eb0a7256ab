"""`engram export`: a note for each observation that was not deleted."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from amem.knowledge.exchange.formats.source import (
    Item,
    Source,
    entries,
    fields_of,
    in_utc,
    kind_of,
    listed,
    malformed,
)
from amem.knowledge.instructions.keys import short_hash

IDENTIFYING_KEYS = ("exported_at", "sessions")


def read(source: Source) -> Iterator[Item]:
    dump = fields_of(source.records[0][1] if len(source.records) == 1 else None)
    if dump.keys().isdisjoint((*IDENTIFYING_KEYS, "observations")):
        raise malformed("the whole of an engram export in valid JSON")
    sessions = {str(s.get("id")): s for s in map(fields_of, listed(dump.get("sessions")))}
    project_named = cache(source.locator.project_named)
    for line, entry in entries(source, "content", "observations") if "observations" in dump else ():
        if "deleted_at" in entry:
            continue
        session = sessions.get(str(entry.get("session_id")), {})
        name = "" if entry.get("scope") == "personal" else str(entry.get("project") or session.get("project", ""))
        folder = str(session.get("directory", "")) if session.get("project") == name else ""
        project = project_named(name, folder) if name else None
        # Ids count from 1 in every database, so the time tells one machine's from another's.
        identity = f"{entry.get('id', entry.get('title'))} {entry.get('created_at')}"
        item = source.item(
            line, f"engram:{short_hash(identity)}", project,
            text=entry.get("content") or entry.get("title"), title=entry.get("title"), kind=kind_of(entry.get("type")),
            at=in_utc(entry.get("updated_at") or entry.get("created_at")), session=entry.get("session_id"),
            tags=[str(tag) for tag in (entry.get("type"), entry.get("topic_key"), not project and name) if tag],
            ref=f"engram:{entry.get('id', '')}",
        )  # fmt: skip
        yield replace(item, is_snapshot=True)
