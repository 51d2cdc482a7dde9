"""Hands the code's HTTP requests to the host, so that none leaves the process.

http.client, which urllib uses, and urllib3, which requests uses, get a stand-in for their socket. httpx gets another
transport. All that a client does above that, such as redirects, retries and cookies, stays its own.
"""

from __future__ import annotations

import binascii
import errno
import io
import os
import sys
import types
import typing
from typing import Any, Callable

import vouch_uses
from vouch_callers import Origin, module_of, origin_of
from vouch_errors import is_project_file
from vouch_host import Host
from vouch_patches import after_import

DEFAULT_PORTS = {"http": 80, "https": 443}
STATUSES_WITHOUT_BODY = (204, 304)
LINE_END = b"\r\n"
# Loading the trusted certificates takes far longer than a request, and these clients never get to use them.
CLIENT_MODULES = ("http.client", "urllib.request", "requests.", "httpx.")

Headers = list[tuple[str, str]]


class Request(typing.NamedTuple):
    method: str
    url: str
    headers: Headers
    body: bytes


class Response(typing.NamedTuple):
    status: int
    headers: Headers
    body: bytes


class Outbox:
    """Refuses every request until it is opened, since the host answers none while a side loads."""

    def __init__(self) -> None:
        self.host: Host | None = None
        self.process = 0

    def open(self, host: Host) -> None:
        """Lets this process ask the host. The code's own forks may not, since they would take its answers."""
        self.host = host
        self.process = os.getpid()

    def send(self, request: Request) -> Response | None:
        """Returns None if the connection is refused."""
        if self.host is None or self.process != os.getpid():
            vouch_uses.add("network", request.url.split("/")[2])
            return None
        headers: dict[str, list[str]] = {}
        for name, text in request.headers:
            headers.setdefault(name, []).append(text)
        encoded = binascii.b2a_base64(request.body, newline=False).decode()
        sent = {"method": request.method, "url": request.url, "headers": headers, "body": encoded}
        with self.host.lock:
            reply = self.host.exchange({"send": sent})
        if reply.get("fails"):
            return None
        body = binascii.a2b_base64(reply["body"] or "")
        if reply["status"] in STATUSES_WITHOUT_BODY:
            body = b""
        reply_headers = [*reply["headers"].items(), ("Content-Length", str(len(body)))]
        return Response(reply["status"], reply_headers, b"" if request.method == "HEAD" else body)


outbox = Outbox()


def install() -> None:
    after_import("http.client", patch_http_client)
    after_import("urllib3.connection", patch_urllib3)
    after_import("httpx._transports.default", patch_httpx)
    after_import("ssl", skip_certificates)


def refused() -> OSError:
    return ConnectionRefusedError(errno.ECONNREFUSED, os.strerror(errno.ECONNREFUSED))


class HostSocket:
    """Takes the bytes of a request, and gives those of the host's response."""

    def __init__(self, origin: str, refusal: Callable[[], Exception]) -> None:
        self.origin = origin
        self.refusal = refusal
        self.written = bytearray()
        self.response = b""

    def sendall(self, data: bytes) -> None:
        """A refusal has to be raised here. Clients take an error while they read for another kind of failure."""
        self.written += data
        request = parse_request(self.origin, self.written)
        if request is None:
            return
        self.written.clear()
        response = outbox.send(request)
        if response is None:
            raise self.refusal()
        self.response = format_response(response)

    def makefile(self, *_args: Any, **_keywords: Any) -> io.BufferedReader:
        return io.BufferedReader(io.BytesIO(self.response))

    def ignore(self, *_args: Any) -> None:
        """There is no connection to set up or to end."""

    close = settimeout = setsockopt = shutdown = ignore


def parse_request(origin: str, written: bytearray) -> Request | None:
    """Returns None until the request is whole."""
    head, separator, rest = bytes(written).partition(2 * LINE_END)
    if not separator:
        return None
    request_line, *lines = head.decode("latin-1").split("\r\n")
    method, _, target = request_line.rpartition(" ")[0].partition(" ")
    headers = [(name, text.strip()) for name, _, text in (line.partition(":") for line in lines)]
    framing = {name.lower(): text for name, text in headers}
    if framing.get("transfer-encoding", "").lower() == "chunked":
        body = join_chunks(rest)
    else:
        length = int(framing.get("content-length", 0))
        body = rest[:length] if len(rest) >= length else None
    if body is None:
        return None
    is_for_proxy = target.startswith(("http://", "https://"))
    return Request(method, target if is_for_proxy else origin + target, headers, body)


def join_chunks(data: bytes) -> bytes | None:
    """Returns None until the last chunk has come."""
    if not data.endswith(b"0" + 2 * LINE_END):
        return None
    stream = io.BytesIO(data)
    chunks: list[bytes] = []
    while line := stream.readline():
        size = int(line.partition(b";")[0], 16)
        if size == 0:
            return b"".join(chunks)
        chunks.append(stream.read(size))
        stream.readline()
    return None


def format_response(response: Response) -> bytes:
    """It closes the connection, so that no pool asks whether a HostSocket is still alive."""
    lines = [f"HTTP/1.1 {response.status} {sys.modules['http.client'].responses.get(response.status, '')}"]
    lines.extend(f"{name}: {text}" for name, text in response.headers)
    lines.append("Connection: close")
    return "\r\n".join(lines).encode("latin-1") + 2 * LINE_END + response.body


def replace_connect(module: types.ModuleType, refusal: Callable[[Any], Exception]) -> None:
    """Replaces the method connect of a module's HTTPConnection and HTTPSConnection."""

    def connect_by(scheme: str) -> Callable[[Any], None]:
        def connect(connection: Any) -> None:
            connection.sock = HostSocket(origin_of_connection(scheme, connection), lambda: refusal(connection))
            connection.is_verified = True  # or urllib3 warns of it

        return connect

    for scheme in DEFAULT_PORTS:
        # An interpreter may have been built without TLS.
        if connection_class := getattr(module, f"{scheme.upper()}Connection", None):
            connection_class.connect = connect_by(scheme)


def origin_of_connection(scheme: str, connection: Any) -> str:
    host = connection._tunnel_host or connection.host
    port = connection._tunnel_port or connection.port
    if not host.isascii():
        host = host.encode("idna").decode()
    if ":" in host and not host.startswith("["):
        host = f"[{host}]"
    return f"{scheme}://{host}" if port == DEFAULT_PORTS[scheme] else f"{scheme}://{host}:{port}"


def patch_http_client(module: types.ModuleType) -> None:
    replace_connect(module, lambda _connection: refused())


def patch_urllib3(module: Any) -> None:
    def refusal(connection: Any) -> Any:
        return module.NewConnectionError(connection, f"Failed to establish a new connection: {refused()}")

    if not is_project_file(module.__file__):
        replace_connect(module, refusal)


def patch_httpx(module: Any) -> None:
    def answer(request: Any, body: bytes) -> Any:
        httpx = sys.modules["httpx"]
        url = request.url
        if url.scheme not in DEFAULT_PORTS:
            raise httpx.UnsupportedProtocol("Request URL is missing an 'http://' or 'https://' protocol.")
        absolute = f"{url.scheme}://{url.netloc.decode()}{url.raw_path.decode()}"
        headers = [(name.decode("latin-1"), text.decode("latin-1")) for name, text in request.headers.raw]
        response = outbox.send(Request(request.method, absolute, headers, body))
        if response is None:
            raise httpx.ConnectError(str(refused()))
        return httpx.Response(response.status, headers=response.headers, stream=httpx.ByteStream(response.body))

    def handle_request(_transport: Any, request: Any) -> Any:
        return answer(request, b"".join(request.stream))

    async def handle_async_request(_transport: Any, request: Any) -> Any:
        return answer(request, b"".join([chunk async for chunk in request.stream]))

    module.HTTPTransport.handle_request = handle_request
    module.AsyncHTTPTransport.handle_async_request = handle_async_request


def skip_certificates(module: Any) -> None:
    def skip_for_clients(load: Callable[..., None]) -> Callable[..., None]:
        def load_unless_for_client(*args: Any, **keywords: Any) -> None:
            if not is_called_by_client():
                load(*args, **keywords)

        return load_unless_for_client

    if not is_project_file(module.__file__):
        for name in ("load_default_certs", "load_verify_locations"):
            setattr(module.SSLContext, name, skip_for_clients(getattr(module.SSLContext, name)))


def is_called_by_client() -> bool:
    frame: types.FrameType | None = sys._getframe(1)
    while frame and origin_of(frame.f_code.co_filename) is not Origin.PROJECT:
        if module_of(frame).startswith(CLIENT_MODULES):
            return True
        frame = frame.f_back
    return False
