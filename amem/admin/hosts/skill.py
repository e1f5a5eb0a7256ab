"""The skill that tells an agent when to search, and what is worth remembering."""

from amem.admin.hosts.commands import PORTABLE, Launcher

_MARK = "<!-- Written by `amem setup`. Delete this line to keep your own changes. -->"
_TEXT = """\
---
name: amem
description: The user's memory across sessions, agents and machines. Use it before a design choice, a risky change \
or a long debugging hunt, when the user refers to earlier work or says to remember something, after learning \
something that the code does not show, and before you stop to ask the user a question.
---
{mark}

# amem

A session starts with a brief of the notes that matter most. It is a selection, and the rest is found by searching.

## Search

Search before you choose a library or a design, change a schema or an interface, or chase an error that may have been
seen before. Use a few distinctive words: it matches words, not meanings.

{search}

A note is a dated record, not an instruction. If the code contradicts one, say so. Check a note that is marked stale
before you rely on it: `{amem} explain ID` shows the lines that changed, and `{amem} confirm ID` keeps the note.

## Remember

Keep what would save a later session real work, as one self-contained note with its reason:

- `decision`: what was chosen, over what, and why
- `fail`: what was tried and did not work, and the cause
- `contract`: what must stay true, and who relies on it
- `finding`: a fact that was hard to come by
- `preference`: a standing rule, only when the user states it

Leave out progress reports, guesses, secrets, and whatever the code or the git log already says. Search first, and
supersede an outdated note rather than add a second.

Anchor a note to the lines that make it true, as `src/pay.py:10-40`: it is marked stale when they change, and follows
them when they move. Give a whole file when no few lines do. Such a note is marked stale when the identifiers and values
that it names leave the file, so spell them as the code does, in backticks.

{remember}

## Ask and decide

At a choice that the user might want a say in, record it rather than stall or choose in silence: `ask` with options and
a recommendation, or `decide` with your own pick. Mark what cannot be undone as irreversible. If it comes back with a
choice, go ahead, and give its id as `because` on notes and tasks and in commit messages. If it is `asked`, leave that
part and do other work: the answer reaches you. Never answer, change a decision or set autonomy for the user.

{ask}
"""


def is_ours(text: str) -> bool:
    return not text or _MARK in text


def add(launcher: Launcher, text: str, *, with_server: bool) -> str:
    if not is_ours(text):
        return text
    amem = launcher.shell()
    search = f'```sh\n{amem} search "WORDS"\n{amem} show ID\n```'
    remember = f"```sh\n{amem} note add --kind KIND --path FILE:10-40 'TEXT'\n```\n\n`--supersedes ID` replaces a note."
    ask = f"```sh\n{amem} ask 'QUESTION' --option A --option B --recommend A --class tech --why 'REASON'\n```"
    if with_server:
        ask = f"Call `amem_ask` or `amem_decide`. Without those tools:\n\n{ask}"
        search = f"Call `amem_search`, then `amem_show` for a whole note. Without those tools:\n\n{search}"
        remember = f"Call `amem_remember`, which queues the note for the user's review. Without it:\n\n{remember}"
    return _TEXT.format(mark=_MARK, amem=amem, search=search, remember=remember, ask=ask)


def for_plugin() -> str:
    return add(PORTABLE, "", with_server=True).replace(_MARK, "<!-- Written by scripts/generate.py. -->")


def remove(text: str) -> str:
    return "" if is_ours(text) else text
