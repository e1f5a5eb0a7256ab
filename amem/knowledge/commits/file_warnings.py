"""What a file's recent history warns of: a change that was reverted, or one fix after another."""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from amem.base import times
from amem.base.privacy.display import clip, one_line
from amem.knowledge.commits import cache
from amem.knowledge.commits.cache import StoredCommit, View

_COMMITS_READ = 2000
_MOST_WARNINGS = 400
# A wider change is about none of its files in particular.
_WIDEST = 6
# A file has moved on from a revert after this long, or this many changes.
_REVERT_SECONDS = 180 * times.DAY
_REVERT_CHANGES = 3
# So many of a file's last changes were fixes, the very last among them, within this time.
_FIXES, _FIX_CHANGES = 3, 4
_FIX_SECONDS = 30 * times.DAY
_SUBJECT_BYTES = 110
_REASON_BYTES = 200

# What may come before a subject's verb: `[tag] `, `area: `, `type(scope)!: `.
_PREFIX = r"(?:\[[^\]]{1,30}\] ?|[^\s:\"]{1,40}: ){0,2}"
_REVERT = re.compile(rf"(?i){_PREFIX}(?:partial(?:ly)? )?(?:revert(?:s|ed)?|back(?:ed)? ?out|roll(?:ed)? back)[ :(!]")
_REAPPLY = re.compile(r'(?i)(?:reapply|reland)\b|revert "revert "')
_FIX = re.compile(rf"(?i){_PREFIX}(?:bug|hot)?fix(?:e[sd])?\b")
# Fixes that say nothing of how the code behaves, such as those that answer a review.
_COSMETIC = re.compile(
    r"(?i)\b(?:typos?|spell\w*|docs?|comments?|lint\w*|format\w*|style|whitespace|indent\w*|warnings?|feedback)\b"
)
# Changing these breaks nothing.
_PROSE = (".md", ".rst", ".adoc")
_STATED = re.compile(r"(?i)\b(?:this )?reverts\s{1,4}(?:commit\s{1,4})?([0-9a-f]{7,64}|\S{1,80}#\d{1,9})\b[.,]?")
# A line such as `Signed-off-by: …` or `Closes #12`.
_FOOTER = re.compile(r"(?m)^(?:\w{1,20}-[\w-]{1,20}: [^\n]*|[\w :-]{0,20}(?:#\d{1,9}|https?://\S{1,300})\.?)$")


class FileWarning(NamedTuple):
    # The commit that it is about, by which a session remembers it.
    commit: str
    at: int
    expires: float
    # 0 for a revert.
    fixes: int
    # Short hashes, each with what that commit says.
    quotes: list[tuple[str, str]]


def _is_revert(commit: StoredCommit, earlier: Sequence[StoredCommit]) -> bool:
    subject, _, body = commit.text.partition("\n")
    if _REAPPLY.match(subject):
        return False
    if "\nThis reverts commit " in body:
        return True
    # `revert: …` is a type of commit in some projects, and a part of the program in others.
    if subject.startswith("revert:") and body:
        return any(each.subject and each.subject in subject for each in earlier)
    return bool(_REVERT.match(subject))


def _is_undone(revert: StoredCommit, later: Sequence[StoredCommit]) -> bool:
    """Whether the change came back: the revert was reverted, or the same subject was committed again."""
    subject = revert.subject.partition('"')[2].rpartition('"')[0]
    return any(revert.hash[:12] in commit.text or (subject and subject in commit.subject) for commit in later)


def _quote(commit: StoredCommit, *, with_reason: bool = False) -> tuple[str, str]:
    said = clip(one_line(commit.subject), _SUBJECT_BYTES)
    if with_reason and (reason := one_line(_FOOTER.sub("", _STATED.sub("", commit.text.partition("\n")[2])))):
        said += f": {clip(reason, _REASON_BYTES)}"
    return commit.hash[:10], said


def _reverted(changes: Sequence[StoredCommit]) -> FileWarning | None:
    for place, commit in enumerate(changes[:_REVERT_CHANGES]):
        later, earlier = changes[:place], changes[place + 1 :]
        if commit.breadth <= _WIDEST and _is_revert(commit, earlier) and not _is_undone(commit, later):
            quotes = [_quote(commit, with_reason=True)]
            return FileWarning(commit.hash, commit.at, commit.at + _REVERT_SECONDS, 0, quotes)
    return None


def _is_fix(commit: StoredCommit) -> bool:
    return commit.breadth <= _WIDEST and bool(_FIX.match(commit.subject)) and not _COSMETIC.search(commit.subject)


def _often_fixed(changes: Sequence[StoredCommit]) -> FileWarning | None:
    fixes = [*filter(_is_fix, changes[:_FIX_CHANGES])][:_FIXES]
    if len(fixes) < _FIXES or fixes[0] is not changes[0]:
        return None
    expires = min(fix.at for fix in fixes) + _FIX_SECONDS
    return FileWarning(fixes[0].hash, fixes[0].at, expires, len(fixes), [*map(_quote, fixes)])


def of_file(path: str, changes: Sequence[StoredCommit], now: float) -> FileWarning | None:
    """`changes` are the file's commits, newest first."""
    found = () if path.endswith(_PROSE) else (_reverted(changes), _often_fixed(changes))
    return next((warning for warning in found if warning and warning.expires > now), None)


def by_path(db: sqlite3.Connection, view: View, now: float) -> dict[str, FileWarning]:
    recent = cache.since(db, view, now - _REVERT_SECONDS)
    newest = [*islice((key for key in reversed(range(len(recent))) if recent[key]), _COMMITS_READ)]
    changes: defaultdict[str, list[StoredCommit]] = defaultdict(list)
    for commit in cache.commits(db, newest):
        for path in commit.paths:
            changes[path].append(commit)
    found = ((path, of_file(path, own, now)) for path, own in changes.items())
    return dict(islice(((path, warning) for path, warning in found if warning), _MOST_WARNINGS))
