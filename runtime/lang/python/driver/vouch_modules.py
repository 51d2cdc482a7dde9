"""Finds the name by which a file is imported, and loads it. The checks and the driver share this."""

from __future__ import annotations

import ast
import contextlib
import functools
import importlib
import os
import sys
import types
from typing import Callable

TreeOf = Callable[[str], ast.Module]

# A driver may be started in an input's folder. The checks and the recorder are started in the project.
PROJECT = os.path.realpath(os.environ.get("VOUCH_PROJECT", "."))


@functools.lru_cache(maxsize=None)
def parse(path: str) -> ast.Module:
    with open(path, "rb") as file:
        return ast.parse(file.read(), path)


def in_project(path: str) -> str:
    """Returns the absolute path of a file that is named from the project's root."""
    return os.path.normpath(os.path.join(PROJECT, path))


def project_roots() -> list[str]:
    """Returns the folders from which a project's code is usually imported."""
    return [PROJECT, os.path.join(PROJECT, "src")]


def is_index(path: str) -> bool:
    return os.path.basename(path) == "__init__.py"


def climb_packages(folder: str, names: list[str]) -> tuple[str, list[str]]:
    """Moves up while folder is a package. Returns the folder above those, and names with theirs in front."""
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        names = [package, *names]
    return folder, names


def locate(path: str) -> tuple[str, list[str]]:
    """Returns the folder from which a file is imported, and the parts of its dotted name."""
    folder, name = os.path.split(os.path.abspath(path))
    return climb_packages(folder, [] if is_index(path) else [os.path.splitext(name)[0]])


def make_importable(path: str) -> str:
    """Puts the root of a file's package on the import path, and returns the file's dotted name."""
    root, names = locate(path)
    sys.path.insert(0, root)
    return ".".join(names)


def import_file(path: str) -> types.ModuleType:
    """Imports a file as a test runner would."""
    name = make_importable(path)
    sys.modules.pop(name, None)  # the standard library may have a module of that name
    return importlib.import_module(name)


def has_relative_import(path: str) -> bool:
    return any(isinstance(node, ast.ImportFrom) and node.level for node in parse(path).body)


def is_in_package(path: str) -> bool:
    return len(locate(path)[1]) > 1 or has_relative_import(path)


def make_side_importable(path: str) -> str:
    """Is make_importable for a comparison, which does what it can to load a file.

    It also offers the project's roots, and takes a folder without __init__.py for a package if the file does.
    """
    root, names = locate(path)
    if len(names) == 1 and not is_index(path) and has_relative_import(path):
        above, package = os.path.split(root)
        root, names = climb_packages(above, [package, *names])
    sys.path[:] = dict.fromkeys([root, *sys.path, *project_roots()])
    return ".".join(names)


def load_side(path: str, tree_of: TreeOf = parse) -> types.ModuleType:
    """Loads a file whose functions are to be called, unless another has. If it is in no package, tree_of gives it."""
    last_root = sys.path[0]
    name = make_side_importable(path)
    if sys.path[0] != last_root:
        forget_namesakes(sys.path[0])
    if "." not in name and not is_index(path):
        if getattr(sys.modules.get(name), "__file__", None) == path:
            return sys.modules[name]
        return load_script(name, path, tree_of(path))
    # A module of the driver's or of the standard library may have the package's name already.
    top = name.partition(".")[0]
    folders = getattr(sys.modules.get(top), "__path__", ())
    if not any(path.startswith(os.path.join(folder, "")) for folder in folders):
        for loaded in list(sys.modules):
            if loaded.partition(".")[0] == top:
                del sys.modules[loaded]
    return importlib.import_module(name)


def forget_namesakes(root: str) -> None:
    """Unloads the scripts of the project's other folders for which this one has a file of the same name."""
    for file in os.listdir(root):
        name, extension = os.path.splitext(file)
        loaded = getattr(sys.modules.get(name), "__file__", None) if extension == ".py" else None
        if loaded and os.path.dirname(loaded) != root and loaded.startswith(os.path.join(PROJECT, "")):
            del sys.modules[name]


def imported_copies(modules: dict[str, types.ModuleType]) -> dict[str, types.ModuleType]:
    """Returns, by path, the modules that others have imported under another name. Their classes are the ones in use."""
    copies = {}
    for name, module in list(sys.modules.items()):
        path = vars(module).get("__file__") if type(module) is types.ModuleType else None
        if path in modules and len(name) > len(modules[path].__name__) and name == module.__name__:
            copies[path] = module
    return copies


def load_script(name: str, path: str, tree: ast.Module) -> types.ModuleType:
    """Loads a file that is in no package."""
    module = types.ModuleType(name)
    module.__file__ = path
    sys.modules[name] = module
    try:
        exec(compile(tree, path, "exec", dont_inherit=True), vars(module))
    except (EOFError, SystemExit, ValueError, IndexError):
        # It wants its input or its arguments. Its definitions can be had without them.
        for statement in tree.body:
            if not isinstance(statement, (ast.Expr, ast.For, ast.While)):
                with contextlib.suppress(Exception, SystemExit):
                    exec(compile(ast.Module([statement], []), path, "exec", dont_inherit=True), vars(module))
    except BaseException:
        sys.modules.pop(name, None)  # or another file could import the half that has run
        raise
    return module
