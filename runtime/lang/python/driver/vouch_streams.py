"""The streams that are passed as arguments, and the reading of those that are returned."""

from __future__ import annotations

import io
import typing
from typing import Any, NoReturn

# The most that is read from a stream, which may have no end.
MAX_READ = 1 << 20

Refuse = typing.Callable[[str], NoReturn]


class Reader:
    """A hint such as TextIO does not say which way a stream goes. What is written to a reader would be lost."""

    refuse: Refuse

    def write(self, _data: Any, /) -> int:
        self.refuse("it writes to a stream that was given to be read")

    def writelines(self, lines: Any, /) -> None:
        self.write(lines)


class TextReader(Reader, io.StringIO):
    pass


class BytesReader(Reader, io.BytesIO):
    pass


def new_reader(content: str | bytes, refuse: Refuse) -> Reader:
    reader = TextReader(content) if isinstance(content, str) else BytesReader(content)
    reader.refuse = refuse
    return reader


class TextWriter(io.StringIO):
    def close(self) -> None:
        """It stays open, so that its contents can be reported."""

    def contents(self) -> bytes:
        try:
            return self.getvalue().encode(errors="surrogateescape")
        except UnicodeEncodeError:
            return self.getvalue().encode(errors="surrogatepass")


class AnyWriter(TextWriter):
    """Is for a parameter that does not say whether it takes text or bytes."""

    def write(self, data: Any, /) -> int:
        if not isinstance(data, (bytes, bytearray, memoryview)):
            return super().write(data)
        super().write(bytes(data).decode(errors="surrogateescape"))
        return len(data)


class BytesWriter(io.BytesIO):
    def close(self) -> None:
        """It stays open, so that its contents can be reported."""

    def contents(self) -> bytes:
        return self.getvalue()


Writer = typing.Union[TextWriter, BytesWriter]
WRITERS: dict[type | None, type[Writer]] = {str: TextWriter, bytes: BytesWriter, None: AnyWriter}


def peek(stream: Any) -> Any:
    """Returns the text or bytes of a stream in memory without moving in it, and None for any other."""
    if not isinstance(stream, (io.StringIO, io.BytesIO)) or stream.closed:
        return None
    whole = stream.getvalue()
    rest = whole[stream.tell() :]
    # One that is at its end has been written, and its user would call getvalue.
    return rest if rest or isinstance(stream, Reader) else whole


def read(stream: Any) -> Any:
    """Returns the text or bytes that are left in a stream, or None if it cannot be read."""
    if stream.closed or not stream.readable():
        return None
    chunks = [stream.read(MAX_READ)]
    size = len(chunks[0] or "")
    while chunks[-1] and size < MAX_READ:  # a raw stream may give less than it has
        chunks.append(stream.read(MAX_READ - size))
        size += len(chunks[-1] or "")
    return chunks[0][:0].join(filter(None, chunks)) if chunks[0] is not None else None
