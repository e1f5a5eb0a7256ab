"""The meetings that the calendars' last polls found, and the scene that follows from them."""

from collections.abc import Iterable

from amem.attention.routing import rows, scene
from amem.attention.routing.scene import Span
from amem.attention.sources.model import Booking, Meeting
from amem.attention.sources.state import every_folder
from amem.base.actor import AUTOMATIC
from amem.base.home import Home
from amem.base.times import stamp
from amem.storage.store import Store

_MOST_SPANS = 100


def _bookings(home: Home) -> list[Booking]:
    calendars = [folder for folder in every_folder(home) if (source := folder.source()) and source.kind == "calendar"]
    return sorted(Booking(*saved) for folder in calendars for saved in folder.memo().get("bookings", []))


def _spans_left(bookings: Iterable[Booking], now: float) -> list[Span]:
    """The periods of the current and future meetings. Meetings that overlap or touch are merged."""
    spans: list[Span] = []
    for start, end, _ in bookings:
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(spans[-1][1], end))
        else:
            spans.append((start, end))
    return [span for span in spans if span[1] > now][:_MOST_SPANS]


def meeting(home: Home, now: float) -> Meeting | None:
    bookings = _bookings(home)
    if not (titles := [each.title for each in bookings if each.start <= now < each.end]):
        return None
    start, end = _spans_left(bookings, now)[0]
    return Meeting(titles[-1], stamp(start), stamp(end))


def publish(store: Store) -> None:
    """Write the times of the coming meetings as a scene row, so the scene changes on time with nothing running."""
    with store.writing():
        now = store.now()
        spans = _spans_left(_bookings(store.home), now)
        if spans != scene.spans_left(scene.latest(store.db(), "calendar"), now):
            # For a version that knows only `until`.
            until = spans[0][1] if spans and spans[0][0] <= now else now
            payload = rows.ScenePayload(
                scene="meeting", confidence=1, until=until, set_by="calendar", during=[list(span) for span in spans]
            )
            store.append(store.draft(rows.SCENE, payload, by=AUTOMATIC))
