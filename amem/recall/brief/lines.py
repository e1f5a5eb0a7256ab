"""One note as one line of a brief. Stored text cannot end that line, close the frame or make a heading."""

import re

from amem.base import times
from amem.base.actor import AUTOMATIC, PERSON
from amem.base.privacy.display import SHORT_ID, clip, one_line, titled
from amem.knowledge.notes.stored import StoredNote

RULE_BYTES = 240
NOTE_BYTES = 420
_PATHS_BYTES = 90
_MODE_BYTES = 180


def size(text: str) -> int:
    return len(text.encode())


def quoted(text: str) -> str:
    text = one_line(text)
    if "[" in text:
        # The last choice passes over a run of brackets at once.
        frame = r"(?i)\[(\W*+(?:end\W*of\W*)?amem)\b(?:([^\[\]]*)\])?|\[\W*"
        text = re.sub(frame, lambda found: f"({found[1]}{found[2] or ''})" if found[1] else found[0], text)
    return re.sub(r"(?<!\S)(?=#+ )", r"\\", text) if "#" in text else text


def _marks(stored: StoredNote) -> list[str]:
    by = stored.row["by"]
    marks = [] if by == PERSON else [f"by {re.sub(r'[^A-Za-z0-9_.-]', '', by)[:20]}"]
    if by == AUTOMATIC and "learned" in stored.payload:
        marks = ["learned"]
    if stored.status == "unreviewed":
        corrected = [row_id[:SHORT_ID] for row_id in stored.payload.get("would_supersede", ())[:2]]
        marks += ["unreviewed"] + [f"corrects {quoted(' and '.join(corrected))}"] * bool(corrected)
    return marks + ["disputed"] * (stored.status == "disputed") + ["stale"] * bool(stored.stale)


def mode_name(rule: StoredNote) -> str:
    """To agents, a profile is a mode."""
    return f'mode "{clip(quoted(rule.payload["profile"]), _MODE_BYTES)}"'


def rule_text(text: str) -> str | None:
    """The whole rule if it is short, or else its first paragraph, without the reason. None if that is long too."""
    text = text.strip()
    return next((form for form in (text, text.partition("\n\n")[0]) if size(one_line(form)) <= RULE_BYTES), None)


def rule_line(rule: StoredNote, *, whole: bool = False) -> str:
    text = rule.payload["text"].strip()
    shown = text if whole else rule_text(text) or text
    marks = _marks(rule) + ["reason in `amem show`"] * (shown != text)
    return f"- {quoted(shown)} [{', '.join([rule.id[:SHORT_ID], *marks])}]\n"


def paths_of(note: StoredNote) -> str:
    return clip(quoted(", ".join(note.payload.get("paths", ()))), _PATHS_BYTES)


def _opening(text: str, limit: int) -> str:
    """The whole sentences that fit, unless they would fill less than a third of the room."""
    cut = clip(text, limit)
    ends = [found.end() for found in re.finditer(r"(?<=\D)[.!?](?= .)|[。！？](?=.)", cut[:-3])]
    return f"{cut[: ends[-1]]} …" if ends and ends[-1] * 3 >= len(cut) else cut


def note_line(stored: StoredNote, now: float, room: int = NOTE_BYTES, whole_up_to: int = 0) -> tuple[str, bool]:
    """The line, and whether it was cut. One that would be longer than both limits is cut to `room` bytes."""
    payload = stored.payload
    about = [f"{stored.id[:SHORT_ID]} {payload['kind']}", times.age(stored.touched, now), *_marks(stored)]
    about += [f"only in {mode_name(stored)}"] if "profile" in payload else []
    paths = f" ({paths_of(stored)})" if payload.get("paths") else ""
    text = quoted(titled(payload.get("title"), payload["text"]))
    start, end = f'- [{", ".join(about)}] "', f'"{paths}\n'
    if size(start + text + end) <= max(room, whole_up_to):
        return start + text + end, False
    return start + _opening(text, max(room - size(start + end), 24)) + end, True
