"""Remotes whose spelling means something only on this machine: `insteadOf` shorthands and ssh aliases.

The same two settings also send a real address to a mirror or through a tunnel. That is not followed, since the machines
without the detour would have another key.
"""

import os
import re
from collections.abc import Mapping
from functools import cached_property

from amem.base.git import remote_urls, ssh_config
from amem.base.git.repository import Repository
from amem.errors import SyncError

_GIT_SCHEMES = ("http", "https", "git", "ftp", "ftps")


def _is_domain(host: str) -> bool:
    return re.search(r"\.(?:[a-z]{2,}|xn--[\w-]+)$", host) is not None


def _is_nearby(host: str) -> bool:
    """Whether this is an address that another machine would write differently, or use for something else."""
    if host == "localhost" or host.endswith((".local", ".localhost")):
        return True
    if not re.fullmatch(r"[\d.]+|.*:.*", host):
        return False
    import ipaddress

    try:
        return not ipaddress.ip_address(host.strip("[]")).is_global
    except ValueError:
        return True


def _stands_for(alias: str, host: str) -> bool:
    if _is_nearby(host):
        return False
    if not _is_domain(alias):
        return True
    # As in work.github.com, git.example.com.work or work.git.example.com.
    is_decorated = alias.startswith(host) or (alias.endswith(f".{host}") and host.count(".") > 1)
    return remote_urls.is_public_host(host) or is_decorated


def _may_be_shorthand(address: remote_urls.Address) -> bool:
    if address.scheme in _GIT_SCHEMES or _is_nearby(address.host) or remote_urls.is_public_host(address.host):
        return False
    # As in gh:, gh.work: or git@work.github.com:. Asking git about every ssh URL would slow a checkout's first hook.
    return not (_is_domain(address.host) and address.user) or remote_urls.is_public_host(address.host.partition(".")[2])


class Resolver:
    """Gives the remotes of one checkout their keys. The usual URLs need no file and no process."""

    def __init__(self, repository: Repository, env: Mapping[str, str]) -> None:
        self._repository = repository
        self._env = env
        self._user_home = env.get("HOME") or env.get("USERPROFILE") or os.path.expanduser("~")
        # The files outside the checkout on which the answers depend.
        self.read: list[str] = []
        self.has_failed = False

    @cached_property
    def _rewrites(self) -> dict[str, str]:
        """By prefix, what replaces it. git is asked, since it knows the system's, the user's and included files."""
        from amem.base.git import command

        env, root = self._env, self._repository.root
        xdg = env.get("XDG_CONFIG_HOME") or os.path.join(self._user_home, ".config")
        usual = [os.path.join(self._user_home, ".gitconfig"), os.path.join(xdg, "git", "config")]
        self.read += [env["GIT_CONFIG_GLOBAL"]] if env.get("GIT_CONFIG_GLOBAL") else usual
        # With --git-dir, git also reads a checkout that another user owns.
        arguments = ["--git-dir", self._repository.git_dir, "config", "--show-origin", "--null", "--get-regexp"]
        try:
            result = command.run([*arguments, r"^url\..*\.insteadof$"], env, cwd=root)
        except SyncError:
            result = None
        if result is None or result.returncode not in (0, 1):  # 1 is for no match
            self.has_failed = True
            return {}
        fields = os.fsdecode(result.stdout).split("\0")
        rewrites: dict[str, str] = {}
        for origin, entry in zip(fields[::2], fields[1::2], strict=False):
            name, _, prefix = entry.partition("\n")
            rewrites.setdefault(prefix, name[len("url.") : -len(".insteadof")])
            if origin.startswith("file:"):
                self.read.append(os.path.join(root, origin.removeprefix("file:")))
        return rewrites

    def _expanded(self, url: str) -> str:
        address = remote_urls.address(url)
        if address and not _may_be_shorthand(address):
            return url
        if not address and (os.path.isabs(url) or url.startswith(("file://", "."))):
            return url
        prefix = max(filter(url.startswith, self._rewrites), key=len, default=None)
        expanded = url if prefix is None else self._rewrites[prefix] + url[len(prefix) :]
        target = remote_urls.address(expanded)
        return expanded if target and _stands_for(address.host if address else "", target.host) else url

    def key(self, url: str) -> str:
        url = self._expanded(url.strip())
        if not (address := remote_urls.address(url)):
            return remote_urls.project_key(url, self._repository.root)
        if "ssh" in address.scheme and not remote_urls.is_public_host(address.host):
            host = ssh_config.host_name(address.host, self._user_home, self.read)
            if _stands_for(address.host, host):
                address = address._replace(host=host)
        return remote_urls.key_of(address)
