"""Turning what git printed about a remote into an error with a cause and a next step."""

import re
from collections.abc import Callable

from amem.base.git import command
from amem.base.git.remote_urls import without_credentials
from amem.base.privacy.display import clip, one_line
from amem.errors import SyncError

RACE = "sync_race"
_CAUSES = (
    (
        r"Unable to create '[^']*\.lock'",
        "sync_locked",
        "If no other push is running, a killed one left that lock file: delete it on the remote.",
    ),
    (
        r"'refs/heads/amem' exists",
        "branch_clash",
        "Rename the remote's branch `amem`, or use another remote.",
    ),
    (
        r"stale info|fetch first|\[rejected\] \(non-fast-forward\)|cannot lock ref|failed to update ref"
        r"|reference already exists|incorrect old value",
        RACE,
        "Other machines kept pushing at the same moment. Run `amem sync` again.",
    ),
    (
        r"denying non-fast-forward|force.push|protected branch",
        "sync_refused",
        "A purge must rewrite the branches amem/* or amem-sealed/*. Allow forced pushes to them on the remote.",
    ),
    (
        r"GH013|repository rule violations",
        "sync_refused",
        "A ruleset on the remote forbids this push. Exempt the branches amem, amem/* and amem-sealed/* from it.",
    ),
    (
        r"mismatched (algorithms|object format)|not support (this repository's hash )?algorithm",
        "sync_object_format",
        "The remote is a SHA-256 repository, and amem syncs only with SHA-1 ones. Nothing is lost. Create one "
        "(`git init --bare --object-format=sha1 PATH`, or choose SHA-1 on the host), and use its URL instead.",
    ),
    (
        r"Host key verification failed",
        "sync_auth",
        "Run `amem sync` once in a terminal, to check and accept the host's key.",
    ),
    (
        r"Permission denied \(|Authentication failed|could not read (Username|Password)|error: 40[13]",
        "sync_auth",
        "Background syncs cannot prompt. Load your key into ssh-agent, or set up a git credential helper.",
    ),
    (
        r"does not appear to be a git repository|[Rr]epository.* not found",
        "sync_no_remote",
        "Nothing is lost. If it is on a disk that is away, try again when it is back. Otherwise create it "
        "(`git init --bare PATH`, or an empty private repository), or correct the URL.",
    ),
    (
        r"Could not resolve|Connection (refused|timed out|reset|closed)|unreachable|No route"
        r"|(Failed|unable) to connect",
        "sync_offline",
        "Nothing is lost: the rows go out with the next sync that gets through.",
    ),
)
_SECRET_BLOCKED = re.compile(r"(?im)^remote:.*(?:push cannot contain secrets|secrets detected)")
_SECRET_KIND = re.compile(r"(?m)^remote: +—— ([^—\n]+) ——")
_SECRET_PLACE = re.compile(r"commit: ([0-9a-f]{40})\s+remote: +path: ([\w.-]+):([0-9]{1,9})")
_LINK = re.compile(r"https://[!-~]{1,500}(?![!-~])")
_MOST_LISTED = 5

# Given a commit, a file in it and a line's number, returns the id of the row there, or "".
RowFinder = Callable[[str, str, int], str]


def _listed(items: list[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, items)))[:_MOST_LISTED]


def _blocked_secret(output: str, row_at: RowFinder) -> SyncError:
    kinds = ", ".join(_listed([clip(one_line(kind), 60) for kind in _SECRET_KIND.findall(output)]))
    places = _SECRET_PLACE.findall(output)[: 4 * _MOST_LISTED]
    purges = [f"`amem purge {row}`" for row in _listed([row_at(at, name, int(line)) for at, name, line in places])]
    hint = f"If it is one, rotate it and run {' and '.join(purges) or '`amem purge ID` on the note that holds it'}."
    if links := _listed([link for link in _LINK.findall(output) if "/unblock-secret/" in link]):
        hint += f" If not, allow it at {' and '.join(links)}"
    message = f"The remote's push protection refused a row that seems to hold a secret{f' ({kinds})' * bool(kinds)}."
    return SyncError("sync_secret_blocked", message, f"Nothing goes out until that is settled. {hint}")


def explain(action: str, output: str, row_at: RowFinder = lambda *_: "") -> SyncError:
    output = without_credentials(output)
    if _SECRET_BLOCKED.search(output):
        return _blocked_secret(output, row_at)
    if error := command.ownership_error(output):
        return error
    lines = [line for line in output.splitlines() if line.strip()]
    for pattern, code, hint in _CAUSES:
        for line in lines:
            if re.search(pattern, line):
                return SyncError(code, f"git could not {action}: {clip(one_line(line), 300)}", hint)
    said = " ".join(line for line in lines if not line.startswith(("hint:", "To ", "Done")))
    shown = clip(one_line(said), 300)
    hint = "Nothing is lost. Check the remote with `amem doctor`, then run `amem sync` again."
    # A host's refusal often ends in the link that explains it.
    if cut_off := _listed([link for link in _LINK.findall(said) if link not in shown]):
        hint += f" git also named {' and '.join(cut_off)}"
    return SyncError("sync_failed", f"git could not {action}: {shown}", hint)
