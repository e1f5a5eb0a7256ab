"""The one HTTP client: a request that is bounded in time and size, whatever the server does.

It follows no redirect and uses no proxy unless it is given one, so a credential goes only where its caller sends it.
Nothing here logs or quotes a URL, which may be a secret. It needs no extra, but loads `ssl`: keep it off hot paths.
"""

import base64
import io
import re
import socket
import ssl
import string
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from email.message import Message
from email.utils import mktime_tz, parsedate_tz
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPResponse, responses
from typing import Any, NamedTuple, TypeVar, cast
from urllib.parse import quote, unquote, urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

from amem.base.deadline import run_within
from amem.version import VERSION

T = TypeVar("T")

MAX_BYTES = 256 * 1024
_DEFAULT_PORTS = {"http": 80, "https": 443}
_CHUNK_BYTES = 64 * 1024
_UNESCAPED = "".join(set(string.punctuation) - set('"<>'))


class RequestError(Exception):
    """No response came.

    The message is the OS error text or the cause's type, since other messages may quote the request or the reply.
    """

    def __init__(self, cause: Exception) -> None:
        self.strerror: str | None = getattr(cause, "strerror", None)
        # Whether trying again at once is pointless.
        self.is_permanent = isinstance(cause, ConnectionRefusedError | ssl.SSLCertVerificationError | ValueError)
        self.is_timeout = isinstance(cause, TimeoutError)
        super().__init__(self.strerror or type(cause).__name__)


class Response(NamedTuple):
    status: int
    headers: Message
    # Longer than `max_bytes` if the server had more to send.
    body: bytes
    # Whether the body is shorter than the server announced.
    is_partial: bool = False

    def header(self, name: str) -> str:
        """The header's value, or "" if it is missing. Repeated headers are joined with commas."""
        value = ", ".join(str(each).strip() for each in self.headers.get_all(name, []))
        try:
            return value.encode("latin-1").decode()
        except UnicodeError:
            return value


class Origin(NamedTuple):
    scheme: str
    # In ASCII.
    host: str
    port: int

    @classmethod
    def of(cls, url: str) -> "Origin":
        """Raises ValueError unless `url` is an http or https URL."""
        parts = urlsplit(url)
        if parts.scheme not in _DEFAULT_PORTS or not parts.hostname or parts.port == 0:
            raise ValueError("not a web address")
        # Python's codec is older than browsers' rules, and would turn these two letters into another host's name.
        labels = [
            f"xn--{label.encode('punycode').decode()}" if {"ß", "ς"} & set(label) else label
            for label in parts.hostname.split(".")
        ]
        return cls(parts.scheme, ".".join(labels).encode("idna").decode(), parts.port or _DEFAULT_PORTS[parts.scheme])

    def authority(self, *, with_port: bool = False) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{host}:{self.port}" if with_port or self.port != _DEFAULT_PORTS[self.scheme] else host


def phrase(status: int) -> str:
    return responses.get(status, "")


def retry_after(value: str, now: float) -> float:
    """The seconds that a Retry-After header asks for, as a number or as a date. 0 if it is neither."""
    if re.fullmatch(r"[0-9]{1,11}(\.[0-9]+)?", value):
        return float(value)
    try:
        return max(mktime_tz(date) - now, 0) if (date := parsedate_tz(value)) else 0
    except (ValueError, OverflowError):
        return 0


def basic_login(url: str) -> str:
    """The `user:password@` of a URL as the value of an Authorization header, or nothing."""
    parts = urlsplit(url)
    if not (parts.username or parts.password):
        return ""
    login = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
    return f"Basic {base64.b64encode(login.encode()).decode()}"


def proxy_for(url: str, env: Mapping[str, str], *, also_http: bool = False) -> str:
    """The proxy that the environment names for `url`, or "". A proxy can read plain HTTP, so that needs `also_http`."""

    def variable(prefix: str) -> str:
        return env.get(f"{prefix}_proxy") or env.get(f"{prefix.upper()}_PROXY", "")

    try:
        origin = Origin.of(url)
    except ValueError:  # `request` reports the bad URL
        return ""
    exempt = {"no": variable("no")}
    if any(proxy_bypass_environment(name, exempt) for name in (origin.host, origin.authority(with_port=True))):
        return ""
    proxy = variable(origin.scheme) if origin.scheme == "https" or also_http else ""
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def request(
    method: str,
    url: str,
    *,
    deadline: float,
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
    proxy: str = "",
    max_bytes: int = MAX_BYTES,
    body_only_if_ok: bool = False,
) -> Response:
    """Return the answer, whatever its status, or raise RequestError by `deadline`, a time on the monotonic clock."""

    def exchange() -> Response:
        with ExitStack() as opened:
            response = _send(opened, method, url, headers or {}, body, proxy, deadline)
            if body_only_if_ok and response.status != 200:
                return Response(response.status, response.headers, b"")
            read = bytearray()
            while len(read) <= max_bytes and (piece := response.read1(_CHUNK_BYTES)):
                read += piece
                _seconds_left(deadline)
            return Response(response.status, response.headers, bytes(read), bool(response.length))

    try:
        # A socket's timeout starts again with each byte, and does not cover the name lookup.
        return run_within(_seconds_left(deadline), exchange)
    except (OSError, HTTPException, ValueError) as error:
        raise RequestError(error) from None


def _seconds_left(deadline: float) -> float:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    return left


def _send(
    opened: ExitStack,
    method: str,
    url: str,
    headers: Mapping[str, str],
    body: bytes | None,
    proxy: str,
    deadline: float,
) -> HTTPResponse:
    origin, parts = Origin.of(url), urlsplit(url)
    # In ASCII, as a browser would send what it shows.
    target = quote((parts.path or "/") + (f"?{parts.query}" if parts.query else ""), safe=_UNESCAPED)
    headers = {"Host": origin.authority(), "User-Agent": f"amem/{VERSION}", "Connection": "close", **headers}
    to_proxy = {"Proxy-Authorization": login} if (login := basic_login(proxy)) else {}
    first = Origin.of(proxy) if proxy else origin
    # Made first, since it refuses a host with spaces or control characters.
    connection = HTTPConnection(origin.host, origin.port)
    sock = opened.enter_context(socket.create_connection((first.host, first.port), _seconds_left(deadline)))
    with suppress(OSError):  # without this, a body waits until its headers are acknowledged
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if first.scheme == "https":
        sock = _start_tls(opened, sock, first.host)

    def ask(method: str, target: str, headers: Mapping[str, str], body: bytes | None = None) -> HTTPResponse:
        connection.close()
        connection.sock = sock
        connection.request(method, target, body, headers)
        connection.sock = None  # `opened` closes it
        response = opened.enter_context(HTTPResponse(sock, method=method))
        response.begin()
        while 102 <= response.status < 200:  # interim responses, such as 103 Early Hints
            _seconds_left(deadline)
            response.headers = None  # type: ignore[assignment]
            response.begin()
        return response

    if proxy and origin.scheme == "http":
        return ask(method, f"http://{origin.authority()}{target}", {**headers, **to_proxy}, body)
    if proxy:
        far_end = origin.authority(with_port=True)
        if not 200 <= (status := ask("CONNECT", far_end, {"Host": far_end, **to_proxy}).status) < 300:
            raise OSError(0, f"the proxy answered {status}")
        sock = _start_tls(opened, sock, origin.host)
    return ask(method, target, headers, body)


def _start_tls(opened: ExitStack, sock: socket.socket, host: str) -> socket.socket:
    context = ssl.create_default_context()
    context.set_alpn_protocols(["http/1.1"])
    paths = ssl.get_default_verify_paths()
    if not (paths.cafile or paths.capath or sys.platform == "win32"):  # python.org's build for macOS comes with none
        with suppress(ImportError):
            import certifi

            context.load_verify_locations(certifi.where())
    if isinstance(sock, ssl.SSLSocket):
        return cast(socket.socket, _NestedTls(sock, context, host))
    return opened.enter_context(context.wrap_socket(sock, server_hostname=host))


class _NestedTls(io.RawIOBase):
    """TLS to a server inside TLS to a proxy, which `wrap_socket` cannot do.

    Has only the socket methods that http.client uses.
    """

    def __init__(self, outer: socket.socket, context: ssl.SSLContext, host: str) -> None:
        self._outer = outer
        self._incoming, self._outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_hostname=host)
        self._drive(self._tls.do_handshake)

    def _drive(self, step: Callable[[], T]) -> T:
        while True:
            with suppress(ssl.SSLWantReadError):
                result = step()
                self._flush()
                return result
            self._flush()
            if received := self._outer.recv(_CHUNK_BYTES):
                self._incoming.write(received)
            else:
                self._incoming.write_eof()

    def _flush(self) -> None:
        if self._outgoing.pending:
            self._outer.sendall(self._outgoing.read())

    def sendall(self, data: bytes) -> None:
        while data:
            data = data[self._drive(partial(self._tls.write, data)) :]

    def makefile(self, _mode: str) -> io.BufferedReader:
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._drive(lambda: self._tls.read(len(buffer)))
        except ssl.SSLEOFError:  # many servers hang up without ending TLS, which an ordinary socket forgives too
            return 0
        buffer[: len(data)] = data
        return len(data)
