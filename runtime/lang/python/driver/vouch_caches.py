"""Empties the caches in the project's modules. A cached result would hide a mutant, or outlast one."""

from __future__ import annotations

import functools
import re
import sys
import types
from collections.abc import Container, Iterator
from typing import Any

CACHED_FUNCTION = type(functools.lru_cache(len))
CACHE_NAME = re.compile(r"(?i)memo(?!ry)|cache")


class Caches:
    """The functions that functools caches, and the dicts that are named as caches and start empty."""

    def __init__(self, paths: Container[str]) -> None:
        """It looks in those of the loaded modules that have one of the paths, and must do so before any input runs."""
        self.functions: list[Any] = []
        self.tables: list[dict[Any, Any]] = []
        for module in list(sys.modules.values()):
            if type(module) is types.ModuleType and vars(module).get("__file__") in paths:
                self.search(module)

    def search(self, module: types.ModuleType) -> None:
        for name, value in variables_of(module):
            if type(value) is CACHED_FUNCTION:
                self.functions.append(value)
            elif type(value) is dict and not value and CACHE_NAME.search(name):
                self.tables.append(value)

    def clear(self) -> None:
        for function in self.functions:
            function.cache_clear()
        for table in self.tables:
            table.clear()


def variables_of(module: types.ModuleType) -> Iterator[tuple[str, Any]]:
    """Yields what a module and its classes hold, and the defaults of their functions, as `memo={}`."""
    scopes: list[Any] = [module]
    scopes.extend(value for value in vars(module).values() if issubclass(type(value), type))
    for scope in scopes:
        for name, value in list(vars(scope).items()):
            if type(value) is staticmethod or type(value) is classmethod:
                value = value.__func__
            yield str(name), value
            if type(value) is types.FunctionType:
                parameters = value.__code__.co_varnames[: value.__code__.co_argcount]
                yield from zip(reversed(parameters), reversed(value.__defaults__ or ()))
