"""Sources, and what is reported of them. The reports' attributes are the keys of `--json`."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from amem.errors import AmemError

Kind = Literal["feed", "github", "calendar"]
GITHUB_API = "https://api.github.com"
# Of one topic in one poll. The last of them lists the rest, in so many bytes.
MOST_EVENTS = 10
LIST_BYTES = 16_000


class SourceError(AmemError):
    """A poll failed. Its words never quote an address or a server, either of which may give a secret away."""

    def __init__(self, code: str, message: str, hint: str, *, wait: float = 0) -> None:
        super().__init__(code, message, hint)
        # For how many seconds the server asked to be left alone.
        self.wait = wait


@dataclass
class Source:
    name: str
    kind: Kind
    # A URL, or a calendar's absolute path.
    address: str = field(repr=False)
    every: int
    token: str = field(default="", repr=False)
    topic: str = ""
    urgency: str = ""
    # The person's own, by which an event that they declined is known.
    emails: list[str] = field(default_factory=list)


@dataclass
class Progress:
    """How polling a source has gone."""

    last_poll: float = 0
    last_success: float = 0
    next_poll: float = 0
    # A rate limit, which holds even for a poll that is asked for.
    not_before: float = 0
    failures: int = 0
    # The last failure's code, message and hint.
    failure: list[str] = field(default_factory=list)
    # Events may have been pushed that are not yet recorded as seen.
    unfinished: bool = False
    # The headers that make the next request conditional.
    conditions: dict[str, str] = field(default_factory=dict)


class News(NamedTuple):
    """An event to push."""

    mark: str
    summary: str
    topic: str
    detail: str
    urgency: str = ""


class Reading(NamedTuple):
    """What one poll found."""

    conditions: dict[str, str]
    news: tuple[News, ...] = ()
    # What to remember once the news is pushed. None if nothing changed.
    memo: dict[str, object] | None = None
    # A calendar that differs from its last copy.
    copy: bytes | None = None
    # The least time that the server wants between polls.
    interval: float = 0


@dataclass
class PollFailure:
    code: str
    message: str
    hint: str
    # How many polls in a row have failed.
    times: int


@dataclass
class SourceStatus:
    name: str
    # None if its file is damaged.
    kind: Kind | None
    # A file's path, or only the host of a URL.
    place: str
    last_poll: str | None
    last_success: str | None
    next_poll: str | None
    failure: PollFailure | None
    # A calendar's events that could not be read.
    skipped: int


@dataclass
class Polled:
    source: SourceStatus
    # How many were pushed.
    events: int


class Booking(NamedTuple):
    start: float
    end: float
    title: str


@dataclass
class Meeting:
    # Of the one that began last, where several overlap.
    title: str
    # Of the whole stretch of overlapping and back-to-back meetings.
    since: str
    until: str
