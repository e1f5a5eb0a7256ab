"""What a session has been shown, so that no hook repeats it until the model's context is compacted."""

from __future__ import annotations

import os
import zlib

from amem.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from amem.base.home import Home
    from amem.hooks.host import Event

_MODE = "mode:"


class Session:
    """One session's record. If its file cannot be read or written, a note may be shown twice."""

    def __init__(self, home: Home, event: Event) -> None:
        session = event.text("session_id") or event.text("conversation_id")
        # A subagent has a context of its own.
        name = f"{session} {event.text('agent_id')}"
        readable = "".join(c for c in name if c.isascii() and c.isalnum())[:80]
        self._path = session and os.path.join(home.sessions, f"{readable}-{zlib.crc32(ascii(name).encode()):08x}")

    def _words(self) -> list[str]:
        try:
            return files.read(self._path).decode(errors="replace").split()
        except OSError:
            return []

    def shown(self) -> set[str]:
        return set(self._words())

    def mode(self) -> str:
        """The mode that this session was last told of."""
        last = next((word for word in reversed(self._words()) if word.startswith(_MODE)), "")
        try:
            return bytes.fromhex(last.removeprefix(_MODE)).decode()
        except ValueError:
            return ""

    def remember_mode(self, mode: str) -> None:
        self.remember([_MODE + mode.encode().hex()])

    def remember(self, short_ids: Sequence[str]) -> None:
        if not (self._path and short_ids):
            return
        try:
            files.make_folder(os.path.dirname(self._path))
            # Appended, because hosts run hooks side by side.
            descriptor = os.open(self._path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
            try:
                os.write(descriptor, " ".join([*short_ids, ""]).encode())
            finally:
                os.close(descriptor)
        except OSError:
            pass

    def forget(self) -> None:
        try:
            files.remove(self._path)
        except OSError:
            pass


def on_compact(home: Home, event: Event) -> tuple[str, str]:
    """`amem hook compact`, for hosts that fire no session start after a compaction."""
    Session(home, event).forget()
    return "", ""
