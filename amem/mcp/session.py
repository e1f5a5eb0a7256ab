"""Tracking what an MCP session has been told about questions and the active profile."""

import threading
from contextlib import suppress

from amem.base.privacy import agent_frame
from amem.errors import AmemError
from amem.memory import Memory


class Session:
    def __init__(self) -> None:
        self._told: set[str] = set()
        self._mode = ""
        self._lock = threading.Lock()  # calls run side by side

    def news(self, memory: Memory, brief: str = "") -> str:
        """This project's news that the session has not had, omitted if `brief` (in the same result) has it all."""
        # The call has done its work, so its result stands whatever happens here.
        with self._lock, suppress(AmemError):
            news, section = memory.recall.news(self._told), memory.recall.mode()
            switched, self._mode = (
                agent_frame.mode_change_notice(self._mode, section),
                agent_frame.mode_heading(section),
            )
            if self._mode in brief:
                switched = switched.removesuffix(section)
            self._told.update(news.ids)
            is_in_brief = set(news.text.splitlines()).issubset(brief.splitlines())
            return agent_frame.framed(switched, "" if is_in_brief else news.text)
        return ""
