"""Makes the calls of an input."""

from __future__ import annotations

import inspect
import sys
from typing import Any

import vouch_api
import vouch_modules
from vouch_decode import Decoder
from vouch_encode import Encoder, ResultEncoder, Wire
from vouch_errors import Mismatch, outcome_of
from vouch_hints import hints_of
from vouch_host import Host, Json
from vouch_meter import CallTrace, Meter


class Functions:
    """A file that has been loaded so that its functions can be called."""

    def __init__(self, path: str, meter: Meter, host: Host) -> None:
        module = vouch_modules.load_side(path)
        self.path = path
        self.meter = meter
        self.decoder = Decoder(host, vars(module))
        self.callables = vouch_api.callables_of(module)
        self.hints: dict[int, dict[str, Any]] = {}  # by the callable's id

        # These belong to the input that is running.
        self.limits: Json = {}
        self.objects: dict[int, Any] = {}  # by the index of the call that made each

    def entries(self) -> list[Json]:
        return [found.entry for found in self.callables]

    def run(self, given: Json, request: Json) -> Json:
        """Returns the observation of one input, without its effects and signal."""
        self.limits = request["limits"]
        self.objects = {}
        if request.get("detail") != "trace":
            return {"outcomes": self.call_all(given["calls"])}
        trace = CallTrace(self.path, self.limits)
        sys.setprofile(trace)
        try:
            return {"outcomes": self.call_all(given["calls"]), "trace": trace.calls}
        finally:
            sys.setprofile(None)

    def call_all(self, calls: list[Json]) -> list[Json]:
        outcomes = []
        for index, call in enumerate(calls):
            callee = self.callables[call["id"]]
            try:
                outcomes.append(self.call(index, call, callee))
            except BaseException as error:
                outcomes.append(outcome_of(error))
                if callee.role == "constructor":
                    break
        return outcomes

    def call(self, index: int, call: Json, callee: vouch_api.Callable) -> Json:
        target = callee.target
        if callee.role in ("method", "field"):
            receiver = self.objects[call["receiver"]] if "receiver" in call else target()
            if not inspect.isfunction(getattr(target, callee.name, None)):
                return self.read_attribute(receiver, callee.name)
            target = getattr(receiver, callee.name)
        elif callee.is_static:
            target = getattr(target, callee.name)

        values = self.decode_arguments(call, target)
        args, keywords = arrange(callee.entry["params"], call, values)

        def work() -> Wire:
            result = target(*args, **keywords)
            if inspect.iscoroutine(result):
                import asyncio  # slow to import, and seldom needed

                result = asyncio.run(result)
            if callee.role == "constructor":
                self.objects[index] = result
            return self.encode_result(result, callee)

        encode = Encoder(self.limits["depth"]).encode
        before = [encode(value) for value in values]
        outcome: Json = {"value": self.meter.run(work, self.limits)}
        after = [encode(value) for value in values]
        if after != before:
            outcome["args"] = [["absent"] if old == new else new for old, new in zip(before, after)]
        return outcome

    def read_attribute(self, receiver: Any, name: str) -> Json:
        """Returns the outcome of reading a field or a property."""
        encode = ResultEncoder(self.limits["depth"]).encode
        return {"value": self.meter.run(lambda: encode(getattr(receiver, name)), self.limits)}

    def decode_arguments(self, call: Json, target: Any) -> list[Any]:
        if call["id"] not in self.hints:
            self.hints[call["id"]] = hints_of(target)
        hints = self.hints[call["id"]]

        def work() -> list[Any]:
            return [self.decoder.decode(wire, hints.get(name)) for name, wire in zip(call["names"], call["args"])]

        try:
            # This is measured too, because making an argument runs its constructor.
            values: list[Any] = self.meter.run(work, self.limits)
        except Exception as error:
            raise Mismatch(str(error)) from error
        return values

    def encode_result(self, result: Any, callee: vouch_api.Callable) -> Wire:
        """An object that the input has made is judged by its later calls, so as a result it is null."""
        for made in self.objects.values():
            if result is made and callee.name != "__iter__":
                return ["null"]
        return ResultEncoder(self.limits["depth"]).encode(result)


def arrange(parameters: list[Json], call: Json, values: list[Any]) -> tuple[list[Any], dict[str, Any]]:
    """Divides the values of a call's arguments into the positional and the named."""
    args: list[Any] = []
    keywords: dict[str, Any] = {}
    has_gap = False  # after an argument that is left out, the rest need their names
    for i, value in enumerate(values):
        # The host may add arguments for a function that takes **keywords.
        parameter = parameters[i] if i < len(parameters) else {"keyword": True}
        if call["args"][i][0] == "absent":
            has_gap = True
        elif parameter.get("variadic"):
            args.extend(value)
        elif has_gap or parameter["keyword"]:
            keywords[call["names"][i]] = value
        else:
            args.append(value)
    return args, keywords
