"""Notes the calls that the code under test makes of its project's functions."""

from __future__ import annotations

import inspect
import os
import types
from typing import Any

from vouch_encode import Encoder
from vouch_errors import PROJECT_PREFIX, is_project_file
from vouch_host import Json
from vouch_signatures import parameters_of


class CallTrace:
    """A hook for sys.setprofile that notes each call of the project's top-level functions, with its depth."""

    def __init__(self, path: str, limits: Json) -> None:
        self.path = path
        self.max_calls = limits["trace"]
        self.encoder = Encoder(limits["depth"])
        self.calls: list[Json] = []
        self.depth = 0

    def __call__(self, frame: types.FrameType, event: str, _arg: Any) -> None:
        if event not in ("call", "return") or not is_project_file(frame.f_code.co_filename):
            return
        if event == "return":
            self.depth -= 1
            return
        self.depth += 1
        if len(self.calls) < self.max_calls:
            self.note(frame)

    def note(self, frame: types.FrameType) -> None:
        code = frame.f_code
        function = frame.f_globals.get(code.co_name)
        is_top_level = getattr(function, "__code__", None) is code
        if not is_top_level or code.co_flags & inspect.CO_GENERATOR:
            return
        args = [self.encoder.encode(frame.f_locals.get(parameter.name)) for parameter in parameters_of(function)]
        file = "" if code.co_filename == self.path else os.path.relpath(code.co_filename, PROJECT_PREFIX)
        self.calls.append({"file": file, "name": code.co_name, "depth": self.depth, "args": args})
