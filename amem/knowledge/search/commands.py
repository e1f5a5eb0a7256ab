"""Finding the notes that speak of a command which an agent is about to run. The file hook loads this."""

import re
import sqlite3
from collections.abc import Iterator, Sequence

from amem.knowledge.notes import queries
from amem.knowledge.notes.queries import NoteWhere
from amem.knowledge.notes.stored import StoredNote

# An agent runs these all the time, to look around, and notes use their names as ordinary words.
_UTILITIES = """
[ awk basename cat cd chmod cp cut date diff dirname du echo env exit export false file find for grep head jq kill less
ln ls mkdir mktemp mv nl printf ps pwd read rg rm rmdir sed set sleep sort source stat tail tee test touch tr tree true
type uniq wait wc which xargs
"""
_LOOKING = frozenset(_UTILITIES.split())
_GIT_LOOKING = frozenset(
    {"blame", "branch", "diff", "grep", "log", "ls-files", "ls-tree", "rev-parse", "show", "status"}
)
# Programs that run the command which follows, and the words of theirs that come before it.
_WRAPPERS = frozenset({"sudo", "time", "timeout", "env", "nice", "nohup", "command", "exec", "npx", "bunx", "uvx"})
_RUNNING = frozenset({"run", "exec", "dlx", "-m"})
# A program that more notes than this name is the project's subject, and only its subcommands tell anything.
_MOST_NAMING = 4
_NOTES_READ = 12


def _calls(words: Sequence[str]) -> Iterator[list[str]]:
    """The command, and the one that it runs for us, as in `uv run pytest`. Programs are without their folder."""
    while words and ("=" in words[0] or words[0] in _WRAPPERS or words[0][:1] in "-0123456789"):
        words = words[1:]
    if not words or (program := words[0].rpartition("/")[2].lower()) in _LOOKING:
        return
    call = [program, *map(str.lower, words[1:])]
    if program != "git" or _GIT_LOOKING.isdisjoint(call[1:2]):
        yield call
    if len(words) > 2 and words[1] in _RUNNING:
        yield from _calls(words[2:])


def _mentions(text: str, program: str) -> Iterator[tuple[list[str], bool]]:
    """The words after each mention of the program, and whether it is set as code, which shows where it ends."""
    for found in re.finditer(rf"(?<![\w.-]){re.escape(program)}(?![\w/-]|\.\w)", text):
        following = re.split(r"[`,;()|&\n]|[.:!?](?:\s|$)", text[found.end() : found.end() + 120], maxsplit=1)[0]
        yield following.split(), text.count("`", 0, found.start()) % 2 == 1


def _agreement(call: Sequence[str], following: Sequence[str], *, is_code: bool) -> int:
    """How many words of the call a mention has. Zero if it names another subcommand, or an option not given."""
    arguments = [word.partition("=")[0] for word in call[1:]]
    shared = 0
    for word in (word.partition("=")[0] for word in following):
        if word in arguments:
            shared += 1
        elif (
            word.startswith("-") and len(word) > 1 and not any(each.startswith("-") for each in following[:shared])
        ) or (
            is_code
            and word.replace(":", "").replace("-", "").isalnum()
            and (not shared or following[shared - 1] in _RUNNING)
        ):
            return 0
        else:
            break
    is_only_wrapper = shared == 1 and following[0] in _RUNNING and len(call) > 2
    return 0 if is_only_wrapper else 1 + shared


def _naming(db: sqlite3.Connection, where: NoteWhere, phrase: Sequence[str]) -> list[int]:
    query = f"""SELECT n.seq FROM note_words CROSS JOIN notes n ON n.seq = note_words.rowid
        WHERE note_words MATCH ? AND {where.sql} ORDER BY note_words.rowid DESC LIMIT {_NOTES_READ}"""
    words = " ".join(re.findall(r"[^\W_]+", " ".join(phrase)))
    return [seq for (seq,) in db.execute(query, (f'{{title body}}: "{words}"', *where.values))] if words else []


def _is_about(text: str, program: str) -> bool:
    """Whether the program is named in the title or the first sentence, or set as code, and not merely in passing."""
    title, _, body = text.partition("\n")
    opening = title + " " + re.split(r"[.!?]\s", body, maxsplit=1)[0]
    return any(_mentions(opening, program)) or any(is_code for _, is_code in _mentions(text, program))


def _on_call(db: sqlite3.Connection, call: list[str], where: NoteWhere, now: float) -> list[tuple[int, StoredNote]]:
    from amem.knowledge.search.words import is_subject

    naming = _naming(db, where, call[:1])
    is_telling = len(naming) <= _MOST_NAMING and call[0] != "git" and is_subject(call[0])
    if len(naming) == _NOTES_READ:
        naming = _naming(db, where, call[:2]) if call[1:] else []
    found = []
    for note in (queries.at_seq(db, seq, now) for seq in naming):
        text = f"{note.payload.get('title', '')}\n{note.payload['text']}".lower()
        words = max((_agreement(call, after, is_code=code) for after, code in _mentions(text, call[0])), default=0)
        if words > 1 or (words and is_telling and _is_about(text, call[0])):
            found.append((words, note))
    return found


def notes_on(
    db: sqlite3.Connection, commands: Sequence[Sequence[str]], where: NoteWhere, now: float
) -> list[StoredNote]:
    """Best first: a note that names more of a command comes before one that names only its program."""
    found = [pair for words in commands for call in _calls(words) for pair in _on_call(db, call, where, now)]
    return [*{note.seq: note for _, note in sorted(found, key=lambda pair: -pair[0])}.values()]
