import base64
import errno
import hmac
import json
import os
import sys
import time
from email.utils import formatdate
from unittest.mock import Mock

import pytest

from amem.attention.delivery import outbox, sender, standard_webhooks
from amem.attention.delivery.channels import desktop
from amem.base import files, jobs
from amem.base.home import Home
from amem.base.settings import is_web_url
from amem.base.times import DAY
from amem.errors import AmemError
from amem.storage.log import segments
from tests.support.receivers import receiver
from tests.support.world import files_holding, wait_until


@pytest.fixture
def alarms(a, hook):
    with a.open() as memory:
        memory.attention.pin("alarm")
    return hook


@pytest.fixture
def workers(monkeypatch):
    """The workers that would have been started."""
    started = []
    monkeypatch.setattr(jobs, "start", lambda home, env, job: started.append(job))
    return started


def alarm(memory, summary="The disk is full", **fields):
    return memory.routing.push(summary, topic="alarm", **fields)


def test_push_delivers_a_signed_webhook_with_no_server(a, alarms):
    routed = a.json("push", "Đ → 日本語 is down", "--topic", "alarm", "--detail", "Since noon")
    headers, body = alarms.seen[-1]
    [message] = alarms.taken
    assert message == {
        "event_id": routed["id"], "topic": "alarm", "summary": "Đ → 日本語 is down", "plan": "Since noon",
        "level": "desktop", "sent_at": message["sent_at"],
    }  # fmt: skip
    signed = f"{routed['id']}.{headers['webhook-timestamp']}.".encode() + body
    proof = hmac.digest(base64.b64decode(alarms.secret.removeprefix("whsec_")), signed, "sha256")
    assert (headers["webhook-id"], headers["webhook-signature"]) == (
        routed["id"],
        f"v1,{base64.b64encode(proof).decode()}",
    )
    assert a.json("status")["delivery"] == {"channels": ["webhook"], "waiting": 0, "outbox": []}
    assert not (a.home / "undelivered").exists()


def test_the_published_signature():
    key = standard_webhooks.key_of("whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw")
    signature = standard_webhooks.sign(key, "msg_p5jXN8AQM9LWM0D4loKWxJek", "1614265330", b'{"test": 2432232314}')
    assert signature == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="


def test_ten_all_clears_and_one_question_make_one_delivery(memory, hook):
    for number in range(10):
        memory.routing.push("All clear", topic=f"check.{number}")
    asked = memory.decisions.ask("Drop the old table?", ["yes", "no"], recommend="no", for_person=True)
    [message] = hook.taken
    assert (message["summary"], message["level"]) == ("Drop the old table?", "vibrate")
    assert "- no (recommended)" in message["plan"] and asked.id in message["plan"]


def test_a_worker_retries_under_one_id_until_it_lands(a, alarms):
    alarms.status = 503
    routed = a.json("push", "The disk is full", "--topic", "alarm")
    assert "1 message not delivered yet (webhook: the receiver answered 503)" in a.run("status").stdout
    alarms.status = 200
    wait_until(lambda: not (a.home / "undelivered").exists())
    assert [message["event_id"] for message in alarms.taken] == [routed["id"]]
    assert {headers["webhook-id"] for headers, _ in alarms.seen[1:]} == {routed["id"]}


def test_the_backoff_doubles_to_five_minutes_and_obeys_the_receiver(a, memory, alarms, workers):
    alarms.status, waits = 500, []
    alarm(memory)
    for _ in range(10):
        [(_, _, wait, _)] = json.loads((a.home / "outbox-attempts.json").read_text()).values()
        waits.append(wait)
        memory.delivery.retry()
    assert waits == [1, 2, 4, 8, 16, 32, 64, 128, 256, 300]
    alarms.retry_after = "900"
    memory.delivery.retry()
    assert [each[2] for each in json.loads((a.home / "outbox-attempts.json").read_text()).values()] == [900]
    assert set(workers) == {"deliver"}


def test_an_interrupt_outlives_its_sender_its_caches_and_the_sweep(a, alarms, workers):
    with a.open() as memory:  # as if it had died right after the row was written
        routed = alarm(memory.without_upkeep())
    a.skew = 90 * DAY
    (a.home / "outbox-attempts.json").write_text('{"junk": 1}')
    with a.open() as memory:
        memory.upkeep.sweep()
        assert [each.id for each in memory.upkeep.reindex().delivery.outbox] == [routed.id]
    a.hook()
    wait_until(lambda: not (a.home / "undelivered").exists())
    with a.open() as memory:
        assert memory.upkeep.sweep().rows == 1
        assert memory.upkeep.reindex().delivery.waiting == 0
        assert memory.upkeep.sweep().rows == 1
    assert len(alarms.taken) == 1


def test_a_redirect_is_no_landing_and_one_that_fails_holds_up_no_other(memory, alarms, workers):
    alarms.status = 302
    first = alarm(memory)
    alarms.status, alarms.retry_after = 200, ""
    second = alarm(memory, "The queue is stuck")
    assert memory.delivery.status().waiting == 2  # behind another, it is left to the worker
    memory.delivery.retry()
    assert [message["event_id"] for message in alarms.taken] == [second.id, first.id]


def test_what_has_become_pointless_is_not_sent(a, memory, hook, workers):
    hook.status = 503
    asked = memory.decisions.ask("Ship it?", ["yes", "no"], for_person=True)
    memory.delivery.send("Back to work?", topic="nudge", lasts=30)
    memory.decisions.answer(asked.id, "yes")
    hook.status, a.skew = 200, 60
    assert memory.delivery.retry().waiting == 0
    assert hook.taken == []


def test_dropping(a, memory, alarms, workers):
    alarms.status = 503
    first, _ = alarm(memory), alarm(memory, "The queue is stuck")
    assert a.error("outbox", "drop", "E-", code=1)["code"] == "ambiguous_id"
    assert a.error("outbox", "drop", "--all", env={"CLAUDECODE": "1"})["code"] == "person_required"
    assert memory.delivery.drop(first.id[:8]).waiting == 1
    assert memory.delivery.drop().waiting == 0
    assert len(memory.attention.digest().topics[0].events) == 2


def test_nothing_is_queued_without_a_channel_or_from_another_machine(a, memory):
    memory.attention.pin("alarm")
    alarm(memory)
    a.plant("delivery.message", {"topic": "t", "summary": "Ring ring", "plan": "", "level": "ring"})
    assert memory.delivery.send("Hello", topic="t") is None
    assert memory.delivery.status().waiting == 0


@pytest.mark.parametrize(
    ("scene", "urgency", "level"),
    [("idle", None, "desktop"), ("deep_work", "high", "vibrate"), ("meeting", "high", "silent"),
     ("commuting", None, "vibrate"), ("sleeping", None, "ring")],
)  # fmt: skip
def test_the_level_follows_the_scene(memory, alarms, scene, urgency, level):
    memory.attention.set_scene(scene)
    alarm(memory, urgency=urgency)
    assert alarms.taken[0]["level"] == level


def test_the_weakest_capable_channel_is_first_and_the_rest_follow():
    every = ["telegram", "webhook", "desktop", "terminal"]
    assert sender.channel_order(every, "terminal") == ["terminal", "desktop", "webhook", "telegram"]
    assert sender.channel_order(every, "desktop") == ["desktop", "webhook", "telegram", "terminal"]
    assert sender.channel_order(every, "ring") == ["webhook", "telegram", "desktop", "terminal"]


@pytest.mark.skipif(sys.platform != "linux", reason="it stands in for notify-send")
def test_the_desktop_gets_text_as_text_and_is_fallen_back_from_and_to(a, alarms, tmp_path):
    calls, program = tmp_path / "calls", tmp_path / "bin/notify-send"
    program.parent.mkdir()
    program.write_text(f"#!/bin/sh\nprintf '%s\\n' \"$@\" > {calls}\n")
    program.chmod(0o755)
    with a.open(env={**a.env, "PATH": f"{program.parent}{os.pathsep}{a.env['PATH']}"}) as memory:
        memory.delivery.connect("desktop")
        alarm(memory, "-u <b>$(id)</b> \\n \x1b[2J")
        assert calls.read_text().splitlines()[1:] == ["--", "amem: alarm", "-u &lt;b&gt;$(id)&lt;/b&gt; \\\\n �[2J"]
        alarms.status = 500
        alarm(memory, "The queue is stuck", urgency="high")
        assert "The queue is stuck" in calls.read_text()
        alarms.status = 200
        program.write_text("#!/bin/sh\nexit 1\n")
        alarm(memory, "The site is down")
    assert [message["summary"] for message in alarms.taken] == ["The site is down"]


def test_no_script_holds_the_text():
    text = '" & do shell script "x'
    assert desktop.command("darwin", text, text) == [*desktop.command("darwin", "", "")[:-3], "--", text, text]
    assert desktop.command("win32", text, text) == desktop.command("win32", "", "")


@pytest.mark.skipif(sys.platform == "win32", reason="it needs a pseudo-terminal")
def test_the_terminal_in_which_it_was_connected_is_written_to(a, memory, workers):
    import pty
    import subprocess

    assert a.error("connect", "terminal")["code"] == "channel_failed"
    ours, theirs = pty.openpty()
    subprocess.run([sys.executable, "-m", "amem", "connect", "terminal"], env=a.env, stderr=theirs, check=True)
    memory.attention.pin("alarm")
    routed = alarm(memory, "Disk \x1b]0;full\x07")
    shown = b""
    while routed.id.encode() not in shown:
        shown += os.read(ours, 4096)
    assert b"amem can reach you" in shown and b"\x1b" not in shown
    os.close(ours), os.close(theirs)
    alarm(memory, "The queue is stuck")
    assert "no terminal" in memory.delivery.status().outbox[0].error


def test_a_failed_test_changes_nothing_but_hands_over_a_new_secret(a, memory):
    with receiver() as picky:
        picky.status = 401
        hint = a.error("connect", "webhook", "--url", picky.url)["hint"]
        assert memory.delivery.status().channels == []
        picky.status = 200
        assert memory.delivery.connect("webhook", url=picky.url).secret is None
        assert hint.rpartition(" ")[2] in (a.home / "secrets.toml").read_text()
        with receiver() as other:
            other.status = 404
            with pytest.raises(AmemError, match="answered 404"):
                memory.delivery.connect("webhook", url=other.url)
        memory.delivery.send("Still here", topic="t")
        assert len(picky.taken) == 1


@pytest.mark.parametrize(
    "arguments",
    [["webhook"], ["webhook", "--url", "file:///etc/passwd"], ["desktop", "--url", "http://127.0.0.1"], ["telegram"],
     ["webhook", "--url", "http://127.0.0.1", "--secret", "not base64!"]],
)  # fmt: skip
def test_connect_refuses_what_cannot_work(a, arguments):
    assert a.error("connect", *arguments)["code"] == "invalid_input"


def test_secrets_are_kept_apart_hidden_and_the_persons_to_change(a, hook):
    assert [path.name for path in files_holding(a.home, hook.secret)] == ["secrets.toml"]
    assert (a.home / "secrets.toml").stat().st_mode & 0o077 == 0
    listed = a.run("config").stdout
    assert hook.secret not in listed and hook.url not in listed and 'webhook.url = "(hidden)"' in listed
    for command in (
        ["config", "set", "webhook.url", hook.url],
        ["config", "unset", "delivery.channels"],
        ["connect", "desktop"],
    ):
        assert a.error(*command, env={"CLAUDECODE": "1"})["code"] == "person_required"
    a.run("config", "set", "telegram.token", "-", stdin="123:abc\n")
    assert '"123:abc"' in (a.home / "secrets.toml").read_text()


def test_the_sent_digest_has_what_was_held_back_once_and_uses_up_nothing(a, memory, alarms):
    assert memory.routing.send_digest() is None
    alarm(memory)
    held = memory.routing.push("Lunch is at the zebra crossing", topic="mail")
    assert memory.routing.send_digest() and memory.routing.send_digest() is None
    digest = alarms.taken[-1]
    assert (digest["summary"], digest["plan"]) == (
        "Digest: 1 event",
        f"mail: Lunch is at the zebra crossing ({held.id})",
    )
    assert len(memory.attention.digest(peek=True).topics) == 2
    memory.upkeep.purge(held.id, confirmed=True)
    assert files_holding(a.home, "zebra") == []


def test_events_and_deliveries_leave_every_prebuilt_brief_current(a, alarms):
    a.add("Use WAL mode")
    with a.open(a.user_home) as elsewhere:
        alarm(elsewhere)
        assert elsewhere.routing.push("The build of main failed", topic="ci").route == "dispatch"
    built = {path: path.stat().st_mtime_ns for path in a.home.glob("briefs/*/*.json")}
    assert "Use WAL mode" in a.session_brief()
    assert built == {path: path.stat().st_mtime_ns for path in a.home.glob("briefs/*/*.json")}


def test_a_batch_routes_as_single_pushes_do(a, b):
    events = [{"summary": f"Build {n % 7} failed", "topic": "ci", "detail": "x" * 60_000 * (n % 2)} for n in range(60)]
    events[3:3] = [
        {"summary": " "},
        {"summary": "Mail about lunch", "key": "k"},
        {"summary": "Other words", "key": "k"},
    ]
    with a.open() as batched, b.open() as single:
        results = batched.routing.push_all(events[:30]) + batched.routing.push_all(events[30:])
        assert results.pop(3).code == "empty_text"
        singly = [single.routing.push(**event) for event in events if event["summary"].strip()]
        assert [(each.route, each.stage) for each in results] == [(each.route, each.stage) for each in singly]
        assert len(list(a.home.glob("local/activity/*.jsonl"))) > 1
        assert batched.upkeep.doctor().ok


def test_a_hung_receiver_holds_up_one_command_briefly_and_no_other(a, memory, alarms, workers, monkeypatch):
    monkeypatch.setattr(sender, "_HURRIED_TIMEOUT", 1)
    monkeypatch.setattr(sender, "_INLINE_SECONDS", 0.9)
    alarms.hangs = True
    alarm(memory)
    assert memory.delivery.status().outbox[0].error == "webhook: no answer in 1 s"
    memory.delivery.drop()
    asked_before = len(alarms.seen)
    memory.decisions.ask("Ship it?", ["yes", "no"], for_person=True)
    assert (len(alarms.seen), workers) == (asked_before, ["deliver"] * 2)
    alarms.hangs = False
    memory.delivery.sender.until_empty()
    alarm(memory, "The queue is stuck")
    assert alarms.taken[-1]["summary"] == "The queue is stuck"


def test_a_sender_that_is_interrupted_leaves_a_worker(memory, alarms, workers, monkeypatch):
    monkeypatch.setattr(sender, "send", Mock(side_effect=KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        alarm(memory)
    assert workers == ["deliver"]


def test_a_push_beside_one_that_only_counts_the_outbox_gets_a_worker(a, memory, alarms, workers, monkeypatch):
    alarms.status, ids = 503, outbox.ids
    alarm(memory)
    workers.clear()

    def while_another_pushes(db):
        monkeypatch.setattr(outbox, "ids", ids)
        jobs.request(Home(str(a.home)), a.env, "deliver")
        return ids(db)

    monkeypatch.setattr(outbox, "ids", while_another_pushes)
    alarm(memory, "The queue is stuck")
    assert workers == ["deliver"]


def passing_time(machine, each_pause):
    """A worker's pause that takes no time. It ends the worker when `each_pause` returns true."""

    def pause(seconds):
        machine.skew += seconds
        return each_pause()

    return pause


@pytest.mark.parametrize(("status", "requests"), [(200, 1), (503, 6)])
def test_a_full_disk_brings_no_repeats_and_keeps_the_backoff(a, alarms, monkeypatch, status, requests):
    with a.open() as memory, monkeypatch.context() as patch:
        alarm(memory.without_upkeep())
        alarms.status, before = status, len(alarms.seen)
        for module, name in ((files, "replace"), (segments, "append_to_folder")):
            patch.setattr(module, name, Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
        memory.delivery.sender.until_empty(passing_time(a, lambda: a.skew > 45))
        assert len(alarms.seen) - before == requests
        patch.undo()
        alarms.status = 200
        memory.delivery.sender.until_empty(passing_time(a, lambda: False))
        assert (memory.delivery.status().waiting, len(alarms.taken)) == (0, 1)


def test_a_worker_outlasts_a_slip_in_the_settings(a, alarms):
    config = a.home / "config.toml"
    with a.open() as memory:
        alarm(memory.without_upkeep())
        mended = config.read_text() + "timeout = 'soon'\n"
        config.write_text("[delivery")
        memory.delivery.sender.until_empty(passing_time(a, lambda: not config.write_text(mended)))
    assert len(alarms.taken) == 1


@pytest.mark.parametrize("relief", ["drop", "another worker"])
def test_a_worker_that_sleeps_ends_when_it_is_not_needed(a, memory, alarms, workers, relief):
    alarms.status, alarms.retry_after = 429, formatdate(time.time() + 900, usegmt=True)
    alarm(memory)

    def relieve():
        memory.delivery.drop() if relief == "drop" else memory.delivery.sender.until_empty(lambda _: True)

    with a.open() as sleeper:
        sleeper.delivery.sender.until_empty(passing_time(a, relieve))
    assert (a.skew, len(alarms.seen)) == (1, 2)


def test_whatever_a_channel_raises_the_next_is_tried(a, memory, alarms, workers, monkeypatch):
    memory.config.set("delivery.channels", "desktop,webhook")
    monkeypatch.setattr(desktop, "send", Mock(side_effect=RuntimeError("hunter2")))
    alarm(memory)
    assert len(alarms.taken) == 1
    (a.home / "secrets.toml").unlink()
    (a.home / "secrets.toml").mkdir()
    alarm(memory, "The queue is stuck")
    error = memory.delivery.status().outbox[0].error
    assert "RuntimeError" in error and "secrets.toml" in error and "hunter2" not in error


def test_an_address_is_taken_as_a_browser_shows_it_and_empty_input_changes_nothing(a, memory, hook):
    memory.delivery.connect("webhook", url=f"{hook.url}/é?to=日本")
    saved = (a.home / "secrets.toml").read_text()
    for wrong in ({"secret": ""}, {"url": f"{hook.url.rpartition(':')[0]}:port/"}):
        with pytest.raises(AmemError, match=r"is empty|must be"):
            memory.delivery.connect("webhook", **wrong)
    assert a.run("config", "set", "webhook.secret", "-", stdin="", code=1)
    assert (a.home / "secrets.toml").read_text() == saved
    assert not is_web_url("http://example.com:99999/")


def test_a_secret_put_in_the_config_by_hand_is_not_cached_and_can_be_unset(a, memory):
    memory.prepare()
    (a.home / "config.toml").write_text('[telegram]\ntoken = "123:zebra"\n')
    memory.config.set("brief.bytes", 900)
    assert [path.name for path in files_holding(a.home, "zebra")] == ["config.toml"]
    assert memory.config.unset("telegram.token").value == ""
    assert files_holding(a.home, "zebra") == []


@pytest.mark.parametrize(
    ("text", "said"),
    [("[telegram]\n123 zebra = 1", "not valid TOML"), ('telegram.token = "1 zebra"', "must be a bot's token"),
     ('telegram.tokn = "1:zebra"', "Did you mean telegram.token"), ("telegram.chat = 5", "not read from secrets.toml")],
)  # fmt: skip
def test_the_doctor_reads_the_secrets_and_nothing_quotes_them(a, memory, text, said):
    memory.prepare()
    (a.home / "secrets.toml").write_text(text)
    shown = str(memory.upkeep.doctor())
    try:
        memory.config.set("telegram.token", "1:a")
    except AmemError as error:
        shown += str(error)
    assert said in shown and "zebra" not in shown
