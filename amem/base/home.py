"""Where everything in a home lives. Paths are plain strings because hooks cannot afford pathlib."""

from __future__ import annotations

import os
import sys
import time
import zlib

from amem.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping

PERSONAL = "personal"
SPACES = "spaces"
RECAPS_PREFIX = "recaps-"
INDEX_NUMBER = 3
SIGHTING_DAYS = 90
# Ends the name of the file in `sessions/` to which every hook of one session appends.
FIRED_SUFFIX = ".fired"
_SWEEP_SECONDS = 24 * 3600


def is_switched_off(env: Mapping[str, str]) -> bool:
    """AMEM_OFF silences hooks and capture."""
    return env.get("AMEM_OFF", "").lower() not in ("", "0", "false", "no")


class Space:
    """A set of rows with its own remote and key. `personal` lies at the top of the home, and any other in spaces/."""

    def __init__(self, home_root: str, name: str) -> None:
        self.name = name
        self.is_personal = name == PERSONAL
        # How the names of its segments start.
        self.prefix = "" if self.is_personal else f"{SPACES}/{name}/"
        self.root = home_root if self.is_personal else os.path.join(home_root, SPACES, name)
        self.log = self.path("log")
        self.config = self.path("config.toml")
        self.key = self.path("sync.key")
        self.new_key = self.path("sync.key.new")
        # Names the key in use, which may be in AMEM_KEY alone.
        self.key_check = self.path("sync.encrypted")
        self.sync_git = self.path("sync.git")
        self.sync_state = self.path("sync-state.json")
        # Rewritten whenever a sync changes what a brief says of syncing.
        self.sync_news = self.path("sync-news")
        # A flag file: erased text may still be in sync.git or on the remote.
        self.purge_unsynced = self.path("purge-unsynced")

    def path(self, *parts: str) -> str:
        return os.path.join(self.root, *parts)

    @property
    def is_encrypted(self) -> bool:
        """Decided by this machine's files alone, so nothing that happens to a remote can lead to a plain push."""
        return os.path.lexists(self.key_check) or os.path.lexists(self.key)


class Home:
    def __init__(self, root: str) -> None:
        self.root = os.path.abspath(os.path.expanduser(root))
        self.personal = Space(self.root, PERSONAL)
        self.log = self.path("log")
        self.local = self.path("local")
        self.formats = self.path("formats.json")
        self.config = self.path("config.toml")
        self.machine = self.path("machine.json")
        self.checkouts = self.path("checkouts")
        self.imported = self.path("imported.json")
        self.index = self.path(f"index-v{INDEX_NUMBER}.db")
        self.briefs = self.path("briefs")
        self.vectors = self.path("vectors")
        self.commits = self.path("commits")
        self.models = self.path("models.json")
        self.verdicts = self.path("verdicts")
        self.sessions = self.path("sessions")
        self.usage = self.path("usage")
        self.holders = self.path("holders")
        self.sightings = self.path("sightings")
        # The folders that hold words from the log, and that a purge deletes.
        self.caches = (self.briefs, self.verdicts, self.vectors, self.sightings, self.commits)
        self.swept = self.path("swept")
        self.sweep_clock = self.path("swept.json")
        self.trash = self.path("trash")
        # A flag file: unused parts of the index file may hold pieces of swept rows.
        self.vacuum_pending = self.path("vacuum-pending")
        self.quarantine = self.path("quarantine")
        self.attempts = self.path("outbox-attempts.json")
        # A flag file: the outbox may not be empty.
        self.undelivered = self.path("undelivered")
        # A flag file: purged text may still be in the segments and caches.
        self.purge_pending = self.path("purge-pending")

    @classmethod
    def locate(cls, env: Mapping[str, str]) -> Home:
        if env.get("AMEM_HOME"):
            return cls(env["AMEM_HOME"])
        # The XDG specification says to ignore a relative path.
        if os.path.isabs(env.get("XDG_DATA_HOME", "")):
            return cls(os.path.join(env["XDG_DATA_HOME"], "amem"))
        if sys.platform == "win32" and env.get("LOCALAPPDATA"):
            return cls(os.path.join(env["LOCALAPPDATA"], "amem"))
        return cls(os.path.join(env.get("HOME") or "~", ".local", "share", "amem"))

    def path(self, *parts: str) -> str:
        return os.path.join(self.root, *parts)

    def space(self, name: str) -> Space:
        return Space(self.root, name)

    def added_spaces(self) -> list[Space]:
        """Every space but `personal`, by name. Most homes have none."""
        try:
            names = sorted(os.listdir(self.path(SPACES)))
        except (FileNotFoundError, NotADirectoryError):
            return []
        found = [self.space(name) for name in names if name != PERSONAL and not name.startswith(".")]
        return [space for space in found if os.path.isdir(space.root)]

    def spaces(self) -> list[Space]:
        """`personal` comes last, so that rows which are moving out of it reach their new remote first."""
        return [*self.added_spaces(), self.personal]

    def recaps(self, project_key: str) -> str:
        """Among the sessions' files, which the sweep removes once they lie idle."""
        return os.path.join(self.sessions, f"{RECAPS_PREFIX}{zlib.crc32(ascii(project_key).encode()):08x}.json")

    def record_usage(self, source: str, size: int, short_ids: Iterable[str] = ()) -> None:
        """Add a line to the day's file, for `admin/week.py`: an agent got `size` bytes, which held these notes.

        `source` is hook, failure or mcp. This is here because a module of its own would cost each hook an import.
        """
        now = int(time.time())
        path = os.path.join(self.usage, time.strftime("%Y-%m-%d", time.gmtime(now)))
        try:
            if self.started:
                # The line break comes first, so that a line which a full disk cut short spoils no other.
                files.append(path, " ".join([f"\n{now}", source, str(size), *short_ids]).encode())
        except OSError:
            pass  # the agent has its answer, which matters more than the count

    def lock(self, name: str) -> str:
        return self.path("locks", name)

    def is_sweep_due(self) -> bool:
        """A sweep is due once a day, counted for a new home from its first write, and at once after an interrupted
        purge.
        """
        if os.path.exists(self.purge_pending):
            return True
        for path in (self.swept, self.log):
            try:
                return abs(time.time() - os.stat(path).st_mtime) > _SWEEP_SECONDS
            except OSError:
                continue
        return False

    @property
    def started(self) -> bool:
        """Whether anything was ever written here. Until then, reading creates nothing."""
        return os.path.isdir(self.log) or os.path.isdir(self.local)
