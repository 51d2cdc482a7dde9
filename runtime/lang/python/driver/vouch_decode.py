"""Turns values in the protocol's form into Python's.

One form can stand for several things: a list may be wanted as a tuple, and a map as an object.
The parameter's type hint chooses among them.
"""

from __future__ import annotations

import collections.abc as abc
import datetime
import inspect
import typing
from typing import Any

from vouch_encode import Wire
from vouch_errors import Mismatch
from vouch_hints import EXACT_NUMBERS, hints_of, is_enum, is_record, options_of
from vouch_host import Host

# The scalars that a type makes straight from their text.
SIMPLE_TYPES: dict[str, type] = {"int": int, "float": float, "string": str}
SEQUENCE_TYPES: dict[str, type] = {"list": list, "tuple": tuple, "set": set}

DATE_LENGTH = len("2024-02-29")


class Decoder:
    def __init__(self, host: Host, scope: dict[str, Any]) -> None:
        """Scope holds the module's names, among which an object's or an enum's class is looked for."""
        self.host = host
        self.scope = scope

    def decode(self, wire: Wire, hint: Any) -> Any:
        kind = wire[0]
        simple = SIMPLE_TYPES.get(kind)
        if simple and (hint is None or hint is simple):
            return simple(wire[1])
        if kind in ("null", "absent"):
            return None

        hint = without_none(hint)
        if kind in ("enum", "object") and not is_record(hint) and not is_enum(hint):
            hint = self.scope.get(wire[1], hint)
        if is_enum(hint):
            return self.decode_member(wire, hint)
        if kind == "enum":
            return self.decode_foreign_member(wire, hint)
        if kind in SEQUENCE_TYPES:
            return self.decode_sequence(wire, hint)
        if kind in ("map", "object"):
            return self.decode_entries(wire, hint)
        return decode_scalar(wire, hint)

    def decode_member(self, wire: Wire, enum: Any) -> Any:
        """Finds a member of an enum by its name, or else by its value."""
        names = [member.name for member in enum]
        name = None
        if wire[0] == "enum":
            name = self.host.match("member", wire[2], enum.__name__, names, enum=wire[1])
            wire = wire[3]
        elif wire[0] == "string":
            name = self.host.match("member", wire[1], enum.__name__, names)
        return enum[name] if name else enum(self.decode(wire, None))

    def decode_foreign_member(self, wire: Wire, hint: Any) -> Any:
        """Converts a member of an enum that this side does not have."""
        _, _, name, value = wire
        if hint is str and value[0] != "string":
            return name.lower()
        return self.decode(value, hint)

    def decode_sequence(self, wire: Wire, hint: Any) -> Any:
        parts = items_of(wire)
        origin = typing.get_origin(hint) or hint
        hints = typing.get_args(hint)
        has_hint_for_each = origin is tuple and len(hints) == len(parts) and ... not in hints
        if not has_hint_for_each:
            hints = (hints[0] if hints else None,) * len(parts)
        items = [self.decode(part, part_hint) for part, part_hint in zip(parts, hints)]
        if origin in (list, tuple, set, frozenset):
            return origin(items)
        if origin is abc.Iterator:
            return iter(items)
        return SEQUENCE_TYPES[wire[0]](items)

    def decode_entries(self, wire: Wire, hint: Any) -> Any:
        parts = items_of(wire)
        entries = zip(parts[::2], parts[1::2])
        if is_record(hint):
            return self.decode_record(hint, {key[1]: item for key, item in entries})
        hints = typing.get_args(hint)
        key_hint, item_hint = hints if len(hints) == 2 else (None, None)
        return {self.decode(key, key_hint): self.decode(item, item_hint) for key, item in entries}

    def decode_record(self, record: Any, fields: dict[str, Wire]) -> Any:
        hints = hints_of(record)
        is_typed_dict = issubclass(record, dict)
        parameters = list(hints if is_typed_dict else inspect.signature(record).parameters)
        arguments = {}
        for key, item in fields.items():
            name = self.host.match("field", key, record.__name__, parameters)
            if name is None:
                return self.restore(record, fields, hints)
            arguments[name] = item
        return record(**{name: self.decode(item, hints.get(name)) for name, item in arguments.items()})

    def restore(self, record: Any, fields: dict[str, Wire], hints: dict[str, Any]) -> Any:
        """Makes an object from recorded state, which its constructor has worked out from something else."""
        instance = record.__new__(record)
        for key, item in fields.items():
            object.__setattr__(instance, key, self.decode(item, hints.get(key)))
        return instance


def without_none(hint: Any) -> Any:
    """Returns T for Optional[T], and no hint for any other union."""
    options = [option for option in options_of(hint) if option is not type(None)]
    return options[0] if len(options) == 1 else None


def items_of(wire: Wire) -> list[Wire]:
    """Returns the values inside a collection or an object, without its kind, names and marks."""
    return [part for part in wire if not isinstance(part, str)]


def decode_scalar(wire: Wire, hint: Any) -> Any:
    kind = wire[0]
    text = wire[1] if len(wire) > 1 else kind
    if kind == "date" or (kind == "string" and hint in (datetime.date, datetime.datetime)):
        return decode_date(text, hint)
    if kind in ("int", "float") and getattr(hint, "__name__", "") in EXACT_NUMBERS:
        return hint(text)
    if kind == "string" and hint is bytes:
        return text.encode()
    if kind in SIMPLE_TYPES:
        return SIMPLE_TYPES[kind](text)
    if kind == "char":
        return chr(int(text)) if hint is str else int(text)
    if kind == "bool":
        return text == "true"
    if kind == "bytes":
        return bytearray.fromhex(text) if hint is bytearray else bytes.fromhex(text)
    raise Mismatch(f"a {text} cannot be made")


def decode_date(text: str, hint: Any) -> datetime.date:
    moment = datetime.datetime.fromisoformat(text.replace("Z", "+00:00"))
    if hint is datetime.date or (hint is None and len(text) == DATE_LENGTH):
        return moment.date()
    return moment
