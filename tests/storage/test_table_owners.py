"""SQL on a table is written only in the package that declares the table."""

import ast
import re
from importlib import import_module
from pathlib import Path

import amem

ROOT = Path(amem.__file__).parent
# Search is the notes' own index of words, kept in a package of its own for its size.
READERS = {"knowledge/notes": ("knowledge/search",)}
# Documented for every capability to read.
PUBLIC = {"purged"}


def owners():
    for path in ROOT.rglob("tables.py"):
        folder = path.parent.relative_to(ROOT).as_posix()
        for statement in import_module(f"amem.{folder.replace('/', '.')}.tables").PROJECTION.tables:
            if (table := re.match(r"CREATE (?:VIRTUAL )?TABLE (\w+)", statement)) and table[1] not in PUBLIC:
                yield table[1], (folder, *READERS.get(folder, ()))


def test_no_package_queries_the_tables_of_another():
    allowed, trespasses = dict(owners()), set()
    assert "notes" in allowed
    for path in ROOT.rglob("*.py"):
        name = path.relative_to(ROOT).as_posix()
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                tables = re.findall(r"\b(?:FROM|JOIN|INTO|UPDATE) (\w+)", node.value)
                trespasses |= {(name, t) for t in tables if t in allowed and not name.startswith(allowed[t])}
    assert not trespasses
