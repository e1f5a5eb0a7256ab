"""`memory.delivery`: connecting channels, queueing messages, and managing the outbox."""

from collections.abc import Callable

from amem.attention.delivery import outbox, rows, sender
from amem.attention.delivery.model import LEVELS, REACH
from amem.attention.delivery.reports import Connected, DeliveryStatus, Undelivered
from amem.attention.delivery.sender import Attempts, OutboxSender
from amem.attention.delivery.settings import CHANNELS
from amem.base import times
from amem.base.actor import AUTOMATIC, require_person
from amem.base.privacy.display import clip, one_line
from amem.errors import NotFoundError, one_of
from amem.storage.store import Capability, Store, operation

_SUMMARY_BYTES = 600
_PLAN_BYTES = 16 * 1024


class Delivery(Capability):
    """Channels and the outbox belong to this machine. While no channel is connected, nothing is queued."""

    def __init__(self, store: Store) -> None:
        super().__init__(store)
        self.sender = OutboxSender(store)

    @operation
    def send(
        self, summary: str, *, topic: str, plan: str = "", level: str = "desktop", lasts: float | None = None
    ) -> str | None:
        """Queue a message to the user without routing it. Returns its id, or None if no channel is connected.

        With `lasts`, the message is discarded if it has not been delivered within that many seconds.
        """
        store = self._store

        def tidy(text: str, most: int) -> str:
            return clip(store.screen.redact(text.encode(errors="replace").decode()), most)

        payload = rows.MessagePayload(
            topic=tidy(one_line(topic), _SUMMARY_BYTES),
            summary=tidy(one_line(summary), _SUMMARY_BYTES),
            plan=tidy(plan, _PLAN_BYTES),
            level=one_of("level", level, LEVELS),
        )
        if lasts is not None:
            payload["until"] = store.now() + lasts
        draft = store.draft(rows.MESSAGE, payload, by=AUTOMATIC)
        with store.writing():
            return f"M-{store.append(draft)[0][:12]}" if outbox.admit(store) else None

    @operation
    def status(self, *, limit: int = 20) -> DeliveryStatus:
        """The connected channels and the undelivered messages. A `limit` of 0 lists all of the messages."""
        store, db, now = self._store, self._store.db(), self._store.now()
        waiting, known, listed = outbox.ids(db), sender.load_attempts(store.home), []
        for entry in (outbox.row(db, row_id) for row_id in waiting[: limit or None]):
            tried, payload = known.get(entry["id"], Attempts()), entry["payload"]
            listed.append(
                Undelivered(
                    id=outbox.shown_id(entry),
                    at=entry["at"],
                    **{name: payload[name] for name in ("topic", "summary", "level")},
                    failures=tried.failures,
                    error=tried.error or None,
                    next_attempt=times.stamp(now + tried.left(now)) if tried.failures else None,
                )
            )
        return DeliveryStatus(store.settings_or_defaults(CHANNELS)[0][CHANNELS], len(waiting), listed)

    @operation
    def retry(self) -> DeliveryStatus:
        """Try the undelivered messages now, ignoring their backoff."""
        if outbox.ids(self._store.db()):
            self.sender.send_now(everything=True)
        return self.status()

    @operation
    def drop(self, id: str | None = None) -> DeliveryStatus:
        """Give up on one message, or on all. A dropped event still appears in the digest."""
        store = self._store
        require_person(store.actor, "drop an undelivered message")
        prefix = (id or "").strip().lower().removeprefix("e-").removeprefix("m-")
        found = [row_id for row_id in outbox.ids(store.db()) if row_id.startswith(prefix)]
        if id is not None and (len(found) != 1 or not prefix):
            code, many = (
                ("ambiguous_id", "There are several messages") if found else ("not_found", "There is no message")
            )
            raise NotFoundError(
                code, f"{many} in the outbox with an id that starts with {id[:40]!r}.", "`amem outbox` lists them."
            )
        if found:
            self.sender.drop(found)
        return self.status()

    @operation
    def connect(
        self,
        channel: str,
        *,
        url: str | None = None,
        secret: str | None = None,
        token: str | None = None,
        chat: int | None = None,
        prompt: Callable[[str], None] | None = None,
        folder: str | None = None,
    ) -> Connected:
        """Set a channel up and send a test through it. `prompt` is called with any instructions for the user."""
        from amem.attention.delivery import connecting

        store = self._store
        require_person(store.actor, "connect a channel")
        one_of("channel", channel, tuple(REACH))
        values = connecting.validate_options(
            channel, {"url": url, "secret": secret, "token": token, "chat": chat, "folder": folder}
        )
        made = connecting.connect(store, channel, values, prompt or store.notify)
        store.set(CHANNELS, channels := [name for name in REACH if name in (channel, *store.settings[CHANNELS])])
        self.retry()
        return Connected(channel, channels, made)

    @operation
    def disconnect(self, channel: str) -> Connected:
        """Stop using a channel. Its settings are kept for the next `connect`."""
        store = self._store
        one_of("channel", channel, tuple(REACH))
        store.set(CHANNELS, [name for name in store.settings[CHANNELS] if name != channel] or None)
        return Connected(channel, store.settings[CHANNELS])
