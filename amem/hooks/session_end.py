"""`amem hook session-end`. Hosts wait a second at most, so it only asks for detached work."""

from __future__ import annotations

import os
import time

from amem.history import pending
from amem.history.settings import CAPTURE_TRANSCRIPTS
from amem.home import detach
from amem.home.repository import Repository
from amem.home.settings import SYNC_AUTO, SYNC_REMOTE, Settings
from amem.log import listing
from amem.recall import sidecars

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.home.layout import Home
    from amem.hooks.host import Event


def respond(home: Home, event: Event) -> tuple[str, str]:
    # Without a current sidecar the project is slow to work out, and the capture job checks it anyway.
    start = sidecars.current(home, Repository.find(event.cwd), listing.current_stamp(home), time.time())
    if start and start.off:
        return "", ""
    settings = Settings.load(home.config)
    transcript = os.path.join(event.cwd, os.path.expanduser(event.text("transcript_path").replace("\0", "")))
    if settings[CAPTURE_TRANSCRIPTS] and os.path.isfile(transcript):
        pending.add(home, os.path.abspath(transcript))
        detach.request(home, os.environ, "capture")
    if settings[SYNC_REMOTE] and settings[SYNC_AUTO] and detach.auto_sync_allowed(os.environ):
        detach.request(home, os.environ, "sync")
    return "", ""
