"""Reads type hints into one form, from which parameters are described and arguments are made."""

from __future__ import annotations

import collections.abc as abc
import enum
import io
import types
import typing
from typing import Any

import vouch_exact
from vouch_annotations import Scope
from vouch_classes import is_project_class, is_protocol, is_record, protocol_members


class Type(typing.NamedTuple):
    """Its kind is one of the protocol's, or else one that the host knows as a string, an enum or a list.

    Those are address, clock, zone, literal, iterator, async iterator, reader and stream. A stream is a reader or a
    writer, which its hint does not say.
    """

    kind: str
    # The class. For a stream it is str or bytes, for a literal type the values, and for a function any protocol.
    origin: Any = None
    items: tuple[Type, ...] = ()
    # These describe a function. It is open if the number of its arguments is not known.
    returns: Type | None = None
    is_open: bool = False
    is_async: bool = False
    can_fail: bool = False

    def item(self, index: int) -> Type:
        return self.items[index] if index < len(self.items) else ANY

    def options(self) -> tuple[Type, ...]:
        """Returns what it can be other than None."""
        options = self.items if self.kind == "union" else (self,)
        return tuple(option for option in options if option.kind != "null")


ANY = Type("any")
NULL = Type("null")
CLASS = Type("object", type)  # which no value stands for

ABSTRACT_NUMBERS = {
    **dict.fromkeys(("Integral", "Rational", "SupportsIndex", "SupportsInt"), Type("int")),
    **dict.fromkeys(("Complex", "Number", "Real", "SupportsFloat"), Type("float")),
}

UNIONS = (typing.Union, getattr(types, "UnionType", typing.Union))  # X | Y is new in Python 3.10
# These say something about a name, and its type is their first argument.
QUALIFIERS = {"Annotated", "ClassVar", "Final", "NotRequired", "ReadOnly", "Required"}

# The classes of these modules are values or collections, and no objects.
STANDARD_MODULES = {"builtins", "collections", "collections.abc", "datetime", "inspect", "typing", "typing_extensions"}

# The first row that a class belongs to gives its kind.
KINDS: list[tuple[Any, str]] = [
    (bool, "bool"),
    (int, "int"),
    (float, "float"),
    (str, "string"),
    ((bytes, bytearray), "bytes"),
    (type(None), "null"),
    (tuple, "tuple"),
    (abc.Mapping, "map"),
    (abc.Set, "set"),
    (abc.Iterator, "iterator"),
    (abc.AsyncIterable, "async iterator"),
    (abc.Iterable, "list"),
    (abc.Callable, "function"),
]


def type_of(hint: Any, scope: Scope, within: tuple[Any, ...] = ()) -> Type:
    """Within holds the aliases that are being read, one of which may name itself."""
    if hint is None:
        return NULL
    if (meant := alias_target(hint, scope)) is not hint:
        return ANY if hint in within else type_of(meant, scope, (*within, hint))
    origin = typing.get_origin(hint) or hint
    arguments = typing.get_args(hint)
    if special_name(origin) == "Literal":
        return Type("literal", arguments)
    if special_name(origin) in QUALIFIERS and arguments:
        return type_of(arguments[0], scope, within)
    if origin is abc.Callable:
        return function_type(arguments, scope, within)
    items = tuple(type_of(argument, scope, within) for argument in arguments if argument is not ...)
    if any(origin is union for union in UNIONS):
        return union_of(items)
    if not isinstance(origin, type):
        return ANY
    if origin is tuple and (not arguments or ... in arguments):
        return Type("list", tuple, items)  # it has no fixed length
    return class_type(origin, items)


def special_name(hint: Any) -> str:
    """Returns the name of one of typing's special forms. typing_extensions has its own of each."""
    if getattr(hint, "__module__", "") not in ("typing", "typing_extensions"):
        return ""
    return str(getattr(hint, "_name", None) or getattr(hint, "__name__", ""))


def alias_target(hint: Any, scope: Scope) -> Any:
    """Returns what a hint stands for, or else the hint."""
    if isinstance(hint, str):
        return scope.evaluate(hint)
    if type(typing.get_origin(hint)).__name__ == "TypeAliasType":
        return applied_alias(hint)
    if isinstance(hint, type):
        return hint
    if isinstance(hint, typing.ForwardRef):
        return hint.__forward_arg__
    if isinstance(hint, typing.TypeVar):
        return str if str in hint.__constraints__ else hint.__bound__ or Any  # as for AnyStr
    if special_name(hint) == "Self":
        return scope.owner or Any
    if type(hint).__name__ == "InitVar":
        return hint.type
    if type(hint).__name__ == "TypeAliasType":
        try:
            return hint.__value__
        except NameError:  # it names what only a type checker imports
            return Any
    return getattr(hint, "__supertype__", hint)  # of a NewType


def applied_alias(hint: Any) -> Any:
    """Returns what Pair[int] stands for after `type Pair[T] = tuple[T, T]`."""
    alias = hint.__origin__
    arguments = dict(zip(alias.__type_params__, hint.__args__))
    try:
        return alias.__value__[tuple(arguments[parameter] for parameter in alias.__value__.__parameters__)]
    except Exception:  # its value has no place for the arguments, or cannot be evaluated
        return alias


def union_of(parts: abc.Iterable[Type]) -> Type:
    """None comes last."""
    options = [option for part in parts for option in (part.items if part.kind == "union" else (part,))]
    if all(option.kind == "any" for option in options):
        return ANY
    return Type("union", items=tuple(sorted(options, key=lambda option: option.kind == "null")))


def function_type(arguments: tuple[Any, ...], scope: Scope, within: tuple[Any, ...]) -> Type:
    if not arguments:
        return Type("function", is_open=True)
    parameters, result = arguments[0], arguments[-1]
    returns = type_of(result, scope, within)
    is_async = returns.origin in (abc.Awaitable, abc.Coroutine)
    if is_async:
        returns = returns.items[-1] if returns.items else ANY
    if not isinstance(parameters, list):
        return Type("function", returns=returns, is_open=True, is_async=is_async)
    items = tuple(type_of(parameter, scope, within) for parameter in parameters)
    return Type("function", items=items, returns=returns, is_async=is_async)


def class_type(origin: Any, items: tuple[Type, ...] = ()) -> Type:
    if issubclass(origin, enum.Enum):
        return Type("enum", origin)
    if is_project_class(origin):
        return protocol_type(origin) if is_protocol(origin) else Type("object", origin)
    if kind := vouch_exact.kind_of(origin):
        return Type(kind, origin, items)
    if issubclass(origin, (typing.IO, io.IOBase)):
        return Type("stream", content_of(origin, items))
    if origin.__module__ in ("numbers", "typing") and origin.__name__ in ABSTRACT_NUMBERS:
        return ABSTRACT_NUMBERS[origin.__name__]
    if origin is type:
        return CLASS
    if origin.__module__ not in STANDARD_MODULES or is_record(origin):
        return ANY if is_protocol(origin) else Type("object", origin)
    kind = next((kind for base, kind in KINDS if issubclass(origin, base)), "any")
    if kind == "function":
        return Type(kind, is_open=True)
    return Type(kind, origin, items)


def protocol_type(protocol: type) -> Type:
    """A protocol of streams, functions or operators is met by values that are no objects of the project."""
    attributes = protocol_members(protocol)
    names = {name for name in attributes if not name.startswith("_")}
    if not names:
        return Type("function", protocol, is_open=True) if "__call__" in attributes else ANY
    if names <= {"read", "readline", "readlines", "write", "flush", "close"}:
        return ANY  # its use says which way it goes
    return Type("object", protocol)


def content_of(stream: type, items: tuple[Type, ...]) -> type | None:
    if issubclass(stream, (typing.TextIO, io.TextIOBase)):
        return str
    if issubclass(stream, (typing.BinaryIO, io.BufferedIOBase, io.RawIOBase)):
        return bytes
    return items[0].origin if items and items[0].origin in (str, bytes) else None


def classes_in(described: Type) -> abc.Iterator[type]:
    """Yields the classes of the objects that a type names."""
    if described.kind == "object":
        yield described.origin
    for part in (*described.items, described.returns):
        if part:
            yield from classes_in(part)
