"""What a shell command is for. Only what is known to build, test or check is kept, so the unknown is never advised."""

import re
import shlex
from itertools import dropwhile
from typing import Literal, NamedTuple

Purpose = Literal["test", "check", "build"]

# What a tool, a task or a script is called. Each must match a whole word of the name.
_NAMES: dict[Purpose, re.Pattern[str]] = {
    "test": re.compile(r"(?!latest|attest)[a-z]{0,40}tests?|r?spec|jest|mocha|phpunit|pest|[tn]ox|e2e"),
    "check": re.compile(
        r"[a-z]{0,40}(?:lint|check|fmt)s?|format|ci|verify|vet|analy[sz]e|clippy|mypy|pyright|ruff|black|isort|flake8|tsc"
        r"|prettier|biome|phpstan|psalm|rubocop|credo|dialyzer|precommit|prek|codespell"
    ),
    "build": re.compile(r"(?:ms|xcode)?build|compile|assemble|package"),
}
_WITH_A_DEFAULT_TASK = {"make", "gmake", "rake", "ninja", "cmake"}
_TASK_RUNNERS = _WITH_A_DEFAULT_TASK | {
    "just", "task", "mise", "mage", "invoke", "poe", "npm", "pnpm", "yarn", "bun", "deno", "turbo", "nx", "uv",
    "poetry", "pdm", "hatch", "pixi", "cargo", "go", "mvn", "mvnw", "gradle", "gradlew", "sbt", "lein", "ant", "dotnet",
    "swift", "mix", "rebar3", "composer", "artisan", "rails", "manage.py", "bazel", "bazelisk", "meson", "zig", "dart",
    "flutter", "cabal", "stack", "dune", "nix", "playwright",
}  # fmt: skip
# Programs that run the command after them, and those that do so after `run` or `exec`.
_LAUNCHERS = re.compile(r"python[\d.]*|bash|sh|node|ruby|php|npx|bunx|uvx|xvfb-run|time|env")
_ENVIRONMENTS = {"uv", "poetry", "pdm", "pipenv", "pipx", "hatch", "pixi", "coverage", "bundle", "pnpm", "composer"}
_RUNS = ("run", "run-script", "exec", "run-many")
_OPTIONS_WITH_A_VALUE = {
    "-C", "-f", "-p", "--with", "--group", "--extra", "--python", "--from", "--filter", "--prefix", "--dir", "--cwd",
    "--file", "--project", "--directory", "--only-group",
}  # fmt: skip
# They pick a few tests for a special run.
_SELECTORS = {"--filter", "--group", "--grep", "-k"}
_SHIPS = re.compile(r"deploy(?:ment|s)?|publish(?:ing)?|(?:go)?releaser?s?|push|pages|promote|cd")
# Anything else that acts outside the checkout, destroys something, or only prepares a machine.
_NOT_TO_ADVISE = re.compile(
    r"upload|prod|production|force|drop|destroy|delete|reset|purge|prune|(?:un)?install|setup|prepare|download|update|bump"
)
_SHIPPING_COMMAND = re.compile(
    r"(?<![\w/.-])(?:--)?(?:push|publish|deploy)(?![\w/.(-])"
    r"|\btwine upload|\bgh release|\bgh-(?:pages|deploy)|\bs3 (?:sync|cp)"
)


class Command(NamedTuple):
    text: str
    purpose: Purpose
    # The tool and its task. Commands that share them differ only in their options.
    task: tuple[str, ...]


def _words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z\d]+|[A-Z]+", name.replace("pre-commit", "precommit"))]


def of_name(name: str) -> Purpose | None:
    words = _words(name)
    return next((purpose for purpose, pattern in _NAMES.items() if any(map(pattern.fullmatch, words))), None)


def names_shipping(name: str) -> bool:
    """Whether a workflow, job, action or task is called after deploying or releasing."""
    return any(map(_SHIPS.fullmatch, _words(name)))


def ships(script: str) -> bool:
    return _SHIPPING_COMMAND.search(script) is not None


def names_other_work(name: str) -> bool:
    return names_shipping(name) or any(map(_NOT_TO_ADVISE.fullmatch, _words(name)))


def _is_unsafe(word: str) -> bool:
    if word in ("--release", "Release", "--force-color") or word.startswith(("--no-", "-D")):  # ways to build
        return False
    return names_other_work(word.rpartition("/")[2])


def _operands(words: list[str]) -> list[str]:
    """The program and its arguments, less options, variables and whatever only launches it."""
    operands = [
        word
        for before, word in zip(["", *words], words, strict=False)
        if not word.startswith(("-", "+")) and "=" not in word and before not in _OPTIONS_WITH_A_VALUE
    ]
    while len(operands) > 1 and _LAUNCHERS.fullmatch(operands[0]):
        del operands[0]
    return operands


def _task(operands: list[str]) -> tuple[Purpose, tuple[str, ...]] | None:
    path, *arguments = operands
    program = path.rpartition("/")[2]
    if program in _ENVIRONMENTS and len(arguments) > 1 and arguments[0] in _RUNS:
        inner = _operands(arguments[1:])
        if inner[0] in _TASK_RUNNERS | _ENVIRONMENTS or program not in _TASK_RUNNERS:
            return _task(inner)
        arguments = ["run", *inner]
    if program in _TASK_RUNNERS:
        if program == "cmake" or (program in _WITH_A_DEFAULT_TASK and arguments in ([], ["all"])):
            return ("test" if program == "rake" else "build"), (program,)
        if arguments[:1] == ["ci"] and program in ("npm", "pnpm", "bun"):  # which installs
            return None
        task = next((word for word in arguments if word not in (*_RUNS, "clean", "--")), "")
        purpose = of_name(task.rpartition("/")[2])
        return (purpose, (program, task)) if purpose else None
    # A script's folder says nothing of it, but its first argument may. `test` alone is the shell's.
    purpose = of_name(program) or (of_name(arguments[0]) if arguments and path.startswith("./") else None)
    subcommand = [word for word in arguments[:1] if word.isalpha() and of_name(word) == purpose]
    return (purpose, (program, *subcommand)) if purpose and path != "test" else None


def classify(text: str) -> Command | None:
    """None unless this is one plain command that builds, tests or checks, and that could be typed in any checkout."""
    if re.search(r"[$`\\;&|<>()]|://|(?:^|[\s=])[/~]", text):
        return None
    try:
        words = shlex.split(text)
    except ValueError:
        return None
    operands = _operands(words)
    if not operands or any(map(_is_unsafe, words)) or {"--version", "--help", "-E"} & set(words[1:2] + words[-1:]):
        return None
    if names_shipping(operands[0]) or not (found := _task(operands)):
        return None
    after_the_task = list(dropwhile(lambda word: not word.endswith(found[1][-1]), words))
    return None if _SELECTORS.intersection(after_the_task) else Command(text, *found)
