"""The terminal channel: writes to this process's terminal, or else to the one in which it was connected."""

import os
from collections.abc import Mapping

from amem.attention.delivery.model import ChannelError, Message
from amem.attention.delivery.settings import TERMINAL_DEVICE
from amem.base import files
from amem.base.privacy.display import clip, one_line, printable
from amem.base.settings import Settings


def _is_terminal(descriptor: int) -> bool:
    """Not `isatty`, because on Windows that is also true of NUL, where a worker's output goes."""
    try:
        os.get_terminal_size(descriptor)
    except OSError:
        return False
    return True


def _write_to(device: str, data: bytes) -> None:
    # A stopped terminal must not block the write, and must not become our controlling terminal.
    descriptor = os.open(device, os.O_WRONLY | getattr(os, "O_NOCTTY", 0) | getattr(os, "O_NONBLOCK", 0))
    try:
        # A closed terminal's device name is reused, perhaps by another user.
        if not _is_terminal(descriptor) or (hasattr(os, "getuid") and os.fstat(descriptor).st_uid != os.getuid()):
            raise FileNotFoundError
        files.write_all(descriptor, data)
    finally:
        os.close(descriptor)


def send(message: Message, settings: Settings, env: Mapping[str, str], now: float) -> None:
    plan = [f"  {line}" for line in printable(clip(message.plan, 1500)).splitlines()]
    lines = [f"\aamem {message.id} {one_line(message.topic)}: {one_line(message.summary)}", *plan]
    data = "\r\n".join(["", *lines, ""]).encode()
    try:
        if _is_terminal(2):
            files.write_all(2, data)
        else:
            _write_to(settings[TERMINAL_DEVICE], data)
    except (OSError, ValueError):
        raise ChannelError("there is no terminal to write to: run `amem connect terminal` in one") from None
