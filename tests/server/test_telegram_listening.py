"""What the person writes and taps in Telegram, through outages and stops."""

import json
import re
import threading
import time
from contextlib import ExitStack, contextmanager

import pytest

from amem.attention.delivery.channels import telegram as channel
from amem.attention.delivery.model import Message
from amem.attention.routing.rows import EVENT
from amem.base.home import Home
from amem.base.locks import Lock
from amem.base.settings import Settings
from amem.errors import StorageError
from amem.server.telegram import Timing, listen
from tests.support.telegram_server import CHAT, TOKEN, failure, labels, telegram_server
from tests.support.world import converge, files_holding, wait_until

QUICK = Timing(reread_settings=0.05, first_pause=0.01, longest_pause=0.04)


@pytest.fixture
def telegram(memory):
    with telegram_server() as server:
        server.configure(memory)
        yield server


def settings_of(machine):
    return Settings.load(str(machine.home / "config.toml"))


@contextmanager
def listening(machine, open_memory=None):
    """Yields what is reported. Leaving stops it, which has to be quick."""
    stop, reports = threading.Event(), []
    arguments = (open_memory or machine.open, lambda: settings_of(machine), {}, stop, reports.append, QUICK)
    thread = threading.Thread(target=listen, args=arguments, daemon=True)
    thread.start()
    try:
        yield reports
        assert thread.is_alive()
    finally:
        stop.set()
        thread.join(2.5)
    assert not thread.is_alive()
    assert TOKEN.partition(":")[2] not in str(reports)


def settle(machine, telegram):
    with listening(machine) as reports:
        wait_until(lambda: not telegram.pending)
    return reports


def events(machine):
    """The summaries of those that were stored, less repeats."""
    paths = sorted(machine.home.glob("local/**/*.jsonl"))
    lines = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
    return [row["payload"]["summary"] for row in lines if row["op"] == EVENT.op and "repeats" not in row["payload"]]


def deliver(machine, telegram, id, **question):
    channel.send(Message(id, "prod.db", "Look", "", "ring", **question), settings_of(machine), {}, 0)
    return telegram.sent[-1]


@pytest.fixture
def event(memory):
    return memory.routing.push("The database is down", topic="prod.db").id


@pytest.fixture
def question(a, memory, telegram, event):
    asked = memory.decisions.ask("How many columns?", ["2", "1", "é" * 300], for_person=True)
    return asked.id, deliver(a, telegram, event, question=asked.id, options=tuple(asked.options))


def test_a_message_becomes_one_event_however_often_it_comes(a, memory, telegram):
    update = telegram.write("The certificate expires on Friday")
    telegram.update(message=update["message"])
    assert settle(a, telegram) == []
    assert events(a) == ["The certificate expires on Friday"]
    first, second = telegram.replies()
    why = memory.routing.why(re.search(r"E-\w+", first["text"])[0])
    assert (why.source, why.topic, why.reason in first["text"]) == ("telegram", "telegram.message", True)
    assert first["reply_parameters"]["message_id"] == update["message"]["message_id"]
    assert second["text"] == "Already received."


def test_what_is_no_event_gets_an_explanation(a, telegram):
    telegram.write("/start 81c2")
    telegram.write(None, sticker={})
    telegram.write("<private>all of it</private>")
    telegram.write(None, caption="The graph of the outage")
    settle(a, telegram)
    for sent, says in zip(telegram.replies(), ["Write to me", "only text", "no summary", "E-"], strict=True):
        assert says in sent["text"]
    assert events(a) == ["The graph of the outage"]


def test_other_chats_get_no_answer_and_leave_no_row(a, telegram, question):
    before = {path: path.read_bytes() for path in a.home.rglob("*.jsonl")}
    telegram.write("Let me in", chat=5, **{"from": {"id": CHAT}})
    telegram.tap(question[1], "1", chat=5)
    telegram.tap(question[1], "Seen", chat=5)
    telegram.calls.clear()
    assert settle(a, telegram) == []
    assert {method for method, _ in telegram.calls} == {"getUpdates"}
    assert {path: path.read_bytes() for path in a.home.rglob("*.jsonl")} == before


@pytest.mark.parametrize(
    ("label", "signal"),
    [("Acted on it", "acted"), ("Seen", "read"), ("Not worth it", "should_not_interrupt"), ("Mute topic", "muted")],
)
def test_a_button_gives_feedback_once_and_is_spent(a, memory, telegram, event, label, signal):
    sent = deliver(a, telegram, event)
    telegram.tap(sent, label)
    telegram.tap(sent, label)
    assert settle(a, telegram) == []
    assert memory.routing.why(event).feedback == [signal]
    assert ["prod.db" in toast for toast in telegram.toasts] == [True, True]
    assert labels(sent) == []


@pytest.mark.parametrize(("place", "choice"), [(0, "2"), (1, "1"), (2, "é" * 300)], ids=range(3))
def test_a_button_answers_with_its_own_option(a, memory, telegram, question, place, choice):
    id, sent = question
    telegram.tap(sent, labels(sent)[place])
    assert settle(a, telegram) == []
    answered = memory.decisions.get(id)
    assert (answered.status, answered.choice, answered.by) == ("answered", choice, "person")
    assert telegram.sent[-1]["text"] == f"Answered {id}: {choice}"
    assert telegram.toasts[0].startswith("Answered")
    assert labels(sent) == ["Acted on it", "Seen", "Not worth it"]


def test_a_late_tap_changes_no_answer(a, memory, telegram, question):
    id, sent = question
    memory.decisions.answer(id, "2")
    telegram.tap(sent, "1")
    settle(a, telegram)
    assert memory.decisions.get(id).choice == "2"
    assert telegram.toasts == [f"{id} was already answered: 2"]
    assert "1" not in labels(sent)


def test_an_old_button_keeps_its_meaning_when_a_sync_reorders_the_options(pair, memory, telegram):
    a, b = pair
    b.skew = -600
    with b.open() as other:
        other.decisions.ask("Which store?", ["Redis", "SQLite"], for_person=True)
    asked = memory.decisions.ask("Which store?", ["SQLite", "Postgres"], for_person=True)
    sent = deliver(a, telegram, "M-1", question=asked.id, options=tuple(asked.options))
    converge(b, a)
    assert memory.decisions.get(asked.id).options[0] == "Redis"
    telegram.tap(sent, "SQLite")
    settle(a, telegram)
    assert memory.decisions.get(asked.id).choice == "SQLite"


def test_every_tap_is_answered_even_if_it_can_do_nothing(a, memory, telegram, question):
    id, sent = question
    says = {
        "junk": "does not know", "f:E-1:explode": "does not know", f"a:{id}:0": "not an option",
        "a:K-ffffffffffff:0": "No question", "f:E-ffffffffffff:read": "no longer has",
    }  # fmt: skip
    for data in says:
        telegram.tap(sent, data=data)
    settle(a, telegram)
    for toast, expected in zip(telegram.toasts, says.values(), strict=True):
        assert expected in toast
    assert memory.decisions.get(id).status == "asked"
    assert labels(sent)[:2] == ["2", "1"]


def test_a_tap_too_old_for_a_toast_is_answered_in_the_chat(a, memory, telegram, event):
    telegram.tap(deliver(a, telegram, event), "Seen")
    telegram.open_taps.clear()
    settle(a, telegram)
    assert telegram.sent[-1]["text"] == "Recorded for prod.db: seen."


def test_a_bad_update_or_a_lost_reply_costs_only_itself(a, telegram):
    telegram.update(message=7)
    telegram.update(callback_query={"message": {"chat": {"id": CHAT}}})
    telegram.write(["not", "text"])
    telegram.write("x" * 600_000)
    telegram.update(poll={})
    telegram.faults["sendMessage"] = [None]
    telegram.write("/help")
    telegram.write("The backup failed")
    telegram.write("Lunch is at noon")
    reports = settle(a, telegram)
    assert events(a) == ["The backup failed", "Lunch is at noon"]
    assert ["passed over" in report for report in reports] == [True, True, False]


def test_a_backlog_larger_than_one_reply_is_read_whole(a, telegram):
    for _ in range(12):
        telegram.write("語" * 4096, chat=5)
    telegram.write("The backup failed")
    assert settle(a, telegram) == []
    assert events(a) == ["The backup failed"]


def test_polling_outlives_outages_and_reports_each_once(a, telegram):
    garbage = [(200, b"\xff<html>"), (200, b'{"ok":true,"result":7}'), (200, b'{"ok":true,"result":[1,{}]}')]
    telegram.faults["getUpdates"] = [None, None, None, failure(409, "Conflict"), failure(401, "No"), *garbage]
    telegram.write("The backup failed")
    reports = settle(a, telegram)
    assert events(a) == ["The backup failed"]
    assert len(reports) == 6
    assert "only one program" in reports[1]
    assert reports[-1] == "Telegram works again."


def test_a_429_is_waited_out(a, telegram):
    telegram.faults["getUpdates"] = [failure(429, "Too Many Requests", retry_after=1)]
    telegram.write("/help")
    began = time.monotonic()
    settle(a, telegram)
    assert time.monotonic() - began >= 1


def test_an_update_waits_for_a_busy_home(a, telegram, monkeypatch):
    monkeypatch.setattr("amem.storage.store._WRITE_LOCK_SECONDS", 0.01)
    telegram.write("The backup failed")
    with ExitStack() as busy:
        busy.enter_context(Lock(Home(str(a.home)).lock("write"), wait=5))
        with listening(a) as reports:
            wait_until(lambda: len(telegram.polls()) >= 3)
            assert (len(telegram.pending), telegram.sent) == (1, [])
            busy.close()
            wait_until(lambda: not telegram.pending)
    assert events(a) == ["The backup failed"]
    assert "Another amem process" in reports[0]


def test_a_stop_in_the_middle_of_a_batch_acknowledges_just_what_is_done(a, telegram):
    opened, release = [], threading.Event()

    def stuck_the_second_time():
        opened.append(True)
        if len(opened) == 2:
            release.wait(30)
            raise StorageError("busy", "", "")
        return a.open()

    updates = [telegram.write(text) for text in ("The backup failed", "Lunch is at noon", "Renew the domain")]
    with listening(a, stuck_the_second_time):
        wait_until(lambda: len(opened) == 2)
    release.set()
    assert telegram.pending == updates[1:]
    settle(a, telegram)
    assert events(a) == ["The backup failed", "Lunch is at noon", "Renew the domain"]


def test_ids_that_start_anew_are_not_passed_over(a, telegram):
    telegram.write("/help")
    with listening(a):
        wait_until(lambda: not telegram.pending)
        telegram.next_update = 3
        telegram.write("The backup failed")
        wait_until(lambda: not telegram.pending)
    assert events(a) == ["The backup failed"]


def test_changed_settings_take_effect_without_a_restart(a, memory, telegram):
    memory.config.set("delivery.channels", [])
    with telegram_server("777:another") as other, listening(a) as reports:
        time.sleep(0.2)
        assert not telegram.calls
        telegram.configure(memory)
        telegram.write("The backup failed")
        wait_until(lambda: not telegram.pending)
        config = (a.home / "config.toml").read_text()
        (a.home / "config.toml").write_text("[broken")
        wait_until(lambda: "not valid TOML" in str(reports))
        (a.home / "config.toml").write_text(config)
        other.configure(memory)
        other.write("Lunch is at noon")  # with the same ids as the first bot's
        wait_until(lambda: not other.pending)
    assert events(a) == ["The backup failed", "Lunch is at noon"]
    assert [path.name for path in files_holding(a.home, "777:another")] == ["secrets.toml"]


def test_from_pairing_to_an_answer(a, memory):
    with telegram_server() as telegram:

        def press_start(prompt):
            telegram.write(f"/start {re.search('start=([0-9a-f]+)', prompt)[1]}")

        memory.delivery.connect("telegram", url=telegram.url, token=TOKEN, prompt=press_start)
        memory.attention.pin("amem.ask")
        asked = memory.decisions.ask("Which store?", ["SQLite", "Postgres"], for_person=True)
        with listening(a):
            telegram.tap(telegram.sent[1], "Postgres")
            wait_until(lambda: not telegram.pending)
    assert memory.decisions.get(asked.id).choice == "Postgres"
    assert events(a) == [f"The question {asked.id} waits for you"]


def test_a_reply_waits_out_a_flood_limit(a, telegram):
    telegram.faults["sendMessage"] = [failure(429, "Too Many Requests: retry after 1", retry_after=1)]
    telegram.write("The disk is full")
    with listening(a) as reports:
        wait_until(telegram.replies)
    assert not reports


def test_a_dangerous_answer_takes_a_tap_on_another_message(a, memory, telegram):
    asked = memory.decisions.ask("Drop the production table?", ["Drop it", "Keep it"], irreversible=True)
    sent = deliver(a, telegram, "M-1", question=asked.id, options=tuple(asked.options))
    for _ in range(2):
        telegram.tap(sent, "Drop it")
    settle(a, telegram)
    first, second = telegram.replies()
    assert "it cannot be undone" in first["text"] and "Your answer: Drop it" in first["text"]
    telegram.tap(first, "Cancel")
    settle(a, telegram)
    assert (memory.decisions.get(asked.id).status, labels(first)) == ("asked", [])
    telegram.tap(second, "Confirm answer")
    assert settle(a, telegram) == []
    assert memory.decisions.get(asked.id).choice == "Drop it"
