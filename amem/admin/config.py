"""`memory.config` and `memory.formats`: this machine's settings, and the home's minimum amem version (its floor)."""

from dataclasses import dataclass
from typing import Any

from amem.base import settings
from amem.base.actor import require_person
from amem.base.core_settings import PROJECTS_OFF, SYNC_REMOTE
from amem.base.git import remote_urls
from amem.base.settings import Setting, Value
from amem.errors import invalid
from amem.knowledge.projects import off_periods
from amem.learning.model.settings import MODEL
from amem.storage import floors
from amem.storage.floors import Floor
from amem.storage.store import Capability, operation
from amem.version import VERSION

_HIDDEN = "(hidden)"


@dataclass
class SettingValue:
    key: str
    value: Value
    default: Value
    about: str


@dataclass
class FormatsReport:
    version: str
    file: str
    floors: list[Floor]


class Config(Capability):
    @operation
    def get(self, key: str) -> SettingValue:
        setting = self._named(key)
        value = self._store.settings[setting]
        if setting.secret and value:
            value = [_HIDDEN] * len(value) if isinstance(value, list) else _HIDDEN
        shown = remote_urls.without_credentials(value) if setting is SYNC_REMOTE else value
        return SettingValue(key, shown, setting.default, setting.about)

    def _named(self, key: str) -> Setting[Any]:
        return settings.named(self._store.catalog.settings(), key)

    @operation
    def set(self, key: str, value: Value) -> SettingValue:
        """Change a setting. The value may be given as it would be typed: "4800", "off", "one,two"."""
        setting = self._named(key)
        if setting is SYNC_REMOTE:
            raise invalid("A remote is checked before it is used.", "Run `amem sync init URL`.")
        return self._save(setting, setting.read(value))

    @operation
    def unset(self, key: str) -> SettingValue:
        return self._save(self._named(key), None)

    def _save(self, setting: Setting[Any], value: Value | None) -> SettingValue:
        if setting.key.startswith("judge.") and self._store.settings_or_defaults(MODEL)[0][MODEL] == "judge":
            require_person(self._store.actor, f"change {setting.key} while whole sessions are sent to the judge")
        if setting is PROJECTS_OFF:
            with self._store.writing():
                before = self._store.settings_or_defaults(PROJECTS_OFF)[0][PROJECTS_OFF]
                off_periods.record(
                    self._store.home, before, value if isinstance(value, list) else [], self._store.now()
                )
        self._store.set(setting, value)
        return self.get(setting.key)

    @operation
    def list(self) -> list[SettingValue]:
        known = self._store.catalog.settings()
        for key in sorted(self._store.settings.given.keys() - known.keys()):
            self._store.notify(f"{self._store.home.config} has a setting {key}, which this amem does not know.")
        return [self.get(key) for key in known]


class Formats(Capability):
    @operation
    def get(self) -> FormatsReport:
        return FormatsReport(VERSION, self._store.home.formats, list(self._store.floors.highest.values()))

    @operation
    def raise_floor(self, scope: str, version: str) -> FormatsReport:
        """Raise the minimum amem version, so that an amem older than `version` refuses this home."""
        store = self._store
        require_person(store.actor, "raise the minimum amem version")
        if floors.load(store.home, store.now()).raise_to(scope, version):
            with store.writing():
                raised = floors.load(store.home, store.now())
                raised.raise_to(scope, version)
                raised.save()
            store.reload()
            store.changed()
        return self.get()
