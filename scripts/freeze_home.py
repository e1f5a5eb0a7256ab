#!/usr/bin/env python3
"""Add each chapter that tests/frozen/ lacks to the frozen home, as new segments. Frozen bytes are never changed.

To freeze a new row type, write a function that uses it and list it in CHAPTERS. Chapters share one home, so give
each its own texts and projects.
"""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from amem import AmemError, Memory
from amem.base.times import DAY
from amem.knowledge.notes.vocabulary import STATUSES
from amem.learning import lessons
from amem.learning.session import Prompt, Session

FROZEN = Path(__file__).resolve().parent.parent / "tests" / "frozen"
# The frozen home is always read at this moment, 2026-06-01T00:00:00Z.
READ_AT = 1_780_272_000


class Scene:
    """Two writers in a scratch folder, with one checkout and a clock that the chapter sets."""

    def __init__(self, folder: Path, project: str) -> None:
        self.days_ago = 0
        self.homes = [folder / "one", folder / "two"]
        checkout, env = folder / "checkout", {"PATH": os.environ["PATH"], "HOME": str(folder)}
        subprocess.run(["git", "init", "--quiet", checkout], env=env, check=True)
        subprocess.run(["git", "-C", checkout, "remote", "add", "origin", f"https://{project}"], env=env, check=True)
        self.one, self.two = (
            Memory.open(home, checkout, env=env, actor=actor, clock=lambda: READ_AT - self.days_ago * DAY)
            for home, actor in zip(self.homes, ("person", "claude-code"), strict=True)
        )

    def exchange_segments(self) -> None:
        """Give each writer the other's segments, as a sync would."""
        for memory, source, target in zip((self.one, self.two), self.homes, self.homes[::-1], strict=True):
            if writer := memory.upkeep.status().writer:
                shutil.copytree(source / "log" / writer, target / "log" / writer, dirs_exist_ok=True)


def notes(scene: Scene) -> None:
    one, two = scene.one.notes, scene.two.notes
    scene.days_ago = 120
    old = one.add("The build used to need Java 8")
    two.add("Run the linter before a commit", kind="preference")
    scene.days_ago = 20
    one.decay(old.id, apply=True)
    one.add("Staging is down this week", tier="short")

    scene.days_ago = 5
    one.add("The release branch is frozen", tier="short")
    one.promote(one.add("Retries hide the flaky test", kind="fail", tier="short").id)
    one.add("Answer in Korean: 한국어\u2028🎉", kind="preference", scope="shared")
    one.add("Amounts are in cents", kind="contract", title="Money", tags=["api"], paths=["src/pay.py"], ref="PAY-1")
    one.edit(one.add("Use npm", kind="decision").id, "Use pnpm")
    one.forget(one.add("The cache is safe to share").id)
    one.restore(one.forget(one.add("Backups run nightly").id)[0].id)
    secret = one.add("A purged text")
    disputed, settled = one.add("Deploy on Monday"), one.add("Indent by two")
    scene.one.exchange.import_notes(
        [{"text": "Imported from a wiki", "origin": "wiki:1", "at": "2026-05-01T00:00:00Z"}]
    )
    scene.exchange_segments()

    scene.days_ago = 4
    one.edit(disputed.id, "Deploy on Tuesday")
    two.edit(disputed.id, "Deploy on Thursday")
    kept = one.edit(settled.id, "Indent by four")
    two.edit(settled.id, "Indent by tabs")
    two.edit(secret.id, "A purged text, edited")
    for name in ("linked", "unlinked"):
        one.move(one.add(f"From the {name} project").id, project=f"https://example.com/frozen/{name}")
        scene.one.projects.link(f"https://example.com/frozen/{name}")
    scene.one.projects.unlink("https://example.com/frozen/unlinked")
    scene.exchange_segments()

    scene.days_ago = 3
    one.resolve(kept.id)
    scene.one.upkeep.purge(secret.id, confirmed=True)


# Each chapter ends with everything in the home of `scene.one`, and works in the project example.com/frozen/<its name>.
def review(scene: Scene) -> None:
    review = scene.one.review
    old = scene.one.notes.add("Releases are cut by hand")
    review.accept(review.propose("Releases are cut by CI", supersedes=old.id).note.id)
    review.reject(review.propose("Releases are cut on Fridays").note.id)
    review.propose("Tags are signed", kind="contract")


def history(scene: Scene) -> None:
    transcript = scene.homes[0].with_name("transcript.jsonl")
    common = {"sessionId": "frozen", "cwd": scene.one.projects.cwd, "timestamp": "2026-05-30T09:00:00Z"}
    said = {"user": "Why is the nightly job slow?", "assistant": "It rebuilds the wheel cache."}
    lines = [{**common, "type": role, "uuid": role, "message": {"content": text}} for role, text in said.items()]
    transcript.write_text("".join(json.dumps(line) + "\n" for line in lines))
    scene.one.config.set("capture.transcripts", "true")
    scene.one.history.import_path(transcript)


def handoff(scene: Scene) -> None:
    one, two = scene.one.workspace, scene.two.workspace
    scene.days_ago = 2
    one.hand_off("The parser is half done")
    one.clear_handoff()
    scene.exchange_segments()
    scene.days_ago = 1
    one.hand_off("The parser is done; its tests are next")
    two.hand_off("The lexer still drops tabs")
    scene.exchange_segments()


def evidence(scene: Scene) -> None:
    notes, source = scene.one.notes, Path(scene.one.projects.cwd, "limits.py")
    source.write_text("RETRIES = 3\nTIMEOUT = 30\n")
    scene.days_ago = 100
    confirmed = notes.add("Requests time out", paths="limits.py:2-2")
    scene.days_ago = 2
    source.write_text("RETRIES = 3\nTIMEOUT = 60\n")
    notes.confirm(confirmed.id)
    notes.resolve(notes.dispute(notes.add("Requests are retried", paths="limits.py").id, "Not on a 404").id)
    notes.dispute(notes.add("Retries are free").id, "They are billed")


def tasks(scene: Scene) -> None:
    one = scene.one.tasks
    one.cancel(one.add("Rewrite the lexer").id)
    moved = scene.two.tasks.add("Port the parser", paths=["src/parser"])
    scene.exchange_segments()
    checked = one.add("Check the build", accept="git --version", after=moved.id)
    one.release(moved.id, token=one.claim(moved.id, take=True).token or 0)
    one.override(one.claim(moved.id).id, why="It hung")
    token = one.claim(moved.id).token or 0
    with suppress(AmemError):  # refused, which records a wait
        one.claim(checked.id)
    one.accept(one.done(moved.id, token=token, result="Ported").id)
    one.done(checked.id, token=one.claim(checked.id).token or 0)


def policy(scene: Scene) -> None:
    one = scene.one.policy
    scene.one.notes.add("Builds can wait", kind="preference", topic="ci.*", route="digest")
    one.set_quiet_hours("22:00-07:00")
    one.import_text("## Muted topics\n- ads.*\n## Scene thresholds\n- meeting = 0.8")
    one.set_quiet_hours("23:00-08:00", ["family"])


def decisions(scene: Scene) -> None:
    one, two, autonomy = scene.one.decisions, scene.two.decisions, scene.one.autonomy
    scene.days_ago = 2
    autonomy.set_level("careful", project=True)
    swept = one.ask("Which library parses dates?", ["dateutil", "arrow"], recommend="arrow", key="dates", cost=1)
    autonomy.set_level("standard", project=True)
    autonomy.reserve("ux", path="web")
    autonomy.set_cap("project", 40, project=True)
    one.list(new=True)
    held = two.ask("Do we push it to main?", ["yes", "no"], recommend="yes")
    undone = two.decide("Which name for the helper?", "parse", classes="tech")
    scene.exchange_segments()
    scene.days_ago = 1
    one.answer(held.id, "no", say="Open a pull request")
    for checkpoint, choice in ((swept, "dateutil"), (undone, "read")):
        scene.one.notes.add(f"The code uses {checkpoint.recommend}", because=checkpoint.id)
        one.change(checkpoint.id, choice, apply=one.change(checkpoint.id, choice).preview)
    one.undo(undone.id)


def routing(scene: Scene) -> None:
    routing, attention = scene.one.routing, scene.one.attention
    scene.days_ago = 2
    attention.set_shadow(True)
    attention.set_scene("meeting", duration="1h")
    for summary in ("The certificate expires soon", "A mirror lags behind"):
        attention.feedback(routing.push(summary, topic="frozen.ops").id, "should_interrupt")
    attention.set_shadow(False)
    attention.pin("frozen.pager")
    attention.digest()
    routing.push("The pager went off", topic="frozen.pager", key="page-1", urgency="high", detail="Twice")


def delivery(scene: Scene) -> None:
    one = scene.one.without_upkeep()  # so nothing is sent
    scene.days_ago = 3
    one.config.set("delivery.channels", ["desktop"])
    one.config.set("executor.command", "git --version")
    one.config.set("executor.attempts", 1)
    failure = one.routing.why(one.routing.push("The frozen build failed", topic="frozen.ci").id)
    one.tasks.approve(failure.task or "", accept="git no-such-command")
    one.executor.run()
    one.routing.send_digest()
    one.delivery.drop()
    one.delivery.send("A frozen message", topic="frozen.message")


def focus(scene: Scene) -> None:
    one = scene.one.focus
    scene.days_ago = 1
    one.remove(one.add("Gone").name)
    one.start(one.add("Frozen", about="ice", scene="meeting", cadence="sharp").name, duration="2h")
    scene.one.notes.add("Skate first", kind="preference", profile="Frozen")
    one.remove_rule(one.allow(title="Ice").id)
    one.block(app="Steam")
    one.observe("Steam", "Library")
    one.fine("Testing")
    one.say("Reading up")
    one.pause()


def learning(scene: Scene) -> None:
    scene.days_ago = 1
    scene.one.learning.on(auto=True)
    scene.one.learning.off()


def learned(scene: Scene) -> None:
    one = scene.one
    scene.days_ago = 1
    one.learning.on(auto=True)
    step = Prompt("frozen", READ_AT - 3 * DAY, one.projects.cwd, "main", "the frozen cache is per branch")
    session = Session("frozen", "claude", "", [step], project="example.com/frozen/learned")
    for kind, text in (("finding", "The cache is per branch"), ("preference", "Never share the cache")):
        lessons.keep(one._store, session, lessons.Lesson("model", text, kind, text, step.text, [step]))
    one.learning.mark_looked([note.id for note in one.learning.list()])
    one.learning.undo("1h")
    one.learning.keep(next(note for note in one.learning.redo().notes if note.kind == "finding").id)
    one.learning.off()


def spaces(scene: Scene) -> None:
    one = scene.one
    scene.days_ago = 1
    moved = one.notes.add("Written before its space")
    one.notes.add("Shared, and staying personal", scope="shared")
    one.spaces.add("frozen", match="example.com/frozen/spaces")
    one.spaces.move("frozen", confirmed=True)
    one.notes.edit(moved.id, "Edited in its space")
    one.notes.add("Shared within a space", scope="shared", space="frozen")
    one.notes.add("Short-lived within a space", tier="short")


def feedback_undone(scene: Scene) -> None:
    attention = scene.one.attention
    attention.pin("frozen.undone")
    event = scene.one.routing.push("A replica fell behind", topic="frozen.undone.replica")
    attention.feedback(event.id, "should_not_interrupt")
    attention.undo_feedback(event.id, "should_not_interrupt")


CHAPTERS: list[Callable[[Scene], None]] = [
    notes, review, history, handoff, evidence, tasks, decisions, policy, routing, delivery, focus, learning, learned,
    spaces, feedback_undone,
]  # fmt: skip


def freeze(chapter: Callable[[Scene], None], frozen: Path = FROZEN) -> None:
    home, project = frozen / "home", f"example.com/frozen/{chapter.__name__}"
    with tempfile.TemporaryDirectory() as scratch:
        scene = Scene(Path(scratch), project)
        with scene.one as memory, scene.two:
            chapter(scene)
            scene.days_ago = 0
            found = [note for s in STATUSES for note in memory.notes.list(limit=0, all_projects=True, status=s)]
            expected = {
                "project": project,
                "linked": memory.projects.describe(project).linked,
                "rows": memory.upkeep.status().rows,
                "notes": sorted(map(asdict, found), key=lambda note: note["id"]),
            }
        source, digests = scene.homes[0], {}
        for segment in sorted(source.rglob("*.jsonl")):
            name = segment.relative_to(source).as_posix()
            if name.startswith("local/"):  # writers' folders are new each time, but these are shared
                folder = name.rpartition("/")[0]
                name = f"{folder}/{len([*home.glob(f'{folder}/*.jsonl')]) + 1:06}.jsonl"
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            with (home / name).open("xb") as file:
                file.write(segment.read_bytes())
            digests[name] = hashlib.sha256(segment.read_bytes()).hexdigest()
        if not (home / "formats.json").exists():
            shutil.copy(source / "formats.json", home)
    text = json.dumps({"segments": digests, **expected}, indent=1)
    (frozen / f"{chapter.__name__}.json").write_bytes(text.encode() + b"\n")


if __name__ == "__main__":
    for chapter in CHAPTERS:
        if not (FROZEN / f"{chapter.__name__}.json").exists():
            freeze(chapter)
            print(f"Froze {chapter.__name__}. Read tests/frozen/{chapter.__name__}.json before you commit it.")
