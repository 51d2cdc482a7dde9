"""Turns Python values into the drivers' form, and back."""

from __future__ import annotations

import collections.abc as abc
import datetime
import enum
import inspect
import itertools
import types
import typing
from typing import Any

Wire = typing.List[Any]

DRAIN = 200  # items taken from an iterator
MAX_DEPTH = 40


class Unfit(Exception):
    """A value that a parameter cannot hold."""


def fold(name: str) -> str:
    return name.replace("_", "").lower()


def encode(value: Any, drain: bool = False, path: tuple[int, ...] = ()) -> Wire:
    """Iterators are used up only if drain is set."""
    if value is None:
        return ["null"]
    if isinstance(value, enum.Enum):
        return ["enum", type(value).__name__, str(value.name), encode(value.value)]
    if isinstance(value, bool):
        return ["bool", "true" if value else "false"]
    if isinstance(value, int):
        return ["int", str(value)]
    if isinstance(value, float) or type(value).__name__ in ("Decimal", "Fraction"):
        return ["float", repr(float(value))]
    if isinstance(value, str):
        return ["string", str(value)]
    if isinstance(value, (bytes, bytearray, memoryview)):
        return ["bytes", bytes(value).hex()]
    if isinstance(value, datetime.date):
        return ["date", value.isoformat()]
    name = type(value).__name__
    if id(value) in path or len(path) > MAX_DEPTH:
        return ["opaque", name]

    def each(items: typing.Iterable[Any]) -> list[Wire]:
        return [encode(item, drain, (*path, id(value))) for item in items]

    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return ["object", name, "", *each(itertools.chain(*value._asdict().items()))]
    if isinstance(value, tuple):
        return ["tuple", *each(value)]
    if isinstance(value, abc.Mapping):
        return ["map", *each(itertools.chain(*value.items()))]
    if isinstance(value, (set, frozenset)):
        return ["set", *sorted(each(value), key=repr)]
    if isinstance(value, range) or (drain and isinstance(value, abc.Iterator)):
        return ["list", *each(itertools.islice(value, DRAIN))]
    if isinstance(value, (abc.Sequence, abc.MappingView)):
        return ["list", *each(typing.cast("list[Any]", value))]
    slots = [slot for kind in type(value).__mro__ for slot in getattr(kind, "__slots__", ())]
    fields = {**{slot: getattr(value, slot) for slot in slots if hasattr(value, slot)}, **getattr(value, "__dict__", {})}
    if callable(value) or isinstance(value, (abc.Iterator, types.ModuleType)) or not fields:
        return ["opaque", name]
    text = str(value) if "__str__" in vars(type(value)) else ""
    return ["object", name, text, *each(itertools.chain(*fields.items()))]


def function_of(target: Any) -> Any:
    """Returns the function that calling target runs."""
    return inspect.getattr_static(target, "__init__") if isinstance(target, type) else inspect.unwrap(target)


def hints_of(target: Any) -> dict[str, Any]:
    """A class has those of its fields and of its constructor."""
    hints: dict[str, Any] = {}
    for annotated in (target, function_of(target)):
        try:
            hints.update(typing.get_type_hints(annotated))
        except Exception:  # a name that exists only for a type checker
            hints.update(getattr(annotated, "__annotations__", {}))
    hints.pop("return", None)
    return hints


def options_of(hint: Any) -> tuple[Any, ...]:
    """Returns the parts of a union, or the hint alone."""
    if typing.get_origin(hint) in (typing.Union, getattr(types, "UnionType", typing.Union)):
        return typing.get_args(hint)
    return (hint,)


def is_record(hint: Any) -> bool:
    standard = ("builtins", "typing", "collections", "collections.abc", "datetime", "decimal", "fractions", "inspect")
    return isinstance(hint, type) and hint.__module__ not in standard and not issubclass(hint, enum.Enum)


def decode(wire: Wire, hint: Any, scope: dict[str, Any]) -> Any:
    """The hint chooses among the things that a value could stand for, and scope holds the classes."""
    kind = wire[0]
    options = [option for option in options_of(hint) if option is not type(None)]
    hint = options[0] if len(options) == 1 else None
    origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in ("null", "absent"):
        return None
    if kind in ("enum", "object") and not (isinstance(hint, type) and (is_record(hint) or issubclass(hint, enum.Enum))):
        origin = hint = scope.get(wire[1], hint)
    if isinstance(hint, type) and issubclass(hint, enum.Enum):
        return decode_enum(wire, hint, scope)
    if kind == "enum":
        return wire[2].lower() if hint is str and wire[3][0] != "string" else decode(wire[3], hint, scope)
    if kind in ("list", "tuple", "set"):
        positional = origin is tuple and len(parts) == len(wire) - 1 and ... not in parts
        items = [decode(item, parts[i if positional else 0] if parts else None, scope) for i, item in enumerate(wire[1:])]
        if origin in (list, tuple, set, frozenset):
            return origin(items)
        return iter(items) if origin is abc.Iterator else {"list": list, "tuple": tuple, "set": set}[kind](items)
    if kind in ("map", "object"):
        entries = wire[1:] if kind == "map" else wire[3:]
        pairs = list(zip(entries[::2], entries[1::2]))
        if is_record(hint):
            return decode_record(hint, {key[1]: item for key, item in pairs}, scope)
        key_hint, item_hint = parts if len(parts) == 2 else (None, None)
        return {decode(key, key_hint, scope): decode(item, item_hint, scope) for key, item in pairs}
    return decode_scalar(kind, wire[1], hint)


def decode_scalar(kind: str, text: str, hint: Any) -> Any:
    if kind == "date" or (kind == "string" and hint in (datetime.date, datetime.datetime)):
        moment = datetime.datetime.fromisoformat(text.replace("Z", "+00:00"))
        return moment.date() if hint is datetime.date or (hint is None and len(text) == 10) else moment
    if kind in ("int", "float") and getattr(hint, "__name__", "") in ("Decimal", "Fraction"):
        return hint(text)
    if kind == "char" and hint is str:
        return chr(int(text))
    if kind in ("int", "char"):
        return int(text)
    if kind == "float":
        return float(text)
    if kind == "bool":
        return text == "true"
    if kind == "string":
        return text.encode() if hint is bytes else text
    if kind == "bytes":
        return bytearray.fromhex(text) if hint is bytearray else bytes.fromhex(text)
    raise Unfit(f"a {text} cannot be made")


def decode_enum(wire: Wire, kind: type[enum.Enum], scope: dict[str, Any]) -> enum.Enum:
    name = fold(wire[2] if wire[0] == "enum" else str(wire[1]))
    for member in kind:
        if name in (fold(member.name), fold(kind.__name__ + member.name)):
            return member
    return kind(decode(wire[3] if wire[0] == "enum" else wire, None, scope))


def decode_record(kind: Any, given: dict[str, Wire], scope: dict[str, Any]) -> Any:
    hints = hints_of(kind)
    names = list(hints if issubclass(kind, dict) else inspect.signature(kind).parameters)
    spelled = {fold(name): name for name in names}
    if all(fold(key) in spelled for key in given):
        return kind(**{spelled[fold(key)]: decode(item, hints.get(spelled[fold(key)]), scope) for key, item in given.items()})
    # Recorded state, which the constructor has worked out from something else.
    instance = kind.__new__(kind)
    for key, item in given.items():
        object.__setattr__(instance, key, decode(item, hints.get(key), scope))
    return instance
