"""Reading commits from git, whatever the repository's settings say, and without touching the network."""

import subprocess
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from amem.base.git import command
from amem.base.privacy.display import clip, one_line
from amem.errors import InputError

# Of a longer history, the newest.
MOST_COMMITS = 100_000
# So few that reading them for each search is no trouble.
_SHORT = 1000
# A partial clone would fetch each object that it lacks. The second variable stops a git that is too old for the first.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_SETTINGS = ("-c", "diff.relative=false", "-c", "log.showRoot=true", "-c", "log.follow=false")
# A message cannot hold a NUL and a path cannot be empty, so two NULs always start a commit.
_FORMAT = "--format=%x00%H %at %P%n%an%n%B"
_LOG = ("log", "-z", "--encoding=UTF-8", "--no-show-signature", "--no-notes", "--no-color", _FORMAT)
# Finding renames takes the files' contents, and most of the time.
_WITH_PATHS = ("--name-only", "--no-renames", "--ignore-submodules=none")
_ERROR_BYTES = 300


class Commit(NamedTuple):
    hash: str
    at: int
    is_merge: bool
    author: str
    text: str
    paths: list[str]


def _parsed(record: str) -> Commit:
    message, _, names = record.strip("\0").partition("\0")
    header, _, rest = message.partition("\n")
    author, _, text = rest.partition("\n")
    name, at, parents = header.split(" ", 2)
    paths = names.removeprefix("\n").split("\0") if names else []
    # git stores any date, even one that no calendar has.
    return Commit(name, int(at) if at.isdecimal() and len(at) < 12 else 0, " " in parents, author, text.strip(), paths)


class GitLog:
    def __init__(self, root: str, env: Mapping[str, str]) -> None:
        self._root = root
        self._env = {**env, **_OFFLINE}

    def _output(self, *arguments: str, feed: bytes = b"") -> Iterator[bytes]:
        try:
            yield from command.stream([*_SETTINGS, *arguments, "--"], self._env, self._root, feed)
        except subprocess.CalledProcessError as error:
            if refused := command.ownership_error(error.stderr.decode(errors="replace")):
                raise InputError(refused.code, refused.message, refused.hint) from error
            said = clip(one_line(error.stderr.decode(errors="replace")), _ERROR_BYTES)
            raise InputError(
                "git_failed", f"git cannot read the history here: {said}", "Check that `git log` works in this folder."
            ) from error

    def head(self) -> str | None:
        return command.ask(self._root, self._env, "rev-parse", "--quiet", "--verify", "HEAD")

    def is_short(self, head: str) -> bool:
        return int(b"".join(self._output("rev-list", "--count", f"--max-count={_SHORT}", head))) < _SHORT

    def reachable(self, head: str) -> list[str]:
        """Oldest first."""
        return b"".join(self._output("rev-list", "--reverse", f"--max-count={MOST_COMMITS}", head)).decode().split()

    def added(self, earlier: str, head: str) -> list[str] | None:
        """What `head` has beyond `earlier`, oldest first. None if it has lost any, or this clone lacks `earlier`."""
        listing = self._output("rev-list", "--reverse", "--left-right", f"{earlier}...{head}")
        try:
            sided = b"".join(listing).decode().split()
        except InputError:
            return None
        is_descendant = all(name.startswith(">") for name in sided)
        return [name[1:] for name in sided] if is_descendant and len(sided) <= MOST_COMMITS else None

    def _batches(self, *arguments: str, feed: bytes = b"") -> Iterator[list[Commit]]:
        rest = bytearray()
        for piece in self._output(*_LOG, *arguments, feed=feed):
            rest += piece
            if b"\0\0" not in rest[-len(piece) - 1 :]:  # a long message is not searched again for each piece
                continue
            whole, _, rest = rest.rpartition(b"\0\0")
            if whole:
                yield [*map(_parsed, whole.decode(errors="replace").split("\0\0"))]
        if rest:
            yield [_parsed(rest.decode(errors="replace"))]

    def _read(self, *selection: str, feed: bytes = b"") -> Iterator[list[Commit]]:
        done = 0
        try:
            for batch in self._batches(*_WITH_PATHS, *selection, feed=feed):
                done += len(batch)
                yield batch
        except InputError:
            # A clone without trees has every message, but cannot say which files a commit changed.
            filters = command.ask(self._root, self._env, "config", "--get-regexp", r"^remote\..*\.partialclonefilter$")
            if "tree:" not in (filters or ""):
                raise
            for batch in self._batches(*selection, feed=feed):
                yield batch[done:]
                done = max(done - len(batch), 0)

    def up_to(self, head: str) -> Iterator[list[Commit]]:
        """The commits of `reachable`, in batches."""
        return self._read("--reverse", f"--max-count={MOST_COMMITS}", head)

    def named(self, hashes: Sequence[str]) -> Iterator[list[Commit]]:
        if hashes:  # given none, git would show HEAD
            yield from self._read("--no-walk=unsorted", "--stdin", feed="".join(f"{h}\n" for h in hashes).encode())
