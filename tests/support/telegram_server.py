"""A Bot API on the loopback address that keeps Telegram's limits, for the length of one test."""

import itertools
import json
import threading
from contextlib import contextmanager, suppress

from tests.support.servers import HOST, QuietHandler, serving

TOKEN = "4242:test-token_of-the-fake"
CHAT = 7_000_000_001


class RefusalError(Exception):
    pass


def _require(condition, description, status=400):
    if not condition:
        raise RefusalError(status, description)


def _units(text):
    _require(text.encode(errors="ignore").decode() == text, "Bad Request: strings must be encoded in UTF-8")
    return len(text.encode("utf-16-le")) // 2


def _checked(markup):
    buttons = [button for row in markup["inline_keyboard"] for button in row]
    _require(len(buttons) <= 100, "Bad Request: reply markup is too long")
    for button in buttons:
        _require(button["text"] and _units(button["text"]), "Bad Request: text buttons are unallowed")
        _require(1 <= len(button["callback_data"].encode()) <= 64, "Bad Request: BUTTON_DATA_INVALID")
    return markup if buttons else None


def failure(status, description, **parameters):
    reply = {"ok": False, "error_code": status, "description": description}
    return status, json.dumps(reply | ({"parameters": parameters} if parameters else {})).encode()


def labels(message):
    return [button["text"] for row in (message["reply_markup"] or {}).get("inline_keyboard", []) for button in row]


class Telegram:
    def __init__(self, token):
        self.token, self.url = token, ""
        self.calls = []  # (method, arguments), as they arrive
        self.sent = []  # the bot's messages, as they now stand
        self.toasts = []
        self.pending = []  # the updates that are not acknowledged
        self.faults = {}  # by method: the next replies, each a (status, body), or None to hang up
        self.webhook = self.closed = False
        self.next_update = 500
        self.open_taps = set()
        self.changed = threading.Condition()
        self._ids = itertools.count(1)
        self._poll = None

    def configure(self, memory):
        for key, value in {"url": self.url, "token": self.token, "chat": CHAT}.items():
            memory.config.set(f"telegram.{key}", value)
        memory.config.set("delivery.channels", ["telegram"])

    def update(self, **content):
        with self.changed:
            self.pending.append({"update_id": self.next_update, **content})
            self.next_update += 1
            self.changed.notify_all()
            return self.pending[-1]

    def write(self, text, chat=CHAT, kind="private", **more):
        """Someone writes to the bot."""
        content = {"message_id": next(self._ids), "date": 1, "chat": {"id": chat, "type": kind}, **more}
        return self.update(message=content | ({} if text is None else {"text": text}))

    def tap(self, message, label=None, *, data=None, chat=CHAT):
        for row in message["reply_markup"]["inline_keyboard"]:
            data = next((button["callback_data"] for button in row if button["text"] == label), data)
        assert data is not None
        self.open_taps.add(tap := f"tap{next(self._ids)}")
        shown = {**message, "chat": {"id": chat, "type": "private"}}
        return self.update(callback_query={"id": tap, "from": {"id": chat}, "message": shown, "data": data})

    def replies(self):
        return [message for message in self.sent if "reply_parameters" in message]

    def polls(self):
        return [arguments for method, arguments in self.calls if method == "getUpdates"]

    def _me(self):
        return {"id": int(self.token.partition(":")[0]), "is_bot": True, "username": "amem_test_bot"}

    def _send(self, chat_id, text, reply_markup=None, **options):
        _require(chat_id, "Bad Request: chat not found")
        _require(text.strip(), "Bad Request: message text is empty")
        _require(_units(text) <= 4096, "Bad Request: message is too long")
        markup = reply_markup and _checked(reply_markup)
        message = {"message_id": next(self._ids), "chat": {"id": chat_id}, "text": text, "reply_markup": markup}
        self.sent.append(message | options)
        return message

    def _edit(self, chat_id, message_id, reply_markup):
        found = [each for each in self.sent if (each["chat"]["id"], each["message_id"]) == (chat_id, message_id)]
        _require(found, "Bad Request: message to edit not found")
        _require(found[0]["reply_markup"] != _checked(reply_markup), "Bad Request: message is not modified")
        found[0]["reply_markup"] = _checked(reply_markup)
        return found[0]

    def _answer(self, callback_query_id, text=""):
        _require(callback_query_id in self.open_taps, "Bad Request: query is too old or query ID is invalid")
        _require(_units(text) <= 200, "Bad Request: MESSAGE_TOO_LONG")
        self.open_taps.remove(callback_query_id)
        self.toasts.append(text)
        return True

    def _updates(self, offset=0, limit=100, timeout=0, allowed_updates=()):
        _require(not self.webhook, "Conflict: can't use getUpdates method while webhook is active", 409)
        _require(1 <= limit <= 100, "Bad Request: wrong limit")
        self.pending = [update for update in self.pending if update["update_id"] >= offset]
        self._poll = mine = object()
        self.changed.notify_all()
        self.changed.wait_for(lambda: self.pending or self.closed or self._poll is not mine, timeout)
        _require(self._poll is mine, "Conflict: terminated by other getUpdates request", 409)
        return self.pending[:limit]

    def reply(self, path, arguments):
        token, _, method = path.removeprefix("/bot").partition("/")
        methods = {
            "getMe": self._me, "getUpdates": self._updates, "sendMessage": self._send,
            "editMessageReplyMarkup": self._edit, "answerCallbackQuery": self._answer,
        }  # fmt: skip
        with self.changed:
            self.calls.append((method, arguments))
            if self.faults.get(method):
                return self.faults[method].pop(0)
            try:
                _require(token == self.token, "Unauthorized", 401)
                _require(method in methods, "Not Found", 404)
                return 200, json.dumps({"ok": True, "result": methods[method](**arguments)}).encode()
            except RefusalError as refusal:
                return failure(*refusal.args)


@contextmanager
def telegram_server(token=TOKEN):
    telegram = Telegram(token)

    class Handler(QuietHandler):
        def do_POST(self):
            arguments = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if reply := telegram.reply(self.path, arguments):
                with suppress(ConnectionError):  # a poll that the client gave up
                    self.send_response(reply[0])
                    self.send_header("Content-Length", str(len(reply[1])))
                    self.end_headers()
                    self.wfile.write(reply[1])

    with serving(Handler) as port:
        telegram.url = f"http://{HOST}:{port}"
        try:
            yield telegram
        finally:
            with telegram.changed:
                telegram.closed = True
                telegram.changed.notify_all()
