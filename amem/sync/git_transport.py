"""Fetching from and pushing to the remote.

The work is done in sync.git, a bare repository driven by plumbing commands alone. It is a cache, used only under the
sync lock.
"""

import os
import re
import stat
import subprocess
import tempfile
import time
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from hashlib import sha1
from itertools import islice
from typing import IO, NamedTuple

from amem.base import files
from amem.base.git import command, remote_urls
from amem.base.privacy.display import SHORT_ID
from amem.errors import SyncError
from amem.storage.log.rows import MAX_ROW_BYTES, bare, verified_id
from amem.sync.git_errors import explain

BRANCHES = "refs/heads/amem/"
PLACEHOLDER_BRANCH = f"{BRANCHES}0"
SEALED_BRANCHES = "refs/heads/amem-sealed/"
MARKER_BRANCH = "refs/heads/amem"
# A fetch fails if a branch that it names is missing, but not if a pattern matches nothing. This matches the marker.
_MARKER_REFSPEC = "+refs/h*ads/amem:refs/marker/*"
_FETCHED_MARKER = "refs/marker/e"
_FETCHED = "refs/fetched/"
_OUTGOING = "refs/outgoing/"
_LOOSE_OBJECTS = 8
# By default git maps whole packs and keeps large caches, so its memory would grow with the log.
_MEMORY_LIMITS = (
    "core.packedGitWindowSize=4m", "core.packedGitLimit=16m", "core.deltaBaseCacheLimit=16m", "pack.deltaCacheSize=16m",
)  # fmt: skip
_OVERRIDES = (
    f"core.hooksPath={os.devnull}", "core.fsmonitor=false", "core.logAllRefUpdates=false", "gc.auto=0",
    "maintenance.auto=false", "fetch.writeCommitGraph=false", "push.gpgSign=false", "push.followTags=false",
    "push.recurseSubmodules=no", "push.negotiate=false", "repack.writeBitmaps=false", "color.ui=false",
    # Nothing is ever checked out, so an odd path on the remote is harmless, and must not stop a fetch.
    "fetch.fsckObjects=false",
    # Keep a large transfer as a pack. As a loose object, each segment would be compressed again to be
    # sent, and again by a repack that searches them all for deltas that do not exist.
    f"fetch.unpackLimit={_LOOSE_OBJECTS}", f"fastimport.unpackLimit={_LOOSE_OBJECTS}",
    "core.compression=1", "core.looseCompression=1", "pack.compression=1",
    # Nothing this large is a segment, so git streams it and seeks no deltas for it.
    "core.bigFileThreshold=8m",
    *_MEMORY_LIMITS,
)  # fmt: skip
# Compressing ciphertext takes long and saves only what base64 added, so that is left to the repack.
_SEALED_OVERRIDES = ("core.looseCompression=0", "pack.compression=0")
_LONGEST_LINE = MAX_ROW_BYTES + 8
_LONGEST_SEALED_LINE = MAX_ROW_BYTES * 4 // 3 + 64
_DAMAGE = re.compile(rb"^(?:error|fatal): .*(?:corrupt|inflate|unable to (?:read|unpack)|bad (?:tree )?object)", re.M)
_TREE_ENTRY = re.compile(rb"([0-7]+) ([^\0]*)\0(.{20})", re.S)
_REPACK_AT_BYTES = 400_000
_REPACK_AT_PACKS = 10


class DamagedMirrorError(SyncError):
    def __init__(self, detail: bytes) -> None:
        message = f"git failed in sync.git: {' '.join(detail.decode(errors='replace').split())[:300]}"
        super().__init__("sync_failed", message, "Check the free space. sync.git is a cache, and may be deleted.")


class Update(NamedTuple):
    """A new tip for one writer's branch."""

    writer: str
    expected: str  # the tip that was fetched; empty for a new branch
    written: Mapping[str, str]  # name to staged blob
    # If set, the branch's history is dropped, and only these files (name to blob) are carried over.
    only: Mapping[str, str] | None = None


def blob_id(data: bytes) -> str:
    return sha1(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()


class Staging:
    """The files of a coming push. They wait on disk, as the start of a script for `git fast-import`."""

    def __init__(self, script: IO[bytes]) -> None:
        self.script = script

    def add(self, data: bytes) -> str:
        """Returns the file's blob."""
        self.script.writelines((b"blob\ndata %d\n" % len(data), data, b"\n"))
        return blob_id(data)


def _tree_entries(data: bytes) -> Iterator[tuple[str, str | None]]:
    for entry in _TREE_ENTRY.finditer(data):
        mode, name, object_id = entry.groups()
        yield name.decode(errors="replace"), object_id.hex() if stat.S_ISREG(int(mode, 8) & 0o177777) else None


def _bounded_lines(stream: IO[bytes], size: int, longest: int) -> Iterator[bytes]:
    """The lines in the next `size` bytes. A line that is too long to be a row is truncated."""
    skipping = False
    while size > 0 and (piece := stream.readline(min(size, longest))):
        size -= len(piece)
        if not skipping:
            yield piece
        skipping = not piece.endswith(b"\n")


class Mirror:
    def __init__(
        self, path: str, url: str, env: Mapping[str, str], timeout: float | None, *, encrypted: bool = False
    ) -> None:
        """Without a timeout the sync is attended: git may prompt, and takes as long as it needs."""
        self._path = path
        self._url = url
        self._env = env
        self._timeout = timeout
        self._waited = 0.0
        self._encrypted = encrypted
        self.branches = SEALED_BRANCHES if encrypted else BRANCHES
        # The commit of the branch `amem` at the last fetch of an encrypted remote, if it had one.
        self.marker_tip = ""

    def as_encrypted(self) -> "Mirror":
        return Mirror(self._path, self._url, self._env, self._timeout, encrypted=True)

    def _run(
        self, *arguments: str, feed: bytes | IO[bytes] = b"", output: IO[bytes] | None = None, remote: bool = False
    ) -> "subprocess.CompletedProcess[bytes]":
        overrides = _OVERRIDES + _SEALED_OVERRIDES * self._encrypted
        options = [f"--git-dir={self._path}", *(word for override in overrides for word in ("-c", override))]
        if not remote:
            return command.run([*options, *arguments], self._env, feed=feed, output=output, timeout=600)
        left = None if self._timeout is None else max(self._timeout - self._waited, 0.1)
        started = time.monotonic()
        try:
            return command.run([*options, *arguments], self._env, timeout=left, attended=left is None)
        finally:
            self._waited += time.monotonic() - started

    def _local(self, *arguments: str, feed: bytes | IO[bytes] = b"", output: IO[bytes] | None = None) -> bytes:
        result = self._run(*arguments, feed=feed, output=output)
        if result.returncode:
            raise command.ownership_error(result.stderr.decode(errors="replace")) or DamagedMirrorError(result.stderr)
        return result.stdout

    def prepare(self) -> None:
        if not os.path.isfile(os.path.join(self._path, "HEAD")):
            self.reset()
        for folder, subfolders, names in os.walk(self._path):
            subfolders[:] = [name for name in subfolders if name != "objects"]
            # We hold the sync lock, so a lock file of git's can only have been left by a kill.
            for name in names:
                if name.endswith(".lock"):
                    files.remove(os.path.join(folder, name))

    def reset(self) -> None:
        if os.path.isfile(self._path):
            files.remove(self._path)
        files.remove_tree(self._path)
        files.make_folder(self._path)
        self._local("init", "--quiet", "--bare", "--template=")

    def _row_at(self, commit: str, name: str, number: int) -> str:
        """The short id of the row on a line that the remote complained of, or "" if that names none."""
        with suppress(DamagedMirrorError), closing(self.read([f"{commit}:{name}"])) as blobs:
            line = next(islice(next(blobs), max(number - 1, 0), None), b"")
            return (verified_id(bare(line)) or "")[:SHORT_ID]
        return ""

    def _failure(self, action: str, output: bytes) -> SyncError:
        """The error for a failed exchange with the remote. The cause may be damage in sync.git itself."""
        error = explain(action, output.decode(errors="replace"), self._row_at)
        if _DAMAGE.search(output):
            return DamagedMirrorError(error.message.encode())
        self._local("fsck", "--connectivity-only", "--no-dangling", "--no-progress")
        return error

    def remote_branches(self) -> list[str]:
        result = self._run("ls-remote", "--heads", "--", self._url, remote=True)
        if result.returncode:
            raise self._failure("reach the remote", result.stderr)
        return [line.split("\t")[-1] for line in result.stdout.decode(errors="replace").splitlines()]

    def fetch(self) -> dict[str, tuple[str, int]]:
        """Each writer's branch, with its tip and the tip's time. No other branch is downloaded, except the marker.

        The tip is empty where the branch does not name a commit.
        """
        # git passes no setting on to the process that serves a remote on this disk.
        serving = [f"--upload-pack=git -c {' -c '.join(_MEMORY_LIMITS)} upload-pack"]
        result = self._run(
            "fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules",
            *serving * (remote_urls.local_path(self._url) is not None),
            "--", self._url, f"+{self.branches}*:{_FETCHED}*", *[_MARKER_REFSPEC] * self._encrypted, remote=True,
        )  # fmt: skip
        if result.returncode:
            raise self._failure("fetch", result.stderr)
        shape = "--format=%(refname) %(objecttype) %(objectname) 0%(committerdate:unix)"
        lines = self._local("for-each-ref", shape, _FETCHED, _FETCHED_MARKER).decode(errors="replace").split("\n")
        tips = {
            ref: (tip if kind == "commit" else "", min(int(at), 1 << 37))
            for ref, kind, tip, at in (line.rsplit(" ", 3) for line in lines if line)
        }
        self.marker_tip = tips.get(_FETCHED_MARKER, ("", 0))[0]
        return {ref.removeprefix(_FETCHED): tip for ref, tip in tips.items() if ref.startswith(_FETCHED)}

    def tree(self, tip: str) -> list[tuple[str, str | None]]:
        """The names at the top of a commit, each with its blob if it is an ordinary file."""
        [entries] = self.trees([tip])
        return entries

    def trees(self, tips: Sequence[str]) -> Iterator[list[tuple[str, str | None]]]:
        """The same for many commits, from one run of git."""
        for stream, size in self._objects([f"{tip}^{{tree}}" for tip in tips], b"tree"):
            yield list(_tree_entries(stream.read(size)))

    def read(self, blobs: Sequence[str]) -> Generator[Iterator[bytes], None, None]:
        """Each blob's lines, valid until the next blob is yielded."""
        for stream, size in self._objects(blobs, b"blob"):
            yield _bounded_lines(stream, size, _LONGEST_SEALED_LINE if self._encrypted else _LONGEST_LINE)

    def _objects(self, names: Sequence[str], kind: bytes) -> Iterator[tuple[IO[bytes], int]]:
        """A stream at the start of each object, and its size. They pass through a file, which costs no memory."""
        if not names:
            return
        with tempfile.TemporaryFile(dir=self._path) as stream:
            self._local("cat-file", "--batch", "--buffer", feed="\n".join(names).encode() + b"\n", output=stream)
            stream.seek(0)
            for _ in names:
                header = stream.readline().split()
                if header[1:2] != [kind]:
                    raise DamagedMirrorError(b" ".join(header))
                end = stream.tell() + int(header[2]) + 1
                yield stream, int(header[2])
                stream.seek(end)

    @contextmanager
    def staging(self) -> Iterator[Staging]:
        with tempfile.TemporaryFile(dir=self._path) as script:
            yield Staging(script)

    def push(self, staged: Staging, updates: Sequence[Update], now: float) -> None:
        """Send all updates in one push. If a branch moved since the fetch, it is refused and no branch changes."""
        self._push(staged, {f"{self.branches}{update.writer}": update for update in updates}, now)

    def push_branch(self, ref: str, written: Mapping[str, bytes], now: float, parent: str = "") -> None:
        """Push one commit to a branch that is no writer's. It is never forced."""
        with self.staging() as staged:
            blobs = {name: staged.add(data) for name, data in written.items()}
            self._push(staged, {ref: Update("_other", parent, blobs)}, now)

    def _push(self, staged: Staging, by_ref: Mapping[str, Update], now: float) -> None:
        script, updates = staged.script, by_ref.values()
        for update in updates:
            script.write(
                f"commit {_OUTGOING}{update.writer}\ncommitter amem <amem@localhost> {int(now)} +0000\n".encode()
            )
            script.write(b"data 10\nSync rows\n")
            if update.only is None and update.expected:
                script.write(f"from {update.expected}\n".encode())
            for name, blob in {**(update.only or {}), **update.written}.items():
                script.write(f"M 100644 {blob} {name}\n".encode())
        script.write(b"done\n")
        script.flush()
        os.lseek(script.fileno(), 0, os.SEEK_SET)  # git reads the descriptor, which a buffered seek may not move
        # A pack this small is unpacked at once, so compressing it would be wasted.
        small = sum(len(update.written) + 2 for update in updates) <= _LOOSE_OBJECTS
        importing = [
            "-c",
            f"pack.compression={int(not (small or self._encrypted))}",
            "fast-import",
            "--depth=0",
            "--quiet",
            "--force",
        ]
        self._local(*importing, "--done", feed=script)

        # A segment resembles only its own last version, which a window of one finds. A wider search is wasted.
        window = int(any(update.expected for update in updates))
        options = ["-c", f"pack.window={window}", "push", "--porcelain", "--no-verify"]
        options += [f"--force-with-lease={ref}:{u.expected}" for ref, u in by_ref.items() if u.only is not None]
        if remote_urls.local_path(self._url) is not None:
            # A remote on this disk would run the user's global hooks in place of its own.
            options.append("--receive-pack=git -c core.hooksPath=hooks receive-pack")
        targets = ["--", self._url, *(f"{_OUTGOING}{u.writer}:{ref}" for ref, u in by_ref.items())]
        result = self._run(*options, *["--atomic"] * (len(updates) > 1), *targets, remote=True)
        if b"does not support --atomic" in result.stderr:
            result = self._run(*options, *targets, remote=True)
        if result.returncode:
            raise self._failure("push", result.stderr + result.stdout)

    def repack_if_due(self) -> None:
        """Every push leaves a whole copy of a segment as a loose object, which a pack stores as a small delta."""
        loose = packed = packs = 0
        for folder, _, names in os.walk(os.path.join(self._path, "objects")):
            for name in names:
                size = max(files.size_from_signature(files.signature(os.path.join(folder, name))), 4096)
                if name.startswith("pack-"):
                    packed, packs = packed + size, packs + name.endswith(".pack")
                else:
                    loose += size
        if loose > max(_REPACK_AT_BYTES, packed / 4) or packs > _REPACK_AT_PACKS:
            self._local("-c", "pack.compression=1", "repack", "-a", "-d", "-q", "-n", "--depth=250")
            self._local("prune", "--expire=now")
