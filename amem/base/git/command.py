"""Running git with the user's credentials and URL rules, but none of their repository's state."""

import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import IO

from amem.base.environment import without_keys
from amem.errors import SyncError

# Git exports these to its hooks; inherited, they would point our commands at the user's project.
_REPOSITORY_VARIABLES = frozenset({
    "GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH", "GIT_NAMESPACE",
    "GIT_CONFIG", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE", "GIT_TEMPLATE_DIR",
})  # fmt: skip
_PIECE_BYTES = 256 * 1024
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}


def _environment(env: Mapping[str, str], *, attended: bool) -> dict[str, str]:
    cleaned = {name: value for name, value in without_keys(env).items() if name not in _REPOSITORY_VARIABLES}
    cleaned.update(LC_ALL="C", LANGUAGE="C", GIT_DEFAULT_HASH="sha1", GIT_NO_REPLACE_OBJECTS="1")
    if not attended:
        cleaned.update(_NO_PROMPTS)
        cleaned.pop("SSH_ASKPASS", None)
        if "VSCODE_GIT_ASKPASS_MAIN" in cleaned:  # this helper opens a dialog; a script of the user's may stay
            cleaned.pop("GIT_ASKPASS", None)
    return cleaned


def _missing() -> SyncError:
    return SyncError("git_missing", "git was not found.", "Install git and put it on PATH.")


def ownership_error(output: str) -> SyncError | None:
    """The error for git's refusal of a repository that another user owns, if its `output` has one."""
    if not (found := re.search(r"(?:dubious ownership in repository at |unsafe repository \()'(.+)'", output)):
        return None
    import shlex

    from amem.base.privacy.display import one_line

    folder = one_line(found[1])
    return SyncError(
        "dubious_ownership",
        f"git refuses to use {folder}, because another user owns it.",
        "Make it yours, or if you trust its owner, run this on the machine that has it: "
        f"git config --global --add safe.directory {shlex.quote(folder)}",
    )


def _stop(process: "subprocess.Popen[bytes]", *, attended: bool) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    elif attended:
        process.terminate()
    else:
        try:
            # SIGTERM comes first so that git removes its lock files, including those in a remote on this disk.
            os.killpg(process.pid, signal.SIGTERM)
            try:
                process.wait(0.5)
            except subprocess.TimeoutExpired:
                pass
            os.killpg(process.pid, signal.SIGKILL)
        except (ProcessLookupError, PermissionError):
            pass
    process.wait()


def run(
    arguments: Sequence[str],
    env: Mapping[str, str],
    *,
    cwd: str | None = None,
    feed: bytes | IO[bytes] = b"",
    timeout: float | None = 30,
    attended: bool = False,
    output: IO[bytes] | None = None,
) -> "subprocess.CompletedProcess[bytes]":
    """Run git. Unless `attended`, it has no terminal to prompt on, and at the timeout its children end with it."""
    try:
        process = subprocess.Popen(
            ["git", *arguments],
            cwd=cwd,
            env=_environment(env, attended=attended),
            stdin=subprocess.PIPE if isinstance(feed, bytes) else feed,
            stdout=output or subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=not attended,
            umask=0o077 if cwd is None and sys.platform != "win32" else -1,
        )
    except FileNotFoundError as error:
        raise _missing() from error
    with process:
        try:
            stdout, stderr = process.communicate(feed if isinstance(feed, bytes) else None, timeout)
        except subprocess.TimeoutExpired as error:
            _stop(process, attended=attended)
            raise SyncError(
                "sync_timeout",
                "git did not finish in time: the remote is not answering, or is waiting for a passphrase.",
                "Run `amem sync` in a terminal to see which. For a slow line, raise the setting sync.timeout.",
            ) from error
        except BaseException:
            _stop(process, attended=attended)
            raise
    return subprocess.CompletedProcess(arguments, process.returncode, stdout or b"", stderr)


def stream(arguments: Sequence[str], env: Mapping[str, str], cwd: str, feed: bytes = b"") -> Iterator[bytes]:
    """What git prints, in pieces, while it works on. Raises CalledProcessError if it fails."""
    import tempfile

    # Files, since git would stall on a full pipe that nobody is serving.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as said:
        given.write(feed)
        given.seek(0)
        env = {**_environment(env, attended=False), "GIT_FLUSH": "0"}
        try:
            process = subprocess.Popen(
                ["git", *arguments], cwd=cwd, env=env, stdin=given, stdout=subprocess.PIPE, stderr=said
            )
        except FileNotFoundError as error:
            raise _missing() from error
        with process:
            assert process.stdout
            if sys.platform == "linux":
                import fcntl

                with suppress(OSError):  # room for git to run ahead while the caller handles a piece
                    fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, 4 * _PIECE_BYTES)
            try:
                while piece := process.stdout.read(_PIECE_BYTES):
                    yield piece
            except BaseException:
                process.kill()
                raise
        if process.returncode:
            said.seek(0)
            raise subprocess.CalledProcessError(process.returncode, arguments, stderr=said.read())


def ask(root: str, env: Mapping[str, str], *arguments: str) -> str | None:
    """What git prints in a user's repository, or None where it fails or is missing."""
    try:
        result = run(arguments, env, cwd=root)
    except SyncError:
        return None
    return None if result.returncode else result.stdout.decode(errors="replace").strip()


def refusal_of(root: str, env: Mapping[str, str]) -> SyncError | None:
    """The error if git refuses a checkout for its owner. To `ask`, such a checkout looks like an empty one."""
    try:
        return ownership_error(run(["rev-parse", "--git-dir"], env, cwd=root).stderr.decode(errors="replace"))
    except SyncError:
        return None
