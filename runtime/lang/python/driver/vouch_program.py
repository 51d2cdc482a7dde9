"""Runs a file as a program. Each input gets a fork of the driver, which costs far less than a new interpreter."""

from __future__ import annotations

import ast
import contextlib
import gc
import importlib
import io
import json
import os
import sys
import types
from typing import NoReturn

import vouch_uses
from vouch_errors import OverBudget, outcome_of
from vouch_host import Host, Json, Streams, to_json, write_all
from vouch_http import outbox
from vouch_loader import Loader
from vouch_meter import Meter
from vouch_modules import is_in_package, make_side_importable
from vouch_streams import Writer
from vouch_world import World

# As in a shell, a process that a signal has killed has this status plus the signal's number.
SIGNAL_STATUS = 128
STATUS_MASK = 0xFF

BUFFERED_FILES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)

# These take longer to import than most programs take to run, and do nothing while they load that an input could change.
# Once a program has imported one, the driver does, so that later forks have it.
SHAREABLE_MODULES = """
    argparse base64 calendar configparser csv dataclasses datetime decimal difflib enum fnmatch fractions getopt gettext
    glob hashlib heapq ipaddress json locale pathlib re shlex shutil statistics string textwrap tomllib urllib.parse
"""
STANDARD_LIBRARY = os.path.dirname(os.__file__)

exit_at_once = os._exit


class Program:
    """A file that has been compiled so that it can be run."""

    def __init__(
        self,
        path: str,
        tree: ast.Module,
        meter: Meter,
        loader: Loader | None,
        host: Host,
        streams: Streams,
        world: World,
    ) -> None:
        self.path = path
        self.meter = meter
        self.loader = loader
        self.host = host
        self.streams = streams
        self.world = world
        self.request: Json = {}
        self.writers: list[Writer] = []  # it is passed none
        self.code = compile(tree, path, "exec", dont_inherit=True)
        sys.path[0] = os.path.dirname(path)
        # A file in a package can import that, as it can with `python -m`.
        self.package = make_side_importable(path).rpartition(".")[0] if is_in_package(path) else None

    def api(self) -> Json:
        return {"callables": []}

    def configure(self, request: Json) -> None:
        self.request = request

    def run(self, given: Json) -> str:
        """Returns the fields of one input's observation, other than its effects, as JSON without the braces."""
        world = given.get("world", {})
        self.streams.set_input(world.get("stdin", ""))
        read_end, write_end = os.pipe()
        child = os.fork()
        if child == 0:
            vouch_uses.found.clear()  # the fork is the driver's
            outbox.open(self.host)
            self.world.enter(world)
            self.run_in_child(world.get("argv", []), write_end)
        os.close(write_end)
        with os.fdopen(read_end, "rb") as pipe:
            report = pipe.read()
        # There is no report after a signal.
        outcome, signal, loaded, imported = json.loads(report) if report else ({}, "{}", [], [])
        status = wait_for(child)
        if self.loader:
            for path in loaded:
                self.loader.prepare(path)  # so that the next fork finds it ready
        for name in imported:
            importlib.import_module(name)
        return f'"outcomes":[{to_json(outcome)}],"status":{status},"signal":{signal}'

    def run_in_child(self, argv: list[str], report_descriptor: int) -> NoReturn:
        module = types.ModuleType("__main__")
        module.__file__ = self.path
        module.__package__ = self.package
        sys.modules["__main__"] = module
        sys.argv = [self.path, *argv]
        outcome: Json = {}
        process = os.getpid()

        def report_and_exit(status: int) -> NoReturn:
            self.meter.end_call()
            if os.getpid() == process:  # and not a fork that the program has made
                self.host.lock.acquire()  # an answer that a thread left unread would be taken for the next request
                loaded = list(self.loader.files) if self.loader else []
                ending = outcome_of(OverBudget()) if self.meter.is_over_budget else outcome
                report = [ending, self.meter.take_signal(), loaded, shareable_modules()]
                write_all(report_descriptor, to_json(report).encode())
            exit_at_once(status)

        os._exit = report_and_exit
        status = 0
        self.meter.configure(self.request)  # a fork inherits no timer
        try:
            try:
                self.meter.start_call()
                exec(self.code, vars(module))
            except SystemExit as error:
                status = status_of(error)
            except BaseException as error:
                status = 1
                outcome = outcome_of(error)
            shut_down()
            if self.world.may_have_written():
                flush_files()
        finally:
            report_and_exit(1 if self.meter.is_over_budget else status & STATUS_MASK)


def shareable_modules() -> list[str]:
    """A project may have a module of its own by the same name."""
    files = {name: getattr(sys.modules.get(name), "__file__", None) or "" for name in SHAREABLE_MODULES.split()}
    return [name for name, file in files.items() if file.startswith(STANDARD_LIBRARY)]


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


def flush_files() -> None:
    """Writes out the files that the program has left open, as the interpreter would."""
    for item in gc.get_objects():
        if issubclass(type(item), BUFFERED_FILES):
            with contextlib.suppress(OSError, ValueError):  # it is closed
                item.flush()


def wait_for(child: int) -> int:
    _, status = os.waitpid(child, 0)
    if os.WIFEXITED(status):
        return os.WEXITSTATUS(status)
    return SIGNAL_STATUS + os.WTERMSIG(status)
