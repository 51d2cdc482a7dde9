"""Answers questions about a loaded class: whose it is, whether it is a record, and where it keeps its state."""

from __future__ import annotations

import ast
import functools
import inspect
import types
from typing import Any

from vouch_errors import is_project_file
from vouch_sources import definition_of, file_of, is_name, is_store, unwrapped
from vouch_syntax import is_docstring

# The attributes in which dataclasses, namedtuple, attrs and the two versions of pydantic list a class's fields.
FIELD_LISTS = ("__dataclass_fields__", "_fields", "__attrs_attrs__", "__pydantic_fields__", "__fields__")

# Python 3.14 compiles a class's annotations into a function.
NOT_PROTOCOL_MEMBERS = ("__init__", "__annotate__", "__annotate_func__")

# The names under which the API lists classes, which need not be those of their definitions.
listed_names: dict[type, str] = {}


def name_of(kind: type) -> str:
    return listed_names.get(kind, kind.__name__)


@functools.cache
def is_project_class(kind: type) -> bool:
    return is_project_file(file_of(kind))


def is_protocol(kind: type) -> bool:
    return bool(vars(kind).get("_is_protocol"))


def is_typed_dict(kind: type) -> bool:
    return issubclass(kind, dict) and hasattr(kind, "__total__")


def is_constructible(kind: type) -> bool:
    return not inspect.isabstract(kind) and not is_protocol(kind)


def is_instance(value: Any, kind: type) -> bool:
    """Anything with a protocol's members is one, and any dict is a TypedDict."""
    if is_protocol(kind):
        return all(hasattr(type(value), name) or hasattr(value, name) for name in protocol_members(kind))
    return isinstance(value, dict if is_typed_dict(kind) else kind)


@functools.cache
def protocol_members(protocol: type) -> list[str]:
    """Returns the attributes and methods that a protocol asks for, without those that typing gives every one."""
    names: list[str] = []
    for base in filter(is_protocol, protocol.__mro__):
        names.extend(name for name in annotations_of(base) if not name.startswith("_"))
        for name, item in vars(base).items():
            is_own_method = inspect.isfunction(item) and is_project_file(file_of(item))
            if not name.startswith("_") or (is_own_method and name not in NOT_PROTOCOL_MEMBERS):
                names.append(name)
    return list(dict.fromkeys(names))


def annotations_of(target: Any) -> dict[str, Any]:
    try:
        return dict(target.__annotations__)
    except Exception:  # it has none, or Python 3.14 cannot evaluate one
        return {}


@functools.cache
def own_attributes(kind: type) -> dict[str, Any]:
    """Returns what a class defines, or inherits from the project's classes."""
    attributes: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        if is_project_class(base):
            attributes.update(vars(base))
    return attributes


def constructor_of(kind: type) -> Any:
    """Returns the __init__ or __new__ that takes a class's arguments, if that is written in Python."""
    for base in kind.__mro__:
        for name in ("__init__", "__new__"):
            if name in vars(base) and inspect.isfunction(getattr(base, name)) and not is_stub(getattr(base, name)):
                return getattr(base, name)
    return None


def is_stub(initializer: Any) -> bool:
    """Reports whether an __init__ is the one that typing gives a protocol, which its subclasses inherit."""
    return inspect.isfunction(initializer) and initializer.__name__.startswith("_no_init")


def declared_fields(kind: type) -> list[str] | None:
    """Returns the fields of a class for which a library writes the constructor."""
    for attribute in FIELD_LISTS:
        if hasattr(kind, "model_fields") and attribute == "__fields__":
            attribute = "model_fields"  # pydantic 2 warns of the older name
        fields = getattr(kind, attribute, None)
        if isinstance(fields, dict):
            return [name for name, field in fields.items() if not is_pseudo_field(field)]
        if isinstance(fields, tuple):
            return [str(getattr(field, "name", field)) for field in fields]
    return None


def is_pseudo_field(field: Any) -> bool:
    """A dataclass lists each ClassVar and InitVar among its fields."""
    return getattr(getattr(field, "_field_type", None), "name", "_FIELD") != "_FIELD"


@functools.cache
def is_record(kind: type) -> bool:
    """Reports whether a class's objects are no more than the arguments of its constructor."""
    if is_typed_dict(kind):
        return True
    if not is_constructible(kind):
        return False
    definition = definition_of(constructor_of(kind))
    if definition is None:
        return declared_fields(kind) is not None
    arguments = definition.node.args
    parameters = {argument.arg for argument in (*arguments.args[1:], *arguments.kwonlyargs)}
    if not parameters or arguments.vararg or arguments.kwarg:
        return False
    stored = set()
    for statement in definition.node.body:
        if is_docstring(statement):
            continue
        for target, value in assignments_in(statement) or [(statement, statement)]:
            if not isinstance(value, ast.Name) or not is_public_attribute(target, definition.receiver):
                return False
            stored.add(value.id)
    return stored == parameters


def assignments_in(statement: ast.AST) -> list[tuple[ast.AST, ast.AST]]:
    """Returns each target of an assignment with its value. `a, b = c, d` has two."""
    if isinstance(statement, ast.AnnAssign) and statement.value:
        return [(statement.target, statement.value)]
    if not isinstance(statement, ast.Assign):
        return []
    pairs: list[tuple[ast.AST, ast.AST]] = []
    for target in statement.targets:
        if isinstance(target, ast.Tuple) and isinstance(statement.value, ast.Tuple):
            pairs.extend(zip(target.elts, statement.value.elts))
        else:
            pairs.append((target, statement.value))
    return pairs


def is_public_attribute(node: ast.AST, receiver: str) -> bool:
    return isinstance(node, ast.Attribute) and is_name(node.value, receiver) and not node.attr.startswith("_")


def public_fields(kind: type) -> list[str]:
    """Returns the public attributes that a class declares or its constructors set, other than members."""
    names = list(declared_fields(kind) or ())
    for base in reversed(kind.__mro__):
        definition = definition_of(vars(base).get("__init__"))
        if definition and is_initialized_by(kind, base):
            names.extend(name for name, uses in definition.attributes.items() if any(map(is_store, uses)))
    members = {name for name, item in own_attributes(kind).items() if is_property(item) or is_method(item)}
    return [name for name in dict.fromkeys(names) if not name.startswith("_") and name not in members]


def is_method(item: Any) -> bool:
    return isinstance(item, (staticmethod, classmethod)) or inspect.isfunction(unwrapped(item))


def is_initialized_by(kind: type, base: type) -> bool:
    """Reports whether a base's __init__ runs: each that overrides it calls another __init__."""
    for derived in kind.__mro__[: kind.__mro__.index(base)]:
        code = getattr(vars(derived).get("__init__"), "__code__", None)
        if code and "__init__" not in code.co_names:
            return False
    return True


def is_property(item: Any) -> bool:
    """Many projects have a cached_property of their own."""
    return isinstance(item, property) or (type(item).__name__ == "cached_property" and hasattr(item, "func"))


def getter_of(item: Any) -> Any:
    return item.fget if isinstance(item, property) else item.func


@functools.cache
def properties_of(kind: type) -> list[str]:
    """Returns the names of the public properties that the project gives a class."""
    attributes = own_attributes(kind).items()
    return [name for name, item in attributes if is_property(item) and not name.startswith("_")]


@functools.cache
def slots_of(kind: type) -> list[str]:
    return [
        name
        for base in kind.__mro__
        if "__slots__" in vars(base)
        for name, item in vars(base).items()
        if isinstance(item, types.MemberDescriptorType) and not name.endswith("__")
    ]


def stored_fields(value: Any) -> dict[str, Any]:
    """Returns what an object holds, public or not."""
    fields = {slot: getattr(value, slot) for slot in slots_of(value.__class__) if hasattr(value, slot)}
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        fields.update(value._asdict())
    fields.update(getattr(value, "__dict__", {}))
    fields.pop("__orig_class__", None)  # typing notes there that it was made as Box[int]()
    return fields


def error_names() -> list[str]:
    """Returns the names of the exception classes that the project has defined so far."""
    found: list[type] = [BaseException]
    for kind in found:
        found.extend(type.__subclasses__(kind))
    return sorted({kind.__name__ for kind in found if is_project_class(kind)})
