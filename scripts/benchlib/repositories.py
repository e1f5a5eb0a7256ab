"""Real git repositories made from recorded commits, which have `text`, `at` and `paths`."""

import subprocess
from datetime import datetime
from pathlib import Path


def _quoted(path):
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def build(folder, commits):
    """Make a repository with one branch, `main`, and no files checked out. Returns the id of each commit."""
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", folder], check=True)
    stream = []
    for number, commit in enumerate(commits, 1):
        when, text = int(datetime.fromisoformat(commit["at"]).timestamp()), commit["text"]
        stream.append(f"commit refs/heads/main\nmark :{number}\ncommitter Dev <dev@example.com> {when} +0000\n")
        stream.append(f"data {len(text.encode())}\n{text}\n")
        stream += [f"M 644 inline {_quoted(path)}\ndata {len(str(number))}\n{number}\n" for path in commit["paths"]]
    marks = Path(folder, ".git", "marks").resolve()
    importing = ["git", "-C", folder, "fast-import", "--quiet", f"--export-marks={marks}"]
    subprocess.run(importing, input="".join(stream).encode(), check=True)
    return [line.split()[1] for line in marks.read_text().splitlines()]
