"""From what git printed to a cause and a next step."""

import re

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
        "A purge must rewrite the branches amem/*. Allow forced pushes to them on the remote.",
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
        "Nothing is lost. If it is on a disk that is away, sync when it is back. Otherwise create it "
        "(`git init --bare PATH`, or an empty private repository), or give `amem sync init` another.",
    ),
    (
        r"Could not resolve|Connection (refused|timed out|reset|closed)|unreachable|No route"
        r"|(Failed|unable) to connect",
        "sync_offline",
        "Nothing is lost: the rows go out with the next sync that gets through.",
    ),
)


def explain(action: str, output: str) -> SyncError:
    lines = [line for line in without_credentials(output).splitlines() if line.strip()]
    for pattern, code, hint in _CAUSES:
        for line in lines:
            if re.search(pattern, line):
                return SyncError(code, f"git could not {action}: {clip(one_line(line), 300)}", hint)
    said = " ".join(line for line in lines if not line.startswith(("hint:", "To ", "Done")))
    return SyncError(
        "sync_failed",
        f"git could not {action}: {clip(one_line(said), 300)}",
        "Nothing is lost. Check the remote with `amem doctor`, then run `amem sync` again.",
    )
