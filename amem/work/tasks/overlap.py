"""Whether two tasks' paths may name the same file. In doubt, they do."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from fnmatch import fnmatchcase

from amem.knowledge.projects.paths import folders_of

_WILDCARD = re.compile(r"[*?]|\[[^/]+?\]")


def looks_like_file(path: str) -> bool:
    """A folder with a dot in its name is stored with a final slash."""
    return bool(posixpath.splitext(path.replace("*", "x"))[1])


def _holds(folder: str, path: str) -> bool:
    return folder == "." or f"{path}/".startswith(folder.rstrip("/") + "/")


def _glob_meets(glob: str, other: str) -> bool:
    """As in git's pathspecs, `*` crosses folders."""
    glob = glob.replace("**/", "*")
    ours, theirs = _WILDCARD.split(glob), _WILDCARD.split(other.replace("**/", "*"))
    if len(theirs) == 1:
        if looks_like_file(other):
            return any(fnmatchcase(part, glob.rstrip("/")) for part in folders_of(other))
        theirs = [other.rstrip("/") + "/", ""]
    if not (ours[0].startswith(theirs[0]) or theirs[0].startswith(ours[0])):
        return False
    both_files = looks_like_file(glob) and looks_like_file(other) and ours[-1] and theirs[-1]
    return not both_files or ours[-1].endswith(theirs[-1]) or theirs[-1].endswith(ours[-1])


def _meet(one: str, other: str) -> bool:
    # Many file systems ignore case and Unicode form.
    one, other = (unicodedata.normalize("NFC", path).casefold() for path in (one, other))
    if _holds(one, other) or _holds(other, one):
        return True
    return any(_WILDCARD.search(glob) and _glob_meets(glob, rest) for glob, rest in ((one, other), (other, one)))


def overlap(ours: Iterable[str], theirs: list[str]) -> bool:
    return any(_meet(one, other) for one in ours for other in theirs)
