"""A session gets its preferences whatever the anchors, the index or a sync are doing, and the rest afterwards."""

import random
import shutil
import sqlite3
import time

import pytest
from filelock import FileLock

from amem.base.git.repository import Repository
from amem.base.home import Home
from amem.catalog import CATALOG
from amem.errors import AmemError
from amem.knowledge.anchors import content
from amem.recall.brief import cache, without_index
from amem.storage.log import listing
from tests.support.world import wait_until

RULE = "Answer in Korean"
ANIMALS = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "ibis", "jay", "koi", "lark"]
FEATURES = len(ANIMALS)


def source(name):
    return "".join(f"{name}_{line} = compute({line})\n" for line in range(60))


@pytest.fixture
def features(a):
    """Notes on a dozen files of one folder, beside many others."""
    for path in [*(f"src/s{n}.py" for n in range(90)), *(f"feature/f{n}.py" for n in range(FEATURES))]:
        (a.cwd / path).parent.mkdir(exist_ok=True)
        (a.cwd / path).write_text(source(path.replace("/", "_")))
    a.git("add", ".")
    a.git("commit", "-m", "Start")
    with a.open() as memory:
        memory.notes.add(RULE, kind="preference")
        for n, word in enumerate(ANIMALS):
            memory.notes.add(f"Feature {word}", paths=f"feature/f{n}.py:1-2")
    return a.cwd / "feature"


@pytest.fixture
def no_background(a):
    """The job that would finish a brief finds another at work."""
    (a.home / "locks").mkdir(parents=True, exist_ok=True)
    with FileLock(a.home / "locks" / "index.worker"):
        yield


def told(machine, name, **fields):
    event = {"prompt": "UserPromptSubmit", "file": "PreToolUse"}[name]
    answer = machine.hook(name, hook_event_name=event, session_id="s", **fields)
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def prebuilt(machine, cwd=None):
    home, repository = Home(str(machine.home)), Repository.find(str(cwd or machine.cwd))
    start = cache.current(home, repository, listing.current_stamp(home), time.time())
    return start if start and start.holds_in(repository) else None


def test_notes_on_files_that_went_follow_at_the_next_prompt(a, features, no_background):
    shutil.rmtree(features)
    brief = a.session_brief(session_id="s")
    assert RULE in brief and "Feature" not in brief and "rebuilt" not in brief
    rest = told(a, "prompt", prompt="go on")
    assert rest.count('stale] "Feature') == FEATURES and RULE not in rest
    assert told(a, "prompt", prompt="go on") == ""
    assert a.session_brief().count('stale] "Feature') == FEATURES


def test_the_background_finishes_a_brief_and_a_tool_call_brings_it(a, features):
    a.git("mv", "feature", "shipped")
    assert RULE in a.session_brief(session_id="s")
    wait_until(lambda: (start := prebuilt(a)) and not start.is_partial)
    rest = told(a, "file", tool_name="Read", tool_input={"file_path": str(a.cwd / "src" / "s1.py")})
    assert rest.count('] "Feature') == FEATURES and "stale" not in rest


def test_a_few_changed_files_are_looked_into_at_once(a, features, no_background):
    (features / "f0.py").unlink()
    brief = a.session_brief()
    assert (brief.count('] "Feature'), brief.count('stale] "Feature')) == (FEATURES, 1)


@pytest.mark.parametrize("has_history", [True, False])
def test_the_search_for_renames_reads_each_file_at_most_once(a, features, monkeypatch, no_background, has_history):
    shutil.rmtree(features)
    if not has_history:
        a.git("update-ref", "-d", "HEAD")
        a.git("reflog", "expire", "--expire=now", "--all")
        a.git("prune")
    read, really = [], content.read
    monkeypatch.setattr(content, "read", lambda root, path: read.append(path) or really(root, path))
    with a.open() as memory:
        assert len(memory.notes.stale()) == FEATURES
    assert len(read) == len(set(read)) == (0 if has_history else 90)


def test_git_names_the_rename_of_a_file_that_was_edited_too(a, features):
    a.git("mv", "feature/f0.py", "src/other.py")
    (a.cwd / "src" / "other.py").write_text("import os\n" + source("feature_f0.py"))
    (a.cwd / "src" / "twin.py").write_text(source("feature_f0.py")[:200])
    with a.open() as memory:
        (anchor,) = memory.notes.explain(memory.recall.search("ant")[0].id).evidence.anchors
    assert (anchor.state, anchor.now) == ("moved", "src/other.py:2-3")


@pytest.fixture
def large(a):
    """Too large for a hook to index, and with no sidecar that this version made."""
    with a.open() as memory:
        memory.notes.add(RULE, kind="preference")
        memory.notes.forget(memory.notes.add("Answer in Latin", kind="preference").id)
        memory.exchange.import_notes({"text": f"Note {n} " + "word " * 4000} for n in range(250))
    shutil.rmtree(a.home / "briefs")
    return Home(str(a.home))


def test_preferences_do_not_wait_for_a_rebuild_and_notes_follow_it(a, large, no_background):
    for index in a.home.glob("index-*"):
        index.unlink()
    brief = a.session_brief(session_id="s")
    assert RULE in brief and "Latin" not in brief and "## Notes" not in brief
    assert RULE in a.session_brief(hook_event_name="SubagentStart", session_id="s", agent_id="helper")
    assert told(a, "prompt", prompt="go on") == ""
    a.notes()
    rest = told(a, "prompt", prompt="go on")
    assert '] "Note ' in rest and RULE not in rest


def test_preferences_do_not_wait_for_a_locked_index(a, large, no_background):
    (segment, *_) = a.segments()
    segment.write_bytes(b"\n" + segment.read_bytes())  # which only a rebuild can follow
    rebuilding = sqlite3.connect(large.index, isolation_level=None)
    rebuilding.execute("BEGIN IMMEDIATE")
    assert RULE in a.session_brief()
    rebuilding.close()


def test_a_project_that_is_off_stays_silent_without_the_index(a, large, no_background):
    a.run("project", "off")
    shutil.rmtree(a.home / "briefs")
    for index in a.home.glob("index-*"):
        index.unlink()
    assert a.hook() == {}


@pytest.mark.parametrize("seed", range(4))
def test_the_log_alone_gives_the_preferences_that_the_index_does(a, seed):
    rng, elsewhere = random.Random(seed), a.repository("other", "https://example.com/you/other")
    a.add("Of a linked project", cwd=elsewhere, kind="preference")
    with a.open() as memory:
        notes, ids = memory.without_upkeep().notes, []
        kind = lambda: rng.choice(["preference", "preference", "finding"])  # noqa: E731
        actions = [
            lambda n: ids.append(notes.add(f"Rule {n}", kind=kind(), scope=rng.choice(["project", "shared"])).id),
            lambda n: ids.append(notes.edit(rng.choice(ids), f"Edit {n}", kind=kind()).id),
            lambda n: ids.append(notes.add(f"Merge {n}", kind=kind(), supersedes=rng.sample(ids, 2)).id),
            lambda _: notes.forget(rng.choice(ids)),
            lambda _: notes.restore(rng.choice(ids)),
            lambda _: notes.dispute(rng.choice(ids), "Doubtful"),
            lambda _: memory.upkeep.purge(rng.choice(ids), confirmed=True),
        ]
        for n in range(40):
            try:
                (actions[0] if n < 4 else rng.choices(actions, [5, 4, 1, 2, 2, 1, 0.5])[0])(n)
            except AmemError:
                continue  # such as restoring a live note
        if seed % 2:
            memory.projects.link("example.com/you/other")
        whole = memory.recall.session_start()
    alone = without_index.build(Home(str(a.home)), CATALOG, Repository.find(str(a.cwd)), a.env, "", time.time())
    assert alone.preferences == whole.preferences != ""
    assert ("Of a linked project" in alone.preferences) == bool(seed % 2)


def test_a_sync_outside_the_checkout_leaves_a_brief_that_the_hook_can_use(a, b, remote, features):
    a.sync(remote)
    b.sync(remote)
    b.add("From the other machine")
    b.sync()
    with a.open(a.home) as memory:
        memory.sync.run()
    assert "From the other machine" in prebuilt(a).text


@pytest.mark.parametrize("has_notes", [True, False])
def test_a_preference_that_a_sync_brings_after_the_start_comes_with_the_next_prompt(a, b, remote, has_notes):
    a.sync(remote)
    if has_notes:
        a.add("Be brief", kind="preference")
    b.add(RULE, kind="preference")
    b.sync(remote)
    assert RULE not in a.session_brief(session_id="s")
    a.sync()
    late = told(a, "prompt", prompt="go on")
    assert RULE in late and "Be brief" not in late
    assert told(a, "prompt", prompt="go on") == ""


def test_a_sync_with_nothing_to_do_rebuilds_no_brief(a, remote):
    a.add(RULE, kind="preference")
    a.sync(remote)
    before = {path: path.stat().st_mtime_ns for path in a.home.glob("briefs/*/*")}
    a.sync()
    assert {path: path.stat().st_mtime_ns for path in before} == before and RULE in prebuilt(a).text


def test_a_sync_prepares_the_briefs_of_the_projects_with_the_last_sessions(a, b, remote):
    checkouts = [a.repository(f"p{n}", f"https://example.com/you/p{n}") for n in range(11)]
    for checkout in checkouts:
        a.add("A note", cwd=checkout)
    a.sync(remote)
    for checkout in checkouts[:2]:
        a.hook(cwd=checkout)
    b.add("News", scope="shared")
    b.sync(remote)
    a.sync()
    ready = [prebuilt(a, checkout) is not None for checkout in checkouts]
    assert ready[:2] == [True, True] and not all(ready)
    assert "News" in a.session_brief(cwd=checkouts[ready.index(False)])
