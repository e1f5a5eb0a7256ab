"""Telling the user that an agent's shell changed where their text is sent, or what is kept from being sent."""

import json
import os
import re
import shlex
from typing import TYPE_CHECKING, Any

from amem.base import actor, files, notices
from amem.base.core_settings import PRIVACY_DENY, SYNC_REMOTE
from amem.base.git import remote_urls
from amem.base.home import Space
from amem.base.privacy.display import clip, count, one_line
from amem.base.settings import Setting, Value

if TYPE_CHECKING:
    from amem.storage.store import Store

# A command line may hold a token anywhere, so its value is treated as a secret's.
_NEVER_SHOWN = {"executor.command"}
ANNOUNCED = _NEVER_SHOWN | {
    SYNC_REMOTE.key,
    PRIVACY_DENY.key,
    *("judge.kind", "judge.url", "judge.model", "judge.key_env", "learn.model", "focus.send_titles"),
    *("delivery.channels", "telegram.url", "telegram.token", "telegram.chat", "webhook.url"),
    *("executor.kind", "openclaw.folder", "focus.send_screenshots"),
}
_EARLIER_DENY_LIST = "privacy-deny-before.txt"
_LONGEST_VALUE = 300


def _agent(store: "Store") -> str | None:
    """--as-person is only the agent's word that the user asked, so it does not silence the notice."""
    by = store.actor
    if by == actor.PERSON:
        by = actor.from_environment(store.env, at_terminal=os.isatty(0))
    return None if by == actor.PERSON else by


def _typed(value: Value) -> str:
    if isinstance(value, list):
        return ",".join(value)
    return value if isinstance(value, str) else json.dumps(value)


def _shown(value: Value) -> str:
    """Without a URL's password or query, either of which may be a credential."""
    text = re.sub(r"(://[^?#]*)(?:[?#].*)?", r"\1", remote_urls.without_credentials(_typed(value)))
    return clip(one_line(text), _LONGEST_VALUE)


def _way_back(store: "Store", space: Space, setting: Setting[Any], old: Value) -> str:
    key, is_unset = setting.key, old == setting.default
    rest = "" if _shown(old) == _typed(old) else ", with the credentials or other parts left out here"
    if setting is SYNC_REMOTE and not space.is_personal:
        return f"run `amem space set {space.name} --remote {shlex.quote(_shown(old))}`{rest}"
    if setting is SYNC_REMOTE:
        return "run `amem sync off`" if is_unset else f"run `amem sync init {shlex.quote(_shown(old))}`{rest}"
    if is_unset:
        return f"run `amem config unset {key}`"
    if setting is PRIVACY_DENY:
        path = store.home.path(_EARLIER_DENY_LIST)
        files.replace(path, f"deny = {json.dumps(old, ensure_ascii=False)}\n".encode(), durable=True)
        return f"move the line in {path} to [privacy] in {store.home.config}"
    if setting.secret or key in _NEVER_SHOWN:
        return f"give `amem config set {key}` your earlier value"
    return f"run `amem config set {key} {shlex.quote(_shown(old))}`{rest}"


def _change(setting: Setting[Any], old: Any, new: Any) -> str:
    if setting is PRIVACY_DENY:
        return f"{count(len({*old} - {*new}), 'word')} removed and {len({*new} - {*old}):,} added"
    if setting.secret or setting.key in _NEVER_SHOWN:
        return "to a value that is not shown" if new else "to nothing"
    return f"to {_shown(new) or 'nothing'}"


def announce(store: "Store", space: Space, setting: Setting[Any], old: Value, new: Value) -> None:
    """Changes that follow each other make one notice, which leads back to the value before the first.

    One that was undone is told too, since text may have been sent in between.
    """
    if setting.key not in ANNOUNCED or old == new or not (agent := _agent(store)):
        return
    earlier = notices.waiting(space, setting.key)
    back = earlier.get("back") or _way_back(store, space, setting, old)
    change = f"{_change(setting, old, new)} (by {one_line(agent)})"
    first = earlier.get("first")
    changes = f"{first}, and last {change}" if first else change
    what = setting.key if space.is_personal else f"the remote of the space {space.name}"
    message = f"An agent changed {what}: {changes}. To put it back, {back}."
    notices.leave(space, setting.key, message, back=back, first=first or change)
