"""The one HTTP client and the model client, against servers and proxies on the loopback address."""

import ast
import json
import select
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler

import pytest

from amem.attention.sources.fetching import Fetcher, same_origin
from amem.base import http
from amem.base.llm import client
from amem.base.llm.errors import ModelError
from amem.base.llm.providers import Task
from scripts.generate import ROOT
from tests.support.servers import HOST, program, serving

OK = b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi"
LIBRARIES = ("http.client", "urllib.request", "urllib.error", "urllib3", "httpx", "httpcore", "requests", "aiohttp")


def test_no_other_module_imports_an_http_library():
    """import-linter cannot tell `urllib.request` from `urllib.parse`."""
    users = set()
    for path in (ROOT / "amem").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                if any(f"{prefix}{alias.name}".startswith(LIBRARIES) for alias in node.names):
                    users.add(path.relative_to(ROOT).as_posix())
    assert users == {"amem/base/http.py"}


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "both.pem"
    options = ["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", "/CN=test", "-addext"]
    names = ["-keyout", path.with_name("key"), "-out", path]
    subprocess.run([program("openssl"), *options, f"subjectAltName=IP:{HOST}", *names], check=True, capture_output=True)
    path.write_text(path.read_text() + path.with_name("key").read_text())
    return path


@contextmanager
def server(answer=OK, certificate=None):
    """Yields its URL and the requests. It also is a proxy, which tunnels to this machine alone."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def __init__(self, sock, *rest):
            with suppress(OSError):
                if certificate:
                    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                    context.load_cert_chain(certificate)
                    sock = context.wrap_socket(sock, server_side=True)
                with sock:
                    super().__init__(sock, *rest)

        def do_GET(self):
            seen.append((self.path, self.headers, self.rfile.read(int(self.headers.get("Content-Length", 0)))))
            self.wfile.write(answer)

        do_POST = do_GET

        def do_CONNECT(self):
            self.do_GET()
            with suppress(OSError), socket.create_connection((HOST, int(self.path.rpartition(":")[2]))) as far:
                other = {far: self.connection, self.connection: far}
                while (ready := select.select([*other], [], [], 5)[0]) and (data := ready[0].recv(1 << 16)):
                    other[ready[0]].sendall(data)

    with serving(Handler) as port:
        yield f"{'https' if certificate else 'http'}://{HOST}:{port}", seen


def get(url, **options):
    return http.request("GET", url, deadline=time.monotonic() + 20, **options)


@pytest.mark.parametrize("proxy_has_tls", [False, True])
def test_https_is_checked_through_a_proxy_that_sees_only_its_own_login(certificate, monkeypatch, proxy_has_tls):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    long = b"x" * 200_000
    with (
        server(b"HTTP/1.0 200 OK\r\n\r\n" + long, certificate) as (url, seen),
        server(b"HTTP/1.1 200 OK\r\n\r\n", certificate if proxy_has_tls else None) as (proxy, tunnels),
    ):
        proxy = proxy.replace("//", "//me:p%40ss@")
        assert get(f"{url}/a", proxy=proxy, headers={"Authorization": "key"}, body=long).body == long
        with pytest.raises(http.RequestError, match="certificate") as refused:
            get(url.replace(HOST, "localhost"), proxy=proxy)
    assert refused.value.is_permanent
    ((path, headers, body),) = seen
    assert (path, body, headers["Authorization"], headers["Proxy-Authorization"]) == ("/a", long, "key", None)
    assert (tunnels[0][1]["Authorization"], tunnels[0][1]["Proxy-Authorization"]) == (None, "Basic bWU6cEBzcw==")


def test_an_unknown_certificate_is_refused(certificate):
    with server(certificate=certificate) as (url, seen), pytest.raises(http.RequestError, match="certificate"):
        get(url)
    assert not seen


def test_a_feed_goes_through_the_plain_proxy_in_ascii():
    with server() as (proxy, seen):
        assert Fetcher({"HTTP_PROXY": proxy}, 20).get("http://straße.invalid/é x?a=%20#b", {}).body == b"hi"
    assert seen[0][0] == "http://xn--strae-oqa.invalid/%C3%A9%20x?a=%20"


def test_which_proxy_applies():
    env = {"HTTPS_PROXY": "secure:1", "http_proxy": "http://plain:2", "NO_PROXY": "inside.invalid, port.invalid:8"}
    hosts = ["a.invalid", "b.inside.invalid", "port.invalid:8"]
    assert [http.proxy_for(f"https://{host}", env) for host in hosts] == ["http://secure:1", "", ""]
    assert [http.proxy_for("http://a.invalid", env, also_http=also) for also in (False, True)] == ["", "http://plain:2"]


def test_an_origin_is_a_scheme_a_host_and_a_port():
    assert all(same_origin("http://a.invalid", url) for url in ("https://A.invalid/x", "http://me@a.invalid:80"))
    assert not any(same_origin("https://a.invalid", url) for url in ("http://a.invalid", "https://a.invalid:8", "x:y"))


def test_early_hints_are_skipped_and_chunks_joined():
    answer = b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
    with server(answer + b"1\r\nh\r\n1\r\ni\r\n0\r\n\r\n") as (url, _):
        assert get(url)[::2] == (200, b"hi")


def test_a_model_is_asked_for_plain_text_and_errors_name_its_role():
    reply = {"message": {"content": "<think>Hm</think> Use uv."}, "prompt_eval_count": 7, "eval_count": 3}
    with server(b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps(reply).encode()) as (url, seen):
        endpoint = client.Endpoint.of("reader", {}, kind="ollama", model="m", url=url, timeout=20)
        assert client.ask_text(endpoint, Task("Sum it up."), "A transcript") == ("Use uv.", 7, 3, 0)
    assert "format" not in json.loads(seen[0][2])
    with pytest.raises(ModelError, match=r"reader\.model"):
        client.Endpoint.of("reader", {}, kind="ollama", model="", url=url, timeout=20)
