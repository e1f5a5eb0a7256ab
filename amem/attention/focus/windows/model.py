"""The interface of a source of windows."""

from typing import Protocol

from amem.attention.focus.window import Window

SOURCES = ("x11", "activitywatch")


class Source(Protocol):
    name: str

    def front(self) -> Window | None:
        """The front window, or None if there is none or the user is away. An AmemError may be temporary: ask again."""

    def close(self) -> None: ...
