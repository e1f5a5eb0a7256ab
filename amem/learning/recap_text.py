"""A stretch of a session in a few lines for the next agent: what was asked, how it ended, and what changed."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from amem.base import shell
from amem.base.privacy.display import clip, count, one_line
from amem.knowledge.history.injected import strip_injected
from amem.knowledge.history.prompts import to_remember
from amem.learning.session import Command, Plan, Prompt, Reply, Step, Summary

_ASKED_BYTES = 220
_LAST_ASKED_BYTES = 140
_SUMMARY_BYTES = 300
_ENDING_BYTES = 280
_QUESTION_BYTES = 180
_COMMAND_BYTES = 80
_SUBJECT_BYTES = 70
_FILES_BYTES = 200
_COMMITS_NAMED = 2
# Shorter prompts, such as "yes, commit this", mean nothing without what came before them.
_FEWEST_WORDS = 6

_MARKUP = re.compile(r"(?m)^ {0,3}#{1,6} |\*\*|^[ \t]{0,8}(?:\|.*|[-─═_*]{3,}[ \t]*|`★.*|`─.*)$")
# An agent's exclamations, and its announcements of what follows.
_PADDING = re.compile(r"\A\w{2,12}(?: \w{2,12})?! |\bHere(?:'s| is| are) [^.:\n]{1,60}:|(?m:^#{1,6} Summary\b.{0,20}$)")
_SENTENCE_END = re.compile(r"(?<=\D[.!?]) ")
_COMMIT_MADE = re.compile(r"(?m)^\[[^\]\n]{1,300} ([0-9a-f]{7,40})\] (.*)")
_HERE_DOCUMENT = re.compile(r"\$\(cat <<[^\n]{0,40}\n\s{0,40}([^\n]*)")
_SUMMARY_HEADING = re.compile(r"(?m)^[#* ]{0,6}\d\. \*{0,2}([A-Z][A-Za-z ]{3,40})[:*]{0,3}(?=\s)")
_SUMMARY_PREAMBLES = ("This session is being continued", "Another language model started")
_SUMMARY_TRAILER = "If you need specific details from before"

Redact = Callable[[str], str]


def _prose(text: str) -> str:
    """On one line, without code blocks, tables and emphasis."""
    return one_line(_MARKUP.sub("", " … ".join(text.split("```")[::2])))


def _opening(text: str, limit: int) -> str:
    """The whole sentences that fit, unless they would fill less than half of the room."""
    if (cut := clip(text, limit)) == text:
        return text
    ends = [found.start() for found in _SENTENCE_END.finditer(cut)]
    return f"{cut[: ends[-1]]} …" if ends and ends[-1] * 2 >= len(cut) else f"{cut.rpartition(' ')[0] or cut[:-1]}…"


def _summary_part(summary: str, heading: str) -> str:
    """A numbered section of Claude Code's summary. Its analysis, which comes first, may use the same headings."""
    parts = _SUMMARY_HEADING.split(summary)
    return {name.lower(): text for name, text in zip(parts[1::2], parts[2::2], strict=True)}.get(heading, "")


def _summarised(steps: Sequence[Step], redact: Redact) -> Iterator[str]:
    places = [place for place, step in enumerate(steps) if isinstance(step, Summary)]
    if not places or not isinstance(summary := steps[places[-1]], Summary):
        return
    text = redact(strip_injected(summary.text)).partition(_SUMMARY_TRAILER)[0]
    body = text.partition("\n")[2] or text.partition(". ")[2] if text.startswith(_SUMMARY_PREAMBLES) else text
    if goal := _prose(_summary_part(text, "primary request and intent") or body.rpartition("Summary:\n")[2]):
        yield f"The host's summary: {_opening(goal, _SUMMARY_BYTES)}"
    # Any later work may have done what was pending.
    if places[-1] == len(steps) - 1 and (pending := _prose(_summary_part(text, "pending tasks"))):
        yield f"Pending: {_opening(pending, _ASKED_BYTES)}"


def requests(steps: Sequence[Step], redact: Redact, first: str = "") -> list[str]:
    """The first and the last request that can be understood alone, or else the first prompt.

    `first` is given if the session began before these steps.
    """
    asked = [step for step in steps if isinstance(step, Prompt | Plan) and to_remember(step.text) is None]
    whole = [step for step in asked if len(step.text.split()) >= _FEWEST_WORDS or not step.text.isascii()]
    # A session's first prompt has nothing before it to lean on, however short it is.
    opening = asked if asked and len(asked[0].text.split()) > 2 else whole or asked
    chosen = [*([] if first else opening[:1]), *whole[-1:]]
    texts = (redact(s.text).strip().partition("\n")[0] if isinstance(s, Plan) else redact(s.text) for s in chosen)
    return [*dict.fromkeys(filter(None, [first, *map(_prose, texts)]))]


def _ending(steps: Sequence[Step], redact: Redact) -> str:
    last = next(step for step in reversed(steps) if not isinstance(step, Summary) or step is steps[0])
    if isinstance(last, Reply) and not isinstance(last, Plan):
        said = _prose(_PADDING.sub("", redact(last.text)))
        opening, closing = _opening(said, _ENDING_BYTES), _SENTENCE_END.split(said)[-1]
        # An open question is where the next session starts.
        if opening != said and closing.endswith("?") and len(closing.encode()) <= _QUESTION_BYTES:
            opening = f"{_opening(said, _ENDING_BYTES - len(closing.encode()))} {closing}"
        return opening and f"The agent's last words: {opening}"
    if isinstance(last, Command):
        outcome = ", which failed" * bool(last.failed)
        return f"It stopped in mid-turn, at `{clip(one_line(redact(last.line)), _COMMAND_BYTES)}`{outcome}."
    return "" if isinstance(last, Summary) else "It stopped in mid-turn."


def git_calls(step: Step) -> list[list[str]]:
    """The subcommand and arguments of each git command in a step, except those in another folder, such as a test's."""
    if not (isinstance(step, Command) and "git" in step.line):
        return []
    calls = []
    for (program, *words), folder in shell.commands(step.line, step.cwd):
        while words[:1] == ["-c"]:
            del words[:2]
        outer, inner = sorted((os.path.join(os.path.normpath(each), "") for each in (folder, step.cwd)), key=len)
        if words and os.path.basename(program) == "git" and inner.startswith(outer) and "$" not in folder:
            calls.append(words)
    return calls


def commits(step: Step) -> list[tuple[str, str]]:
    """The id and subject of each commit that a step made. With a quiet git, the command tells what it can."""
    if not (isinstance(step, Command) and "commit" in step.line):
        return []
    calls = [words for words in git_calls(step) if words[0] == "commit" and "--dry-run" not in words]
    if calls and (made := _COMMIT_MADE.findall(step.output)):  # even if a later part of the line failed
        return made
    found = []
    for words in calls if step.failed is False else ():
        given = next((text for flag, text in pairwise(words) if flag in ("-m", "-am", "-qm")), "")
        in_document = _HERE_DOCUMENT.search(step.line)
        found.append(("", (in_document[1] if in_document else "") if "$(" in given else given.partition("\n")[0]))
    return found


def _committed(steps: Sequence[Step], redact: Redact) -> str:
    if not (made := [commit for step in steps for commit in commits(step)]):
        return ""
    # By subject, so that an amended commit is named once, by its last id.
    ids = {subject: commit_id for commit_id, subject in made if subject}
    named = [f"{ids[s][:8]} {clip(one_line(redact(s)), _SUBJECT_BYTES)}".strip() for s in [*ids][-_COMMITS_NAMED:]]
    unnamed = len(ids) + sum(not subject for _, subject in made) - len(named)
    if not named:
        return f"Made {count(unnamed, 'commit')}."
    return f"Committed: {'; '.join(named)}{f'; and {unnamed} more' * bool(unnamed)}."


def _edited(paths: Sequence[str]) -> str:
    """The most edited first, and each folder once."""
    by_folder: dict[str, list[str]] = {}
    room, left_out = _FILES_BYTES, 0
    for path, _ in Counter(paths).most_common():
        folder, _, name = path.rpartition("/")
        if (needed := len((name if folder in by_folder else path).encode()) + 2) <= room:
            by_folder.setdefault(folder, []).append(name)
            room -= needed
        else:
            left_out += 1
    listed = [
        f"{folder}/{{{','.join(names)}}}"
        if folder and len(names) > 1
        else ", ".join(f"{folder}/{n}".lstrip("/") for n in names)
        for folder, names in by_folder.items()
    ]
    return f"Edited: {', '.join(listed)}{f' and {left_out} more' * bool(left_out)}." if listed else ""


def compose(steps: Sequence[Step], asked: Sequence[str], paths: Sequence[str], redact: Redact) -> str:
    """Each text is redacted before it is cut, since half a secret is not recognised."""
    summary = [*_summarised(steps, redact)]
    lines = [
        *(f"Asked: {_opening(first, _LAST_ASKED_BYTES if summary else _ASKED_BYTES)}" for first in asked[:1]),
        *summary,
        *(f"Last asked: {_opening(last, _LAST_ASKED_BYTES)}" for last in asked[1:][-1:]),
        _edited([*map(redact, paths)]),
        _committed(steps, redact),
        _ending(steps, redact),
    ]
    return "\n".join(filter(None, lines))
