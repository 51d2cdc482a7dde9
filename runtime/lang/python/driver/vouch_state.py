"""What the calls of one input share: the results that are kept, its writers, and its callbacks' link to the host."""

from __future__ import annotations

from typing import Any, NoReturn

from vouch_encode import Wire
from vouch_errors import CallbackError, Mismatch
from vouch_host import Host
from vouch_streams import Writer


class InputState:
    def __init__(self, host: Host) -> None:
        self.host = host
        self.results: dict[int, Any] = {}  # by the index of the call
        self.writers: list[Writer] = []
        # Why the running call cannot be judged, though the code may have caught the exception that said so.
        self.refusal = ""
        # It changes when an input with callbacks ends. The code may keep one, or call it from a thread that lingers.
        self.epoch = 0
        self.has_callbacks = False

    def refuse(self, reason: str) -> NoReturn:
        self.refusal = reason
        raise Mismatch(reason)

    def call_back(self, callback: str, epoch: int, args: list[Wire]) -> Wire:
        """Returns the host's result for a call of a callback, which is null if that is of an earlier input."""
        with self.host.lock:
            if epoch != self.epoch:
                return ["null"]
            answer = self.host.exchange({"callback": {"id": callback, "args": args}})
        if answer.get("fails"):
            raise CallbackError(answer.get("message", "the callback fails"))
        result: Wire = answer["value"]
        return result

    def end(self) -> None:
        self.results = {}
        if self.has_callbacks:
            with self.host.lock:
                self.epoch += 1
                self.has_callbacks = False
