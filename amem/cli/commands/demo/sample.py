"""Two made-up weeks of work on a shop, written through the public API so that every state is a real one."""

import json
import os
import random
import time
from collections.abc import Callable
from pathlib import Path

from amem.base.actor import PERSON
from amem.base.times import DAY, stamp
from amem.cli.commands.demo import workdays
from amem.cli.commands.demo.scratch import environment, run_git
from amem.memory import Memory

_HOUR = 3600
_FILES = {
    "src/db.py": "JOURNAL_MODE = 'wal'\n",
    "src/payments/refunds.py": "MAX_RETRIES = 3\n",
    "src/payments/money.py": "MINOR_UNITS = {'EUR': 2, 'JPY': 0}\n",
}
_PREFERENCES = (
    "Keep answers short, and lead with the result",
    "Write the failing test before the fix",
    "Never push to main: open a pull request",
)
# Who, the kind, the text, and the file that it is about.
_NOTES = (
    (PERSON, "decision", "Use WAL mode: readers must never block the writer", "src/db.py"),
    ("claude", "contract", "Amounts are integers in minor units. Yen has none", "src/payments/money.py"),
    ("codex", "finding", "A refund is retried three times, then parked for a person", "src/payments/refunds.py"),
    ("claude", "fail", "Caching the cart at the CDN showed one customer's basket to another. Keep it private", ""),
    ("codex", "finding", "The sandbox gateway sends each webhook twice, so handlers must be idempotent", ""),
    ("claude", "finding", "The checkout tests need TZ=UTC, or the delivery dates are off by a day", ""),
    (PERSON, "contract", "Order numbers are printed on invoices, so they are never reused", ""),
    ("codex", "fail", "Running the tests in parallel deadlocks on the shared stock fixture", ""),
)
# The source, the topic, the urgency, and a summary that takes a number.
_EVENTS = (
    ("github", "ci.passed", "low", "Build {} passed on main"),
    ("github", "ci.passed", "low", "Nightly build {} is green"),
    ("github", "review.comment", "low", "New comment on pull request {}"),
    ("github", "deps.update", "low", "Dependency update {} is ready to merge"),
    ("support", "support.ticket", "medium", "Ticket {}: a customer asks where their parcel is"),
    ("feed", "news.python", "low", "Issue {} of the weekly Python digest is out"),
    ("monitor", "report.latency", "low", "Median page time was {} ms yesterday"),
)


class _Machine:
    def __init__(self, root: str, name: str, projects: tuple[str, ...]) -> None:
        self.folder = os.path.join(root, name)
        self.env = environment(self.folder)
        for project in projects:
            run_git(root, "init", f"{name}/{project}")
            run_git(root, "-C", f"{name}/{project}", "remote", "add", "origin", f"https://example.com/you/{project}")
        for path, text in _FILES.items():
            self.write(path, text)
        with self.open(15 * DAY) as memory:
            memory.config.set("machine.name", name)
            memory.config.set("brief.bytes", "1600")  # small, so that something is left out
            memory.sync.init(os.path.join(root, "memory.git"))

    def write(self, path: str, text: str) -> None:
        file = Path(self.folder, "shop", path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)

    def open(self, ago: float, by: str = PERSON, project: str = "shop") -> Memory:
        return self.open_at(lambda: time.time() - ago, by, project)

    def open_at(self, clock: Callable[[], float], by: str = PERSON, project: str = "shop") -> Memory:
        folder = os.path.join(self.folder, project)
        return Memory.open(cwd=folder, env=self.env, clock=clock, actor=by).without_upkeep()

    def sync(self, ago: float) -> None:
        with self.open(ago) as memory:
            memory.sync.run()


def _notes(laptop: _Machine, desktop: _Machine) -> None:
    with laptop.open(14 * DAY) as memory:
        for text in _PREFERENCES:
            memory.notes.add(text, kind="preference", scope="shared")
        release = memory.notes.add("Releases go out on Tuesdays", kind="decision", tags="release")
    for index, (by, kind, text, path) in enumerate(_NOTES):
        with laptop.open((12 - index) * DAY, by) as memory:
            memory.notes.add(text, kind=kind, paths=path)
    laptop.write("src/payments/refunds.py", "MAX_RETRIES = 5\n")
    laptop.sync(4 * DAY)
    desktop.sync(4 * DAY)
    with desktop.open(3 * DAY, "claude", "blog") as memory:
        memory.notes.add("Old post URLs are linked from elsewhere, and must keep redirecting", kind="contract")
    for machine, day in ((laptop, "Wednesdays, after the stand-up"), (desktop, "Thursdays, never before a holiday")):
        with machine.open(2 * DAY) as memory:
            memory.notes.edit(release.id, f"Releases go out on {day}")
    desktop.sync(5 * _HOUR)


def _decisions(laptop: _Machine) -> None:
    with laptop.open(3 * DAY, "codex") as memory:
        memory.decisions.decide("Which library should parse dates?", "dateutil", ["arrow"], why="It is already in use.")
        naming = memory.decisions.ask("What do we call the saved-items page?", ["Wishlist", "Saved"], for_person=True)
    with laptop.open(3 * DAY - _HOUR) as memory:
        memory.decisions.answer(naming.id, "Saved", say="Use the same word in the emails")
        memory.decisions.list(new=True)
    with laptop.open(6 * _HOUR, "claude") as memory:
        why = "Pages stay stable while new orders arrive."
        paging = memory.decisions.decide(
            "How should the orders list paginate?", "Cursor", ["Offset"], why=why, classes="tech"
        )
        memory.notes.add("The orders API returns next_cursor, and no page count", kind="contract", because=paging.id)
        memory.tasks.add("Move the admin table to cursors", because=paging.id)
    with laptop.open(2 * _HOUR, "codex") as memory:
        memory.decisions.decide("Where should form errors be shown?", "Under each field", ["In a banner"], classes="ux")


def _waiting(laptop: _Machine) -> None:
    with laptop.open(50 * 60, "claude") as memory:
        memory.decisions.ask(
            "Should the product list scroll without end, or show pages?",
            ["Show pages", "Scroll without end"],
            recommend="1",
            why="People lose their place when they come back from a product.",
            for_person=True,
        )
        memory.review.propose("Run the linter before every commit", kind="preference", scope="shared")
        memory.tasks.add("Make the refund tests independent of the clock", accept="pytest tests/payments -q")
    with laptop.open(20 * 60, "codex") as memory:
        memory.decisions.ask(
            "Drop the legacy_orders table from the production database?",
            ["Archive it first, then drop it", "Drop it now", "Keep it"],
            recommend="1",
            why="Nothing has read it for 90 days.",
        )
        memory.review.propose("The gateway refuses a refund after 180 days", kind="finding", tags="payments")


def _events(laptop: _Machine) -> None:
    with laptop.open(14 * DAY) as memory:
        memory.attention.pin("prod.incident")
        for topic, route in (("ci.passed", "drop"), ("ci.flaky", "dispatch"), ("vendor.*", "curate")):
            memory.notes.add(f"Route {topic} to {route}", kind="preference", scope="shared", topic=topic, route=route)
    chance = random.Random(4)
    for day in range(13, -1, -1):
        with laptop.open(day * DAY + 3 * _HOUR) as memory:
            if not day:
                memory.attention.digest()
            if day % 5 == 0:
                memory.routing.push("Checkout errors are above 2%", source="monitor", topic="prod.incident")
            for source, topic, urgency, summary in chance.sample(_EVENTS, chance.randint(3 if day else 6, 7)):
                memory.routing.push(
                    summary.format(chance.randint(100, 999)), source=source, topic=topic, urgency=urgency
                )
    with laptop.open(_HOUR) as memory:
        memory.routing.push("The gateway retires its v1 API in March", source="feed", topic="vendor.gateway")
        memory.routing.push("Fix the flaky test_stock_reservation", source="github", topic="ci.flaky")


def _transcript(session: str, cwd: str, at: float) -> str:
    """As Claude Code writes one: a command fails, and a changed one passes."""
    runs = (
        ("pytest tests/payments", "Exit code 1\nModuleNotFoundError: No module named 'stripe'", True),
        ("uv run pytest tests/payments", "14 passed", False),
    )
    blocks: list[tuple[str, object]] = [("user", {"type": "text", "text": "Check that refunds still work"})]
    for number, (line, output, failed) in enumerate(runs):
        call = f"{session}-call-{number}"
        blocks.append(("assistant", {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": line}}))
        blocks.append(("user", {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}))
    common = {"sessionId": session, "cwd": cwd, "timestamp": stamp(at)}
    return "".join(
        json.dumps({**common, "type": by, "uuid": f"{session}-{number}", "message": {"content": [block]}}) + "\n"
        for number, (by, block) in enumerate(blocks)
    )


def _learned(laptop: _Machine) -> None:
    folder, shop = Path(laptop.folder, "transcripts"), os.path.join(laptop.folder, "shop")
    folder.mkdir()
    for session, ago in (("monday", 9 * DAY), ("tuesday", 8 * DAY)):
        (folder / f"{session}.jsonl").write_text(_transcript(session, shop, time.time() - ago))
    with laptop.open(2 * _HOUR) as memory:
        memory.learning.on(auto=True)
        memory.learning.learn_from(folder)
        memory.learning.on()


def build(root: str) -> dict[str, str]:
    """Fills an empty folder, and returns the environment of the machine to look from."""
    run_git(root, "init", "--bare", "memory.git")
    laptop, desktop = _Machine(root, "laptop", ("shop",)), _Machine(root, "desktop", ("shop", "blog"))
    _notes(laptop, desktop)
    _events(laptop)
    _decisions(laptop)
    _learned(laptop)
    laptop.sync(55 * 60)
    _waiting(laptop)
    workdays.play(laptop.open_at)
    return laptop.env
