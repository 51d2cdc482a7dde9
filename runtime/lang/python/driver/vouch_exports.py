"""Loads the modules of a side, and finds the functions and classes that they hold and which of those are public.

Of files, each offers its __all__, or else the names without an underscore that it defines.

A package's entry point is its top __init__.py. If that has __all__, the package offers just that, with the public
names of any submodule that is named there. Otherwise it offers what each of its modules does that is not private,
and what an __init__.py imports from private modules.
"""

from __future__ import annotations

import ast
import functools
import os
import types
import typing
from collections.abc import Iterator
from typing import Any

import vouch_modules
from vouch_classes import assignments_in
from vouch_errors import is_project_file, load_error_of
from vouch_host import Json
from vouch_sources import FUNCTION_NODES, file_of, relative, top_level, unwrapped

# To import one of these from a package is to run a program.
PROGRAM_FILES = ("__main__.py", "setup.py")
INDEX = "__init__.py"


class Export(typing.NamedTuple):
    name: str
    item: Any
    is_public: bool


class Side:
    """Some files that have been loaded."""

    def __init__(self, paths: list[str], folder: str, tree_of: vouch_modules.TreeOf = vouch_modules.parse) -> None:
        """Folder is "" unless the files are a package. If none of them loads, it raises what the first does."""
        self.folder = vouch_modules.in_project(folder) if folder else ""
        self.modules: dict[str, types.ModuleType] = {}
        self.failures: dict[str, BaseException] = {}
        if folder:
            paths = [path for path in paths if os.path.basename(path) not in PROGRAM_FILES] or paths
            paths = [*dict.fromkeys([*paths, *filter(None, map(self.entry_point_of, paths))])]
        for path in paths:
            try:
                self.modules[path] = vouch_modules.load_side(path, tree_of)
            except BaseException as error:
                self.failures[path] = error
        if not self.modules:
            raise self.failures[paths[0]]
        if len(paths) > 1:
            self.modules.update(vouch_modules.imported_copies(self.modules))

    def entry_point_of(self, path: str) -> str | None:
        """Returns the __init__.py of the package at the top of the folder that a file is in."""
        parts = os.path.relpath(os.path.dirname(path), self.folder).split(os.sep)
        for depth in range(3 if parts[0] == "src" else 2):
            index = os.path.normpath(os.path.join(self.folder, *parts[:depth], INDEX))
            if os.path.exists(index):
                return index
        return None

    def declared_api_of(self, path: str) -> types.ModuleType | None:
        """Returns the entry point of a file's package, if that has __all__."""
        entry_point = self.modules.get(self.entry_point_of(path) or "") if self.folder else None
        return entry_point if entry_point and "__all__" in vars(entry_point) else None

    def is_private(self, path: str) -> bool:
        parts = os.path.relpath(path, self.folder).split(os.sep)
        return any(part == "internal" or (part.startswith("_") and part != INDEX) for part in parts)

    def unloaded(self) -> list[Json]:
        return [
            {"file": relative(path), "log": load_error_of(error)["log"]}
            for path, error in self.failures.items()
            if not self.is_outside_api(path)
        ]

    def is_outside_api(self, path: str) -> bool:
        """A module that __all__ names is part of the API, though the entry point need not import it."""
        entry_point = self.declared_api_of(path)
        if entry_point is None:
            return False
        first = os.path.relpath(path, os.path.dirname(path_of(entry_point))).split(os.sep)[0]
        is_named = first.removesuffix(".py") in entry_point.__all__
        return not is_named or self.is_private(path)

    def exports(self) -> list[Export]:
        """Returns each function and class once, under the best of its names."""
        best: dict[Any, Export] = {}
        for export in self.all_names():
            # Each mention of a method makes a new object, which is equal to the others.
            key = export.item if isinstance(export.item, types.MethodType) else id(export.item)
            if key not in best or rank(export) > rank(best[key]):
                best[key] = export
        return list(best.values())

    def all_names(self) -> Iterator[Export]:
        for path, module in self.modules.items():
            for name, item in list(vars(module).items()):
                # A function that has moved to another file is still offered by the file that imports it.
                if is_project_callable(item) and (not isinstance(item, type) or is_defined_in(module, name, item)):
                    yield Export(name, item, False)
            entry_point = self.declared_api_of(path)
            if module is entry_point or not (entry_point or (self.folder and self.is_private(path))):
                for name, item in self.public_names(module, {module}):
                    if is_project_callable(item):
                        yield Export(name, item, True)

    def public_names(self, module: types.ModuleType, seen: set[types.ModuleType]) -> Iterator[tuple[str, Any]]:
        if "__all__" not in vars(module):
            for name, item in list(vars(module).items()):
                if not name.startswith(("_", "test_")) and callable(item) and self.is_offered(module, name, item):
                    yield name, item
            return
        for name in module.__all__:
            try:
                item = getattr(module, name)
            except Exception:  # the module's own __getattr__ may import it
                continue
            if not isinstance(item, types.ModuleType):
                yield name, item
            elif self.folder and item not in seen and is_project_file(path_of(item)):
                seen.add(item)
                yield from self.public_names(item, seen)

    def is_offered(self, module: types.ModuleType, name: str, item: Any) -> bool:
        if is_defined_in(module, name, item):
            return True
        return bool(self.folder) and vouch_modules.is_index(path_of(module)) and self.is_private(file_of(item) or ".")


def rank(export: Export) -> tuple[bool, bool]:
    """Of two public names, that of the definition is the better."""
    item = unwrapped(export.item)
    is_own_name = isinstance(item, (type, types.FunctionType)) and item.__name__ == export.name
    return export.is_public, is_own_name


def path_of(module: types.ModuleType) -> str:
    return vars(module).get("__file__") or ""


def is_project_callable(item: Any) -> bool:
    return callable(item) and type(item) is not types.GenericAlias and is_project_file(file_of(item))


def is_defined_in(module: types.ModuleType, name: str, item: Any) -> bool:
    """A package also owns what its submodules define."""
    path = path_of(module)
    if name in bound_names(path):
        return True
    home = file_of(item)
    return home == path or (vouch_modules.is_index(path) and home.startswith(path.removesuffix(INDEX)))


@functools.cache
def bound_names(path: str) -> set[str]:
    """Returns the names that a file defines or assigns. Another file's decorator or factory may give the value."""
    names = set()
    for statement in top_level(path):
        if isinstance(statement, (*FUNCTION_NODES, ast.ClassDef)):
            names.add(statement.name)
        for target, value in assignments_in(statement):
            if isinstance(target, ast.Name) and isinstance(value, ast.Call):
                names.add(target.id)
    return names
