"""How many false notes are marked stale after a package's next releases, and how many true ones are not.

Each set in stale_notes/ has notes about one release on PyPI, model-labelled as true or false of a later one.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import defaultdict
from pathlib import Path

import previous_release

import amem

SETS = Path(__file__).with_name("stale_notes")
# The rules were developed on the first group alone.
GROUPS = {
    "development": ["flask", "httpx", "click", "urllib3"],
    "unseen": ["packaging", "starlette", "uvicorn", "werkzeug"],
}
# Run by this build, and by the release.
_WRITE = """
import json, sys, amem
with amem.Memory.open(sys.argv[1], sys.argv[2], actor="person") as memory:
    print(json.dumps([memory.notes.add(note["text"], paths=note["paths"]).id for note in json.load(sys.stdin)]))
"""


def _wheel(package, version, folder):
    target = folder / f"{package}-{version}"
    pip = [sys.executable, "-m", "pip"] if shutil.which("pip") is None else ["pip"]
    wanted = ["--no-deps", "--only-binary=:all:", "--dest", target, f"{package}=={version}"]
    subprocess.run([*pip, "download", "--quiet", "--disable-pip-version-check", *wanted], check=True)
    return next(target.glob("*.whl"))


def _git(folder, env, *arguments):
    identity = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, env=env, check=True, capture_output=True)


def _commit(checkout, env, package, wheel):
    shutil.rmtree(checkout / package, ignore_errors=True)
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(checkout, [name for name in archive.namelist() if name.startswith(f"{package}/")])
    _git(checkout, env, "add", "--all")
    _git(checkout, env, "commit", "--message", wheel.name)


def _verdicts(case, folder, writers):
    """Yield each condition with what `stale` says of each note: the reason, or None."""
    package, checkout, shallow = case["package"], folder / "checkout", folder / "shallow"
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "GIT_CONFIG_NOSYSTEM": "1", "AMEM_NO_AUTO_SYNC": "1"}
    origin = f"https://example.com/{package}"
    checkout.mkdir(parents=True)
    _git(checkout, env, "init")
    _git(checkout, env, "remote", "add", "origin", origin)
    _commit(checkout, env, package, _wheel(package, case["old"], folder))
    ids = {}
    for writer, source in writers.items():
        command = [sys.executable, "-P", "-c", _WRITE, folder / writer, checkout]
        notes = json.dumps(case["notes"]).encode()
        ids[writer] = json.loads(subprocess.check_output(command, input=notes, env={**env, "PYTHONPATH": str(source)}))
    _commit(checkout, env, package, _wheel(package, case["new"], folder))
    _git(folder, env, "clone", "--depth=1", checkout.as_uri(), shallow)
    _git(shallow, env, "remote", "set-url", "origin", origin)
    for writer in writers:
        for clone, cwd in (("", checkout), (", shallow", shallow)):
            with amem.Memory.open(folder / writer, cwd, env=env, actor="person") as memory:
                reasons = {note.id: note.reason for note in memory.notes.stale()}
            yield f"{writer}{clone}", [reasons.get(id) for id in ids[writer]]


def run(report, groups=GROUPS):
    with tempfile.TemporaryDirectory(prefix="amem-stale-") as name:
        folder = Path(name).resolve()
        previous_release.install(folder / "release", previous_release.RELEASES[0])
        writers = {"new notes": previous_release.ROOT, "0.1.0 notes": folder / "release"}
        for group, packages in groups.items():
            right = defaultdict(lambda: {"false": [], "true": []})
            for package in packages:
                case = json.loads((SETS / f"{package}.json").read_text(encoding="utf-8"))
                for condition, reasons in _verdicts(case, folder / package, writers):
                    for note, reason in zip(case["notes"], reasons, strict=True):
                        right[condition][note["label"]].append(bool(reason) == (note["label"] == "false"))
            for condition, shares in right.items():
                report(f"false flagged, {group}, {condition}", shares["false"], 0.6)
                report(f"true unflagged, {group}, {condition}", shares["true"], 0.9)
