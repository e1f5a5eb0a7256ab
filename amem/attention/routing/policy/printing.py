"""The policy as a POLICY.md. Whatever is only for reading is in a comment, or under Learned."""

from collections.abc import Sequence

from amem.attention.routing.policy.current import Policy, Rule
from amem.attention.routing.policy.document import LEARNED, MUTED, QUIET, RULES, THRESHOLDS, Entry
from amem.base.privacy.display import clip, one_line
from amem.knowledge.notes.vocabulary import ROUTES, SHORT_ID

_TEXT_BYTES = 120
_HINTS = {
    MUTED: "One topic or glob on each line, as in: - marketing.*",
    RULES: f"A glob, an arrow and one of {', '.join(ROUTES)}, as in: - ci.* -> digest",
    QUIET: 'In local time, as in "- 23:00-08:00". A line such as "- except family" lets a topic through.',
    THRESHOLDS: "The score from 0 to 1 at which an event interrupts. A scene that is left out has its default.",
    LEARNED: "From your feedback. This section is never read back.",
}


def _rule(rule: Rule) -> str:
    entry = Entry.of(rule)
    said = clip(one_line(rule.text), _TEXT_BYTES).replace("-->", "--&gt;").replace("<!--", "&lt;!--")
    what = entry.glob + entry.place if rule.route == "drop" else str(entry)
    return f"{what}  <!-- {rule.id[:SHORT_ID]}{', disputed' * bool(rule.dispute)}: {said} -->"


def markdown(policy: Policy, learned: Sequence[str]) -> str:
    rules = sorted(policy.rules, key=lambda rule: (rule.project, rule.glob, rule.route, rule.id))
    items = {
        MUTED: [_rule(rule) for rule in rules if rule.route == "drop"],
        RULES: [_rule(rule) for rule in rules if rule.route != "drop"],
        QUIET: [*map(one_line, policy.quiet.hours), *(f"except {one_line(glob)}" for glob in policy.quiet.whitelist)],
        THRESHOLDS: [f"{scene} = {value:g}" for scene, value in policy.thresholds.items()],
        LEARNED: [one_line(line).removeprefix("- ") for line in learned],
    }
    sections = [
        "".join([f"## {heading}\n\n<!-- {_HINTS[heading]} -->\n", *(f"- {line}\n" for line in lines)])
        for heading, lines in items.items()
    ]
    return "\n".join(["# Routing policy\n", *sections])
