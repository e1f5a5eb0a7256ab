"""The autonomy policy: which questions may be decided without the user, computed from the autonomy rows."""

import sqlite3
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from amem.storage.index.query import unseen
from amem.work.decisions.vocabulary import LEVELS

DEFAULT_LEVEL = "standard"
DEFAULT_CAPS = {"daily_cap": 25.0, "project_cap": 100.0}
# The project's cap is on what it spent in this many days.
PROJECT_CAP_DAYS = 30


class RuleKey(NamedTuple):
    """What an autonomy rule applies to. An empty project means everywhere, and an empty path the whole project."""

    setting: str
    of_class: str
    project: str
    path: str

    @classmethod
    def of(cls, payload: Mapping[str, Any]) -> "RuleKey":
        return cls(*(payload.get(field, "") for field in cls._fields))


def leniency(setting: str, value: str) -> float:
    """Rank a rule's value, lower being stricter. A value that this amem does not know is the strictest."""
    if setting == "level":
        return next((rank for rank, level in enumerate(LEVELS) if level == value), 0)
    if setting == "owner":
        return value == "allow"
    try:
        return max(0.0, float(value))
    except ValueError:
        return 0


def _covers(rule_path: str, path: str) -> bool:
    return rule_path in ("", ".", path) or path.startswith(f"{rule_path}/") or fnmatchcase(path, rule_path)


class Policy:
    def __init__(self, db: sqlite3.Connection) -> None:
        # For each rule: its latest rows, and its value. If machines set it concurrently, the stricter value wins.
        self.latest: dict[RuleKey, list[str]] = {}
        self.rules: dict[RuleKey, str] = {}
        rows = unseen(db, "SELECT line FROM autonomy CROSS JOIN rows USING (seq)")
        for row in sorted(rows, key=lambda row: row["id"]):
            rule_key, value = RuleKey.of(row["payload"]), row["payload"]["value"]
            self.latest.setdefault(rule_key, []).append(row["id"])
            self.rules[rule_key] = min(
                value, self.rules.get(rule_key, value), key=lambda v: leniency(rule_key.setting, v)
            )

    def _leniency(
        self, setting: str, of_class: str, projects: Sequence[str], paths: Sequence[str], default: str
    ) -> float:
        """The leniency that applies to these paths: each path takes its narrowest rule, and the strictest path wins."""
        rules = {
            rule_key: leniency(setting, value)
            for rule_key, value in self.rules.items()
            if rule_key[:2] == (setting, of_class) and rule_key.project in ("", *projects)
        }
        # A question about a folder is also about whatever has a rule inside it.
        inside = [rule_key.path for rule_key in rules if any(_covers(path, rule_key.path) for path in paths)]
        results = []
        for path in [*paths, *inside] or [""]:
            fitting = [(bool(p.project), len(p.path), -value) for p, value in rules.items() if _covers(p.path, path)]
            results.append(-max(fitting)[2] if fitting else leniency(setting, default))
        return min(results)

    def level(self, projects: Sequence[str], paths: Sequence[str] = ()) -> str:
        return LEVELS[int(self._leniency("level", "", projects, paths, DEFAULT_LEVEL))]

    def is_reserved(self, of_class: str, projects: Sequence[str], paths: Sequence[str] = ()) -> bool:
        return not self._leniency("owner", of_class, projects, paths, "allow")

    def cap(self, setting: str, projects: Sequence[str]) -> float:
        return self._leniency(setting, "", projects, (), str(DEFAULT_CAPS[setting]))

    def paths_named_in(self, text: str) -> list[str]:
        """The paths with a rule that a question mentions, so that leaving out --path does not get past the rule."""
        words = [word.strip("`'\"()[],.;:?!").removeprefix("./") for word in text.split() if "/" in word or "." in word]
        return [word for word in words if any(p.path not in ("", ".") and _covers(p.path, word) for p in self.rules)]
