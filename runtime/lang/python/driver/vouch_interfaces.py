"""Finds the classes that implement a protocol or an abstract class, and the methods that those have to supply."""

from __future__ import annotations

import functools
import inspect
import sys
import types
from typing import Any

from vouch_classes import (
    constructor_of,
    is_constructible,
    is_project_class,
    is_protocol,
    own_attributes,
    protocol_members,
)
from vouch_errors import is_project_file


@functools.cache
def project_classes() -> list[type]:
    """Returns the classes at the top of the project's loaded modules, and those inside them."""
    holders: list[Any] = [module for module in list(sys.modules.values()) if is_project_module(module)]
    found: dict[type, None] = {}
    # The list grows as it is read.
    for holder in holders:
        for item in list(vars(holder).values()):
            if issubclass(type(item), type) and item not in found and is_project_class(item):
                found[item] = None
                holders.append(item)
    return list(found)


def is_project_module(module: Any) -> bool:
    return type(module) is types.ModuleType and is_project_file(vars(module).get("__file__") or "")


@functools.cache
def implementations_of(interface: type) -> list[type]:
    """Returns the project's classes that implement a protocol or an abstract class. Any other class has none."""
    if is_constructible(interface):
        return []
    return [kind for kind in project_classes() if is_constructible(kind) and implements(kind, interface)]


def implements(kind: type, interface: type) -> bool:
    if not is_protocol(interface):
        return issubclass(kind, interface)
    # Only an object shows whether it has the protocol's attributes.
    methods = [name for name in protocol_members(interface) if inspect.isfunction(getattr(interface, name, None))]
    return interface in kind.__mro__ or (bool(methods) and all(callable(getattr(kind, n, None)) for n in methods))


@functools.cache
def required_methods(interface: type) -> list[str]:
    """Returns the names of some methods, if those are all that an implementation of a project's class has to supply."""
    if not is_project_class(interface):
        return []
    if is_protocol(interface):
        names = protocol_members(interface)
    elif constructor_of(interface) is None:
        abstract = getattr(interface, "__abstractmethods__", ())
        names = [name for name in own_attributes(interface) if name in abstract]
        names.extend(sorted(name for name in abstract if name not in names))  # those of a library's class
    else:
        return []
    are_methods = all(inspect.isfunction(inspect.getattr_static(interface, name, None)) for name in names)
    return names if are_methods else []


def only_method(interface: type) -> str | None:
    names = required_methods(interface)
    return names[0] if len(names) == 1 else None
