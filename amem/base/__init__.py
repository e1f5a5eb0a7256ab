"""Files, locks, settings, times, git, HTTP, the model client and the secret screen. Nothing here knows about notes."""
