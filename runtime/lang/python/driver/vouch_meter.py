"""Holds calls to their budgets, switches mutants, and gathers what the probes have collected into a signal.

A step is an entry or a branch that is taken. Instrumented code appends each to a list, and at the start of each
function and iteration it compares the length of that list with a limit. Only past the limit does it call the meter,
which counts and empties the list, and stops the call if its steps are used up.

Unlike a clock, a count of steps gives the same answer every time. A timer of processor time stops what takes long
inside one step. It ticks all the while, so that a call costs no system call to set it.
"""

from __future__ import annotations

import builtins
import collections
import contextlib
import itertools
import signal
import sys
import types
from collections.abc import Iterator
from time import process_time  # the real one, which vouch_clock replaces only later

import vouch_probes as probes
import vouch_uses
from vouch_clock import MILLISECOND, clock
from vouch_errors import OverBudget
from vouch_host import Host, Json, to_json

BUILTINS = vars(builtins)

TICK_SECONDS = 0.01
# The list of steps is counted whenever it is this long, which bounds its memory.
MAX_PATH = 4096
# Code that is stopped gets this many more steps, once, in which to run its finally blocks.
CLEANUP_STEPS = 200
UNLIMITED = sys.maxsize

flatten = itertools.chain.from_iterable


class Meter:
    """The meter of a side that is not measured, which does nothing."""

    # Whether the last call has passed its budget. It may have caught the exception that was to stop it.
    is_over_budget = False
    mutant = probes.NO_MUTANT

    def configure(self, request: Json) -> None:
        """Takes the limits and the detail for the inputs that follow."""

    def switch_mutant(self, site: int) -> None:
        """Switches one mutant on, or none."""

    def start_call(self) -> None:
        """Starts a new budget."""

    def end_call(self) -> None:
        """Lifts the budget."""

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Runs code that belongs to no input."""
        yield

    def take_signal(self) -> str:
        """Returns, as JSON, what the code has done since the last signal."""
        return "{}"


class CountingMeter(Meter):
    """The meter of a side that is instrumented."""

    def __init__(self) -> None:
        self.max_steps = UNLIMITED
        self.max_seconds = 0.0

        # The steps of this input that have been moved out of probes.path, by site and in all.
        self.counts: collections.Counter[int] = collections.Counter()
        self.counted = 0

        self.is_in_call = False
        self.last_step = UNLIMITED
        self.first_tick: float | None = None  # the processor time at which the timer first saw this call

        probes.install()
        BUILTINS[probes.CHECK_BUDGET] = self.check_budget
        BUILTINS[probes.PATH_LIMIT] = MAX_PATH
        BUILTINS[probes.MUTANT] = self.mutant
        signal.signal(signal.SIGPROF, self.on_tick)

    def configure(self, request: Json) -> None:
        limits = request["limits"]
        self.max_steps = limits["steps"] or UNLIMITED
        self.max_seconds = limits["milliseconds"] / 1000
        wants_operands = request.get("detail") == "operands"
        probes.want_operands(limits["operands"] if wants_operands else 0, limits["keys"])
        interval = TICK_SECONDS if self.max_seconds else 0
        signal.setitimer(signal.ITIMER_PROF, interval, interval)

    def switch_mutant(self, site: int) -> None:
        self.mutant = site
        BUILTINS[probes.MUTANT] = site

    def start_call(self) -> None:
        self.last_step = self.counted + len(probes.path) + self.max_steps
        self.first_tick = None
        self.is_over_budget = False
        self.is_in_call = True
        BUILTINS[probes.PATH_LIMIT] = MAX_PATH if self.max_steps > MAX_PATH else self.max_steps

    def end_call(self) -> None:
        self.is_in_call = False

    def count_path(self) -> None:
        taken = probes.path[:]
        del probes.path[: len(taken)]  # another thread may have added more
        self.counts.update(taken)
        self.counted += len(taken)

    def check_budget(self) -> bool:
        """Raises if the call has no steps left. It returns True so that it can be part of a condition."""
        self.count_path()
        left = self.last_step - self.counted if self.is_in_call else MAX_PATH
        if left < 0:
            self.stop()
        BUILTINS[probes.PATH_LIMIT] = min(left, MAX_PATH)
        return True

    def stop(self) -> None:
        grace = -1 if self.is_over_budget else CLEANUP_STEPS
        self.is_over_budget = True
        self.last_step = self.counted + len(probes.path) + grace
        BUILTINS[probes.PATH_LIMIT] = grace
        raise OverBudget

    def on_tick(self, _signal: int, frame: types.FrameType | None) -> None:
        if not self.is_in_call:
            return
        now = process_time()
        if self.first_tick is None or is_importing(frame):
            self.first_tick = now
        elif now - self.first_tick > self.max_seconds and not is_awaiting_host(frame):
            self.stop()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Runs code that belongs to no input, as that of a module which is loading. It has no budget and no mutant."""
        self.count_path()
        saved = (self.is_in_call, self.counts, self.counted, probes.distances, probes.operands, probes.has_overflowed)
        mutant = self.mutant
        self.is_in_call = False
        self.counts = collections.Counter()
        probes.distances = {}
        probes.operands = {}
        self.switch_mutant(probes.NO_MUTANT)
        try:
            yield
        finally:
            probes.path.clear()
            self.switch_mutant(mutant)
            self.first_tick = None
            BUILTINS[probes.PATH_LIMIT] = 0  # the next check works out what is left
            self.is_in_call, self.counts, self.counted, probes.distances, probes.operands, probes.has_overflowed = saved

    def take_signal(self) -> str:
        # A list of finite numbers prints as JSON, in far less time than the json module takes to start.
        self.count_path()
        text = f'{{"steps":{self.counted},"branches":{[*flatten(self.counts.items())]}'
        self.counts.clear()
        self.counted = 0
        if probes.distances:
            text += f',"distances":{[*flatten(probes.distances.items())]}'
            probes.distances = {}
        if probes.operands:
            text += f',"operands":{take_operands()}'
        if probes.has_overflowed:
            text += ',"overflow":true'
            probes.has_overflowed = False
        if vouch_uses.found:
            text += f',"uses":{to_json(vouch_uses.take())}'
        if clock.slept:
            text += f',"slept":{clock.slept / MILLISECOND}'
        return text + "}"


def take_operands() -> str:
    kept = probes.operands
    probes.operands = {}
    return to_json([(site, *values) for site in list(kept) for values in dict.fromkeys(kept[site].values())])


def is_importing(frame: types.FrameType | None) -> bool:
    """An import is not timed: it is slow only once, and one that is cut short would be tried again by each input."""
    while frame:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return True
        frame = frame.f_back
    return False


def is_awaiting_host(frame: types.FrameType | None) -> bool:
    """If a call were stopped before it had read the host's answer, that would be taken for the next request."""
    while frame:
        if frame.f_code is Host.exchange.__code__:
            return True
        frame = frame.f_back
    return False
