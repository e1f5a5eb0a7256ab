"""`memory.commits`: searching git's history, and keeping its cache and the hooks' warnings current."""

import os
import sqlite3
import zlib
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING, TypeVar

from amem.base import files, times
from amem.base.arguments import several
from amem.base.core_settings import PRIVACY_DENY
from amem.base.git.repository import Repository
from amem.base.hashing import sha256_hex
from amem.base.locks import Lock
from amem.base.when import dates
from amem.errors import AmemError, InputError
from amem.knowledge.commits import cache, sidecar
from amem.knowledge.commits.cache import StoredCommit, Tip, View
from amem.knowledge.commits.model import CommitHit
from amem.knowledge.commits.ranking import Ranking
from amem.knowledge.notes.filters import check_labels, check_limit
from amem.knowledge.projects import checkouts
from amem.knowledge.projects.service import Projects
from amem.knowledge.search.hits import make_snippet
from amem.storage.index import connection
from amem.storage.store import Capability, Store, operation
from amem.version import VERSION

if TYPE_CHECKING:
    from amem.knowledge.commits.git_log import GitLog

T = TypeVar("T")
_Work = Callable[[sqlite3.Connection, View], T]

# How long to wait for another process that is filling the cache.
_LOCK_SECONDS = 600
# An agent's search waits this long for one, and for at most this many commits to be read.
_HURRIED_SECONDS = 3
_HURRIED_COMMITS = 10_000
# What reading a garbled value raises.
_GARBLED = (zlib.error, ValueError, LookupError, TypeError, AttributeError)


def _hit(commit: StoredCommit, score: float, ranking: Ranking, project: str) -> CommitHit:
    snippet, highlights = make_snippet(commit.text, ranking.words, ranking.parsed.terms)
    score = round(score, 4)
    return CommitHit(
        id=commit.hash,
        ref=commit.hash,
        text=commit.text,
        at=times.stamp(commit.at),
        by=commit.author,
        project=project,
        paths=commit.paths,
        score=score,
        snippet=snippet,
        highlights=highlights,
        explain={"relevance": score},
    )


class Commits(Capability):
    def __init__(self, store: Store, projects: Projects) -> None:
        super().__init__(store)
        self._projects = projects

    @operation
    def search(
        self, query: str, *, paths: str | Sequence[str] = (), since: str | None = None, limit: int = 10
    ) -> list[CommitHit]:
        """The commits of this checkout's HEAD, best first. `paths` rank them, as in a brief. A limit of 0 gives all."""
        if not self._projects.repository:
            message = f"{self._projects.cwd} is not in a git repository, so there are no commits to search."
            raise InputError("no_project", message, "Run this inside one.")
        if (hits := self._find(query, paths, since, check_limit(limit), only_good=False)) is None:
            self._store.notify("This branch has no commits yet.")
        return hits or []

    @operation
    def good_matches(
        self, query: str, limit: int, *, paths: str | Sequence[str] = (), since: str | None = None
    ) -> list[CommitHit]:
        """Commits to offer beside notes. There are none while a long history is still being read, or if git fails."""
        with suppress(AmemError):
            if limit and not self._projects.is_off():
                return self._find(query, paths, since, limit, only_good=True) or []
        return []

    @operation
    def read_waiting(self) -> None:
        """The detached job: catch up with each checkout in which a hook found that HEAD had moved."""
        home = self._store.home
        for root in sidecar.requested(home):
            projects = Projects(self._store, root)
            if (repository := projects.repository) and repository.root == root:
                built_from = sidecar.stamp(home, repository)
                with suppress(AmemError):
                    if not projects.is_off():
                        Commits(self._store, projects)._with_history(lambda *_: None)
                # What gave nothing would give nothing again, so hooks are not to ask until HEAD moves.
                if sidecar.stamp(home, repository) == built_from and sidecar.read(home, repository, built_from) is None:
                    sidecar.write(home, repository, built_from, {})

    def _find(
        self, query: str, paths: str | Sequence[str], since: str | None, limit: int | None, *, only_good: bool
    ) -> list[CommitHit] | None:
        check_labels(*several(paths))
        now, anchors = self._store.now(), [self._projects.anchor(path) for path in several(paths)]
        start = dates.parse(since, now) if since else None

        def find(db: sqlite3.Connection, view: View) -> list[CommitHit]:
            ranking = Ranking(db, view if start is None else cache.since(db, view, start), query)
            scores = dict(
                ranking.good(anchors, now, limit) if only_good and limit else ranking.best(anchors, now, limit)
            )
            project = self._projects.required().key
            return [_hit(commit, scores[commit.id], ranking, project) for commit in cache.commits(db, [*scores])]

        return self._with_history(find, is_hurried=only_good)

    def _log(self, repository: Repository) -> "GitLog":
        from amem.knowledge.commits.git_log import GitLog

        return GitLog(repository.root, self._store.env)

    def _tip(self, repository: Repository) -> Tip | None:
        head = repository.commit()
        if not head and repository.uses_reftable:
            head = self._log(repository).head()
        shallow = files.read(os.path.join(repository.common_dir, "shallow")).decode(errors="replace").split()
        return Tip(head, frozenset(shallow)) if head else None

    def _with_history(self, work: _Work[T], *, is_hurried: bool = False) -> T | None:
        """Do the work on a cache that is current. None if there is no history, or no time to read it."""
        store, repository = self._store, self._projects.repository
        built_from = sidecar.stamp(store.home, repository) if repository else b""
        store.reload()  # after the stamp, which vouches for the settings
        if not repository or not (tip := self._tip(repository)):
            return None
        checkout = self._projects.required()
        path = cache.path_for(store.home, checkout.key)
        recipe = sha256_hex(ascii((VERSION, checkout.key, store.settings[PRIVACY_DENY])).encode())

        def attempt(db: sqlite3.Connection, *, is_kept: bool = True) -> T | None:
            with closing(db):
                view = cache.view_at(db, tip) or self._fill(db, repository, tip, is_hurried=is_hurried)
                if view and is_kept:
                    self._leave_warnings(db, view, repository, built_from)
                return work(db, view) if view else None

        if not (store.home.started or os.path.exists(path)) and self._log(repository).is_short(tip.head):
            return attempt(cache.create(connection.in_memory(), recipe), is_kept=False)  # reading makes no home
        try:
            files.make_folder(store.home.commits)
            if not store.home.started and not checkouts.load(store.home, repository):
                checkouts.save(store.home, repository, checkout)  # finding its key may take a walk of all commits
            with Lock(store.home.lock(os.path.basename(path)), wait=_HURRIED_SECONDS if is_hurried else _LOCK_SECONDS):
                try:
                    return attempt(cache.open_file(path, recipe))
                except (cache.Outgrown, sqlite3.Error, *_GARBLED) as error:
                    if isinstance(error, sqlite3.Error) and not connection.is_damage(error):
                        raise
                connection.delete(path)
                return attempt(cache.open_file(path, recipe))
        except (OSError, sqlite3.Error):  # a home that is read-only or full
            return attempt(cache.create(connection.in_memory(), recipe), is_kept=False)

    def _fill(self, db: sqlite3.Connection, repository: Repository, tip: Tip, *, is_hurried: bool) -> View | None:
        from amem.knowledge.commits import fill

        store = self._store
        try:
            return fill.up_to(db, self._log(repository), tip, store.screen, _HURRIED_COMMITS if is_hurried else None)
        except fill.TooMany:
            sidecar.request(store.home, repository, store.env)
            return None

    def _leave_warnings(self, db: sqlite3.Connection, view: View, repository: Repository, built_from: bytes) -> None:
        home = self._store.home
        if sidecar.read(home, repository, built_from) is None:
            from amem.knowledge.commits import file_warnings

            with suppress(OSError):
                sidecar.write(home, repository, built_from, file_warnings.by_path(db, view, self._store.now()))
