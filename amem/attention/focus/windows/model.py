"""What every source of windows gives."""

from typing import Protocol

from amem.attention.focus.window import Window

SOURCES = ("x11", "activitywatch")


class Source(Protocol):
    name: str

    def front(self) -> Window | None:
        """None if nobody is there, or no window is in front. An AmemError is trouble that may pass: ask again."""

    def close(self) -> None: ...
