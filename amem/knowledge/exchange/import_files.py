"""Importing other tools' files, which the user goes on editing.

A new item becomes a note, a changed item supersedes its earlier note, and a preference is queued for review.
"""

import re
import sqlite3
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Container, Mapping
from difflib import SequenceMatcher
from functools import cached_property
from itertools import islice, takewhile
from typing import Any

from amem.base import times
from amem.errors import AmemError
from amem.knowledge.exchange import jsonl
from amem.knowledge.exchange.formats.source import Former, Item
from amem.knowledge.exchange.importer import SECRET_HINT, Importer, PreparedNote
from amem.knowledge.exchange.model import BadLine
from amem.knowledge.notes import chains, origins, queries, rows, versions
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.versions import CURRENT

# The share of words, in order, that an edited item must have in common with its earlier version.
_MIN_SIMILARITY = 0.6
# Comparing takes the square of the length, so an item's start is compared with the few that share its rarest words.
_COMPARED_WORDS, _COMPARED_ITEMS, _MOST_VOTES = 300, 20, 400
# The share of an item's words that a note must have held for the user's verdict on that note to cover it.
_MIN_OVERLAP = 0.8
# How far a secret is looked for, to name its line: past front matter and comments, and along each line.
_MOST_SKIPPED_LINES, _MOST_SEARCHED = 500, 10_000


def content_digest(stored: StoredNote) -> str:
    """Return the note's digest without the `.N` suffix that is added when a source returns to an earlier text."""
    return str(stored.payload.get("digest", "")).partition(".")[0]


def wording(payload: Mapping[str, Any]) -> tuple[int, tuple[str, ...], tuple[str, ...]]:
    return rows.wording_key(payload["text"]), tuple(payload.get("paths", ())), rows.conditions_of(payload)


def _words(text: str) -> list[str]:
    return text.casefold().split()[:_COMPARED_WORDS]


def _vocabulary(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


class _Departed:
    """The notes whose items have left a group, one of which a new item may be an edit of."""

    def __init__(self, notes: list[StoredNote]) -> None:
        self._left = {at: (stored, _words(stored.payload["text"])) for at, stored in enumerate(notes)}
        self._having: dict[str, set[int]] = defaultdict(set)
        for at, (_, words) in self._left.items():
            for word in words:
                self._having[word].add(at)

    def take_closest(self, text: str) -> StoredNote | None:
        words = _words(text)
        rarest_first = sorted((self._having[word] for word in dict.fromkeys(words)), key=len)
        votes = Counter(islice((at for having in rarest_first for at in having), _MOST_VOTES))
        likely = self._left if len(self._left) <= _COMPARED_ITEMS else dict(votes.most_common(_COMPARED_ITEMS))
        ratios = {at: SequenceMatcher(None, self._left[at][1], words, autojunk=False).ratio() for at in sorted(likely)}
        best = max(ratios, key=ratios.__getitem__, default=None)
        if best is None or ratios[best] < _MIN_SIMILARITY:
            return None
        stored, words = self._left.pop(best)
        for word in words:
            self._having[word].discard(best)
        return stored


class EarlierImports:
    """The notes that one format has already imported into one project."""

    def __init__(
        self, db: sqlite3.Connection, format: str, project: str | None, now: float, undone: Container[str] = ()
    ) -> None:
        self._db = db
        self._now = now
        self.by_origin: dict[str, list[StoredNote]] = defaultdict(list)
        self.undone: dict[str, list[StoredNote]] = defaultdict(list)
        self.wordings: set[tuple[object, ...]] = set()
        for stored in origins.from_format(db, format, versions.project_family(db, project), now):
            if stored.id in undone:
                self.undone[stored.payload["origin"]].append(stored)
                continue
            self.by_origin[stored.payload["origin"]].append(stored)
            self.wordings.add(wording(stored.payload))
        self._in_group: dict[str, list[str]] = defaultdict(list)
        for origin in self.by_origin:
            self._in_group[origin[: origin.rfind("#") + 1]].append(origin)
        self._gone: dict[str, _Departed] = {}

    @cached_property
    def _sorted_origins(self) -> list[str]:
        return sorted(self.by_origin)

    def with_sections(self, origin: str) -> list[StoredNote]:
        """The latest import of this origin, and of each section of it."""
        known, prefix = self._sorted_origins, f"{origin}#"
        following = (known[at] for at in range(bisect_left(known, prefix), len(known)))
        names = [origin, *takewhile(lambda name: name.startswith(prefix), following)]
        return [self.by_origin[name][-1] for name in names if self.by_origin.get(name)]

    def head(self, stored: StoredNote) -> StoredNote:
        return (
            versions.current(self._db, stored.id, self._now) if stored.status in ("superseded", "accepted") else stored
        )

    def last_import(self, stored: StoredNote) -> StoredNote:
        """Return the newest version, from this one on, that was imported and is not the user's own edit."""
        if stored.status not in ("superseded", "accepted"):
            return stored
        chain = chains.load(self._db, stored.id)
        descendants = chain.descendants(stored.id)
        later = queries.by_ids(self._db, [version for version in chain.versions if version in descendants], self._now)
        return [stored, *(v for v in later if "origin" in v.payload and v.status != "forgotten")][-1]

    def edited_into(self, text: str, group: str, present: set[str]) -> StoredNote | None:
        """Find the note that this text is an edit of: the closest item that has left the group, if close enough."""
        if group not in self._gone:
            gone = (self.by_origin[origin][-1] for origin in self._in_group[group] if origin not in present)
            self._gone[group] = _Departed(
                [s for s in gone if s.status not in ("forgotten", "rejected") and self.last_import(s) is s]
            )
        return self._gone[group].take_closest(text)


class _FormerNotes:
    """What has become of the notes that an earlier import made of the same words, elsewhere."""

    def __init__(self, earlier: EarlierImports, origin: str) -> None:
        self.standing: list[StoredNote] = []
        self._turned_down: set[str] = set()
        for stored in earlier.with_sections(origin):
            if earlier.last_import(stored) is not stored:
                continue
            if stored.status in CURRENT:
                self.standing.append(stored)
            elif stored.status != "unreviewed":
                self._turned_down |= _vocabulary(f"{stored.payload.get('title', '')} {stored.payload['text']}")

    def were_turned_down(self, text: str) -> bool:
        """Whether the user has forgotten or rewritten a note with these words."""
        words = _vocabulary(text) if self._turned_down else set()
        return bool(words) and len(words & self._turned_down) >= _MIN_OVERLAP * len(words)


class SourceImporter(Importer):
    # A document's "yesterday" counts from when it was written, which is not known.
    _takes_relative_dates = False

    def import_items(self, format: str, items: list[Item]) -> None:
        if format == "amem-markdown":
            self._import_export(items)
            return
        ready = [(item, prepared) for item in items if (prepared := self._checked(item))]
        if not ready:
            return
        self._format = format
        self._earlier: dict[str | None, EarlierImports] = {}
        self._former_imports: dict[tuple[str, str | None], EarlierImports] = {}
        self._former_notes: dict[Former, _FormerNotes] = {}
        self._present = {item.fields["origin"] for item in items if isinstance(item.fields, dict)}
        self._uses = Counter((p.payload["origin"], p.payload.get("project")) for _, p in ready)
        with self._writing():
            self._db = self._begin()
            fresh: list[PreparedNote] = []
            # The origins that the unwritten rows have or replace.
            pending: set[str] = set()
            for item, prepared in ready:
                if not (pending.isdisjoint(item.replaces) or self._report.dry_run):  # it needs their ids
                    self._append(fresh)
                    self._db, self._earlier, fresh, pending = self._store.db(), {}, [], set()
                if admitted := self._admitted(item, prepared):
                    fresh.append(admitted)
                    pending.update([admitted.payload["origin"], *item.replaces])
                else:
                    self._report.skipped += 1
            self._append(fresh)

    def _admitted(self, item: Item, prepared: PreparedNote) -> PreparedNote | None:
        payload: Any = prepared.payload
        is_new = not self._earlier_in(payload.get("project")).by_origin.get(payload["origin"])
        if is_new and item.formerly and self._former(item.formerly).were_turned_down(item.core or payload["text"]):
            return None
        if admitted := self._row_to_write(item, prepared):
            self._take_over(item, admitted)
            if item.is_anchored and not admitted.archived and "paths" not in payload:
                # After the digest was taken, which must be the same wherever the file is imported from.
                payload.update(self._locator.anchor_to(item.source.path))
        return admitted

    def _former(self, former: Former) -> _FormerNotes:
        if former not in self._former_notes:
            key = former.origin.partition(":")[0], former.project
            if key not in self._former_imports:
                self._former_imports[key] = EarlierImports(self._db, *key, self._store.now(), self._undone)
            self._former_notes[former] = _FormerNotes(self._former_imports[key], former.origin)
        return self._former_notes[former]

    def _take_over(self, item: Item, admitted: PreparedNote) -> None:
        """Let the first new item of a source replace the notes that held its words before."""
        payload: Any = admitted.payload
        if not item.formerly or not (notes := self._former(item.formerly)).standing:
            return
        if admitted.draft.op == rows.CANDIDATE.op:
            payload["would_supersede"] = [*payload.get("would_supersede", ()), *(old.id for old in notes.standing)]
        else:
            replaced = queries.by_ids(self._db, payload.get("supersedes", ()), self._store.now())
            versions.link(self._db, payload, [*replaced, *notes.standing])
            self._report.updated += not replaced
        notes.standing = []

    def _import_export(self, items: list[Item]) -> None:
        """Import amem's own Markdown export, whose pages hold the same fields as exported JSONL lines."""
        first = len(self._report.errors)
        given = [
            (n, i.fields) if isinstance(i.fields, AmemError) else jsonl.checked(n, i.fields)
            for n, i in enumerate(items)
        ]
        for error in self.run(lambda: given, lambda _: None).errors[first:]:
            error.file, error.line = items[error.line].source.name, 1

    def _checked(self, item: Item) -> PreparedNote | None:
        try:
            if isinstance(item.fields, AmemError):
                raise item.fields
            line = jsonl.validate(item.fields)
            return self._prepare(line, rows.CANDIDATE if line.get("kind") == "preference" else rows.NOTE)
        except AmemError as error:
            number, hint = (
                (self._line_of_secret(item), SECRET_HINT) if error.code == "secret" else (item.line, error.hint)
            )
            self._report.errors.append(BadLine(number, error.code, error.message, hint, item.source.name))
            return None

    def _line_of_secret(self, item: Item) -> int:
        text = str(item.fields["text"]) if isinstance(item.fields, dict) else ""
        culprit = next(
            (line.strip() for line in text.split("\n") if self._store.screen.secret_kind({"text": line})), ""
        )
        lines = item.source.lines
        numbers = range(item.line, min(item.line + text.count("\n") + _MOST_SKIPPED_LINES, len(lines) + 1))
        return next((number for number in numbers if culprit in lines[number - 1][:_MOST_SEARCHED]), item.line)

    def _row_to_write(self, item: Item, prepared: PreparedNote) -> PreparedNote | None:
        """The row to write for an item, linked to what it replaces; None if it brings nothing new."""
        payload: Any = prepared.payload
        origin, project = payload["origin"], payload.get("project")
        if origin in self._purged_origins:
            return None
        earlier = self._earlier_in(project)
        own = earlier.by_origin.get(origin, [])
        same = [stored for stored in own if content_digest(stored) == payload["digest"]]
        others = self._superseded_by(item, earlier)
        if self._uses[origin, project] > 1:  # several items share the origin, so it identifies no note
            own = []
        turned_down = [stored for stored in own if stored.status in ("forgotten", "rejected")]
        if any(stored in same or wording(stored.payload) == wording(payload) for stored in turned_down):
            return None
        if own and own[-1].status not in (*CURRENT, "unreviewed") and self._is_only_recut(item, earlier, own[-1]):
            return None
        own = [stored for stored in own if stored not in turned_down] or own
        before = earlier.last_import(own[-1]) if own else None
        if before:
            is_taken_over = before.payload["origin"] != origin
            if is_taken_over and item.group and before.payload["origin"] in self._present:
                before = None  # the old wording is back, beside the new
            elif (is_taken_over and not item.group) or self._needs_no_update(item, prepared, earlier, before, others):
                return None
        else:
            before = self._edited_into(item, earlier, payload["text"])
            if wording(payload) in earlier.wordings and not (before or others):
                return None
        earlier.wordings.add(wording(payload))
        self._make_digest_new(payload, earlier)
        head = earlier.head(before) if before else None
        replaced = [head] if head and head.status in (*CURRENT, "unreviewed") else []
        if payload["kind"] == "preference" or any(old.payload["kind"] == "preference" for old in replaced):
            return self._as_candidate(prepared, replaced)
        versions.link(self._db, payload, [*replaced, *others])
        self._report.imported += 1
        self._report.updated += bool(replaced)
        return prepared

    def _is_only_recut(self, item: Item, earlier: EarlierImports, stored: StoredNote) -> bool:
        """Whether the user changed this note, and the item differs from it only because amem now reads more."""
        is_users = stored.status in ("forgotten", "rejected") or "origin" not in earlier.head(stored).payload
        return is_users and any(cut.text == stored.payload["text"] for cut in item.earlier_cuts)

    def _earlier_in(self, project: str | None) -> EarlierImports:
        if project not in self._earlier:
            self._earlier[project] = EarlierImports(self._db, self._format, project, self._store.now(), self._undone)
            if self._format == "gemini-memory":  # amem 0.1.0 took it for Claude Code's
                taken = EarlierImports(self._db, "claude-memory", project, self._store.now(), self._undone)
                self._earlier[project].wordings |= taken.wordings
        return self._earlier[project]

    def _edited_into(self, item: Item, earlier: EarlierImports, text: str) -> StoredNote | None:
        return earlier.edited_into(text, item.group, self._present) if item.group else None

    def _make_digest_new(self, payload: dict[str, Any], earlier: EarlierImports) -> None:
        """Rows with one origin and digest are one version, so a text that returns needs a digest of its own."""
        own = [*earlier.by_origin.get(payload["origin"], ()), *earlier.undone.get(payload["origin"], ())]
        if same := {stored.payload["digest"] for stored in own if content_digest(stored) == payload["digest"]}:
            payload["digest"] += f".{len(same)}"

    def _needs_no_update(
        self, item: Item, prepared: PreparedNote, earlier: EarlierImports, before: StoredNote, others: list[StoredNote]
    ) -> bool:
        """Whether the note stays as it is: the source is unchanged, or older than the note."""
        if item.is_snapshot and (prepared.draft.at or self._store.now()) < times.seconds_of(before.row["at"]):
            return True
        if content_digest(before) != prepared.payload["digest"]:
            return False
        return not others or earlier.head(before).status not in CURRENT

    def _superseded_by(self, item: Item, earlier: EarlierImports) -> list[StoredNote]:
        """Return the current notes of other items that this item supersedes.

        A note that already has a successor is left out, since a second one would make a dispute.
        """
        newest = [earlier.by_origin[origin][-1] for origin in item.replaces if earlier.by_origin.get(origin)]
        heads = [earlier.head(stored) for stored in newest if earlier.last_import(stored) is stored]
        return [head for head in heads if head.status in CURRENT and head.payload["kind"] != "preference"]

    def _as_candidate(self, prepared: PreparedNote, replaced: list[StoredNote]) -> PreparedNote | None:
        payload: Any = prepared.payload
        payload["kind"] = "preference"
        if versions.already_known(self._db, payload, self._store.now(), self._undone):
            return None
        if replaced:
            # A waiting candidate is followed to its note, should it be accepted first.
            payload["would_supersede"] = [
                i for old in replaced for i in (old.id, *old.payload.get("would_supersede", ()))
            ]
        self._report.queued += 1
        draft = self._store.draft(rows.CANDIDATE, payload, at=prepared.draft.at, by=prepared.draft.by)
        return prepared._replace(draft=draft)
