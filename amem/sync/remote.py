"""What a fetch found on the remote. Nothing in it is trusted until its rows are verified."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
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
# An everyday sync parses each segment once. A larger one reads again what it needs, so that its memory stays flat.
_CACHED_BYTES = 4 << 20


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
        self._cached: dict[str, Contents] = {}
        self._bytes_read = 0
        # The segments read so far that hold stubs.
        self.with_stubs: set[str] = set()
        # Segments that the pull copied whole, with the signature of the home's file. While it holds, the two are equal.
        self.copied: dict[str, str] = {}
        self.tips: dict[str, str] = {}
        # Each segment's blob, under the name that the segment has in the home.
        self.blobs: dict[str, str] = {}
        # By segment: how many damaged lines are missing from its contents.
        self.dropped: Counter[str] = Counter()
        self._prefix = mirror.branches.removeprefix("refs/heads/")
        ignored = {}
        for writer, (tip, _) in tips.items():
            if tip and writer_id.is_writer_id(writer):
                self.tips[writer] = tip
            else:
                ignored[self._prefix + _shown(writer)] = "is not a writer's branch"
        moved = {w: tips[w] for w, tip in self.tips.items() if state.writers.get(w, {}).get("tip") != tip}
        state.writers.update(self._read_branches(moved))
        for writer in self.tips:
            for name, blob in self.files(writer).items():
                if name != WRITER_INFO:
                    self.blobs[f"{listing.writer_folder(space, writer)}/{name}"] = blob
            if foreign := state.writers[writer]["foreign"]:
                ignored[self._prefix + writer] = f"holds files that are not segments: {foreign}"
            if state.writers[writer].get("is_card_forged"):
                ignored[f"{listing.writer_folder(space, writer)}/{WRITER_INFO}"] = "failed authentication"
        state.ignored = ignored | {where: what for where, what in state.ignored.items() if where in self.blobs}

    def _read_branches(self, tips: Mapping[str, tuple[str, int]]) -> dict[str, dict[str, Any]]:
        """What `state.writers` should hold for these writers. git runs twice, however many they are."""
        found: dict[str, dict[str, Any]] = {}
        new_cards = {}
        trees = self._mirror.trees([tip for tip, _ in tips.values()])
        for (writer, (tip, at)), entries in zip(tips.items(), trees, strict=True):
            ours, foreign = {}, []
            for name, blob in entries:
                if blob and (name == WRITER_INFO or listing.is_segment_name(name)):
                    ours[name] = blob
                else:
                    foreign.append(name)
            known = self._state.writers.get(writer, {})
            if WRITER_INFO in ours and known.get("files", {}).get(WRITER_INFO) != ours[WRITER_INFO]:
                new_cards[writer] = ours[WRITER_INFO]
            named = ", ".join(map(_shown, foreign[:_NAMES_REPORTED])) + ", …" * (len(foreign) > _NAMES_REPORTED)
            found[writer] = {"files": ours, "card": known.get("card", {}), "foreign": named, "tip": tip, "at": at}
        for writer, lines in zip(new_cards, self._mirror.read([*new_cards.values()]), strict=True):
            opened = self._cipher.open(writer, WRITER_INFO, lines) if self._cipher else None
            if opened and (opened.failed or len(opened.lines) != 1):
                del found[writer]["files"][WRITER_INFO]
                found[writer]["is_card_forged"] = True
            else:
                found[writer]["card"] = _parse_writer_info(opened.lines if opened else lines)
        return found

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

    def read(self, names: Sequence[str]) -> Iterator[tuple[str, Contents]]:
        """The remote's copies of these segments, one at a time; empty for one that it lacks."""
        unread = {name: self.blobs[name] for name in names if name in self.blobs and name not in self._cached}
        with closing(self._mirror.read([*unread.values()])) as blobs:
            for name in names:
                if name in unread:
                    yield name, self._parse(name, next(blobs))
                else:
                    yield name, self._cached.get(name) or Contents({}, set(), [])

    def _parse(self, name: str, lines: Iterable[bytes]) -> Contents:
        self._state.ignored.pop(name, None)
        self.dropped[name] = 0
        kept = self._authentic(self._cipher, name, lines) if self._cipher else self._within_bounds(name, lines)
        contents = segments.parse_lines(kept)
        if damaged := len(contents.damaged) + self.dropped[name]:
            test = "authentication" if self._cipher else "verification"
            self._state.ignored[name] = f"has {count(damaged, 'line')} that failed {test}"
        if contents.stubs:
            self.with_stubs.add(name)
        self._bytes_read += sum(map(len, contents.lines.values())) + sum(len(line) for _, line in contents.damaged)
        if self._bytes_read <= _CACHED_BYTES:
            self._cached[name] = contents
        return contents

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
