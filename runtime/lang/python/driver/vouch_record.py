"""Records the calls of some files' functions while their doctests and the project's tests run.

    vouch_record.py OUTPUT FILE... -- TEST_FILE...

Each line of the output is a protocol.RecordedCall. What is done to objects is recorded only for outermost calls,
since replaying one of those makes the inner ones again. An inner call of a function is one more example of its use.
"""

from __future__ import annotations

import collections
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

import vouch_modules
import vouch_streams
import vouch_suites
from vouch_api import Callable, callables_of, is_listable
from vouch_classes import constructor_of, is_record, name_of, stored_fields
from vouch_encode import EXAMPLE_DEPTH, Encoder, Parents, Wire
from vouch_exports import Side
from vouch_host import Json
from vouch_signatures import NO_DEFAULT, Parameter, fields_of
from vouch_sources import unwrapped

MAX_CALLS = 20_000
# Inner calls are far more numerous, and must not use up the whole of that.
MAX_INNER_CALLS = 5_000
MAX_LINE_LENGTH = 20_000
PYTEST_OPTIONS = ["-q", "-o", "addopts=", "-p", "no:cacheprovider", "--continue-on-collection-errors"]

RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
UNRECORDED: Wire = ["map", ["string", ""], ["opaque", ""]]


class ArgumentEncoder(Encoder):
    """Encodes a record by its fields, and any other object by its identity. One that has none is opaque."""

    def __init__(self) -> None:
        super().__init__(EXAMPLE_DEPTH)
        # By id, the objects that recorded calls have made. They are kept alive, so that no id is used twice.
        self.objects: dict[int, Any] = {}

    def encode(self, value: Any, parents: Parents = ()) -> Wire:
        if id(value) in self.objects and not is_plain_record(value):
            return ["result", str(id(value))]
        return super().encode(value, parents)

    def encode_object(self, value: Any, parents: Parents) -> Wire:
        return super().encode_object(value, parents) if is_plain_record(value) else ["opaque", type(value).__name__]

    def encode_argument(self, value: Any, parameter: Parameter | None) -> Wire:
        kinds = {option.kind for option in parameter.type.options()} if parameter else set()
        content = vouch_streams.peek(value)
        if content is not None and "reader" in kinds:
            return self.encode(content)
        return ["writer"] if hasattr(value, "write") and "writer" in kinds else self.encode(value)


def is_plain_record(value: Any) -> bool:
    """Reports whether passing an object's fields to its constructor makes it again."""
    kind: type = type(value)
    return is_record(kind) and stored_fields(value).keys() <= fields_of(kind).keys()


class Recorder:
    """A hook for sys.setprofile, which also sees a function that was imported under another name."""

    def __init__(self, side: Side, output: TextIO) -> None:
        self.output = output
        self.count = 0
        self.inner_count = 0
        self.inner_lines: set[str] = set()
        self.encoder = ArgumentEncoder()
        # By the id of a code object. Classes that inherit a method share its code.
        self.watched: dict[int, list[Callable]] = collections.defaultdict(list)
        for callee in callables_of(side.exports()):
            if code := code_of(callee):
                self.watched[id(code)].append(callee)
        # The outermost call that is running, which is written when its result is known.
        self.frame: types.FrameType | None = None
        self.call: Json | None = None

    def __call__(self, frame: types.FrameType, event: str, result: Any) -> None:
        if event == "call" and id(frame.f_code) in self.watched and self.count < MAX_CALLS:
            with contextlib.suppress(Exception):  # a value that cannot be recorded must not fail the test
                self.enter(frame)
        elif event == "return" and frame is self.frame:
            with contextlib.suppress(Exception):
                self.leave(frame, result)

    def enter(self, frame: types.FrameType) -> None:
        code = frame.f_code
        is_outermost = self.frame is None
        if is_outermost:
            self.frame = frame
            self.call = None
        is_resumed = code.co_flags & RESUMABLE and frame.f_lineno != code.co_firstlineno
        if is_resumed or not (is_outermost or self.inner_count < MAX_INNER_CALLS):
            return
        first = frame.f_locals.get(code.co_varnames[0]) if code.co_argcount else None
        callee = callee_among(self.watched[id(code)], first)
        if callee and is_outermost:
            self.call = self.describe(frame, callee, first)
        elif callee and (callee.role == "function" or callee.is_stateless):
            self.inner_count += 1
            line = json.dumps(self.describe(frame, callee, first))
            # The objects among its arguments are in the middle of the outer call.
            if line not in self.inner_lines and '["result", ' not in line and len(line) < MAX_LINE_LENGTH:
                self.inner_lines.add(line)
                self.write(line)

    def describe(self, frame: types.FrameType, callee: Callable, first: Any) -> Json:
        call: Json = {"name": callee.name, "module": callee.module(), "new": callee.role == "constructor"}
        call["named"] = self.arguments_of(frame, callee)
        if callee.role == "function" and callee.owner:
            call["name"] = f"{name_of(callee.owner)}.{callee.name}"
        elif callee.role != "function" and not callee.is_stateless and first is not callee.owner:
            call["object"] = id(first)
            if callee.role == "constructor":
                self.encoder.objects[id(first)] = first
        return call

    def leave(self, frame: types.FrameType, result: Any) -> None:
        call = self.call
        self.frame = None
        if call is None:
            return
        is_yielded = frame.f_code.co_flags & RESUMABLE & ~inspect.CO_COROUTINE
        if not is_yielded and is_listable(result.__class__) and id(result) not in self.encoder.objects:
            self.encoder.objects[id(result)] = result
            call["object" if call["new"] else "result"] = id(result)  # __new__ returns its object
        if (call["new"] or "object" in call) and call.get("object") not in self.encoder.objects:
            return  # no recorded call has made the object
        if test := running_test(frame):
            call["test"] = test  # the host expects it last
        line = json.dumps(call)
        # An opaque argument tells the host that the object has missed a call.
        self.write(line if len(line) < MAX_LINE_LENGTH else json.dumps({**call, "named": UNRECORDED}))

    def write(self, line: str) -> None:
        self.count += 1
        self.output.write(line + "\n")

    def arguments_of(self, frame: types.FrameType, callee: Callable) -> Wire:
        """Returns a map of a call's arguments by name, without those that have their default values."""
        keywords_name = inspect.getargs(frame.f_code).varkw
        keywords = frame.f_locals[keywords_name] if keywords_name else {}
        given = {**frame.f_locals, **keywords}
        parameters = {parameter.name: parameter for parameter in callee.parameters}
        named: Wire = ["map"]
        for name in dict.fromkeys([*parameters, *keywords]):
            default = parameters[name].default if name in parameters else NO_DEFAULT
            if name not in given or given[name] is default:
                continue
            wire = self.encoder.encode_argument(given[name], parameters.get(name))
            if default is NO_DEFAULT or wire[0] == "opaque" or wire != self.encoder.encode(default):
                named += [["string", name], wire]
        return named


def running_test(frame: types.FrameType | None) -> str:
    """Returns the name of the test that a frame runs for, or "" if there is none."""
    # pytest sets this to "FILE::CLASS::NAME[PARAMETERS] (STAGE)".
    if current := os.environ.get("PYTEST_CURRENT_TEST"):
        return current.rpartition(" ")[0].partition("[")[0].rpartition("::")[2]
    while frame:
        if frame.f_code is unittest.TestCase.run.__code__:
            return str(frame.f_locals["self"].id()).rpartition(".")[2]
        frame = frame.f_back
    return ""


def code_of(callee: Callable) -> types.CodeType | None:
    function = constructor_of(callee.function) if callee.role == "constructor" else callee.function
    return getattr(unwrapped(function), "__code__", None)


def callee_among(callees: list[Callable], first: Any) -> Callable | None:
    """Returns the one of the callables with some code that is meant by a call with this first argument."""
    for kind in (first if isinstance(first, type) else type(first)).__mro__:
        for callee in callees:
            # The constructor of a base class does not make the same object.
            if callee.owner is kind and (callee.role != "constructor" or kind is first or kind is type(first)):
                return callee
    return next((callee for callee in callees if callee.role == "function"), None)


def run_tests(paths: list[str]) -> None:
    if pytest := vouch_suites.find_pytest():
        pytest.main([*PYTEST_OPTIONS, *paths])
        return
    for path in paths:
        with contextlib.suppress(ImportError):  # the other files may not need what is missing
            module = importlib.import_module(vouch_modules.make_side_importable(os.path.abspath(path)))
            vouch_suites.suite_of(module).run(unittest.TestResult())


def main(output_path: str, paths: list[str], tests: list[str]) -> None:
    side = Side([os.path.abspath(path) for path in paths], "")
    # It is written line by line, because the tests are killed if they take too long.
    with open(output_path, "w", buffering=1) as output:
        sys.setprofile(Recorder(side, output))
        for module in side.modules.values():
            with contextlib.suppress(ValueError):  # a docstring that doctest cannot parse
                doctest.testmod(module, report=False)
        if tests:
            run_tests(tests)
        sys.setprofile(None)


if __name__ == "__main__":
    divider = sys.argv.index("--")
    main(sys.argv[1], sys.argv[2:divider], sys.argv[divider + 1 :])
