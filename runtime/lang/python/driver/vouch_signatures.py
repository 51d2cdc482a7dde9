"""Describes the parameters of functions and classes, and their types, in the protocol's terms."""

from __future__ import annotations

import ast
import collections.abc as abc
import datetime
import dis
import enum
import inspect
import os
import typing
from typing import Any

import vouch_modules
from vouch_encode import encode_example
from vouch_hints import EXACT_NUMBERS, function_of, hints_of, is_record, options_of
from vouch_host import Json

# How deep a type is followed into itself, as in a tree.
MAX_NESTING = 3

# The first row that a class belongs to gives its kind.
KINDS: list[tuple[Any, str]] = [
    (bool, "bool"),
    (int, "int"),
    (float, "float"),
    (str, "string"),
    ((bytes, bytearray), "bytes"),
    (datetime.date, "date"),
    (type(None), "null"),
    (tuple, "tuple"),
    (abc.Mapping, "map"),
    (abc.Set, "set"),
    (abc.Iterable, "list"),
    (abc.Callable, "function"),
]

# The classes and functions whose descriptions are under way, the outermost first.
Enclosing = typing.Tuple[Any, ...]


def type_of(hint: Any, enclosing: Enclosing) -> Json:
    options = options_of(hint)
    if len(options) > 1:
        none_last = sorted(options, key=lambda option: option is type(None))
        return {"kind": "union", "items": [type_of(option, enclosing) for option in none_last]}
    origin = typing.get_origin(hint) or hint
    arguments = typing.get_args(hint)
    if origin is typing.Literal:
        return {"kind": "enum", "values": [encode_example(literal) for literal in arguments]}
    if not isinstance(origin, type):
        return {"kind": "any"}
    if origin in enclosing and len(enclosing) >= MAX_NESTING:
        return {"kind": "null"}
    if issubclass(origin, enum.Enum):
        return {"kind": "enum", "values": [encode_example(member) for member in origin]}
    if origin.__name__ in EXACT_NUMBERS:
        return {"kind": "float"}
    if is_record(origin):
        return {"kind": "object", "name": origin.__name__, "fields": fields_of(origin, (*enclosing, origin))}
    return standard_type(origin, arguments, enclosing)


def standard_type(origin: type, arguments: tuple[Any, ...], enclosing: Enclosing) -> Json:
    kind = next((kind for base, kind in KINDS if issubclass(origin, base)), "any")
    if kind == "function":
        arguments = ()
    elif kind == "tuple" and (not arguments or ... in arguments):
        kind = "list"  # it has no fixed length
        arguments = arguments[:1]
    return {"kind": kind, "items": [type_of(argument, enclosing) for argument in arguments]}


def fields_of(record: type, enclosing: Enclosing) -> list[Json]:
    if issubclass(record, dict):  # a TypedDict
        return [{"name": name, "type": type_of(hint, enclosing)} for name, hint in hints_of(record).items()]
    return parameters_of(record, enclosing)


def parameters_of(target: Any, enclosing: Enclosing = ()) -> list[Json]:
    try:
        signature = inspect.signature(target)
    except (TypeError, ValueError):  # it is written in C, or is not callable
        return []
    hints = hints_of(target)
    parameters: list[Json] = []
    for name, parameter in signature.parameters.items():
        if parameter.kind != parameter.VAR_KEYWORD:
            parameters.append(describe_parameter(parameter, type_of(hints.get(name), enclosing)))
            continue
        own_names = {own["name"] for own in parameters}
        for forwarded in forwarded_parameters(target, name, enclosing):
            if forwarded["name"] not in own_names:
                parameters.append({**forwarded, "keyword": True})
    return parameters


def describe_parameter(parameter: inspect.Parameter, hinted: Json) -> Json:
    entry: Json = {"name": parameter.name, "type": hinted, "keyword": parameter.kind == parameter.KEYWORD_ONLY}
    if parameter.kind == parameter.VAR_POSITIONAL:
        entry.update(type={"kind": "list", "items": [hinted]}, variadic=True, optional=True)
    elif parameter.default is not parameter.empty:
        entry.update(optional=True, default=encode_example(parameter.default))
        if callable(parameter.default):
            entry["type"] = {"kind": "function"}
    return entry


def forwarded_parameters(target: Any, keywords: str, enclosing: Enclosing) -> list[Json]:
    """Returns the optional parameters of the function to which target passes on its **keywords."""
    target = inspect.unwrap(target)
    if not inspect.isfunction(target) or target in enclosing or not os.path.exists(target.__code__.co_filename):
        return []
    for callee, call in calls_in(target.__code__.co_filename, target.__name__):
        if any(keyword.arg is None and getattr(keyword.value, "id", "") == keywords for keyword in call.keywords):
            given = {keyword.arg for keyword in call.keywords}
            rest = parameters_of(target.__globals__.get(callee), (*enclosing, target))[len(call.args) :]
            return [p for p in rest if p.get("optional") and not p.get("variadic") and p["name"] not in given]
    return []


def calls_in(path: str, function: str) -> abc.Iterator[tuple[str, ast.Call]]:
    """Yields each call of a bare name inside a file's functions of one name, with the name that is called."""
    for definition in ast.walk(vouch_modules.parse(path)):
        if isinstance(definition, ast.FunctionDef) and definition.name == function:
            for node in ast.walk(definition):
                if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
                    yield node.func.id, node


def takes_keywords(target: Any) -> bool:
    code = getattr(function_of(target), "__code__", None)
    return bool(code and code.co_flags & inspect.CO_VARKEYWORDS)


def has_result(target: Any) -> bool:
    """Reports whether a function can return anything but the constant None."""
    code = getattr(inspect.unwrap(target), "__code__", None)
    if code is None:
        return True
    instructions = list(dis.get_instructions(code))
    for previous, instruction in zip(instructions, instructions[1:]):
        if not instruction.opname.startswith("RETURN_"):
            continue
        returned = instruction if instruction.opname == "RETURN_CONST" else previous
        if not returned.opname.endswith("_CONST") or returned.argval is not None:
            return True
    return False
