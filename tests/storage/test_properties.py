"""Properties of the three readers of outside text: rows, a checkout's .git, and questions."""

import json
import shutil
import tempfile
from hashlib import sha256
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from amem.base.git import remote_urls
from amem.base.git.repository import Repository
from amem.errors import InputError
from amem.knowledge.search.query_terms import terms_of
from amem.storage.log import rows, segments
from amem.storage.purge import stub_for
from tests.support.world import examples, texts


def made_of(*pieces, max_size=12):
    return st.lists(st.sampled_from(pieces), max_size=max_size).map("".join)


# Rows

json_values = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=6,
)
payloads = st.dictionaries(st.text(), json_values, max_size=3)
NOTE = {"text": "planted", "kind": "finding", "scope": "shared", "tier": "long"}


def line_of(payload):
    return rows.encode("note", "2026-01-01T00:00:00Z", 1, "writer", "person", payload)


@given(payloads)
@example({"text": "\n\r\u2028\x85\ufeff\0"})
def test_a_row_is_one_line_that_reads_back_as_the_format_says(payload):
    line = line_of(payload)
    assert line.splitlines() == [line]
    assert rows.verified_id(line) == json.loads(line)["id"] == sha256(line[41:]).hexdigest()[:32]
    assert rows.parse(line)["payload"] == json.loads(line)["payload"] == payload


@given(payloads, st.data())
def test_a_changed_or_torn_row_never_verifies(payload, data):
    line = line_of(payload)
    at = data.draw(st.integers(0, len(line) - 1))
    changed = line[:at] + bytes([line[at] ^ data.draw(st.integers(1, 255))]) + line[at + 1 :]
    for damaged in (changed, line[:at], line[:at] + line[at + 1 :]):
        assert rows.verified_id(damaged) is None
        assert not rows.is_stub(damaged)


@given(st.lists(st.tuples(payloads, st.binary(), st.sampled_from([b"", rows.BOM]), st.sampled_from([b"", b"\r"]))))
@settings(max_examples=examples(50))
def test_damage_between_rows_costs_only_itself(parts):
    lines = [line_of(payload) for payload, *_ in parts]
    data = b"".join(b"%s\n%s%s%s\n" % (p[1], p[2], line, p[3]) for p, line in zip(parts, lines, strict=True))
    assert list(segments.parse_lines((data * 2).split(b"\n")).lines.values()) == lines


@given(payloads)
def test_a_stub_keeps_the_id_and_none_of_the_text(payload):
    line = line_of({**payload, "text": "hunter2", "title": "hunter2"})
    stub = stub_for(line)
    assert rows.is_stub(stub) and not rows.verified_id(stub)
    assert rows.claimed_id(stub) == rows.verified_id(line)
    assert b"hunter2" not in stub
    assert stub_for(stub) == stub


@given(st.integers(1, 2000), st.sampled_from([(b"[", b"]"), (b'{"a":', b"}")]))
@example(63, (b"[", b"]"))
@example(64, (b"[", b"]"))
def test_a_row_is_read_up_to_64_levels(depth, brackets):
    line = rows.with_id(b'"payload":%s0%s}' % (brackets[0] * depth, brackets[1] * depth))
    assert bool(rows.parse(line)) == (depth < 64)


ROW_FIELDS = ("op", "at", "clock", "writer", "by", "nonce", "min_reader", "payload")
PAYLOAD_FIELDS = (*NOTE, "title", "project", "paths", "tags", "origin", "digest", "session", "ref")
LINK_FIELDS = ("supersedes", "earlier", "from", "seen", "copy_of", "targets", "keep")
LINK = "the id of a row in the home"
odd_values = json_values | st.sampled_from([LINK, [LINK], [LINK, LINK], [], [""], "", "9999-12-31T23:59:59Z", 2**63])


@given(
    op=st.sampled_from(["note", "note", "note.forget", "note.restore", "note.resolve", "purge", "project.link", "new"]),
    row=st.dictionaries(st.sampled_from(ROW_FIELDS), odd_values, max_size=1),
    fields=st.dictionaries(st.sampled_from(PAYLOAD_FIELDS + LINK_FIELDS), odd_values, max_size=3),
)
@settings(max_examples=examples(50))
def test_a_sealed_row_of_any_shape_is_kept_and_harms_no_other_note(a, op, row, fields):
    shutil.rmtree(a.home, ignore_errors=True)
    with a.open() as memory:
        memory.notes.add("bystander")
        named = a.plant("note", NOTE)
        fields = json.loads(json.dumps(fields).replace(LINK, named))
        a.plant(**{"op": op, "payload": {**NOTE, "targets": [named], "keep": [], **fields}, **row})
        shown = memory.notes.list(status="all", all_projects=True)
        assert "bystander" in texts(shown)
        assert "bystander" in memory.recall.brief().text
        status = memory.upkeep.reindex()
        assert (status.rows, status.damaged_lines) == (3, 0)
        assert memory.notes.list(status="all", all_projects=True) == shown


# .git

branch_names = made_of("a", "B", "é", "日", "/", "-", ".", "#", "@", "ref", "\u00a0", "\u2028", max_size=5).map(
    lambda middle: "x" + middle.replace("..", ".").replace("/", "/y").replace("..", ".") + "_"
)
git_steps = st.lists(
    st.tuples(st.sampled_from(["commit", "commit", "branch", "detach", "pack", "worktree"]), branch_names), max_size=6
)


@given(git_steps, st.sampled_from(["sha1", "sha256"]))
@example([("commit", ""), ("branch", "ends-in-a-wide-space\u00a0"), ("pack", "")], "sha1")
@settings(max_examples=examples(20))
def test_the_branch_and_commit_are_those_that_git_reports(a, steps, object_format):
    top = root = Path(tempfile.mkdtemp(dir=a.user_home)).resolve()
    a.git("init", "--quiet", f"--object-format={object_format}", cwd=root)
    born = False
    for number, (step, name) in enumerate(steps):
        if step == "commit":
            a.git("commit", "--quiet", "--allow-empty", "-m", number, cwd=root)
            born = True
        elif step == "branch":
            a.git("checkout", "--quiet", "-b", f"{number}{name}", cwd=root)
        elif step == "pack":
            a.git("pack-refs", "--all", cwd=root)
        elif step == "detach" and born:
            a.git("checkout", "--quiet", "--detach", cwd=root)
        elif step == "worktree" and born:
            root = top / f"tree {number}"
            a.git("worktree", "add", "--quiet", "-b", f"{number}{name}", root, cwd=top)
    (root / "deep" / "er").mkdir(parents=True)
    found = Repository.find(str(root / "deep" / "er"))
    assert (found.root, found.common_dir) == (str(root), str(top / ".git"))
    listed = a.git("branch", "--format=%(HEAD)<%(refname)>", cwd=root) if born else ""
    if born and "*<refs/heads/" in listed:
        assert f"*<refs/heads/{found.branch()}>" in listed
    else:
        assert found.branch() == (a.git("branch", "--show-current", cwd=root) or None)
    assert found.commit() == (a.git("rev-parse", "HEAD", cwd=root) if born else None)


git_files = st.binary() | made_of(
    "ref: ", "refs/heads/", "main", "gitdir: ", "../", "/", "\n", "\r", "\0", " ", "a" * 40, "x" * 300, "é"
).map(str.encode)


@given(st.dictionaries(st.sampled_from(["HEAD", "commondir", "packed-refs", "refs/heads/main", "../.git"]), git_files))
def test_a_damaged_git_folder_gives_a_commit_or_nothing(tmp_path, contents):
    root = Path(tempfile.mkdtemp(dir=tmp_path))
    (root / ".git" / "refs" / "heads").mkdir(parents=True)
    (root / "sub").mkdir()
    for name, data in {"HEAD": b"ref: refs/heads/main\n", **contents}.items():
        (root / "sub" / ".git" if name == "../.git" else root / ".git" / name).write_bytes(data)
    found = Repository.find(str(root / "sub"))
    assert found.root == str(root)
    assert not set(found.branch() or "") & set("\0\n")
    assert found.commit() is None or len(bytes.fromhex(found.commit())) in (20, 32)


url_parts = made_of("host:a/b", ".git", "é", "=", "[x]", r"\\", r"\"", '"a #b;"', "x y", "#c", ";c", max_size=4)
config_lines = st.one_of(
    st.sampled_from(['[remote "origin"]', '[REMOTE "Up.stream"]', r'[remote "a\"b"]', "[core]", '[branch "origin"]']),
    st.sampled_from(["", "# url = no", "; [remote", "pushurl = no", "urls = no", '[remote "b"] url = same-line']),
    st.builds("{}{}{}u{}".format, made_of(" ", "\t", max_size=2), st.sampled_from(["url", "URL"]),
              st.sampled_from(["=", " = "]), url_parts),
)  # fmt: skip


@given(st.lists(config_lines, max_size=8), st.sampled_from(["\n", "\r\n"]), st.sampled_from(["", "\ufeff"]))
@example([r'[remote "a\"b"]', "url = u"], "\n", "")
@example(['[remote "b"]', "\turl = one", '[remote "b"]', "\turl = two"], "\n", "")
@settings(max_examples=examples(60))
def test_remotes_are_read_as_git_reads_them_or_left_to_git(a, lines, line_end, start):
    config = start + line_end.join(['[remote "first"]', "\turl = u", *lines, ""])
    (a.user_home / "config").write_bytes(config.encode())
    expected = {}
    for entry in a.git("config", "--file", a.user_home / "config", "--list", "--null").split("\0"):
        key, _, url = entry.partition("\n")
        if key.startswith("remote.") and key.endswith(".url"):
            expected.setdefault(key[len("remote.") : -len(".url")], url)
    assert remote_urls.in_plain_config(config) in (None, expected)


# Questions and filters

SYNTAX = ('"', "'", "*", "^", ":", "(", ")", "{", "}", "-", "+", ",", "\\", "%", ";", "\0", " ", "\u0301", "\ud800")
hostile = st.text() | made_of(*SYNTAX, " AND ", " OR ", " NOT ", "NEAR(", "body:", "日", "ก")


@pytest.fixture
def stocked(memory):
    memory.notes.add("the zebra crossing", tags=["stripes"], paths=["src/zebra.py"])
    memory.notes.add("an okapi")
    return memory


@given(hostile, hostile)
def test_nothing_around_a_word_is_query_syntax(stocked, before, after):
    assert texts(stocked.recall.search(f"{before} zebra {after}")) == ["the zebra crossing"]


@given(hostile)
def test_every_term_is_one_quoted_string(question):
    for term in terms_of(question):
        first, word, last = term.split('"')
        assert (first, bool(word)) == ("", True) and last in ("", "*")


@given(st.text(st.characters(categories=["L", "Nd"], max_codepoint=0xD7AF), min_size=1, max_size=8))
@example("ᏣᎳᎩ")
@example("ꭰ")
def test_a_note_is_found_by_its_own_word_in_any_script(memory, word):
    note = memory.notes.add(word)
    if terms_of(word):  # a few letters are only vowel points or filler
        assert note.id in [hit.id for hit in memory.recall.search(word, limit=0)]


@given(st.sampled_from(["tags", "paths", "kind", "status", "scope", "since"]), hostile)
@example("tags", "\udcff")
@example("paths", "\udcff")
@example("paths", "/../../\0")
def test_a_filter_is_a_value_or_is_refused_and_is_never_sql(stocked, name, value):
    try:
        found = stocked.notes.list(**{name: f"q' OR 1=1 --{value}q"})
    except InputError as refusal:
        assert refusal.hint
    else:
        assert found == []
