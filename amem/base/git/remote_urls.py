"""Remote URLs: reading them from a plain git config, and the project key that their spellings share."""

import os
import re

from amem.base import files

_HOST_ALIASES = {
    "ssh.github.com": "github.com",
    "www.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
    "ssh.dev.azure.com": "dev.azure.com",
}
_CASE_INSENSITIVE_HOSTS = ("github.com", "gitlab.com", "bitbucket.org", "dev.azure.com")
_URL = r"(?s)(?P<scheme>[A-Za-z][\w+.-]*)://(?:.*@)?(?P<host>\[[^\]]{0,255}\]|[^/:]*)(?::\d*)?(?P<path>[^?#]*)"
_SCP = r"(?s)(?=[^/]*:)(?:[^/]{0,1000}@)?(?P<host>\[[^\]]{0,255}\]|[^/\\:]{2,255}+):(?P<path>.*)"
_UP_TO_AT = r"(?<!\S)\S*@"


def _unquote(text: str) -> str:
    from urllib.parse import unquote  # slow to import, and hot paths only ever hide credentials

    return unquote(text)


def local_path(url: str) -> str | None:
    """The folder that a URL names, if it is on this machine."""
    if url.startswith("file://"):
        return files.from_url_path(_unquote(url[7:].removeprefix("localhost")))
    return None if re.match(_URL, url) or re.match(_SCP, url) else os.path.expanduser(url)


def project_key(url: str, root: str) -> str:
    """One key for the ssh, https and scp spellings of a repository, with no credentials in it."""
    url = url.strip()
    if (path := local_path(url)) is not None:
        path = os.path.realpath(os.path.join(root, path)).replace(os.sep, "/")
        return "file:" + os.fsencode(path.removesuffix("/.git").removesuffix(".git")).decode(errors="replace")
    parts = re.match(_URL, url) or re.match(_SCP, url)
    assert parts
    host = _HOST_ALIASES.get(parts["host"].lower(), parts["host"].lower())
    path = re.sub("/+", "/", _unquote(parts["path"])).strip("/").removeprefix("~/")
    if host in _CASE_INSENSITIVE_HOSTS:
        path = path.lower()
    if host == "dev.azure.com":
        path = path.removeprefix("v3/").replace("/_git/", "/")
    return f"{host}/{path.removesuffix('.git').rstrip('/')}"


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
