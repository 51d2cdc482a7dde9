"""Turns Python values into the protocol's form.

The encoders differ in how much of the code they run. A plain Encoder only looks, so it can be used on a value that
the code will use again. A PropertyEncoder also reads properties, and a ResultEncoder drains iterators and streams
and calls getters. What a property or a getter works out goes to a simpler encoder, or there might be no end to it.
"""

from __future__ import annotations

import collections.abc as abc
import contextlib
import enum
import io
import itertools
import types
import typing
from typing import Any

import vouch_exact
import vouch_streams
from vouch_classes import is_project_class, name_of, own_attributes, properties_of, stored_fields

Wire = typing.List[Any]
# The ids of the values that one is inside.
Parents = typing.Tuple[int, ...]

# How many items are taken from a range or an iterator, which may have no end.
MAX_DRAWN = 200
# The depth of the values that no request asks for, and so sets no limit on, such as defaults.
EXAMPLE_DEPTH = 40


class Opaque:
    """The base of the driver's own objects, whose fields are none of the code's."""


class Getter(typing.NamedTuple):
    """A member whose result is reported as one more field of the objects of its class."""

    key: str
    applies_to: typing.Callable[[Any], bool]
    call: typing.Callable[[Any], Any]


class Encoder:
    """Encodes values without changing them, so an iterator is opaque."""

    def __init__(self, max_depth: int) -> None:
        self.max_depth = max_depth

    def encode(self, value: Any, parents: Parents = ()) -> Wire:
        kind = type(value)
        if kind is str:
            return ["string", value]
        if kind is int:
            return ["int", str(value)]
        if kind is float:
            return ["float", repr(value)]
        if value is None:
            return ["null"]
        if kind is not list and kind is not dict and (scalar := self.encode_scalar(value)):
            return scalar
        identity = id(value)
        if identity in parents or len(parents) > self.max_depth:
            return ["opaque", kind.__name__]
        return self.encode_compound(value, (*parents, identity))

    def encode_scalar(self, value: Any) -> Wire | None:
        if isinstance(value, enum.Enum):
            return ["enum", type(value).__name__, str(value.name), self.encode(value.value)]
        if isinstance(value, bool):
            return ["bool", "true" if value else "false"]
        if isinstance(value, int):
            return ["int", int.__repr__(value)]
        if isinstance(value, str):
            return ["string", str(value)]
        if isinstance(value, float):
            return ["float", repr(float(value))]
        if isinstance(value, (bytes, bytearray, memoryview)):
            return ["bytes", bytes(value).hex()]
        if isinstance(value, Opaque):  # it may pass for a collection, and to read that would call its callbacks
            return ["opaque", type(value).__name__]
        exact = vouch_exact.kind_of(value.__class__)
        return vouch_exact.encode(value, exact) if exact else None

    def encode_compound(self, value: Any, parents: Parents) -> Wire:
        head, parts = take_apart(value)
        if not head:
            return self.encode_object(value, parents)
        items = [self.encode(part, parents) for part in parts]
        if head == "set":
            items.sort(key=repr)
        return [head, *items]

    def encode_object(self, value: Any, parents: Parents) -> Wire:
        kind = type(value)
        is_function = callable(value) and not is_project_class(value.__class__)
        if is_function or isinstance(value, (abc.Iterator, io.IOBase, types.ModuleType, type)):
            return ["opaque", kind.__name__]
        fields = self.encode_fields(value, parents)
        if not fields:
            return ["opaque", kind.__name__]
        wire: Wire = ["object", name_of(kind), text_of(value)]
        for key, item in fields.items():
            wire += [["string", str(key)], item]
        return wire

    def encode_fields(self, value: Any, parents: Parents) -> dict[str, Wire]:
        return {name: self.encode(item, parents) for name, item in stored_fields(value).items()}


class PropertyEncoder(Encoder):
    """Also gives an object's public properties as fields, each in place of a private field of its name."""

    def __init__(self, max_depth: int, getters: abc.Sequence[Getter] = (), is_derived: bool = False) -> None:
        """A derived value is one that a property or a getter has worked out."""
        super().__init__(max_depth)
        self.getters = getters
        self.is_derived = is_derived
        # An iterator in a private field is part of the object's state, which its getters still need.
        self.private: Encoder = self
        self.derived = Encoder(max_depth) if is_derived else type(self)(max_depth, is_derived=True)

    def encode_fields(self, value: Any, parents: Parents) -> dict[str, Wire]:
        stored = stored_fields(value)
        fields: dict[str, Wire] = {}
        for name, item in stored.items():
            encoder = self.private if str(name).startswith("_") else self
            fields[name] = encoder.encode(item, parents)
        for name in properties_of(value.__class__):
            behind = "_" + name
            if name in stored or (self.is_derived and behind not in stored):
                continue
            with contextlib.suppress(Exception):
                item = getattr(value, name)
                is_stored = behind in stored and item is stored[behind]
                fields[name] = fields[behind] if is_stored else self.derived.encode(item, parents)
                fields.pop(behind, None)
        for getter in self.getters:
            if getter.applies_to(value):
                fields[getter.key] = self.encode_getter(getter, value, parents)
        return fields

    def encode_getter(self, getter: Getter, value: Any, parents: Parents) -> Wire:
        try:
            return self.derived.encode(getter.call(value), parents)
        except Exception:
            return ["null"]


class ResultEncoder(PropertyEncoder):
    """Encodes what a call has returned. Nothing else will use that, so an iterator or a stream is read."""

    def __init__(self, max_depth: int, getters: abc.Sequence[Getter] = (), is_derived: bool = False) -> None:
        super().__init__(max_depth, getters, is_derived)
        self.private = PropertyEncoder(max_depth, getters, is_derived)

    def encode_compound(self, value: Any, parents: Parents) -> Wire:
        if type(value) is list or type(value) is dict:
            return super().encode_compound(value, parents)
        if isinstance(value, io.IOBase):
            content = vouch_streams.peek(value)
            content = vouch_streams.read(value) if content is None else content
            return ["opaque", type(value).__name__] if content is None else self.encode(content)
        if isinstance(value, abc.Iterator):
            return ["list", *[self.encode(item, parents) for item in itertools.islice(value, MAX_DRAWN)]]
        if isinstance(value, abc.AsyncIterator):
            return ["list", *[self.encode(item, parents) for item in awaited(drain(value))]]
        return super().encode_compound(value, parents)


def take_apart(value: Any) -> tuple[str, abc.Iterable[Any]]:
    """Returns the kind of a collection and the values in it. The kind is "" for anything else."""
    if type(value) is list:
        return "list", value
    if isinstance(value, tuple):
        return ("", ()) if hasattr(value, "_asdict") else ("tuple", value)
    if isinstance(value, abc.Mapping):
        return "map", itertools.chain(*value.items())
    if isinstance(value, (set, frozenset)):
        return "set", value
    if isinstance(value, range):
        return "list", value[:MAX_DRAWN]
    if isinstance(value, (abc.Sequence, abc.MappingView)):
        return "list", typing.cast(Any, value)
    return "", ()


def text_of(value: Any) -> str:
    """Returns the way in which an object prints itself, if it has one of its own."""
    if "__str__" in vars(type(value)) or "__str__" in own_attributes(value.__class__):
        with contextlib.suppress(Exception):
            return str(value)
    return ""


async def drain(iterator: abc.AsyncIterator[Any]) -> list[Any]:
    items = []
    async for item in iterator:
        items.append(item)
        if len(items) == MAX_DRAWN:
            break
    return items


def awaited(coroutine: abc.Coroutine[Any, Any, Any]) -> Any:
    import asyncio  # slow to import, and seldom needed

    return asyncio.run(coroutine)


def encode_default(value: Any) -> Wire:
    try:
        return Encoder(EXAMPLE_DEPTH).encode(value)
    except Exception:  # a collection of the project's that cannot be read
        return ["opaque", type(value).__name__]
