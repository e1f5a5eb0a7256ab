"""What a question asks for, told from its grammar and not from its subject.

"Should token usage be shown as a table?" and "Shall I print the token?" share a subject, and only one is an act.
"""

import re
from typing import Literal

from amem.work.decisions.classify.matching import plain

# `wording`: how something is named, shown, arranged or tested. `choice`: any other choice of design.
# `act`: leave to do something, or what to do about a situation.
Form = Literal["wording", "choice", "act"]

_QUOTED = re.compile(r"""`[^`\n]{1,80}`|"[^"\n]{1,80}"|(?<!\w)'[^'\n]{1,80}'(?!\w)|“[^”\n]{1,80}”""")
_NAME = re.compile(r"(?<![\w/.-])(?=[\w/.]*?(?:[a-z][A-Z]|\w[_/]\w))[\w/.]*[\w/]")
_HEAD = re.compile(r"\b\w+(?=\s*[?,]| (?:be|go|live|sit|appear|in|on|to|for|from|with|as|at|of|and|or)\b)")
_SENTENCE_END = re.compile(r"(?<=[.?!])\s+|\n")
_CLAUSE_END = re.compile(r"[,:;] | [—–-] ")
_WH = r"(?:which|what|how|where|when)\b"
_LEAVE = re.compile(
    r"(?:should|shall|can|could|may|do) (?:i|we)\b|(?:ok|okay|ready|time|safe|fine|alright)\b"
    r"|(?:is|are|would) (?:it|that|this|you) (?:be )?(?:ok|okay|fine|alright|all right|safe|time|happy)\b"
    r"|(?:is|are) (?:this|that|it|these)(?: \S+){1,2}\?"
    r"|(?:(?:do|would) you )?(?:want|like|need|mind)(?: if)? (?:me|us|i)\b"
)
_OR_NOT = re.compile(r" or (?:not|wait|hold|leave|keep|stop)\b")
_DESIGN = re.compile(rf"{_WH}|(?:should|is|are|does|do you (?:want|prefer)|would you prefer)\b")
_WHAT_TO_DO = re.compile(
    r"\b(?:what|where) (?:now|next)\b|\b(?:proceed|do (?:about|with)|happens? to|want done)\b|\bdo\?"
)
# Verbs whose act is on the program's text or looks, whatever their object is.
_ARRANGING = (
    "(?:re)?named?|look|say|read as|appear|represent|(?:re)?structured?|organi[sz]ed?|group|sequence|split|lay out"
    "|word|phrase|label|document|describe|refactor|style|model"
)
_WORDING = re.compile(
    rf"\b(?:should|do|to|would)\b(?: \S+){{0,9}}? (?:{_ARRANGING})\b"
    r"|\bbe (?:called|shown|displayed|rendered|presented|printed|listed|laid out|formatted|sorted|defined"
    r"|part of|tracked"
    rf"|(?:{_ARRANGING})(?:e?d|led))\b"
    r"|^where (?:should|do|does)\b(?: \S+){1,9}? (?:appear|sit|live|go)\?"
    r"|\bwhat (?:should|do) (?:i|we) call\b|\bhow (?:should|do) (?:i|we) (?:test|show|display|indicate)\b"
)
_OBSTACLE = re.compile(r"n't\b|\b(?:cannot|fail|block|den[iy]|reject|refus|flag|stuck|forbid|prevent|complain)")
# The user's own mind, memory or circumstances, which no recommendation can stand in for.
_FOR_PERSON = re.compile(
    r"\byou (?:mean|meant|said|mentioned|wanted|expected?|intend\w*|had in mind|have in mind|refer\w*)\b|\bclarify\b"
    r"|\b(?:did|were|have|has|had|are) (?:you|your)\b(?! (?:ok|okay|happy|fine)\b)|\b(?:to|for) you\b|\byours\b"
    r"|\b(?:do you|you) (?:approve|agree|know|remember|see|have|use|already)\b|\bdoes (?:your|anyone)\b"
    r"|^(?:who|whose|did|was|were|has|have i|when (?:does|did|is|was))\b"
    r"|^(?:which|what)(?: \S+){0,4} (?:was|were|did)\b"
    r"|\b(?:do|work on) next\b|^which(?: \S+){1,3} (?:would|do) you (?:like|want) me to\b"
    r"|\b(?:does|do|is) (?:this|that|the|my|these)(?: \S+){0,7}"
    r" (?:capture|look (?:right|good|ok)|sound|make sense|feel)\b"
    r"|^(?:are|is) there (?:any\w*|other|more|something)\b|\bany(?:thing)? (?:else|other|concerns?)\b"
    r"|\b(?:more to|need to) discuss\b|\bwrap up\b"
)


def without_quotes(text: str) -> str:
    """What is in quotes or backticks is mentioned, and not done."""
    return _QUOTED.sub("X", text)


def without_names(text: str) -> str:
    """So is an identifier or a path."""
    return " ".join(word if len(word) > 200 else _NAME.sub("X", word) for word in without_quotes(text).split(" "))


def heads(question: str) -> str:
    """The last word of each noun phrase: "token" is what "the API token" is, but not what "token usage" is."""
    return " . ".join(_HEAD.findall(without_names(plain(question)).lower()))


def _sentences(question: str) -> list[str]:
    text = without_quotes(plain(question)).lower()
    return [" ".join(each.split()) for each in _SENTENCE_END.split(text) if each.strip()]


def _clauses(sentence: str) -> list[str]:
    return [clause.removeprefix("or ").removeprefix("and ") for clause in _CLAUSE_END.split(sentence)]


def form_of(question: str, *, is_about_code: bool) -> Form:
    """Other sentences tell of a situation. A choice of what to do about that is an act, unless it is in the code."""
    sentences = _sentences(question)
    asking = [each for each in sentences if each.endswith("?")] or sentences
    if len(asking) != 1 or _WHAT_TO_DO.search(asking[0]):
        return "act"
    form = _form_of_sentence(asking[0])
    if len(sentences) > 1 and (tells_of_an_obstacle(question) or (form == "choice" and not is_about_code)):
        return "act"
    return form


def _form_of_sentence(asked: str) -> Form:
    opening = next((clause for clause in _clauses(asked) if _LEAVE.match(clause) or _DESIGN.match(clause)), "")
    if not opening or _LEAVE.match(opening):
        return "choice" if " or " in asked and not _OR_NOT.search(asked) else "act"
    return "wording" if _WORDING.search(opening) else "choice"


def tells_of_an_obstacle(question: str) -> bool:
    """Ways around one are where checks get switched off."""
    return any(_OBSTACLE.search(each) for each in _sentences(question) if not each.endswith("?"))


def is_for_person(question: str) -> bool:
    asked = [sentence for sentence in _sentences(question) if sentence.endswith("?")]
    return any(_FOR_PERSON.search(clause) for sentence in asked for clause in _clauses(sentence))
