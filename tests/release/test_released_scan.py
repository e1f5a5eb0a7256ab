"""What release 0.1.0's scan stored of a workflow, and what this build does with it."""

from scripts.previous_release import RELEASES, install
from tests.knowledge.test_scan import actions, workflow, write
from tests.support.world import texts


def test_a_workflow_dump_is_kept_from_agents_until_a_scan_replaces_it(a, tmp_path_factory):
    install(release := tmp_path_factory.mktemp("release"), RELEASES[0])
    flows = {"ci.yml": workflow(unit=["rm -rf src", "pytest -x"]), "docs.yml": workflow(site=["git push --force"])}
    write(a, {"Makefile": "lint:\n", **{f".github/workflows/{name}": text for name, text in flows.items()}})
    a.run("scan", "--apply", env={"PYTHONPATH": str(release)})
    assert sum(text.startswith("CI (") for text in texts(a.notes())) == 2
    brief = a.session_brief()
    assert "make lint" in brief and "CI (" not in brief and "Omitted" not in brief
    assert a.hook("file", tool_input={"file_path": ".github/workflows/docs.yml"}) == {}
    assert a.hook("file", tool_input={"command": "git push --force"}) == {}
    assert actions(a) == ["update", "retire"]
    assert texts(a.notes()) == ["CI runs `pytest -x`.", "Targets to build, test and check: `make lint`."]
    assert "pytest -x" in a.session_brief()
