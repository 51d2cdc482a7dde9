"""Calls a Python file's functions, or runs it as a program, as docs/driver-protocol.md says.

    vouch_driver.py functions|program FILE measure|plain

The names of the driver's modules begin with vouch_, so that they cannot hide a module of the project.
"""

from __future__ import annotations

import os
import resource
import signal
import sys

import vouch_modules
from vouch_errors import load_error_of
from vouch_functions import Functions
from vouch_host import Host, Json, Streams, flush_stdout
from vouch_meter import Meter, TracingMeter, function_statements, statement_starts
from vouch_program import SIGNAL_STATUS, Program

# A list of 2**31 items should fail at once, and not after filling the memory.
MAX_DATA_BYTES = 2 << 30
# Python refuses to print an integer of more than 4,300 digits, unless it is told otherwise.
MAX_INTEGER_DIGITS = 100_000

CRASH_STATUS = SIGNAL_STATUS + signal.SIGABRT
WORLD_KEYS = {"stdin", "argv"}


class Driver:
    def __init__(self, host: Host, streams: Streams, mode: str, path: str, measure: str) -> None:
        """Loads the file, and raises whatever that does."""
        self.host = host
        self.streams = streams
        self.meter = Meter()
        self.lines: list[int] = []
        if measure == "measure":
            tree = vouch_modules.parse(path)
            starts = statement_starts(tree.body if mode == "program" else function_statements(tree))
            self.meter = TracingMeter(path, starts)
            self.lines = sorted(set(starts.values()))

        self.side: Program | Functions
        if mode == "program":
            self.side = Program(path, self.meter, streams)
        else:
            self.side = Functions(path, self.meter, host)

    def serve(self) -> None:
        flush_stdout()  # what was printed while loading belongs to no input
        self.host.send({"api": {"callables": self.side.entries(), "lines": self.lines}})
        for request in self.host.requests():
            for given in request["inputs"]:
                self.host.send({"observation": self.observe(given, request)})

    def observe(self, given: Json, request: Json) -> Json:
        for key in given.get("world", ()):
            if key not in WORLD_KEYS:
                raise ValueError(f"the world has the unknown key {key}")
        self.streams.clear_output()
        observation = self.side.run(given, request)
        observation["effects"] = self.streams.effects(request["limits"]["output"])
        observation["signal"] = self.meter.take_signal()
        return observation


def limit_memory() -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_DATA)
    soft = min(MAX_DATA_BYTES, hard) if hard > 0 else MAX_DATA_BYTES
    resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def main() -> None:
    mode, file, measure = sys.argv[1:]
    host = Host()
    streams = Streams()
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(MAX_INTEGER_DIGITS)
    try:
        driver = Driver(host, streams, mode, os.path.abspath(file), measure)
    except BaseException as error:
        host.send({"loadError": load_error_of(error)})
        return
    try:
        limit_memory()
        driver.serve()
    except MemoryError:
        # A result that is too large to send is a crash, which costs only its input.
        os.write(2, b"MemoryError\n")
        os._exit(CRASH_STATUS)
    except Exception as error:
        host.send({"bug": f"{type(error).__name__}: {error}"})


if __name__ == "__main__":
    main()
