"""Warning a session that edits a path of another's task. It loads only for an edit while some task is held."""

import sqlite3
import zlib
from collections.abc import Callable, Mapping, Sequence

from amem.base.home import Home
from amem.base.privacy.display import clip
from amem.recall.brief.lines import quoted
from amem.recall.brief.tasks import held_by, title_of
from amem.recall.reminders import Audience, Reminder
from amem.work.tasks import holders, leases
from amem.work.tasks.board import covers
from amem.work.tasks.rows import label

_HEADING = "## Another's task holds what you are editing\n"
_ADVICE = "Unless it was handed to you, leave these files to its holder, or ask the user.\n"
# Marks a path and a holder that the session was warned of, among the ids that it was shown.
_MARK = "held:"
_MOST = 5
_PATH_BYTES = 120


def at_edit(
    db: sqlite3.Connection,
    audience: Audience,
    *,
    home: Home,
    tokens: Sequence[str],
    files: Mapping[str, str],
    is_anothers: Callable[[int], bool],
) -> Reminder:
    """`tokens` were in `holders/` before the index was read. `files` maps absolute paths to those in the project."""
    live = [lease for lease in leases.unended(db).values() if lease.is_live(audience.now)]
    for token in set(tokens) - {str(lease.row["token"]) for lease in live}:
        holders.forget(home, token)
    lines: dict[str, str] = {}
    for lease in live:
        state = lease.state
        if state["project"] not in ("", *audience.project_keys):
            continue
        # A task without a project has absolute paths.
        paths = [path for path in (files.values() if state["project"] else files) if covers(state["paths"], path)]
        for path in paths if paths and is_anothers(lease.row["token"]) else ():
            mark = f"{_MARK}{zlib.crc32(ascii((state['project'], path, lease.row['holder'])).encode()):x}"
            if mark not in audience.shown and len(lines) < _MOST:
                task = f"{label(state['id'])} {title_of(state)}"
                lines[mark] = f"- {clip(quoted(path), _PATH_BYTES)} belongs to {task}, {held_by(lease)}.\n"
    return Reminder(_HEADING + "".join(lines.values()) + _ADVICE, [*lines]) if lines else Reminder()
