"""Sending through Telegram, and connecting a chat."""

import subprocess
import sys
import threading

import pytest

from amem.attention.delivery.channels import telegram as channel
from amem.attention.delivery.model import LEVELS, ChannelError, Message
from amem.base import jobs
from amem.base.settings import Settings
from tests.support.telegram_server import CHAT, TOKEN, failure, labels, telegram_server

ALERT = Message("E-0123456789ab", "prod.db", "Disk is *full*", "See <b>https://example.com</b>", "ring")


@pytest.fixture
def telegram():
    with telegram_server() as server:
        yield server


@pytest.fixture
def settings(telegram, tmp_path):
    given = {"telegram.url": f"{telegram.url}/", "telegram.token": TOKEN, "telegram.chat": CHAT}
    return Settings(given, str(tmp_path / "config.toml"))


def test_a_message_is_plain_text_with_feedback_buttons(telegram, settings):
    channel.send(ALERT, settings, {}, 0)
    (sent,) = telegram.sent
    assert sent["text"] == "Disk is *full*\n\nSee <b>https://example.com</b>\n\nprod.db · E-0123456789ab"
    assert (sent["chat"]["id"], sent["link_preview_options"]) == (CHAT, {"is_disabled": True})
    assert "parse_mode" not in sent
    assert labels(sent) == ["Acted on it", "Seen", "Not worth it", "Mute topic"]


def test_only_events_take_feedback_and_only_the_top_levels_make_a_sound(telegram, settings):
    for level in LEVELS:
        channel.send(ALERT._replace(id="M-1", level=level), settings, {}, 0)
    assert [sent["disable_notification"] for sent in telegram.sent] == [True, True, True, False, False]
    assert not any(map(labels, telegram.sent))


@pytest.mark.parametrize("plan", ["😀" * 3000, "x" + "😀" * 3000, "é" * 9000, "\ud800\0" * 3000], ids=range(4))
def test_long_text_is_cut_in_utf16_units_and_keeps_its_id(telegram, settings, plan):
    channel.send(ALERT._replace(plan=plan), settings, {}, 0)
    text = telegram.sent[0]["text"]
    assert len(text.encode("utf-16-le")) // 2 in (4095, 4096)
    assert text.endswith("…\n\nprod.db · E-0123456789ab")


def test_long_options_fit_their_buttons_and_stay_apart(telegram, settings):
    options = tuple("日本語" * 500 + str(number) for number in range(20))
    channel.send(ALERT._replace(question="K-0123456789ab", options=options), settings, {}, 0)
    shown = labels(telegram.sent[0])
    assert len(set(shown[:20])) == 20
    assert shown[20:] == ["Acted on it", "Seen", "Not worth it"]


@pytest.mark.parametrize(
    ("reply", "says", "wait"),
    [
        (failure(429, "Too Many Requests", retry_after=17), "Too Many Requests", 17),
        (failure(429, "Too Many Requests", retry_after="soon"), "429", 0),
        (failure(403, "Forbidden: bot was blocked by the user"), "blocked", 0),
        (failure(401, "Unauthorized"), "amem connect telegram", 0),
        (failure(400, f"No route to /bot{TOKEN.replace(':', '%3A')}/"), "No route", 0),
        ((502, f"<html>/bot{TOKEN}</html>".encode()), "502", 0),
        ((200, b"[]"), "not the Bot API's", 0),
        ((200, b"[" * 100_000), "not the Bot API's", 0),
        (None, "RemoteDisconnected", 0),
    ],
    ids=range(9),
)
def test_a_failure_says_why_and_never_holds_the_token(telegram, settings, reply, says, wait):
    telegram.faults["sendMessage"] = [reply]
    with pytest.raises(ChannelError, match=says) as raised:
        channel.send(ALERT, settings, {}, 0)
    assert raised.value.retry_after == wait
    assert TOKEN.partition(":")[2] not in str(raised.value)


@pytest.mark.parametrize("missing", ["telegram.token", "telegram.chat"])
def test_half_a_setup_names_the_next_step(telegram, settings, missing):
    del settings.given[missing]
    with pytest.raises(ChannelError, match="amem connect telegram"):
        channel.send(ALERT, settings, {}, 0)
    assert not telegram.calls


def test_sending_needs_no_extra():
    module = "amem.attention.delivery.channels.telegram"
    code = f"import sys, {module}; print({{'httpx', 'fastapi', 'pydantic'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_bots_name_proves_the_token(settings):
    assert channel.bot_name(settings, {}) == "amem_test_bot"
    settings.given["telegram.token"] = "4242:revoked"
    with pytest.raises(ChannelError, match="not accepted"):
        channel.bot_name(settings, {})


@pytest.mark.parametrize("text", ["/start 81c2", " 81c2\n"])
def test_the_private_chat_that_sends_the_code_is_found(telegram, settings, text):
    telegram.write("/start 81c3", chat=1)
    telegram.write("81c2", chat=-2, kind="group")
    telegram.update(message="junk")
    threading.Timer(0.1, telegram.write, [text, 3]).start()
    assert channel.wait_for_chat(settings, {}, "81c2", 30) == 3
    assert telegram.pending == []


def test_waiting_for_a_chat_outlives_a_conflict_and_leaves_later_messages(telegram, settings):
    telegram.faults["getUpdates"] = [failure(409, "Conflict: terminated by other getUpdates request")]
    telegram.write("81c2")
    later = telegram.write("Buy milk")
    assert channel.wait_for_chat(settings, {}, "81c2", 30) == CHAT
    assert telegram.pending == [later]


def test_waiting_for_a_chat_tells_silence_from_failure(telegram, settings):
    assert channel.wait_for_chat(settings, {}, "81c2", 0.1) is None
    telegram.faults["getUpdates"] = [(502, b"")]
    with pytest.raises(ChannelError, match="502"):
        channel.wait_for_chat(settings, {}, "81c2", 0.1)
    telegram.webhook = True
    with pytest.raises(ChannelError, match="webhook is active"):
        channel.wait_for_chat(settings, {}, "81c2", 600)


@pytest.mark.parametrize(
    ("fault", "says"),
    [
        (failure(400, "Bad Request: group chat was upgraded", migrate_to_chat_id=-1001234), "--chat=-1001234"),
        (failure(403, "Forbidden: bot was blocked by the user"), "blocked by the user; unblock the bot"),
    ],
)
def test_a_chat_that_cannot_be_written_to_says_what_to_do(telegram, settings, fault, says):
    telegram.faults["sendMessage"] = [fault]
    with pytest.raises(ChannelError, match=says):
        channel.send(ALERT, settings, {}, 0)


def test_a_flood_limit_pauses_every_waiting_message(a, memory, telegram):
    telegram.configure(memory)
    telegram.faults["sendMessage"] = [failure(429, "Too Many Requests: retry after 30", retry_after=30)]
    sender = memory.delivery.sender
    with jobs.worker_lock(memory._store.home, "deliver"):  # no other sender gets a turn
        for number in range(3):
            memory.delivery.send(f"Message {number}", topic="test")
        assert sender._round() > 25 and sender._round() > 25
        assert len(telegram.calls) == 1
        a.skew = 31
        while sender._round() is not None:
            pass
    assert len(telegram.sent) == 3
