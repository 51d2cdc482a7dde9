"""Keeps instrumented code for a service's later processes, which would otherwise spend much of their start on it."""

from __future__ import annotations

import binascii
import contextlib
import marshal
import os
import sys
import types
import typing

from vouch_host import Json

FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "instrumented")


class Saved(typing.NamedTuple):
    sites: list[Json]
    first_site: int  # the number that the code has for the first of them
    code: types.CodeType


class SavedFile:
    """The place for one source file's instrumented form."""

    def __init__(self, path: str, has_mutants: bool) -> None:
        self.place = os.path.join(FOLDER, str(binascii.crc32(os.fsencode(path))))
        with open(path, "rb") as file:
            self.key = (sys.version, path, has_mutants, file.read())

    def load(self) -> Saved | None:
        try:
            with open(self.place, "rb") as file:
                key, *fields = marshal.loads(file.read())
        except (OSError, EOFError, ValueError):  # there is none, or its writer was stopped
            return None
        return Saved(*fields) if key == self.key else None

    def save(self, saved: Saved) -> None:
        with contextlib.suppress(OSError):  # the next process then does the work again
            os.makedirs(FOLDER, exist_ok=True)
            with open(self.place, "wb") as file:
                file.write(marshal.dumps((self.key, *saved)))
