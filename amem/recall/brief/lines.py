"""One note as one line of a brief. Stored text cannot end that line, close the frame or make a heading."""

import re

from amem.base import times
from amem.base.actor import PERSON
from amem.base.privacy.display import SHORT_ID, clip, one_line
from amem.knowledge.notes.stored import StoredNote

NOTE_BYTES = 420
_PATHS_BYTES = 90
_MODE_BYTES = 180


def size(text: str) -> int:
    return len(text.encode())


def quoted(text: str) -> str:
    text = one_line(text)
    if "[" in text:
        text = re.sub(r"(?i)\[(\W*(?:end\W*of\W*)?amem)\b(?:([^\[\]]*)\])?", r"(\1\2)", text)
    return re.sub(r"(?<!\S)(?=#+ )", r"\\", text) if "#" in text else text


def _marks(stored: StoredNote) -> list[str]:
    by = stored.row["by"]
    marks = [] if by == PERSON else [f"by {re.sub(r'[^A-Za-z0-9_.-]', '', by)[:20]}"]
    return marks + ["disputed"] * (stored.status == "disputed") + ["stale"] * bool(stored.stale)


def mode_name(rule: StoredNote) -> str:
    """To agents, a profile is a mode."""
    return f'mode "{clip(quoted(rule.payload["profile"]), _MODE_BYTES)}"'


def rule_line(stored: StoredNote) -> str:
    return f"- {quoted(stored.payload['text'])} [{', '.join([stored.id[:SHORT_ID], *_marks(stored)])}]\n"


def note_line(stored: StoredNote, now: float, room: int = NOTE_BYTES) -> tuple[str, bool]:
    """The line, and whether its text had to be cut to fit `room` bytes."""
    payload = stored.payload
    about = [f"{stored.id[:SHORT_ID]} {payload['kind']}", times.age(stored.touched, now), *_marks(stored)]
    about += [f"only in {mode_name(stored)}"] if "profile" in payload else []
    paths = f" ({clip(quoted(', '.join(payload['paths'])), _PATHS_BYTES)})" if payload.get("paths") else ""
    title = f"{payload['title']}: " if payload.get("title") else ""
    whole = quoted(title + payload["text"])
    start, end = f'- [{", ".join(about)}] "', f'"{paths}\n'
    text = clip(whole, max(room - size(start) - size(end), 24))
    return start + text + end, text != whole
