"""The `issues.jsonl` of beads, or `bd export`: a note for each issue and each memory."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from amem.knowledge.exchange.formats.source import Item, Source, entries, fields_of, kind_of, listed, malformed
from amem.knowledge.exchange.formats.source import text_of as text

_PARTS = {"close_reason": "Closed", "design": "Design", "acceptance_criteria": "Acceptance criteria", "notes": "Notes"}
# These run a team of agents, and say nothing about the project.
_MACHINERY = ("message", "agent", "role", "rig", "gate", "event")


def _text(issue: dict[str, Any], status: str) -> str:
    comments = (text(fields_of(comment).get("text")) for comment in listed(issue.get("comments")))
    parts = [
        f"{text(issue['title'])} ({status.replace('_', ' ')})",
        text(issue.get("description")),
        *(f"{label}: {said}" for key, label in _PARTS.items() if (said := text(issue.get(key)))),
        *(f"Comment: {said}" for said in comments if said),
    ]
    return "\n\n".join(filter(None, parts))


def _issue(source: Source, line: int, issue: dict[str, Any]) -> Item:
    label, status = text(issue.get("issue_type")), text(issue.get("status")) or "open"
    # The link is on the older issue, and points to the one that takes its place.
    links = {text(fields_of(link).get("type")) for link in listed(issue.get("dependencies"))}
    if status == "closed" and links & {"supersedes", "duplicates"}:
        status = "superseded"
    is_over = status == "superseded" or (status == "closed" and label != "decision")
    origin = f"beads:{text(issue['id'])}"
    item = source.item(
        line, origin, source.own_project, text=_text(issue, status), title=text(issue["title"]), ref=origin,
        kind=kind_of(label) if label in ("bug", "decision") else "finding", status="archived" if is_over else None,
        at=issue.get("updated_at") or issue.get("created_at"),
        tags=[*filter(None, [label, *map(text, listed(issue.get("labels")))])],
    )  # fmt: skip
    return replace(item, is_snapshot=True)


def read(source: Source) -> Iterator[Item]:
    for line, entry in entries(source, "id"):
        if entry.get("_type") == "memory" and (said := text(entry.get("value"))) and (key := text(entry.get("key"))):
            origin = f"beads:memory/{key}"
            yield source.item(
                line, origin, source.own_project, text=said, title=key, kind=kind_of(text=said), ref=origin
            )
        elif entry.get("status") == "tombstone" or any(map(entry.get, ("deleted_at", "ephemeral", "is_template"))):
            continue
        elif not (text(entry.get("id")) and text(entry.get("title"))):
            yield Item(source, line, malformed("an issue with an `id` and a `title`, in valid JSON"))
        elif entry.get("issue_type") not in _MACHINERY:
            yield _issue(source, line, entry)
