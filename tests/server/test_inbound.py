"""POST /v1/webhooks: who may send, and what their payloads become."""

import base64
import hmac
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from amem.attention.routing import push
from amem.attention.sources.webhook_payloads import event_of
from amem.base.privacy.screen import Screen
from tests.support.websites import website
from tests.support.world import files_holding

# The vector that Standard Webhooks publishes.
SECRET, NOW, BODY = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", 1614265330, b'{"test": 2432232314}'
VECTOR = {
    "webhook-id": "msg_p5jXN8AQM9LWM0D4loKWxJek",
    "webhook-timestamp": str(NOW),
    "webhook-signature": "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=",
}
KEY = base64.b64decode(SECRET.removeprefix("whsec_"))
COMPOSIOS = "9f2c41d07be34a6c8d15e0a7b3c96f48"
COMMIT = {"sha": "77e0c1f", "message": "Retry the upload", "author": "kim"}


def signed(body=BODY, *, id="msg_1", at=NOW, key=KEY):
    signature = base64.b64encode(hmac.digest(key, f"{id}.{at}.".encode() + body, "sha256")).decode()
    return {"webhook-id": id, "webhook-timestamp": str(at), "webhook-signature": f"v1,{signature}"}


@pytest.fixture
def post(a, memory):
    memory.config.set("inbound.secrets", f"{COMPOSIOS}, {SECRET}")
    with website(a, clock=lambda: NOW) as client:
        del client.headers["Authorization"]
        yield lambda headers, body=BODY: client.post("/v1/webhooks", headers=headers, content=body)


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


def mapped(payload):
    return event_of("msg_1", json.dumps(payload).encode())


def test_the_published_vector_is_taken_and_a_retry_counts_once(post, memory):
    first = post(VECTOR).json()
    why = memory.routing.why(first["id"])
    assert (why.summary, why.topic, why.source) == ("test: 2432232314", "webhook", "webhook")
    again = post(signed(id=VECTOR["webhook-id"], at=NOW + 60)).json()
    assert again["route"] == "drop"
    assert f"same key as {first['id']}" in again["reason"]
    assert "same key" not in post(signed(id="msg_2")).json()["reason"]


def test_any_signature_with_any_secret_within_five_minutes_will_do(post):
    several = f"v1a,AAAA v1,AAAA  {VECTOR['webhook-signature']} junk"
    for headers in (VECTOR | {"webhook-signature": several}, signed(at=NOW - 300), signed(at=NOW + 300)):
        assert post(headers).status_code == 200
    assert post(signed(key=COMPOSIOS.encode(), id="x" * 5000)).status_code == 200


def test_all_else_is_401_and_stores_nothing(a, post):
    bare = VECTOR["webhook-signature"].removeprefix("v1,")
    wrong = [{}, signed(at=NOW - 301), signed(at=NOW + 301), signed(key=b"another"), signed(key=b""), signed(b"{}")]
    wrong += [{name: value for name, value in VECTOR.items() if name != missing} for missing in VECTOR]
    wrong += [VECTOR | {name: junk} for name in VECTOR for junk in ("", "v1,", b"\xff\xb2", "9" * 5000)]
    wrong += [signed(at=at) for at in ("nan", "inf", f"{NOW}.0", f"+{NOW}", NOW * 1000)]
    wrong += [VECTOR | {"webhook-signature": signature} for signature in (bare, f"v2,{bare}")]
    for headers in wrong:
        assert refusal(post(headers)) == (401, "bad_signature"), headers
    assert refusal(post({}, b"not JSON")) == (401, "bad_signature")
    assert not list(a.home.rglob("*.jsonl"))


@pytest.mark.parametrize(
    "secrets", ["", "[broken", "inbound.secrets = ['']", f"inbound.secrets = ['whsec_{'=' * 20}']"]
)
def test_without_a_usable_secret_it_fails_closed(a, post, secrets):
    (a.home / "secrets.toml").write_text(secrets)
    for headers in (VECTOR, signed(key=b"")):
        response = post(headers)
        assert refusal(response) == (401, "bad_signature")
        assert str(a.home) not in response.text


def test_the_persons_token_is_no_signature(a):
    with website(a) as client:
        assert refusal(client.post("/v1/webhooks", json={})) == (401, "bad_signature")


def test_a_signed_body_that_is_no_object_is_400(post):
    for body in (b"", b"[]", b"\xff\xfe{", b"[" * 200_000, b'{"n": ' + b"9" * 5000 + b"}"):
        assert refusal(post(signed(body), body)) == (400, "invalid_input")


def test_an_event_is_stored_with_its_detail_and_without_credentials(a, post, memory):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    data = {"summary": "The API did not start", "log": f"used {token}", "cut": f"{'x ' * 985}{token}"}
    body = json.dumps({"type": "Deploy.Failed", "data": data}).encode()
    why = memory.routing.why(post(signed(body), body).json()["id"])
    assert (why.topic, why.summary) == ("deploy.failed", "Deploy Failed: The API did not start")
    assert "log: used [redacted]" in why.detail
    assert not files_holding(a.home, token[:12])
    assert [path.name for path in files_holding(a.home, SECRET)] == ["secrets.toml"]


@pytest.mark.parametrize(
    "payload",
    [
        {"trigger_name": "github_commit_event", "trigger_id": "t", "connection_id": "c", "payload": COMMIT},
        {"type": "github_commit_event", "log_id": "l", "data": COMMIT | {"trigger_id": "t", "connection_id": "c"}},
        {"type": "composio.trigger.message", "metadata": {"trigger_slug": "GITHUB_COMMIT_EVENT"}, "data": COMMIT},
    ],
    ids=["V1", "V2", "V3"],
)
def test_composios_versions_give_the_same_event(payload):
    event = mapped(payload)
    assert (event.source, event.topic, event.summary) == (
        "composio",
        "github.commit",
        "github commit: Retry the upload",
    )
    assert event.detail == "sha: 77e0c1f\nmessage: Retry the upload\nauthor: kim"


@pytest.mark.parametrize(
    ("metadata", "topic"),
    [
        ({"trigger_slug": "GMAIL_NEW_GMAIL_MESSAGE"}, "gmail.new_gmail_message"),
        ({"trigger_slug": "GOOGLECALENDAR_EVENT_STARTING_SOON_TRIGGER"}, "googlecalendar.event_starting_soon"),
        ({"trigger_slug": "ONE_DRIVE_FILE_ADDED", "toolkit_slug": "one_drive"}, "one_drive.file_added"),
        ({"trigger_slug": 7}, "composio.trigger.message"),
    ],
)
def test_a_triggers_slug_is_its_topic(metadata, topic):
    assert mapped({"type": "composio.trigger.message", "metadata": metadata, "data": {}}).topic == topic


def test_an_expired_account_is_told_without_its_state():
    account = {"id": "ca_1", "toolkit": {"slug": "gmail"}, "status": "EXPIRED", "state": {"val": {"code": "opaque"}}}
    event = mapped({"type": "composio.connected_account.expired", "data": account})
    assert event.topic == "composio.connected_account.expired"
    assert "gmail" in event.summary
    assert "opaque" not in event.detail


def test_another_amems_webhook_keeps_its_words():
    sent = {"event_id": "E-1", "topic": "prod.db", "summary": "Disk full", "plan": "Prune", "sent_at": "2026-01-01"}
    assert mapped(sent | {"level": "ring"})[:5] == ("Disk full", "prod.db", "amem", "Prune", "high")
    assert mapped(sent | {"level": "silent"}).urgency == ""


def test_a_nested_title_is_found_and_only_known_urgencies_pass():
    data = {"name": "octo", "urgency": "HIGH", "issue": {"number": 7, "title": "Crash on start"}}
    event = mapped({"type": "issue.opened", "data": data})
    assert (event.summary, event.urgency) == ("issue opened: Crash on start", "high")
    assert "issue.number: 7" in event.detail
    assert mapped({"urgency": "apocalyptic"}).urgency == ""


def test_senders_that_use_one_id_for_different_topics_stay_apart():
    assert mapped({"type": "a"}).key != mapped({"type": "b"}).key


NAMES = st.sampled_from([
    "type", "data", "metadata", "trigger_slug", "trigger_name", "payload", "log_id", "trigger_id",
    "event_id", "sent_at", "summary", "plan", "topic", "level", "urgency", "title", "", "\ud800",
])  # fmt: skip
TEXTS = st.sampled_from(["composio.trigger.message", "_", " ", "\0\ud800", "語" * 30_000, "a" * 70_000]) | st.text()
VALUES = st.recursive(
    TEXTS | st.none() | st.floats(), lambda inner: st.lists(inner) | st.dictionaries(NAMES, inner), max_leaves=6
)


@given(st.dictionaries(NAMES, VALUES))
def test_any_object_becomes_an_event_within_the_limits(payload):
    event = mapped(payload)
    assert push.event(Screen(), **event._asdict()).key == event.key
    assert len(event.detail.encode()) <= 8003
