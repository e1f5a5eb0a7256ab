"""Storing the turns of a transcript as rows."""

import os
from contextlib import nullcontext
from typing import NamedTuple

from amem.base.privacy.display import clip, count
from amem.errors import RefusedError
from amem.knowledge.history import bookmarks, queries, transcripts
from amem.knowledge.history.model import HistoryReport
from amem.knowledge.history.settings import CAPTURE_KEEP_DAYS
from amem.knowledge.history.tables import TURN, TurnPayload, kept_since
from amem.knowledge.history.transcripts import Message
from amem.knowledge.projects.off_periods import OffPeriods
from amem.knowledge.projects.service import Projects
from amem.storage.store import Draft, Store

_TURN_BYTES = 64 * 1024
_SESSION_BYTES = 100


class _Folder(NamedTuple):
    project: str | None
    is_off: bool
    was_off: OffPeriods


class Capture:
    """One import of any number of transcripts, and its report."""

    def __init__(self, store: Store, *, dry_run: bool) -> None:
        self._store = store
        self._dry_run = dry_run
        self._folders: dict[str, _Folder] = {}
        self._captured: set[str] = set()
        self.report = HistoryReport()

    def _folder(self, cwd: str) -> _Folder:
        if cwd not in self._folders:
            projects = Projects.of_transcript(self._store, cwd)
            project = projects.current()
            self._folders[cwd] = _Folder(project.key if project else None, projects.is_off(), projects.off_periods())
        return self._folders[cwd]

    def _bookmark(self, transcript: str) -> bookmarks.Bookmark:
        store = self._store
        keep_days = store.settings[CAPTURE_KEEP_DAYS]
        saved = bookmarks.load(store.home, transcript)
        if saved and saved.keep_days == keep_days and queries.known_origins(store.db(), [saved.last_origin]):
            return saved
        return bookmarks.Bookmark(keep_days)

    def _draft(self, message: Message, origin: str, at: float) -> Draft | None:
        text = clip(self._store.screen.redact(message.text).strip(), _TURN_BYTES)
        payload = TurnPayload(text=text, session=clip(message.session, _SESSION_BYTES), origin=origin)
        if project := self._folder(message.cwd).project:
            payload["project"] = project
        try:
            return self._store.draft(TURN, payload, at=at, by=message.by) if text else None
        except RefusedError:  # the secret screen still refuses it, so nothing of this turn is kept
            return None

    def file(self, transcript: str) -> None:
        store, now = self._store, self._store.now()
        found = bookmarks.read_from(transcript, self._bookmark(transcript))
        if damaged := found.damaged_lines:
            self.report.problems.append(
                f"{transcript}: skipped {count(len(damaged), 'line')} of broken JSON, from line {damaged[0]}."
            )
        allowed = [message for message in found.messages if not self._folder(message.cwd).is_off]
        by_origin = {transcripts.origin_of(message.identity): message for message in allowed}
        known = queries.known_origins(store.db(), list(by_origin)) | self._captured.intersection(by_origin)
        oldest, undated = kept_since(now, store.settings), os.path.getmtime(transcript)
        drafts: dict[str, Draft] = {}
        for origin, message in by_origin.items():
            at = min(message.at or undated, now)
            is_wanted = at >= oldest and at + message.fraction not in self._folder(message.cwd).was_off
            if origin not in known and is_wanted and (draft := self._draft(message, origin, at)):
                drafts[origin] = draft
            if origin in known or origin in drafts:
                found.bookmark.last_origin = origin
        written = self._write(drafts)
        self.report.turns += written
        self.report.skipped += len(found.messages) - written
        if not self._dry_run and found.bookmark.last_origin and len(allowed) == len(found.messages):
            bookmarks.save(store.home, transcript, found.bookmark)

    def _write(self, drafts: dict[str, Draft]) -> int:
        if not drafts:
            return 0
        with nullcontext() if self._dry_run else self._store.writing():
            meanwhile = queries.known_origins(self._store.db(), list(drafts))  # another process may have the same file
            fresh = [draft for origin, draft in drafts.items() if origin not in meanwhile]
            if not self._dry_run:
                self._store.append(*fresh)
        self._captured.update(drafts)
        return len(fresh)
