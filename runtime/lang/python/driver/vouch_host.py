"""The driver's end of docs/driver-protocol.md: its messages, and the standard streams of the code under test."""

from __future__ import annotations

import binascii
import json
import os
import signal
import sys
import typing
from collections.abc import Iterator
from typing import Any

Json = typing.Dict[str, Any]

REQUESTS_DESCRIPTOR = 3
MESSAGES_DESCRIPTOR = 4


class Host:
    """The connection to vouch."""

    def __init__(self) -> None:
        self.incoming = os.fdopen(REQUESTS_DESCRIPTOR, "rb")
        self.outgoing = os.fdopen(MESSAGES_DESCRIPTOR, "wb")
        self.answers: dict[tuple[str, ...], int] = {}

    def send(self, message: Json) -> None:
        self.outgoing.write(json.dumps(message).encode() + b"\n")
        self.outgoing.flush()

    def requests(self) -> Iterator[Json]:
        while line := self.incoming.readline():
            yield json.loads(line)

    def match(self, kind: str, name: str, owner: str, among: list[str], enum: str = "") -> str | None:
        """Returns the one of owner's fields or members that the host takes a name to mean, if any."""
        if name in among:
            return name
        key = (kind, name, enum, owner, *among)
        if key not in self.answers:
            self.answers[key] = self.ask({"kind": kind, "name": name, "type": enum, "owner": owner, "among": among})
        index = self.answers[key]
        return among[index] if index >= 0 else None

    def ask(self, question: Json) -> int:
        try:
            # If a call's time ran out before the answer was read, that would be taken for the next request.
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGPROF])
            self.send({"ask": question})
            return int(json.loads(self.incoming.readline())["index"])
        finally:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])


class Streams:
    """The files behind descriptors 0 and 1."""

    def __init__(self) -> None:
        self.input = os.open(os.environ["VOUCH_STDIN"], os.O_WRONLY)
        self.output = os.open(os.environ["VOUCH_STDOUT"], os.O_RDWR)

    def set_input(self, encoded: str) -> None:
        """Makes some base64 the whole of standard input."""
        data = binascii.a2b_base64(encoded)
        os.pwrite(self.input, data, 0)
        os.ftruncate(self.input, len(data))
        os.lseek(0, 0, os.SEEK_SET)

    def output_size(self) -> int:
        return os.lseek(self.output, 0, os.SEEK_END)

    def clear_output(self) -> None:
        if self.output_size():  # asking is much cheaper than truncating
            os.ftruncate(self.output, 0)

    def effects(self, limit: int) -> list[Json]:
        """Returns what has been printed. It has one byte more than limit if there is too much."""
        flush_stdout()
        size = min(self.output_size(), limit + 1)
        if not size:
            return []
        data = binascii.b2a_base64(os.pread(self.output, size, 0), newline=False)
        return [{"kind": "stdout", "data": data.decode()}]


def flush_stdout() -> None:
    """Writes out what is buffered. If the code has closed sys.stdout, the next input gets a new one."""
    stream = sys.stdout
    if getattr(stream, "closed", False):
        sys.stdout = os.fdopen(1, "w", encoding=stream.encoding, errors=stream.errors, closefd=False)
    else:
        stream.flush()
