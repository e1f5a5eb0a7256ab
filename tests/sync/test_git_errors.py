"""Refusals by git and by the remote's host, each with its cause and its next step."""

import re

import pytest

from tests.support.refusals import refusal
from tests.support.syncing import on_remote, script, status

LINK = "https://github.com/you/memory/security/secret-scanning/unblock-secret/2gakJrAududURpxlhIZdNlX14ZZ"
PUSH_PROTECTION = f"""
while read old new ref; do
  found=$(git grep -n acme-live "$new" | head -1 | cut -d: -f2,3)
  [ -n "$found" ] || continue
  cat <<END
error: GH013: Repository rule violations found for $ref.

- GITHUB PUSH PROTECTION
  —————————————————————————————————————————
    Resolve the following violations before pushing again

    - Push cannot contain secrets

     (?) Learn how to resolve a blocked push
     https://docs.github.com/code-security/secret-scanning/pushing-a-branch-blocked-by-push-protection

      —— Acme API Key ——————————————————————
       locations:
         - commit: $new
           path: $found

       (?) To push, remove secret from commit(s) or follow this URL to allow the secret.
       {LINK}
END
  exit 1
done
"""
# git's own switch for tests, since giving a folder away takes root.
OTHER_OWNER = {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1"}


def test_push_protection_gives_its_link_and_the_purge_that_unblocks_it(a, remote):
    a.sync(remote)
    script(remote / "hooks" / "pre-receive", PUSH_PROTECTION)
    for text in ("Deploys need a tag", "Billing uses acme-live", "Tests need Redis"):
        a.add(text)
    error = a.error("sync", code=None)
    assert error["code"] == "sync_secret_blocked" and "(Acme API Key)" in error["message"]
    assert LINK in error["hint"].split() and LINK in a.run("sync", "status").stdout.split()
    a.run("purge", re.search(r"`amem purge (\w+)`", error["hint"])[1], "--yes")
    a.sync()
    assert "Tests need Redis" in on_remote(a, remote) and "acme-live" not in on_remote(a, remote)
    assert status(a).failure is None


@pytest.mark.parametrize(
    ("printed", "code", "hint"),
    [
        (
            "error: GH013: Repository rule violations found\n- Commits must have verified signatures.",
            "sync_refused",
            "ruleset",
        ),
        ("PUSH BLOCKED: Secrets detected in code changes", "sync_secret_blocked", "amem purge ID"),
        (f"{'Not today. ' * 40}See https://example.com/why/not", "sync_failed", "https://example.com/why/not"),
    ],
    ids=["ruleset", "gitlab", "unknown"],
)
def test_other_refusals_by_the_host(a, remote, printed, code, hint):
    a.sync(remote)
    script(remote / "hooks" / "pre-receive", f"echo '{printed}'; exit 1")
    a.add("Deploys need a tag")
    error = refusal(a.sync)
    assert error.code == code and hint in error.hint


@pytest.mark.parametrize("has_branch", [False, True])
def test_a_sha256_remote(a, tmp_path, has_branch):
    a.git("init", "--quiet", "--bare", "--object-format=sha256", remote := tmp_path / "new.git")
    if has_branch:
        a.git("init", "--quiet", "--object-format=sha256", other := tmp_path / "other")
        a.git("commit", "--allow-empty", "-m", "x", cwd=other)
        a.git("push", remote, "HEAD:refs/heads/amem/0", cwd=other)
    a.add("Deploys need a tag")
    error = refusal(a.sync, remote)
    assert error.code == "sync_object_format" and "--object-format=sha1" in error.hint


def test_a_remote_of_another_user_works_once_trusted_and_the_mirror_needs_no_trust(a, remote):
    a.sync(remote)
    a.add("Deploys need a tag")
    a.env.update(OTHER_OWNER)
    error = refusal(a.sync)
    assert error.code == "dubious_ownership" and error.hint.endswith(f"safe.directory {remote}")
    a.git("config", "--global", "--add", "safe.directory", remote)
    a.sync()
    assert "Deploys need a tag" in on_remote(a, remote)


def test_a_checkout_of_another_user(a):
    a.git("commit", "--allow-empty", "-m", "Retry uploads")
    a.env.update(OTHER_OWNER)
    a.add("Deploys need a tag")
    remedy = f"safe.directory {a.cwd}"
    for command in (["health"], ["search", "--commits", "uploads"]):
        assert a.error(*command, code=None)["hint"].endswith(remedy)
    assert remedy in a.run("doctor", code=None).stdout
    assert "Deploys need a tag" in a.session_brief()
    assert "Deploys need a tag" in a.run("search", "deploys").stdout
