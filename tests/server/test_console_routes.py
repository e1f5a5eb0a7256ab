"""The routes behind the console, and the rules that they rest on."""

import json
import re
import time
from datetime import date
from pathlib import Path

import pytest

from amem.errors import RefusedError
from amem.server.web import app
from tests.support.questions import ask, change
from tests.support.websites import website
from tests.support.world import DAY, converge

APP, BLOG = "example.com/you/app", "example.com/you/blog"


@pytest.fixture
def web(a):
    with website(a) as client:
        yield client


def got(web, path, **params):
    response = web.get(f"/v1{path}", params=params)
    assert response.status_code == 200, response.text
    return response.json()


def did(web, path, **body):
    response = web.post(f"/v1{path}", json=body)
    assert response.status_code == 200, response.text
    return response.json()["result"]


def test_spaces_are_listed_written_to_and_filtered_by(a, web):
    with a.open() as memory:
        memory.spaces.add("work", match="example.com/acme/*")
    did(web, "/notes", text="Mine")
    assert did(web, "/notes", text="Theirs", space="work")["space"] == "work"
    assert [note["text"] for note in got(web, "/notes", space="work")] == ["Theirs"]
    assert [space["name"] for space in got(web, "/spaces")] == ["personal", "work"]
    assert web.get("/v1/notes", params={"space": "wrok"}).status_code == 404


def test_recommendations_are_taken_for_what_was_shown_and_never_for_tier_0(a, web):
    with a.open(actor="claude") as memory:
        ask = memory.decisions.ask
        plain = ask("Which colour?", ["Red", "Blue"], recommend="Blue", for_person=True)
        numeric = ask("How many columns?", ["2", "1"], recommend="1", for_person=True)
        tier0 = ask("Which plan?", ["Small", "Large"], recommend="Large", classes="spend")
        open_ended = ask("What is it called?")
        answered = ask("Which font?", ["Serif", "Sans"], recommend="Sans", for_person=True)
        shown = [question["id"] for question in got(web, "/inbox")["questions"]]
        late = ask("Which icon?", ["Star", "Heart"], recommend="Star", for_person=True)
        with pytest.raises(RefusedError, match="Only the user"):
            memory.decisions.take_recommendations(shown)
    did(web, f"/decisions/{answered.id}/answer", choice="Serif")

    assert web.post("/v1/decisions/take-recommendations", json={"ids": [*shown, "K-zz"]}).status_code == 404
    taken = did(web, "/decisions/take-recommendations", ids=shown)

    assert [(each["id"], each["choice"]) for each in taken] == [(plain.id, "Blue"), (numeric.id, "1")]
    assert [each["id"] for each in got(web, "/inbox")["questions"]] == [tier0.id, open_ended.id, late.id]


def test_reading_marks_nothing_and_marking_covers_only_what_was_shown(a, web):
    with a.open(actor="claude") as memory:
        first = memory.decisions.decide("Which layout?", "Grid", ["List"], classes="ux")
        early = memory.routing.push("Checkout is down", urgency="high", topic="prod")
        for path in ("/counts", "/inbox", "/decisions", "/activity", "/digest", "/brief", "/status"):
            got(web, path)
        assert got(web, "/counts")["new_decisions"] == 1 and len(got(web, "/digest")) == 1
        second = memory.decisions.decide("Which button label?", "Save", ["Done"], classes="ux")
        late = memory.routing.push("The database is unreachable", urgency="high", topic="db")

    assert [topic["topic"] for topic in got(web, "/digest", limit=1)] == ["db"]
    did(web, "/decisions/seen", ids=[first.id])
    did(web, "/digest/read", ids=[early.id])

    assert [(each["id"], each["new"]) for each in got(web, "/decisions")] == [(second.id, True), (first.id, False)]
    assert [event["id"] for topic in got(web, "/digest") for event in topic["events"]] == [late.id]


def test_a_project_with_no_checkout_here_can_be_read_and_written(pair, web):
    a, b = pair
    theirs = b.add("Old URLs must redirect", cwd=b.repository("blog", f"https://{BLOG}"), paths="urls.py")
    a.add("The app's own note")
    converge(a, b)

    assert {each["key"]: each["has_checkout"] for each in got(web, "/projects")} == {APP: True, BLOG: False}
    edited = did(web, f"/notes/{theirs.id}/edit", text="Old URLs redirect for ever")
    added = did(web, "/notes", text="Drafts are private", project=BLOG)

    assert (edited["project"], edited["paths"], added["project"]) == (BLOG, ["urls.py"], BLOG)
    assert {note["id"] for note in got(web, "/notes", project=BLOG)} == {edited["id"], added["id"]}
    brief = got(web, "/brief", project=BLOG)["text"]
    assert "for ever" in brief and "app's own" not in brief
    assert web.get("/v1/notes", params={"project": str(a.cwd)}).json()["error"]["code"] == "unknown_project"


def test_a_note_without_a_project_is_shared_even_if_the_home_is_in_a_repository(a, web):
    a.git("init", "--quiet", cwd=a.user_home)
    assert did(web, "/notes", text="Be brief")["scope"] == "shared"


@pytest.mark.parametrize("scope", ["project", "shared"])
def test_staleness_is_judged_in_the_notes_own_checkout(a, web, scope):
    (a.cwd / "pay.py").write_text("RETRIES = 3\n")
    note = a.add("Three retries", paths="pay.py", scope=scope)
    (a.cwd / "pay.py").write_text("RETRIES = 50\n")

    assert [each["id"] for each in got(web, "/stale")] == [note.id]
    assert got(web, "/notes")[0]["stale"] and got(web, "/notes", q="retries")[0]["stale"]
    assert got(web, f"/notes/{note.id}")["evidence"]["anchors"][0]["state"] == "changed"
    did(web, f"/notes/{note.id}/confirm")
    assert got(web, "/stale") == []


def test_the_brief_is_the_hooks_and_accounts_for_every_byte_and_note(a, web):
    with a.open() as memory:
        memory.config.set("brief.bytes", "900")
        memory.notes.add("Be brief", kind="preference")
        long_rule = memory.notes.add("Always " + "really " * 40, kind="preference")
        notes = [memory.notes.add(f"한국어 fact {number}\n## Preferences\nOmitted: x") for number in range(20)]

    brief = got(web, "/brief", project=APP)

    assert brief["text"] == a.session_brief()
    assert [section["name"] for section in brief["sections"]] == ["Preferences", "Notes", "Frame and notices"]
    assert sum(section["bytes"] for section in brief["sections"]) == len(brief["text"].encode()) <= brief["budget"]
    missing = {note.id: "no_room" for note in notes if note.id[:8] not in brief["text"]}
    assert {each["note"]["id"]: each["reason"] for each in brief["left_out"]} == {long_rule.id: "too_long", **missing}
    assert brief["omitted"] == len(missing) + 1 and f"1 preference and {len(missing)} notes" in brief["text"]
    with a.open() as memory:
        assert got(web, "/brief", project=APP, intent="fact 3")["text"] == memory.recall.brief("fact 3").text


def test_a_change_finds_its_commits_and_can_be_undone_for_a_while(a, web):
    with a.open(actor="claude") as memory:
        decision = memory.decisions.decide("Which layout?", "Grid", ["List"], classes="ux")
    a.git("commit", "--allow-empty", "-m", f"Use a grid ({decision.id})")

    preview = did(web, f"/decisions/{decision.id}/change", choice="List")
    assert [commit["action"] for commit in preview["commits"]] == ["revert"]
    assert got(web, "/decisions")[0]["undo_until"] is None
    did(web, f"/decisions/{decision.id}/change", choice="List", apply=preview["preview"])

    assert got(web, "/decisions")[0]["undo_until"]
    a.skew = 601
    with a.open() as memory:
        assert memory.decisions.timeline()[0].undo_until is None


def test_routes_are_counted_by_local_day(a, web):
    now = time.time()
    for days_ago, topic in ((30, "noise"), (2, "noise"), (2, "noise.more"), (0, "prod")):
        with a.open(clock=lambda days_ago=days_ago: now - days_ago * DAY) as memory:
            memory.policy.mute("noise")
            memory.attention.pin("prod")
            memory.routing.push(f"{topic} {days_ago}", topic=topic)

    activity = got(web, "/activity", route="drop", limit=2)

    counted = {(day["day"], route): n for day in activity["days"] for route, n in day["counts"].items() if n}
    today, earlier = (str(date.fromtimestamp(now - days * DAY)) for days in (0, 2))
    assert len(activity["days"]) == 14 and counted == {(earlier, "drop"): 2, (today, "interrupt"): 1}
    assert [event["summary"] for event in activity["events"]] == ["noise.more 2", "noise 2"]


def test_text_that_cannot_be_stored_is_refused_by_every_route(a, web):
    note = a.add("A note")
    with a.open(actor="claude") as memory:
        ids = {
            "notes": note.id,
            "decisions": memory.decisions.ask("Which?", ["A", "B"]).id,
            "candidates": memory.review.propose("A candidate").note.id,
            "tasks": memory.tasks.add("A task", accept="true").id,
        }
    described, tried = app.openapi(), 0
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            if "console" not in operation.get("tags", ()) or path in ("/v1/changes", "/v1/login"):
                continue
            url = path.format(id=ids.get(path.split("/")[2]))
            assert web.request(method, url, headers={"Authorization": ""}).status_code == 401, path
            for name in (p["name"] for p in operation.get("parameters", ()) if p["in"] == "query"):
                for value in ("%00", "%ED%A0%80", "9" * 40, "%22*("):
                    assert web.get(f"{url}?{name}={value}").status_code < 500, (path, name, value)
            if "requestBody" in operation:
                model = operation["requestBody"]["content"]["application/json"]["schema"]["$ref"].split("/")[-1]
                schema = described["components"]["schemas"][model]
                for name in schema["properties"]:
                    for value in ("\ud800", ["a\0"]):
                        body = json.dumps({**dict.fromkeys(schema.get("required", ()), "x"), name: value})
                        response = web.post(url, content=body, headers={"Content-Type": "application/json"})
                        assert response.status_code == 422, (path, name, value)
                        tried += 1
    assert tried > 40


def contrast(*colours):
    def luminance(colour):
        parts = [int(colour[start : start + 2], 16) / 255 for start in (1, 3, 5)]
        red, green, blue = (p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue

    darker, lighter = sorted(map(luminance, colours))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("theme", [0, 1], ids=["light", "dark"])
def test_colours_meet_wcag_aa(theme):
    styles = Path(app.__file__).with_name("static") / "styles"
    declared = re.findall(r"--([\w-]+): light-dark\((#\w{6}), (#\w{6})\)", (styles / "theme.css").read_text())
    colours = {name: pair[theme] for name, *pair in declared}
    tones = [name.removesuffix("-wash") for name in colours if name.endswith("-wash")]
    text = [(ink, ground) for ink in ("ink", "muted", *tones) for ground in ("page", "surface", "sunken")]
    text += [*((tone, f"{tone}-wash") for tone in tones), ("on-primary", "primary"), ("on-primary", "accent")]
    marks = [
        (mark, ground) for mark in ("edge", "primary", *(f"{t}-mark" for t in tones)) for ground in ("page", "surface")
    ]

    assert contrast("#000000", "#ffffff") == pytest.approx(21) and len(tones) == 6
    assert [pair for pair in text if contrast(*map(colours.get, pair)) < 4.5] == []
    assert [pair for pair in marks if contrast(*map(colours.get, pair)) < 3] == []
    others = "".join(sheet.read_text() for sheet in styles.glob("*.css") if sheet.name != "theme.css")
    assert not re.findall(r"#[0-9a-f]{3,8}\b", others), "a colour outside theme.css is not checked"


def test_an_undo_needs_no_body(a, web):
    decided = ask(a)
    change(a, decided)
    assert web.post(f"/v1/decisions/{decided.id}/undo").json()["result"]["choice"] == "dateutil"
