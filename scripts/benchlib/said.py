"""The cue, the recaps and the kept answers, on real sessions. See docs/performance.md."""

import json
import os
import subprocess
import tarfile
import tempfile
from pathlib import Path
from statistics import median

import amem
from amem.knowledge.handoffs.marks import session_mark
from amem.learning import cue, reading
from amem.learning.session import Answer, Prompt
from benchlib.harness import environment


def _unpack(data, folder):
    """With every `cwd` moved to a scratch repository, which is returned with the sessions in order."""
    app = folder / "app"
    subprocess.run(["git", "init", "--quiet", app], check=True)
    with tarfile.open(data / "sessions.tar.xz") as archive:
        for member in (each for each in archive if each.name.endswith(".jsonl")):
            text = archive.extractfile(member).read().replace(b"/home/dev/app", os.fsencode(app))
            (folder / Path(member.name).name).write_bytes(text)
    return app, [reading.read(path) for path in sorted(map(str, folder.glob("*.jsonl")), key=reading.started)]


def _cues(data, sessions, report):
    prompts = {step.identity: step.text for each in sessions for step in each.steps if isinstance(step, Prompt)}
    labels = map(json.loads, (data / "sessions-prompt-labels.jsonl").read_bytes().splitlines())
    lasting = sorted(label["uuid"] for label in labels if label["label"] != "filler")
    for name, half in (
        ("first half", lasting[::2]),
        ("second half", lasting[1::2]),
        ("all", lasting),
    ):
        report(f"cued, rules and facts: {name}", [cue.is_due(prompts[uuid]) for uuid in half], 0.6)
    report("cued, distinct prompts", [*map(cue.is_due, set(prompts.values()))], at_most=0.15)


def measure(data, report, show=lambda _: None):
    """`show` is given what `amem handoff` has after each session."""
    with tempfile.TemporaryDirectory(prefix="amem-said-") as name:
        folder = Path(name).resolve()
        app, sessions = _unpack(data, folder)
        _cues(data, sessions, report)
        sessions, sizes, now = [each for each in sessions if each.steps], [], [0]
        env = environment()
        with amem.Memory.open(
            folder / "home", app, env=env, actor="person", clock=lambda: now[0]
        ).without_upkeep() as memory:
            now[0] = sessions[0].steps[0].at
            memory.learning.on()
            for session in sessions:
                now[0] = session.steps[-1].at + 60
                (app / ".git" / "HEAD").write_text(f"ref: refs/heads/{session.steps[-1].branch or 'main'}\n")
                memory.learning.learn_from(session.transcript)
                own = [
                    each.text for each in memory.workspace.handoffs() if each.id.startswith(session_mark(session.id))
                ]
                sizes.append(len("".join(own).encode()))
                show("".join(own))
            kept = memory.decisions.list(limit=0)
        report("sessions that leave a recap", [*map(bool, sizes)])
        print(f"bytes of a recap: median {median(filter(None, sizes))}, most {max(sizes)}")
        answers = {step.identity for each in sessions for step in each.steps if isinstance(step, Answer)}
        print(f"answers kept: {len(kept)} of {len(answers)}")
        for question in kept:
            show(f"{question.question} → {question.choice}")
