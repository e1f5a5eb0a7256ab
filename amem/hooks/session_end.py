"""`amem hook session-end`. Hosts wait a second at most, so it only asks for detached work."""

from __future__ import annotations

import os
import time

from amem.base import jobs
from amem.base.git.repository import Repository
from amem.base.settings import Settings
from amem.knowledge.history import pending
from amem.knowledge.history.settings import CAPTURE_TRANSCRIPTS
from amem.recall.brief import cache
from amem.storage.log import listing
from amem.sync import auto

TYPE_CHECKING = False
if TYPE_CHECKING:
    from amem.base.home import Home
    from amem.hooks.host import Event


def respond(home: Home, event: Event) -> tuple[str, str]:
    # Without a current sidecar the project is slow to work out, and the capture job checks it anyway.
    start = cache.current(home, Repository.find(event.cwd), listing.current_stamp(home), time.time())
    if start and start.off:
        return "", ""
    settings = Settings.load(home.config)
    transcript = os.path.join(event.cwd, os.path.expanduser(event.text("transcript_path").replace("\0", "")))
    if settings[CAPTURE_TRANSCRIPTS] and os.path.isfile(transcript):
        pending.add(home, os.path.abspath(transcript))
        jobs.request(home, os.environ, "capture")
    auto.request(home, os.environ, is_on=auto.is_on(settings))
    return "", ""
