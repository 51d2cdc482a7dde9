"""Makes the calls of an input."""

from __future__ import annotations

import enum
import functools
import sys
import types
from typing import Any

import vouch_api
from vouch_changes import SnapshotEncoder, is_changed
from vouch_classes import error_names, is_instance, is_project_class, is_record, listed_names, name_of
from vouch_decode import SIMPLE_TYPES, Decoder
from vouch_encode import Encoder, Getter, PropertyEncoder, ResultEncoder, Wire, awaited
from vouch_errors import Mismatch, OverBudget, message_of, outcome_of
from vouch_exact import DecimalContext
from vouch_exports import Side
from vouch_hints import ANY
from vouch_host import Host, Json, Streams, quote, to_json
from vouch_meter import Meter
from vouch_signatures import Parameter
from vouch_state import InputState
from vouch_trace import CallTrace
from vouch_world import World

# The receiver of a call that has none.
NOBODY = object()


class NoResult(Exception):
    """A call whose result was to be kept has returned None."""


class Functions:
    """Files that have been loaded so that their functions can be called."""

    def __init__(self, path: str, side: Side, meter: Meter, host: Host, streams: Streams, world: World) -> None:
        self.path = path
        self.side = side
        self.meter = meter
        self.streams = streams
        self.world = world
        self.callables = vouch_api.callables_of(side.exports())
        self.types = [{p.name: p.type for p in callee.parameters} for callee in self.callables]
        self.plain_kinds = [plain_kinds(callee) for callee in self.callables]
        self.positional_counts = [positional_count(callee.parameters) for callee in self.callables]
        self.state = InputState(host)
        self.writers = self.state.writers  # the driver reports and removes them after each input
        self.decoder = Decoder(self.state, classes_of(side))
        self.decimal_context = DecimalContext()
        # By the id of the constructor: the object that calls without a receiver share, or why there is none.
        self.shared: dict[int, Any] = {}
        # By the index of a kept call: what it has called.
        self.makers: dict[int, vouch_api.Callable] = {}

        # These belong to the request that is running.
        self.limits: Json = {}
        self.wants_trace = False
        self.encode_argument = Encoder(0).encode
        self.encode_changed = self.encode_argument
        self.encode_value = self.encode_argument
        self.encode_last_value = self.encode_argument

    def api(self) -> Json:
        callables = [callee.entry() for callee in self.callables]
        return {"callables": callables, "errors": error_names(), "unloaded": self.side.unloaded()}

    def configure(self, request: Json) -> None:
        self.limits = request["limits"]
        self.wants_trace = request.get("detail") == "trace"
        depth = self.limits["depth"]
        getters = [getter_for(self.callables[given["id"]], given["key"]) for given in request.get("getters") or ()]
        self.decoder.encoder = PropertyEncoder(depth)
        self.encode_argument = SnapshotEncoder(depth).encode
        self.encode_changed = self.decoder.encoder.encode
        self.encode_value = ResultEncoder(depth).encode
        self.encode_last_value = ResultEncoder(depth, getters).encode
        self.meter.configure(request)

    def run(self, given: Json) -> str:
        """Returns the fields of one input's observation, other than its effects, as JSON without the braces."""
        calls = given["calls"]
        if "decimal" in sys.modules:
            self.decimal_context.restore()
        for call in calls:
            if "constructor" in call and call["constructor"] not in self.shared:
                self.make_shared(call["constructor"])
        if "world" in given:
            self.world.enter(given["world"])
        if not self.wants_trace:
            return f'"outcomes":[{self.call_all(calls)}],"signal":{self.meter.take_signal()}'
        trace = CallTrace(self.path, self.limits)
        sys.setprofile(trace)
        try:
            outcomes = self.call_all(calls)
        finally:
            sys.setprofile(None)
        return f'"outcomes":[{outcomes}],"signal":{self.meter.take_signal()},"trace":{to_json(trace.calls)}'

    def make_shared(self, constructor: int) -> None:
        """Makes an object as if the code had while it loaded: what that measures and prints belongs to no input.

        What it uses of the world is reported with this input, since the API has been sent.
        """
        with self.meter.paused():
            try:
                self.shared[constructor] = self.callables[constructor].function()
            except (Exception, SystemExit) as error:
                self.shared[constructor] = Mismatch(f"its object cannot be made: {message_of(error)}")
        self.streams.take_output(0)
        self.world.restore()
        self.decimal_context = DecimalContext()

    def call_all(self, calls: list[Json]) -> str:
        outcomes: list[str] = []
        meter = self.meter
        state = self.state
        for call in calls:
            callee = self.callables[call["id"]]
            try:
                meter.start_call()
                try:
                    outcome = self.call(len(outcomes), call, callee, call is calls[-1])
                finally:
                    meter.end_call()
                if meter.is_over_budget or state.refusal:
                    raise OverBudget  # the code has caught what was to stop it
                outcomes.append(outcome)
            except BaseException as error:
                meter.end_call()  # the timer may have struck in the finally block
                outcomes.append(to_json(self.failure_of(error)))
                if callee.role == "constructor" or "keep" in call:
                    break
        if state.results or state.has_callbacks:
            state.end()
        return ",".join(outcomes)

    def failure_of(self, error: BaseException) -> Json:
        if self.state.refusal:
            error = Mismatch(self.state.refusal)
            self.state.refusal = ""
        elif self.meter.is_over_budget:
            error = OverBudget()
        elif isinstance(error, NoResult):
            return {"error": {"kind": "returned", "message": "it returns None"}}
        return outcome_of(error)

    def call(self, index: int, call: Json, callee: vouch_api.Callable, is_last: bool) -> str:
        """Returns the outcome of a call, as JSON."""
        target = callee.function
        values = simple_values(call["args"], self.plain_kinds[call["id"]]) if "keep" not in call else None
        if values is not None:
            # The commonest call has no receiver, and nothing to convert or that could change.
            result = target(*values)
            if type(result) is str:
                return f'{{"value":["string",{quote(result)}]}}'
            return f'{{"value":{self.result_json(finished(result), is_last)}}}'

        receiver = NOBODY
        if isinstance(callee, vouch_api.ReturnedCall):
            target = self.returned_function(call, callee)
        elif callee.owner and callee.role not in ("function", "constructor"):
            receiver = self.receiver_of(call, callee.owner)
            target = member_of(receiver, callee)

        values, are_simple = self.decode_arguments(call)
        if callee.is_unbound and type(values[0]) is not callee.owner:
            raise Mismatch(f"the receiver is no {callee.class_name()}")
        is_kept = "keep" in call or callee.role == "constructor"
        # Numbers and strings cannot change.
        before = None if are_simple or is_kept else [self.encode_argument(value) for value in values]
        if are_simple and len(values) == self.positional_counts[call["id"]]:
            result = target(*values)
        else:
            args, keywords = arrange(callee.parameters, call, values)
            result = target(*args, **keywords)
        result = finished(result)

        if is_kept:
            if result is None:
                raise NoResult
            self.state.results[index] = result
            self.makers[index] = callee
            return '{"void":true,"self":true}' if result is receiver else '{"void":true}'
        if callee.role == "setter":
            fields = '"void":true'
        elif result is receiver and callee.name != "__iter__":
            fields = f'"self":true,"value":{self.result_json(result if is_last else None, is_last)}'
        else:
            fields = f'"value":{self.result_json(result, is_last)}'
        if before is not None:
            fields += self.changes_json(before, values)
        return f"{{{fields}}}"

    def changes_json(self, before: list[Wire], values: list[Any]) -> str:
        """Returns the field of an outcome for the arguments that have changed, after a comma, if any has."""
        after = [self.encode_argument(value) for value in values]
        if after == before or not any(changes := list(map(is_changed, before, after))):
            return ""
        args = [self.encode_changed(value) if changed else ["absent"] for value, changed in zip(values, changes)]
        return f',"args":{to_json(args)}'

    def returned_function(self, call: Json, callee: vouch_api.ReturnedCall) -> Any:
        function = self.state.results.get(call.get("receiver", -1))
        if not callable(function) or self.makers[call["receiver"]] is not callee.maker:
            raise Mismatch(f"the receiver is no {callee.class_name()}")
        return function

    def receiver_of(self, call: Json, owner: type) -> Any:
        if "receiver" in call:
            receiver = self.state.results.get(call["receiver"], NOBODY)
        elif "constructor" in call:
            receiver = self.shared[call["constructor"]]
            if isinstance(receiver, Mismatch):
                raise Mismatch(str(receiver))
        else:
            try:
                return owner()
            except TypeError as error:
                raise Mismatch(f"it needs an object: {error}") from error
        if receiver is NOBODY or not is_instance(receiver, owner):
            raise Mismatch(f"the receiver is no {name_of(owner)}")
        return receiver

    def decode_arguments(self, call: Json) -> tuple[list[Any], bool]:
        """Also reports whether all are numbers and strings."""
        wanted_types = self.types[call["id"]]
        values = []
        are_simple = True
        try:
            for name, wire in zip(call["names"], call["args"]):
                simple = SIMPLE_TYPES.get(wire[0])
                wanted = wanted_types.get(name, ANY)
                if simple and wanted.kind in (wire[0], "any"):
                    values.append(simple(wire[1]))
                else:
                    values.append(self.decoder.decode(wire, wanted))
                    are_simple = False
        except Exception as error:
            raise Mismatch(str(error)) from error
        return values, are_simple

    def result_json(self, result: Any, is_last: bool) -> str:
        """The commonest results are spelled here, in less time than the json module takes to start."""
        kind = type(result)
        if kind is str:
            return f'["string",{quote(result)}]'
        if kind is int:
            return f'["int","{result}"]'
        if kind is bool:
            return '["bool","true"]' if result else '["bool","false"]'
        return to_json(self.encode_last_value(result) if is_last else self.encode_value(result))


def classes_of(side: Side) -> dict[str, type]:
    """Returns the classes that a value can name. Those of the first file come before any others of their names."""
    classes = {name: kind for kind, name in reversed(listed_names.items())}
    for module in reversed(side.modules.values()):
        for name, item in vars(module).items():
            if type(item) is not types.GenericAlias and isinstance(item, type) and is_nameable(item):
                classes[name] = item
    return classes


def is_nameable(kind: type) -> bool:
    return is_project_class(kind) or is_record(kind) or issubclass(kind, enum.Enum)


def member_of(receiver: Any, member: vouch_api.Callable) -> Any:
    """Returns the function that calls a method of an object, or reads or writes an attribute."""
    if member.role == "field" and not hasattr(receiver, member.name):
        raise Mismatch(f"its constructor has not set {member.name}")
    if member.role == "setter":
        return lambda *args, **keywords: setattr(receiver, member.name, *args, *keywords.values())
    if member.is_attribute:
        return functools.partial(getattr, receiver, member.name)
    return getattr(receiver, member.name)


def getter_for(member: vouch_api.Callable, key: str) -> Getter:
    owner = member.owner

    def applies_to(value: Any) -> bool:
        return owner is not None and is_instance(value, owner)

    def call(value: Any) -> Any:
        return finished(member_of(value, member)())

    return Getter(key, applies_to, call)


def finished(result: Any) -> Any:
    """Returns what a call gives its user, who awaits a coroutine."""
    if result is NotImplemented:
        raise Mismatch("the operator does not take such an operand")
    return awaited(result) if type(result) is types.CoroutineType else result


def plain_kinds(callee: vouch_api.Callable) -> list[str] | None:
    """Returns the kinds of the parameters of a function that takes each argument by position."""
    if callee.role != "function" or callee.is_unbound or positional_count(callee.parameters) is None:
        return None
    return [parameter.type.kind for parameter in callee.parameters]


def simple_values(args: list[Wire], kinds: list[str] | None) -> list[Any] | None:
    """Returns the arguments for parameters of some kinds, if each is a number or a string that fits as it is."""
    if kinds is None or len(args) != len(kinds):
        return None
    values: list[Any] = []
    for wire in args:
        simple = SIMPLE_TYPES.get(wire[0])
        kind = kinds[len(values)]
        if simple is None or (kind != "any" and kind != wire[0]):
            return None
        values.append(simple(wire[1]))
    return values


def positional_count(parameters: list[Parameter]) -> int | None:
    """Returns the number of parameters, if each takes one argument by position."""
    if any(parameter.is_keyword or parameter.is_variadic for parameter in parameters):
        return None
    return len(parameters)


def arrange(parameters: list[Parameter], call: Json, values: list[Any]) -> tuple[list[Any], dict[str, Any]]:
    """Divides the values of a call's arguments into the positional and the named."""
    args: list[Any] = []
    keywords: dict[str, Any] = {}
    has_gap = False  # after an argument that is left out, the rest need their names
    for i, value in enumerate(values):
        # The host may add arguments for a function that takes **keywords.
        is_added = i >= len(parameters)
        if call["args"][i][0] == "absent":
            has_gap = True
        elif not is_added and parameters[i].is_variadic:
            if has_gap and value:
                raise Mismatch("no argument can be left out before further ones by position")
            args.extend(value)
        elif has_gap or is_added or parameters[i].is_keyword:
            keywords[call["names"][i]] = value
        else:
            args.append(value)
    return args, keywords
