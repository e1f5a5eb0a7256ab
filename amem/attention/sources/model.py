"""Sources, and what is reported of them. The reports' attributes are the keys of `--json`."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from amem.errors import AmemError

Kind = Literal["feed", "github", "calendar"]
GITHUB_API = "https://api.github.com"
# The most events of one topic in one poll. One of them lists the remaining items, in up to LIST_BYTES.
MOST_EVENTS = 10
LIST_BYTES = 16_000
# The code of the failure for HTTP 410, by which a publisher asks readers to stop polling.
GONE = "source_gone"


class SourceError(AmemError):
    """A poll failed. The text never quotes an address or a server's reply, since either may reveal a secret."""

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
    # The user's email addresses, for recognizing the events that they declined.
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
    """An event to push. `mark` is the hash that identifies the item it came from."""

    mark: str
    summary: str
    topic: str
    detail: str
    urgency: str = ""


class Reading(NamedTuple):
    """What one poll found."""

    conditions: dict[str, str]
    news: tuple[News, ...] = ()
    # The state to save once the events are pushed, such as the items seen. None if nothing changed.
    memo: dict[str, object] | None = None
    # The calendar's data, if it differs from the saved copy.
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
    # How many of a calendar's events could not be read.
    skipped: int


@dataclass
class Polled:
    source: SourceStatus
    # How many events were pushed.
    events: int


class Booking(NamedTuple):
    start: float
    end: float
    title: str


@dataclass
class Meeting:
    # If several meetings overlap, the title of the one that began last.
    title: str
    # The start and end of the whole run of overlapping and back-to-back meetings.
    since: str
    until: str
