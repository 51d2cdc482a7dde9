"""Knows the sockets on which this process listens, and is their client. It connects to no other."""

from __future__ import annotations

import _socket
import contextlib
import threading
import weakref
from typing import Any

from vouch_patches import after_import

LOOPBACK_FOR = {"0.0.0.0": "127.0.0.1", "::": "::1"}
READ_SIZE = 1 << 16


class Listeners:
    def __init__(self) -> None:
        # In the order in which they began to listen. One that the code drops has to close, as it would without us.
        self.sockets: list[weakref.ref[Any]] = []
        self.added = threading.Condition()

    def install(self) -> None:
        after_import("socket", self.patch_socket)

    def patch_socket(self, module: Any) -> None:
        plain_listen = module.socket.listen

        def listen(socket: Any, /, *args: Any) -> None:
            plain_listen(socket, *args)
            if socket.family in (_socket.AF_INET, _socket.AF_INET6):
                with self.added:
                    self.sockets.append(weakref.ref(socket))
                    self.added.notify_all()

        module.socket.listen = listen

    def by_port(self) -> dict[int, tuple[int, str]]:
        """Returns the family and the address of each socket that is still open."""
        found: dict[int, tuple[int, str]] = {}
        for reference in list(self.sockets):
            if socket := reference():
                with contextlib.suppress(OSError):  # it is closed
                    address, port = socket.getsockname()[:2]
                    found.setdefault(port, (socket.family, LOOPBACK_FOR.get(address, address)))
        return found

    def wait(self, seconds: float | None = None) -> bool:
        """Waits until the process listens, and reports whether it does."""
        with self.added:
            return bool(self.added.wait_for(self.by_port, seconds))

    def exchange(self, port: int, request: bytes, limit: int, ends_request: bool) -> bytes:
        """Sends a request, and returns up to one byte more than limit of what comes back before the connection ends.

        With ends_request, it closes its own direction once the response has begun. Most servers would take
        that for a client that has left.
        """
        listener = self.by_port().get(port)
        if listener is None:
            return b""
        family, address = listener
        response = bytearray()
        with contextlib.closing(_socket.socket(family)) as connection, contextlib.suppress(OSError):
            connection.settimeout(None)  # the code may have set a default
            connection.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
            connection.connect((address, port))
            with contextlib.suppress(OSError):  # a server may answer without reading it all
                connection.sendall(request)
            while len(response) <= limit and (data := connection.recv(READ_SIZE)):
                if ends_request and not response:
                    with contextlib.suppress(OSError):  # the server has closed it already
                        connection.shutdown(_socket.SHUT_WR)
                response += data
        return bytes(response[: limit + 1])
