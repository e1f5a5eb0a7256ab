"""What the prompt and file hooks add to real prompts and commands, and to labelled ones. See docs/performance.md."""

import gzip
import json
import tarfile
import time
from functools import partial
from pathlib import Path

from amem.base import shell
from amem.knowledge.history.prompts import typed
from amem.recall import reminders

LABELLED = Path(__file__).parent / "labelled_prompts"


def _lines(data):
    return [json.loads(line) for line in data.splitlines() if line]


def _added(memory, find):
    """The refs of the notes that a hook adds, in a session that has been shown nothing."""
    shown = memory.recall.remind(find, reminders.Audience([], (), time.time())).shown
    return [memory.notes.get(short_id).ref for short_id in shown]


def added_to_prompt(memory, prompt):
    return _added(memory, partial(reminders.at_prompt, prompt=typed(prompt) or "", paths=()))


def notes_on(project):
    notes = _lines((LABELLED / f"{project}-notes.jsonl").read_bytes())
    return [{"at": time.time() - note.pop("days_old") * 86_400, **note} for note in notes]


def _sessions(data):
    with tarfile.open(data / "sessions.tar.xz") as archive:
        for member in archive:
            if member.name.endswith(".jsonl"):
                yield _lines(archive.extractfile(member).read())


def _blocks(row, kind):
    content = row.get("message", {}).get("content", [])
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    return [block for block in blocks if block.get("type") == kind]


def real_work(data, home_of, report):
    labels = {row["uuid"]: row["label"] for row in _lines((data / "sessions-prompt-labels.jsonl").read_bytes())}
    fillers, others, commands = set(), set(), []
    for session in _sessions(data):
        commands.append(
            [
                use["input"].get("command", "")
                for row in session
                for use in _blocks(row, "tool_use")
                if use["name"] == "Bash"
            ]
        )
        for row in session:
            if row["type"] == "user" and not any(map(row.get, ("isMeta", "isCompactSummary", "isSidechain"))):
                text = "\n".join(block["text"] for block in _blocks(row, "text"))
                if text and typed(text):
                    (fillers if labels.get(row["uuid"]) == "filler" else others).add(text)
    commits = _lines(gzip.decompress((data / "commits-sessions.jsonl.gz").read_bytes()))
    with home_of([{key: commit[key] for key in ("text", "at", "ref")} for commit in commits]) as memory:
        report("silent on fillers, 753 commits as notes", [not added_to_prompt(memory, p) for p in fillers], 0.97)
        report("speaks on the other prompts", [bool(added_to_prompt(memory, p)) for p in others - fillers])
    with home_of(notes_on("entire")) as memory:
        report("silent on fillers, 60 notes", [not added_to_prompt(memory, p) for p in fillers])
        told = [{ref for line in session for ref in added_to_command(memory, line)} for session in commands if session]
        report("notes that commands bring, for each session", [*map(len, told)])


def added_to_command(memory, line):
    calls = [words for words, _ in shell.commands(line, "")]
    return _added(memory, partial(reminders.at_tool_call, commands=calls, paths=()))


def labelled(home_of, report):
    for path in sorted(LABELLED.glob("*-notes.jsonl")):
        project = path.name.partition("-")[0]
        with home_of(notes_on(project)) as memory:
            for wording in ("natural", "oblique"):
                prompts = _lines((LABELLED / f"{project}-{wording}.jsonl").read_bytes())
                added = [(row, added_to_prompt(memory, row["prompt"])) for row in prompts]
                name = f"{project}, {wording}"
                report(
                    f"{name}: needs met",
                    [not {*row["needs"]}.isdisjoint(refs) for row, refs in added if row["needs"]],
                    0.8,
                )
                off_target = [len({*refs} - {*row["needs"], *row["related"]}) for row, refs in added]
                report(f"{name}: off-target notes a prompt", off_target, at_most=0.25)
