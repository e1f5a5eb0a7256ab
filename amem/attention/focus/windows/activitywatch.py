"""Reading the front window from an ActivityWatch server on this machine."""

import json
import socket
import time
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import quote

from amem.attention.focus.window import Window
from amem.base import http
from amem.base.privacy.display import one_line
from amem.base.times import seconds_of
from amem.errors import AmemError

# Its watchers merge heartbeats for 10 seconds before they send them, so the newest event ends a while ago.
_LAG_SECONDS = 30
_TIMEOUT_SECONDS = 3
_MOST_BYTES = 1024 * 1024
_LOCK_SCREENS = {"loginwindow", "screensaverengine", "lockapp.exe", "logonui.exe"}
_WATCHERS = {"currentwindow": "window watcher", "afkstatus": "AFK watcher"}


class _Event(NamedTuple):
    start: float
    end: float
    data: dict[str, Any]


def _short_hostname(hostname: object) -> str:
    """The host name without its domain, which macOS changes with the network."""
    return str(hostname).partition(".")[0].casefold()


class ActivityWatch:
    name = "ActivityWatch"

    def __init__(self, url: str, idle_seconds: float, clock: Callable[[], float], key: str = "") -> None:
        self._url = url
        self._headers = {"Authorization": f"Bearer {key}"} if key else {}
        self._idle_seconds = idle_seconds
        self._now = clock
        self._buckets: dict[str, list[str]] = {}

    def front(self) -> Window | None:
        window = None
        try:
            window = self._front()
        except (OSError, http.RequestError) as cause:
            raise AmemError(
                "activitywatch_unreachable",
                f"ActivityWatch does not answer at {self._url}.",
                "Start it (https://activitywatch.net), or correct the setting activitywatch.url.",
            ) from cause
        except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as cause:
            raise self._bad_answer_error("something that is not its API") from cause
        finally:
            if window is None:  # a watcher that has started again may write to another bucket
                self._buckets = {}
        return window

    def screenshot(self) -> None:
        """ActivityWatch knows only titles."""

    def close(self) -> None:
        """There is nothing to close, since each request has its own connection."""

    def _front(self) -> Window | None:
        self._buckets = self._buckets or self._own_buckets()
        presence = self._newest("afkstatus")
        # While the user is there, that event ends at their last input.
        if presence.data["status"] != "not-afk" or self._now() - presence.end > self._idle_seconds + _LAG_SECONDS:
            return None
        event = self._newest("currentwindow")
        app, title = (one_line(event.data.get(key) or "") for key in ("app", "title"))
        if app.casefold() in _LOCK_SCREENS:
            return None
        if self._now() - event.end > _LAG_SECONDS:
            raise self._no_events_error("currentwindow")
        # It writes "unknown" for what it could not read.
        return Window(app or "unknown", title) if {app, title} - {"", "unknown"} else None

    def _own_buckets(self) -> dict[str, list[str]]:
        """This machine's bucket names by type. The server also holds the buckets of the machines that it syncs with."""
        here = {_short_hostname(socket.gethostname()), _short_hostname(self._get("info")["hostname"])}
        own: dict[str, list[str]] = {}
        for name, bucket in self._get("buckets/").items():
            if _short_hostname(bucket.get("hostname")) in here and "-synced-from-" not in name:
                own.setdefault(bucket["type"], []).append(name)
        return own

    def _newest(self, bucket_type: str) -> _Event:
        events = [
            _Event(start := seconds_of(event["timestamp"]), start + event["duration"], event["data"])
            for bucket in self._buckets.get(bucket_type, [])
            for event in self._get(f"buckets/{quote(bucket, safe='')}/events?limit=1")
        ]
        events = [event for event in events if event.end <= self._now() + _LAG_SECONDS]  # a clock was put back
        if not events:
            raise self._no_events_error(bucket_type)
        return max(events, key=lambda event: (event.end, event.start))

    def _get(self, path: str) -> Any:
        # Without a proxy, and no redirect is followed, so nothing leaves this machine.
        response = http.request(
            "GET",
            f"{self._url.rstrip('/')}/api/0/{path}",
            headers=self._headers,
            deadline=time.monotonic() + _TIMEOUT_SECONDS,
            max_bytes=_MOST_BYTES,
            body_only_if_ok=True,
        )
        if response.status == 401:
            raise AmemError(
                "activitywatch_key",
                "ActivityWatch refused the API key." if self._headers else "ActivityWatch asks for an API key.",
                "Give the api_key from its server's config.toml to `amem config set activitywatch.key -`.",
            )
        if response.status != 200:
            raise self._bad_answer_error(f"HTTP status {response.status}")
        return json.loads(response.body[:_MOST_BYTES])

    def _bad_answer_error(self, answer: str) -> AmemError:
        message = f"{self._url} answered with {answer}."
        return AmemError("activitywatch_answer", message, "Check that the setting activitywatch.url is its address.")

    def _no_events_error(self, bucket_type: str) -> AmemError:
        return AmemError(
            "activitywatch_silent",
            f"ActivityWatch has nothing recent from this machine's {_WATCHERS[bucket_type]}.",
            "Start that watcher. Under Wayland it must be one made for it, such as awatcher.",
        )
