"""Runs a file as a program. Each input gets a fork of the driver, which costs far less than a new interpreter."""

from __future__ import annotations

import json
import os
import sys
import types
from typing import NoReturn

import vouch_modules
from vouch_errors import outcome_of
from vouch_host import Json, Streams
from vouch_meter import Meter

# As in a shell, a process that a signal has killed has this status plus the signal's number.
SIGNAL_STATUS = 128
STATUS_MASK = 0xFF


class Program:
    """A file that has been compiled so that it can be run."""

    def __init__(self, path: str, meter: Meter, streams: Streams) -> None:
        self.path = path
        self.meter = meter
        self.streams = streams
        self.code = compile(vouch_modules.parse(path), path, "exec")
        sys.path[0] = os.path.dirname(path)

    def entries(self) -> list[Json]:
        return []

    def run(self, given: Json, request: Json) -> Json:
        """Returns the observation of one input, without its effects and signal."""
        world = given.get("world", {})
        self.streams.set_input(world.get("stdin", ""))
        read_end, write_end = os.pipe()
        child = os.fork()
        if child == 0:
            self.run_in_child(world.get("argv", []), request["limits"], write_end)
        os.close(write_end)
        with os.fdopen(read_end, "rb") as pipe:
            report = pipe.read()
        outcome = {}
        if report:  # there is none after os._exit or a signal
            outcome, self.meter.pending, self.meter.steps = json.loads(report)
        return {"outcomes": [outcome], "status": wait_for(child)}

    def run_in_child(self, argv: list[str], limits: Json, report_descriptor: int) -> NoReturn:
        module = types.ModuleType("__main__")
        module.__file__ = self.path
        sys.modules["__main__"] = module
        sys.argv = [self.path, *argv]
        status = 0
        outcome = {}
        try:
            self.meter.run(lambda: exec(self.code, vars(module)), limits)
        except SystemExit as error:
            status = status_of(error)
        except BaseException as error:
            status = 1
            outcome = outcome_of(error)
        try:
            shut_down()
        finally:
            os.write(report_descriptor, json.dumps([outcome, self.meter.pending, self.meter.steps]).encode())
            os._exit(status & STATUS_MASK)


def status_of(error: SystemExit) -> int:
    if isinstance(error.code, int):
        return error.code
    return 0 if error.code is None else 1


def shut_down() -> None:
    """Does what the interpreter does as a program ends, and os._exit does not."""
    if "threading" in sys.modules:  # deep recursion is often given a thread
        sys.modules["threading"]._shutdown()
    if "atexit" in sys.modules:
        sys.modules["atexit"]._run_exitfuncs()
    sys.stdout.flush()


def wait_for(child: int) -> int:
    _, status = os.waitpid(child, 0)
    if os.WIFEXITED(status):
        return os.WEXITSTATUS(status)
    return SIGNAL_STATUS + os.WTERMSIG(status)
