import http.client
import json
import subprocess
import sys
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor

import pytest

from scripts import generate
from tests.support.websites import website
from tests.support.world import only_in_long_run, wait_until

EVENT = {"source": "ci", "summary": "Mail about lunch"}


@pytest.fixture
def web(a):
    with website(a) as client:
        yield client


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def code(response):
    return response.status_code, response.json()["error"]["code"]


def test_an_event_is_answered_as_push_does_and_takes_feedback(a, b, web):
    routed = web.post("/v1/events", json={**EVENT, "topic": "mail", "urgency": "high", "key": "k"}).json()
    pushed = b.json("push", EVENT["summary"], "--source", "ci", "--topic", "mail", "--urgency", "high")
    assert {**routed, "id": ""} == {**pushed, "id": ""}
    assert web.post("/v1/feedback", json={"id": routed["id"], "signal": "acted"}).json()["topic"] == "mail"
    assert a.json("why", routed["id"])["feedback"] == ["acted"]


def test_of_many_at_once_none_is_lost_and_a_key_counts_once(memory, web):
    def push(number):
        return web.post("/v1/events", json={**EVENT, "summary": f"Mail {number}", "key": str(number // 2)}).json()

    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(push, range(80)))
    assert len({memory.routing.why(each["id"]).summary for each in answers}) == 80
    assert sum(each["stage"] == 1 for each in answers) == 40


def test_the_process_for_a_crowd_may_die_and_ends_when_the_crowd_has_gone(a, web):
    intake, started = web.site.intake, []
    start = intake._start_process
    intake._start_process = lambda: started.append(start()) or started[-1]

    def crowd():
        jobs = [({"summary": summary}, Future()) for summary in ("Mail 1", "Mail 2", "Mail 3", " ")]
        intake._route(jobs)
        return [answer.exception().code if answer.exception() else answer.result().stage for _, answer in jobs]

    assert crowd() == [5, 5, 5, "empty_text"]
    started[0]._process.kill()
    assert crowd() == ["interrupted"] * 4
    assert crowd() == [1, 1, 1, "empty_text"]
    assert web.post("/v1/events", json=EVENT).status_code == 200
    assert wait_until(lambda: started[1]._process.poll() == 0)


def test_each_route_needs_the_persons_token_but_pushing(a, web):
    pusher = bearer((a.home / "serve-push.token").read_text().strip())
    assert web.post("/v1/events", json=EVENT, headers=pusher).status_code == 200
    paths = json.loads((generate.ROOT / "contracts/openapi.json").read_text())["paths"]
    for path, method in [(each, verb) for each in paths.keys() - {"/v1/login"} for verb in paths[each]]:
        url = path.replace("{", "").replace("}", "")
        assert web.request(method, url, json={}, headers=bearer("x" * 43)).status_code == 401, path
        if path not in ("/v1/events", "/v1/webhooks"):
            assert code(web.request(method, url, json={}, headers=pusher)) == (403, "forbidden"), path


@pytest.mark.parametrize("header", [b"", b"Bearer", b"Bearer \xff\xfe", b"Basic abc"])
def test_an_odd_authorization_is_refused(web, header):
    assert code(web.post("/v1/events", json=EVENT, headers={"Authorization": header})) == (401, "unauthorized")


def test_an_emptied_token_file_lets_nobody_in(a, web):
    assert (a.home / "serve.token").stat().st_mode & 0o077 == 0
    (a.home / "serve.token").write_text("\n")
    for header in (f"Bearer {web.token}", "Bearer", ""):
        assert web.post("/v1/events", json=EVENT, headers={"Authorization": header}).status_code == 401
    assert web.post("/v1/login", json={"code": web.site.tokens.new_code()}).status_code == 401


def test_a_login_code_works_once_and_not_for_long(web, monkeypatch):
    fresh = web.site.tokens.new_code()
    assert web.post("/v1/login", json={"code": fresh}).json() == {"token": web.token}
    with monkeypatch.context() as patch:
        patch.setattr(
            "amem.server.web.tokens.time", type("Earlier", (), {"time": staticmethod(lambda: time.time() - 200)})
        )
        old = web.site.tokens.new_code()
    for refused in (fresh, old, "9" + fresh, "", "é.é"):
        assert web.post("/v1/login", json={"code": refused}).status_code == 401


@pytest.mark.parametrize(
    ("headers", "refusal"),
    [({"Host": "example.com"}, "bad_host"), ({"Host": "127.0.0.1.example.com"}, "bad_host"),
     ({"Origin": "http://example.com"}, "bad_origin"), ({"Origin": "null"}, "bad_origin"),
     ({"Origin": "http://127.0.0.1:1"}, "bad_origin")],
)  # fmt: skip
def test_other_hosts_and_origins_are_refused(web, headers, refusal):
    assert code(web.post("/v1/events", json=EVENT, headers=headers)) == (403, refusal)
    assert code(web.get("/", headers=headers)) == (403, refusal)
    assert web.post("/v1/events", json=EVENT, headers={"Origin": web.url}).status_code == 200


def test_every_answer_has_a_strict_policy(web):
    for path in ("/", "/nowhere", "/static/%2e%2e/app.py", "/static/%00", "/openapi.json"):
        response = web.get(path)
        assert response.status_code == (200 if path in ("/", "/openapi.json") else 404)
        assert "default-src 'none'" in response.headers["content-security-policy"]
        assert "unsafe" not in response.headers["content-security-policy"]


def test_too_large_is_refused_before_the_body_has_come(web):
    for headers, start in (
        ({"Content-Length": 2**20 + 1}, b""),
        ({"Transfer-Encoding": "chunked"}, b"200000\r\n" + b" " * (2**20 + 1)),
    ):
        connection = http.client.HTTPConnection(web.url.removeprefix("http://"), timeout=20)
        connection.putrequest("POST", "/v1/events")
        for name, value in {**headers, **bearer(web.token)}.items():
            connection.putheader(name, value)
        connection.endheaders(start)
        assert connection.getresponse().status == 413
        connection.close()


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"\xff", b"[" * 100_000, b'{"source": "s"}', b'{"source": "s", "summary": " "}',
     b'{"source": "s", "summary": 1e999}', b'{"source": "s", "summary": "x", "urgency": "\\ud800"}',
     b'{"source": "s", "summary": "%s"}' % (b"x" * 70_000), b'{"source": "s", "summary": %s}' % (b"9" * 9000)],
    ids=range(11),
)  # fmt: skip
def test_bad_input_is_400_or_422(web, body):
    response = web.post("/v1/events", content=body, headers={"Content-Type": "application/json"})
    assert response.status_code in (400, 422) and response.json()["error"]["hint"]


def test_a_home_that_cannot_be_used_is_503_and_the_next_event_works(a, web):
    web.post("/v1/events", json=EVENT)
    kept = (a.home / "formats.json").read_bytes()
    (a.home / "formats.json").write_text("{")
    assert web.post("/v1/events", json=EVENT).status_code in (409, 503)
    (a.home / "formats.json").write_bytes(kept)
    assert web.post("/v1/events", json=EVENT).status_code == 200


def test_waiting_for_changes_ends_with_a_row(a, web):
    stamp = web.get("/v1/changes").json()["stamp"]
    assert web.get("/v1/changes", params={"since": stamp, "wait": 0}).json()["stamp"] == stamp
    writer = threading.Timer(0.1, a.add, ["Use WAL"])
    writer.start()
    assert web.get("/v1/changes", params={"since": stamp}).json()["stamp"] != stamp
    writer.join()


@only_in_long_run
def test_schemathesis_finds_no_fault(a, web, tmp_path):
    a.add("Use WAL")
    checks = (
        "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance,ignored_auth"
    )
    options = {
        "--url": web.url, "--header": f"Authorization: Bearer {web.token}", "--checks": checks, "--seed": "1",
        "--phases": "coverage,fuzzing", "--max-examples": "25",
        "--generation-database": "none", "--suppress-health-check": "all",
    }  # fmt: skip
    command = [sys.executable, "-m", "schemathesis.cli", "run", generate.ROOT / "contracts/openapi.json"]
    done = subprocess.run(
        [*command, *(word for pair in options.items() for word in pair)], capture_output=True, text=True
    )
    assert done.returncode == 0 and "passed" in done.stdout, done.stdout[-6000:] + done.stderr


def test_a_token_file_that_cannot_be_read_is_503_and_one_that_cannot_be_sent_is_replaced(a, web):
    path = a.home / "serve-push.token"
    path.unlink()
    path.mkdir()
    assert code(web.post("/v1/events", json={"source": "ci", "summary": "Hello"})) == (503, "storage")
    path.rmdir()
    path.write_text("# for the scripts\nabcdefghijklmnopqrstuvwxyz\n")
    web.site.tokens.ensure()
    headers = bearer(path.read_text().strip())
    assert web.post("/v1/events", json={"source": "ci", "summary": "Hello"}, headers=headers).status_code == 200
