"""The driver's clock, which takes the place of the machine's in the modules time and datetime."""

from __future__ import annotations

import _thread
import datetime
import gc
import operator
import os
import sys
import time
from typing import Any, Callable

import vouch_uses
from vouch_callers import is_by_code, standard_caller
from vouch_patches import replace

MICROSECOND = 1000
MILLISECOND = 1000 * MICROSECOND
SECOND = 1000 * MILLISECOND

# The time of an input that names none, which is 2024-03-14T15:09:26.535Z.
DEFAULT_NOW = 1_710_428_966_535 * MILLISECOND
# After so many readings in one input, each moves the clock on, so that a wait for it ends.
STILL_READINGS = 1000
# What an interval clock shows as an input begins. Code may take 0 for "long ago", and a float of
# the time since 1970 is too coarse for a short interval.
UPTIME = 100_000 * SECOND

# These parts of the standard library wait for the system, and need an interval clock that moves meanwhile.
REAL_WAITERS = {"concurrent", "multiprocessing", "queue", "selectors", "socket", "subprocess", "threading"}
# This one needs a time that is never the same twice.
REAL_READERS = {"uuid"}
REAL_SLEEPERS = {"multiprocessing", "subprocess"}
# A sleep lets any other thread run for up to so many seconds, since that may be what it waits for.
THREAD_TURN = 0.001

real_sleep = time.sleep


class Clock:
    """Its times are in nanoseconds."""

    def __init__(self) -> None:
        self.default_start = int(os.environ["VOUCH_NOW"]) * MILLISECOND
        # A service sleeps in real time, and its interval clocks run on from one input to the next.
        self.is_of_service = False
        self.reset()

    def reset(self) -> None:
        self.start = self.default_start
        self.elapsed = 0
        self.slept = 0
        self.readings = 0
        self.needs_reset = False

    def set(self, milliseconds: int) -> None:
        self.start = milliseconds * MILLISECOND
        self.needs_reset = True

    def move_to(self, milliseconds: int | None) -> None:
        """Begins an input of a service."""
        self.start = DEFAULT_NOW if milliseconds is None else milliseconds * MILLISECOND
        self.elapsed = 0
        self.readings = 0

    def read(self) -> int:
        """Returns the time since the input began."""
        if is_by_code("clock"):
            vouch_uses.add("clock")
            self.needs_reset = True
            self.readings += 1
            if self.readings > STILL_READINGS:
                self.elapsed += MILLISECOND
        return self.elapsed

    def now(self) -> int:
        return self.start + self.read()

    def uptime(self) -> int:
        since_start = self.start - self.default_start if self.is_of_service else 0
        return UPTIME + since_start + self.read()

    def sleep(self, duration: int) -> None:
        self.elapsed += duration
        self.slept += duration
        self.needs_reset = True


clock = Clock()


def install() -> None:
    replace_reader("time", clock.now, needs_real_time)
    for name in ("monotonic", "perf_counter", "process_time", "thread_time"):
        replace_reader(name, clock.uptime, needs_real_interval)
    replace_reader("clock_gettime", read_numbered_clock, needs_real_time)
    for name in ("gmtime", "localtime", "ctime"):
        replace_default(name, 0, lambda: clock.now() // SECOND)
    replace_default("asctime", 0, time.localtime)
    replace_default("strftime", 1, time.localtime)
    replace(time, "sleep", sleep)
    add_class_methods(datetime.date, today)
    add_class_methods(datetime.datetime, now, utcnow)


def needs_real_time() -> bool:
    return standard_caller() in REAL_READERS


def needs_real_interval() -> bool:
    caller = standard_caller()
    if caller in REAL_WAITERS:
        return True
    return clock.is_of_service and (caller == "asyncio" or not is_by_code("clock"))


def replace_reader(name: str, read: Callable[..., int], is_exempt: Callable[[], bool]) -> None:
    """Replaces a function of time that gives seconds, and its twin that gives nanoseconds, for all but some callers."""
    real_seconds = getattr(time, name)
    real_nanoseconds = getattr(time, name + "_ns")

    def seconds(*args: Any) -> Any:
        return real_seconds(*args) if is_exempt() else read(*args) / SECOND

    def nanoseconds(*args: Any) -> Any:
        return real_nanoseconds(*args) if is_exempt() else read(*args)

    replace(time, name, seconds)
    replace(time, name + "_ns", nanoseconds)


def read_numbered_clock(number: int) -> int:
    return clock.now() if number == time.CLOCK_REALTIME else clock.uptime()


def replace_default(name: str, position: int, default: Callable[[], Any]) -> None:
    """Replaces a function of time that takes the present if its last argument is left out."""
    original = getattr(time, name)
    takes_none = name not in ("asctime", "strftime")

    def with_default(*args: Any) -> Any:
        if len(args) == position or (takes_none and args == (None,)):
            return original(*args[:position], default())
        return original(*args)

    replace(time, name, with_default)


def sleep(seconds: Any, /) -> None:
    if not isinstance(seconds, float):
        seconds = operator.index(seconds)
    is_valid = seconds >= 0
    if not is_valid or clock.is_of_service or standard_caller() in REAL_SLEEPERS or is_in_background():
        real_sleep(seconds)
        return
    clock.sleep(round(seconds * SECOND))
    if _thread._count():
        real_sleep(min(seconds, THREAD_TURN))


def is_in_background() -> bool:
    """A daemon thread may sleep in an endless loop, which would race the clock on during every later input."""
    threading = sys.modules.get("threading")
    return threading is not None and bool(_thread._count()) and threading.current_thread().daemon


def now(cls: Any, tz: datetime.tzinfo | None = None) -> Any:
    seconds, rest = divmod(clock.now(), SECOND)
    moment = datetime.datetime.fromtimestamp(seconds, tz)
    return cls(*moment.timetuple()[:6], rest // MICROSECOND, tz, **({"fold": 1} if moment.fold else {}))


def utcnow(cls: Any) -> Any:
    moment = now(datetime.datetime, datetime.timezone.utc)
    return cls(*moment.timetuple()[:6], moment.microsecond, None)


def today(cls: Any) -> Any:
    return cls.fromtimestamp(clock.now() / SECOND)


def add_class_methods(kind: type, *functions: Any) -> None:
    """Changes a built-in class in place, which setattr refuses. A subclass would break isinstance and type hints."""
    (attributes,) = gc.get_referents(vars(kind))
    # The old methods have to live for as long as the interpreter's cache points to them.
    replaced = [attributes[function.__name__] for function in functions]
    attributes.update({function.__name__: classmethod(function) for function in functions})
    clear_caches = getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache  # new in Python 3.13
    clear_caches()
    replaced.clear()
