"""Turns values in the protocol's form into Python's.

One form can stand for several things: a list may be wanted as a tuple, and a map as a record.
The parameter's type chooses among them.
"""

from __future__ import annotations

import collections
import collections.abc as abc
import datetime
import enum
import re
from typing import Any

import vouch_exact
import vouch_streams
from vouch_classes import is_instance, is_record, name_of
from vouch_encode import Encoder, Wire
from vouch_errors import Mismatch
from vouch_hints import ANY, Type, class_type
from vouch_interfaces import only_method, required_methods
from vouch_signatures import fields_of, method_type
from vouch_state import InputState
from vouch_stubs import UntypedStub, stub_class

# The scalars that a type makes straight from their text.
SIMPLE_TYPES: dict[str, type] = {"int": int, "float": float, "string": str}
SEQUENCE_TYPES: dict[str, type] = {"list": list, "tuple": tuple, "set": set}
CONCRETE_SEQUENCES = (list, tuple, set, frozenset, collections.deque)

TEXTUAL = ("uuid", "path", "url", "regex")
SEQUENCES = ("list", "tuple", "set", "iterator", "async iterator")

# The kinds of type that can take each kind of value other than its own, the best first.
# It chooses among the parts of a union, and says what an exact value can be converted from and to.
CONVERSIONS: dict[str, tuple[str, ...]] = {
    "int": ("literal", "float", "decimal", "enum"),
    "float": ("literal", "decimal"),
    "decimal": ("float", "int", "string"),
    "string": ("literal", "reader", "stream", "enum", "bytes", *TEXTUAL, "address", "zone", "clock", "date", "decimal"),
    "bytes": ("reader", "stream"),
    "date": ("string",),
    "list": SEQUENCES,
    "tuple": (*SEQUENCES, "object"),
    "set": SEQUENCES,
    "map": ("object", "list"),
    "object": ("map",),
    "callback": ("function",),
    "writer": ("stream", "reader"),
    **dict.fromkeys(TEXTUAL, ("string",)),
}


class Decoder:
    def __init__(self, state: InputState, classes: dict[str, type]) -> None:
        """Classes holds those that an object or an enum can name."""
        self.state = state
        self.host = state.host
        self.classes = classes
        self.encoder = Encoder(0)  # of the arguments of callbacks

    def decode(self, wire: Wire, wanted: Type) -> Any:
        kind = wire[0]
        simple = SIMPLE_TYPES.get(kind)
        if simple and wanted.kind in (kind, "any"):
            return simple(wire[1])
        if kind in ("null", "absent"):
            return None
        if kind == "result":
            return self.decode_result(int(wire[1]), wanted)

        if kind == "writer" and (interface := interface_in(wanted)) and only_method(interface) == "write":
            return self.decode_stream(wire, ANY)
        if kind == "callback" and (interface := interface_in(wanted)):
            return self.decode_stub({str(only_method(interface)): wire}, interface)
        if kind == "object" and not wire[1] and (callbacks := callbacks_in(wire)):
            if interface := self.interface_for(callbacks, wanted):
                return self.decode_stub(callbacks, interface)
            if any(option.kind == "any" for option in wanted.options()):
                return UntypedStub({key: self.decode(item, ANY) for key, item in callbacks.items()}, self.state)
        if wanted.kind == "union":
            wanted = self.option_for(wire, wanted)
        if kind in ("enum", "object"):
            wanted = self.named_type(wire[1], wanted)
        if wanted.kind == "enum":
            return self.decode_member(wire, wanted.origin)
        if wanted.kind == "object":
            return self.decode_record(wire, wanted.origin)
        if kind == "enum":
            return self.decode_foreign_member(wire, wanted)
        if kind == "callback" or wanted.kind == "function":
            return self.decode_callback(wire, wanted)
        if kind == "writer" or wanted.kind in ("reader", "writer", "stream"):
            return self.decode_stream(wire, wanted)
        if kind in vouch_exact.MAKERS or wanted.kind in vouch_exact.MAKERS:
            return decode_exact(wire, wanted)
        if kind in SEQUENCE_TYPES:
            return self.decode_sequence(wire, wanted)
        if kind in ("map", "object"):
            return self.decode_entries(wire, wanted)
        return decode_scalar(wire, wanted)

    def decode_result(self, index: int, wanted: Type) -> Any:
        if index not in self.state.results:
            raise Mismatch(f"the call {index} has no result")
        result = self.state.results[index]
        if not any(can_hold(option, result) for option in wanted.options()):
            raise Mismatch(f"a {name_of(type(result))} is not what the parameter takes")
        return result

    def option_for(self, wire: Wire, union: Type) -> Type:
        """Returns the part of a union that suits a value best. With none, the value is made as if it had no type."""
        options = union.options()
        if len(options) == 1:
            return options[0]
        for kind in (wire[0], *CONVERSIONS.get(wire[0], ())):
            suitable = [option for option in options if option.kind == kind]
            if not suitable:
                continue
            if kind == "object":
                return self.record_for(wire, suitable)
            if kind == "date":
                # A datetime holds more than a day does.
                is_day = len(wire[1]) == vouch_exact.DATE_LENGTH
                return min(suitable, key=lambda option: (option.origin is datetime.date) != is_day)
            is_ambiguous = len(suitable) > 1 and kind in ("enum", "map", *SEQUENCES)
            return ANY if is_ambiguous else suitable[0]
        return ANY

    def record_for(self, wire: Wire, options: list[Type]) -> Type:
        """Returns the one of several classes that a value names, or else the one that has its fields."""
        if wire[0] == "object":
            options = [option for option in options if name_of(option.origin) == wire[1]] or options
        if len(options) > 1 and wire[0] != "tuple":
            keys = [key[1] for key in items_of(wire)[::2]]
            options = [
                option for option in options if is_record(option.origin) and self.has_fields(option.origin, keys)
            ]
        if len(options) != 1:
            raise Mismatch("it is not clear which of the parameter's classes is meant")
        return options[0]

    def has_fields(self, record: type, keys: list[str]) -> bool:
        return all(self.host.match("field", key, name_of(record), list(fields_of(record))) for key in keys)

    def named_type(self, name: str, wanted: Type) -> Type:
        """Returns the class that a value names, if the parameter has none or takes it as a subclass."""
        named = self.classes.get(name)
        if named is None or (wanted.kind in ("object", "enum") and wanted.origin not in named.__mro__):
            return wanted
        return class_type(named)

    def decode_member(self, wire: Wire, kind: type[enum.Enum]) -> Any:
        """Finds a member of an enum by its name, or else by its value."""
        names = [member.name for member in kind]
        name = None
        if wire[0] == "enum":
            name = self.host.match("member", wire[2], kind.__name__, names, enum=wire[1])
            wire = wire[3]
        elif wire[0] == "string":
            name = self.host.match("member", wire[1], kind.__name__, names)
        return kind[name] if name else kind(self.decode(wire, ANY))

    def decode_foreign_member(self, wire: Wire, wanted: Type) -> Any:
        """Converts a member of an enum that this side does not have."""
        _, _, name, value = wire
        if wanted.kind == "string" and value[0] != "string":
            return name.lower()
        return self.decode(value, wanted)

    def decode_record(self, wire: Wire, record: type) -> Any:
        """Makes an object by passing its fields to its constructor."""
        if not is_record(record):
            raise Mismatch(f"a {name_of(record)} is made only by a call")
        fields = fields_of(record)
        parts = items_of(wire)
        given: dict[str, Wire] = {}
        if wire[0] in ("map", "object"):
            for key, item in zip(parts[::2], parts[1::2]):
                name = self.host.match("field", key[1], name_of(record), list(fields))
                if name is None or name in given:
                    raise Mismatch(f"a {name_of(record)} has no field for {key[1]}")
                given[name] = item
        elif wire[0] in ("tuple", "list") and len(parts) == len(fields):
            given = dict(zip(fields, parts))
        else:
            raise Mismatch(f"a {wire[0]} is no {name_of(record)}")
        present = {name: item for name, item in given.items() if item[0] != "absent"}
        return record(**{name: self.decode(item, fields[name].type) for name, item in present.items()})

    def decode_sequence(self, wire: Wire, wanted: Type) -> Any:
        parts = items_of(wire)
        if wanted.kind == "tuple" and len(wanted.items) == len(parts):
            items = [self.decode(part, item) for part, item in zip(parts, wanted.items)]
        else:
            item_type = wanted.item(0)
            items = [self.decode(part, item_type) for part in parts]
        if wanted.origin in CONCRETE_SEQUENCES:
            return wanted.origin(items)
        if wanted.kind == "iterator":
            return (item for item in items)
        if wanted.kind == "async iterator":
            return yield_each(items)
        return set(items) if wanted.kind == "set" else SEQUENCE_TYPES[wire[0]](items)

    def decode_entries(self, wire: Wire, wanted: Type) -> Any:
        parts = items_of(wire)
        entries = zip(parts[::2], parts[1::2])
        if wanted.kind in SEQUENCES and wanted.item(0).kind == "tuple" and len(wanted.item(0).items) == 2:
            return self.decode_sequence(["list", *[["tuple", *entry] for entry in entries]], wanted)
        key_type = wanted.item(0) if wanted.kind == "map" else ANY
        item_type = wanted.item(1) if wanted.kind == "map" else ANY
        decoded = {self.decode(key, key_type): self.decode(item, item_type) for key, item in entries}
        return wanted.origin(decoded) if wanted.origin in (collections.OrderedDict, collections.Counter) else decoded

    def decode_stream(self, wire: Wire, wanted: Type) -> Any:
        kind = wire[0]
        if kind == "writer" and wanted.kind in ("any", "writer", *CONVERSIONS[kind]):
            writer = vouch_streams.WRITERS[None if wanted.kind == "any" else wanted.origin]()
            self.state.writers.append(writer)
            return writer
        if kind not in ("string", "bytes") or wanted.kind == "writer":
            raise unfit(wire, wanted)
        content = decode_scalar(wire, Type("bytes", bytes) if wanted.origin is bytes else ANY)
        if wanted.origin is str and kind == "bytes":
            content = content.decode()
        return vouch_streams.new_reader(content, self.state.refuse)

    def decode_callback(self, wire: Wire, wanted: Type) -> Any:
        if wire[0] != "callback" or wanted.kind not in ("function", "any"):
            raise unfit(wire, wanted)
        state = self.state
        state.has_callbacks = True
        epoch = state.epoch
        returns = wanted.returns or ANY

        def callback(*args: Any, **keywords: Any) -> Any:
            result = state.call_back(wire[1], epoch, [self.encoder.encode(arg) for arg in (*args, *keywords.values())])
            try:
                return self.decode_answer(result, returns)
            except Exception as error:
                state.refuse(f"the result of a callback does not fit: {error}")

        async def async_callback(*args: Any, **keywords: Any) -> Any:
            return callback(*args, **keywords)

        return async_callback if wanted.is_async else callback

    def interface_for(self, callbacks: dict[str, Wire], wanted: Type) -> type | None:
        """Returns the one of a parameter's interfaces that has the most of a stub's methods."""
        interfaces: list[type] = [
            o.origin for o in wanted.options() if o.kind == "object" and required_methods(o.origin)
        ]
        return max(interfaces, key=lambda interface: len(self.by_method(callbacks, interface)), default=None)

    def by_method(self, callbacks: dict[str, Wire], interface: type) -> dict[str, Wire]:
        """Leaves out those for which the interface has no method, since the code has no reason to call them."""
        methods = required_methods(interface)
        matched = {self.host.match("field", key, name_of(interface), methods): wire for key, wire in callbacks.items()}
        return {name: wire for name, wire in matched.items() if name}

    def decode_stub(self, callbacks: dict[str, Wire], interface: type) -> Any:
        wires = self.by_method(callbacks, interface)
        methods = {name: self.decode_callback(wire, method_type(interface, name)) for name, wire in wires.items()}
        return stub_class(interface)(methods, self.state)

    def decode_answer(self, wire: Wire, wanted: Type) -> Any:
        """Converts the result of a callback."""
        if wanted.kind == "null":
            return None
        value = self.decode(wire, wanted)
        if wanted.kind in (*SIMPLE_TYPES, "bool") and not can_hold(wanted, value):
            raise unfit(wire, wanted)
        return value


def unfit(wire: Wire, wanted: Type) -> Mismatch:
    return Mismatch(f"a {wire[0]} is no {wanted.kind}")


def interface_in(wanted: Type) -> type | None:
    """Returns the interface with one method that a callback is to implement, unless it can be a plain function."""
    options = wanted.options()
    if any(option.kind == "function" for option in options):
        return None
    interfaces: list[type] = [o.origin for o in options if o.kind == "object" and only_method(o.origin)]
    return interfaces[0] if len(interfaces) == 1 else None


def callbacks_in(wire: Wire) -> dict[str, Wire]:
    """Returns the fields of an object by their keys, if it is a stub."""
    parts = items_of(wire)
    if any(item[0] != "callback" for item in parts[1::2]):
        return {}
    return {key[1]: item for key, item in zip(parts[::2], parts[1::2])}


def can_hold(wanted: Type, result: Any) -> bool:
    if wanted.kind == "function":
        return callable(result)
    if wanted.kind in ("any", "reader", "writer", "stream") or not isinstance(wanted.origin, type):
        return True
    return is_instance(result, wanted.origin) or (wanted.kind == "float" and isinstance(result, int))


def items_of(wire: Wire) -> list[Wire]:
    """Returns the values inside a collection or an object, without its kind, names and marks."""
    return [part for part in wire if not isinstance(part, str)]


async def yield_each(items: list[Any]) -> abc.AsyncIterator[Any]:
    for item in items:
        yield item


def decode_exact(wire: Wire, wanted: Type) -> Any:
    """Converts from or to a value such as a decimal or a path."""
    kind = wire[0]
    if wanted.kind == "any":
        return vouch_exact.MAKERS[kind](wire[1], None)
    if wanted.kind != kind and wanted.kind not in CONVERSIONS.get(kind, ()):
        raise unfit(wire, wanted)
    if wanted.kind == "string":
        return wire[1]
    if wanted.kind in ("int", "float"):
        return vouch_exact.make_number(wire[1], SIMPLE_TYPES[wanted.kind])
    value = vouch_exact.MAKERS[wanted.kind](wire[1], wanted.origin)
    if wanted.kind == "regex" and wanted.item(0).kind == "bytes":
        return re.compile(value.pattern.encode("ascii"), value.flags & ~re.UNICODE)
    return value


def decode_scalar(wire: Wire, wanted: Type) -> Any:
    kind = wire[0]
    text = wire[1] if len(wire) > 1 else kind
    if kind == "string" and wanted.kind == "bytes":
        return wanted.origin(text.encode())
    if kind in SIMPLE_TYPES:
        return SIMPLE_TYPES[kind](text)
    if kind == "char":
        return chr(int(text)) if wanted.kind == "string" else int(text)
    if kind == "bool":
        return text == "true"
    if kind == "bytes":
        return bytearray.fromhex(text) if wanted.origin is bytearray else bytes.fromhex(text)
    raise Mismatch(f"a {text} cannot be made")
