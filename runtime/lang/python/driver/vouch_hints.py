"""Reads type hints."""

from __future__ import annotations

import enum
import inspect
import types
import typing
from typing import Any

UNIONS = (typing.Union, getattr(types, "UnionType", typing.Union))  # X | Y is new in Python 3.10

# The classes of these modules are values or collections, and no records.
STANDARD_MODULES = {
    "builtins",
    "collections",
    "collections.abc",
    "datetime",
    "decimal",
    "fractions",
    "inspect",
    "typing",
}

# These are compared as floats. They are known by name, so that their modules need not be imported.
EXACT_NUMBERS = ("Decimal", "Fraction")


def function_of(target: Any) -> Any:
    """Returns the function that calling target runs."""
    if isinstance(target, type):
        return inspect.getattr_static(target, "__init__")
    return inspect.unwrap(target)


def hints_of(target: Any) -> dict[str, Any]:
    """Returns the hints of a function's parameters, or of a class's fields and its constructor's parameters."""
    hints: dict[str, Any] = {}
    for annotated in (target, function_of(target)):
        try:
            hints.update(typing.get_type_hints(annotated))
        except Exception:  # a name that exists only for a type checker
            hints.update(getattr(annotated, "__annotations__", {}))
    hints.pop("return", None)
    return hints


def options_of(hint: Any) -> tuple[Any, ...]:
    """Returns the parts of a union, or else the hint alone."""
    if typing.get_origin(hint) in UNIONS:
        return typing.get_args(hint)
    return (hint,)


def is_enum(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, enum.Enum)


def is_record(hint: Any) -> bool:
    """Reports whether a hint is a class whose objects are described by their fields."""
    return isinstance(hint, type) and hint.__module__ not in STANDARD_MODULES and not is_enum(hint)
