"""How a project is built and tested, as far as its manifests say so."""

import configparser
import json
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any
from xml.etree import ElementTree

from amem.knowledge.workspace.scan.facts import Fact, Manifest, listed, table

Reader = Callable[[Manifest], Iterator[Fact]]

_TASKS = ("build", "test", "tests", "lint", "typecheck", "type-check", "check", "format", "fmt", "ci", "dev", "start")
_NODE_LOCKS = {
    "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lockb": "bun", "bun.lock": "bun",
    "npm-shrinkwrap.json": "npm", "package-lock.json": "npm",
}  # fmt: skip
_PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "Poetry", "pdm.lock": "PDM", "Pipfile.lock": "Pipenv"}
_PYTHON_CHECKERS = ("ruff", "mypy", "pyright", "black", "pylint", "tox")


def _object(manifest: Manifest) -> dict[str, Any]:
    if not isinstance(value := json.loads(manifest.text()), dict):
        raise ValueError("not an object")
    return value


def _scripts(manifest: Manifest, scripts: dict[str, Any], runner: str) -> Iterator[Fact]:
    described = []
    for name in (name for name in _TASKS if scripts.get(name)):
        body = scripts[name] if isinstance(scripts[name], str) else ""
        if "no test specified" not in body:  # what `npm init` writes
            command = manifest.command(body, f"the script {name}")
            described.append(f"`{runner}{name}`" + (f" ({command})" if command else ""))
    if described:
        yield Fact("scripts", f"Scripts to build, test and check: {', '.join(described)}.")


def _node(manifest: Manifest) -> Iterator[Fact]:
    package, tool = _object(manifest), ""
    if declared := re.fullmatch(r"(npm|pnpm|yarn|bun)(?:@([^+\s]+).*)?", str(package.get("packageManager")).strip()):
        tool = declared[1]
        yield Fact("manager", f"The JavaScript package manager is {' '.join(filter(None, declared.groups()))}.")
    elif locked := manifest.locked_by(_NODE_LOCKS):
        tool = locked[0]
        yield Fact("manager", f"The JavaScript package manager is {tool}.", locked[1])
    yield from _scripts(manifest, table(package, "scripts"), tool and f"{tool} run ")


def _deno(manifest: Manifest) -> Iterator[Fact]:
    yield from _scripts(manifest, table(_object(manifest), "tasks"), "deno task ")


def _composer(manifest: Manifest) -> Iterator[Fact]:
    scripts = table(_object(manifest), "scripts")
    yield Fact("manager", "The PHP package manager is Composer: `composer install`.")
    yield from _scripts(manifest, scripts, "composer run-script ")


def _python(manifest: Manifest) -> Iterator[Fact]:
    project = tomllib.loads(manifest.text())
    tools, runner = table(project, "tool"), ""
    if locked := manifest.locked_by(_PYTHON_LOCKS):
        runner = f"{locked[0].lower()} run "
        yield Fact("manager", f"The Python package manager is {locked[0]}.", locked[1])
    elif "poetry" in tools and not any(map(manifest.has, _PYTHON_LOCKS)):
        runner = "poetry run "
        yield Fact("manager", "The Python package manager is Poetry.")
    sentences = [f"Tests run with `{runner}pytest`."] if "pytest" in tools else []
    if checkers := [name for name in _PYTHON_CHECKERS if name in tools]:
        sentences.append(f"Checks are configured for {', '.join(checkers)}.")
    if isinstance(version := table(project, "project").get("requires-python"), str) and version.strip():
        sentences.append(f"The project requires Python {version}.")
    if sentences:
        yield Fact("tools", " ".join(sentences))


def _pytest(manifest: Manifest) -> Iterator[Fact]:
    yield Fact("tools", "Python tests run with `pytest`.")


def _tox(manifest: Manifest) -> Iterator[Fact]:
    settings = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#",))
    settings.read_string(manifest.text())
    if "tox" in settings or "testenv" in settings:  # some keep the file for flake8 alone
        given = settings.get("tox", "env_list", fallback="") or settings.get("tox", "envlist", fallback="")
        names = manifest.command(", ".join(filter(None, (line.strip(", ") for line in given.split("\n")))), "tox")
        yield Fact("tools", f"`tox` runs the test environments{f' {names}' if names else ''}.")


def _cargo(manifest: Manifest) -> Iterator[Fact]:
    every = " --workspace" if "workspace" in tomllib.loads(manifest.text()) else ""
    yield Fact("tools", f"Rust code is built with `cargo build{every}` and tested with `cargo test{every}`.")


def _go(manifest: Manifest) -> Iterator[Fact]:
    text = manifest.text()
    if not (module := re.search(r'(?m)^\s*module[\s(]+"?([^\s"]+)', text)):
        raise ValueError("no module")
    version = re.search(r"(?m)^\s*go\s+(\d[\w.]*)", text)
    name = module[1] + (f" (Go {version[1]})" if version else "")
    yield Fact("tools", f"The Go module {name} is built with `go build ./...` and tested with `go test ./...`.")


def _targets(runner: str, defined: set[str]) -> Iterator[Fact]:
    if commands := [f"{runner} {name}" for name in _TASKS if name in defined]:
        yield Fact("targets", f"Targets to build, test and check: {listed(commands)}.")


def _make(manifest: Manifest) -> Iterator[Fact]:
    text = re.sub(r"(?ms)^define\b.*?^endef\b", "", manifest.text()).replace("\\\n", " ")
    rules = re.findall(r"(?m)^ *([^\s:=#][^:=#\n]*):(?!:{0,2}=)", text)
    yield from _targets("make", {name for names in rules for name in names.split()})


def _just(manifest: Manifest) -> Iterator[Fact]:
    yield from _targets("just", set(re.findall(r"(?m)^@?([\w-]+)(?:[ \t][^:\n]*)?:(?!=)", manifest.text())))


def _maven(manifest: Manifest) -> Iterator[Fact]:
    ElementTree.fromstring(manifest.text().lstrip())
    maven = "./mvnw" if manifest.has("mvnw") else "mvn"
    yield Fact("tools", f"Maven builds with `{maven} package` and tests with `{maven} test`.")


def _gradle(manifest: Manifest) -> Iterator[Fact]:
    # Which tasks there are is known only by running the script.
    gradle = "./gradlew" if manifest.has("gradlew") else "gradle"
    yield Fact("tools", f"The build tool is Gradle, run as `{gradle}`.")


def _bundler(manifest: Manifest) -> Iterator[Fact]:
    has_rspec = re.search(r"""(?m)^\s*gem[\s(]+["']rspec(?:-rails)?["']""", manifest.text())
    tests = " Tests run with `bundle exec rspec`." if has_rspec else ""
    yield Fact("manager", f"The Ruby package manager is Bundler: `bundle install`.{tests}")


def _mix(manifest: Manifest) -> Iterator[Fact]:
    yield Fact("tools", "Elixir code is built with `mix compile` and tested with `mix test`.")


def _cmake(manifest: Manifest) -> Iterator[Fact]:
    has_tests = re.search(r"(?im)^\s*(?:enable_testing\s*\(|include\s*\(\s*CTest\b)", manifest.text())
    yield Fact("tools", f"The build tool is CMake{', and tests run with `ctest`' if has_tests else ''}.")


# Each reader gets the first of its file names that a folder has.
READERS: dict[Reader, tuple[str, ...]] = {
    _node: ("package.json",),
    _deno: ("deno.json",),
    _python: ("pyproject.toml",),
    _pytest: ("pytest.ini",),
    _tox: ("tox.ini",),
    _cargo: ("Cargo.toml",),
    _go: ("go.mod",),
    _make: ("GNUmakefile", "makefile", "Makefile"),
    _just: ("justfile", "Justfile", ".justfile"),
    _maven: ("pom.xml",),
    _gradle: ("build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle"),
    _bundler: ("Gemfile",),
    _composer: ("composer.json",),
    _mix: ("mix.exs",),
    _cmake: ("CMakeLists.txt",),
}
PARSE_ERRORS = (ValueError, RecursionError, configparser.Error, ElementTree.ParseError)
