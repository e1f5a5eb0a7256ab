"""How a project is built and tested, as far as its manifests say so."""

import configparser
import json
import re
import tomllib
from collections.abc import Callable, Iterator
from typing import Any
from xml.etree import ElementTree

from amem.knowledge.workspace.scan import purpose
from amem.knowledge.workspace.scan.facts import Fact, Manifest, listed, table

Reader = Callable[[Manifest], Iterator[Fact]]

_TASKS = ("build", "test", "tests", "lint", "typecheck", "type-check", "check", "format", "fmt", "ci")
_SHOWN_LENGTH = 50
_NODE_LOCKS = {
    "pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lockb": "bun", "bun.lock": "bun",
    "npm-shrinkwrap.json": "npm", "package-lock.json": "npm",
}  # fmt: skip
_PYTHON_LOCKS = {"uv.lock": "uv", "poetry.lock": "Poetry", "pdm.lock": "PDM", "Pipfile.lock": "Pipenv"}
_JUST_RECIPE = r"(?m)^@?([\w-]+)(?:[ \t][^:\n]*)?:(?!=)(.*(?:\n[ \t].*)*)"
_PYTHON_CHECKERS = ("ruff", "mypy", "pyright", "black", "pylint", "tox")


def _object(manifest: Manifest) -> dict[str, Any]:
    if not isinstance(value := json.loads(manifest.text()), dict):
        raise ValueError("not an object")
    return value


def _scripts(manifest: Manifest, scripts: dict[str, Any], runner: str) -> Iterator[Fact]:
    described = []
    for name in (name for name in _TASKS if scripts.get(name)):
        body = scripts[name] if isinstance(scripts[name], str) else ""
        if "no test specified" not in body and not purpose.ships(str(scripts[name])):  # `npm init` writes the first
            command = manifest.command(body, f"the script {name}") or ""
            # One short command names the tool behind the script. For more, an agent can open the file.
            is_shown = len(command) <= _SHOWN_LENGTH and purpose.classify(command)
            described.append(f"`{runner}{name}`" + (f" ({command})" if is_shown else ""))
    if described:
        yield Fact("scripts", f"Scripts to build, test and check: {', '.join(described)}.")


def _node(manifest: Manifest) -> Iterator[Fact]:
    package, tool = _object(manifest), ""
    if declared := re.fullmatch(r"(npm|pnpm|yarn|bun)(?:@([^+\s]++).*)?", str(package.get("packageManager")).strip()):
        tool = declared[1]
        yield Fact("manager", f"The JavaScript package manager is {' '.join(filter(None, declared.groups()))}.")
    elif locked := manifest.locked_by(_NODE_LOCKS):
        tool = locked[0]
        yield Fact("manager", f"The JavaScript package manager is {tool}.", locked[1])
    yield from _scripts(manifest, table(package, "scripts"), tool and f"{tool} run ")


def _deno(manifest: Manifest) -> Iterator[Fact]:
    yield from _scripts(manifest, table(_object(manifest), "tasks"), "deno task ")


def _mise(manifest: Manifest) -> Iterator[Fact]:
    tasks = table(tomllib.loads(manifest.text()), "tasks")
    commands = {name: task.get("run", "") if isinstance(task, dict) else task for name, task in tasks.items()}
    yield from _targets("mise run", [(name, str(command)) for name, command in commands.items()])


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
    has_pytest = "pytest" in tools or re.search(r"""(?m)["']pytest\b|^pytest ?=""", manifest.text())
    sentences = [f"Tests run with `{runner}pytest`."] if has_pytest else []
    if checkers := [name for name in _PYTHON_CHECKERS if name in tools]:
        sentences.append(f"Checks are configured for {', '.join(checkers)}.")
    version = table(project, "project").get("requires-python")
    if sentences and isinstance(version, str) and version.strip():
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
        which = f"environments {names}" if names and len(names) <= _SHOWN_LENGTH else "environments that `tox -l` lists"
        yield Fact("tools", f"`tox` runs the test {which}.")


def _cargo(manifest: Manifest) -> Iterator[Fact]:
    every = " --workspace" if "workspace" in tomllib.loads(manifest.text()) else ""
    yield Fact("tools", f"Rust code is built with `cargo build{every}` and tested with `cargo test{every}`.")


def _go(manifest: Manifest) -> Iterator[Fact]:
    text = manifest.text()
    if not (module := re.search(r'(?m)^[ \t]*module[\s(]+"?([^\s"]+)', text)):
        raise ValueError("no module")
    version = re.search(r"(?m)^[ \t]*go\s+(\d[\w.]*)", text)
    name = module[1] + (f" (Go {version[1]})" if version else "")
    yield Fact("tools", f"The Go module {name} is built with `go build ./...` and tested with `go test ./...`.")


def _targets(runner: str, rules: list[tuple[str, str]]) -> Iterator[Fact]:
    """Each rule is the names of its targets, and what they need and run."""
    shipping = {name for names, recipe in rules if purpose.ships(re.sub("#.*", "", recipe)) for name in names.split()}
    defined = {name for names, _ in rules for name in names.split()} - shipping
    if commands := [f"{runner} {name}" for name in _TASKS if name in defined]:
        yield Fact("targets", f"Targets to build, test and check: {listed(commands)}.")


def _make(manifest: Manifest) -> Iterator[Fact]:
    text = re.sub(r"(?ms)^define\b.*?(?:^endef\b|\Z)", "", manifest.text()).replace("\\\n", " ")
    yield from _targets("make", re.findall(r"(?m)^ *([^\s:=#][^:=#\n]*):(?!:{0,2}=)(.*(?:\n\t.*)*)", text))


def _just(manifest: Manifest) -> Iterator[Fact]:
    yield from _targets("just", re.findall(_JUST_RECIPE, manifest.text()))


def _maven(manifest: Manifest) -> Iterator[Fact]:
    ElementTree.fromstring(manifest.text().lstrip())
    maven = "./mvnw" if manifest.has("mvnw") else "mvn"
    yield Fact("tools", f"Maven builds with `{maven} package` and tests with `{maven} test`.")


def _gradle(manifest: Manifest) -> Iterator[Fact]:
    # Which tasks there are is known only by running the script.
    gradle = "./gradlew" if manifest.has("gradlew") else "gradle"
    yield Fact("tools", f"The build tool is Gradle, run as `{gradle}`.")


def _bundler(manifest: Manifest) -> Iterator[Fact]:
    has_rspec = re.search(r"""(?m)^[ \t]*gem[\s(]+["']rspec(?:-rails)?["']""", manifest.text())
    tests = " Tests run with `bundle exec rspec`." if has_rspec else ""
    yield Fact("manager", f"The Ruby package manager is Bundler: `bundle install`.{tests}")


def _mix(manifest: Manifest) -> Iterator[Fact]:
    yield Fact("tools", "Elixir code is built with `mix compile` and tested with `mix test`.")


def _cmake(manifest: Manifest) -> Iterator[Fact]:
    has_tests = re.search(r"(?im)^[ \t]*(?:enable_testing\s*\(|include\s*\(\s*CTest\b)", manifest.text())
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
    _mise: ("mise.toml", ".mise.toml"),
    _maven: ("pom.xml",),
    _gradle: ("build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle"),
    _bundler: ("Gemfile",),
    _composer: ("composer.json",),
    _mix: ("mix.exs",),
    _cmake: ("CMakeLists.txt",),
}
PARSE_ERRORS = (ValueError, RecursionError, configparser.Error, ElementTree.ParseError)
