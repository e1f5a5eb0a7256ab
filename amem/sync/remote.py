"""What a fetch found on the remote. Nothing in it is trusted until its rows are verified."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from amem.base.home import Space
from amem.base.privacy.display import clip, count, one_line
from amem.storage import writer_id
from amem.storage.log import listing, rows, segments
from amem.storage.log.segments import Contents
from amem.sync.cipher import Cipher
from amem.sync.git_transport import Mirror, blob_id
from amem.sync.state import State

WRITER_INFO = "writer.json"
_NAMES_REPORTED = 3
# No real segment is this large. Beyond these limits, a file's damaged lines are counted but not kept.
_KEPT_BYTES = 4 << 20
_KEPT_LINES = 50_000


def _shown(name: str) -> str:
    return clip(one_line(name), 60)


def _parse_writer_info(lines: Iterable[bytes]) -> dict[str, str]:
    try:
        info = rows.loads(b"".join(islice(lines, 20)))
        return {key: _shown(info[key]) for key in ("name", "version", "space") if isinstance(info.get(key), str)}
    except (ValueError, AttributeError):
        return {}


class Remote:
    def __init__(
        self, mirror: Mirror, space: Space, state: State, tips: Mapping[str, tuple[str, int]], cipher: Cipher | None
    ) -> None:
        """Brings `state.writers` up to date with `tips`, which the mirror has just fetched."""
        self._cipher = cipher
        self.is_encrypted = cipher is not None
        self._mirror = mirror
        self._state = state
        self._read: dict[str, Contents] = {}
        self.tips: dict[str, str] = {}
        # Each segment's blob, under the name that the segment has in the home.
        self.blobs: dict[str, str] = {}
        # By segment: how many damaged lines are missing from its contents.
        self.dropped: Counter[str] = Counter()
        self._prefix = mirror.branches.removeprefix("refs/heads/")
        ignored = {}
        for writer, (tip, at) in tips.items():
            if not (tip and writer_id.is_writer_id(writer)):
                ignored[self._prefix + _shown(writer)] = "is not a writer's branch"
                continue
            if state.writers.get(writer, {}).get("tip") != tip:
                state.writers[writer] = {**self._read_tree(writer, tip), "tip": tip, "at": at}
            self.tips[writer] = tip
            for name, blob in self.files(writer).items():
                if name != WRITER_INFO:
                    self.blobs[f"{listing.writer_folder(space, writer)}/{name}"] = blob
            if foreign := state.writers[writer]["foreign"]:
                ignored[self._prefix + writer] = f"holds files that are not segments: {foreign}"
            if state.writers[writer].get("is_card_forged"):
                ignored[f"{listing.writer_folder(space, writer)}/{WRITER_INFO}"] = "failed authentication"
        state.ignored = ignored | {where: what for where, what in state.ignored.items() if where in self.blobs}

    def _read_tree(self, writer: str, tip: str) -> dict[str, Any]:
        ours, foreign = {}, []
        for name, blob in self._mirror.tree(tip):
            if blob and (name == WRITER_INFO or listing.is_segment_name(name)):
                ours[name] = blob
            else:
                foreign.append(_shown(name))
        known = self._state.writers.get(writer, {})
        card = known.get("card", {})
        is_forged = False
        if WRITER_INFO in ours and known.get("files", {}).get(WRITER_INFO) != ours[WRITER_INFO]:
            for lines in self._mirror.read([ours[WRITER_INFO]]):
                opened = self._cipher.open(writer, WRITER_INFO, lines) if self._cipher else None
                if is_forged := bool(opened and (opened.failed or len(opened.lines) != 1)):
                    del ours[WRITER_INFO]
                else:
                    card = _parse_writer_info(opened.lines if opened else lines)
        more = ", …" if len(foreign) > _NAMES_REPORTED else ""
        named = ", ".join(foreign[:_NAMES_REPORTED]) + more
        return {"files": ours, "card": card, "foreign": named, "is_card_forged": is_forged}

    def encode(self, writer: str, name: str, lines: Iterable[bytes]) -> bytes:
        """A file as this remote holds it."""
        return self._cipher.seal(writer, name, lines) if self._cipher else segments.joined(lines)

    def has_card(self, writer: str, line: bytes) -> bool:
        """Whether the writer's writer.json says this. It is not sealed to find out, so an idle sync loads no cipher."""
        there = self.files(writer).get(WRITER_INFO)
        if there and self._cipher:
            return bool(self._state.writers[writer]["card"] == _parse_writer_info([line]))
        return there == blob_id(line + b"\n")

    def files(self, writer: str) -> dict[str, str]:
        return dict(self._state.writers[writer]["files"]) if writer in self.tips else {}

    def read(self, names: Iterable[str]) -> dict[str, Contents]:
        """The remote's copies of these segments; empty for one that it lacks."""
        names = list(names)
        unread = [name for name in names if name in self.blobs and name not in self._read]
        for name, lines in zip(unread, self._mirror.read([self.blobs[name] for name in unread]), strict=True):
            self._state.ignored.pop(name, None)
            kept = self._authentic(self._cipher, name, lines) if self._cipher else self._within_bounds(name, lines)
            self._read[name] = segments.parse_lines(kept)
            if damaged := len(self._read[name].damaged) + self.dropped[name]:
                test = "authentication" if self._cipher else "verification"
                self._state.ignored[name] = f"has {count(damaged, 'line')} that failed {test}"
        return {name: self._read.get(name) or Contents({}, set(), []) for name in names}

    def _authentic(self, cipher: Cipher, segment: str, lines: Iterable[bytes]) -> list[bytes]:
        writer, name = segment.split("/")[-2:]
        opened = cipher.open(writer, name, lines)
        self.dropped[segment] = opened.failed
        if not opened.is_in_order:
            self._state.ignored[segment] = "has lines that were moved, repeated or taken out"
        return opened.lines

    def _within_bounds(self, name: str, lines: Iterable[bytes]) -> Iterator[bytes]:
        size = 0
        for number, line in enumerate(lines):
            size += len(line)
            if (size < _KEPT_BYTES and number < _KEPT_LINES) or not segments.parse_lines([line]).damaged:
                yield line
            else:
                self.dropped[name] += 1

    def unsettled(self, listed: dict[str, str]) -> list[str]:
        """The synced segments that may differ between this home and the remote."""
        names = {name for name in listed if writer_id.is_writer_id(listing.writer_of(name))} | self.blobs.keys()
        settled = self._state.settled
        return sorted(n for n in names if settled.get(n) != [self.blobs.get(n, ""), listed.get(n, "")])
