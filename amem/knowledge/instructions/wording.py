"""What the wording of a rule or a heading says about it. The words are English, unless a comment says otherwise."""

import re

_IMPERATIVES = (
    "always|never|prefer|avoid|do|don['’]?t|no|use|only|keep|run|write|make sure|ensure|follow|ask|please|remember"
    "|respond|reply|answer|add|put|be|check|commit|include|favou?r|treat|stop|update|name|format|indent"
)
_CONDITIONS = "when|whenever|if|unless|before|after|while|during|until|once|for|on|in|inside|outside"
# An order may follow a short label, as in "Tests: run them", or a condition, as in "When it fails, ask".
_ORDER = re.compile(
    rf"(?i)^[\W\d]{{0,20}}(?:[\w ]{{1,30}}[*_]{{0,3}}:[*_ ]{{1,6}}|(?:{_CONDITIONS})\b[^,]{{1,160}},[*_ ]{{1,6}})?"
    rf"(?:{_IMPERATIVES})[*_]{{0,3}}\s"
)
# "Always-visible", "is never null" and "never returns" describe, and give no order.
_OBLIGATION = re.compile(
    r"(?i)\b(?:must|should|do not|don['’]t|prefers?|forbidden)\b(?!-)|^\W{0,9}(?:rule|avoid)\W{0,2}:"
    r"|(?<!\bis )(?<!\bare )(?<![-\w])(?:always|never)\b(?!-| [a-z]{1,20}[^\Wsu]s\b)"
)
_ADDS_TO_PREVIOUS = re.compile(
    r"(?i)\W{0,9}(?:(?:why|reason|rationale|how to apply|examples?|good|bad|exceptions?)\W{0,2}:"
    r"|(?:(?:the |one |only ){1,2}exceptions?|(?:this )?(?:does not apply|(?:only )?applies)|however|but|otherwise)\b)"
)
_LAST_LATIN = "\u024f"
_CODE = re.compile(r"`[^`\n]*`")

_FORBIDS = re.compile(
    r"(?i)\b(?:never|not|no|don['’]?ts?|\w{2,7}n['’]t|cannot|avoid\w{0,3}|forbid\w{0,4}|prohibit\w{0,4}|disallow\w{0,2}"
    r"|banned|anti[- ]?patterns?|off[- ]limits|ask|approval)\b|[❌🚫⛔✗✘🛑]"
)
_NARROWS = re.compile(
    rf"(?i)^\W{{0,9}}(?:{_CONDITIONS})\b|\b(?:only|when|if|unless|except|before|after|without|bad|wrong|incorrect"
    r"|mistakes?|pitfalls?|deprecated|legacy|optional|non-goals?|out of scope)\b"
)
_BOTH_SIDES = re.compile(r"(?i)\bdo['’]?s? ?(?:and|&|/|vs\.?) ?don['’]?t")
_NAMES_RULES = re.compile(r"(?i)\b(?:rules|preferences|conventions|guidelines|style|principles|constraints)\b")
_NAMES_STEPS = re.compile(r"(?i)\b(?:steps?|workflow|process|procedure|order|sequence|priority|precedence|how to)\b")
# Words with which a heading says only that rules follow.
_GENERIC = re.compile(
    r"(?i)\b(?:rules?|preferences|conventions|guidelines|guidance|style|principles|constraints|instructions|standards"
    r"|notes|practices|requirements|boundaries|limits|overview|guide|best|general|important|critical|key|core|other"
    r"|additional|global|personal|my|project|repository|code|coding|development|working|agents?|claude|always|do"
    r"|and|the)\b"
)


def obliges(text: str) -> bool:
    """Whether the text holds a word such as "must" or "never", outside code."""
    return bool(_OBLIGATION.search(_CODE.sub("code", text)))


def reads_as_rule(text: str) -> bool:
    return bool(_ORDER.match(text)) or obliges(text)


def adds_to_previous(text: str) -> bool:
    """Whether the text is a reason, an example or an exception, which means nothing apart from its rule."""
    return bool(_ADDS_TO_PREVIOUS.match(text))


def forbids(heading: str) -> bool:
    """Whether what stands under the heading is not to be done, or not without leave."""
    return bool(_FORBIDS.search(heading)) and not _BOTH_SIDES.search(heading)


def limits(heading: str) -> bool:
    """Whether what stands under the heading would surely mislead without it.

    A heading in another script cannot be judged, so it counts.
    """
    is_foreign = any(character.isalpha() and character > _LAST_LATIN for character in heading)
    return is_foreign or forbids(heading) or bool(_NARROWS.search(heading))


def is_generic(heading: str) -> bool:
    """Whether the heading says nothing of what its rules are about, as "Coding guidelines" does."""
    is_file_name = heading.lower().endswith((".md", ".mdc"))
    return is_file_name or bool(_BOTH_SIDES.search(heading)) or not any(map(str.isalpha, _GENERIC.sub("", heading)))


def names_rules(heading: str) -> bool:
    return bool(_NAMES_RULES.search(heading))


def names_steps(heading: str) -> bool:
    return bool(_NAMES_STEPS.search(heading))
