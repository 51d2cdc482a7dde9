"""Measures the code under test: which lines it reaches, how many steps it takes, and what it calls.

A step is one event of sys.settrace in a file of the project, which is roughly one line. Unlike a clock, a count of
steps gives the same answer every time. A timer of processor time stops what takes long inside one step.
"""

from __future__ import annotations

import ast
import dis
import inspect
import math
import os
import signal
import sys
import types
from collections.abc import Iterable, Iterator
from typing import Any, Callable

from vouch_encode import Encoder
from vouch_errors import PROJECT_PREFIX, OverBudget, is_project_file
from vouch_host import Json
from vouch_signatures import parameters_of

# Once the time is up, the timer fires this often, in case the code catches the exception.
TIMER_REPEAT_SECONDS = 0.05

# These statements may compile to nothing, so they are not among the lines to reach.
SILENT_STATEMENTS = (ast.Global, ast.Nonlocal, ast.Try, ast.Pass, ast.AnnAssign)


def function_statements(tree: ast.Module) -> Iterator[ast.stmt]:
    """Yields the outermost statements of each function in a file."""
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield from node.body


def statement_starts(outermost: Iterable[ast.stmt]) -> dict[int, int]:
    """Maps each line of a statement's head to its first line. A statement is reached if any of those lines is."""
    starts = {}
    for statement in outermost:
        for node in ast.walk(statement):
            if isinstance(node, ast.stmt) and is_executed(node):
                for line in range(node.lineno, last_line_of_head(node) + 1):
                    starts[line] = node.lineno
    return starts


def is_executed(node: ast.stmt) -> bool:
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return not is_docstring and not isinstance(node, SILENT_STATEMENTS)


def last_line_of_head(node: ast.stmt) -> int:
    body: list[ast.stmt] = getattr(node, "body", [])
    if body:
        return max(body[0].lineno - 1, node.lineno)
    return node.end_lineno or 0


def place_of(code: types.CodeType, line: int) -> str:
    return f"{os.path.relpath(code.co_filename, PROJECT_PREFIX)}:{line}"


def stop_call(_signal: int, _frame: types.FrameType | None) -> None:
    raise OverBudget


class Meter:
    """Runs code without measuring it. It also collects the signal, which stays empty."""

    def __init__(self) -> None:
        self.steps = 0
        # Pairs of a list in the signal, such as "lines", and an item for it.
        self.pending: list[tuple[str, Any]] = []
        self.reported: set[tuple[str, Any]] = set()

    def run(self, work: Callable[[], Any], limits: Json) -> Any:
        return work()

    def take_signal(self) -> Json:
        """Returns the steps since the last signal, and the lines that no signal has had yet."""
        news: Json = {"steps": self.steps}
        for key, item in self.pending:
            if (key, item) not in self.reported:
                self.reported.add((key, item))
                news.setdefault(key, []).append(item)
        self.steps = 0
        self.pending = []
        return news


class TracingMeter(Meter):
    """Measures the code that it runs, and stops it at its limits."""

    def __init__(self, path: str, starts: dict[int, int]) -> None:
        """Starts is what statement_starts has returned for the file at path."""
        super().__init__()
        self.path = path
        self.unreached = dict(starts)
        # The lines not yet reached of each function in another file that has been entered.
        self.unreached_elsewhere: dict[types.CodeType, set[int]] = {}
        self.last_step = math.inf
        signal.signal(signal.SIGPROF, stop_call)

    def run(self, work: Callable[[], Any], limits: Json) -> Any:
        self.last_step = self.steps + (limits["steps"] or math.inf)
        signal.setitimer(signal.ITIMER_PROF, limits["milliseconds"] / 1000, TIMER_REPEAT_SECONDS)
        sys.settrace(self.on_call)
        try:
            return work()
        finally:
            sys.settrace(None)
            signal.setitimer(signal.ITIMER_PROF, 0)

    def on_call(self, frame: types.FrameType, _event: str, _arg: Any) -> Any:
        """Returns the tracer for a frame. It runs for every call, so it makes none of its own if it can."""
        code = frame.f_code
        path = code.co_filename
        if path == self.path:
            return self.on_own_line
        if not path.startswith(PROJECT_PREFIX) or not is_project_file(path):
            return None
        if code not in self.unreached_elsewhere:
            self.enter(code)
        return self.on_other_line

    def enter(self, code: types.CodeType) -> None:
        lines = set()
        is_function = code.co_flags & inspect.CO_NEWLOCALS
        if is_function:
            lines = {line for _, line in dis.findlinestarts(code) if line and line > code.co_firstlineno}
        self.unreached_elsewhere[code] = lines
        self.pending.extend(("entered", place_of(code, line)) for line in lines)

    def on_own_line(self, frame: types.FrameType, event: str, _arg: Any) -> Any:
        self.steps += 1
        if self.steps > self.last_step:
            raise OverBudget
        if frame.f_lineno in self.unreached and event == "line":
            self.pending.append(("lines", self.unreached.pop(frame.f_lineno)))
        return self.on_own_line

    def on_other_line(self, frame: types.FrameType, _event: str, _arg: Any) -> Any:
        self.steps += 1
        if self.steps > self.last_step:
            raise OverBudget
        unreached = self.unreached_elsewhere[frame.f_code]
        if frame.f_lineno in unreached:
            unreached.remove(frame.f_lineno)
            self.pending.append(("reached", place_of(frame.f_code, frame.f_lineno)))
        return self.on_other_line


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
        args = [self.encoder.encode(frame.f_locals.get(parameter["name"])) for parameter in parameters_of(function)]
        file = "" if code.co_filename == self.path else os.path.relpath(code.co_filename, PROJECT_PREFIX)
        self.calls.append({"file": file, "name": code.co_name, "depth": self.depth, "args": args})
