"""Servers on the loopback address, real git ones among them, for the length of one test."""

import base64
import getpass
import os
import shlex
import shutil
import socketserver
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import pytest

HOST = "127.0.0.1"
# Read before the tests' own environment hides it.
_ALL_REQUIRED = os.environ.get("AMEM_TEST_REQUIRE_ALL") == "1"


def unavailable(reason):
    (pytest.fail if _ALL_REQUIRED else pytest.skip)(reason)


def program(name, *folders):
    path = os.pathsep.join([os.environ["PATH"], *folders])
    return shutil.which(name, path=path) or unavailable(f"{name} is not installed")


class QuietHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(handler):
    """Yields the port. Leaving waits for every connection to end."""
    with socketserver.ThreadingTCPServer((HOST, 0), handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=[0.02])
        thread.start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
            thread.join()


class Ssh:
    """Keys and settings for an sshd that is started for each connection, so none is ever left listening."""

    def __init__(self, folder):
        sshd = program("sshd", "/usr/sbin", "/usr/local/sbin")
        program("ssh")
        self._folder = folder
        folder.mkdir()
        (folder / "sshd_config").write_text(
            f'HostKey "{self._generate("host")}"\nAuthorizedKeysFile "{folder}/authorized_keys"\n'
            "StrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\n"
            f'AcceptEnv GIT_PROTOCOL\nSetEnv "HOME={folder}" GIT_CONFIG_NOSYSTEM=1\n'
        )
        command = [sshd, "-i", "-e", "-f", folder / "sshd_config"]
        checked = subprocess.run([*command, "-t"], capture_output=True, text=True)
        if checked.returncode:
            unavailable(f"sshd cannot run here: {checked.stderr.strip()}")

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                subprocess.run(command, stdin=self.request, stdout=self.request, timeout=60)

        self.handler = Handler

    def _generate(self, name, passphrase=""):
        key = self._folder / name
        options = ["-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-f", key]
        subprocess.run([program("ssh-keygen"), *options], check=True)
        return key

    def client(self, *, passphrase="", knows_host=True):
        """An ssh command with a key that the server accepts, and nothing of the real user's."""
        key = self._generate("client", passphrase)
        shutil.copy(f"{key}.pub", self._folder / "authorized_keys")
        (self._folder / "known_hosts").write_text(f"test {(self._folder / 'host.pub').read_text()}" * knows_host)
        (self._folder / "ssh_config").write_text(
            f'User {getpass.getuser()}\nIdentityFile "{key}"\nIdentitiesOnly yes\nIdentityAgent none\n'
            f'HostKeyAlias test\nUserKnownHostsFile "{self._folder}/known_hosts"\nGlobalKnownHostsFile {os.devnull}\n'
        )
        return shlex.join(["ssh", "-F", str(self._folder / "ssh_config")])


def smart_http(root, env, login):
    """A handler that puts `git http-backend` behind basic authentication. `login` is `user:password`."""
    helpers = subprocess.run(["git", "--exec-path"], capture_output=True, text=True, check=True).stdout.strip()
    program("git-remote-http", helpers)
    backend = program("git-http-backend", helpers)

    class Handler(QuietHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            if self.headers["Authorization"] != f"Basic {base64.b64encode(login.encode()).decode()}":
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="git"')
                self.end_headers()
                return
            path, _, query = self.path.partition("?")
            request = {
                "GIT_PROJECT_ROOT": str(root),
                "GIT_HTTP_EXPORT_ALL": "1",
                "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
                "REMOTE_USER": login.partition(":")[0],
                "REQUEST_METHOD": self.command,
                "PATH_INFO": path,
                "QUERY_STRING": query,
                "CONTENT_TYPE": self.headers.get("Content-Type", ""),
                "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            }
            answer = subprocess.run([backend], input=body, env=env | request, capture_output=True).stdout
            code = answer[8:11] if answer.startswith(b"Status: ") else b"200"
            self.wfile.write(b"HTTP/1.0 %s \r\n%s" % (code, answer))

        def do_POST(self):
            self.do_GET()

    return Handler
