"""What a scan finds, and what scanning again does."""

import json

import pytest

from amem.knowledge.workspace.scan import purpose
from tests.support.world import converge, files_holding, texts

TOKEN = "ghp_" + "a1B2c3" * 6
WORKFLOW = f"""on: [push]
jobs:
  test:
    steps:
      - uses: actions/checkout@v4
      - run: |
          echo start
          make \\
            lint
          ./upload --token {TOKEN}
      - {{run: npm test, working-directory: web}}
      - run: if [ -f x ]; then rm x; fi
"""
GITLAB = ".a: &a [make]\nt:\n  script: [*a, !reference [.b, script], ./check]\nd: {stage: deploy, script: ship}"


def write(machine, files):
    for name, text in files.items():
        (path := machine.cwd / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())


def scan(machine, apply=True):
    with machine.open() as memory:
        return memory.workspace.scan(apply=apply)


def actions(machine):
    """Of a scan, which a dry run must foretell and a second scan must not repeat."""
    foretold = scan(machine, apply=False).changes
    assert scan(machine).changes == foretold and scan(machine).changes == []
    return [change.action for change in foretold]


def record(title, status):
    return f"# {title}\n\n## Status\n\n{status}\n\n## Decision\n\nWe {title.lower()}.\n"


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"package.json": '{"packageManager": "pnpm@9.1.0+sha512.ab"}', "yarn.lock": ""}, "is pnpm 9.1.0."),
        ({"package.json": '{"scripts": {"test": "jest", "x": "y"}}', "yarn.lock": ""}, "`yarn run test` (jest)."),
        ({"package.json": '{"scripts": {"test": "jest"}}'.encode("utf-16")}, "check: `test` (jest)."),
        ({"pyproject.toml": "\ufeff[tool.pytest.ini_options]\r\n", "uv.lock": ""}, "`uv run pytest`"),
        ({"pyproject.toml": "[project]\nrequires-python = ''\n[tool.poetry]"}, "is Poetry."),
        ({"tox.ini": "[tox]\nenvlist =\n  py312,\n  lint"}, "environments py312, lint."),
        ({"Cargo.toml": "[workspace]"}, "`cargo test --workspace`"),
        ({"go.mod": "module example.com/app\n\ngo 1.23\n"}, "example.com/app (Go 1.23)"),
        ({"Makefile": "build := x\n.PHONY: dev\nlint test: a\n\tci: b\n"}, ": `make test`, `make lint`."),
        ({"justfile": "build := 'x'\n@test *args='':\n  go test\n"}, ": `just test`."),
        ({"mise.toml": "[tasks]\nlint = 'x'\nci = {run = ['git push']}"}, ": `mise run lint`."),
        ({"Makefile": "build:\n\tcc\n\tdocker push x\nci: deploy\ntest: # push\n"}, ": `make test`."),
        ({"package.json": '{"scripts": {"build": "rm -rf d && tsc", "ci": "npm publish", "dev": "x"}}'}, ": `build`."),
        ({"pom.xml": '<?xml version="1.0"?><project/>', "mvnw": ""}, "`./mvnw test`"),
        ({"build.gradle.kts": ""}, "run as `gradle`"),
        ({"Gemfile": "gem 'rspec-rails'"}, "`bundle exec rspec`"),
        ({"composer.json": '{"scripts": {"test": ["phpunit"]}}'}, "`composer run-script test`"),
        ({".gitlab-ci.yml": GITLAB}, "runs `make`, `./check`."),
        ({".github/workflows/ci.yml": WORKFLOW}, "runs `make lint`, `cd web && npm test`."),
        ({"api/Cargo.toml": "", "examples/go.mod": "module x"}, "In api/: Rust"),
    ],
)
def test_a_manifest_gives_its_facts(a, files, said):
    write(a, files)
    a.git("add", ".")
    changes = scan(a, apply=False).changes
    assert said in changes[-1].text and all(change.source in files for change in changes)
    assert not a.home.exists()


def workflow(on="[push]", **jobs):
    """A job is its commands, or its fields."""
    jobs = {name: job if isinstance(job, dict) else steps(*job) for name, job in jobs.items()}
    return f"on: {on}\njobs: {json.dumps(jobs)}"


def steps(*commands, **fields):
    return {"steps": [{"run": command} for command in commands], **fields}


@pytest.mark.parametrize(
    "command",
    [
        *("make", "bundle exec rake", "./gradlew check", "mvn -B clean verify", "cargo build --release", "zig build"),
        *("cargo clippy --all-targets -- -D warnings", "RUST_LOG=1 cargo +nightly test", "pnpm --filter web lint"),
        *("uv run --group test pytest -m 'not slow'", "python -m mypy src", "coverage run -m pytest tests/unit"),
        *("npx tsc --noEmit", "pnpm exec eslint .", "npm run test:unit", "bash scripts/test.sh", "./x.py test"),
        *("pre-commit run --all-files", "dotnet test -c Release --no-restore", "./gradlew :app:testDebugUnitTest"),
    ],
)
def test_a_command_that_builds_tests_or_checks_is_known(command):
    assert purpose.classify(command)


@pytest.mark.parametrize(
    "command",
    [
        *("git push --force origin test", "rm -rf build", "mkdir test", "test -f x", "docker build --push ."),
        *("pip install pytest", "npm ci", "cargo install cargo-nextest", "uv tool install tox", "pytest --version"),
        *("make test deploy", "./gradlew build publishToSonatype", "npm run build:prod", "./deploy/check.sh"),
        *("sudo make test", "aws s3 sync build s3://x", "pytest $FLAGS", "pytest /tmp/x", "phpunit --filter One"),
        *("make reset-test-db", "tests/start-server.sh", "cmake -E make_directory b", "pytest 'open", "-x", "env"),
    ],
)
def test_any_other_command_is_not(command):
    assert purpose.classify(command) is None


def test_ci_gives_a_few_commands_that_the_manifests_lack_and_nothing_that_ships(a):
    matrix = {"strategy": {"matrix": {"go": ["1.23", "1.24"]}}, "env": {"GO": "go"}}
    flows = {
        "ci.yml": workflow(
            unit=steps("make test", "$GO test -race -tags=${{ matrix.go }} ./... | tee log", **matrix),
            odd=["go test -race -count=100 -cpu=1,2,4 ./...", "go test ${{ secrets.X }}", "cd $DIR\nnpm test"],
            site=["npm run build", "git push --force"],
            publish=["npm run test:smoke"],
            live=steps("npm run test:live", environment="production"),
        ),
        "lint.yml": workflow(lint=["go vet ./... && git diff --exit-code"]),
        "other.yml": workflow(other=["cargo test", "cargo build"]),
        "release.yml": workflow(wheels=["cargo check", "cargo test", "cargo build"]),
        "tests-nightly.yml": workflow("[schedule]", all=["cargo check", "cargo test", "cargo build"]),
    }
    write(a, {"Makefile": "test:\n", **{f".github/workflows/{name}": text for name, text in flows.items()}})
    assert [(change.source.rpartition("/")[2], change.text) for change in scan(a).changes][1:] == [
        ("ci.yml", "CI runs `go test -race -tags=1.23 ./...`."),
        ("lint.yml", "CI runs `go vet ./...`."),
    ]


def test_what_cannot_be_used_is_named_and_costs_nothing_else(a):
    write(a, {"Cargo.toml": "", "package.json": "{}", "yarn.lock": "", "package-lock.json": ""})
    write(a, {".github/workflows/ci.yml": WORKFLOW, ".github/workflows/bad.yml": f"a: [{TOKEN}\n"})
    (a.user_home / "private").write_text("test:\n")
    (a.cwd / "Makefile").symlink_to(a.user_home / "private")
    assert actions(a) == ["add", "add"]
    write(a, {"Cargo.toml": "\n[broken"})
    printed = a.run("scan", "--apply", "--json").stdout
    assert {problem["file"].rpartition("/")[2]: problem["code"] for problem in json.loads(printed)["problems"]} == {
        "package.json": "ambiguous", "Cargo.toml": "bad_manifest", "bad.yml": "bad_manifest", "ci.yml": "secret",
    }  # fmt: skip
    assert len(a.notes()) == 2 and TOKEN not in printed and not files_holding(a.home, TOKEN)


@pytest.mark.parametrize("has_remote", [True, False])
def test_a_note_follows_its_source(a, has_remote):
    a.cwd = a.cwd if has_remote else a.repository("new")
    write(a, {"Makefile": "test:\n"})
    assert actions(a) == ["add"] and "`make test`" in a.session_brief()
    write(a, {"Makefile": "test:\n\tpytest\n"})
    assert not a.notes()[0].stale and actions(a) == ["confirm"]
    for target in ("lint", "test"):
        write(a, {"Makefile": f"{target}:\n"})
        assert actions(a) == ["update"]
        assert texts(a.notes()) == [f"Targets to build, test and check: `make {target}`."]
    (a.cwd / "Makefile").unlink()
    assert actions(a) == ["retire"] and a.notes() == []
    write(a, {"Makefile": "test:\n"})
    assert actions(a) == ["confirm"] and len(a.notes()) == 1


def test_what_the_person_edited_or_forgot_stays_so(a):
    write(a, {"Makefile": "test:\n", "justfile": "test:\n", "docs/adr/1-a.md": record("Use WAL", "Accepted")})
    scan(a)
    with a.open() as memory:
        decision, just, make = memory.notes.list()
        memory.notes.forget(just.id)
        memory.notes.edit(make.id, "Mine")
        memory.notes.edit(decision.id, "Also mine")
    write(a, {"Makefile": "lint:\n", "justfile": "lint:\n", "docs/adr/1-a.md": record("Use WAL2", "Accepted")})
    assert actions(a) == []
    (a.cwd / "Makefile").unlink()
    assert actions(a) == [] and texts(a.notes()) == ["Also mine", "Mine"]


def test_two_machines_do_not_double_and_a_scan_settles_their_rivals(pair):
    a, b = pair
    for targets, expected in ((("test", "test"), 1), (("lint", "lint"), 1), (("build", "check"), 2)):
        for machine, target in zip(pair, targets, strict=True):
            write(machine, {"Makefile": f"{target}:\n"})
            scan(machine)
        converge(a, b)
        assert len(a.notes()) == len(b.notes()) == expected
    assert actions(b) == ["update"]
    assert [(note.status, "make check" in note.text) for note in b.notes()] == [("active", True)]


@pytest.mark.parametrize("imported_first", [True, False])
def test_decisions_are_those_of_an_import(a, imported_first):
    def run_import():
        with a.open() as memory:
            return memory.exchange.import_path("docs/adr")

    write(a, {"docs/adr/1-a.md": record("Use npm", "Accepted"), "docs/adr/9-z.md": record("Use Perl", "Proposed")})
    if imported_first:
        run_import()
    assert actions(a) == ([] if imported_first else ["add"])
    assert run_import().updated == 0
    assert [(note.title, note.paths) for note in a.notes()] == [("Use npm", ["docs/adr/1-a.md"])]
    write(a, {"docs/adr/1-a.md": record("Use npm", "Superseded by 2")})
    write(a, {"docs/adr/2-b.md": record("Use yarn", "Superseded by 3"), "docs/adr/3-c.md": record("Use pnpm", "Done")})
    assert actions(a) == ["update"] and texts(a.notes()) == ["We use pnpm."]
    run_import()
    scan(a)
    assert texts(a.notes()) == ["We use pnpm."]
    write(a, {"docs/adr/3-c.md": record("Use pnpm", "Deprecated"), "docs/adr/9-z.md": record("Use Perl", "Accepted")})
    scan(a)
    assert texts(a.notes()) == ["We use perl."]
    (a.cwd / "docs/adr/9-z.md").unlink()
    assert actions(a) == ["retire"]
