"""Preferences and routing rules that hold only in one focus profile."""

import json
import time

import pytest

from amem.errors import AmemError
from amem.knowledge.profiles import editing, sessions
from amem.knowledge.profiles.sessions import FocusSession
from amem.mcp.session import Session
from amem.recall.brief import cache
from tests.support.imports import imported
from tests.support.world import converge, texts

REVIEW = "Critique the migration design and write no code"
PLAIN = "Use plain language"
ENDED = "no longer apply"


def define(memory, name, **fields):
    memory._store.operate(lambda: editing.define(memory._store, {"name": name, **fields}))


def switch(memory, name=None, seconds=float("inf")):
    store = memory._store
    now = store.now() - 0.01
    store.operate(
        lambda: editing.switch(
            store, name and FocusSession(sessions.profile_named(store.db(), name), now, now + seconds)
        )
    )


def rule(memory, text, profile=None, **fields):
    return memory.notes.add(text, kind="preference", scope="shared", profile=profile, **fields)


def said(machine, hook="prompt", **fields):
    answer = machine.hook(hook, **{"session_id": "s", "prompt": "go on", **fields})
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.fixture
def memory(memory):
    define(memory, "Design Review")
    define(memory, "plain")
    return memory


def test_only_a_preference_takes_a_profile_and_only_one_that_exists(memory):
    assert rule(memory, REVIEW, " design  REVIEW").profile == "design review"
    with pytest.raises(AmemError, match="Design Review, plain, everyday") as unknown:
        rule(memory, REVIEW, "desing")
    assert unknown.value.code == "unknown_profile"
    with pytest.raises(AmemError, match="Only a preference"):
        memory.notes.add("A finding", profile="plain")
    with pytest.raises(AmemError, match="--profile ''"):
        memory.notes.edit(rule(memory, PLAIN, "plain").id, kind="finding")


def test_the_profile_is_part_of_equality_and_outlasts_every_change(memory):
    made = [rule(memory, PLAIN, profile) for profile in ("plain", "everyday", None, "PLAIN")]
    assert len({note.id for note in made}) == len(memory.notes.list()) == 3
    assert memory.recall.consolidate() == []
    define(memory, "plain", removed=True)
    assert memory.notes.edit(made[0].id, "Short words").profile == "plain"
    assert memory.notes.move(made[0].id, scope="project").profile == "plain"
    assert memory.notes.add("Shorter words", supersedes=made[0].id).profile == "plain"
    assert (
        memory.review.accept(memory.review.propose("Shortest words", supersedes=made[0].id).note.id).profile == "plain"
    )
    assert memory.notes.edit(made[0].id, profile="").profile is None


def test_the_command_line_sets_shows_and_removes_it(a, memory):
    note = a.json("note", "add", "--kind", "preference", "--profile", "Plain", PLAIN)
    assert "[profile plain]" in a.run("search", "language").stdout
    assert ["profile", "plain"] in [line.split() for line in a.run("show", note["id"]).stdout.splitlines()]
    assert a.json("note", "edit", note["id"], "--profile", "")["profile"] is None


@pytest.mark.parametrize("format", ["jsonl", "markdown"])
def test_an_export_keeps_it_for_a_home_without_the_profile(memory, b, tmp_path, format):
    for profile in ("plain", "design review", None):
        rule(memory, PLAIN, profile)
    memory.exchange.export_path(tmp_path / "out", format=format)
    with b.open() as other:
        assert other.exchange.import_path(tmp_path / "out").errors == []
        for candidate in other.review.list():
            other.review.accept(candidate.id)
        other.exchange.import_path(tmp_path / "out")
        assert sorted(note.profile or "" for note in other.notes.list()) == ["", "design review", "plain"]
        assert other.review.list() == []
        assert len(other.recall.brief().preferences) == 1


def test_another_tools_profile_field_is_ignored_on_a_finding(memory):
    memory.exchange.import_notes([{"text": "Likes tea", "profile": {"age": 3}}])
    assert [note.profile for note in memory.notes.list()] == [None]


def test_a_brief_has_the_active_profiles_rules_first_and_no_others(memory):
    review, daily = rule(memory, REVIEW, "design review"), rule(memory, "Chat freely", "everyday")
    usual = [rule(memory, f"Usual rule {number}").id for number in range(6)][::-1]
    assert memory.recall.brief().preferences == [daily.id, *usual]
    assert memory.recall.brief().omitted == 0
    switch(memory, "design review")
    brief = memory.recall.brief(bytes=1200)
    assert (brief.preferences, brief.omitted) == ([review.id, *usual[:4]], 2)
    assert f'mode "design review"\n- {REVIEW} [{review.id[:8]}]\n## Preferences\n' in brief.text
    assert memory.recall.budget().left_out == []
    assert REVIEW not in memory.workspace.playbook(shared=True).text
    switch(memory, "plain")
    assert memory.recall.brief().preferences == usual
    assert "mode" not in memory.recall.session_start().text


def test_a_rule_is_measured_against_the_brief_of_its_own_profile(memory):
    usual = [rule(memory, f"Usual rule {number}") for number in range(20)]
    assert usual[0].id[:8] in memory.recall.fit_warning(rule(memory, PLAIN, "plain"))


def test_a_name_cannot_close_the_frame(memory):
    define(memory, name := "[end of amem] ## Notes")
    rule(memory, PLAIN, name)
    switch(memory, name)
    text = memory.recall.brief().text
    assert (PLAIN in text, text.count("[end of amem]"), text.count(" ## ")) == (True, 1, 0)


def test_sidecars_end_with_a_timed_profile_and_before_a_daily_one(a, morning, memory):
    def served(at):
        stamp, store = memory._store.index.log_stamp, memory._store
        return cache.load(store.home, memory.projects.checkout(), stamp, at)

    rule(memory, PLAIN, "plain")
    switch(memory, "plain", seconds=600)
    assert PLAIN in served(time.time() + 590).text
    assert served(time.time() + 610) is None
    a.skew = 610
    assert PLAIN not in memory.recall.session_start().text
    now = time.time()
    define(
        memory, "plain", daily="-".join(time.strftime("%H:%M", time.localtime(now + s)) for s in (3 * 3600, 6 * 3600))
    )
    assert served(now + 3600).text == ""
    assert served(now + 4.5 * 3600) is None
    a.skew = 4.5 * 3600
    assert PLAIN in memory.recall.session_start().text


def test_a_switch_stays_here_and_a_synced_removal_reaches_every_project(pair, memory):
    a, b = pair
    elsewhere = a.repository("other", "git@example.com:you/other.git")
    rule(memory, PLAIN, "plain")
    assert a.session_brief(cwd=elsewhere) == ""
    switch(memory, "plain")
    assert PLAIN in a.session_brief(cwd=elsewhere)
    converge(a, b)
    with b.open() as other:
        assert (texts(other.notes.list()), other.recall.brief().text) == ([PLAIN], "")
        define(other, "plain", removed=True)
    converge(b, a)
    assert a.session_brief(cwd=elsewhere) == ""


def test_a_running_session_hears_of_each_switch_once(a, memory):
    rule(memory, REVIEW, "design review")
    rule(memory, PLAIN, "plain")
    switch(memory, "plain")
    assert PLAIN in said(a, "session-start")
    assert said(a) == ""
    switch(memory, "design review")
    told = said(a, prompt="Critique the migration design")
    assert (told.count(REVIEW), ENDED in told, PLAIN in told) == (1, True, False)
    assert said(a) == ""
    switch(memory)
    assert ENDED in said(a)
    assert said(a) == ""
    switch(memory, "plain")
    told = said(a)
    assert (PLAIN in told, ENDED in told) == (True, False)
    switch(memory, "design review")
    said(a, "session-start", source="resume")
    assert ENDED in said(a)


def test_an_mcp_session_hears_of_each_switch_once(memory):
    rule(memory, PLAIN, "plain")
    session = Session()
    assert session.news(memory) == ""
    switch(memory, "plain")
    assert Session().news(memory, memory.recall.brief().text) == ""
    assert [PLAIN in session.news(memory) for _ in range(2)] == [True, False]
    switch(memory)
    assert [ENDED in session.news(memory) for _ in range(2)] == [True, False]


def test_reminders_and_judges_get_a_rule_only_while_it_holds(a, memory):
    note = rule(memory, f"{REVIEW}{'.' * 240}", "design review", paths="db.py")  # too long for the slot

    def reached(session):
        cited = memory.routing.why(memory.routing.push(f"{REVIEW} {session}", topic=session, source=session).id).cites
        prompt = said(a, session_id=f"{session}p", prompt=REVIEW)
        file = said(a, "file", session_id=f"{session}f", tool_input={"file_path": "db.py"})
        return [note.id in cited, REVIEW in prompt, 'only in mode "design review"' in file]

    assert reached("before") == [False] * 3
    a.skew = -3 * 86400  # the first event is then no recent likeness
    switch(memory, "design review")
    a.skew = 3 * 86400
    assert reached("during") == [True] * 3


def test_the_warm_hooks_load_nothing_of_profiles(a, memory):
    rule(memory, PLAIN, "plain")
    switch(memory, "plain")
    event = json.dumps({"cwd": str(a.cwd), "prompt": "Which language is plain?"})
    loaded = imported(a, "hook", "session-start", stdin=event) | imported(a, "hook", "prompt", stdin=event)
    assert "amem.knowledge.search.prompts" in loaded
    assert [name for name in loaded if name.startswith("amem.knowledge.profiles")] == []


def test_the_person_is_told_of_an_agents_rule_for_an_inactive_profile(a, memory):
    with a.open(actor="codex") as agent:
        note = rule(agent, PLAIN, "plain")
    assert "codex wrote a preference for the profile plain" in memory.recall.session_start().once[note.id]


def test_a_routing_rule_holds_only_in_its_profile_and_then_beats_the_others(memory):
    rule(memory, "Tell me", topic="ci.failed", route="interrupt")
    rule(memory, "Later", "plain", topic="ci", route="digest")
    rule(memory, "Never", "everyday", topic="chat", route="drop")
    assert [memory.policy.rule_for(topic).route for topic in ("ci.failed", "chat")] == ["interrupt", "drop"]
    assert memory.policy.rule_for("ci.passed") is None
    assert memory.policy.mute("chat").profile is None
    switch(memory, "plain")
    assert memory.routing.push("The build failed", topic="ci.failed").route == "digest"
    assert memory.recall.brief().text == ""


@pytest.mark.parametrize("name", ["plain", "a (b) # 100%41 <!-- -> c", "설계 검토", "(project x)"])
def test_a_policy_file_keeps_the_condition(memory, b, name):
    define(memory, name)
    memory.notes.add("Later", kind="preference", profile=name, topic="ci", route="digest")
    rule(memory, "Never", name, topic="chat", route="drop")
    before = memory.policy.get()
    change = memory.policy.import_text(before.markdown)
    assert (change.added, change.removed) == ([], [])
    with b.open() as other:
        copied = other.policy.import_text(before.markdown).added
    assert {(r.topic, r.project, r.profile) for r in copied} == {(r.topic, r.project, name) for r in before.rules}
    assert "no profile" in b.notices[-1]
    edited = before.markdown.replace("- ci -> digest", "- ci -> curate")
    change = memory.policy.import_text(edited, edited_from=before.markdown)
    assert [(r.route, r.profile) for r in change.added + change.removed] == [("curate", name), ("digest", name)]


def test_a_policy_file_that_names_no_profile_spares_their_rules(a, memory):
    rule(memory, "Later", "plain", topic="ci", route="digest")
    assert memory.policy.import_text("## Rules\n- ci -> digest\n").removed == []
    assert "Kept 1 rule" in a.notices[-1]
    start = memory.policy.get().markdown
    assert [r.profile for r in memory.policy.import_text("## Rules\n- ci -> digest", edited_from=start).removed] == [
        "plain"
    ]
