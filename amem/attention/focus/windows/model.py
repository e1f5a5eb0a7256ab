"""The interface of a source of windows."""

from typing import Protocol

from amem.attention.focus.window import Window

SOURCES = ("x11", "activitywatch")


class Source(Protocol):
    name: str

    def front(self) -> Window | None:
        """The front window, or None if there is none or the user is away. An AmemError may be temporary: ask again."""

    def screenshot(self) -> bytes | None:
        """A PNG of the window that `front` last returned, and of nothing else. None if it is no longer in front."""

    def close(self) -> None: ...
