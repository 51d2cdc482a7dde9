"""Calls the functions of Python files, or runs one as a program, as docs/driver-protocol.md says.

    vouch_driver.py functions|program plain|measure|mutate FOLDER FILE...

FOLDER is empty unless the files are a package.

The names of the driver's modules begin with vouch_, so that they cannot hide a module of the project.
"""

from __future__ import annotations

import _locale as locale  # importing locale would hide a module of the project by that name
import binascii
import gc
import os
import resource
import signal
import sys
from typing import NoReturn

import vouch_modules
import vouch_world
from vouch_caches import Caches
from vouch_clock import clock
from vouch_errors import load_error_of
from vouch_exports import Side
from vouch_functions import Functions
from vouch_host import Host, Json, Streams, to_json
from vouch_loader import Loader
from vouch_meter import CountingMeter, Meter
from vouch_probes import NO_MUTANT
from vouch_program import SIGNAL_STATUS, Program, exit_at_once

# A list of 2**31 items should fail at once, and not after filling the memory.
MAX_DATA_BYTES = 2 << 30
# Python refuses to print an integer of more than 4,300 digits, unless it is told otherwise.
MAX_INTEGER_DIGITS = 100_000

CRASH_STATUS = SIGNAL_STATUS + signal.SIGABRT


class Driver:
    def __init__(self, host: Host, streams: Streams, mode: str, measure: str, folder: str, paths: list[str]) -> None:
        """Loads the files. If none loads, it raises what the first does."""
        self.host = host
        self.streams = streams
        self.meter = Meter()
        self.process = os.getpid()
        self.world = vouch_world.World(is_watched=measure != "plain")
        loader = None
        if measure != "plain":
            self.meter = CountingMeter()
            loader = Loader(host, self.meter, set(paths), is_program=mode == "program", has_mutants=measure == "mutate")
            loader.install()
        tree_of = loader.tree_of if loader else vouch_modules.parse

        self.side: Program | Functions
        if mode == "program":
            self.side = Program(paths[0], tree_of(paths[0]), self.meter, loader, streams, self.world)
        else:
            os._exit = self.signal_and_exit
            self.side = Functions(paths[0], Side(paths, folder, tree_of), self.meter, host, streams, self.world)
        self.caches = Caches(loader.files if loader and loader.has_mutants else ())

    def signal_and_exit(self, status: int) -> NoReturn:
        """Takes the place of os._exit, so that the branches of an input that calls it still arrive."""
        if os.getpid() == self.process:
            self.meter.end_call()
            self.host.send_text(f'{{"signal":{self.meter.take_signal()}}}')
        exit_at_once(status)

    def serve(self) -> None:
        api = self.side.api()
        api["uses"] = self.world.end_loading()
        # What was printed and measured while loading belongs to no input.
        self.streams.take_output(0)
        self.meter.take_signal()
        self.host.send({"api": api})
        for request in self.host.requests():
            self.side.configure(request)
            self.observe_all(request["inputs"], request["limits"]["output"])

    def observe_all(self, inputs: list[Json], max_output: int) -> None:
        for given in inputs:
            if "world" in given and (unknown := given["world"].keys() - vouch_world.KEYS):
                raise ValueError(f"the world has the unknown key {min(unknown)}")
            if (mutant := given.get("mutant", NO_MUTANT)) != self.meter.mutant:
                self.meter.switch_mutant(mutant)
                self.caches.clear()
            fields = self.side.run(given)
            if clock.needs_reset or self.world.is_changed:
                self.world.restore()
            printed = self.streams.take_output(max_output)
            if printed or self.side.writers:
                fields += f',"effects":{to_json(self.take_effects(printed, max_output))}'
            self.host.send_text(f'{{"observation":{{{fields}}}}}')

    def take_effects(self, printed: str, max_output: int) -> list[Json]:
        effects = [{"kind": "stdout", "data": printed}] if printed else []
        for writer in self.side.writers:
            data = binascii.b2a_base64(writer.contents()[: max_output + 1], newline=False)
            effects.append({"kind": "written", "data": data.decode()})
        self.side.writers.clear()
        return effects


def replace_missing_locale() -> None:
    """Keeps setlocale from failing on a locale that this machine lacks, which it would not where that is in use."""
    current = locale.setlocale(locale.LC_ALL)
    try:
        locale.setlocale(locale.LC_ALL, "")
    except Exception:  # _locale.Error, which the type stubs lack
        os.environ["LC_ALL"] = "C.UTF-8"
    locale.setlocale(locale.LC_ALL, current)


def limit_memory() -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_DATA)
    soft = min(MAX_DATA_BYTES, hard) if hard > 0 else MAX_DATA_BYTES
    resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def main() -> None:
    mode, measure, folder, *files = sys.argv[1:]
    host = Host()
    streams = Streams()
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(MAX_INTEGER_DIGITS)
    if "VOUCH_LOCALE" in os.environ:
        replace_missing_locale()
    try:
        driver = Driver(host, streams, mode, measure, folder, [vouch_modules.in_project(file) for file in files])
    except BaseException as error:
        host.send({"loadError": load_error_of(error)})
        return
    try:
        limit_memory()
        gc.freeze()  # the collector need not search the modules and their trees again and again
        driver.serve()
    except MemoryError:
        # A result that is too large to send is a crash, which costs only its input.
        os.write(2, b"MemoryError\n")
        exit_at_once(CRASH_STATUS)
    except Exception as error:
        host.send({"bug": f"{type(error).__name__}: {error}"})


if __name__ == "__main__":
    main()
