"""Running every doctor check, so that a check that raises does not hide the others."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import chain

from amem.admin.doctor import caches, environment, log, spaces, synced_folder
from amem.admin.doctor.model import Diagnosis, Finding, Symptom
from amem.base import files
from amem.errors import AmemError
from amem.knowledge.projects.service import Projects
from amem.storage.store import Store
from amem.sync.service import Sync

Check = Callable[[], Iterator[Symptom]]


def _hooks(store: Store, projects: Projects) -> Iterator[Symptom]:
    from amem.admin.doctor import hooks  # slow to import, and `status` loads this module too

    return hooks.installed_hooks(store, projects)


def _setup(store: Store, projects: Projects) -> Iterator[Symptom]:
    from amem.admin.doctor import hooks

    return hooks.outdated_setup(store, projects)


def _remotes(store: Store, sync: Sync) -> Iterator[Symptom]:
    for space in store.home.spaces():
        yield from _symptoms(store, partial(environment.remote, store, sync, space))


def checks(store: Store, projects: Projects, sync: Sync) -> dict[str, Check]:
    """The checks by name, in the order in which their fixes must run."""
    anywhere: dict[str, Check] = {
        "settings": lambda: environment.config(store),
        "floors": lambda: environment.floors(store),
        "sqlite": environment.sqlite,
        "git": lambda: chain(environment.git_program(store), environment.checkout(store, projects)),
    }
    hooks: dict[str, Check] = {"hooks": lambda: _hooks(store, projects), "setup": lambda: _setup(store, projects)}
    if not store.home.started:
        return anywhere | {"permissions": lambda: environment.unstarted_home(store)} | hooks
    return anywhere | {
        "permissions": lambda: chain(spaces.exposed_keys(store), environment.permissions(store)),
        "folder": lambda: synced_folder.check(store),
        "index": lambda: caches.index(store),
        "sidecars": lambda: caches.brief_sidecars(store),
        "purges": lambda: log.purges(store, sync),
        "rows": lambda: log.damaged_lines(store, sync),
        "files": lambda: log.stray_files(store),
        "versions": lambda: log.unreadable_rows(store),
        "clock": lambda: log.clocks(store),
        "remote": lambda: _remotes(store, sync),
        **({"spaces": lambda: spaces.check(store)} if store.home.added_spaces() else {}),
        "model": lambda: environment.learning_model(store),
        **hooks,
    }


def _explained(error: AmemError | OSError, store: Store) -> AmemError:
    return files.storage_error(error, store.home.root) if isinstance(error, OSError) else error


def _symptoms(store: Store, check: Check) -> list[Symptom]:
    try:
        return list(check())
    except (AmemError, OSError) as error:
        failure = _explained(error, store)
        return [Symptom(failure.message, failure.hint)]


def diagnose(store: Store, named_checks: Mapping[str, Check], *, fix: bool) -> Diagnosis:
    findings: dict[str, Finding] = {}  # by message: a broken config.toml fails several checks alike
    for name, check in named_checks.items():
        for symptom in _symptoms(store, check):
            finding = Finding(name, symptom.severity, symptom.message, symptom.remedy, fixed=False)
            if fix and symptom.fix:
                try:
                    finding.remedy, finding.fixed = symptom.fix(), True
                except (AmemError, OSError) as error:
                    finding.remedy = f"The fix failed: {_explained(error, store)}"
            findings.setdefault(finding.message, finding)
    ok = all(finding.fixed or finding.severity == "warning" for finding in findings.values())
    return Diagnosis(ok, list(named_checks), list(findings.values()))
