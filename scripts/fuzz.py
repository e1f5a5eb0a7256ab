"""Fuzz the parsers that amem has of its own.

    scripts/fuzz.py [--seed N] [--cases N] [TARGET...]

A case is a sample with random edits, and often with a few of its tokens repeated many times. It fails if it raises
anything but an `AmemError`, passes its limit of CPU time, or slows much faster than it grows. The same seed gives the
same cases. Exits 1 if any fails.
"""

import argparse
import json
import random
import re
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from amem.errors import AmemError
from scripts.fuzz_targets import Target, targets
from scripts.pump_patterns import OutOfTime, cpu_limit, cpu_seconds

_SIZE, _FACTOR = 10_000, 4
# Four times the input takes a linear reader four times as long, and a quadratic one sixteen.
_WORST_GROWTH = 9
_WORTH_A_LOOK_SECONDS = 0.01
_TOKEN = re.compile(r"\w+|.", re.S)
_AWKWARD = (
    *" \t\n\r\0\\\"'`<>[]{}()*_#-=:,.;|&@/%$!?~0\ufeff\u2028éİ中²٣😀\u0301", "\n\n", "-1", "1e999", "9" * 30, "null",
    "true", "[]", "{}", '""', "\\ud800", "<!--", "-->", "<private>", "</private>", "```", "---\n", "> ", "- ", "1. ",
    "&a ", "*a",
)  # fmt: skip
_JSON_VALUE = re.compile(r'(?<=": )(?:"[^"\\]*"|\w+|\[[^\[\]]*\]|\{[^{}]*\})')
_WRONG_VALUES = ("null", "true", "-1", "1e300", '""', '"\\u0000"', "[]", "[[1]]", "[null]", "{}", '{"a": []}')


class Case(NamedTuple):
    before: str
    repeated: str = ""
    after: str = ""
    # Whether each repetition gets a word of its own, so that they do not count as one.
    is_numbered: bool = False

    def text(self, size: int) -> str:
        times = size // (len(self.repeated) + 3 * self.is_numbered) if self.repeated else 0
        if not self.is_numbered:
            return self.before + self.repeated * times + self.after
        cut = word.end() if (word := re.search(r"\w+", self.repeated)) else 0
        return (
            self.before + "".join(f"{self.repeated[:cut]}{n}{self.repeated[cut:]}" for n in range(times)) + self.after
        )

    def __str__(self) -> str:
        if not self.repeated:
            return repr(self.before)
        return f"…{self.before[-50:]!r} + {self.repeated!r} * n{', numbered' * self.is_numbered} + {self.after[:30]!r}…"


def _case(sample: str, chance: random.Random) -> Case:
    if (values := [*_JSON_VALUE.finditer(sample)]) and chance.random() < 0.4:
        value = chance.choice(values)
        sample = sample[: value.start()] + chance.choice(_WRONG_VALUES) + sample[value.end() :]
    tokens = _TOKEN.findall(sample)
    for _ in range(chance.choice((0, 0, 1, 2, 5))):
        at = chance.randrange(len(tokens) + 1)
        tokens[at : at + chance.choice((0, 1, 3))] = [chance.choice(chance.choice((_AWKWARD, tokens, [""])))]
    if chance.random() < 0.4:
        return Case("".join(tokens))
    if chance.random() < 0.3:
        tokens = "".join(tokens).splitlines(keepends=True) or [""]
    start = chance.randrange(len(tokens))
    end = start + chance.choice((1, 1, 2, 3, 5))
    repeated = chance.choice(_AWKWARD) if chance.random() < 0.2 else "".join(tokens[start:end])
    return Case("".join(tokens[:start]), repeated, "".join(tokens[end:]), chance.random() < 0.3)


def _seconds(read: Callable[[str], object], text: str, limit: float) -> float:
    def attempt() -> None:
        with suppress(AmemError):
            read(text)

    with cpu_limit(limit):
        return cpu_seconds(attempt)


def _place(error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if "amem" in Path(frame.filename).parts] or frames
    return f"{Path(own[-1].filename).name}:{own[-1].lineno}"


def _fault(target: Target, case: Case, size: int, limit: float, *, checks_growth: bool) -> str | None:
    try:
        small = _seconds(target.read, case.text(size), limit)
        if checks_growth and case.repeated and small > _WORTH_A_LOOK_SECONDS:
            large = case.text(size * _FACTOR)
            if all((took := _seconds(target.read, large, limit)) > _WORST_GROWTH * small for _ in range(2)):
                with cpu_limit(took / 2), suppress(AmemError):  # to learn where the time goes
                    target.read(large)
                return "too slow"
    except OutOfTime as error:
        return f"too slow at {_place(error)}"
    except Exception as error:
        return f"{type(error).__name__} at {_place(error)}"
    return None


def faults(
    target: Target, seed: int, cases: int, *, size: int = _SIZE, limit: float = 2, checks_growth: bool = True
) -> Iterator[str]:
    """Describe the first case of each fault."""
    chance, seen = random.Random(f"{seed} {target.name}"), set()
    for sample in target.samples:  # they must be readable, and this loads what the reader imports
        target.read(sample)
    for _ in range(cases):
        case = _case(chance.choice(target.samples), chance)
        if (fault := _fault(target, case, size, limit, checks_growth=checks_growth)) and fault not in seen:
            seen.add(fault)
            yield f"{target.name}: {fault}: {case}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--cases", type=int, default=200, help="for each target")
    parser.add_argument("names", nargs="*", metavar="TARGET")
    given, found, tried = parser.parse_args(), 0, 0
    with tempfile.TemporaryDirectory() as folder, targets(Path(folder)) as every:
        if unknown := set(given.names) - {target.name for target in every}:
            parser.error(f"{min(unknown)} is none of {json.dumps([target.name for target in every])}")
        for target in (each for each in every if each.name in given.names or not given.names):
            tried += given.cases
            for fault in faults(target, given.seed, given.cases):
                found += 1
                print(fault, flush=True)
    print(f"{tried:,} cases, {found} faults")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main())
