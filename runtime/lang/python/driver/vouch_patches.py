"""Replaces functions of the standard library and of packages, without loading any that the code does not."""

from __future__ import annotations

import functools
import importlib.machinery
import os
import sys
import types
from typing import Any, Callable

# Libraries look a function up in these to learn what it can do.
CAPABILITIES = (os.supports_dir_fd, os.supports_effective_ids, os.supports_fd, os.supports_follow_symlinks)

Patch = Callable[[types.ModuleType], None]

# By the name of the module.
patches: dict[str, list[Patch]] = {}


class Replacement:
    """Stands in for a built-in function. Like that, and unlike a def, it does not become a method in a class."""

    __name__: str

    def __init__(self, original: Any, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, original, updated=())
        self.function = function

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self.function(*args, **keywords)

    def __reduce__(self) -> str:
        """It is copied and pickled by its name."""
        return self.__name__


def replace(module: types.ModuleType, name: str, function: Callable[..., Any]) -> None:
    """Puts a function in the place of a module's built-in one."""
    original = getattr(module, name)
    replacement = Replacement(original, function)
    replacement.__module__ = module.__name__
    setattr(module, name, replacement)
    for functions in CAPABILITIES:
        if original in functions:
            functions.add(replacement)


def observe(owner: Any, name: str, observer: Callable[..., None]) -> None:
    """Has a module's function or a class's method first pass its arguments to an observer."""
    found = vars(owner).get(name) or getattr(owner, name)
    original = found.__func__ if isinstance(found, classmethod) else found

    def observed(*args: Any, **keywords: Any) -> Any:
        observer(*args, **keywords)
        return original(*args, **keywords)

    if isinstance(original, type):
        raise TypeError(f"{name} is a class, which the code may need as one")
    if isinstance(owner, types.ModuleType) and not isinstance(original, types.FunctionType):
        replace(owner, name, observed)
        return
    wrapper = functools.wraps(original)(observed)
    setattr(owner, name, classmethod(wrapper) if isinstance(found, classmethod) else wrapper)


def after_import(name: str, patch: Patch) -> None:
    """Applies a patch to a module as soon as that has loaded."""
    patches.setdefault(name, []).append(patch)
    if name in sys.modules:
        patch(sys.modules[name])


def install() -> None:
    watch_loader(importlib.machinery.SourceFileLoader)
    watch_loader(importlib.machinery.ExtensionFileLoader)


def watch_loader(loader_class: Any) -> None:
    exec_plain_module = loader_class.exec_module

    def exec_module(loader: Any, module: types.ModuleType) -> None:
        exec_plain_module(loader, module)
        for patch in patches.get(loader.name, ()):
            patch(module)

    loader_class.exec_module = exec_module
