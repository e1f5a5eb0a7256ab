"""Remote URLs: reading them from a plain git config, and the project key that their spellings share."""

import os
import re
from collections import namedtuple

from amem.base import files

# These two tables are part of `literal_key`, and must not change.
_HOST_ALIASES = {
    "ssh.github.com": "github.com",
    "www.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
    "ssh.dev.azure.com": "dev.azure.com",
}
_CASE_INSENSITIVE_HOSTS = ("github.com", "gitlab.com", "bitbucket.org", "dev.azure.com")

_MORE_HOST_ALIASES = {
    "www.gitlab.com": "gitlab.com",
    "www.bitbucket.org": "bitbucket.org",
    "ssh.bitbucket.org": "bitbucket.org",
    "vs-ssh.visualstudio.com": "dev.azure.com",
    "hf.co": "huggingface.co",
}
_PUBLIC_HOSTS = (*_CASE_INSENSITIVE_HOSTS, "codeberg.org", "git.sr.ht", "gitee.com", "huggingface.co")
_OLD_AZURE = ".visualstudio.com"
_BITBUCKET_SSH_PORT = "7999"
_URL = (
    r"(?s)(?P<scheme>[A-Za-z][\w+.-]*)://(?:(?P<user>.*)@)?"
    r"(?P<host>\[[^\]]{0,255}\]|[^/:]*)(?::(?P<port>\d*))?(?P<path>[^?#]*)"
)
_SCP = r"(?s)(?=[^/]*:)(?:(?P<user>[^/]{0,1000})@)?(?P<host>\[[^\]]{0,255}\]|[^/\\:]{2,255}+):(?P<path>.*)"
_UP_TO_AT = r"(?<!\S)\S*@"

Address = namedtuple("Address", "scheme user host port path")


def _unquote(text: str) -> str:
    from urllib.parse import unquote  # slow to import, and hot paths only ever hide credentials

    return unquote(text)


def local_path(url: str) -> str | None:
    """The folder that a URL names, if it is on this machine."""
    if url.startswith("file://"):
        return files.from_url_path(_unquote(url[7:].removeprefix("localhost")))
    return None if re.match(_URL, url) or re.match(_SCP, url) else os.path.expanduser(url)


def address(url: str) -> Address | None:
    """None for a folder on this machine."""
    if local_path(url) is not None:
        return None
    parts = re.match(_URL, url) or re.match(_SCP, url)
    assert parts
    found = parts.groupdict("")
    path = re.sub("/+", "/", _unquote(found["path"])).strip("/").removeprefix("~/")
    return Address(
        found.get("scheme", "ssh").lower(), found["user"], found["host"].lower(), found.get("port", ""), path
    )


def is_public_host(host: str) -> bool:
    return _MORE_HOST_ALIASES.get(host, _HOST_ALIASES.get(host, host)) in _PUBLIC_HOSTS


def _plain_key(host: str, path: str) -> str:
    host = _HOST_ALIASES.get(host, host)
    if host in _CASE_INSENSITIVE_HOSTS:
        path = path.lower()
    if host == "dev.azure.com":
        path = path.removeprefix("v3/").replace("/_git/", "/")
    return f"{host}/{path.removesuffix('.git').rstrip('/')}"


def _azure_path(at: Address) -> str:
    """ORGANIZATION/PROJECT/REPOSITORY. The older hosts have the organization in their name, or as the user."""
    path: str = at.path.lower()
    if path.startswith("v3/"):
        return path
    if at.host.endswith(_OLD_AZURE):
        organization = (
            at.user.partition(":")[0].lower() if at.host == f"vs-ssh{_OLD_AZURE}" else at.host.partition(".")[0]
        )
        path = f"{organization}/{path.removeprefix('defaultcollection/')}"
    words = [word for word in path.split("/") if word not in ("_git", "_ssh", "_optimized", "_full")]
    # The project may be left out where the repository has its name.
    is_short = len(words) == 2 and path.endswith(f"/_git/{words[1]}")
    return "/".join([words[0], words[1].removesuffix(".git"), words[1]] if is_short else words)


def _self_hosted_path(at: Address) -> str:
    """Bitbucket Server ignores case, and has /scm/ in its https URLs alone. Elsewhere, scm may be a group's name."""
    is_bitbucket = "bitbucket" in at.host or "stash" in at.host
    if at.scheme.startswith("http") and "gitlab" not in at.host:
        found = re.fullmatch(r"(?:([^/]+)/)?scm/([^/]+/[^/]+)", at.path.lower())
        if found and (is_bitbucket or found[1] in (None, "bitbucket", "stash", "git")):
            return found[2]
    return str(at.path.lower() if is_bitbucket or at.port == _BITBUCKET_SSH_PORT else at.path)


def key_of(at: Address) -> str:
    at = at._replace(host=at.host.removesuffix("."))
    host = _MORE_HOST_ALIASES.get(at.host, _HOST_ALIASES.get(at.host, at.host))
    if host == "dev.azure.com" or host.endswith(_OLD_AZURE):
        return _plain_key("dev.azure.com", _azure_path(at))
    if host.endswith(".googlesource.com"):  # Gerrit puts a/ before the path to ask for a login
        return _plain_key(host, at.path.removeprefix("a/"))
    return _plain_key(host, at.path if host in _PUBLIC_HOSTS else _self_hosted_path(at))


def project_key(url: str, root: str) -> str:
    """One key for the ssh, https and scp spellings of a repository, with no credentials in it."""
    if at := address(url.strip()):
        return key_of(at)
    path = os.path.realpath(os.path.join(root, local_path(url.strip()) or "")).replace(os.sep, "/")
    return "file:" + os.fsencode(path.removesuffix("/.git").removesuffix(".git")).decode(errors="replace")


def literal_key(url: str, root: str) -> str:
    """The key that amem 0.1.0 gives this URL. Notes are stored under it, so it must never change."""
    at = address(url.strip())
    return _plain_key(at.host, at.path) if at else project_key(url, root)


def without_credentials(text: str) -> str:
    """Remove credentials from a URL, or from a git message that quotes one, so that it can be shown."""
    if "@" not in text:
        return text
    # Each word is cut at its last @ first, so that a word without one is not searched from every `://`.
    text = re.sub(_UP_TO_AT, lambda word: re.sub(r"(?i)(https?://).*", r"\1", word[0]), text)
    return re.sub(_UP_TO_AT, lambda word: re.sub(r"(://[^/:@]*):.*", r"\1@", word[0]), text)


def in_plain_config(config: str) -> dict[str, str] | None:
    """Each remote's first URL, if all are written as `git remote add` writes them.

    None means that git must parse the config.
    """
    remotes = re.findall(r'(?m)^\[remote "([\w.-]+)"\]\n\turl = ([^\s"#;]+)$', config)
    is_plain = "\\" not in config and len(remotes) == len(re.findall(r"(?i)\[(?:remote|include)", config))
    return dict(reversed(remotes)) if is_plain else None
