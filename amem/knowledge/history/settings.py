"""The settings of capture."""

from amem.base.settings import Setting, whole_number

CAPTURE_TRANSCRIPTS = Setting(
    "capture.transcripts", False, "Keep what you and your agents said, on this machine only.", "true or false"
)
CAPTURE_KEEP_DAYS = whole_number("capture.keep_days", 90, "Days for which a captured turn is kept.", 1, 36500)
