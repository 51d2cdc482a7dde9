"""Turns Python values into the protocol's form."""

from __future__ import annotations

import collections.abc as abc
import datetime
import enum
import itertools
import types
import typing
from typing import Any

from vouch_hints import EXACT_NUMBERS

Wire = typing.List[Any]

# How many items are taken from a range or an iterator, which may have no end.
MAX_DRAWN = 200


class Encoder:
    """Encodes values without changing them, so an iterator is opaque."""

    # The types that are encoded by taking their first items.
    drawn: tuple[type, ...] = (range,)

    def __init__(self, max_depth: int) -> None:
        self.max_depth = max_depth

    def encode(self, value: Any, parents: tuple[int, ...] = ()) -> Wire:
        """Parents holds the ids of the values that this one is inside."""
        kind = type(value)
        if kind is str:
            return ["string", value]
        if kind is int:
            return ["int", str(value)]
        if value is None:
            return ["null"]
        if isinstance(value, enum.Enum):
            return ["enum", type(value).__name__, str(value.name), self.encode(value.value)]
        if isinstance(value, bool):
            return ["bool", "true" if value else "false"]
        if isinstance(value, int):
            return ["int", str(value)]
        if isinstance(value, str):
            return ["string", str(value)]
        if isinstance(value, float) or type(value).__name__ in EXACT_NUMBERS:
            return ["float", repr(float(value))]
        if isinstance(value, (bytes, bytearray, memoryview)):
            return ["bytes", bytes(value).hex()]
        if isinstance(value, datetime.date):
            return ["date", value.isoformat()]
        if id(value) in parents or len(parents) > self.max_depth:
            return ["opaque", type(value).__name__]

        head, parts = self.take_apart(value)
        parents = (*parents, id(value))
        items = [self.encode(part, parents) for part in parts]
        if head == ["set"]:
            items.sort(key=repr)
        return head + items

    def take_apart(self, value: Any) -> tuple[Wire, abc.Iterable[Any]]:
        """Returns the start of a collection's or an object's form, and the values that follow that."""
        if isinstance(value, tuple) and hasattr(value, "_asdict"):
            return ["object", type(value).__name__, ""], flatten(value._asdict())
        if isinstance(value, tuple):
            return ["tuple"], value
        if isinstance(value, abc.Mapping):
            return ["map"], flatten(value)
        if isinstance(value, (set, frozenset)):
            return ["set"], value
        if isinstance(value, self.drawn):
            return ["list"], itertools.islice(typing.cast(Any, value), MAX_DRAWN)
        if isinstance(value, (abc.Sequence, abc.MappingView)):
            return ["list"], typing.cast(Any, value)
        return take_object_apart(value)


class ResultEncoder(Encoder):
    """Encodes what a call has returned. Nothing else will use that, so an iterator is read."""

    drawn = (range, abc.Iterator)


def flatten(mapping: abc.Mapping[Any, Any]) -> abc.Iterable[Any]:
    """Returns each key followed by its item."""
    return itertools.chain(*mapping.items())


def take_object_apart(value: Any) -> tuple[Wire, abc.Iterable[Any]]:
    kind = type(value)
    slots = [slot for base in kind.__mro__ for slot in getattr(base, "__slots__", ())]
    fields = {slot: getattr(value, slot) for slot in slots if hasattr(value, slot)}
    fields.update(getattr(value, "__dict__", {}))
    if not fields or callable(value) or isinstance(value, (abc.Iterator, types.ModuleType)):
        return ["opaque", kind.__name__], ()
    text = str(value) if "__str__" in vars(kind) else ""
    return ["object", kind.__name__, text], flatten(fields)


# For the values that no request asks for, and so sets no limit on: defaults, and the arguments of recorded calls.
encode_example = Encoder(max_depth=40).encode
