"""Which turns of a session the model has yet to read.

Turns are remembered, and not sessions, since a resumed or forked session repeats turns in a file of its own.
"""

from collections.abc import Sequence
from hashlib import sha256

from amem.base import files
from amem.knowledge.history.prompts import to_remember
from amem.knowledge.history.transcripts import origin_of
from amem.knowledge.notes import origins, rows
from amem.learning import cue, lessons
from amem.learning.model import reply
from amem.learning.model.request import Turn, turns_of
from amem.learning.session import Prompt, Session
from amem.storage import purge
from amem.storage.store import Store

_FILE = "model-read"
_MOST_REMEMBERED = 200_000
# "yes, commit and push" holds no lesson, however often it is said.
_SHORTEST_TELLING_BYTES = 40


def _key(turn: Turn) -> bytes:
    return sha256(turn.identity.encode(errors="replace")).hexdigest()[:16].encode()


def mark_read(store: Store, turns: Sequence[Turn]) -> None:
    path = store.home.path(_FILE)
    keys = [*files.read(path).split(), *map(_key, turns)]
    files.replace(path, b"\n".join(keys[-_MOST_REMEMBERED:]), durable=True)


def _is_telling(turn: Turn) -> bool:
    is_long = len(turn.text.encode(errors="replace")) >= _SHORTEST_TELLING_BYTES
    return isinstance(turn, Prompt) and (is_long or cue.is_due(turn.text))


class Unread:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._read = set(files.read(store.home.path(_FILE)).split())
        self._purged = purge.origins(store.db())

    def _taught(self, turns: Sequence[Turn]) -> list[bool]:
        """Whether a lesson came from each, which shows that another machine's model has read it."""
        named = [lessons.origin(reply.HOW, reply.identity(turn, 0)) for turn in turns]
        present = origins.present(self._store.db(), "origin", [*map(rows.number, named)])
        return [rows.number(origin) in present or origin in self._purged for origin in named]

    def turns(self, session: Session) -> list[Turn]:
        """The new turns, after the reply that they answer. Empty if they are not worth a call."""
        turns = [turn for turn in turns_of(session) if origin_of(turn.identity) not in self._purged]
        turns = [turn for turn in turns if to_remember(turn.text) is None]  # those were stored word for word
        start = max((place + 1 for place, turn in enumerate(turns) if _key(turn) in self._read), default=0)
        # That machine does not say how far it read. It is taken to be the end, since a second reading would reword.
        if not any(map(_is_telling, turns[start:])) or any(self._taught(turns[start:])):
            return []
        return turns[start - 1 if start and not isinstance(turns[start - 1], Prompt) else start :]
