"""The settings of learning with a model. They send text off the machine and spend money, so they are the user's."""

from amem.base.settings import Setting, Span, whole_number

MODEL: Setting[str] = Setting(
    "learn.model",
    "",
    "What reads finished sessions for lessons. It is sent their turns, and the notes that match. If empty, none does.",
    "claude, codex, gemini, judge or empty",
    lambda name: name in ("", "claude", "codex", "gemini", "judge"),
    guarded=True,
)
CALLS_PER_DAY = whole_number("learn.calls_per_day", 10, "Calls to learn.model in any 24 hours, at most.", 0, 1000)
TIMEOUT = Span("learn.timeout", 300, "Seconds that one call to learn.model may take.", 1, 3600)
CALLS_PER_DAY.guarded = TIMEOUT.guarded = True
