"""The settings of capture."""

from amem.base.settings import Setting, Span

CAPTURE_TRANSCRIPTS = Setting(
    "capture.transcripts", False, "Keep what you and your agents said, on this machine only.", "true or false"
)
CAPTURE_KEEP_DAYS = Span("capture.keep_days", 90, "Days for which a captured turn is kept.", 1, 36500, unit="d")
