"""Working out a checkout's project key, when the remembered one may no longer hold."""

from collections.abc import Mapping
from hashlib import sha256

from amem.base import files
from amem.base.git import remote_urls
from amem.base.git.repository import Repository
from amem.errors import SyncError
from amem.knowledge.projects import checkouts
from amem.knowledge.projects.checkouts import ROOT_COMMIT, UNBORN, Checkout
from amem.storage import writer_id


def _remote_urls(repository: Repository, env: Mapping[str, str]) -> dict[str, str] | None:
    """Each remote's first URL, or None where git is missing or cannot read the config."""
    # The first hook in a checkout gets here, and running git would add about an interpreter's start to it.
    urls = remote_urls.in_plain_config(files.read(repository.config).decode(errors="replace"))
    if urls is not None:
        return urls
    from amem.base.git import command

    # Unlike --local, --file also works in a checkout that another user owns.
    arguments = ["config", "--file", repository.config, "--includes", "--null", "--get-regexp", r"^remote\..*\.url$"]
    try:
        result = command.run(arguments, env, cwd=repository.root)
    except SyncError:
        return None
    if result.returncode not in (0, 1):  # 1 is for no match
        return None
    entries = [entry.partition("\n") for entry in reversed(result.stdout.decode(errors="replace").split("\0"))]
    return {name[len("remote.") : -len(".url")]: url for name, _, url in entries if url}


def _key(repository: Repository, urls: dict[str, str] | None, known: Checkout | None, env: Mapping[str, str]) -> str:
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
    """Work out the checkout's key. If git fails, the known key stays, and an empty stamp makes the next call retry."""
    urls = _remote_urls(repository, env)
    key = known.key if known and urls is None else _key(repository, urls, known, env)
    previous = None
    if known:
        previous = known.key if checkouts.is_url_key(known.key) and known.key != key else known.previous
    git_failed = urls is None or (key.startswith(UNBORN) and repository.commit() is not None)
    return Checkout(
        key, None if previous == key else previous, "" if git_failed else checkouts.stamp_of(repository, key)
    )
