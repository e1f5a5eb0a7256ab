"""`engram export`, formats 0.1 and 0.2: a note for each observation that was not deleted."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

from amem.knowledge.exchange.formats.source import (
    EarlierCut,
    Former,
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
from amem.knowledge.instructions.keys import short_hash

IDENTIFYING_KEYS = ("exported_at", "sessions")


def _item(
    source: Source, line: int, entry: dict[str, Any], session: dict[str, Any], named: Callable[[str, str], str | None]
) -> tuple[Item, str]:
    """The observation's item, and the name of its project if that is not known here."""
    scope = text_of(entry.get("scope")).lower()
    name = "" if scope == "personal" else text_of(entry.get("project") or session.get("project"))
    found = named(name, text_of(session.get("directory")) if session.get("project") == name else "") if name else None
    project, unplaced = (None, "") if scope == "global" else (found, "" if found else name)
    # Ids count from 1 in every database, so the time tells one machine's from another's.
    origin = "engram:" + short_hash(f"{entry.get('id', entry.get('title'))} {entry.get('created_at')}")
    item = source.item(
        line, origin, project,
        text=entry.get("content") or entry.get("title"), title=entry.get("title"), kind=kind_of(entry.get("type")),
        at=in_utc(entry.get("updated_at") or entry.get("created_at")), session=entry.get("session_id"),
        tags=[*filter(None, map(text_of, (entry.get("type"), entry.get("topic_key"), unplaced)))],
        ref=f"engram:{text_of(entry.get('id'))}",
    )  # fmt: skip
    item.is_snapshot = True
    if found:  # amem 0.1.0 kept a global one in its project, and a project may not have been known then
        item.formerly = Former(None if project else found, origin)
    return item, unplaced


def _successors(dump: dict[str, Any]) -> dict[str, str]:
    """By an observation's sync id, that of the one which supersedes it. Only a verdict that still stands counts."""
    observations = map(fields_of, listed(dump.get("observations")))
    found = {text_of(each.get("sync_id")): text_of(each.get("superseded_by_sync_id")) for each in observations}
    for relation in map(fields_of, listed(dump.get("relations"))):
        is_judged = relation.get("relation") == "supersedes" and relation.get("judgment_status", "judged") == "judged"
        if is_judged and relation.keys().isdisjoint(("superseded_at", "superseded_by_relation_sync_id")):
            found[text_of(relation.get("target_id"))] = text_of(relation.get("source_id"))
    return found


def _supersede(old: Item, new: Item) -> bool:
    """Link the two, or archive the older where a note cannot replace it. Returns whether it is still imported."""
    before: Any = old.fields
    after: Any = new.fields
    if before["kind"] == "preference":
        return False
    if before["project"] == after["project"] and after["kind"] != "preference":
        new.replaces.append(before["origin"])
    elif isinstance(before["text"], str):
        old.earlier_cuts = [EarlierCut(before["text"])]
        before.update(status="archived", text=f"Status: superseded\n\n{before['text']}")
    return True


def _oldest_first(items: dict[str, Item], successors: dict[str, str]) -> Iterator[Item]:
    successors = {old: new for old, new in successors.items() if old != new and old in items and new in items}
    waiting = defaultdict(int, Counter(successors.values()))
    ready = [key for key in items if not waiting[key]]
    for key in ready:  # it grows as successors become ready
        if (new := successors.get(key)) is None or _supersede(items[key], items[new]):
            yield items[key]
        if new is not None:
            waiting[new] -= 1
            ready += [] if waiting[new] else [new]
    yield from (item for key, item in items.items() if waiting[key])  # these supersede each other in a circle


def read(source: Source) -> Iterator[Item]:
    dump = fields_of(source.records[0][1] if len(source.records) == 1 else None)
    if dump.keys().isdisjoint((*IDENTIFYING_KEYS, "observations")):
        raise malformed("the whole of an engram export in valid JSON")
    sessions = {str(s.get("id")): s for s in map(fields_of, listed(dump.get("sessions")))}
    project_named = cache(source.locator.project_named)
    items: dict[str, Item] = {}
    unplaced: Counter[str] = Counter()
    for line, entry in entries(source, "content", "observations") if "observations" in dump else ():
        if "deleted_at" not in entry:
            item, name = _item(source, line, entry, sessions.get(str(entry.get("session_id")), {}), project_named)
            key = text_of(entry.get("sync_id"))
            items[key if key and key not in items else f"\0{len(items)}"] = item
            unplaced.update([name] if name else [])
    yield from _oldest_first(items, _successors(dump))
    source.locator.notify_unplaced(unplaced)
