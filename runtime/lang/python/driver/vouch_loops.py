"""Puts asyncio's event loops on the driver's clock. A loop that has only a timer to wait for skips to that."""

from __future__ import annotations

import _thread
import weakref
from typing import Any

from vouch_clock import MICROSECOND, SECOND, clock
from vouch_patches import after_import

# How many real seconds a loop waits before it skips, if it has given work to a thread, and if there merely are other
# threads or open connections. Otherwise a timeout would strike before their work could end.
WORK_PATIENCE = 2.0
IDLE_PATIENCE = 0.005

# The futures of the work that loops have given to threads.
delegated: weakref.WeakSet[Any] = weakref.WeakSet()


def install() -> None:
    after_import("asyncio.selector_events", patch_loops)


def patch_loops(module: Any) -> None:
    loop_class = module.BaseSelectorEventLoop
    plain_initialize = loop_class.__init__
    plain_run_in_executor = loop_class.run_in_executor

    def initialize(loop: Any, *args: Any, **keywords: Any) -> None:
        plain_initialize(loop, *args, **keywords)
        loop._clock_resolution = MICROSECOND / SECOND  # a timer that is this near is due
        loop._selector = SkippingSelector(loop._selector, weakref.proxy(loop))

    def run_in_executor(loop: Any, *args: Any, **keywords: Any) -> Any:
        future = plain_run_in_executor(loop, *args, **keywords)
        delegated.add(future)
        return future

    def time(_loop: Any) -> float:
        return clock.uptime() / SECOND

    loop_class.__init__ = initialize
    loop_class.run_in_executor = run_in_executor
    # With no frame of asyncio's in between, the code's own call of loop.time() is a reading.
    loop_class.time = time


class SkippingSelector:
    """Wraps the selector in which a loop waits."""

    def __init__(self, selector: Any, loop: Any) -> None:
        self.selector = selector
        self.loop = loop

    def __getattr__(self, name: str) -> Any:
        return getattr(self.selector, name)

    def select(self, timeout: float | None = None) -> Any:
        if not timeout:
            return self.selector.select(timeout)
        events = self.selector.select(self.patience())
        if not events:
            clock.sleep(round(timeout * SECOND / MICROSECOND) * MICROSECOND)
        return events

    def patience(self) -> float:
        is_joining_threads = self.loop._executor_shutdown_called and _thread._count()
        if is_joining_threads or any(future.get_loop() == self.loop and not future.done() for future in delegated):
            return WORK_PATIENCE
        has_connections = len(self.selector.get_map()) > 1  # one is the loop's own
        return IDLE_PATIENCE if has_connections or _thread._count() else 0
