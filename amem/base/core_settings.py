"""The settings that several packages or the hot paths read. Any other is in its own package's `settings.py`."""

from amem.base.settings import Setting, Span, whole_number

BRIEF_BYTES = whole_number("brief.bytes", 4800, "The size of a brief, counting all of its text.", 300, 8000)
MACHINE_NAME = Setting("machine.name", "", "What other machines call this one; the host name if empty.", "text")
PRIVACY_DENY: Setting[list[str]] = Setting(
    "privacy.deny", [], "Words and phrases that are never stored or published.", "a list of words"
)
PROJECTS_OFF: Setting[list[str]] = Setting(
    "projects.off", [], "Projects where hooks and capture are silent. Set by `amem project off`.", "a list of keys"
)
RECALL_SEMANTIC = Setting(
    "recall.semantic", False, "Search by meaning too. Needs the extra `semantic`, then `amem reindex`.", "true or false"
)
ROUTING_KEEP_DAYS = Span("routing.keep_days", 30, "Days for which routed events are kept.", 2, 3650, unit="d")
SYNC_REMOTE = Setting("sync.remote", "", "The git remote. Set by `amem sync init`.", "a git URL or path")
SYNC_AUTO = Setting("sync.auto", True, "Sync in the background after writes and at session start.", "true or false")
SYNC_TIMEOUT = Span("sync.timeout", 60, "Seconds that an unattended sync may wait for git.", 1, 3600)
