"""Near-duplicates: what counts as one, `amem consolidate`, and the brief."""

import pytest

from amem.knowledge.notes import near_duplicates
from tests.support.world import DAY, converge, texts

ALIKE = [
    ("Use pnpm for installs", "We always use pnpm for installs."),
    ("Run the tests before each commit", "Please run tests before every commit!"),
    ("After upgrading webpack, clear the cache.", "Clear the cache after upgrading webpack"),
    ("Don’t edit `schema.sql`", "Note: do not edit schema.sql."),
    ("The deploy needs the VPN", "Deploy  requires a\nVPN"),
    ("Миграции запускаются вручную", "миграции запускаются вручную."),
    ("部署前先备份数据库。", "部署前先备份数据库"),
]
DIFFERENT = [
    ("Use pnpm", "Use yarn"),
    ("Use pnpm", "Use pnpm?"),
    ("Use pnpm", "Use pnpm except in docs"),
    ("Run A before B", "Run B before A"),
    ("Before lint, run tests", "Run lint before tests"),
    ("Use plan A here", "Use plan here"),
    ("Always squash", "Never squash"),
    ("Tests do not always pass", "Tests do not pass"),
    ("No, use pnpm", "No use pnpm"),
    ("Enable the cache", "Disable the cache"),
    ("It is safe", "It is unsafe"),
    ("It is blocking", "It is non-blocking"),
    ("You can retry", "You can't retry"),
    ("Der Cache wird geleert", "Der Cache wird nicht geleert"),
    ("Кэш работает", "Кэш не работает"),
    ("要重启服务", "不要重启服务"),
    ("Önbellek çalışıyor", "Önbellek çalışmıyor"),
    ("Needs node 18", "Needs node 20"),
    ("Pin it to 1.10", "Pin it to 1.1"),
    ("The offset is -5", "The offset is 5"),
    ("Wait .5 seconds", "Wait 5 seconds"),
    ("Retry two times", "Retry three times"),
    ("Needs python >= 3.11", "Needs python <= 3.11"),
    ("Run git branch -d", "Run git branch -D"),
    ("Run git add .", "Run git add"),
    ("Serve it over http", "Serve it over https"),
    ("Written in C", "Written in C++"),
    ("word " * 500 + "yes", "word " * 500 + "no"),
]


@pytest.mark.parametrize(("one", "other", "same"), [(*p, True) for p in ALIKE] + [(*p, False) for p in DIFFERENT])
def test_the_gist_overlooks_wording_and_nothing_else(one, other, same):
    assert (near_duplicates.normal_form({"text": one}) == near_duplicates.normal_form({"text": other})) == same
    said = near_duplicates.SeenNotes()
    assert [said.repeats({"text": text}) for text in (one, other, one)] == [False, same, True]


def test_a_group_is_folded_into_its_newest_and_can_be_brought_back(a, memory):
    a.skew = -30 * DAY
    old = memory.notes.add("The deploy needs the VPN", paths="deploy.sh", tags="ops")
    a.skew = -20 * DAY
    new = a.add("Deploy requires a VPN.", tags="network")
    a.skew = 0
    rows = len(a.rows())
    [group] = memory.recall.consolidate()
    assert (group.keep, group.folded, len(a.rows())) == (new, [old], rows)

    [group] = memory.recall.consolidate(apply=True)
    [kept] = a.notes()
    assert (kept.text, kept.at, kept.paths, kept.tags) == (new.text, new.at, ["deploy.sh"], ["network", "ops"])
    assert (group.keep, group.folded[0].status, len(a.rows())) == (kept, "superseded", rows + 1)
    assert memory.notes.get(old.id).id == kept.id
    assert memory.recall.consolidate(apply=True) == []

    memory.notes.forget(kept.id)
    assert a.notes() == [new, old]


@pytest.mark.parametrize(
    "fields",
    [{"scope": "shared"}, {"tier": "short"}, {"kind": "contract"}, {"ref": "abc"}, {"title": "Staging"}],
)
def test_only_notes_of_one_place_and_sort_are_folded(memory, fields):
    memory.notes.add("Use pnpm")
    memory.notes.add("Always use pnpm", **fields)
    assert memory.recall.consolidate(all_projects=True) == []


def test_preferences_candidates_disputes_and_other_projects_are_left(a, memory):
    shared = {"kind": "finding", "scope": "shared", "tier": "long"}
    parent = memory.notes.add("Use npm", scope="shared")
    for text in ("Use pnpm", "Always use pnpm"):
        memory.notes.add(text, kind="preference")
        a.plant("note", {"text": text, **shared, "supersedes": [parent.id]})
        a.plant("note.candidate", {"text": text, **shared}, folder="../local")
    memory.notes.add("We use pnpm")
    a.add("Use pnpm.", cwd=a.repository("other", "git@example.com:you/other.git"))
    assert len(memory.notes.list(status="unreviewed")) == 2
    assert memory.recall.consolidate(apply=True, all_projects=True) == []
    assert {note.id for note in memory.notes.list(status="disputed")} < set(memory.recall.brief().notes)


def test_the_anchor_of_a_folded_note_is_still_watched(a, memory):
    (a.cwd / "deploy.sh").write_text("connect vpn\n")
    memory.notes.add("The deploy needs the VPN", paths="deploy.sh")
    memory.notes.add("Deploy requires a VPN")
    [group] = memory.recall.consolidate(apply=True)
    assert a.json("stale") == []
    (a.cwd / "deploy.sh").write_text("no network\n")
    assert [note["id"] for note in a.json("stale")] == [group.keep.id]


def test_short_tier_notes_fold_without_reaching_the_log(a, memory):
    for text in ("The build is red", "Build is red."):
        memory.notes.add(text, tier="short")
    assert len(memory.recall.consolidate(apply=True)) == len(a.notes()) == 1
    assert not any("red" in row["payload"].get("text", "") for row in a.rows())


def test_two_machines_that_both_fold_a_group_agree(pair):
    a, b = pair
    a.add("Use pnpm", tags="js")
    b.add("Always use pnpm.")
    converge(a, b)
    for machine in pair:
        assert len(machine.json("consolidate", "--apply")) == 1
    converge(a, b)
    assert [(note.status, note.tags) for machine in pair for note in machine.notes()] == [("active", ["js"])] * 2


def test_a_group_that_cannot_be_written_does_not_stop_the_others(a, memory):
    for text in ("Ask acme", "Please ask acme", "Use pnpm", "We use pnpm"):
        memory.notes.add(text)
    memory.config.set("privacy.deny", "acme")
    assert texts(group.keep for group in memory.recall.consolidate(apply=True)) == ["We use pnpm"]
    assert "cannot be folded" in a.notices[-1]


def test_a_brief_shows_one_of_near_duplicates_and_counts_the_rest_as_omitted(memory):
    wordings = ("Use pnpm", "We use pnpm.", "Always use pnpm", "Never use pnpm")
    ids = [memory.notes.add(text).id for text in wordings]
    brief = memory.recall.brief()
    assert (set(brief.notes), brief.omitted) == (set(ids[2:]), 2)
