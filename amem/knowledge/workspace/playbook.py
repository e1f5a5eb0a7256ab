"""Notes as Markdown. The text depends on the notes alone: no id, age, order of arrival or state of the checkout."""

import re
import sqlite3
from collections.abc import Sequence

from amem.base.privacy.display import clip, one_line
from amem.knowledge.notes import queries
from amem.knowledge.notes.model import LIVE, Stored
from amem.knowledge.workspace.model import Playbook
from amem.knowledge.workspace.section import BEGIN, END

_HEADINGS = {"preference": "Preferences", "contract": "Contracts", "decision": "Decisions", "fail": "Known failures"}
_OPENING = "## Playbook\n\nWritten by `amem playbook` from recorded notes. Edits to this section are overwritten."
_NOTE_BYTES = 1000
_PATHS_BYTES = 200


def _inert(line: str) -> str:
    """What would start a comment, a heading or another block is escaped."""
    line = re.sub(r"(?i)<(?=!--|/?h[1-6]\b)", "&lt;", line).replace("-->", "--&gt;")
    return re.sub(r"(?<!\S)(?=#+(?: |$))|^(?=[<>]|```|~~~|[-+*] |[-*_]{3})", r"\\", line)


def _item(stored: Stored) -> str:
    payload = stored.payload
    text = one_line(payload["text"])
    if payload["kind"] != "preference":  # half a rule may say the opposite
        text = clip(text, _NOTE_BYTES)
    title = f"**{one_line(payload['title'])}**: " if payload.get("title") else ""
    places = clip(one_line(", ".join(sorted(payload.get("paths", ()))) or payload.get("ref", "")), _PATHS_BYTES)
    remarks = "".join(f" ({remark})" for remark in (places, "disputed" * (stored.status == "disputed")) if remark)
    return f"- {_inert(title + text + remarks)}"


def render(db: sqlite3.Connection, projects: Sequence[str], now: float) -> Playbook:
    where = queries.Where("n.expires IS NULL").among("n.project", projects).among("n.status", LIVE)
    where = where.also(f"NOT {queries.OF_A_PROFILE}")  # a file cannot follow a switch
    notes = queries.select(db, where.among("n.kind", [*_HEADINGS]).also(queries.FOR_AGENTS), now)
    blocks, ids = [_OPENING], []
    for kind, heading in _HEADINGS.items():
        items = {_item(stored): stored.id for stored in notes if stored.payload["kind"] == kind}
        if lines := sorted(items, key=lambda line: (line.casefold(), line)):
            blocks += [f"### {heading}", "\n".join(lines)]
            ids += [items[line] for line in lines]
    return Playbook("\n\n".join([BEGIN, *blocks, END]), ids)
