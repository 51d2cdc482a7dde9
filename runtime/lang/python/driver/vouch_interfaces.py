"""Finds the classes that implement a protocol or an abstract class, and lets a function stand in for one."""

from __future__ import annotations

import functools
import inspect
import sys
import types
from typing import Any

from vouch_classes import constructor_of, is_constructible, is_project_class, is_protocol, protocol_members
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
def only_method(interface: type) -> str | None:
    """Returns the name of a method, if that is all that an implementation of a project's class has to supply."""
    if not is_project_class(interface):
        return None
    if is_protocol(interface):
        names = protocol_members(interface)
    elif constructor_of(interface) is None:
        names = list(getattr(interface, "__abstractmethods__", ()))
    else:
        return None
    is_method = len(names) == 1 and inspect.isfunction(inspect.getattr_static(interface, names[0], None))
    return names[0] if is_method else None


@functools.cache
def adapter_for(interface: type) -> type:
    """Returns a class that implements an interface's only method by calling the function that it is made with."""
    name = str(only_method(interface))
    signature = inspect.signature(getattr(interface, name))

    def initialize(self: Any, function: Any) -> None:
        self.__function__ = function

    def method(*args: Any, **keywords: Any) -> Any:
        # The function gets the arguments in the order of the parameters, however they were passed.
        bound = signature.bind(*args, **keywords)
        bound.apply_defaults()
        return bound.args[0].__function__(*bound.args[1:], **bound.kwargs)

    # A slot with such a name is not reported as a field.
    attributes = {"__module__": __name__, "__slots__": ("__function__",), "__init__": initialize, name: method}
    bases = () if is_protocol(interface) else (interface,)
    return types.new_class(interface.__name__, bases, exec_body=lambda namespace: namespace.update(attributes))
