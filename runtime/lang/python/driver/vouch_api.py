"""Lists the functions, constructors, methods, fields and setters that a loaded side offers."""

from __future__ import annotations

import ast
import collections
import enum
import functools
import inspect
import sys
import types
from collections.abc import Iterator
from typing import Any

import vouch_classes
from vouch_classes import getter_of, is_constructible, is_project_class, is_property, is_record, name_of, own_attributes
from vouch_errors import is_project_file
from vouch_exports import Export, is_project_callable
from vouch_hints import ANY, class_type, classes_in
from vouch_host import Json
from vouch_interfaces import implementations_of
from vouch_returned import Returned, returned_by
from vouch_signatures import (
    NO_DEFAULT,
    Parameter,
    describe_parameter,
    fields_of,
    has_result,
    parameters_of,
    result_of,
    takes_keywords,
)
from vouch_sources import definition_of, file_of, relative, unwrapped
from vouch_syntax import is_docstring, last_name


def special(names: str) -> set[str]:
    return {f"__{name}__" for name in names.split()}


ORDERINGS = special("lt le gt ge")
COMPARISONS = ORDERINGS | special("eq ne")
# The special methods that other languages have a name for. The reflected operators, as __radd__, have none.
SPECIAL_METHODS = (
    COMPARISONS
    | special("add sub mul truediv floordiv mod divmod pow matmul neg pos abs")
    | special("and or xor invert lshift rshift")
    | special("call contains delitem getitem iter next len setitem str")
)

# A class attribute of one of these types is taken to be state.
STATE_TYPES = (list, dict, set, int)
# The classes of these modules give a subclass no state.
STATELESS_MODULES = ("abc", "typing")

# How far a chain of functions that return functions is followed. A protocol's __call__ may return its own type.
MAX_RETURNED_DEPTH = 3


class Callable:
    """Something that the host can call."""

    def __init__(self, role: str, name: str, function: Any, owner: type | None = None) -> None:
        """Function is the code that runs, or a constructor's class. A field has none. Owner is a member's class."""
        self.role = role
        self.name = name
        self.function = function
        self.owner = owner
        self.parameters: list[Parameter] = []
        self.result = ANY
        self.is_public = False
        self.is_stateless = False
        # A field or a property, which is read and not called.
        self.is_attribute = function is None
        # A method of an enum, whose first parameter is the member.
        self.is_unbound = False
        self.returns_function = False
        # How many returned functions lead to it.
        self.depth = 0

    def class_name(self) -> str:
        return name_of(self.owner) if self.owner else ""

    def made_name(self) -> str:
        """Returns the name of the class of its result. A function that it returns has a class of its own."""
        if self.returns_function:
            return f"{self.class_name()}.{self.name}()".removeprefix(".")
        made = self.made_class()
        return name_of(made) if made else ""

    def made_class(self) -> type | None:
        options = self.result.options()
        if len(options) != 1 or options[0].kind != "object":
            return None
        made: type = options[0].origin
        return made if is_listable(made) else None

    def module(self) -> str:
        return relative(file_of(self.owner or self.function))

    def file(self) -> str:
        file = file_of(self.function)
        return relative(file) if is_project_file(file) else self.module()

    def entry(self) -> Json:
        """Returns what the host is told."""
        is_hidden = self.name.startswith("_") and self.name not in SPECIAL_METHODS
        entry = {
            "role": self.role,
            "name": self.name,
            "class": self.class_name(),
            "file": self.file(),
            "module": self.module(),
            "params": [describe_parameter(parameter) for parameter in self.parameters],
            "makes": self.made_name(),
            "public": self.is_public,
            "private": is_hidden and not self.is_public,
            "stateless": self.is_stateless,
            "unbound": self.is_unbound,
            "keywords": takes_keywords(self.function),
            "hasResult": self.role in ("function", "method") and has_result(self.function, self.result),
        }
        return {key: item for key, item in entry.items() if item}


class ReturnedCall(Callable):
    """The method by which the host calls a function that another callable has returned."""

    def __init__(self, maker: Callable, returned: Returned) -> None:
        super().__init__("method", "call", returned.stub)
        self.maker = maker
        self.depth = maker.depth + 1
        self.returned = returned
        self.parameters = returned.parameters or []
        self.result = returned.result
        self.is_public = maker.is_public

    def class_name(self) -> str:
        return self.maker.made_name()

    def file(self) -> str:
        return self.maker.file()

    def module(self) -> str:
        return self.maker.module()

    def entry(self) -> Json:
        entry = {**super().entry(), "hasResult": self.returned.has_result}
        if self.returned.parameters is None:
            entry["problem"] = "its parameters are not known"
        return entry


def callables_of(exports: list[Export]) -> list[Callable]:
    """Returns the callables of some exports, and then those that are needed to make their arguments."""
    exports = [export for export in exports if not isinstance(export.item, type) or has_members(export.item)]
    listed = {id(export.item) for export in exports}
    found: list[Callable] = []
    # The list grows as it is read.
    for export in exports:
        if isinstance(export.item, type):
            vouch_classes.listed_names[export.item] = export.name
            callables = list(enum_functions_of(export) if issubclass(export.item, enum.Enum) else members_of(export))
        else:
            callables = [function_for(export.name, export.item)]
            callables[0].is_public = export.is_public
        add_returned_calls(callables)
        found.extend(callables)
        for needed in needed_by(export, callables):
            if id(needed.item) not in listed:
                listed.add(id(needed.item))
                exports.append(needed)
    return found


def add_returned_calls(callables: list[Callable]) -> None:
    # The list grows as it is read, since a returned function may return another.
    for maker in callables:
        # A user can get the objects of a class that is not public, and so call their methods.
        is_reachable = maker.is_public or (maker.role == "method" and not maker.name.startswith("_"))
        if is_reachable and maker.role in ("function", "method") and maker.depth < MAX_RETURNED_DEPTH:
            returned = returned_by(maker.function, maker.result)
            if returned:
                maker.returns_function = True
                callables.append(ReturnedCall(maker, returned))


def has_members(kind: type) -> bool:
    return is_listable(kind) or (issubclass(kind, enum.Enum) and is_project_class(kind))


def is_listable(kind: type) -> bool:
    """Reports whether a class is one of the project's whose objects have members to call."""
    if not is_project_class(kind) or issubclass(kind, BaseException) or vouch_classes.is_typed_dict(kind):
        return False
    return class_type(kind).kind == "object"


def needed_by(export: Export, callables: list[Callable]) -> Iterator[Export]:
    """Yields a class's inner classes, the classes that signatures name, and what implements or makes those."""
    if isinstance(export.item, type):
        for name, item in vars(export.item).items():
            is_inner = isinstance(item, type) and item.__qualname__ == f"{export.item.__qualname__}.{name}"
            # Config and Meta hold settings for pydantic, Django and the like.
            if is_inner and has_members(item) and name not in ("Config", "Meta"):
                yield Export(name, item, export.is_public and not name.startswith("_"))
        yield from factories_in(export.item.__module__).get(export.item, ())
        yield from (Export(kind.__name__, kind, False) for kind in implementations_of(export.item) if is_listable(kind))
    hints = [callee.result for callee in callables]
    hints.extend(parameter.type for callee in callables for parameter in callee.parameters)
    named = list(dict.fromkeys(kind for described in hints for kind in classes_in(described)))
    for kind in named:
        if is_listable(kind):
            yield Export(kind.__name__, kind, False)
        elif is_record(kind):  # a TypedDict, whose fields no constructor names
            inner = [inner for field in fields_of(kind).values() for inner in classes_in(field.type)]
            named.extend(other for other in inner if other not in named)


@functools.cache
def factories_in(module_name: str) -> dict[type | None, list[Export]]:
    """Returns a module's functions without an underscore, by the class that each makes."""
    factories = collections.defaultdict(list)
    for name, item in list(vars(sys.modules[module_name]).items()):
        if not name.startswith("_") and is_project_callable(item) and not isinstance(item, type):
            callee = Callable("function", name, item)
            callee.result = result_of(item, None)
            factories[callee.made_class()].append(Export(name, item, False))
    return factories


def function_for(name: str, function: Any, owner: type | None = None) -> Callable:
    """Owner is the class of a static method or a class method."""
    callee = Callable("function", name, function, owner)
    receiver_class = owner if inspect.ismethod(function) else None
    callee.parameters = parameters_of(function, receiver_class)
    callee.result = result_of(function, receiver_class)
    return callee


def members_of(export: Export) -> Iterator[Callable]:
    kind = export.item
    if is_constructible(kind):
        constructor = Callable("constructor", export.name, kind, kind)
        constructor.parameters = parameters_of(kind)
        constructor.is_public = export.is_public
        yield constructor
    is_stateless = is_constructible(kind) and not has_state(kind)
    for name, item in own_attributes(kind).items():
        is_public = not name.startswith("_") or name in SPECIAL_METHODS
        for member in members_for(kind, name, item) if is_public or not name.startswith("__") else ():
            member.is_public = export.is_public and is_public and not is_placeholder(member.function)
            is_plain_method = member.role == "method" and not member.is_attribute and name not in COMPARISONS
            member.is_stateless = is_stateless and is_plain_method
            yield member
    for name in vouch_classes.public_fields(kind):
        field = Callable("field", name, None, kind)
        field.is_public = export.is_public
        yield field


def enum_functions_of(export: Export) -> Iterator[Callable]:
    """Yields an enum's static methods, and its own methods and properties as functions that take a member first."""
    kind = export.item
    for name, item in own_attributes(kind).items():
        if name in ("name", "value") or (name.startswith("_") and name not in SPECIAL_METHODS):
            continue
        if isinstance(item, types.DynamicClassAttribute):  # as enum.property is
            item = property(item.fget)
        for member in members_for(kind, name, item):
            if member.role == "setter" or not is_project_file(file_of(member.function)):
                continue
            if member.role == "method":
                if not kind.__members__:  # it is a base for other enums
                    continue
                member.role = "function"
                member.is_unbound = True
                member.parameters.insert(0, Parameter("self", class_type(kind)))
            member.is_public = export.is_public
            yield member


def members_for(kind: type, name: str, item: Any) -> Iterator[Callable]:
    """Yields what one attribute of a class offers."""
    if is_property(item):
        if getter_of(item):
            getter = method_for("method", name, getter_of(item), kind)
            getter.is_attribute = True
            yield getter
        if isinstance(item, property) and item.fset and not raised_by(item.fset):
            setter = method_for("setter", name, item.fset, kind)
            if getter_of(item) and setter.parameters and setter.parameters[0].type.kind == "any":
                setter.parameters[0] = setter.parameters[0]._replace(type=result_of(getter_of(item), kind))
            yield setter
    elif isinstance(item, (staticmethod, classmethod)):
        if not is_added_by_library(name, item.__func__):
            yield function_for(name, getattr(kind, name), kind)
    elif inspect.isfunction(unwrapped(item)) and not is_added_by_library(name, item):
        yield method_for("method", name, item, kind)


def is_added_by_library(name: str, function: Any) -> bool:
    """Of what a dataclass or a named tuple is given, only an order says more than its fields do."""
    return name.startswith("_") and name not in ORDERINGS and not is_project_file(file_of(function))


def method_for(role: str, name: str, function: Any, kind: type) -> Callable:
    method = Callable(role, name, function, kind)
    method.parameters = parameters_of(function, kind)
    if method.parameters and not method.parameters[0].is_variadic:
        del method.parameters[0]  # self
    if name in SPECIAL_METHODS and name != "__call__":
        # An operator has no way to pass any more.
        method.parameters = [parameter for parameter in method.parameters if parameter.default is NO_DEFAULT]
    if name != "__iter__":
        method.result = result_of(function, kind)
    if name in COMPARISONS and method.parameters and takes_any_relative(method.parameters[0], kind):
        method.parameters[0] = method.parameters[0]._replace(type=class_type(kind))
    return method


def takes_any_relative(operand: Parameter, kind: type) -> bool:
    """Reports whether an operand has no type, or that of a base class, which the host could not make."""
    return operand.type.kind == "any" or (operand.type.kind == "object" and operand.type.origin in kind.__mro__)


def is_placeholder(function: Any) -> bool:
    """An abstract method is none, since every object has one in its place."""
    return raised_by(function) == "NotImplementedError" and not getattr(function, "__isabstractmethod__", False)


def raised_by(function: Any) -> str:
    """Returns the name of an exception, if all that a function does is to raise that."""
    definition = definition_of(function)
    body = [statement for statement in definition.node.body if not is_docstring(statement)] if definition else []
    return last_name(body[0].exc) if len(body) == 1 and isinstance(body[0], ast.Raise) else ""


def has_state(kind: type) -> bool:
    foreign = [base for base in kind.__mro__[:-1] if not is_project_class(base)]
    if any(base.__module__ not in STATELESS_MODULES for base in foreign):
        return True
    attributes = own_attributes(kind)
    if "__new__" in attributes or ("__init__" in attributes and vouch_classes.constructor_of(kind)):
        return True
    return any(isinstance(item, STATE_TYPES) for name, item in attributes.items() if not is_machinery(name))


def is_machinery(name: str) -> bool:
    return name.startswith("__") or name in ("_is_protocol", "_is_runtime_protocol")
