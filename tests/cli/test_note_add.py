"""The usual forms of `note add` run without click, and mean what they would with it."""

import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from amem.cli import note_add
from amem.cli.commands.note import add
from tests.support.imports import imported, packages

OPTIONS = [name for parameter in add.params for name in parameter.opts if name.startswith("-")]
VALUES = ["fail", "shared", "short", "Fail", "Some text", "", "-", "--", "-h", "a,b", "a=b", "--kind=fail", "src/*.py"]
PARTS = st.one_of(
    st.tuples(st.sampled_from(OPTIONS), st.sampled_from(VALUES)), st.tuples(st.sampled_from(OPTIONS + VALUES))
)


@given(st.lists(PARTS, max_size=2), st.lists(PARTS, max_size=1))
def test_what_is_read_without_click_is_read_as_click_would(before, after):
    arguments = [word for part in (*before, ["The note"], *after) for word in part]
    if fields := note_add.parse(arguments):
        defaults = add.make_context("add", ["text"]).params
        assert add.make_context("add", arguments).params == defaults | fields


def test_a_usual_form_loads_no_click_and_stores_what_click_would(a):
    usual = ["--kind", "fail", "--tag", "a,b", "--tag", "c", "--title", "T", "--path", "src/x.py", "--ref", "#1"]
    assert "click" not in packages(imported(a, "note", "add", "First", *usual))
    assert "click" in packages(imported(a, "note", "add", "Second", *usual, "--allow-secret"))
    stored = [(n.kind, n.tags, n.title, n.paths, n.ref, n.scope, n.tier, n.by) for n in a.notes()]
    assert len(stored) == 2
    assert stored[0] == stored[1]


@pytest.mark.parametrize("more", [[], ["--allow-secret"]])
def test_a_reader_that_has_gone_gets_no_message_and_the_note_is_kept(a, more):
    reading, writing = os.pipe()
    os.close(reading)
    argv = [sys.executable, "-m", "amem", "note", "add", "Kept", *more]
    ended = subprocess.run(argv, cwd=a.cwd, env=a.env, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ended.returncode, ended.stderr, len(a.notes())) == (1, b"", 1)
