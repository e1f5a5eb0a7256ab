"""What a session has been shown, so that no hook repeats it until the model's context is compacted."""

from __future__ import annotations

from amem.base import files
from amem.hooks import unheard
from amem.hooks.host import checksum, session_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from amem.base.home import Home
    from amem.hooks.host import Event

# Besides short ids, the record holds these words. Of each kind, the last counts.
_MODE = "mode:"
_LINE = "line:"
_READ = "read:"
_OWED = "owed:"
_PARTIAL = "partial:"


class Session:
    """One session's record. If its file cannot be read or written, a note may be shown twice."""

    def __init__(self, home: Home, event: Event) -> None:
        # A subagent has a context of its own.
        self._path = event.session and session_file(home, f"{event.session} {event.text('agent_id')}")

    def _words(self) -> list[str]:
        try:
            return files.read(self._path).decode(errors="replace").split()
        except OSError:
            return []

    def shown(self) -> set[str]:
        return set(self._words())

    def _last(self, kind: str) -> str:
        return next((word.removeprefix(kind) for word in reversed(self._words()) if word.startswith(kind)), "")

    def lines(self) -> dict[str, str]:
        """The checksums of the brief's lines as this session last heard them. That of a withdrawn line is empty."""
        return dict(word.removeprefix(_LINE).partition(":")[::2] for word in self._words() if word.startswith(_LINE))

    def remember_lines(self, text: str) -> None:
        lines = unheard.checksums(text)
        self.remember([*filter(unheard.is_id, lines), *(f"{_LINE}{key}:{value}" for key, value in lines.items())])

    def remember_withdrawn(self, short_ids: Sequence[str]) -> None:
        self.remember([f"{_LINE}{short_id}:" for short_id in short_ids])

    def remember_restored(self, short_ids: Collection[str], text: str) -> None:
        """These were withdrawn, and `text` tells them again."""
        self.remember([f"{_LINE}{key}:{value}" for key, value in unheard.checksums(text).items() if key in short_ids])

    def withdrawn(self) -> set[str]:
        return {key for key, checksum in self.lines().items() if not checksum}

    def read_up_to(self, transcript: str) -> int | None:
        """How far the transcript has been searched for a compression. None if it was another file."""
        name, _, offset = self._last(_READ).partition(":")
        if not offset.isdecimal():
            return 0
        return int(offset) if name == checksum(transcript) else None

    def remember_read(self, transcript: str, offset: int) -> None:
        self.remember([f"{_READ}{checksum(transcript)}:{offset}"])

    def inherit(self, parent: Session) -> None:
        self.remember(parent._words())

    def start_over(self) -> None:
        """The model has lost what it was told, and is owed the preferences."""
        read = self._last(_READ)
        self.forget()
        self.remember([f"{_OWED}yes", _READ + read])

    def is_owed(self) -> bool:
        return self._last(_OWED) == "yes"

    def settle(self) -> None:
        self.remember([f"{_OWED}no"])

    def has_partial_brief(self) -> bool:
        return self._last(_PARTIAL) == "yes"

    def has_brief(self) -> bool:
        """Even an empty one."""
        return bool(self._last(_PARTIAL))

    def remember_brief(self, *, is_partial: bool) -> None:
        self.remember([_PARTIAL + ("yes" if is_partial else "no")])

    def mode(self) -> str:
        """The mode that this session was last told of."""
        try:
            return bytes.fromhex(self._last(_MODE)).decode()
        except ValueError:
            return ""

    def remember_mode(self, mode: str) -> None:
        self.remember([_MODE + mode.encode().hex()])

    def remember(self, short_ids: Sequence[str]) -> None:
        if not (self._path and short_ids):
            return
        try:
            files.append(self._path, " ".join([*short_ids, ""]).encode())
        except OSError:
            pass

    def forget(self) -> None:
        try:
            files.remove(self._path)
        except OSError:
            pass


def on_compact(home: Home, event: Event) -> tuple[str, str]:
    """`amem hook compact`, for hosts that fire no session start after a compaction."""
    if event.is_cursor:  # it sends the brief with every request
        Session(home, event).forget()
    elif (event.host, event.text("trigger")) != ("gemini", "auto"):  # which fires on every turn
        Session(home, event).start_over()
    return "", ""
