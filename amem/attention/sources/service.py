"""`memory.sources`: adding, removing and polling feeds, GitHub notifications and calendars."""

from __future__ import annotations

import builtins
import itertools
import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from amem.attention.delivery.settings import CHANNELS, OPENCLAW_FOLDER
from amem.attention.routing.push import topic_of
from amem.attention.routing.service import Routing
from amem.attention.routing.vocabulary import URGENCIES
from amem.attention.sources import addresses, agenda, polling
from amem.attention.sources.model import GITHUB_API, Meeting, Polled, PollFailure, Progress, Source, SourceStatus
from amem.attention.sources.state import NAME, Folder, every_folder
from amem.base import times
from amem.base.actor import require_person
from amem.base.locks import Lock
from amem.base.text import without_bom
from amem.base.when import spans
from amem.errors import InputError, NotFoundError, invalid, one_of
from amem.storage.store import Capability, Store, operation

_LOCK_SECONDS = 60
_LEAST_INTERVAL = 60
_MAX_TOPIC_BYTES = 200


def _interval(every: str) -> int:
    if (seconds := spans.parse(every)) < _LEAST_INTERVAL:
        raise invalid("A source is polled at most once a minute.", "Give a span of 1m or more.")
    return round(seconds)


def _status(folder: Folder) -> SourceStatus:
    source, progress = folder.source(), folder.progress()
    if not source:
        hint = f"Run `amem source remove {folder.name}`, and add it again."
        damage = PollFailure("bad_source", "Its source.json is damaged.", hint, 1)
        return SourceStatus(folder.name, None, "", None, None, None, damage, 0)
    moments = (progress.last_poll, progress.last_success, progress.next_poll)
    last_poll, last_success, next_poll = (times.stamp(moment) if moment else None for moment in moments)
    code, message, hint = progress.failure if len(progress.failure) == 3 else ("", "", "")
    failure = PollFailure(code, message, hint, progress.failures) if code else None
    skipped = folder.memo().get("skipped", 0) if source.kind == "calendar" else 0
    place = addresses.place(source.address)
    return SourceStatus(source.name, source.kind, place, last_poll, last_success, next_poll, failure, skipped)


def _default_name(source: Source) -> str:
    if source.kind != "feed":
        return source.kind
    host = (urlsplit(source.address).hostname or "").removeprefix("www.")
    return re.sub(r"[^a-z0-9]+", "-", host)[:35].strip("-") or "feed"


class Sources(Capability):
    """Sources belong to this machine. Adding one polls it, but pushes no events for its existing items."""

    def __init__(self, store: Store, routing: Routing) -> None:
        super().__init__(store)
        self._routing = routing

    @operation
    def list(self) -> builtins.list[SourceStatus]:
        return [_status(folder) for folder in every_folder(self._store.home)]

    @operation
    def add_feed(
        self, url: str, *, name: str = "", every: str = "30m", topic: str = "", urgency: str = ""
    ) -> SourceStatus:
        """Add an RSS or Atom feed. The topic of its events is feed.<name> unless one is given."""
        if len((topic := topic_of(topic)).encode()) > _MAX_TOPIC_BYTES:
            raise invalid(f"A topic is limited to {_MAX_TOPIC_BYTES} bytes.", "Shorten it.")
        urgency = urgency and one_of("level of urgency", urgency, URGENCIES)
        return self._add(Source(name, "feed", addresses.url(url), _interval(every), topic=topic, urgency=urgency))

    @operation
    def add_github(self, token: str, *, api: str = GITHUB_API, name: str = "", every: str = "1m") -> SourceStatus:
        """Add GitHub notifications. Adding them again replaces the token."""
        if not re.fullmatch(r"[!-~]{1,1000}", token := without_bom(token.strip())):
            raise invalid(
                "That is not a token.", "Give a classic personal access token with the scope `notifications`."
            )
        return self._add(Source(name, "github", addresses.api(api), _interval(every), token=token))

    @operation
    def add_calendar(
        self, address: str, *, name: str = "", every: str = "5m", emails: Sequence[str] = ()
    ) -> SourceStatus:
        """Add a calendar by URL or file. `emails` are the user's, for recognizing the events that they declined."""
        own = [email.strip() for email in emails]
        if not all("@" in email for email in own):
            raise invalid("That is not an email address.", "Give the one at which you are invited.")
        return self._add(Source(name, "calendar", addresses.url_or_path(address), _interval(every), emails=own))

    @operation
    def remove(self, name: str) -> SourceStatus:
        """Remove a source, with its secret and any saved calendar. Its events are kept."""
        require_person(self._store.actor, "remove a source")
        folder = self._named(name)
        with folder.lock(_LOCK_SECONDS):
            removed = _status(folder)
            folder.remove()
        agenda.publish(self._store)
        return removed

    @operation
    def poll(self, name: str | None = None, *, force: bool = False) -> builtins.list[Polled]:
        """Poll the due sources, or with `force` all that are not rate-limited. A source's failure is in its result.

        A source that another process is polling is skipped. With `force`, that process is waited for instead.
        Without a name, the events that a connected OpenClaw has left are routed too.
        """
        folders = [self._named(name)] if name else every_folder(self._store.home)
        folders.sort(key=lambda folder: folder.progress().failures)  # those that may hang go last
        polls = [polled for folder in folders if (polled := self._poll(folder, force))]
        if not name and "openclaw" in self._store.settings_or_defaults(CHANNELS)[0][CHANNELS]:
            from amem.attention.sources import openclaw

            openclaw.collect(self._store, self._routing)
        return polls

    @operation
    def meeting(self) -> Meeting | None:
        """The meeting that is in progress according to the calendars, whatever the scene is."""
        return agenda.meeting(self._store.home, self._store.now())

    @operation
    def trouble(self) -> str | None:
        """A line for `amem status` if any source failed when it was last polled, or OpenClaw left a bad file."""
        failing = [status.name for status in self.list() if status.failure]
        lines = [f"Polling fails for {', '.join(failing)}. See `amem source`." if failing else None]
        settings, problem = self._store.settings_or_defaults(OPENCLAW_FOLDER)
        if not problem and (settings[OPENCLAW_FOLDER] or settings.given.get("executor.kind") == "openclaw"):
            from amem.attention.sources import openclaw

            lines.append(openclaw.trouble(self._store))
        return " ".join(filter(None, lines)) or None

    def _poll(self, folder: Folder, force: bool) -> Polled | None:
        store, lock = self._store, folder.lock(_LOCK_SECONDS if force else 0)
        if not (force or (polling.is_due(folder.progress(), store.now()) and folder.source())) or not lock.acquire():
            return None
        try:
            # Another process may have polled or removed it meanwhile.
            source, progress = folder.source(), folder.progress()
            if not folder.exists() or not (force or polling.is_due(progress, store.now())):
                return None
            if not source or polling.is_rate_limited(progress, store.now()):
                return Polled(_status(folder), 0)
            poll = polling.Poll(store, self._routing, folder, source)
            poll.run()
            if source.kind == "calendar":
                agenda.publish(store)
            return Polled(_status(folder), poll.pushed)
        finally:
            lock.release()

    def _named(self, name: str) -> Folder:
        folder = Folder(self._store.home, name.lower())
        if not (NAME.fullmatch(folder.name) and folder.exists()):
            raise NotFoundError("not_found", "This machine has no source of that name.", "See `amem source`.")
        return folder

    def _folder_for(self, source: Source) -> Folder:
        """The folder of the existing source with this address, or else a new folder."""
        home = self._store.home
        for folder in every_folder(home):
            known = folder.source()
            if known and (known.kind, known.address) == (source.kind, source.address):
                if source.name in ("", folder.name):
                    return folder
                if source.kind != "github":  # there, another name is another account
                    raise InputError("name_taken", f"That is the source {folder.name}.", "Remove it to rename it.")
        if source.name and Folder(home, source.name).exists():
            raise InputError("name_taken", f"Another source is named {source.name}.", "Choose another, or remove it.")
        base = source.name or _default_name(source)
        folders = (Folder(home, f"{base}-{number}" if number > 1 else base) for number in itertools.count(1))
        return next(folder for folder in folders if NAME.fullmatch(folder.name) and not folder.exists())

    def _add(self, source: Source) -> SourceStatus:
        store = self._store
        require_person(store.actor, "add a source")
        source.name = source.name.strip().lower()
        if source.name and not NAME.fullmatch(source.name):
            hint = "Use up to 40 letters, digits, dashes and underscores, and no device's name such as con or aux."
            raise invalid("That cannot be a source's name.", hint)
        self._folder_for(source)  # report a name clash before the slow fetch
        reading = polling.read(store, source, {}, {})
        store.start_home()
        with Lock(store.home.lock("sources"), wait=_LOCK_SECONDS):
            folder = self._folder_for(source)
            source.name = folder.name
            with folder.lock(_LOCK_SECONDS):
                if folder.exists() and source.kind != "calendar":
                    # Items that are new since the last poll are left for the next poll to push.
                    was = folder.progress()
                    folder.save_progress(Progress(was.last_poll, was.last_success, unfinished=was.unfinished))
                else:
                    polling.Poll(store, self._routing, folder, source).take(reading)
                folder.save_source(source)
        if source.kind == "calendar":
            agenda.publish(store)
        return _status(folder)
