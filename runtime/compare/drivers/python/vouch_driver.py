"""Calls a Python file's functions, or runs it as a program, as descriptor 3 asks.

vouch_driver.py functions|program FILE measure|plain
"""

from __future__ import annotations

import dis
import inspect
import json
import os
import resource
import signal
import sys
import traceback
import types
from typing import Any, Callable

import vouch_api
from vouch_api import Json
from vouch_values import Unfit, Wire, decode, encode, hints_of

QUICK_STEPS = 100_000
QUICK_SECONDS = 0.5
MAX_INNER = 2000

replies = os.fdopen(4, "w")


def reply(message: Json) -> None:
    replies.write(json.dumps(message) + "\n")
    replies.flush()


class OverBudget(BaseException):
    """An input that takes too long to be worth comparing."""


def over_budget(*_: object) -> None:
    raise OverBudget


class Meter:
    """Notes the lines that are reached. It counts them too, which unlike a clock gives the same answer every time."""

    def __init__(self, path: str, heads: dict[int, int], on: bool) -> None:
        self.path, self.unreached, self.on = path, heads, on
        self.root = os.getcwd()
        # The lines not yet reached of each function in another file that has been entered.
        self.others: dict[types.CodeType, set[int]] = {}
        self.news: Json = {}
        self.steps = self.heaviest = 0
        self.limit = float("inf")

    def enter(self, frame: types.FrameType, _event: str, _arg: Any) -> Any:
        code, name = frame.f_code, frame.f_code.co_filename
        if not name.startswith(self.root) or "site-packages" in name:
            return None
        if name != self.path and code not in self.others:
            lines = {line for _, line in dis.findlinestarts(code) if line and line > code.co_firstlineno}
            self.others[code] = lines if code.co_flags & inspect.CO_NEWLOCALS else set()
            self.news.setdefault("entered", []).extend(self.far(code, line) for line in self.others[code])
        return self.line

    def far(self, code: types.CodeType, line: int) -> str:
        return f"{os.path.relpath(code.co_filename, self.root)}:{line}"

    def line(self, frame: types.FrameType, event: str, _arg: Any) -> Any:
        self.steps += 1
        if self.steps > self.limit:
            raise OverBudget
        code, line = frame.f_code, frame.f_lineno
        if code.co_filename == self.path:
            if line in self.unreached and event == "line":
                self.news.setdefault("lines", []).append(self.unreached.pop(line))
        elif line in self.others[code]:
            self.others[code].remove(line)
            self.news.setdefault("beyond", []).append(self.far(code, line))
        return self.line

    def run(self, work: Callable[[], Any], quick: bool) -> Any:
        if not self.on:
            return work()
        self.steps, self.limit = 0, max(QUICK_STEPS, 3 * self.heaviest) if quick else 100 * QUICK_STEPS
        signal.setitimer(signal.ITIMER_PROF, QUICK_SECONDS * self.limit / QUICK_STEPS, 0.05)
        sys.settrace(self.enter)
        try:
            return work()
        finally:
            sys.settrace(None)
            signal.setitimer(signal.ITIMER_PROF, 0)
            if not quick and self.steps < self.limit:
                self.heaviest = max(self.heaviest, self.steps)

    def take(self) -> Json:
        news, self.news = self.news, {}
        return news


def failure(error: BaseException) -> Json:
    """An error is on purpose if the project's own code raises it, and it is not about the machine."""
    if isinstance(error, (OverBudget, MemoryError)):
        return {"overBudget": True}
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    deliberate = isinstance(error, SystemExit)
    if last and not isinstance(error, (OSError, NotImplementedError, RecursionError)):
        code = last.tb_frame.f_code
        is_own = code.co_filename.startswith(os.getcwd()) and "site-packages" not in code.co_filename
        deliberate = deliberate or (is_own and dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS")
    return {"error": f"{type(error).__name__}: {error}"[:300], "accident": not deliberate}


class Trace:
    """Notes the calls that are made of the project's plain functions, each with its depth."""

    def __init__(self, path: str) -> None:
        self.path, self.root = path, os.getcwd()
        self.calls: list[Json] = []
        self.depth = 0

    def __call__(self, frame: types.FrameType, event: str, _arg: Any) -> None:
        code, name = frame.f_code, frame.f_code.co_filename
        if event not in ("call", "return") or not name.startswith(self.root) or "site-packages" in name:
            return
        self.depth += 1 if event == "call" else -1
        function = frame.f_globals.get(code.co_name)
        is_plain = getattr(function, "__code__", None) is code and not code.co_flags & inspect.CO_GENERATOR
        if event == "call" and is_plain and len(self.calls) < MAX_INNER:
            args = [encode(frame.f_locals.get(param["name"])) for param in vouch_api.parameters(function)]
            file = "" if name == self.path else os.path.relpath(name, self.root)
            self.calls.append({"file": file, "name": code.co_name, "depth": self.depth, "args": args})


class Functions:
    def __init__(self, path: str, meter: Meter) -> None:
        self.meter = meter
        self.module = vouch_api.load(path)
        self.callables = vouch_api.describe(self.module)
        self.hints: dict[int, dict[str, Any]] = {}
        self.instance: Any = None

    def run(self, calls: list[Wire], quick: bool) -> Json:
        self.instance = None
        outcomes = []
        for call in calls:
            try:
                outcomes.append(self.call(int(call[0]), call[1], call[2:], quick))
            except Unfit as error:
                outcomes.append({"unfit": str(error)})
            except BaseException as error:
                outcomes.append(failure(error))
            if "value" not in outcomes[-1] and self.callables[int(call[0])][0]["role"] == "constructor":
                break
        return {"outcomes": outcomes}

    def call(self, index: int, names: list[str], wires: list[Wire], quick: bool) -> Json:
        entry, target = self.callables[index]
        if entry["role"] in ("method", "field"):
            owner = target() if self.instance is None else self.instance
            if not inspect.isfunction(getattr(target, entry["name"], None)):
                return {"value": self.meter.run(lambda: encode(getattr(owner, entry["name"]), True), quick)}
            target = getattr(owner, entry["name"])
        elif entry["role"] == "function" and "class" in entry:
            target = getattr(target, entry["name"])
        if index not in self.hints:
            self.hints[index] = hints_of(target)
        hints, scope = self.hints[index], vars(self.module)
        try:
            # Making an argument runs the lines of its constructor.
            values = self.meter.run(lambda: [decode(wire, hints.get(name), scope) for name, wire in zip(names, wires)], quick)
        except Exception as error:
            raise Unfit(str(error)) from error
        args, keywords = spread(entry["params"], names, wires, values)
        before = [encode(value) for value in values]

        def work() -> Wire:
            result = target(*args, **keywords)
            if inspect.iscoroutine(result):
                import asyncio  # slow to import, and seldom needed

                result = asyncio.run(result)
            if entry["role"] == "constructor":
                self.instance = result
            return ["null"] if result is self.instance and entry["name"] != "__iter__" else encode(result, True)

        outcome: Json = {"value": self.meter.run(work, quick)}
        after = [encode(value) for value in values]
        if after != before:
            outcome["args"] = [["absent"] if old == new else new for old, new in zip(before, after)]
        return outcome


def spread(params: list[Json], names: list[str], wires: list[Wire], values: list[Any]) -> tuple[list[Any], dict[str, Any]]:
    args: list[Any] = []
    keywords: dict[str, Any] = {}
    by_name = False
    for i, value in enumerate(values):
        if wires[i][0] == "absent":
            by_name = True
        elif i < len(params) and params[i].get("variadic"):
            args += value
        elif by_name or i >= len(params) or params[i]["keyword"]:
            keywords[names[i]] = value
        else:
            args.append(value)
    return args, keywords


def run_program(code: types.CodeType, argv: list[str], meter: Meter, quick: bool) -> Json:
    """Runs the program in a copy of this process, which costs far less than a new one."""
    read_end, write_end = os.pipe()
    if (child := os.fork()) == 0:
        module = sys.modules["__main__"] = types.ModuleType("__main__")
        module.__file__ = code.co_filename
        sys.argv = [code.co_filename, *argv]
        status, outcome = 0, {}
        try:
            meter.run(lambda: exec(code, vars(module)), quick)
        except SystemExit as error:
            status = error.code if isinstance(error.code, int) else int(error.code is not None)
        except BaseException as error:
            status, outcome = 1, failure(error)
        try:
            if "threading" in sys.modules:  # deep recursion is often given a thread
                sys.modules["threading"]._shutdown()
            if "atexit" in sys.modules:
                sys.modules["atexit"]._run_exitfuncs()
            sys.stdout.flush()
        finally:
            os.write(write_end, json.dumps([outcome, meter.take(), meter.heaviest]).encode())
            os._exit(status & 255)
    os.close(write_end)
    with os.fdopen(read_end) as pipe:
        outcome, meter.news, meter.heaviest = json.loads(pipe.read() or "[{}, {}, 0]")
    status = os.waitpid(child, 0)[1]
    return {"outcomes": [outcome], "status": os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status)}


def finish_output() -> None:
    """Sends what an input has printed. If it has closed standard output, the next input gets a new one."""
    stream = sys.stdout
    if getattr(stream, "closed", False):
        sys.stdout = os.fdopen(1, "w", encoding=stream.encoding, errors=stream.errors, closefd=False)
    else:
        stream.flush()


def main() -> None:
    mode, path, measured = sys.argv[1], os.path.abspath(sys.argv[2]), sys.argv[3] == "measure"
    getattr(sys, "set_int_max_str_digits", lambda _: None)(100_000)
    signal.signal(signal.SIGPROF, over_budget)
    try:
        outline = vouch_api.outline(path)
        meter = Meter(path, outline.pop("heads"), measured)
        if mode == "program":
            code = compile(vouch_api.parse(path), path, "exec")
            sys.path[0] = os.path.dirname(path)
        else:
            functions = Functions(path, meter)
            outline["callables"] = [entry for entry, _ in functions.callables]
    except BaseException as error:
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "vouch_" not in frame.filename]
        reply({"fault": "".join(traceback.format_list(frames[-1:]) + traceback.format_exception_only(type(error), error))})
        return
    # A list of 2**31 items should fail at once, and not after filling the memory.
    hard = resource.getrlimit(resource.RLIMIT_DATA)[1]
    resource.setrlimit(resource.RLIMIT_DATA, (min(2 << 30, hard) if hard > 0 else 2 << 30, hard))
    sys.stdout.flush()
    reply({"api": outline})
    try:
        for line in os.fdopen(3):
            budget, *request = json.loads(line)
            if mode == "program":
                message = run_program(code, request, meter, budget == "quick")
            else:
                trace = Trace(path) if budget == "trace" else None
                sys.setprofile(trace)
                message = {**functions.run(request, budget == "quick"), "inner": trace and trace.calls}
                sys.setprofile(None)
                finish_output()
            reply({**message, **meter.take()})
    except MemoryError:
        raise  # a result too large to send is a crash, which costs only its input
    except Exception as error:
        reply({"bug": f"{type(error).__name__}: {error}"})


if __name__ == "__main__":
    main()
