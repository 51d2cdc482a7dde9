"""Makes the calls of an input."""

from __future__ import annotations

import inspect
import sys
import types
from typing import Any

import vouch_api
from vouch_decode import SIMPLE_TYPES, Decoder
from vouch_encode import Encoder, ResultEncoder, Wire
from vouch_errors import Mismatch, OverBudget, outcome_of
from vouch_hints import hints_of
from vouch_host import Host, Json, quote, to_json
from vouch_meter import Meter
from vouch_trace import CallTrace


class Functions:
    """A file that has been loaded so that its functions can be called."""

    def __init__(self, path: str, module: types.ModuleType, meter: Meter, host: Host) -> None:
        self.path = path
        self.meter = meter
        self.decoder = Decoder(host, vars(module))
        self.callables = vouch_api.callables_of(module)
        self.hints: dict[int, dict[str, Any]] = {}  # by the callable's id
        self.positional_counts = [positional_count(callee) for callee in self.callables]

        # These belong to the request that is running.
        self.limits: Json = {}
        self.wants_trace = False
        self.encode_argument = Encoder(0).encode
        self.encode_value = ResultEncoder(0).encode
        # The objects that the running input has made, by the index of the call that made each.
        self.objects: dict[int, Any] = {}

    def entries(self) -> list[Json]:
        return [found.entry for found in self.callables]

    def configure(self, request: Json) -> None:
        self.limits = request["limits"]
        self.wants_trace = request.get("detail") == "trace"
        self.encode_argument = Encoder(self.limits["depth"]).encode
        self.encode_value = ResultEncoder(self.limits["depth"]).encode
        self.meter.configure(request)

    def run(self, given: Json) -> str:
        """Returns the fields of one input's observation, other than its effects, as JSON without the braces."""
        if not self.wants_trace:
            return f'"outcomes":[{self.call_all(given["calls"])}],"signal":{self.meter.take_signal()}'
        trace = CallTrace(self.path, self.limits)
        sys.setprofile(trace)
        try:
            outcomes = self.call_all(given["calls"])
        finally:
            sys.setprofile(None)
        return f'"outcomes":[{outcomes}],"signal":{self.meter.take_signal()},"trace":{to_json(trace.calls)}'

    def call_all(self, calls: list[Json]) -> str:
        outcomes: list[str] = []
        meter = self.meter
        for call in calls:
            callee = self.callables[call["id"]]
            try:
                meter.start_call()
                try:
                    outcome = self.call(len(outcomes), call, callee)
                finally:
                    meter.end_call()
                if meter.is_over_budget:
                    raise OverBudget
                outcomes.append(outcome)
            except BaseException as error:
                meter.end_call()  # the timer may have struck in the finally block
                outcomes.append(to_json(outcome_of(OverBudget() if meter.is_over_budget else error)))
                if callee.role == "constructor":
                    break
        if self.objects:
            self.objects = {}
        return ",".join(outcomes)

    def call(self, index: int, call: Json, callee: vouch_api.Callable) -> str:
        """Returns the outcome of a call, as JSON."""
        target = callee.target
        if callee.role in ("method", "field"):
            receiver = self.objects[call["receiver"]] if "receiver" in call else target()
            if not inspect.isfunction(getattr(target, callee.name, None)):
                return to_json({"value": self.encode_value(getattr(receiver, callee.name))})
            target = getattr(receiver, callee.name)
        elif callee.is_static:
            target = getattr(target, callee.name)

        values, are_simple = self.decode_arguments(call, target)
        # Numbers and strings cannot change.
        before = None if are_simple else [self.encode_argument(value) for value in values]
        if are_simple and len(values) == self.positional_counts[call["id"]]:
            result = target(*values)
        else:
            args, keywords = arrange(callee.entry["params"], call, values)
            result = target(*args, **keywords)
        if type(result) is types.CoroutineType:
            import asyncio  # slow to import, and seldom needed

            result = asyncio.run(result)
        if callee.role == "constructor":
            self.objects[index] = result

        value = self.result_json(result, callee)
        if before is not None and (after := [self.encode_argument(value) for value in values]) != before:
            changed = [["absent"] if old == new else new for old, new in zip(before, after)]
            return f'{{"value":{value},"args":{to_json(changed)}}}'
        return f'{{"value":{value}}}'

    def decode_arguments(self, call: Json, target: Any) -> tuple[list[Any], bool]:
        """Also reports whether all are numbers and strings."""
        hints = self.hints.get(call["id"])
        if hints is None:
            hints = self.hints[call["id"]] = hints_of(target)
        values = []
        are_simple = True
        try:
            for name, wire in zip(call["names"], call["args"]):
                simple = SIMPLE_TYPES.get(wire[0])
                if simple and hints.get(name, simple) is simple:
                    values.append(simple(wire[1]))
                else:
                    values.append(self.decoder.decode(wire, hints.get(name)))
                    are_simple = False
        except Exception as error:
            raise Mismatch(str(error)) from error
        return values, are_simple

    def result_json(self, result: Any, callee: vouch_api.Callable) -> str:
        """The commonest results are spelled here, in less time than the json module takes to start."""
        kind = type(result)
        if kind is str:
            return f'["string",{quote(result)}]'
        if kind is int:
            return f'["int","{result}"]'
        if kind is bool:
            return '["bool","true"]' if result else '["bool","false"]'
        return to_json(self.encode_result(result, callee))

    def encode_result(self, result: Any, callee: vouch_api.Callable) -> Wire:
        """An object that the input has made is judged by its later calls, so as a result it is null."""
        for made in self.objects.values():
            if result is made and callee.name != "__iter__":
                return ["null"]
        return self.encode_value(result)


def positional_count(callee: vouch_api.Callable) -> int | None:
    """Returns the number of a callable's parameters, if each takes one argument by position."""
    parameters = callee.entry.get("params", [])
    if any(parameter["keyword"] or parameter.get("variadic") for parameter in parameters):
        return None
    return len(parameters)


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
