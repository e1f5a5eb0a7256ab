"""`amem hook prompt` and `amem hook file`."""

from __future__ import annotations

import os
import time
from functools import partial

from amem.base.files import names_in
from amem.base.git.repository import Repository
from amem.base.privacy import agent_frame
from amem.errors import BacklogError
from amem.hooks import lookup, owed, touched
from amem.hooks.session import Session
from amem.knowledge.notes.staleness import Freshness
from amem.knowledge.projects.paths import anchor
from amem.recall import reminders
from amem.recall.reminders import Audience, Finder, Reminder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from amem.base.home import Home
    from amem.hooks.host import Event
    from amem.knowledge.notes.stored import StoredNote
    from amem.recall.brief.cache import SessionStart

_NOTHING = "", ""
# Marks a folder that the session has worked in, among the ids that it was shown.
_FOLDER = "in:"
_MOST_PROJECTS = 3


def _folder_marks(paths: Sequence[str]) -> set[str]:
    return {_FOLDER + path.rpartition("/")[0].encode(errors="replace").hex() for path in paths if "/" in path}


def _folders(words: set[str]) -> list[str]:
    try:
        return [bytes.fromhex(word[len(_FOLDER) :]).decode() for word in words if word.startswith(_FOLDER)]
    except ValueError:  # the file is damaged
        return []


def _with_commit_warning(
    reminder: Reminder, home: Home, repository: Repository | None, paths: Sequence[str], seen: set[str]
) -> Reminder:
    from amem.knowledge.commits import sidecar

    if not (found := sidecar.about(sidecar.current(home, repository, os.environ), paths)):
        return reminder
    from amem.recall import commit_warnings

    warning = commit_warnings.first_new(found, seen, time.time())
    return Reminder(agent_frame.body_of(reminder.text) + warning.text, [*reminder.shown, *warning.shown])


def _in_context(event: Event) -> Callable[[StoredNote], bool]:
    """Tells the notes that the agent has written or fetched itself. The transcript is read only if needed."""
    # A subagent's hooks name its parent's transcript.
    if event.host not in ("claude", "codex") or event.text("agent_id"):
        return lambda _: False
    lines: list[bytes] = []

    def has(note: StoredNote) -> bool:
        from amem.hooks import transcript

        if not lines:
            lines.append(transcript.recent(event.text("transcript_path")))
        return transcript.has_note(lines[0], note.id, note.payload["text"])

    return has


def _remind(
    home: Home, event: Event, cwd: str, find: Finder, *, paths: Sequence[str] = (), at_prompt: bool = False
) -> tuple[str, bool]:
    """What the project at `cwd` has to say, unframed, and whether amem learns there. `paths` are being touched."""
    overdue = owed.text(home, event)
    session, now = Session(home, event), time.time()
    repository, keys, seen = Repository.find(cwd), list[str](), session.shown()
    withdrawn = session.withdrawn() if at_prompt else set()
    folders = _folders(seen) if at_prompt else []
    freshness = Freshness(home, lambda: (repository, keys))

    def audience(start: SessionStart) -> Audience:
        keys[:] = start.keys
        shown = seen.union(start.mode_shown if at_prompt else ())
        to = Audience(start.keys, shown, now, freshness, start.profile, folders=folders, withdrawn=withdrawn)
        to = to._replace(is_in_context=_in_context(event))
        if not start.by_host:
            return to
        from amem.knowledge.notes.live_sources import LiveSources

        return to._replace(is_withheld=LiveSources(home, lambda: (repository, keys), os.environ, event.host).withholds)

    try:
        start, reminder = lookup.remind(home, cwd, repository, now, find, audience)
    except BacklogError:
        if overdue:  # which the session's record now counts as told
            return overdue, False
        raise
    if start.off:
        return overdue, False
    if paths and not at_prompt:
        reminder = _with_commit_warning(reminder, home, repository, paths, seen)
    freshness.save()
    session.remember([*reminder.shown, *_folder_marks(paths) - seen])
    session.remember_withdrawn(reminder.withdrawn)
    session.remember_restored(withdrawn.intersection(reminder.shown), reminder.text)
    switched = agent_frame.mode_change_notice(session.mode(), start.mode) if at_prompt else ""
    if switched:
        session.remember(start.mode_shown)
        session.remember_mode(agent_frame.mode_heading(start.mode))
    if at_prompt:
        overdue += owed.new_preferences(home, event, session, start)
    return overdue + switched + agent_frame.body_of(reminder.text), start.learns


def _is_from_user(event: Event) -> bool:
    from amem.hooks import sender

    return not sender.is_program(event, os.environ)


def _cue(event: Event, prompt: str) -> str:
    from amem.learning import cue

    return cue.line(os.environ) if cue.is_due(prompt) and _is_from_user(event) else ""


def on_prompt(home: Home, event: Event) -> tuple[str, str]:
    from amem.knowledge.history.prompts import to_remember, typed

    if (prompt := typed(event.text("prompt"), event.text("source"))) is None:
        return _NOTHING
    if (words := to_remember(prompt)) is not None and _is_from_user(event):
        from amem.hooks import remember

        return remember.respond(home, event, words)
    if not (home.started and event.reaches_model):
        return _NOTHING
    # `@src/db.py` hands the agent a file, and no tool hook fires for it.
    mentioned = [word[1:].rstrip(".,;:?!)") for word in prompt.split() if word.startswith("@")]
    repository = Repository.find(event.cwd) if mentioned else None
    root = repository.root if repository else None
    paths = [anchor(file, event.cwd, root) for file in touched.files_among(mentioned, event.cwd)]

    find = partial(reminders.at_prompt, prompt=prompt, paths=paths)
    text, learns = _remind(home, event, event.cwd, find, paths=paths, at_prompt=True)
    return "\n".join(filter(None, [agent_frame.framed(text), _cue(event, prompt) if learns else ""])), ""


def _checkouts_of(file: str, cwd_root: str | None) -> list[str | None]:
    """The file's own, since an agent may reach beyond the one it started in, and those that hold it as a submodule."""
    roots: list[str | None] = []
    repository = Repository.find(os.path.dirname(file))
    while repository and len(roots) < _MOST_PROJECTS:
        roots.append(repository.root)
        is_own_checkout = repository.git_dir == os.path.join(repository.root, ".git")
        is_inside_cwd = bool(cwd_root) and repository.root.startswith(f"{cwd_root}{os.sep}")
        is_worktree = repository.git_dir != repository.common_dir
        is_nested = not is_worktree and (is_inside_cwd or not is_own_checkout)
        repository = Repository.find(os.path.dirname(repository.root)) if is_nested else None
    return roots or [None]


def _held_path_warnings(home: Home, event: Event, call: touched.ToolCall, cwd_root: str | None) -> list[str]:
    """For each project in which the call edits a path of another's task. With no task held, this lists one folder."""
    tokens = [name for name in names_in(home.holders) if name.isdecimal()]
    if not (tokens and (edited := call.edited_files())):
        return []
    from amem.recall import held_paths
    from amem.work.tasks.holders import is_another_session

    by_root: dict[str | None, dict[str, str]] = {}
    for file in edited:
        for root in _checkouts_of(file, cwd_root):
            by_root.setdefault(root or cwd_root, {})[file.replace(os.sep, "/")] = anchor(file, event.cwd, root)
    session = event.session
    is_anothers = partial(is_another_session, home, host=event.host, session=session, env=os.environ)
    find = partial(held_paths.at_edit, home=home, tokens=tokens, is_anothers=is_anothers)
    projects = [*by_root.items()][:_MOST_PROJECTS]
    try:
        return [_remind(home, event, root or event.cwd, partial(find, files=files))[0] for root, files in projects]
    except BacklogError:
        return []  # the notes that were found must still be told


def on_file(home: Home, event: Event) -> tuple[str, str]:
    call = touched.ToolCall(event)
    if not (call.files or call.commands):
        return _NOTHING
    here = Repository.find(event.cwd)
    cwd_root = here.root if here else None
    by_root: dict[str | None, list[str]] = {cwd_root: []} if call.commands else {}
    for file in call.files:
        for root in _checkouts_of(file, cwd_root):
            by_root.setdefault(root or cwd_root, []).append(anchor(file, event.cwd, root))

    def from_project(root: str | None, paths: list[str]) -> str:
        find = partial(reminders.at_tool_call, commands=call.commands if root == cwd_root else (), paths=paths)
        return _remind(home, event, root or event.cwd, find, paths=paths)[0]

    notes = [from_project(*each) for each in [*by_root.items()][:_MOST_PROJECTS]]
    return agent_frame.framed(*_held_path_warnings(home, event, call, cwd_root), *notes), ""
