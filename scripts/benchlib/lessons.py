"""Measures what a model learns from real sessions, in two steps, so that any model can answer between them.

    python scripts/benchlib/lessons.py requests DATA FOLDER   writes FOLDER/requests/instructions.txt and NN.txt
    python scripts/benchlib/lessons.py score DATA FOLDER      reads FOLDER/replies/NN.txt

The model must not have seen the labels. Each session is asked about as if memory were empty.
"""

import argparse
import json
import random
import tarfile
import tempfile
from contextlib import contextmanager
from pathlib import Path

import amem
from amem.base.llm.errors import ModelError
from amem.learning import reading
from amem.learning.model import reply, request
from amem.learning.model.instructions import TASK
from amem.learning.model.unread import Unread

OTHER_SESSIONS = 20
SEED = 16


def _labels(data):
    rows = map(json.loads, (data / "sessions-prompt-labels.jsonl").read_text().splitlines())
    return {row["uuid"]: row["label"] for row in rows if row["label"] in ("rule", "fact")}


def _all_sessions(data):
    with tempfile.TemporaryDirectory() as folder, tarfile.open(data / "sessions.tar.xz") as archive:
        archive.extractall(folder, filter="data")
        return [reading.read(str(path)) for path in sorted(Path(folder).rglob("*.jsonl"))]


def _sessions(data, labels):
    """Those with a labelled lesson and some others, shuffled so that a name tells nothing."""
    labelled, others = [], []
    for session in _all_sessions(data):
        if any(step.identity in labels for step in session.steps):
            labelled.append(session)
        elif request.turns_of(session):
            others.append(session)
    chance = random.Random(SEED)
    chosen = labelled + chance.sample(others, OTHER_SESSIONS)
    chance.shuffle(chosen)
    return chosen


@contextmanager
def _empty_store():
    with tempfile.TemporaryDirectory() as folder:
        env = {"HOME": folder, "AMEM_NO_AUTO_SYNC": "1"}
        with amem.Memory.open(Path(folder, "home"), folder, env=env, actor="person") as memory:
            yield memory._store


def _request(store, session):
    """None if the session gets no call."""
    turns = Unread(store).turns(session)
    return request.build(store, session, turns) if turns else None


def _requests(data, labels):
    with _empty_store() as store:
        chosen = enumerate(_sessions(data, labels), 1)
        return {f"{n:02}.txt": (session, asked) for n, session in chosen if (asked := _request(store, session))}


def what_is_sent(data, report):
    """The part that needs no model."""
    with _empty_store() as store:
        requests = [_request(store, session) for session in _all_sessions(data)]
    whole = {turn.identity for asked in filter(None, requests) for turn in asked.turns if request.CUT not in turn.text}
    report("sessions that get a model's call", [*map(bool, requests)])
    report("characters about a session in one call", [len(asked.text) for asked in requests if asked])
    report("labelled lessons that are sent uncut", [identity in whole for identity in _labels(data)])


def write_requests(data, folder):
    (folder / "requests").mkdir(parents=True, exist_ok=True)
    (folder / "requests" / "instructions.txt").write_text(TASK.instructions)
    requests = _requests(data, _labels(data))
    for name, (_, asked) in requests.items():
        (folder / "requests" / name).write_text(asked.text)
    sizes = [len(asked.text) for _, asked in requests.values()]
    print(f"{len(sizes)} requests of {sum(sizes) // len(sizes):,} characters on average, and {max(sizes):,} at most")


def score(data, folder):
    labels, quoted, claims, kept = _labels(data), set(), 0, 0
    requests = _requests(data, labels)
    for name, (session, asked) in requests.items():
        if (folder / "requests" / name).read_text() != asked.text:
            print(f"{name}: this build would send another request")
        try:
            claimed = reply.parse((folder / "replies" / name).read_text())
        except (OSError, ModelError) as error:
            print(f"{name}: {error}")
            continue
        claims += len(claimed)
        for lesson in reply.lessons(claimed, asked, session):
            kept += 1
            quoted.add(lesson.steps[0].identity)
            print(f"{kept}. {name} [{lesson.kind}] {lesson.text}\n    quote: {lesson.quote!r}")
    print(f"\n{kept} of {claims} lessons passed the checks, from {len(requests)} sessions")
    for kinds in (["rule"], ["fact"], ["rule", "fact"]):
        wanted = {identity for identity, label in labels.items() if label in kinds}
        found = len(wanted & quoted)
        print(f"labelled {' or '.join(kinds)} quoted: {found} of {len(wanted)}, {found / len(wanted):.2f}")


if __name__ == "__main__":
    steps = {"requests": write_requests, "score": score}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("step", choices=steps)
    parser.add_argument("data", type=Path, help="a folder with sessions.tar.xz and its labels")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    steps[options.step](options.data, options.folder)
