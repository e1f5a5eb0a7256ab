"""Made-up hours at the desk, as the focus monitor sees them."""

import time
from collections.abc import Callable

from amem.base.times import DAY
from amem.memory import Memory

# Just short of the silence that the monitor takes for absence.
_STEP_SECONDS = 110
# The app, the title, and for how many steps it is in front.
_WINDOWS = (
    ("Code", "refunds.py - shop", 11),
    ("Firefox", "Refunds - Stripe API Reference", 4),
    ("Slack", "#random", 2),
    ("Code", "test_refunds.py - shop", 8),
    ("Firefox", "Front page - Reddit", 2),
    ("Terminal", "pytest tests/payments", 6),
    ("Zenith", "Untitled", 2),
    ("Firefox", "Funny cats compilation - YouTube", 2),
    ("Code", "money.py - shop", 7),
)


def play(open_at: Callable[[Callable[[], float]], Memory]) -> None:
    """A stint yesterday, and one that still goes on. `open_at` gives a memory with that clock."""
    end = time.time()
    now = end - 2 * DAY
    with open_at(lambda: now) as memory:
        focus = memory.focus
        focus.add("Coding", about="refunds and payments in the shop")
        focus.add(template="design-review")
        memory.notes.add("Keep each change small enough to review", kind="preference", scope="shared", profile="Coding")
        focus.block(title="Reddit", profile="Coding")
        focus.allow(app="Terminal", always=True)
        for ago, windows in ((DAY, _WINDOWS[3:6]), (0, _WINDOWS)):
            now = end - ago - _STEP_SECONDS * sum(steps for *_, steps in windows)
            focus.start("Coding", duration="2h")
            for app, title, steps in windows:
                for _ in range(steps):
                    now += _STEP_SECONDS
                    focus.observe(app, title)
            if ago:
                focus.stop()
