"""Sync over real ssh and smart HTTP."""

import socketserver
import threading

import pytest

from tests.support.refusals import refusal
from tests.support.servers import HOST, Ssh, serving, smart_http
from tests.support.syncing import configure, finish, on_remote, script, status
from tests.support.world import converge, files_holding, texts

PASSWORD = "s3cr3tpw"


@pytest.fixture
def ssh(tmp_path):
    return Ssh(tmp_path / "ssh")


@pytest.fixture
def ssh_url(ssh, remote):
    with serving(ssh.handler) as port:
        yield f"ssh://{HOST}:{port}{remote}"


@pytest.fixture
def http_url(a, b, remote):
    for machine in (a, b):
        machine.env.update(no_proxy=HOST, NO_PROXY=HOST)
    with serving(smart_http(remote.parent, a.env, f"you:{PASSWORD}")) as port:
        yield f"http://{HOST}:{port}/{remote.name}"


@pytest.fixture
def prompted(a, tmp_path):
    """A file that appears if a graphical prompt is opened."""
    dialog = script(tmp_path / "askpass", f"touch '{tmp_path}/prompted'")
    a.env.update(SSH_ASKPASS=str(dialog), SSH_ASKPASS_REQUIRE="force", DISPLAY="unused")
    return tmp_path / "prompted"


def store_password(machine, password):
    helper = script(machine.user_home / "credentials", f"echo username=you; echo password={password}")
    machine.git("config", "--global", "credential.helper", helper)


def assert_syncs(a, b, url, remote):
    """By hand, in the background, and with the forced push of a purge."""
    slip = a.add("A slip")
    a.sync(url)
    assert b.sync(url).received == 1
    b.run("note", "add", "From b", env={"AMEM_NO_AUTO_SYNC": "0"})
    finish(b)
    assert a.sync().received == 1
    with b.open() as memory:
        memory.upkeep.purge(slip.id, confirmed=True)
    converge(b, a)
    assert texts(a.notes()) == texts(b.notes()) == ["From b"]
    assert "A slip" not in on_remote(a, remote)


def assert_reported(machine, code):
    error = refusal(machine.sync)
    assert (error.code, status(machine).failure.code, status(machine).waiting) == (code, code, 1)
    assert error.message[:40] in machine.session_brief()
    return error


def redirect(machine, remote, url):
    """Leaves the machine set up to sync with `url`, and a note waiting."""
    machine.sync(remote)
    machine.git("config", "--global", f"url.{url}.insteadOf", remote)
    machine.add("Use pnpm")


def test_over_ssh(a, b, remote, ssh, ssh_url):
    a.env["GIT_SSH_COMMAND"] = command = ssh.client()
    b.git("config", "--global", "core.sshCommand", command)
    assert_syncs(a, b, ssh_url, remote)


@pytest.mark.parametrize(
    ("client", "remedy"), [({"passphrase": "open sesame"}, "ssh-agent"), ({"knows_host": False}, "host's key")]
)
def test_ssh_that_would_ask_a_question_fails_with_the_remedy(a, remote, ssh, ssh_url, prompted, client, remedy):
    redirect(a, remote, ssh_url)
    a.env["GIT_SSH_COMMAND"] = ssh.client(**client)
    assert remedy in assert_reported(a, "sync_auth").hint
    assert not prompted.exists()


def test_ssh_that_hangs_is_ended_at_the_deadline(a, remote, ssh):
    hung_up = threading.Event()

    class Silent(socketserver.StreamRequestHandler):
        timeout = 30

        def handle(self):
            self.rfile.read()
            hung_up.set()

    with serving(Silent) as port:
        redirect(a, remote, f"ssh://{HOST}:{port}{remote}")
        configure(a, "sync.timeout", "2")
        a.env["GIT_SSH_COMMAND"] = ssh.client()
        assert_reported(a, "sync_timeout")
        assert hung_up.wait(10)


def test_over_http_with_a_credential_helper(a, b, remote, http_url):
    for machine in (a, b):
        store_password(machine, PASSWORD)
    assert_syncs(a, b, http_url, remote)
    assert not files_holding(a.home, PASSWORD)


@pytest.mark.parametrize("password", [None, "wrong"])
def test_http_without_the_password_fails_with_the_remedy(a, remote, http_url, prompted, password):
    redirect(a, remote, http_url)
    if password:
        store_password(a, password)
    assert "credential helper" in assert_reported(a, "sync_auth").hint
    assert not prompted.exists()
    store_password(a, PASSWORD)
    assert a.sync().sent == 1
