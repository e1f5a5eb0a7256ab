"""Whether a brief for a commit's first line and files brings the earlier commit that it follows up.

The data is read by path, and is not part of this project: `commits-<project>.jsonl.gz`, oldest first, each line with
`text`, `at`, `paths` and `ref`, and with `follows` where its author named earlier commits. See docs/performance.md.
"""

import gzip
import json
import subprocess
import tempfile
from datetime import datetime
from pathlib import Path

import amem
from benchlib.harness import environment

TARGETS = {"curl": 0.64, "git": 0.59}
# Every second of the last 600 follow-ups. The ranking's weights were chosen on the others.
MEASURED = slice(-600, None, 2)
HITS = 5


def hits(commits, asked):
    """For the commit at each place, whether its brief opens with one that it follows, of the earlier ones."""
    with tempfile.TemporaryDirectory(prefix="amem-followups-") as folder:
        project, now, imported = Path(folder, "project"), 0.0, 0
        subprocess.run(["git", "init", "--quiet", project], check=True)
        env = environment()
        with amem.Memory.open(Path(folder, "home"), project, env=env, clock=lambda: now, actor="person") as memory:
            for place in asked:
                commit = commits[place]
                now = datetime.fromisoformat(commit["at"]).timestamp()
                earlier, imported = commits[imported:place], place
                memory.exchange.import_notes({key: c[key] for key in ("text", "at", "paths", "ref")} for c in earlier)
                brief = memory.recall.brief(commit["text"].partition("\n")[0], paths=commit["paths"])
                yield any(memory.notes.get(note).ref in commit["follows"] for note in brief.notes[:HITS])


def run(data_folder, report, which=MEASURED):
    for path in sorted(Path(data_folder).glob("commits-*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            commits = [json.loads(line) for line in lines]
        if asked := [place for place, commit in enumerate(commits) if commit.get("follows")][which]:
            name = path.name.removeprefix("commits-").removesuffix(".jsonl.gz")
            report(f"follow-up hit@{HITS}, {name}", [*hits(commits, asked)], TARGETS.get(name))
