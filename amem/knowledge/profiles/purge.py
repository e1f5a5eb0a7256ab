"""What purging a profile erases: every definition that it has had, and this machine's switches to it."""

import json

from amem.errors import NotFoundError
from amem.knowledge.profiles.sessions import key_of
from amem.knowledge.profiles.tables import PROFILE, SWITCH
from amem.storage.index.query import row_named
from amem.storage.purge import Purge, PurgeRule
from amem.storage.store import Store

PREFIX = "profile:"


def _name(payload: dict[str, str]) -> str:
    return key_of(payload.get("name") or payload.get("profile", ""))


def _find(store: Store, typed: str) -> Purge | None:
    db = store.db()
    if typed.lower().startswith(PREFIX):
        key = key_of(typed[len(PREFIX) :])
    elif not (row := row_named(db, (PROFILE.op, SWITCH.op), typed)) or not (key := _name(row["payload"])):
        return None
    every = db.execute("SELECT id, line FROM profile_rows CROSS JOIN rows USING (seq)")
    if not (ids := {row_id for row_id, line in every if key and _name(json.loads(line)["payload"]) == key}):
        raise NotFoundError("not_found", f"There has been no profile {key[:60]!r}.", "`amem focus list` names them.")
    what = f"the profile {key[:60]!r} and its description on all your machines"
    return Purge(ids, what, "To only stop using it, use `amem focus remove`.")


RULE = PurgeRule((PROFILE, SWITCH), _find, PREFIX)
