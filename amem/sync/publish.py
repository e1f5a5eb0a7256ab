"""Working out what the remote lacks, and what it must no longer hold."""

import orjson

from amem.base import files
from amem.base.core_settings import MACHINE_NAME
from amem.base.home import Space
from amem.storage import purge, writer_id
from amem.storage.log import listing, rows, segments
from amem.storage.log.segments import Contents
from amem.storage.store import Store
from amem.sync.git_transport import Staging, Update
from amem.sync.remote import WRITER_INFO, Remote
from amem.sync.state import State
from amem.version import VERSION


def own_writer_info(store: Store, space: Space) -> dict[str, str]:
    info = {"name": store.settings[MACHINE_NAME] or writer_id.host_name(), "version": VERSION}
    return info if space.is_personal else {**info, "space": space.name}


class Publication:
    def __init__(self, store: Store, space: Space, remote: Remote, state: State, staged: Staging) -> None:
        self._staged = staged
        self._store = store
        self._remote = remote
        self._state = state
        self._space = space
        self._erased = purge.Erased(store.db(), space.name)
        # By writer and name: the blob of each file to push.
        self._written: dict[str, dict[str, str]] = {}
        self._rewritten: set[str] = set()
        # What will be true once the push has gone through.
        self._after = State()
        self.sent = 0
        self._compared = remote.unsettled(listing.synced_segments(store.home, space))
        for segment, theirs in remote.read([name for name in self._compared if name not in remote.copied]):
            self._compare(segment, *self._read_ours(segment), theirs)
        for segment in filter(remote.copied.__contains__, self._compared):
            signature, ours = self._read_ours(segment)
            theirs = ours if signature == remote.copied[segment] else dict(remote.read([segment]))[segment]
            self._compare(segment, signature, ours, theirs)
        self._add_writer_info()

    @property
    def removes_text(self) -> bool:
        return bool(self._rewritten)

    @property
    def held(self) -> dict[str, str]:
        return self._after.held

    def _read_ours(self, segment: str) -> tuple[str, Contents]:
        with self._store.writing():
            return files.signature(self._store.home.path(segment)), segments.read(self._store.home, segment)

    def _write(self, writer: str, name: str, lines: list[bytes]) -> None:
        self._written.setdefault(writer, {})[name] = self._staged.add(self._remote.encode(writer, name, lines))

    def _compare(self, segment: str, signature: str, ours: Contents, theirs: Contents) -> None:
        writer, name = segment.split("/")[-2:]
        erased = self._erased.ids
        unexplained_stubs = theirs.stubs - self._erased.explained
        if unexplained_stubs:
            self._state.ignored[segment] = "has stubs that no purge row accounts for"
        returned = (theirs.stubs - erased) & (ours.lines.keys() - ours.stubs)
        replaceable = unexplained_stubs | returned
        lines = {row_id: line for row_id, line in theirs.lines.items() if row_id not in replaceable}
        exposed = (lines.keys() - theirs.stubs) & erased
        remnants = (purge.is_remnant(line, erased) for _, line in theirs.damaged)
        must_rewrite = exposed or (erased and (self._remote.dropped[segment] or any(remnants)))
        if must_rewrite:
            self._rewritten.add(writer)
            lines.update({row_id: self._erased.stub_for(lines[row_id]) for row_id in exposed})

        lacking = {i: line for i, line in ours.lines.items() if i not in lines and (i in erased or i not in ours.stubs)}
        if self._remote.is_encrypted and self._was_cut(segment, theirs):
            self._state.ignored.setdefault(segment, "has lost rows that it held before")
        held = self._screen(segment, ours, lacking)
        sending = [line for row_id, line in lacking.items() if row_id not in held]
        self.sent += len(sending)
        if sending or must_rewrite:
            self._write(writer, name, [*lines.values(), *sending])

        self._after.held.update(held)
        self._after.offered_bytes[segment] = files.size_from_signature(signature)
        if ours.lines:
            self._after.published_through[segment] = next(reversed(ours.lines))
        if not (held or unexplained_stubs) and lines.keys() <= ours.lines.keys():
            blob = self._written.get(writer, {}).get(name) or self._remote.blobs.get(segment, "")
            self._after.settled[segment] = [blob, signature]

    def _was_cut(self, segment: str, theirs: Contents) -> bool:
        """Whether a row that was there is gone. The lines that are left cannot show that a file's end was cut off."""
        last = self._state.published_through.get(segment)
        return (
            bool(last)
            and last not in theirs.lines
            and last not in self._state.held
            and last not in self._erased.explained
        )

    def _screen(self, segment: str, ours: Contents, lacking: dict[str, bytes]) -> dict[str, str]:
        """The rows to hold back, with the kind of secret in each. Rows already published or allowed are not checked."""
        order, last = list(ours.lines), self._state.published_through.get(segment)
        published = set(order[: order.index(last) + 1] if last in ours.lines else ()) - self._state.held.keys()
        held = {}
        for row_id in lacking.keys() - published - ours.stubs - set(self._state.allowed):
            payload = rows.parse(lacking[row_id]).get("payload")
            if isinstance(payload, dict) and (kind := self._store.screen.secret_kind(payload)):
                held[row_id] = kind
        return held

    def _add_writer_info(self) -> None:
        me = writer_id.recorded_writer(self._store.home)
        for writer in {*self._written, *([me] if me in self._remote.tips else [])}:
            known = self._state.writers.get(writer, {})
            info = own_writer_info(self._store, self._space) if writer == me else known.get("card")
            there = self._remote.files(writer).get(WRITER_INFO)
            line = orjson.dumps(info)
            if info and not (self._remote.has_card(writer, line) if writer == me else there):
                self._write(writer, WRITER_INFO, [line])

    def updates(self) -> list[Update]:
        return [
            Update(
                writer,
                self._remote.tips.get(writer, ""),
                written,
                only=self._remote.files(writer) if writer in self._rewritten else None,
            )
            for writer, written in sorted(self._written.items())
        ]

    def record(self) -> None:
        """Update the sync state. Call this once the push has succeeded."""
        state, after = self._state, self._after
        for segment in self._compared:
            state.settled.pop(segment, None)
        state.settled.update(after.settled)
        state.offered_bytes.update(after.offered_bytes)
        state.published_through.update(after.published_through)
        state.held = after.held
        for writer, written in self._written.items():
            state.writers.setdefault(writer, {})["at"] = int(self._store.now())
            for name in written:
                where = f"{listing.writer_folder(self._space, writer)}/{name}"
                if (what := state.ignored.pop(where, None)) and self._remote.is_encrypted:
                    state.note_repair(where, what, self._store.now())
