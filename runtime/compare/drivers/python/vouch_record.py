"""Records the calls of one file's functions while its doctests and the project's tests run.

vouch_record.py FILE OUTPUT TEST_FILE...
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
from vouch_values import encode

MAX_CALLS = 20_000
MAX_LINE = 20_000


class Recorder:
    """Watches through the profiler's hook, which also sees a function that was imported under another name."""

    def __init__(self, module: types.ModuleType, output: TextIO) -> None:
        self.output = output
        self.calls = 0
        self.entries: dict[types.CodeType, vouch_api.Json] = {}
        self.objects: dict[int, Any] = {}  # kept, so that no id is used twice
        for entry, target in vouch_api.describe(module):
            if "class" in entry:
                target = getattr(target, "__init__" if entry["role"] == "constructor" else entry["name"], None)
            if code := getattr(inspect.unwrap(target) if callable(target) else None, "__code__", None):
                self.entries[code] = entry

    def __call__(self, frame: types.FrameType, event: str, _arg: Any) -> None:
        if event == "call" and frame.f_code in self.entries and self.calls < MAX_CALLS:
            with contextlib.suppress(Exception):  # a value that cannot be recorded must not fail the test
                self.record(frame, self.entries[frame.f_code])

    def record(self, frame: types.FrameType, entry: vouch_api.Json) -> None:
        code, variables = frame.f_code, frame.f_locals
        if code.co_flags & inspect.CO_GENERATOR and frame.f_lineno != code.co_firstlineno:
            return  # it is being resumed
        name = entry["name"] if entry["role"] != "function" or "class" not in entry else f"{entry['class']}.{entry['name']}"
        message: vouch_api.Json = {"name": name, "new": entry["role"] == "constructor"}
        if entry["role"] != "function" and not entry.get("stateless"):
            owner, caller = variables[code.co_varnames[0]], frame.f_back
            while caller:
                if caller.f_code in self.entries and caller.f_locals.get("self") is owner:
                    return  # its own methods will make this call again
                caller = caller.f_back
            self.objects[id(owner)], message["object"] = owner, id(owner)
        extra = inspect.getargs(code).varkw
        given = {**variables, **(variables[extra] if extra else {})}
        params = {p["name"]: p for p in entry.get("params", [])}
        message["named"] = ["map"]
        for key in [*params, *(key for key in (variables[extra] if extra else ()) if key not in params)]:
            if key in given and (wire := encode(given[key])) != params.get(key, {}).get("default"):
                message["named"] += [["string", key], wire]
        if len(line := json.dumps(message)) < MAX_LINE:
            self.calls += 1
            self.output.write(line + "\n")


def run_tests(paths: list[str]) -> None:
    try:
        importlib.import_module("pytest").main(
            ["-q", "-o", "addopts=", "-p", "no:cacheprovider", "--continue-on-collection-errors", *paths]
        )
    except ImportError:
        for path in paths:
            module = importlib.import_module(vouch_api.module_name(os.path.abspath(path)))
            suite = unittest.defaultTestLoader.loadTestsFromModule(module)
            for name, item in vars(module).items():
                if name.startswith("test") and inspect.isfunction(item):
                    suite.addTest(unittest.FunctionTestCase(item))
            suite.run(unittest.TestResult())


def main() -> None:
    module = vouch_api.load(os.path.abspath(sys.argv[1]))
    # Line by line, because the tests are killed if they take too long.
    with open(sys.argv[2], "w", buffering=1) as output:
        sys.setprofile(Recorder(module, output))
        with contextlib.suppress(ValueError):  # a docstring that doctest cannot parse
            doctest.testmod(module, report=False)
        if sys.argv[3:]:
            run_tests(sys.argv[3:])
        sys.setprofile(None)


if __name__ == "__main__":
    main()
