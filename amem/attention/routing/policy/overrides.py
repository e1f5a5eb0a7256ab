"""Finding the rules that take events from a pin or from another rule, so that a listing shows what really holds."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from amem.attention.routing.patterns import covers
from amem.attention.routing.policy.current import Policy, Rule
from amem.attention.routing.policy.model import Override


def _example(glob: str, filler: str = "~") -> str:
    """A topic that the glob matches, with `filler` for each `*`."""
    return re.sub(r"\[(.)[^]]{0,200}]|[*?]", lambda found: found[1] or (filler if found[0] == "*" else "~"), glob)


def _shared_topics(one: str, other: str) -> Iterator[str]:
    """Topics that both globs may match. The last two are for globs that cross, as `prod.*` and `*.failed` do."""
    starts = sorted(re.split(r"[*?[]", glob, maxsplit=1)[0] for glob in (one, other))
    if starts[1].startswith(starts[0]):
        yield from (_example(one), _example(other))
        yield from (_example(a, _example(b, "").strip(".")) for a, b in ((one, other), (other, one)))


def _overrides(policy: Policy, subject: Rule, matches: Callable[[str], bool]) -> Iterator[Override]:
    for other in policy.rules:
        pairs = ((subject.project, other.project), (subject.profile, other.profile))
        if other.id == subject.id or any(own and theirs and own != theirs for own, theirs in pairs):
            continue
        topics = (topic for topic in _shared_topics(subject.glob, other.glob) if matches(topic))
        if not (topic := next((topic for topic in topics if covers(other.glob, topic)), None)):
            continue
        rules = [rule for rule in policy.rules if rule.project in ("", subject.project, other.project)]
        if policy._replace(rules=rules, profile=subject.profile or other.profile).rule_for(topic) != other:
            continue
        is_whole = topic == _example(subject.glob) and all(theirs in ("", own) for own, theirs in pairs)
        # A rule with the same route changes nothing, and is worth a mark only on its duplicate.
        if other.route != subject.route or (is_whole and subject.id):
            yield Override(other.id, other.glob, other.route, other.project or None, other.profile or None, is_whole)


def of_rule(policy: Policy, rule: Rule) -> list[Override]:
    return [*_overrides(policy, rule, partial(covers, rule.glob))]


def of_pin(policy: Policy, glob: str, matches: Callable[[str], bool]) -> list[Override]:
    """Rules are applied before pins, so any rule that matches wins."""
    return [*_overrides(policy, Rule("", glob, "interrupt", ""), matches)]
