"""Prebuilt brief sections, which the session-start hook serves without opening the index."""

from __future__ import annotations

import json
import os
import zlib

from amem.base import files
from amem.base.privacy import agent_frame
from amem.knowledge.projects import checkouts
from amem.version import VERSION

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from amem.base.git.repository import Repository
    from amem.base.home import Home
    from amem.knowledge.projects.checkouts import Checkout

CURATED = "brief-curated.json"
PREFERENCES = "brief-preferences.json"
BRANCH_PREFIX = "brief-branch-"
MAX_BYTES = 32 * 1024
# An empty file, whose time is that of the last session.
_USED = "used"
GOOD_FOR_SECONDS = 24 * 3600


class SessionStart:
    """A session's brief, and what else the hooks need to know without opening the index."""

    def __init__(self, curated: dict[str, Any], preferences: dict[str, Any]) -> None:
        self.text: str = agent_frame.framed(preferences.get("text", ""), curated["text"])
        self.preferences: str = preferences.get("text", "")
        self.auto_sync: bool = curated["auto_sync"]
        self.learns: bool = curated["learns"]
        self.off: bool = curated["off"]
        self.keys: list[str] = curated["keys"]
        self.shown: list[str] = curated["shown"]
        # The active profile, the section on its rules, and their short ids.
        self.profile: str = curated["profile"]
        self.mode: str = preferences["text"][: preferences["mode_length"]] if preferences else ""
        self.mode_shown: list[str] = preferences["mode_shown"] if preferences else []
        # For the person and not the model: at every start, and once for each key.
        self.messages: list[str] = curated["messages"]
        self.once: dict[str, str] = curated["once"]
        self.by_host: bool = curated["by_host"]
        # An instruction file has changed since it was last read for new rules.
        self.has_unread_sources: bool = curated["has_unread_sources"]
        # There was no time to check some notes, or to read any. A later hook brings them.
        self.is_partial: bool = curated["is_partial"]
        self._checked: dict[str, Any] | None = curated["checked"]

    def holds_in(self, repository: Repository | None) -> bool:
        """Whether the files that shaped the text are unchanged, in this checkout, which may be another worktree."""
        if self._checked is None:
            return True
        from amem.knowledge.projects.paths import signature

        try:
            root, paths = repository.root if repository else "", self._checked["paths"]
            return self._checked == checked(root, {path: signature(root, path) for path in paths})
        except (KeyError, TypeError):
            return False


def checked(root: str, signatures: dict[str, str]) -> dict[str, Any]:
    return {"root": root, "paths": [*signatures], "stamp": _checksum(" ".join(signatures.values()))}


def folder(home: Home, checkout: Checkout | None, host: str = "") -> str:
    """A host has a folder of its own only where notes came from instruction files, which it may load itself."""
    if host:
        return f"{folder(home, checkout)}@{host}"
    if not checkout:
        return os.path.join(home.briefs, "shared")
    key = checkout.key
    name = "".join(c if c.isascii() and c.isalnum() else "-" for c in key[-48:]).strip("-")
    return os.path.join(home.briefs, f"{name}-{zlib.crc32(ascii(key).encode()):08x}")


def binding(home: Home, checkout: Checkout | None) -> dict[str, str | None]:
    """Everything that a brief depends on, except the log and the time. Take it before reading any of it."""
    spaces = home.spaces()
    return {
        "version": VERSION,
        "home": home.root,
        "project": checkout.key if checkout else None,
        "previous": checkout.previous if checkout else None,
        "settings": " ".join(files.signature(space.config) for space in spaces),
        "floors": files.signature(home.formats),
        "sync": " ".join(files.signature(space.sync_news) for space in spaces),
        "recaps": files.signature(home.recaps(checkout.key)) if checkout else None,
    }


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def is_intact(section: dict[str, Any]) -> bool:
    return isinstance(section.get("text"), str) and section.get("checksum") == _checksum(section["text"])


def branch_name(branch: str) -> str:
    return f"{BRANCH_PREFIX}{_checksum(branch):08x}.json"


def _for_branch(curated: dict[str, Any], folder: str, repository: Repository) -> dict[str, Any]:
    """A branch that has a handoff has its own curated section. Empty if that cannot be had from files."""
    from amem.base.git import branches

    branch = branches.from_files(repository)
    if branch is None:
        return {}
    if branch not in curated["handoffs"]:
        return curated
    section = files.read_cache(os.path.join(folder, branch_name(branch)))
    return section if section.get("branch") == branch else {}


def load(
    home: Home,
    checkout: Checkout | None,
    log_stamp: str,
    now: float,
    repository: Repository | None = None,
    host: str = "",
) -> SessionStart | None:
    """None if either sidecar is missing, damaged or out of date."""
    wanted = {**binding(home, checkout), "log": log_stamp}
    sections: list[dict[str, Any]] = []
    place = folder(home, checkout)
    try:
        for name in (CURATED, PREFERENCES):
            if sections and not sections[0]["with_preferences"]:
                return SessionStart(sections[0], {})
            section = files.read_cache(os.path.join(place, name))
            if name == CURATED and host and section["by_host"]:
                place = folder(home, checkout, host)
                section = files.read_cache(os.path.join(place, name))
            if name == CURATED and section["handoffs"] and repository:
                section = _for_branch(section, place, repository)
            is_fresh = section["bound_to"] == wanted and section["built"] <= now < section["expires"]
            # Not in the binding, or a clone without that remote would void the other's sidecars.
            lacks_fork = name == CURATED and checkout and checkout.upstream not in (None, section.get("upstream"))
            if lacks_fork or not is_fresh or not is_intact(section):
                return None
            sections.append(section)
        return SessionStart(*sections)
    except (KeyError, TypeError, AttributeError):
        return None


def current(
    home: Home, repository: Repository | None, log_stamp: str, now: float, host: str = ""
) -> SessionStart | None:
    """As `load`, for a checkout whose project is known and has not changed."""
    checkout = checkouts.load(home, repository) if repository else None
    if repository and not (checkout and checkout.is_current(repository)):
        return None
    return load(home, checkout, log_stamp, now, repository, host)


def save(folder: str, name: str, section: dict[str, Any]) -> None:
    sealed = {**section, "checksum": _checksum(section["text"])}
    data = json.dumps(sealed, ensure_ascii=False).encode(errors="backslashreplace")
    if len(data) <= MAX_BYTES:
        files.replace(os.path.join(folder, name), data)


def carry_over(home: Home, old_stamp: str, new_stamp: str) -> None:
    """Keep current sidecars current across a change to the log that no brief shows."""
    for project in files.names_in(home.briefs):
        for name in files.names_in(os.path.join(home.briefs, project)):
            section = files.read_cache(path := os.path.join(home.briefs, project, name))
            bound_to = section.get("bound_to")
            if name.endswith(".json") and isinstance(bound_to, dict) and bound_to.get("log") == old_stamp:
                bound_to["log"] = new_stamp
                files.replace(path, json.dumps(section, ensure_ascii=False).encode(errors="backslashreplace"))


def known_hosts(home: Home, checkout: Checkout | None) -> list[str]:
    """The hosts that have sidecars of their own for this project."""
    own = os.path.basename(folder(home, checkout)) + "@"
    return [name.removeprefix(own) for name in files.names_in(home.briefs) if name.startswith(own)]


def mark_used(home: Home, project_key: str | None) -> None:
    try:
        path = os.path.join(folder(home, checkouts.Checkout(project_key) if project_key else None), _USED)
        with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)):
            pass
    except OSError:
        pass  # it has no sidecars, or the home is read-only


def _modified(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0


def latest_roots(home: Home, most: int) -> list[str]:
    """The checkouts of the projects whose sidecars were served last. That of the shared brief is empty."""
    places = [os.path.join(home.briefs, name) for name in files.names_in(home.briefs) if "@" not in name]
    places.sort(key=lambda place: (_modified(os.path.join(place, _USED)), _modified(place)), reverse=True)
    roots = (files.read_cache(os.path.join(place, CURATED)).get("root") for place in places[:most])
    return [root for root in roots if isinstance(root, str)]
