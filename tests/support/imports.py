"""Which modules a command loads."""

NEVER_ON_A_HOT_PATH = {
    "pydantic",
    "filelock",
    "subprocess",
    "packaging",
    "tomlkit",
    "yaml",
    "mcp",
    "asyncio",
    "numpy",
    "typing_extensions",
    "tomllib",
    "hashlib",
    "http",
    "ssl",
    "dateutil",
}


def imported(machine, *arguments, **options):
    """The modules that a command loads beyond those of a bare interpreter."""
    report = machine.run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}, **options).stderr
    names = [line.rpartition("|")[2].strip() for line in report.splitlines() if line.startswith("import time:")]
    return set(names[names.index("amem.version") :])


def packages(modules):
    return {name.partition(".")[0] for name in modules if not name.startswith("_")}
