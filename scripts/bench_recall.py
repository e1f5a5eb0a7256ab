#!/usr/bin/env python3
"""Measures recall through amem's own import, search and prompt hook. See docs/performance.md.

Run it with a Python that has amem, such as .venv/bin/python.
"""

import argparse
import os
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

from benchlib import datasets

import amem
from amem.knowledge.search.semantic.settings import RECALL_MODEL
from amem.recall import reminders


@contextmanager
def home_of(case, model=None):
    with tempfile.TemporaryDirectory(prefix="amem-recall-") as folder:
        env = {**os.environ, "AMEM_NO_AUTO_SYNC": "1"}
        with amem.Memory.open(Path(folder, "home"), folder, env=env, actor="person") as memory:
            report = memory.exchange.import_notes(case.notes)
            assert report.imported == len(case.notes), report
            if model:
                memory.config.set("recall.semantic", True)
                memory.config.set("recall.model", model)
                memory.upkeep.reindex()  # fails if the model cannot be had, where search would fall back to words
            yield memory


def recall(memory, case, hits):
    """For each question, the share of its evidence among the first hits."""
    found = [{hit.ref for hit in memory.recall.search(question, limit=hits)} for question, _ in case.questions]
    return [len(refs & evidence) / len(evidence) for refs, (_, evidence) in zip(found, case.questions, strict=True)]


def added_for(memory, prompt):
    """The refs of the notes that the prompt hook adds, in a session that has been shown nothing."""
    audience = reminders.Audience([], (), time.time())
    reminder = memory.recall.remind(lambda db, to: reminders.for_prompt(db, prompt, to), audience)
    return {memory.notes.get(short_id).ref for short_id in reminder.shown}


def report(name, shares, target=None):
    verdict = "" if target is None else f"target {target}: {'met' if mean(shares) >= target else 'MISSED'}"
    print(f"{name:<52}{mean(shares):.3f}  of {len(shares):<6}{verdict}", flush=True)


def main():
    parts = ["locomo", "xquad", "prompt"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with locomo*.json and xquad*.<language>.json")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument(
        "--semantic", nargs="?", const=RECALL_MODEL.default, metavar="MODEL", help="search by meaning too"
    )
    options = parser.parse_args()
    conversations = [case for path in sorted(options.data.glob("locomo*.json")) for case in datasets.locomo(path)]
    languages = [datasets.xquad(path) for path in sorted(options.data.glob("xquad*.json"))]
    if not (conversations and languages):
        parser.error(f"{options.data} lacks locomo*.json or xquad*.json")

    recalled, helped, silent = [], [], {case.name: [] for case in languages}
    for number, case in enumerate(conversations):
        with home_of(case, options.semantic) as memory:
            if "locomo" in options.only:
                recalled += recall(memory, case, 10)
            if "prompt" in options.only:
                helped += [bool(added_for(memory, question) & evidence) for question, evidence in case.questions]
                for other in languages:  # each question is put to one of the homes
                    share = other.questions[number :: len(conversations)]
                    silent[other.name] += [not added_for(memory, question) for question, _ in share]
    if recalled:
        report("LoCoMo recall@10", recalled, 0.79 if options.semantic else 0.75)
    for case in languages if "xquad" in options.only else ():
        with home_of(case, options.semantic) as memory:
            report(f"XQuAD hit@3, {case.name}", recall(memory, case, 3), 0.95)
    if helped:
        report("hook prompt adds an evidence turn, LoCoMo", helped)
        for language, shares in silent.items():
            report(f"hook prompt adds nothing, XQuAD {language} in a LoCoMo home", shares, 0.95)


if __name__ == "__main__":
    main()
