"""Commands on a note with many versions. Ten times the versions should take no more than about ten times as long."""

import hashlib
import json

from benchlib.harness import Site, report

LENGTHS = (200, 2_000, 20_000)
_EARLIER = 16


def _write_chain(site, length):
    """Write the rows that so many edits would, since each edit reads all before it. Returns the first id."""
    site.amem("note", "add", "Version 0")
    (segment,) = site.home.glob("log/*/*.jsonl")
    row = json.loads(segment.read_bytes().splitlines()[-1])
    ids = [row.pop("id")]
    with segment.open("a") as file:
        for number in range(1, length):
            row["clock"] += 1
            row["payload"] |= {"text": f"Version {number}", "supersedes": ids[-1:], "earlier": ids[-1 - _EARLIER : -1]}
            body = json.dumps(row, separators=(",", ":"))[1:]
            ids.append(hashlib.sha256(body.encode()).hexdigest()[:32])
            file.write(f'{{"id":"{ids[-1]}",{body}\n')
    site.amem("reindex")
    return ids[0]


def _seconds(folder, programs, length):
    site, other = Site(folder / "a", programs), Site(folder / "b", programs)
    first = _write_chain(site, length)
    edit = site.amem("note", "edit", first, "Edited", "--json")
    last = json.loads(edit.output)["id"]
    runs = {
        "note edit": edit,
        "show": site.amem("show", last),
        "explain": site.amem("explain", last),
        "forget --chain": site.amem("forget", "--chain", last),
        "restore": site.amem("restore", last),
        "reindex": site.amem("reindex"),
    }
    site.run("git", "init", "--quiet", "--bare", remote := folder / "remote.git")
    for each in (site, other):
        each.amem("config", "set", "sync.auto", "false")
    site.amem("sync", "init", remote)
    site.amem("sync")
    joining, pulling = other.amem("sync", "init", remote), other.amem("sync")
    runs["purge"] = site.amem("purge", last, "--yes")
    return {"a sync that brings it": joining.seconds + pulling.seconds} | {k: run.seconds for k, run in runs.items()}


def scaling(scratch, programs):
    timed = [_seconds(scratch / f"chain-{length}", programs, length) for length in LENGTHS]
    print(f"A note of {LENGTHS[-1]:,} versions against one of {LENGTHS[-2]:,}; seconds at {LENGTHS}")
    for name in timed[0]:
        detail = ", ".join(f"{seconds[name]:.2f}" for seconds in timed)
        report(name, timed[-1][name] / timed[-2][name], 12, detail=detail)
