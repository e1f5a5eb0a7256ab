"""A Python whose SQLite is too old, or lacks an extension."""

import json

import pytest

from tests.support.world import texts

_WITHOUT = """
class Connection(sqlite3.Connection):
    def execute(self, sql, *values):
        return super().execute(sql.replace({name!r}, "absent"), *values)
sqlite3.connect = functools.partial(sqlite3.connect, factory=Connection)
"""
BUILDS = {
    "has SQLite 3.26.0.": "sqlite3.sqlite_version, sqlite3.sqlite_version_info = '3.26.0', (3, 26, 0)",
    "without FTS5.": _WITHOUT.format(name="fts5"),
    "without JSON.": _WITHOUT.format(name="json_each"),
}


@pytest.mark.parametrize("fault", BUILDS)
def test_commands_the_hook_and_doctor_name_the_fault_and_the_way_out(a, tmp_path, fault):
    a.add("Kept")
    for path in a.home.glob("index-v*"):
        path.unlink()
    a.segments()[0].touch()  # so that no prebuilt brief is current
    (tmp_path / "sitecustomize.py").write_text(f"import functools, sqlite3\n{BUILDS[fault]}")
    # An option for subprocess makes it a new interpreter, which reads sitecustomize.
    options = {"env": {"PYTHONPATH": str(tmp_path)}, "close_fds": True}
    error = a.error("note", "add", "Refused", **options)
    assert error["code"] == "sqlite_unsupported"
    assert error["message"].endswith(fault)
    assert "uv python install" in error["hint"]
    (finding,) = a.json("doctor", code=1, **options)["findings"]
    assert (finding["check"], finding["message"]) == ("sqlite", error["message"])
    event = json.dumps({"cwd": str(a.cwd), "prompt": "What was kept?"})
    assert (
        error["message"] in json.loads(a.run("hook", "session-start", stdin=event, **options).stdout)["systemMessage"]
    )
    assert a.run("hook", "prompt", stdin=event, **options).stdout == ""
    assert texts(a.notes()) == ["Kept"]


def test_a_python_built_without_sqlite_is_no_bug_in_amem(a, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['_sqlite3'] = None")
    assert a.error("doctor", env={"PYTHONPATH": str(tmp_path)}, close_fds=True)["code"] == "sqlite_unsupported"
