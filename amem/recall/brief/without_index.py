"""A brief of the preferences alone, read from the log, for a session that starts while the index is not ready."""

from collections.abc import Mapping
from contextlib import closing

from amem.base.core_settings import BRIEF_BYTES, PROJECTS_OFF
from amem.base.git.repository import Repository
from amem.base.home import Home
from amem.base.privacy.display import SHORT_ID
from amem.base.settings import Settings
from amem.errors import InputError
from amem.knowledge.notes.live_sources import LiveSources
from amem.knowledge.notes.vocabulary import PREFERENCES_SINCE
from amem.knowledge.profiles import active
from amem.knowledge.projects import checkouts, identity, links
from amem.recall.brief import cache, preferences
from amem.storage import floors
from amem.storage.index import excerpt
from amem.storage.index.projection import Catalog
from amem.sync import auto

# The preferences, and the rows on projects and profiles, which say where and when each holds.
_WANTED = (b'"kind":"preference"', b'"op":"pro')
# A change of direction takes notes back, and counts only beside its question and answer.
_IF_NAMED = (b'"op":"checkpoint',)
_NOTICE = "Notice: The notes were not ready in time. They follow later in this session, or from `amem brief`.\n"


def _settings(home: Home) -> tuple[int, list[str], bool]:
    try:
        settings = Settings.load(home.config)
        return settings[BRIEF_BYTES], settings[PROJECTS_OFF], auto.is_on(home, settings)
    except InputError:  # the whole brief tells the user
        return BRIEF_BYTES.default, [], False


def build(
    home: Home, catalog: Catalog, repository: Repository | None, env: Mapping[str, str], host: str, now: float
) -> cache.SessionStart:
    with_preferences = floors.load(home, now).is_at_least(PREFERENCES_SINCE)
    budget, switched_off, auto_sync = _settings(home)
    known = checkouts.load(home, repository) if repository else None
    checkout = known
    if repository and not (known and known.is_current(repository)):
        checkout = identity.identify(repository, known, env)
    with closing(excerpt.index_of(home, catalog, _WANTED, _IF_NAMED)) as db:
        keys = links.family(links.in_force(db), checkout.key) if checkout else []
        if checkout and checkout.literal:  # its link may not be written yet
            keys = [*dict.fromkeys([*keys, *links.family(links.in_force(db), checkout.literal)])]
        if known and not checkouts.is_url_key(known.key):  # the link to the first remote may not be written yet
            keys = [*dict.fromkeys([*keys, known.key])]
        profile = active.key(db, now)
        live = preferences.live(db, keys, now, profile) if with_preferences else []
    sources = LiveSources(home, lambda: (repository, keys), env, host)
    told = [rule for rule in live if not sources.withholds(rule)]
    slot = preferences.fill(told, budget, budget * preferences.SESSION_SHARE)
    curated = {
        "text": _NOTICE,
        "shown": [rule.id[:SHORT_ID] for rule in slot.shown],
        "is_partial": True,
        "auto_sync": auto_sync,
        "learns": False,
        "off": not set(keys).isdisjoint(switched_off),
        "keys": keys,
        "profile": profile,
        "checked": None,
        "by_host": False,
        "has_unread_sources": False,
        "once": preferences.announcements(told, [rule.id for rule in slot.shown]),
        "messages": [],
    }
    return cache.SessionStart(curated, preferences.sidecar_fields(slot))
