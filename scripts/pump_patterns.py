"""Find the regular expressions in amem/ whose time grows faster than their input.

    scripts/pump_patterns.py [PART_OF_A_PATH...]

Each pattern is given strings made of its own parts, one of them repeated, at two sizes. A pattern that is only ever
given short text says so with a comment `# bounded: WHY` on its first line or the line before.
Exits 1 if any other is found.
"""

import ast
import importlib
import random
import re
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parent.parent
_PARSER: Any = importlib.import_module("re._parser")
_SMALL, _FACTOR = 1500, 4
# Four times the input takes a linear pattern four times as long, and a quadratic one sixteen.
_WORST_GROWTH = 10
_WORTH_A_LOOK_SECONDS = 0.0005
_SAMPLES, _MOST_PUMPS = 40, 500
_ALPHABET = " \n\taA1_-./:,=*#`\"'<>()[]{}\\é中"
# What makes a match fail at the last moment.
_ENDS = ("\0\n!", "`]>)'\"" + _ALPHABET)
_FLAGS_AT = {"compile": 1, "sub": 4, "subn": 4, "split": 3} | dict.fromkeys(
    ("match", "fullmatch", "search", "findall", "finditer"), 2
)
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w", "NOT_DIGIT": r"\D", "NOT_SPACE": r"\S", "NOT_WORD": r"\W"}


class OutOfTime(BaseException):
    """Not an `Exception`, so that the code under test cannot catch it."""


@contextmanager
def cpu_limit(seconds: float) -> Iterator[None]:
    def stop(*_: object) -> None:
        raise OutOfTime

    before = signal.signal(signal.SIGPROF, stop)
    signal.setitimer(signal.ITIMER_PROF, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


class Use(NamedTuple):
    where: str
    pattern: re.Pattern[Any]
    method: str


def _method_of(name: str, sources: str) -> str:
    """The costliest way in which a named pattern is used."""
    used = set(re.findall(rf"\b{name}\b(?! = )\.?(\w*)", sources)) - {"pattern"}
    return "finditer" if used - {"match", "fullmatch"} or not used else min(used)


def _uses_in(path: Path, everything: str) -> Iterator[Use]:
    source, relative = path.read_text(encoding="utf-8"), path.relative_to(ROOT)
    if not re.search(r"\bre\.", source):
        return
    known = {**vars(importlib.import_module(".".join(relative.with_suffix("").parts))), "re": re}
    nodes, lines = [*ast.walk(ast.parse(source))], ["", *source.split("\n")]
    names = {node.value: ast.unparse(node.targets[0]) for node in nodes if isinstance(node, ast.Assign)}
    for node in nodes:
        match node:
            case ast.Call(ast.Attribute(ast.Name("re"), method), [first, *_] as given, keywords) if method in _FLAGS_AT:
                where = f"{relative}:{node.lineno}"
                if "# bounded:" in lines[node.lineno - 1] + lines[node.lineno]:
                    continue
                flags = [*given[_FLAGS_AT[method] :], *(each.value for each in keywords if each.arg == "flags")]
                try:
                    pattern = re.compile(*(eval(ast.unparse(each), known) for each in (first, *flags)))
                except NameError:
                    print(f"{where}: built at run time, and left to fuzz.py")
                    continue
                if method == "compile":
                    name = names.get(node, "")
                    method = _method_of(name, source if name.startswith("_") else everything) if name else "finditer"
                yield Use(where, pattern, method if method in ("match", "fullmatch", "search") else "finditer")


def uses() -> Iterator[Use]:
    from amem.base.privacy.credentials import _SHAPES

    paths = sorted((ROOT / "amem").rglob("*.py"))
    everything = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    for path in paths:
        yield from _uses_in(path, everything)
    for kind, _, pattern in _SHAPES:
        yield Use(f"amem/base/privacy/credentials.py ({kind})", re.compile(pattern), "finditer")


def _members(items: list[Any]) -> list[str]:
    """Some characters of a character class."""
    found: list[str] = []
    for op, value in items:
        if op.name == "LITERAL":
            found.append(chr(value))
        elif op.name == "RANGE":
            found.append(chr(value[0]))
        elif op.name == "CATEGORY":
            found += re.findall(_CATEGORIES[value.name.removeprefix("CATEGORY_")], _ALPHABET)
    return [each for each in _ALPHABET if each not in found] if items[0][0].name == "NEGATE" else found


def _parts(tree: Any, chance: random.Random, favourite: str) -> Iterator[str]:
    """The parts of a string that the pattern roughly matches. Overlaps show where classes share a character."""
    for op, value in tree:
        if op.name == "LITERAL":
            yield chr(value)
        elif op.name in ("ANY", "NOT_LITERAL", "IN"):
            members = (_members(value) if op.name == "IN" else []) or [*_ALPHABET]
            yield favourite if favourite in members else chance.choice(members)
        elif op.name == "BRANCH":
            yield from _parts(chance.choice(value[1]), chance, favourite)
        elif op.name.endswith("_REPEAT"):
            for _ in range(value[0] or chance.random() < 0.7):
                yield from _parts(value[2], chance, favourite)
        elif op.name in ("SUBPATTERN", "ATOMIC_GROUP") or (op.name.startswith("ASSERT") and chance.random() < 0.5):
            yield from _parts(value if op.name == "ATOMIC_GROUP" else value[-1], chance, favourite)


def _pumps(pattern: re.Pattern[Any]) -> list[tuple[str, str]]:
    """Pairs of a start and what to repeat after it."""
    chance, tree, pumps = random.Random(0), _PARSER.parse(pattern.pattern, pattern.flags), set()
    for number in range(_SAMPLES):
        sample = "".join(_parts(tree, chance, " a\n1A"[number % 5]))[:80]
        for end in range(1, len(sample) + 1):
            pumps |= {("", sample[:end]), ("", sample[:end] + " ")}
            pumps |= {(sample[:start], sample[start:end]) for start in range(max(end - 3, 0), end)}
    ordered = sorted(pumps, key=lambda pump: (len(pump[0]) + 3 * len(pump[1]), pump))
    shortest, rest = ordered[: _MOST_PUMPS // 2], ordered[_MOST_PUMPS // 2 :]
    return shortest + chance.sample(rest, min(len(rest), _MOST_PUMPS // 2))


def cpu_seconds(call: Callable[[], object]) -> float:
    start = time.thread_time()
    call()
    return time.thread_time() - start


def _seconds(use: Use, start: str, repeated: str, end: str, size: int) -> float:
    text = start + repeated * (size // len(repeated)) + end
    given = text if isinstance(use.pattern.pattern, str) else text.encode(errors="replace")
    if use.method == "finditer":
        return cpu_seconds(lambda: deque(use.pattern.finditer(given), 0))
    return cpu_seconds(lambda: getattr(use.pattern, use.method)(given))


def growth(use: Use) -> str | None:
    """Describe the first input on which the pattern's time grows too fast."""
    looks = 0
    for (start, repeated), end in product(_pumps(use.pattern), _ENDS):
        measure = partial(_seconds, use, start, repeated, end)
        try:
            with cpu_limit(1):
                if (small := measure(_SMALL)) < _WORTH_A_LOOK_SECONDS or (looks := looks + 1) > _SAMPLES:
                    continue
                if all((ratio := measure(_SMALL * _FACTOR) / small) > _WORST_GROWTH for _ in range(2)):
                    return f"{start!r} + {repeated!r} * n: {ratio:.0f} times as long for {_FACTOR} times the input"
        except OutOfTime:
            return f"{start!r} + {repeated!r} * n: over a second"
    return None


def main(wanted: list[str]) -> int:
    chosen = [use for use in uses() if not wanted or any(part in use.where for part in wanted)]
    slow = 0
    for use in chosen:
        if found := growth(use):
            slow += 1
            print(f"{use.where}: {use.method} {use.pattern.pattern!r:.200}\n    {found}", flush=True)
    print(f"{len(chosen)} patterns, {slow} superlinear")
    return bool(slow)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
