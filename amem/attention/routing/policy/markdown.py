"""Reading and writing the routing policy as POLICY.md.

A rule that is missing from the file is removed, so a line that might be meant as a rule is never skipped: if it cannot
be read, that is an error. Text that is only informative is written in comments or under Learned.
"""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from amem.attention.routing.policy.current import Policy, QuietHours, Rule
from amem.attention.routing.vocabulary import THRESHOLDS
from amem.base.privacy.display import SHORT_ID, clip, count, one_line
from amem.base.text import unix_lines
from amem.base.when.hours import MINUTES_A_DAY, read_range, written
from amem.errors import InputError, invalid, one_of
from amem.knowledge.notes import routing_rules
from amem.knowledge.notes.vocabulary import ROUTES
from amem.knowledge.profiles.sessions import key_of


def hours(typed: str) -> str:
    if found := read_range(typed):
        start, end = found
        # With am or pm on one side only, the other side could be either.
        if start.has_half == end.has_half and start.minutes not in (end.minutes, MINUTES_A_DAY):
            return written(start.minutes, end.minutes)
    raise invalid(f"{typed[:40]!r} is not a range of hours.", "Write it as 23:00-08:00, or 00:00-24:00 for all day.")


def parse_scene(typed: str) -> str:
    return one_of("scene", re.sub(r"[\s-]+", "_", typed.strip().lower()), tuple(THRESHOLDS))


def threshold(typed: str) -> float:
    if found := re.fullmatch(r"([0-9]+|[0-9]*[.,][0-9]+) ?(%?)", typed.strip()):
        value = float(found[1].replace(",", ".") + ("e-2" if found[2] else ""))
        if value <= 1:
            return round(value, 4)
    raise invalid(f"{typed[:40]!r} is not a threshold.", "Give a number from 0 to 1, such as 0.8.")


MUTED, RULES, QUIET, SCENE_THRESHOLDS, LEARNED = "Muted topics", "Rules", "Quiet hours", "Scene thresholds", "Learned"
_SECTIONS = {name.lower(): name for name in (MUTED, RULES, QUIET, SCENE_THRESHOLDS, LEARNED)}
_LINES_NAMED = 10

_BULLET = re.compile(r"(?:[-*+\u2013\u2014] |[•◦▪·] ?|[0-9]+[.)] |-$)(.*)")
_RULER = re.compile(r"([-=*_])(?: ?\1){2,}|```\w*")
_PROJECT = re.compile(r"(?i)(?=.*\)$)(.*?) ?\(project:? (.+)\)")
_PROFILE = re.compile(r"(?i) ?\(profile:? ([^()]*[^() ]) ?\)")
_ARROW = re.compile(r"[-\u2013\u2014=]{1,2}>|[→⇒⟶➔]")
_EXCEPT = re.compile(r"(?i)(?:except|whitelist|allow)(?: ?:| ) ?(.+)")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))


class Entry(NamedTuple):
    """A rule as the file has it."""

    glob: str
    route: str
    project: str = ""
    profile: str = ""

    @classmethod
    def of(cls, rule: Rule) -> "Entry":
        return cls(one_line(rule.glob), rule.route, one_line(rule.project), key_of(rule.profile))

    @property
    def section(self) -> str:
        return MUTED if self.route == "drop" else RULES

    @property
    def place(self) -> str:
        name = "".join(c if c.isprintable() and c not in "%()<>#" else quote(c) for c in self.profile)
        return f" (project {self.project})" * bool(self.project) + f" (profile {name})" * bool(name)

    def __str__(self) -> str:
        return f"{self.glob} -> {self.route}{self.place}"


def bad_lines_error(problems: list[str]) -> InputError:
    more = [f"And {count(len(problems) - _LINES_NAMED, 'more line')}."] * (len(problems) > _LINES_NAMED)
    return InputError(
        "bad_line", "\n".join(problems[:_LINES_NAMED] + more), "Nothing was changed. Correct that and try again."
    )


def _unquoted(typed: str) -> str:
    """The text without the quotes, backticks and escapes that people and Markdown editors add."""
    return re.sub(r"\\(?=[*_\[\]#])", "", typed.strip(" `\"'\u2018\u2019\u201c\u201d"))


class Document:
    def __init__(self, text: str) -> None:
        self.sections: set[str] = set()
        # Each rule with its line number.
        self.entries: dict[Entry, int] = {}
        self.thresholds: dict[str, float] = {}
        self._hours: set[str] = set()
        self._whitelist: set[str] = set()
        self._section, self._depth = "", 0
        self._open_comment = 0
        problems = []
        for number, line in enumerate(unix_lines(text).translate(_INVISIBLE).split("\n"), 1):
            try:
                self._read(number, " ".join(self._uncommented(number, line).split()))
            except InputError as error:
                problems.append(f"Line {number}: {error}")
        if self._open_comment:
            problems.append(f"Line {self._open_comment}: This comment never ends. Close it with -->.")
        if problems:
            raise bad_lines_error(problems)
        if not self.sections:
            raise invalid("There is no section of a policy in this text.", "`amem policy` prints the form.")

    @property
    def quiet(self) -> QuietHours:
        return QuietHours(tuple(sorted(self._hours)), tuple(sorted(self._whitelist)))

    def _uncommented(self, number: int, line: str) -> str:
        if self._section == LEARNED:
            return line
        kept = ""
        while True:
            before, mark, line = line.partition("-->" if self._open_comment else "<!--")
            kept += "" if self._open_comment else before
            if not mark:
                return kept
            self._open_comment = 0 if self._open_comment else number

    def _read(self, number: int, line: str) -> None:
        if not line or _RULER.fullmatch(line):
            return
        depth = len(line) - len(line.lstrip("#"))
        is_item = _BULLET.fullmatch(line)
        name = "" if is_item else _SECTIONS.get(line.strip("#*_: ").lower(), "")
        # Under Learned, a bare word is prose too.
        if name and (depth or not self._depth or self._section != LEARNED):
            self._section, self._depth = name, depth
            self.sections.add(name)
        elif depth:
            if not self._depth or depth <= self._depth:
                self._section = ""
        elif self._section == LEARNED:
            return
        elif self._section and is_item:
            if (item := re.sub(r" # .*", "", is_item[1])) and item.lower() != "(none)":
                self._item(number, item)
        elif self._section:
            raise invalid("It is not an item of a list.", 'Start it with "- ", or put it between <!-- and -->.')
        elif is_item:
            raise invalid("It is under no known heading.", f"Those are: {', '.join(_SECTIONS.values())}.")

    def _item(self, number: int, item: str) -> None:
        if self._section == SCENE_THRESHOLDS:
            self._threshold(item)
        elif self._section != QUIET:
            self.entries.setdefault(self._entry(item), number)
        elif allowed := _EXCEPT.fullmatch(item):
            self._whitelist.update(routing_rules.glob(_unquoted(glob)) for glob in allowed[1].split(","))
        else:
            self._hours.add(hours(_unquoted(item)))

    def _entry(self, item: str) -> Entry:
        profile = key_of(unquote(named[1])) if (named := _PROFILE.search(item)) else ""
        item = _PROFILE.sub("", item, count=1)
        item, project = placed.groups() if (placed := _PROJECT.fullmatch(item)) else (item, "")
        glob, *after = map(_unquoted, _ARROW.split(item, maxsplit=1))
        if self._section == MUTED and after and after[0].lower() != "drop":
            raise invalid("A muted topic has no route.", f'Move the line to "{RULES}".')
        if self._section == RULES and not after:
            raise invalid("A rule needs an arrow and a route.", "Write it as `- ci.* -> digest`.")
        return Entry(
            routing_rules.glob(glob), one_of("route", after[0].lower(), ROUTES) if after else "drop", project, profile
        )

    def _threshold(self, item: str) -> None:
        name, *after = map(_unquoted, re.split("[=:]", item, maxsplit=1))
        if not after:
            raise invalid("A threshold needs a scene and a number.", "Write it as `- meeting = 0.9`.")
        scene, value = parse_scene(name), threshold(after[0])
        if self.thresholds.setdefault(scene, value) != value:
            raise invalid(f"{scene} has another threshold above.", "Keep one of them.")


_TEXT_BYTES = 120
_HINTS = {
    MUTED: "One topic or glob on each line, as in: - marketing.*",
    RULES: f"A glob, an arrow and one of {', '.join(ROUTES)}, as in: - ci.* -> digest",
    QUIET: 'In local time, as in "- 23:00-08:00". A line such as "- except family" lets a topic through.',
    SCENE_THRESHOLDS: "The score from 0 to 1 at which an event interrupts. A scene that is left out has its default.",
    LEARNED: "From your feedback. This section is never read back.",
}


def _rule(rule: Rule, remarks: Mapping[str, str]) -> str:
    entry = Entry.of(rule)
    marks = ", ".join(filter(None, [rule.id[:SHORT_ID], "disputed" * bool(rule.dispute), remarks.get(rule.id)]))
    comment = f"{one_line(marks)}: {clip(one_line(rule.text), _TEXT_BYTES)}"
    what = entry.glob + entry.place if rule.route == "drop" else str(entry)
    return f"{what}  <!-- {comment.replace('-->', '--&gt;').replace('<!--', '&lt;!--')} -->"


def markdown(policy: Policy, learned: Sequence[str], remarks: Mapping[str, str]) -> str:
    """`remarks` are by the id of a rule, and go in its comment."""
    rules = sorted(policy.rules, key=lambda rule: (rule.project, rule.glob, rule.route, rule.id))
    items = {
        MUTED: [_rule(rule, remarks) for rule in rules if rule.route == "drop"],
        RULES: [_rule(rule, remarks) for rule in rules if rule.route != "drop"],
        QUIET: [*map(one_line, policy.quiet.hours), *(f"except {one_line(glob)}" for glob in policy.quiet.whitelist)],
        SCENE_THRESHOLDS: [f"{scene} = {value:g}" for scene, value in policy.thresholds.items()],
        LEARNED: [one_line(line).removeprefix("- ") for line in learned],
    }
    sections = [
        "".join([f"## {heading}\n\n<!-- {_HINTS[heading]} -->\n", *(f"- {line}\n" for line in lines)])
        for heading, lines in items.items()
    ]
    return "\n".join(["# Routing policy\n", *sections])
