"""Working out a checkout's project key, when the remembered one may no longer hold."""

from collections.abc import Mapping
from hashlib import sha256

from amem.base import files
from amem.base.git import remote_urls
from amem.base.git.repository import Repository
from amem.errors import SyncError
from amem.knowledge.projects import checkouts
from amem.knowledge.projects.aliases import Resolver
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


def _key_without_remote(repository: Repository, known: Checkout | None, env: Mapping[str, str]) -> str:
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
    urls, resolver = _remote_urls(repository, env), Resolver(repository, env)
    if urls:
        origin = urls.get("origin") or urls[min(urls)]
        found = Checkout(resolver.key(origin))
        if (literal := remote_urls.literal_key(origin, repository.root)) != found.key:
            found.literal = literal
        if "upstream" in urls and (upstream := resolver.key(urls["upstream"])) != found.key:
            found.upstream = upstream
        found.watched = [*dict.fromkeys(resolver.read)]
    else:
        found = Checkout(known.key if known and urls is None else _key_without_remote(repository, known, env))
    git_failed = urls is None or resolver.has_failed
    if known:
        if resolver.has_failed and found.key == known.literal:
            found.key = known.key
        if git_failed and found.key == known.key:
            found.literal = known.literal
        has_changed, had_remote = known.key not in (found.key, found.literal), checkouts.is_url_key(known.key)
        previous = known.key if has_changed and had_remote else known.previous
        found.previous = None if previous == found.key else previous
        found.earlier = known.earlier + [known.key] * (has_changed and not had_remote)
    if not (git_failed or (found.key.startswith(UNBORN) and repository.commit() is not None)):
        found.stamp = checkouts.stamp_of(repository, found.key, found.watched)
    return found
