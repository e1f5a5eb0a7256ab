"""The files that the work on a branch has changed."""

from collections.abc import Mapping

from amem.base.git import command
from amem.base.git.repository import Repository
from amem.errors import SyncError

# Where work usually branches off.
_BASES = (
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
    "refs/heads/develop",
    "refs/remotes/origin/develop",
)
# A hook waits for this, and does without it in a repository that is too large.
_SECONDS = 0.3


def _words(root: str, env: Mapping[str, str], separator: str, *arguments: str) -> list[str]:
    result = command.run(["--no-optional-locks", *arguments], env, cwd=root, timeout=_SECONDS)
    return [] if result.returncode else [*filter(None, result.stdout.decode(errors="replace").split(separator))]


def on_branch(repository: Repository, env: Mapping[str, str], branch: str) -> list[str]:
    """Since it left the default branch, uncommitted changes included. On the default branch, what is not yet pushed."""
    root = repository.root
    try:
        if repository.uses_reftable:
            refs = _words(root, env, "\n", "for-each-ref", "--format=%(refname)", *_BASES)
        else:
            refs = [ref for ref in _BASES if repository.commit(ref)]
        bases = [ref for ref in refs if ref != f"refs/heads/{branch}"]
        # Given several, git takes the latest commit that HEAD shares with any.
        fork = _words(root, env, "\n", "merge-base", "HEAD", *bases) if bases else []
        return _words(root, env, "\0", "diff", "--name-only", "--no-renames", "-z", *(fork or ["HEAD"]), "--")
    except (SyncError, OSError):
        return []
