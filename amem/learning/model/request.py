"""What the model is sent about a session: its turns and the notes that match them, redacted and bounded in size."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest

from amem.base.privacy.display import one_line, printable
from amem.knowledge.notes import queries, versions
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import LIVE
from amem.knowledge.search.for_work import for_work
from amem.learning.session import Prompt, Reply, Session
from amem.storage.store import Store

Turn = Prompt | Reply

CUT = " […] "
MOST_CHARACTERS = 24_000
_NOTES_CHARACTERS = 4_000
_NOTE_CHARACTERS = 300
_MATCHES_PER_TURN = 3
_NEWEST_PREFERENCES = 10
# The user's turns hold nearly all lessons, so they are served first, up to this share of the room.
_USER_SHARE = 0.75
_LONGEST_PROMPT, _LONGEST_REPLY = 4_000, 1_500
# A turn that is cut to less says nothing.
_SHORTEST = 200
_TAG_CHARACTERS = len("<agent>\n\n</agent>\n")
_OWN_TAG = re.compile(r"<(?=/?(?:user|agent|note|record)\b)", re.IGNORECASE)
_CLOSING = "The record ends here. Give its lessons as one JSON object."


@dataclass
class Request:
    text: str
    # As they were sent: redacted and cut. A quote must be in one of these.
    turns: list[Turn]
    # By the id that the model knows each by.
    notes: dict[str, StoredNote]


def _safe(store: Store, text: str) -> str:
    """Redacted before any cut, since half a credential is not recognised. No text can pose as another turn."""
    return _OWN_TAG.sub("\N{FULLWIDTH LESS-THAN SIGN}", store.screen.redact(printable(text))).strip()


def _cut(text: str, limit: int) -> str:
    """People put their own words before or after what they paste, and agents their conclusion first or last."""
    half = (limit - len(CUT)) // 2
    return text if len(text) <= limit else f"{text[:half].rstrip()}{CUT}{text[-half:].lstrip()}"


def _size(turns: Sequence[Turn], limit: int) -> int:
    return sum(min(len(turn.text), limit) + _TAG_CHARACTERS for turn in turns)


def _fitted(turns: Sequence[Turn], room: int, longest: int) -> list[Turn]:
    """The longest turns are cut first. If that is not enough, the oldest go, since later ones may overrule them."""
    kept: list[Turn] = []
    left = room
    for turn in reversed(turns):
        if (left := left - _size([turn], _SHORTEST)) < 0:
            break
        kept.append(turn)
    limit = next(limit for limit in range(longest, 0, -50) if _size(kept, limit) <= room)
    return [replace(turn, text=_cut(turn.text, limit)) for turn in reversed(kept)]


def turns_of(session: Session) -> list[Turn]:
    """The user's turns, and the agent's last words before each and at the end. Its other words narrate tool calls."""
    said = [*{step.identity: step for step in session.steps if isinstance(step, Prompt | Reply)}.values()]
    return [
        turn for turn, after in zip_longest(said, said[1:]) if isinstance(turn, Prompt) or not isinstance(after, Reply)
    ]


def _matching(store: Store, session: Session, prompts: Sequence[Turn]) -> list[StoredNote]:
    """Each turn's best match before any turn's second. A rule may be overruled in other words, so the newest go too."""
    db, now = store.db(), store.now()
    where = queries.visible_from(versions.project_family(db, session.project)).with_status(LIVE, now)
    ranked = [[seq for seq, _ in for_work(db, where, turn.text, (), now, _MATCHES_PER_TURN)] for turn in prompts]
    best, *others = [[seq for seq in rank if seq is not None] for rank in zip_longest(*ranked)] or [[]]
    rules = [note.seq for note in queries.newest(db, where.of_kinds(["preference"]), now, _NEWEST_PREFERENCES)]
    return [queries.at_seq(db, seq, now) for seq in dict.fromkeys(chain(best, rules, *others))]


def _note_lines(store: Store, notes: Sequence[StoredNote]) -> tuple[list[str], dict[str, StoredNote]]:
    lines: list[str] = []
    sent: dict[str, StoredNote] = {}
    for note in (note for note in notes if not note.payload.get("allow_secret")):
        name, text = f"n{len(sent) + 1}", _cut(one_line(_safe(store, note.payload["text"])), _NOTE_CHARACTERS)
        line = f'<note id="{name}" kind="{note.payload["kind"]}" date="{note.row["at"][:10]}">{text}</note>\n'
        if sum(map(len, lines)) + len(line) > _NOTES_CHARACTERS:
            break
        lines.append(line)
        sent[name] = note
    return lines, sent


def build(store: Store, session: Session, turns: Sequence[Turn]) -> Request:
    safe = [each for turn in turns if (each := replace(turn, text=_safe(store, turn.text))).text]
    room = MOST_CHARACTERS - _NOTES_CHARACTERS
    prompts = _fitted([turn for turn in safe if isinstance(turn, Prompt)], int(room * _USER_SHARE), _LONGEST_PROMPT)
    room -= _size(prompts, _LONGEST_PROMPT)
    replies = _fitted([turn for turn in safe if isinstance(turn, Reply)], room, _LONGEST_REPLY)
    fitted = {turn.identity: turn for turn in prompts + replies}
    sent = [fitted[turn.identity] for turn in safe if turn.identity in fitted]
    lines, notes = _note_lines(store, _matching(store, session, prompts))
    for turn in sent:
        tag = "user" if isinstance(turn, Prompt) else "agent"
        lines.append(f"<{tag}>\n{turn.text}\n</{tag}>\n")
    return Request(f"<record>\n{''.join(lines)}</record>\n\n{_CLOSING}\n", sent, notes)
