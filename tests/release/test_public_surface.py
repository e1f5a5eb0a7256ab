"""Nothing that a release offered goes or changes shape. See docs/compatibility.md."""

import copy
import json
import re
import shutil
import subprocess
from functools import cache

import pytest

from scripts.breaking_changes import breaking_changes
from scripts.previous_release import RELEASES, ROOT, install
from scripts.public_surface import describe, resolved, schemas
from tests.support.world import only_in_long_run

GONE = object()
TEXT, WHOLE, NUMBER, NULL = ({"type": name} for name in ("string", "integer", "number", "null"))


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """Gives a release's tree and its surface."""

    @cache
    def of(commit):
        folder = tmp_path_factory.mktemp("release")
        install(folder, commit)
        return folder, describe(folder, folder)

    return of


@pytest.mark.parametrize("commit", RELEASES, ids=lambda commit: commit[:7])
def test_this_build_offers_all_that_a_release_did(released, commit):
    folder, surface = released(commit)
    breaks = breaking_changes(surface, describe(ROOT, folder))
    assert not breaks, "\n".join(["Programs written against that release would break:", *breaks])


@pytest.mark.parametrize("commit", RELEASES, ids=lambda commit: commit[:7])
def test_all_that_the_docs_of_a_release_list_is_described(released, commit):
    folder, surface = released(commit)
    cli, tools, python = (
        (folder / "docs" / f"{page}.md").read_text("utf-8") for page in ("cli", "mcp-tools", "python")
    )
    listed = [
        [f"command {name}" for name in re.findall(r"(?m)^### `(amem(?: [a-z-]+(?=[ `]))+)", cli)],
        [f"setting {key}" for key in re.findall(r"(?m)^\| `([a-z]+\.[a-z_.]+)` \|", cli)],
        [f"schema mcp/{name}{end}" for name in re.findall(r"(?m)^## `(\w+)`", tools) for end in ("", "-input")],
        [
            f"python memory.{attribute}.{method}"
            for attribute, methods in re.findall(r"`memory\.(\w+)` \|(.*)", python)
            for method in re.findall(r"\w+", methods)
        ],
    ]
    for names in listed:
        assert names and set(names) - surface.keys() == set()
    assert [name for name, item in surface.items() if name.startswith("setting ") and not item["usable"]] == []


def test_a_tree_without_amem_is_not_mistaken_for_this_build(tmp_path, capfd):
    with pytest.raises(subprocess.CalledProcessError):
        describe(tmp_path, ROOT)
    assert "has no amem" in capfd.readouterr().err


# The checks can fail. These change the first release, whose files stay as they are.

# File, text, replacement, complaints.
SOURCE_EDITS = [
    ("cli/sections.py", '"decay": "curate:decay",', "", ["command amem decay: gone"]),
    (
        "cli/setup.py",
        '"--project", is_flag=True,',
        '"--project",',
        [
            "command amem setup, --project: no longer usable without a value",
            "command amem setup, --project: the default was False, and is None",
        ],
    ),
    ("cli/setup.py", '"--undo",', '"--remove", "undo",', ["command amem setup, --undo: gone"]),
    (
        "cli/setup.py",
        "required=False, type=click.Choice(list(HOSTS),",
        "type=click.Choice(list(HOSTS)[1:],",
        [
            "command amem setup, argument 1: now required",
            "command amem setup, argument 1 input: the value 'claude' is gone",
        ],
    ),
    (
        "home/settings.py",
        '"brief.bytes", 4800',
        '"brief.bytes", 4000',
        ["setting brief.bytes: the default was 4800, and is 4000"],
    ),
    ("history/settings.py", "1, 36500", "1, 365", ["setting capture.keep_days: no longer usable with '36500'"]),
    ("errors.py", '"indexing"', '"behind"', ["error indexing: gone"]),
    ("sync/failures.py", '"sync_race"', '"race"', ["error sync_race: gone"]),
    ("sync/failures.py", '"sync_locked"', '"locked"', ["error sync_locked: gone"]),
    ("tasks/completion.py", '"acceptance_timeout"', '"slow"', ["error acceptance_timeout: gone"]),
    ("web/failures.py", '"method_not_allowed"', '"bad_method"', ["error method_not_allowed: gone"]),
    ("sources/github.py", '"rate_limited"', '"limited"', ["error rate_limited: gone"]),
    ("__init__.py", '"Hit", "ImportReport"', '"ImportReport"', ["python amem.Hit: gone"]),
    ("errors.py", "self.hint = hint", "self.advice = hint", ["python amem.AmemError output.hint: gone"]),
    ("memory.py", "def prepare(", "def start(", ["python Memory.prepare: gone"]),
    (
        "memory.py",
        "def look_up(self, id: str)",
        "def look_up(self, key: str)",
        ["python Memory.look_up, id: gone", "python Memory.look_up, key: new and required"],
    ),
    (
        "memory.py",
        "max_backlog: int | None = None",
        "max_backlog: int | None = 5",
        ["python Memory.open, max_backlog: the default was None, and is 5"],
    ),
    ("upkeep/config.py", "def unset(", "def reset(", ["python memory.config.unset: gone"]),
    (
        "upkeep/config.py",
        "scope: str, version: str",
        "version: str, *, scope: str",
        [
            "python memory.formats.raise_floor, scope: no longer usable at position 1",
            "python memory.formats.raise_floor, version: no longer usable at position 2",
        ],
    ),
    (
        "upkeep/config.py",
        "def get(self, key: str)",
        "def get(self, key: str, /)",
        ["python memory.config.get, key: no longer usable by name"],
    ),
    (
        "upkeep/sweep.py",
        "    rows: int\n",
        "    rows: str\n",
        ["python memory.upkeep.sweep output.rows: the type was integer, and is string"],
    ),
    # Additions, and what is not public.
    (
        "cli/setup.py",
        '@click.option("--apply",',
        '@click.option("--quiet", is_flag=True)\n@click.option("--apply", "-a",',
        [],
    ),
    ("upkeep/config.py", "def list(self)", "def list(self, prefix: str = '')", []),
    ("upkeep/config.py", "    about: str\n", "    about: str\n    secret: bool = False\n", []),
    ("upkeep/config.py", "FormatsReport", "Renamed", []),
    ("cli/config.py", "FormatsReport", "Renamed", []),
]


@only_in_long_run
def test_each_break_in_the_source_is_named_and_no_addition_is(released, tmp_path):
    folder, surface = released(RELEASES[0])
    for part in ("amem", "contracts"):
        shutil.copytree(folder / part, tmp_path / part, ignore=shutil.ignore_patterns("__pycache__"))
    for name, old, new, _ in SOURCE_EDITS:
        text = (tmp_path / "amem" / name).read_text(encoding="utf-8")
        assert old in text, (name, old)
        (tmp_path / "amem" / name).write_text(text.replace(old, new), encoding="utf-8")
    (tmp_path / "contracts/mcp/amem_show-input.schema.json").unlink()
    api = json.loads((tmp_path / "contracts/openapi.json").read_bytes())
    api["paths"]["/v1/login"]["post"]["security"] = [{"HTTPBearer": []}]
    api["paths"]["/v1/brief"]["get"]["parameters"].append({"in": "query", "name": "x", "required": True, "schema": {}})
    (tmp_path / "contracts/openapi.json").write_text(json.dumps(api).replace('Failed"', 'Renamed"'))

    assert sorted(breaking_changes(surface, describe(tmp_path, folder))) == sorted([
        *(complaint for *_, complaints in SOURCE_EDITS for complaint in complaints),
        "schema mcp/amem_show-input: gone",
        "route POST /v1/login: no longer usable without a token",
        "route GET /v1/brief, query x: new and required",
    ])  # fmt: skip


@pytest.mark.parametrize(
    ("name", "path", "value", "complaint"),
    [
        ("command amem note list", "", GONE, ": gone"),
        ("command amem pins list", "", GONE, ": gone"),
        ("command amem", "parameters|--version", GONE, ", --version: gone"),
        ("command amem note add", "parameters|-h", GONE, ", -h: gone"),
        ("command amem note add", "parameters|--tag|usable|1", GONE, ", --tag: no longer usable several times"),
        ("command amem sync", "usable", [], ": no longer usable without a subcommand"),
        ("setting judge.kind", "usable|1", GONE, ": no longer usable with 'ollama'"),
        ("setting serve.port", "gives", TEXT, " output: the type was integer, and is string"),
        ("python amem.Note", "gives|properties|text", GONE, " output.text: gone"),
        ("python memory.notes.list", "parameters|kind", GONE, ", kind: gone"),
        ("python memory.notes.add", "parameters|kind|required", True, ", kind: now required"),
        ("schema cli/status", "gives|properties|delivery|properties|waiting", GONE, " output.delivery.waiting: gone"),
        ("schema cli/list", "gives|items|properties|id", WHOLE, " output[].id: the type was string, and is integer"),
        ("schema mcp/amem_show-input", "takes|required", ["id", "cwd"], " input.cwd: now required"),
        ("schema mcp/amem_search", "gives|properties|checkpoints", GONE, " output.checkpoints: gone"),
        ("schema error", "gives|properties|error|required", ["code", "message"], " output.error.hint: now optional"),
        ("schema event-line", "takes|properties|topic", GONE, " input.topic: gone"),
        ("schema line", "takes|properties|text", GONE, " input.text: gone"),
        ("schema line", "gives|properties|text", GONE, " output.text: gone"),
        ("schema row", "gives|properties|clock", TEXT, " output.clock: the type was integer, and is string"),
        ("row note", "takes|properties|text", GONE, " input.text: gone"),
        ("route POST /v1/sync", "", GONE, ": gone"),
        ("route POST /v1/notes", "parameters|body application/json", GONE, ", body application/json: gone"),
        ("response GET /v1/status 401 application/json", "gives|properties|error", GONE, " output.error: gone"),
    ],
)  # fmt: skip
@only_in_long_run
def test_a_break_in_a_surface_is_named(released, name, path, value, complaint):
    old = {name: released(RELEASES[0])[1][name]}
    holder = new = copy.deepcopy(old)
    *steps, last = [name, *(int(step) if step.isdecimal() else step for step in path.split("|") if step)]
    for step in steps:
        holder = holder[step]
    if value is GONE:
        del holder[last]
    else:
        holder[last] = value
    assert breaking_changes(old, new) == [name + complaint]


def record(*required, **properties):
    return {"type": "object", "properties": properties, "required": [*required]}


def either(*members):
    return {"anyOf": [*members]}


@pytest.mark.parametrize(
    ("old", "new", "as_input", "as_output"),
    [
        (record(a=TEXT), record(a=TEXT, b=TEXT), "", ""),
        (record(a=TEXT), record("b", a=TEXT, b=TEXT), ".b: now required", ""),
        (record("a", a=TEXT), record(a=TEXT), "", ".a: now optional"),
        (record(a=TEXT), record(), ".a: gone", ".a: gone"),
        (record(), record() | {"additionalProperties": False}, ": unknown keys are now refused", ""),
        (TEXT, either(TEXT, NULL), "", ": the type was string, and is null or string"),
        (either(TEXT, NULL), TEXT, ": the type was null or string, and is string", ""),
        (either(TEXT, NULL), {"type": ["null", "string"]}, "", ""),
        (WHOLE, NUMBER, "", ": the type was integer, and is number"),
        (NUMBER, WHOLE, ": the type was number, and is integer", ""),
        (TEXT, {}, "", ": the type was string, and is anything"),
        (TEXT | {"const": "a"}, TEXT | {"enum": ["a", "b"]}, "", ""),
        (TEXT | {"enum": ["a", "b"]}, TEXT | {"const": "a"}, ": the value 'b' is gone", ": the value 'b' is gone"),
        (TEXT, TEXT | {"enum": ["a"]}, ": it now takes only 'a'", ""),
        (TEXT | {"maxLength": 5}, TEXT | {"maxLength": 9}, "", ""),
        (TEXT | {"maxLength": 5}, TEXT | {"maxLength": 4}, ": maxLength was 5, and is 4", ""),
        (WHOLE, WHOLE | {"minimum": 1}, ": minimum was not set, and is 1", ""),
        (TEXT, TEXT | {"pattern": "a"}, ": pattern was not set, and is a", ""),
        (TEXT | {"pattern": "a"}, TEXT, "", ": pattern was a, and is not set"),
        (WHOLE | {"default": 1}, WHOLE | {"default": 2}, ": the default was 1, and is 2", ""),
        ({"additionalProperties": TEXT}, {}, "", ".*: the type was string, and is anything"),
        ({"prefixItems": [WHOLE]}, {"prefixItems": [NUMBER]}, "", "[0]: the type was integer, and is number"),
        ({"prefixItems": [TEXT]}, {"prefixItems": []}, *[": it had 1 members, and has 0"] * 2),
        (either(record(a=TEXT), record(b=TEXT)), either(record(b=TEXT), record(a=TEXT)), "", ""),
        (either(record(a=TEXT), record(b=TEXT)), record(a=TEXT), ".b: gone", ".b: gone"),
    ],
)  # fmt: skip
def test_inputs_may_widen_and_outputs_may_gain(old, new, as_input, as_output):
    for direction, name, complaint in (("takes", "x input", as_input), ("gives", "x output", as_output)):
        found = breaking_changes({"x": {direction: old}}, {"x": {direction: new}})
        assert found == ([name + complaint] if complaint else [])


def test_references_are_resolved_whatever_their_names_and_a_cycle_ends():
    for name in ("Node", "Renamed"):
        reference = {"$ref": f"#/$defs/{name}"}
        document = {**reference, "$defs": {name: record(text=TEXT, next=reference)}}
        assert resolved(document, document) == record(text=TEXT, next={})


def test_a_new_kind_of_contract_must_be_given_a_direction(tmp_path):
    (tmp_path / "novel.schema.json").write_text("{}")
    with pytest.raises(ValueError, match="write or read"):
        list(schemas(tmp_path))
