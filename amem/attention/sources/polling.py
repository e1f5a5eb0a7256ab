"""One poll of one source, by a caller that holds its lock."""

from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from typing import Any

from amem.attention.routing import queries
from amem.attention.routing.service import Routing
from amem.attention.routing.tables import duplicate_key
from amem.attention.sources.model import GONE, News, Progress, Reading, Source, SourceError
from amem.attention.sources.state import Folder, mark
from amem.base import backoff
from amem.base.extras import requiring_extra
from amem.base.times import DAY
from amem.errors import AmemError, InputError
from amem.storage.store import Store

FETCH_SECONDS = 20
# Each has a function `read`. They import the extra's libraries, so they are loaded only for a poll.
_READERS = {"feed": "feeds", "github": "github", "calendar": "calendar"}
_FIRST_RETRY = 60
_LONGEST_RETRY = 3600


def is_due(progress: Progress, now: float) -> bool:
    return not progress.last_poll <= now < progress.next_poll  # a clock that was set back must not stall it


def is_rate_limited(progress: Progress, now: float) -> bool:
    return progress.last_poll <= now < progress.not_before


def _retry_after(source: Source, failures: int) -> float:
    return backoff.delay(failures, first=_FIRST_RETRY, longest=max(_LONGEST_RETRY, source.every))


def read(store: Store, source: Source, memo: dict[str, Any], conditions: dict[str, str]) -> Reading:
    """Fetch and parse a source without writing anything. Any failure is an AmemError."""
    store.index.release()
    with requiring_extra("serve", "Polling"):
        # For every kind, so that a missing extra shows at the first poll and not when a calendar next changes.
        import feedparser  # noqa: F401

        from amem.attention.sources.fetching import Fetcher

        reader = import_module(f"amem.attention.sources.{_READERS[source.kind]}")
    try:
        reading: Reading = reader.read(source, memo, conditions, Fetcher(store.env, FETCH_SECONDS), store.now())
    except AmemError:
        raise
    except Exception as error:  # whatever a parser makes of a stranger's bytes
        hint = "Check that the address gives what you expect. If it does, report this as a bug in amem."
        raise SourceError("bad_source", f"It could not be read ({type(error).__name__}).", hint) from None
    return reading


class Poll:
    def __init__(self, store: Store, routing: Routing, folder: Folder, source: Source) -> None:
        self._store = store
        self._routing = routing
        self._folder = folder
        self._source = source
        self._progress = folder.progress()
        self.pushed = 0

    def run(self) -> None:
        """Poll the source. A failure is recorded, not raised."""
        folder, source = self._folder, self._source
        memo = folder.memo()
        is_whole = memo and (source.kind != "calendar" or folder.has_copy())
        try:
            reading = read(self._store, source, memo if is_whole else {}, self._progress.conditions if is_whole else {})
            self.take(reading)
        except AmemError as error:
            self._fail(error)
        if source.kind == "calendar":
            self._refresh_meetings()

    def take(self, reading: Reading) -> None:
        """Push the events, then save the memo, then the conditional headers, so a crash at any point loses nothing."""
        folder, now = self._folder, self._store.now()
        if reading.news:
            was_cut_short = self._progress.unfinished
            self._save(replace(self._progress, unfinished=True))
            for news in reading.news:
                self._push(news, check=was_cut_short)
        if reading.copy is not None:
            folder.save_copy(reading.copy)
        if reading.memo is not None and reading.memo != folder.memo():
            folder.save_memo(reading.memo)
        next_poll = now + max(self._source.every, reading.interval)
        self._save(Progress(last_poll=now, last_success=now, next_poll=next_poll, conditions=reading.conditions))

    def _push(self, news: News, *, check: bool) -> None:
        source = self._source
        key = f"{source.kind}-{mark(source.name, news.mark)}"
        # Routing knows a key for a day only, and would count this as a repeat.
        if check and queries.ever_pushed(self._store.db(), duplicate_key(key, "", "", "")):
            return
        try:
            self._routing.push(
                news.summary, topic=news.topic, source=source.name, urgency=news.urgency, detail=news.detail, key=key
            )
            self.pushed += 1
        except InputError as error:
            if error.code != "empty_text":  # redaction left no text
                raise

    def _fail(self, error: AmemError) -> None:
        now, failures = self._store.now(), self._progress.failures + 1
        wait = error.wait if isinstance(error, SourceError) else 0
        failed = replace(self._progress, failures=failures, failure=[error.code, error.message, error.hint])
        next_poll = now + max(wait, _retry_after(self._source, failures), DAY * (error.code == GONE))
        self._save(replace(failed, last_poll=now, next_poll=next_poll, not_before=now + wait))

    def _refresh_meetings(self) -> None:
        """Recompute the coming meetings from the saved copy, since days pass even if it is unchanged or unreachable."""
        with suppress(ImportError, AmemError):  # the poll has recorded what is wrong
            from amem.attention.sources.calendar import updated_memo

            memo = self._folder.memo()
            if (fresh := updated_memo(self._source, self._folder.copy(), memo, self._store.now())) is not memo:
                self._folder.save_memo(fresh)

    def _save(self, progress: Progress) -> None:
        self._folder.save_progress(progress)
        self._progress = progress
