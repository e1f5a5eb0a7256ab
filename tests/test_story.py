"""The main job from end to end, through real processes."""

import amem


def test_a_note_from_one_shell_reaches_the_other_machines_brief(a, b, remote):
    b.git("remote", "set-url", "origin", "https://example.com/you/app")
    rule = a.run("note", "add", "--kind", "preference", "--scope", "shared", "Always answer in Korean").stdout.strip()
    text = "Use WAL mode: readers must never block the writer"
    decision = a.run("note", "add", "--kind", "decision", "--path", "src/db.py", text).stdout.strip()
    for machine in (a, b):
        machine.run("sync", "init", remote)
        machine.run("sync")

    brief = b.session_brief()
    assert brief.index("Always answer in Korean") < brief.index(text)
    assert rule[:8] in brief
    assert [(hit["id"], hit["paths"]) for hit in b.json("search", "why did we pick wal")] == [(decision, ["src/db.py"])]


def test_the_same_from_python(pair):
    a, b = pair
    with amem.Memory.open(home=a.home, cwd=a.cwd) as memory:
        note = memory.notes.add("Use pnpm as the package manager", kind="decision")
        assert memory.sync.run().sent == 1
    with amem.Memory.open(home=b.home, cwd=b.cwd) as memory:
        assert memory.sync.run().received == 1
        assert [hit.id for hit in memory.recall.search("package managers", limit=10)] == [note.id]
        assert note.text in memory.recall.brief().text
