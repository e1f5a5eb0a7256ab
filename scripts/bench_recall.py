#!/usr/bin/env python3
"""Measures recall through amem's own import, search and prompt hook. See docs/performance.md.

Run it with a Python that has amem, such as .venv/bin/python.
"""

import argparse
from pathlib import Path

from benchlib import datasets
from benchlib.homes import home_of, report
from benchlib.prompts import added_to_prompt

from amem.knowledge.search.semantic.settings import RECALL_MODEL


def recall(memory, case, hits):
    """For each question, the share of its evidence among the first hits."""
    found = [{hit.ref for hit in memory.recall.search(question, limit=hits)} for question, _ in case.questions]
    return [len(refs & evidence) / len(evidence) for refs, (_, evidence) in zip(found, case.questions, strict=True)]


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
        with home_of(case.notes, options.semantic) as memory:
            if "locomo" in options.only:
                recalled += recall(memory, case, 10)
            if "prompt" in options.only:
                helped += [
                    bool(evidence.intersection(added_to_prompt(memory, question)))
                    for question, evidence in case.questions
                ]
                for other in languages:  # each question is put to one of the homes
                    share = other.questions[number :: len(conversations)]
                    silent[other.name] += [not added_to_prompt(memory, question) for question, _ in share]
    if recalled:
        report("LoCoMo recall@10", recalled, 0.79 if options.semantic else 0.75)
        alone = []
        for case in conversations:
            notes = [{key: value for key, value in note.items() if key != "session"} for note in case.notes]
            with home_of(notes, options.semantic) as memory:
                alone += recall(memory, case, 10)
        report("LoCoMo recall@10, notes without a session", alone)
    for case in languages if "xquad" in options.only else ():
        with home_of(case.notes, options.semantic) as memory:
            report(f"XQuAD hit@3, {case.name}", recall(memory, case, 3), 0.95)
    if helped:
        report("hook prompt adds an evidence turn, LoCoMo", helped)
        for language, shares in silent.items():
            report(f"hook prompt adds nothing, XQuAD {language} in a LoCoMo home", shares, 0.95)


if __name__ == "__main__":
    main()
