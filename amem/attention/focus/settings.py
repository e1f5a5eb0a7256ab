"""The settings of the focus monitor."""

from amem.base.settings import Setting

SEND_TITLES = Setting(
    "focus.send_titles",
    False,
    "Let a judge other than the built-in one see window titles, and the notes that match them.",
    "true or false",
    guarded=True,
)
SEND_SCREENSHOTS = Setting(
    "focus.send_screenshots",
    False,
    "Let a model that judges see a screenshot of a window that it finds unclear. X11 only.",
    "true or false",
    guarded=True,
)
