"""What an item's words and labels say about its kind."""

import re

_ORDERS = (
    "always|never|prefer|avoid|do|don['’]?t|no|use|only|keep|run|write|make sure|ensure|follow|ask|please|remember"
    "|respond|reply|answer|add|put|be|check|commit|include|favou?r|treat|stop|update|name|format|indent"
)
_RULE = re.compile(
    rf"(?i)^[\W\d]*(?:[\w ]{{1,30}}[*_]*:[*_ ]+)?(?:{_ORDERS})[*_]*\s"
    r"|\b(?:must|should|always|never|do not|don['’]t|prefers?)\b"
)
_KINDS = {
    "decision": "decision", "architecture": "decision", "contract": "contract", "requirement": "contract",
    "fail": "fail", "failure": "fail", "bug": "fail", "bugfix": "fail", "problem": "fail", "gotcha": "fail",
    "preference": "preference", "feedback": "preference", "rule": "preference", "finding": "finding",
}  # fmt: skip


def kind_of(label: object = "", text: str = "") -> str:
    """By the source's own label, else by whether the text's first line reads as a standing rule."""
    reads_as_rule = _RULE.search(text.partition("\n")[0])
    return _KINDS.get(str(label).strip().lower(), "preference" if reads_as_rule else "finding")
