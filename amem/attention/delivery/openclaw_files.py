"""The folder of JSON files that amem shares with OpenClaw: their formats, and handing each over exactly once.

    inbox/task-ID.json        from amem: a task to work on
    outbox/message-ID.json    from amem: a message to send to the user
    outbox/result-ID.json     from OpenClaw: how a task went
    outbox/event-NAME.json    from OpenClaw: something for amem to route
    rejected/                 what could not be used
    .amem/                    files on their way in or out, and receipts

Every handover is a rename within the folder, so a kill leaves a file on one side or the other.
"""

import os
import stat
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Literal, TypeVar

from pydantic import BaseModel, ValidationError

from amem.attention.delivery.model import Level
from amem.attention.delivery.settings import OPENCLAW_FOLDER
from amem.base import files
from amem.base.privacy.display import clip, one_line
from amem.base.settings import Settings
from amem.base.text import decode
from amem.base.times import DAY
from amem.errors import AmemError

M = TypeVar("M", bound=BaseModel)

TASK, MESSAGE, RESULT, EVENT = "task-", "message-", "result-", "event-"
REASON = ".why"
MAX_BYTES = 1024 * 1024
# A writer that does not rename its file into place has this long to finish it.
_WRITING_SECONDS = 5
_ABANDONED_SECONDS = 3600
_RECEIPT_SECONDS = 30 * DAY
_RECEIPT = ".sent"
_OPEN_FLAGS = os.O_RDONLY | files.BINARY | getattr(os, "O_NOFOLLOW", 0) | getattr(os, "O_NONBLOCK", 0)


class TaskFile(BaseModel):
    id: str
    task: str
    prompt: str
    folder: str
    result_file: str
    expires_at: str


class ResultFile(BaseModel):
    id: str
    status: Literal["done", "failed"]
    output: str | None = None


class MessageFile(BaseModel):
    event_id: str
    topic: str
    summary: str
    plan: str | None
    level: Level
    sent_at: str


class UnusableFileError(Exception):
    """The text completes "It was set aside, because ...", and quotes nothing from the file."""


def location(settings: Settings, env: Mapping[str, str]) -> str:
    """The shared folder: the setting, or else `amem` in OpenClaw's default workspace."""
    if given := settings[OPENCLAW_FOLDER]:
        return os.path.normpath(os.path.expanduser(given))
    profile = env.get("OPENCLAW_PROFILE", "")
    name = ".openclaw" if profile in ("", "default") else f".openclaw-{profile}"
    state = env.get("OPENCLAW_STATE_DIR") or os.path.join(env.get("HOME") or "~", name)
    return os.path.abspath(os.path.expanduser(os.path.join(state, "workspace", "amem")))


def _age(path: str) -> float:
    return abs(time.time() - os.lstat(path).st_mtime)  # a file from the future must not stay new for ever


def parse(path: str, shape: type[M]) -> M:
    """Raises FileNotFoundError or UnusableFileError. A link is never followed, and a pipe never waited for."""
    if not stat.S_ISREG(os.lstat(path).st_mode):
        raise UnusableFileError("it is not an ordinary file")
    try:
        with open(os.open(path, _OPEN_FLAGS), "rb") as file:
            data = file.read(MAX_BYTES + 1)
    except PermissionError:
        raise UnusableFileError("amem may not read it") from None
    if len(data) > MAX_BYTES:
        raise UnusableFileError("it is larger than 1 MiB")
    try:
        return shape.model_validate_json(decode(data, "It"))
    except AmemError:
        raise UnusableFileError("it is not Unicode text") from None
    except ValidationError as error:
        fault = error.errors(include_input=False)[0]
        why = f"its `{fault['loc'][0]}` is wrong ({fault['msg']})" if fault["loc"] else "it is not a whole JSON object"
        raise UnusableFileError(why) from None


class SharedFolder:
    def __init__(self, root: str, report: Callable[[str], None] = lambda _: None) -> None:
        self.root = root
        self.inbox, self.outbox, self.rejected, self._own = (
            os.path.join(root, name) for name in ("inbox", "outbox", "rejected", ".amem")
        )
        self._report = report

    def prepare(self) -> None:
        """Make the folders, but not the one around them: if that is missing, nothing would read the files."""
        if not os.path.isdir(parent := os.path.dirname(self.root)):
            raise AmemError(
                "no_openclaw",
                f"{parent} is not there. Set OpenClaw up, or name a folder in the setting openclaw.folder.",
                "Run `amem config set openclaw.folder PATH`, with a folder in OpenClaw's workspace.",
            )
        for folder in (self.inbox, self.outbox, self._own):
            files.make_folder(folder, durable=True)

    def own(self, name: str) -> str:
        return os.path.join(self._own, name)

    def own_names(self, prefix: str) -> list[str]:
        return [name for name in files.names_in(self._own) if name.startswith(prefix)]

    def publish(self, folder: str, name: str, content: BaseModel) -> None:
        """Put a file in `folder`, unless it was put there before, even if OpenClaw has removed it since.

        The receipt is written between staging and the rename. So with a receipt, the file is out exactly if the staged
        copy is gone. The caller holds the lock for this kind of file.
        """
        self.prepare()
        staged, receipt = self.own(name), self.own(name + _RECEIPT)
        if not os.path.exists(receipt):
            files.write_json(staged, content.model_dump(), durable=True)
            files.replace(receipt, b"", durable=True)
        if os.path.exists(staged):
            os.replace(staged, os.path.join(folder, name))
            files.flush_folder(folder)

    def published_ago(self, name: str) -> float | None:
        """Seconds since a file was published, or None if it has no receipt."""
        try:
            return _age(self.own(name + _RECEIPT))
        except FileNotFoundError:
            return None

    def take(self, name: str, shape: type[M], keep_as: str) -> M | None:
        """Move a file from the outbox to amem's side, and parse it. None if it is missing, or still being written.

        Raises UnusableFileError once it has been set aside.
        """
        path = os.path.join(self.outbox, name)
        with suppress(FileNotFoundError):
            try:
                content = parse(path, shape)
            except UnusableFileError as error:
                if _age(path) < _WRITING_SECONDS:
                    return None
                self.set_aside(path, str(error))
                raise
            os.replace(path, self.own(keep_as))
            return content
        return None

    def set_aside(self, path: str, why: str) -> None:
        files.make_folder(self.rejected)
        name = clip(one_line(os.path.basename(path)), 150)
        kept = os.path.join(self.rejected, f"{os.urandom(4).hex()}-{name}")
        with suppress(FileNotFoundError):  # another amem was first
            os.replace(path, kept)
            files.replace(kept + REASON, f"It was set aside, because {why}.\n".encode())  # a server prints no notices
            self._report(f"OpenClaw's file {name} was set aside, because {why}. It is now {kept}")

    def waiting(self, prefix: str) -> list[str]:
        return [name for name in files.names_in(self.outbox) if name.startswith(prefix) and name.endswith(".json")]

    def sweep(self) -> None:
        """Set aside what does not belong in the outbox, and forget old messages."""
        for name in files.names_in(self.outbox):
            if name == ".DS_Store" or (name.startswith((MESSAGE, RESULT, EVENT)) and name.endswith(".json")):
                continue
            path, is_temporary = os.path.join(self.outbox, name), name.startswith(".") or name.endswith(".tmp")
            with suppress(FileNotFoundError):
                if _age(path) >= (_ABANDONED_SECONDS if is_temporary else _WRITING_SECONDS):
                    self.set_aside(path, "it was never finished" if is_temporary else "amem knows no such name")
        for name in self.own_names(MESSAGE):
            with suppress(FileNotFoundError):
                if _age(self.own(name)) > _RECEIPT_SECONDS:
                    files.remove(self.own(name))
