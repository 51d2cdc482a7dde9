"""Finds the parameters and the result of a function or a class, and describes them in the protocol's terms."""

from __future__ import annotations

import ast
import collections.abc as abc
import datetime
import functools
import inspect
import sys
import typing
from typing import Any

import vouch_exact
import vouch_usage
from vouch_annotations import Scope
from vouch_classes import annotations_of, constructor_of, is_project_class, is_record, is_stub, is_typed_dict, name_of
from vouch_encode import encode_default
from vouch_hints import ANY, CLASS, Type, class_type, type_of
from vouch_host import Json
from vouch_interfaces import implementations_of, required_methods
from vouch_sources import definition_of, is_name, unwrapped

# How deep a record is followed into itself, as in a tree, and into any others.
MAX_SELF_NESTING = 3
MAX_NESTING = 6

NO_DEFAULT = inspect.Parameter.empty

# The protocol's types for those kinds of Type that it does not have.
STAND_INS: dict[str, Json] = {
    "address": {"kind": "string"},
    "clock": {"kind": "string", "name": "clock"},
    "zone": {"kind": "string", "name": "zone"},
    "iterator": {"kind": "list"},
    "async iterator": {"kind": "list"},
}


class Parameter(typing.NamedTuple):
    name: str
    type: Type
    default: Any = NO_DEFAULT
    is_keyword: bool = False
    is_variadic: bool = False
    # What the function's body puts in place of a false value.
    fallback: Any = NO_DEFAULT


def parameters_of(target: Any, owner: type | None = None, callers: tuple[Any, ...] = ()) -> list[Parameter]:
    """Owner is the class of a member. Callers are the functions that pass their **keywords on to target."""
    try:
        if isinstance(target, type) and vars(target).get("__pydantic_complete__") is False:
            # It names a later class, and pydantic gives it a signature only when it is first used.
            typing.cast(Any, target).model_rebuild(raise_errors=False)
        signature = signature_of(target)
    except Exception:  # it is written in C, or is not callable
        return []
    function = target
    field_types: dict[str, Type] = {}
    if isinstance(target, type):
        owner = target
        function = constructor_of(target)
        field_types = annotated_fields(target)
    scope = scope_of(function, owner)
    # A constructor that a library writes has the annotations of the fields, but not their scope.
    is_generated = isinstance(target, type) and definition_of(function) is None

    parameters: list[Parameter] = []
    for name, given in signature.parameters.items():
        if given.kind == given.VAR_KEYWORD:
            forwarded = forwarded_parameters(function, name, callers)
            parameters.extend(p._replace(is_keyword=True) for p in forwarded if p.name not in signature.parameters)
            continue
        hinted = field_types.get(name, ANY)
        if given.annotation is not given.empty and not (is_generated and name in field_types):
            hinted = type_of(given.annotation, scope)
        if given.kind == given.VAR_POSITIONAL:
            parameters.append(Parameter(name, Type("list", list, (hinted,)), is_variadic=True))
        else:
            parameters.append(parameter_for(given, hinted, function, owner))
    return parameters


def signature_of(target: Any) -> inspect.Signature:
    """A class that inherits from a protocol seems to take any arguments, until it has made an object."""
    if isinstance(target, type) and is_stub(inspect.getattr_static(target, "__init__")):
        constructor = constructor_of(target)
        return inspect.signature(functools.partial(constructor, None)) if constructor else inspect.Signature()
    return inspect.signature(target)


def type_of_default(default: Any) -> Type:
    """The host gets a zone, a clock or a URL as a text, and would take its parameter for one that wants a text."""
    kind = None if is_project_class(default.__class__) else vouch_exact.kind_of(default.__class__)
    if kind == "zone":
        return Type(kind, datetime.tzinfo)
    return Type(kind, type(default)) if kind in ("clock", "url") else ANY


def parameter_for(given: inspect.Parameter, hinted: Type, function: Any, owner: type | None) -> Parameter:
    if hinted.kind == "any" and given.default is not NO_DEFAULT:
        hinted = type_of_default(given.default)
    if vouch_usage.is_inferable(hinted):
        if owner and definition_of(function) is None:
            usage = vouch_usage.attribute_usage(owner, given.name)
        else:
            usage = vouch_usage.parameter_usage(function, given.name, owner)
        if hinted.kind == "any" and given.default is not NO_DEFAULT and callable(given.default):
            # A class may be there for isinstance or except, where no function can take its place.
            is_class = isinstance(given.default, type) and not vouch_usage.is_called(usage)
            hinted = CLASS if is_class else Type("function", is_open=True)
        hinted = vouch_usage.refined(hinted, usage)
    parameter = Parameter(given.name, hinted, given.default, is_keyword=given.kind == given.KEYWORD_ONLY)
    if given.default is None or (type(given.default) in (int, float, str) and not given.default):
        for fallback in vouch_usage.body_default(function, given.name):
            return parameter._replace(fallback=fallback)
    return parameter


def scope_of(function: Any, owner: type | None) -> Scope:
    variables = getattr(unwrapped(function), "__globals__", None)
    if variables is None:
        module = sys.modules.get(getattr(owner or function, "__module__", ""))
        variables = vars(module) if module else {}
    return Scope(variables, owner)


def annotated_fields(kind: type) -> dict[str, Type]:
    fields: dict[str, Type] = {}
    for base in reversed(kind.__mro__):
        if base is kind or is_project_class(base):
            scope = Scope(scope_of(None, base).variables, kind)
            fields.update({name: type_of(hint, scope) for name, hint in annotations_of(base).items()})
    return fields


@functools.cache
def fields_of(record: type) -> dict[str, Parameter]:
    if not is_typed_dict(record):
        return {parameter.name: parameter for parameter in parameters_of(record)}
    return {name: Parameter(name, hinted) for name, hinted in annotated_fields(record).items()}


def forwarded_parameters(function: Any, keywords: str, callers: tuple[Any, ...]) -> list[Parameter]:
    """Returns the optional parameters of the function to which a function passes on its **keywords."""
    definition = definition_of(function)
    if definition is None or function in callers or len(callers) >= vouch_usage.MAX_FOLLOWED:
        return []
    for call in definition.parents:
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
            continue
        if any(keyword.arg is None and is_name(keyword.value, keywords) for keyword in call.keywords):
            given = {keyword.arg for keyword in call.keywords}
            callee = unwrapped(function).__globals__.get(call.func.id)
            rest = parameters_of(callee, None, (*callers, function))[len(call.args) :]
            return [p for p in rest if p.default is not NO_DEFAULT and p.name not in given]
    return []


def takes_keywords(target: Any) -> bool:
    try:
        parameters = signature_of(target).parameters.values()
    except Exception:  # it is written in C, or is not callable
        return False
    return any(parameter.kind == parameter.VAR_KEYWORD for parameter in parameters)


def result_of(function: Any, owner: type | None) -> Type:
    """Owner is the class of a method's receiver."""
    annotations = annotations_of(unwrapped(function))
    if "return" in annotations:
        return type_of(annotations["return"], scope_of(function, owner))
    made = vouch_usage.class_made_by(function, owner)
    return class_type(made) if made else ANY


@functools.cache
def method_type(interface: type, name: str) -> Type:
    """Returns the type of the function that can stand in for a method of an interface."""
    method = getattr(interface, name)
    parameters = parameters_of(method, interface)[1:]
    is_async = inspect.iscoroutinefunction(method)
    returns = result_of(method, interface)
    if not is_async and returns.origin in (abc.Awaitable, abc.Coroutine):
        is_async = True
        returns = returns.items[-1] if returns.items else ANY
    described = Type("function", returns=returns, is_async=is_async, can_fail=True)
    if takes_keywords(method) or any(parameter.is_variadic for parameter in parameters):
        return described._replace(is_open=True)
    return described._replace(items=tuple(parameter.type for parameter in parameters))


def has_result(function: Any, result: Type) -> bool:
    """Reports whether a function can return anything but the constant None."""
    definition = definition_of(function)
    if definition is None or definition.results or definition.is_generator:
        return True
    return result.kind not in ("any", "null")  # it is abstract


def describe_parameter(parameter: Parameter, enclosing: tuple[type, ...] = ()) -> Json:
    """Enclosing holds the records whose descriptions are under way."""
    described = describe_type(parameter.type, enclosing)
    entry: Json = {"name": parameter.name, "type": described, "keyword": parameter.is_keyword}
    if parameter.is_variadic:
        entry.update(variadic=True, optional=True)
    elif parameter.fallback is not NO_DEFAULT:
        entry.update(optional=True, default=encode_default(parameter.fallback), defaultsIfZero=True)
    elif parameter.default is not NO_DEFAULT:
        entry.update(optional=True, default=encode_default(parameter.default))
    return entry


def describe_type(described: Type, enclosing: tuple[type, ...]) -> Json:
    kind = described.kind
    if kind == "object":
        return describe_class(described.origin, enclosing)
    if kind in ("enum", "literal"):
        return {"kind": "enum", "values": [encode_default(member) for member in described.origin]}
    if kind in ("reader", "stream"):
        return {"kind": "bytes" if described.origin is bytes else "string", "name": "reader"}
    if kind == "date" and not issubclass(described.origin, datetime.datetime):
        return {"kind": kind, "name": "day"}

    entry: Json = dict(STAND_INS.get(kind, {"kind": kind}))
    items = described.items[:1] if kind in STAND_INS else described.items
    if items and kind not in ("any", "path", "regex"):
        entry["items"] = [describe_type(item, enclosing) for item in items]
    if described.returns and not described.is_open:
        entry["returns"] = describe_type(described.returns, enclosing)
    if described.can_fail:
        entry["canFail"] = True
    return entry


def is_stubbed(kind: type) -> bool:
    return bool(required_methods(kind)) and not implementations_of(kind)


def describe_interface(interface: type, enclosing: tuple[type, ...]) -> Json:
    """One with a single method is described as a function."""
    names = required_methods(interface)
    methods = [describe_type(method_type(interface, name), enclosing) for name in names]
    if len(names) == 1:
        return {**methods[0], "method": names[0]}
    fields = [{"name": name, "type": method} for name, method in zip(names, methods)]
    return {"kind": "object", "name": name_of(interface), "stub": True, "fields": fields}


def describe_class(kind: type, enclosing: tuple[type, ...]) -> Json:
    entry: Json = {"kind": "object", "name": name_of(kind)}
    if kind in enclosing and len(enclosing) >= MAX_SELF_NESTING:
        return {"kind": "null"}
    if kind not in enclosing and is_stubbed(kind) and len(enclosing) < MAX_NESTING:
        return describe_interface(kind, (*enclosing, kind))
    if not is_record(kind) or len(enclosing) >= MAX_NESTING:
        return {**entry, "sealed": True}
    fields = [describe_parameter(field, (*enclosing, kind)) for field in fields_of(kind).values()]
    for field in fields:
        if field["name"] in getattr(kind, "__optional_keys__", ()):  # of a TypedDict
            field["optional"] = True
    return {**entry, "fields": fields}
