"""Writing, reading and clearing the handoff of the branch that is checked out."""

from collections.abc import Iterator

from amem.errors import InputError
from amem.knowledge.handoffs import queries
from amem.knowledge.handoffs.tables import HANDOFF, HandoffPayload
from amem.knowledge.notes import write
from amem.knowledge.projects.service import Projects
from amem.knowledge.workspace.model import Handoff
from amem.storage.index.query import spaces_holding
from amem.storage.store import Draft, Store


def checked_text(text: str) -> str:
    try:
        return write.build_payload({"text": text, "kind": "finding", "tier": "long", "scope": "shared"})["text"]
    except InputError as error:
        hint = "Give a summary of where work stands." if error.code == "too_large" else error.hint
        raise InputError(error.code, error.message.replace(" note ", " handoff "), hint) from error


class Handoffs:
    def __init__(self, store: Store, projects: Projects) -> None:
        self._store = store
        self._projects = projects
        self._branch = projects.branch()

    def _keys(self) -> list[str]:
        return self._projects.describe(self._projects.required().key).keys

    def live(self) -> list[Handoff]:
        keys, now = self._keys(), self._store.now()
        found = queries.live(self._store.db(), keys, self._branch)
        recaps = [
            h for h in queries.recapped(self._store.db(), self._store.home, keys, now) if h.branch == self._branch
        ]
        return [
            Handoff(
                h.id, h.text, h.project, h.branch or None, h.at, h.by, h.expires <= now,
                concurrent=len(found) > 1 and not h.is_recap, recap=h.is_recap,
            )
            for h in (*found, *recaps)
        ]  # fmt: skip

    def write(self, text: str, *, allow_secret: bool) -> Handoff:
        payload = HandoffPayload(project="", text=checked_text(text))
        if allow_secret:
            payload["allow_secret"] = True
        row_id = self._append(payload)
        return next(handoff for handoff in self.live() if handoff.id == row_id)

    def clear(self) -> list[Handoff]:
        if cleared := self.live():
            # The row holds no text, and the branch's name is in the log already, or has passed the screen in a recap.
            self._append(HandoffPayload(project="", allow_secret=True))
        return cleared

    def _append(self, payload: HandoffPayload) -> str:
        store = self._store
        if self._branch:
            payload["branch"] = self._branch
        store.draft(HANDOFF, payload)  # validate before the home is created
        with store.writing():
            keys = self._keys()
            payload["project"] = keys[0]
            if seen := queries.to_replace(store.db(), keys, self._branch):
                payload["seen"] = seen
            space = store.space_of_project(keys[0])
            return store.append(store.draft(HANDOFF, payload, space=space), *self._clearing_elsewhere(keys, space))[0]

    def _clearing_elsewhere(self, keys: list[str], space: str) -> Iterator[Draft]:
        """A handoff cannot replace one in another space, such as one from before its project had a space."""
        db = self._store.db()
        for old in queries.live(db, keys, self._branch):
            if old.text and space not in spaces_holding(db, old.id):
                clearing = HandoffPayload(project=old.project, seen=[old.id], allow_secret=True)
                if old.branch:
                    clearing["branch"] = old.branch
                yield self._store.draft(HANDOFF, clearing)
