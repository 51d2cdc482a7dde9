"""The driver's end of docs/driver-protocol.md: its messages, and the standard streams of the code under test."""

from __future__ import annotations

import _thread
import binascii
import json
import os
import sys
import typing
from collections.abc import Iterator
from typing import Any

Json = typing.Dict[str, Any]

REQUESTS_DESCRIPTOR = 3
MESSAGES_DESCRIPTOR = 4

to_json = json.JSONEncoder(check_circular=False, separators=(",", ":")).encode
quote = json.encoder.encode_basestring_ascii


class Host:
    """The connection to vouch."""

    def __init__(self) -> None:
        self.incoming = os.fdopen(REQUESTS_DESCRIPTOR, "rb")
        self.answers: dict[tuple[str, ...], int] = {}
        # Held from a question until its answer, since any thread of the code may ask one, and between requests.
        self.lock = _thread.allocate_lock()

    def send(self, message: Json) -> None:
        self.send_text(to_json(message))

    def send_text(self, message: str) -> None:
        write_all(MESSAGES_DESCRIPTOR, f"{message}\n".encode())

    def end_turn(self, message: str) -> None:
        """Sends the last message before the next request. A thread that asked meanwhile would read that instead."""
        self.lock.acquire()
        self.send_text(message)

    def requests(self) -> Iterator[Json]:
        """Each has to follow a call of end_turn."""
        while line := self.incoming.readline():
            self.lock.release()
            yield json.loads(line)

    def match(self, kind: str, name: str, owner: str, among: list[str], enum: str = "") -> str | None:
        """Returns the one of owner's fields or members that the host takes a name to mean, if any."""
        if name in among:
            return name
        key = (kind, name, enum, owner, *among)
        if key not in self.answers:
            question = {"kind": kind, "name": name, "type": enum, "owner": owner, "among": among}
            self.answers[key] = self.ask({"ask": question})
        index = self.answers[key]
        return among[index] if index >= 0 else None

    def ask(self, message: Json) -> int:
        """Sends a message that the host answers with an index."""
        with self.lock:
            return int(self.exchange(message)["index"])

    def exchange(self, message: Json) -> Json:
        """Sends a message and returns the answer. The caller holds the lock. The meter stops no call in here."""
        self.send(message)
        answer: Json = json.loads(self.incoming.readline())
        return answer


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

    def discard_output(self) -> None:
        """Drops what has been printed, and all that will be."""
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.close(nowhere)
        os.ftruncate(self.output, 0)

    def take_output(self, limit: int) -> str:
        """Returns in base64 what has been printed since the last call, with one byte more than limit if too much."""
        flush_stdout()
        size = os.lseek(self.output, 0, os.SEEK_END)
        if not size:
            return ""
        data = os.pread(self.output, min(size, limit + 1), 0)
        os.ftruncate(self.output, 0)
        return binascii.b2a_base64(data, newline=False).decode()


def write_all(descriptor: int, data: bytes) -> None:
    written = os.write(descriptor, data)
    while written < len(data):  # a signal has interrupted it
        written += os.write(descriptor, memoryview(data)[written:])


def flush_stdout() -> None:
    """Writes out what is buffered. If the code has closed sys.stdout, the next input gets a new one."""
    stream = sys.stdout
    if getattr(stream, "closed", False):
        sys.stdout = os.fdopen(1, "w", encoding=stream.encoding, errors=stream.errors, closefd=False)
    else:
        stream.flush()
