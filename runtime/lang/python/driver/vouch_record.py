"""Records the calls of one file's functions while its doctests and the project's tests run.

    vouch_record.py FILE OUTPUT TEST_FILE...

Each line of the output is a protocol.RecordedCall.
"""

from __future__ import annotations

import contextlib
import doctest
import importlib
import inspect
import json
import os
import sys
import types
import unittest
from typing import Any, TextIO

import vouch_api
import vouch_modules
import vouch_suites
from vouch_encode import Wire, encode_example
from vouch_host import Json

MAX_CALLS = 20_000
MAX_LINE_LENGTH = 20_000
PYTEST_OPTIONS = ["-q", "-o", "addopts=", "-p", "no:cacheprovider", "--continue-on-collection-errors"]


class Recorder:
    """A hook for sys.setprofile, which also sees a function that was imported under another name."""

    def __init__(self, module: types.ModuleType, output: TextIO) -> None:
        self.output = output
        self.count = 0
        self.objects: dict[int, Any] = {}  # kept alive, so that no id is used twice
        self.watched: dict[types.CodeType, vouch_api.Callable] = {}
        for callee in vouch_api.callables_of(module):
            if code := code_of(callee):
                self.watched[code] = callee

    def __call__(self, frame: types.FrameType, event: str, _arg: Any) -> None:
        if event == "call" and frame.f_code in self.watched and self.count < MAX_CALLS:
            with contextlib.suppress(Exception):  # a value that cannot be recorded must not fail the test
                self.record(frame, self.watched[frame.f_code])

    def record(self, frame: types.FrameType, callee: vouch_api.Callable) -> None:
        code = frame.f_code
        is_resumed = code.co_flags & inspect.CO_GENERATOR and frame.f_lineno != code.co_firstlineno
        if is_resumed:
            return
        call: Json = {"name": callee.name, "new": callee.role == "constructor"}
        if callee.is_static:
            call["name"] = f"{callee.entry['class']}.{callee.name}"
        if callee.role != "function" and not callee.entry.get("stateless"):
            receiver = frame.f_locals[code.co_varnames[0]]
            if self.is_called_by_own_method(frame, receiver):
                return  # replaying that method will make this call again
            self.objects[id(receiver)] = receiver
            call["object"] = id(receiver)
        call["named"] = arguments_of(frame, callee)
        line = json.dumps(call)
        if len(line) < MAX_LINE_LENGTH:
            self.count += 1
            self.output.write(line + "\n")

    def is_called_by_own_method(self, frame: types.FrameType, receiver: Any) -> bool:
        caller = frame.f_back
        while caller:
            if caller.f_code in self.watched and caller.f_locals.get("self") is receiver:
                return True
            caller = caller.f_back
        return False


def code_of(callee: vouch_api.Callable) -> types.CodeType | None:
    function = callee.target
    if "class" in callee.entry:
        function = getattr(function, "__init__" if callee.role == "constructor" else callee.name, None)
    if not callable(function):
        return None
    return getattr(inspect.unwrap(function), "__code__", None)


def arguments_of(frame: types.FrameType, callee: vouch_api.Callable) -> Wire:
    """Returns a map of a call's arguments by name, without those that have their default values."""
    keywords_name = inspect.getargs(frame.f_code).varkw
    keywords = frame.f_locals[keywords_name] if keywords_name else {}
    given = {**frame.f_locals, **keywords}
    defaults = {parameter["name"]: parameter.get("default") for parameter in callee.entry.get("params", [])}
    named: Wire = ["map"]
    for name in dict.fromkeys([*defaults, *keywords]):
        if name not in given:
            continue
        wire = encode_example(given[name])
        if wire != defaults.get(name):
            named += [["string", name], wire]
    return named


def run_tests(paths: list[str]) -> None:
    if pytest := vouch_suites.find_pytest():
        pytest.main([*PYTEST_OPTIONS, *paths])
        return
    for path in paths:
        module = importlib.import_module(vouch_modules.make_side_importable(os.path.abspath(path)))
        vouch_suites.suite_of(module).run(unittest.TestResult())


def main(path: str, output_path: str, tests: list[str]) -> None:
    module = vouch_modules.load_side(os.path.abspath(path))
    # It is written line by line, because the tests are killed if they take too long.
    with open(output_path, "w", buffering=1) as output:
        sys.setprofile(Recorder(module, output))
        with contextlib.suppress(ValueError):  # a docstring that doctest cannot parse
            doctest.testmod(module, report=False)
        if tests:
            run_tests(tests)
        sys.setprofile(None)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3:])
