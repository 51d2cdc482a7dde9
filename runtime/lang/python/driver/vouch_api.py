"""Lists the functions, classes, methods and fields that a loaded module offers."""

from __future__ import annotations

import dis
import enum
import inspect
import os
import types
from typing import Any

from vouch_hints import is_record
from vouch_host import Json
from vouch_probes import PREFIX
from vouch_signatures import has_result, parameters_of, takes_keywords

# The special methods that other languages have a name for.
SPECIAL_METHODS = {
    "__call__",
    "__contains__",
    "__delitem__",
    "__getitem__",
    "__iter__",
    "__len__",
    "__setitem__",
    "__str__",
}

# A class attribute of one of these types is taken to be state.
STATE_TYPES = (list, dict, set, int)


class Callable:
    """Something that the host can call."""

    def __init__(self, entry: Json, target: Any) -> None:
        """Entry is what the host is told. Target is the function, or for a member its class."""
        self.entry = entry
        self.target = target
        self.role: str = entry["role"]
        self.name: str = entry["name"]
        self.is_static = self.role == "function" and "class" in entry


def callables_of(module: types.ModuleType) -> list[Callable]:
    found: list[Callable] = []
    exported = getattr(module, "__all__", None)
    for name, item in list(vars(module).items()):
        is_own = is_defined_in(module, item)
        is_exported = name in (exported or ())
        if not callable(item) or not (is_own or is_exported or is_project_function(item)):
            continue
        is_public = is_exported
        if exported is None:
            is_public = is_own and not name.startswith(("_", "test_"))
        if not isinstance(item, type):
            entry = {"role": "function", "name": name, "public": is_public, **signature_of(item)}
            found.append(Callable(entry, item))
        elif not issubclass(item, (BaseException, enum.Enum)):
            for entry in members_of(name, item):
                entry["class"] = name
                entry["public"] = entry["public"] and is_public and not inspect.isabstract(item)
                found.append(Callable(entry, item))
    return found


def is_defined_in(module: types.ModuleType, item: Any) -> bool:
    """A package also owns what its submodules define."""
    home = getattr(item, "__module__", None) or ""
    is_package = hasattr(module, "__path__")
    return home == module.__name__ or (is_package and home.startswith(module.__name__ + "."))


def is_project_function(item: Any) -> bool:
    """A function that has moved to another file of the project is still offered by the file that imports it."""
    return inspect.isfunction(item) and item.__code__.co_filename.startswith(os.getcwd())


def signature_of(target: Any) -> Json:
    return {"params": parameters_of(target), "keywords": takes_keywords(target), "hasResult": has_result(target)}


def members_of(name: str, kind: type) -> list[Json]:
    """Returns the entries of a class's constructor, methods and fields."""
    attributes: dict[str, Any] = {}
    for base in reversed(kind.__mro__):
        if is_record(base):
            attributes.update(vars(base))
    constructor = {
        "role": "constructor",
        "name": name,
        "public": True,
        "params": parameters_of(kind),
        "keywords": takes_keywords(kind),
    }
    return [constructor, *methods_of(kind, attributes), *public_fields(attributes)]


def methods_of(kind: type, attributes: dict[str, Any]) -> list[Json]:
    is_stateless = not has_state(attributes)
    methods: list[Json] = []
    for name, item in attributes.items():
        is_public = not name.startswith("_") or name in SPECIAL_METHODS
        entry: Json = {"role": "method", "name": name, "public": is_public}
        if isinstance(item, (staticmethod, classmethod)):
            entry.update(signature_of(getattr(kind, name)), role="function")
        elif isinstance(item, property):
            entry.update(hasResult=True)
        elif inspect.isfunction(item) and (is_public or not name.startswith("__")):
            entry.update(signature_of(item), stateless=is_stateless, public=is_public and not is_placeholder(item))
            del entry["params"][:1]  # self
        else:
            continue
        methods.append(entry)
    return methods


def is_placeholder(method: types.FunctionType) -> bool:
    names = [name for name in method.__code__.co_names if not name.startswith(PREFIX)]
    return names == ["NotImplementedError"]


def has_state(attributes: dict[str, Any]) -> bool:
    if "__init__" in attributes:
        return True
    return any(isinstance(item, STATE_TYPES) for name, item in attributes.items() if not name.startswith("__"))


def public_fields(attributes: dict[str, Any]) -> list[Json]:
    """Returns the entries of the public attributes that the constructor sets."""
    code = getattr(attributes.get("__init__"), "__code__", None)
    if code is None:
        return []
    stored = [step.argval for step in dis.get_instructions(code) if step.opname == "STORE_ATTR"]
    return [
        {"role": "field", "name": name, "public": True}
        for name in dict.fromkeys(stored)
        if not name.startswith("_") and not isinstance(attributes.get(name), property)
    ]
