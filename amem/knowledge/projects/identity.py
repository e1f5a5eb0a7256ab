"""Working out a checkout's project key, when the remembered one may no longer hold."""

from collections.abc import Mapping
from hashlib import sha256

from amem.base import files
from amem.base.git import remote_urls
from amem.base.git.repository import Repository
from amem.knowledge.projects import checkouts
from amem.knowledge.projects.checkouts import ROOT_COMMIT, UNBORN, Checkout
from amem.storage import writer_id


def is_url_key(key: str) -> bool:
    return not key.startswith((UNBORN, ROOT_COMMIT))


def _remote_urls(repository: Repository, env: Mapping[str, str]) -> dict[str, str]:
    urls = remote_urls.in_config(files.read(repository.config).decode(errors="replace"))
    if urls is not None:
        return urls
    from amem.base.git import command

    listed = command.ask(repository.root, env, "config", "--local", "--includes", "--get-regexp", r"^remote\..*\.url$")
    entries = [line.partition(" ") for line in reversed((listed or "").splitlines())]
    return {name[len("remote.") : -len(".url")]: url for name, _, url in entries if url}


def _key(repository: Repository, known: Checkout | None, env: Mapping[str, str]) -> str:
    urls = _remote_urls(repository, env)
    if urls:
        return remote_urls.project_key(urls.get("origin") or urls[min(urls)], repository.root)
    if known and known.key.startswith(ROOT_COMMIT):
        return known.key
    if repository.commit() or repository.uses_reftable:
        from amem.base.git import command

        if roots := command.ask(repository.root, env, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"):
            return ROOT_COMMIT + roots.split()[-1]
    if known and known.key.startswith(UNBORN):
        return known.key
    # As good as random, yet two processes that get here at once agree on it.
    return UNBORN + sha256(f"{writer_id.host_name()} {repository.fingerprint()}".encode()).hexdigest()[:24]


def identify(repository: Repository, known: Checkout | None, env: Mapping[str, str]) -> Checkout:
    key = _key(repository, known, env)
    previous = None
    if known:
        previous = known.key if is_url_key(known.key) and known.key != key else known.previous
    git_failed = key.startswith(UNBORN) and repository.commit() is not None
    return Checkout(
        key, None if previous == key else previous, "" if git_failed else checkouts.stamp_of(repository, key)
    )
