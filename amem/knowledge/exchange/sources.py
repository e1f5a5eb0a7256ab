"""Importing other tools' files, which people go on editing: new items, changed ones, and rules for review."""

from collections import Counter
from typing import Any

from amem.base import times
from amem.errors import AmemError
from amem.knowledge.exchange import lines
from amem.knowledge.exchange.earlier import Earlier, content_digest, wording
from amem.knowledge.exchange.formats.source import Item
from amem.knowledge.exchange.importer import Importer, Prepared
from amem.knowledge.exchange.model import BadLine
from amem.knowledge.notes import candidates, rows, versions
from amem.knowledge.notes.model import Stored
from amem.knowledge.notes.versions import CURRENT

_SECRET_HINT = "Take it out or wrap it in <private>...</private>."


class SourceImporter(Importer):
    def take(self, format: str, items: list[Item]) -> None:
        if format == "amem-markdown":
            self._take_export(items)
            return
        ready = [(item, prepared) for item in items if (prepared := self._checked(item))]
        if not ready:
            return
        self._format = format
        self._earlier: dict[str | None, Earlier] = {}
        self._present = {item.fields["origin"] for item in items if isinstance(item.fields, dict)}
        self._uses = Counter((p.payload["origin"], p.payload.get("project")) for _, p in ready)
        with self._writing():
            self._db = self._begin()
            fresh: list[Prepared] = []
            for item, prepared in ready:
                if item.replaces and not self._report.dry_run:  # it needs the ids of what it replaces
                    self._append(fresh)
                    self._db, self._earlier, fresh = self._store.db(), {}, []
                if admitted := self._admitted(item, prepared):
                    fresh.append(admitted)
                else:
                    self._report.skipped += 1
            self._append(fresh)

    def _take_export(self, items: list[Item]) -> None:
        """Its pages are exported lines in another shape."""
        first = len(self._report.errors)
        given = [
            (n, i.fields) if isinstance(i.fields, AmemError) else lines.checked(n, i.fields)
            for n, i in enumerate(items)
        ]
        for error in self.run(given, lambda _: None).errors[first:]:
            error.file, error.line = items[error.line].source.name, 1

    def _checked(self, item: Item) -> Prepared | None:
        try:
            if isinstance(item.fields, AmemError):
                raise item.fields
            line = lines.validate(item.fields)
            return self._prepare(line, rows.CANDIDATE if line.get("kind") == "preference" else rows.NOTE)
        except AmemError as error:
            number, hint = (
                (self._line_of_secret(item), _SECRET_HINT) if error.code == "secret" else (item.line, error.hint)
            )
            self._report.errors.append(BadLine(number, error.code, error.message, hint, item.source.name))
            return None

    def _line_of_secret(self, item: Item) -> int:
        text = str(item.fields["text"]) if isinstance(item.fields, dict) else ""
        culprit = next((line.strip() for line in text.split("\n") if self._store.screen.objection({"text": line})), "")
        numbered = enumerate(item.source.text.split("\n")[item.line - 1 :], item.line)
        return next((number for number, line in numbered if culprit in line), item.line)

    def _admitted(self, item: Item, prepared: Prepared) -> Prepared | None:
        """The row to write for an item, linked to what it replaces; None if it brings nothing new."""
        payload: Any = prepared.payload
        origin, project = payload["origin"], payload.get("project")
        if origin in self._purged_origins:
            return None
        if project not in self._earlier:
            self._earlier[project] = Earlier(self._db, self._format, project, self._store.now())
        earlier = self._earlier[project]
        own = earlier.by_origin.get(origin, [])
        same = [stored for stored in own if content_digest(stored) == payload["digest"]]
        others = self._succeeded(item, earlier)
        if self._uses[origin, project] > 1:  # it names no one note
            own = []
        turned_down = [stored for stored in own if stored.status in ("forgotten", "rejected")]
        if any(stored in same or wording(stored.payload) == wording(payload) for stored in turned_down):
            return None
        own = [stored for stored in own if stored not in turned_down] or own
        before = earlier.last_import(own[-1]) if own else None
        if before:
            is_taken_over = before.payload["origin"] != origin
            if is_taken_over and item.group and before.payload["origin"] in self._present:
                before = None  # the old wording is back, beside the new
            elif (is_taken_over and not item.group) or self._is_settled(item, prepared, earlier, before, others):
                return None
        else:
            before = earlier.edited_into(payload["text"], item.group, self._present) if item.group else None
            if wording(payload) in earlier.wordings and not (before or others):
                return None
        earlier.wordings.add(wording(payload))
        if same:
            # Rows with one origin and digest are one version, so a text that returns needs a digest of its own.
            payload["digest"] += f".{len({stored.payload['digest'] for stored in same})}"
        head = earlier.head(before) if before else None
        replaced = [head] if head and head.status in (*CURRENT, "unreviewed") else []
        if payload["kind"] == "preference" or any(old.payload["kind"] == "preference" for old in replaced):
            return self._queued(prepared, replaced)
        versions.link(self._db, payload, [*replaced, *others])
        self._report.imported += 1
        self._report.updated += bool(replaced)
        return prepared

    def _is_settled(
        self, item: Item, prepared: Prepared, earlier: Earlier, before: Stored, others: list[Stored]
    ) -> bool:
        """Whether the note stays as it is: the source is unchanged, or older than the note."""
        if item.is_snapshot and (prepared.draft.at or self._store.now()) < times.seconds_of(before.row["at"]):
            return True
        if content_digest(before) != prepared.payload["digest"]:
            return False
        return not others or earlier.head(before).status not in CURRENT

    def _succeeded(self, item: Item, earlier: Earlier) -> list[Stored]:
        """The standing notes of other items that this one supersedes. A second successor would make a dispute."""
        newest = [earlier.by_origin[origin][-1] for origin in item.replaces if earlier.by_origin.get(origin)]
        heads = [earlier.head(stored) for stored in newest if earlier.last_import(stored) is stored]
        return [head for head in heads if head.status in CURRENT and head.payload["kind"] != "preference"]

    def _queued(self, prepared: Prepared, replaced: list[Stored]) -> Prepared | None:
        payload: Any = prepared.payload
        payload["kind"] = "preference"
        if candidates.earlier(self._db, payload, self._store.now()):
            return None
        if replaced:
            # A waiting candidate is followed to its note, should it be accepted first.
            payload["would_supersede"] = [
                i for old in replaced for i in (old.id, *old.payload.get("would_supersede", ()))
            ]
        self._report.queued += 1
        draft = self._store.draft(rows.CANDIDATE, payload, at=prepared.draft.at, by=prepared.draft.by)
        return prepared._replace(draft=draft)
