"""What git knows of an anchored file: the content that was hashed, a rename, and which names the checkout has."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from amem.base.times import DAY
from amem.errors import SyncError
from amem.knowledge.anchors import Anchor
from amem.knowledge.anchors.check import Subject
from amem.knowledge.anchors.content import WHOLE_BYTES, Content

# A partial clone must not fetch what it lacks. The second variable stops a git from before the first.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}
_OBJECT_ID = re.compile("[0-9a-f]{40,64}")
_MOST_VERSIONS = 20


class History:
    """Each call of git gets `seconds`, and is made once."""

    def __init__(self, root: str, env: Mapping[str, str], seconds: float) -> None:
        self._root = root
        self._env = {**env, **_OFFLINE}
        self._seconds = seconds
        self._changes: dict[str, dict[str, str] | None] = {}
        self.has_timed_out = False
        self._answers: dict[tuple[object, ...], bytes | None] = {}

    def _git(self, *arguments: str, feed: bytes = b"") -> bytes | None:
        """What git prints, or None if it fails, is missing or takes too long."""
        from amem.base.git import command

        if (key := (*arguments, feed)) not in self._answers:
            try:
                result = command.run(arguments, self._env, cwd=self._root, feed=feed, timeout=self._seconds)
                self._answers[key] = result.stdout if result.returncode in (0, 1) else None  # 1 is grep's "none"
            except (SyncError, OSError, ValueError) as error:
                self._answers[key] = None
                self.has_timed_out |= isinstance(error, SyncError) and error.code == "sync_timeout"
        return self._answers[key]

    def _blobs(self, names: Sequence[str]) -> Iterator[Content]:
        printed = names and self._git("cat-file", "--batch", feed=os.fsencode("\n".join(names) + "\n"))
        at = 0
        while printed and (end := printed.find(b"\n", at)) >= 0:
            header, at = printed[at:end].split(), end + 1
            if len(header) == 3 and header[2].isdigit():
                size = int(header[2])
                if header[1] == b"blob" and size <= WHOLE_BYTES:
                    yield Content(printed[at : at + size])
                at += size + 1

    def _later_versions(self, path: str, note: Subject) -> list[str]:
        """The file before and after each commit to it since the note's own, on any branch, oldest first."""
        since = f"--since=@{max(int(note.written - 30 * DAY), 0)} +0000"
        after = [f"^{commit}"] if (commit := _commit(note)) else []
        printed = self._git(
            "log", "--ignore-missing", "--all", "--reflog", *after, since, "--format=", "--raw", "--no-abbrev",
            "--no-renames", "--no-follow", "--no-show-signature", "--", f":(literal){path}",
        )  # fmt: skip
        changes = (line.split()[2:4] for line in reversed((printed or b"").decode("latin-1").splitlines()))
        blobs = (blob for change in changes for blob in change if _OBJECT_ID.fullmatch(blob) and blob.strip("0"))
        return [*dict.fromkeys(blobs)][:_MOST_VERSIONS]

    def anchored(self, anchor: Anchor, note: Subject) -> Content | None:
        """The file as it was hashed. If it was uncommitted then, or its branch is gone, another commit may hold it."""
        path = anchor["path"]
        if "\n" in path or anchor.get("size", 0) > WHOLE_BYTES:
            return None

        def versions() -> Iterator[Content]:
            if commit := _commit(note):
                yield from self._blobs([f"{commit}:{path}"])
            yield from self._blobs([f"HEAD:{path}", f":0:{path}", *self._later_versions(path, note)])

        return next((version for version in versions() if version.find(anchor, path)), None)

    def changes(self, note: Subject) -> dict[str, str] | None:
        """The files that are new or differ since the note's commit, each with its path then. None if git cannot say."""
        if not (commit := _commit(note)):
            return None
        if commit not in self._changes:
            printed = self._git(
                "diff", "--no-ext-diff", "--name-status", "-z", "-M", "--diff-filter=AMRT", commit, "--"
            )
            self._changes[commit] = None if printed is None else {**self._untracked, **_paths_before(printed)}
        return self._changes[commit]

    @cached_property
    def _untracked(self) -> dict[str, str]:
        printed = self._git("ls-files", "--others", "--exclude-standard", "-z") or b""
        return dict.fromkeys(map(os.fsdecode, filter(None, printed.split(b"\0"))), "")

    def renamed(self, path: str, note: Subject) -> str | None:
        """Where git takes a file to have gone since the note's commit, although it was edited too."""
        return next((now for now, then in (self.changes(note) or {}).items() if then == path != now), None)

    def has_anywhere(self, name: str, but: str) -> bool:
        """Whether any code in the checkout has the name, apart from one file. True if git cannot tell."""
        left_out = [f":(exclude,literal){but}", *(f":(exclude)*.{kind}" for kind in ("md", "rst", "txt"))]
        return self._git("grep", "--untracked", "-I", "-l", "-w", "-F", "-e", name, "--", *left_out) != b""


def _paths_before(printed: bytes) -> dict[str, str]:
    """From the output of `git diff --name-status -z`. An added file had no path."""
    fields, found = map(os.fsdecode, printed.split(b"\0")), {}
    while status := next(fields, ""):
        path = next(fields)
        found[next(fields) if status.startswith("R") else path] = "" if status == "A" else path
    return found


def _commit(note: Subject) -> str | None:
    # It comes from a row, which anyone with access to the remote may have written.
    return note.commit if note.commit and _OBJECT_ID.fullmatch(note.commit) else None
