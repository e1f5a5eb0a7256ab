"""A scratch home that holds given notes, and how the benchmarks of quality print a figure."""

import tempfile
from contextlib import contextmanager
from pathlib import Path
from statistics import mean

import amem
from benchlib.harness import environment


@contextmanager
def home_of(notes, model=None):
    with tempfile.TemporaryDirectory(prefix="amem-recall-") as folder:
        env = environment()
        with amem.Memory.open(Path(folder, "home"), folder, env=env, actor="person") as memory:
            report = memory.exchange.import_notes(notes)
            assert report.imported == len(notes), report
            if model:
                memory.config.set("recall.semantic", True)
                memory.config.set("recall.model", model)
                memory.upkeep.reindex()  # fails if the model cannot be had, where search would fall back to words
            yield memory


def report(name, shares, target=None, at_most=None):
    verdict = "" if target is None else f"target {target}: {'met' if mean(shares) >= target else 'MISSED'}"
    if at_most is not None:
        verdict = f"at most {at_most}: {'met' if mean(shares) <= at_most else 'MISSED'}"
    print(f"{name:<56}{mean(shares):.3f}  of {len(shares):<6}{verdict}", flush=True)
