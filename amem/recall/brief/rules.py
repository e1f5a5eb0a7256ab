"""The order of preferences, and the section for those that hold only for certain files. The file hook loads this."""

from collections.abc import Iterable, Sequence

from amem.base.privacy.display import clip
from amem.knowledge.notes.stored import StoredNote
from amem.knowledge.notes.vocabulary import EVERY_FILE
from amem.recall.brief.lines import mode_name, paths_of, quoted, rule_line, size

# A rule for certain files has no slot to share, so its reason comes too, within limits.
_WHOLE_RULE_BYTES = 600
_SCOPES_BYTES = 120
_SHORTEST_SCOPE = 20


def holds_everywhere(rule: StoredNote) -> bool:
    return not (paths := rule.payload.get("paths")) or not EVERY_FILE.isdisjoint(paths)


def _is_imported(rule: StoredNote) -> bool:
    """A rule that came back from the user's own export is still theirs. Its origin then names no other source."""
    origin = rule.payload.get("origin", "")
    is_exported = origin.startswith("amem:") or ("copy_of" in rule.payload and origin.count(":") == 1)
    return bool(origin) and not is_exported


def in_order(rules: Iterable[StoredNote], now: float) -> list[StoredNote]:
    """The profile's rules, then the user's own, newest first, then imported ones in the order of their files.

    A rule dated far in the future goes last, or it would stay first for ever.
    """

    def place(rule: StoredNote) -> tuple[object, ...]:
        is_imported = _is_imported(rule)
        order = (rule.row["clock"], 0) if is_imported else (-rule.touched, -rule.row["clock"])
        return "profile" not in rule.payload, is_imported, rule.is_misdated(now), order

    return sorted(rules, key=place)


def scopes(rules: Sequence[StoredNote], room: int) -> str:
    """Two lines that say which files have rules of their own, or nothing if there is no room for them."""
    start = "## Preferences for certain files\n- Told when you touch them, or by `amem brief --path`: "
    room = min(room - size(start) - 1, _SCOPES_BYTES)
    paths = quoted(", ".join(dict.fromkeys(path for rule in rules for path in rule.payload["paths"])))
    return f"{start}{clip(paths, room)}\n" if rules and room >= _SHORTEST_SCOPE else ""


def for_files(rules: Sequence[StoredNote], room: int) -> tuple[str, list[StoredNote]]:
    """The rules that fit, under a heading for each scope, and which they are."""
    by_heading: dict[str, str] = {}
    shown = []
    for rule in rules:
        mode = f", only in {mode_name(rule)}" if "profile" in rule.payload else ""
        heading = f"## Preferences for {paths_of(rule)}{mode}\n"
        line = rule_line(rule, whole=size(rule.payload["text"]) <= _WHOLE_RULE_BYTES)
        if (needed := size(line) + size(heading) * (heading not in by_heading)) <= room:
            by_heading[heading] = by_heading.get(heading, heading) + line
            shown.append(rule)
            room -= needed
    return "".join(by_heading.values()), shown
