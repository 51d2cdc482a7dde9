"""Answers the host's requests for a side that is a set of functions, or a program."""

from __future__ import annotations

import binascii
import os
from typing import NoReturn

import vouch_modules
import vouch_world
from vouch_caches import Caches
from vouch_clock import clock
from vouch_exports import Side
from vouch_functions import Functions
from vouch_host import Host, Json, Streams, to_json
from vouch_http import outbox
from vouch_loader import Loader
from vouch_meter import CountingMeter, Meter
from vouch_probes import NO_MUTANT
from vouch_program import Program, exit_at_once


class Runner:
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
            self.side = Program(paths[0], tree_of(paths[0]), self.meter, loader, host, streams, self.world)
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
        self.host.end_turn(to_json({"api": api}))
        outbox.open(self.host)
        for request in self.host.requests():
            self.side.configure(request)
            self.observe_all(request["inputs"], request["limits"]["output"])

    def observe_all(self, inputs: list[Json], max_output: int) -> None:
        for given in inputs:
            if "world" in given:
                vouch_world.check_keys(given["world"], vouch_world.KEYS)
            if (mutant := given.get("mutant", NO_MUTANT)) != self.meter.mutant:
                self.meter.switch_mutant(mutant)
                self.caches.clear()
            fields = self.side.run(given)
            if clock.needs_reset or self.world.is_changed:
                self.world.restore()
            printed = self.streams.take_output(max_output)
            if printed or self.side.writers:
                fields += f',"effects":{to_json(self.take_effects(printed, max_output))}'
            send = self.host.end_turn if given is inputs[-1] else self.host.send_text
            send(f'{{"observation":{{{fields}}}}}')

    def take_effects(self, printed: str, max_output: int) -> list[Json]:
        effects = [{"kind": "stdout", "data": printed}] if printed else []
        for writer in self.side.writers:
            data = binascii.b2a_base64(writer.contents()[: max_output + 1], newline=False)
            effects.append({"kind": "written", "data": data.decode()})
        self.side.writers.clear()
        return effects
