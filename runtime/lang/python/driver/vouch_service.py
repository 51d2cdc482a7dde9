"""Runs a file as a service.

The program has the main thread, where servers expect to be. A thread of the driver's waits until the program listens,
and then passes it the host's requests one at a time. So all that any thread does meanwhile belongs to that request.
"""

from __future__ import annotations

import _thread
import binascii
import contextlib
import gc
import importlib.util
import os
import sys
import threading
import traceback
import types
from time import monotonic  # the real one, which vouch_clock replaces only later
from typing import Any, Callable, NoReturn

import vouch_modules
import vouch_servers
import vouch_world
from vouch_clock import clock, real_sleep
from vouch_errors import outcome_of
from vouch_host import Host, Json, Streams, to_json
from vouch_http import outbox
from vouch_listeners import Listeners
from vouch_loader import Loader
from vouch_meter import CountingMeter, Meter
from vouch_probes import NO_MUTANT
from vouch_program import STATUS_MASK, exit_at_once, flush_files, shut_down, status_of
from vouch_routes import routes_of

KEYS = vouch_world.KEYS | {"request"}

# The most seconds to wait for what a handler does after it has answered, for a port that the program may be about
# to open, and for a program that may be about to end.
HANDLER_PATIENCE = 0.1
PORT_PATIENCE = 0.25
ENDING_PATIENCE = 1.0
POLL_SECONDS = 0.0005
# A thread whose innermost function is one of these has nothing to do.
WAITING_FUNCTIONS = {"select", "accept", "sleep", "wait", "join", "_wait_for_tstate_lock", "_shutdown"}


class Service:
    def __init__(self, host: Host, streams: Streams, measure: str, path: str) -> None:
        """Compiles the file, and runs none of it."""
        self.path = path
        self.host = host
        self.streams = streams
        self.requests = host.requests()
        self.process = os.getpid()
        self.main_thread = _thread.get_ident()
        self.has_started = False
        self.wanted_port = os.environ.get("PORT")
        self.world = vouch_world.World(is_watched=measure != "plain", is_of_service=True)
        self.meter = Meter()
        if measure != "plain":
            self.meter = CountingMeter()
            # The top level counts as loading. No request runs it, so none could catch a mutant there.
            Loader(host, self.meter, {path}, is_program=False, has_mutants=measure == "mutate", saves=True).install()
        self.listeners = Listeners()
        self.listeners.install()
        self.servers = vouch_servers.Servers()
        self.servers.install()

        self.name = vouch_modules.make_side_importable(path)
        if "." in self.name:
            sys.path.append(os.path.dirname(path))  # it may be written to be run as a script
        spec: Any = importlib.util.spec_from_file_location(self.name, path)
        self.code = spec.loader.get_code(self.name)
        self.module = importlib.util.module_from_spec(spec)

    def serve(self) -> NoReturn:
        self.world.end_loading()
        self.host.end_turn(to_json({"api": {"callables": []}}))
        request = next(self.requests, None)
        if request is None:
            exit_at_once(0)
        world = self.begin_input(request)
        self.streams.set_input(world.get("stdin", ""))
        sys.argv = [self.path, *world.get("argv", [])]
        outbox.open(self.host)
        os._exit = self.signal_and_exit
        # The module threading does not know of this thread, so the program neither sees it nor waits for it.
        _thread.start_new_thread(self.run_client, ())
        self.run_program()

    def begin_input(self, request: Json) -> Json:
        """Returns the world of a request's one input."""
        (given,) = request["inputs"]
        world: Json = given.get("world", {})
        vouch_world.check_keys(world, KEYS)
        self.meter.configure(request)
        self.meter.switch_mutant(given.get("mutant", NO_MUTANT))
        clock.move_to(world.get("now"))
        return world

    def run_program(self) -> NoReturn:
        status = self.status_after(self.run_file)
        if status == 0 and not self.has_started and not self.listeners.by_port():
            status = self.status_after(self.serve_app)
        with contextlib.suppress(Exception):  # it has closed its standard output
            shut_down()
        flush_files()
        self.signal_and_exit(status & STATUS_MASK)

    def status_after(self, run: Callable[[], None]) -> int:
        try:
            run()
        except SystemExit as error:
            if isinstance(error.code, str):
                print(error.code, file=sys.stderr)
            return status_of(error)
        except BaseException as error:
            traceback.print_exc()
            with self.host.lock:
                self.host.send({"failure": outcome_of(error)["error"]})
            return 1
        return 0

    def run_file(self) -> None:
        """A file that never asks whether it is __main__ gets its own name, by which others may import its app."""
        package = self.name.rpartition(".")[0]
        if package:
            importlib.import_module(package)
        loaded = sys.modules.get(self.name)
        asks_for_main = "__main__" in self.code.co_consts
        if not asks_for_main and loaded and getattr(loaded, "__file__", None) == self.path:
            self.module = loaded  # its package has imported it
            return
        if asks_for_main or loaded:
            self.module.__name__ = "__main__"
        sys.modules[self.module.__name__] = self.module
        exec(self.code, vars(self.module))

    def serve_app(self) -> None:
        has_threads = any(not thread.daemon for thread in threading.enumerate() if thread.ident != self.main_thread)
        if has_threads and self.listeners.wait(PORT_PATIENCE):
            return
        app = vouch_servers.find_app(self.module) or vouch_servers.make_app(self.module)
        if app is not None:
            self.servers.app = app
            vouch_servers.serve(app)

    def signal_and_exit(self, status: int) -> NoReturn:
        """The host reports a process that ends as it does a program."""
        if os.getpid() == self.process:
            self.host.end_turn(f'{{"signal":{self.meter.take_signal()}}}')
        exit_at_once(status)

    def run_client(self) -> NoReturn:
        try:
            port = self.wait_for_port()
            self.report_start(port)
            for request in self.requests:
                self.pass_on(request, port)
        except Exception as error:
            self.host.send({"bug": f"{type(error).__name__}: {error}"})
        exit_at_once(0)

    def wait_for_port(self) -> int:
        while True:
            self.listeners.wait()
            self.let_program_settle(PORT_PATIENCE)
            self.wait_for_wanted_port()
            # There are none if it has only tried whether a port is free.
            if ports := list(self.listeners.by_port()):
                return next((port for port in ports if str(port) == self.wanted_port), ports[0])

    def wait_for_wanted_port(self) -> None:
        """A main thread that only starts another server's thread looks idle too, before it opens its own port."""
        deadline = monotonic() + ENDING_PATIENCE
        own_threads = {self.main_thread, threading.get_ident()}
        while monotonic() < deadline:
            is_open = any(str(port) == self.wanted_port for port in self.listeners.by_port())
            if is_open or all(thread.ident in own_threads for thread in threading.enumerate()):
                return
            real_sleep(POLL_SECONDS)

    def let_program_settle(self, seconds: float) -> None:
        """Waits until the main thread is idle. It has to be so twice, since a busy event loop also calls select."""
        deadline = monotonic() + seconds
        was_idle = False
        while monotonic() < deadline:
            is_idle = is_waiting(sys._current_frames().get(self.main_thread))
            if is_idle and was_idle:
                return
            was_idle = is_idle
            real_sleep(POLL_SECONDS)

    def report_start(self, port: int) -> None:
        self.has_started = True
        self.streams.discard_output()
        gc.freeze()  # the collector need not search the framework again and again
        routes = routes_of(self.servers.app or vouch_servers.find_app(self.module))
        self.report(f'"listener":{to_json({"port": port, "routes": routes})}')

    def pass_on(self, request: Json, port: int) -> None:
        sent = binascii.a2b_base64(self.begin_input(request)["request"])
        response = self.listeners.exchange(port, sent, request["limits"]["output"], self.servers.awaits_end_of_request)
        self.servers.wait_for_calls(HANDLER_PATIENCE)
        if not response:
            self.let_program_settle(ENDING_PATIENCE)  # if it is ending, then this request has ended it
        data = binascii.b2a_base64(response, newline=False).decode()
        self.report(f'"effects":[{{"kind":"response","data":"{data}"}}]')

    def report(self, fields: str) -> None:
        signal = self.meter.take_signal()
        self.meter.switch_mutant(NO_MUTANT)
        self.host.end_turn(f'{{"observation":{{"outcomes":[{{"void":true}}],{fields},"signal":{signal}}}}}')


def is_waiting(frame: types.FrameType | None) -> bool:
    return frame is not None and frame.f_code.co_name in WAITING_FUNCTIONS
