"""Loads a Python file as a member of its package, and describes what it offers."""

from __future__ import annotations

import ast
import collections.abc as abc
import datetime
import dis
import enum
import importlib
import inspect
import os
import sys
import types
import typing
from typing import Any

from vouch_values import encode, function_of, hints_of, is_record, options_of

Json = typing.Dict[str, Any]

# The special methods that other languages have a name for.
SPECIAL = {"__len__", "__str__", "__contains__", "__getitem__", "__setitem__", "__delitem__", "__iter__", "__call__"}

MAX_NESTING = 3  # of a type within itself, as in a tree

KINDS: list[tuple[Any, str]] = [
    (bool, "bool"),
    (int, "int"),
    (float, "float"),
    (str, "string"),
    ((bytes, bytearray), "bytes"),
    (datetime.date, "date"),
    (type(None), "null"),
    (tuple, "tuple"),
    (abc.Mapping, "map"),
    (abc.Set, "set"),
    (abc.Iterable, "list"),
    (abc.Callable, "function"),
]


def module_name(path: str) -> str:
    """Returns the name to import a file by, and puts its root on the path."""
    folder, name = os.path.split(path)
    parts = [] if name == "__init__.py" else [name[:-3]]
    with open(path, "rb") as file:
        is_member = b"\nfrom ." in b"\n" + file.read() and bool(parts)
    while os.path.exists(os.path.join(folder, "__init__.py")) or (is_member and len(parts) == 1):
        folder, package = os.path.split(folder)
        parts.insert(0, package)
    sys.path[:0] = [folder]
    sys.path.extend([os.getcwd(), os.path.abspath("src")])
    return ".".join(parts)


def parse(path: str) -> ast.Module:
    with open(path, "rb") as file:
        return ast.parse(file.read(), path)


def load(path: str) -> types.ModuleType:
    name = module_name(path)
    package = name if path.endswith("__init__.py") else name.rpartition(".")[0]
    if package:
        # A module of ours or of the library's may have the name already.
        for loaded in [key for key in sys.modules if key.split(".")[0] == package.split(".")[0]]:
            del sys.modules[loaded]
        return importlib.import_module(name)
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = path
    tree = parse(path)
    try:
        exec(compile(tree, path, "exec"), vars(module))
    except (EOFError, SystemExit, ValueError, IndexError):
        # A script that wants its input. Its definitions can be had without.
        for statement in tree.body:
            if not isinstance(statement, (ast.Expr, ast.For, ast.While)):
                try:
                    exec(compile(ast.Module([statement], []), path, "exec"), vars(module))
                except (Exception, SystemExit):
                    continue
    return module


def type_of(hint: Any, seen: tuple[Any, ...] = ()) -> Json:
    if len(options_of(hint)) > 1:
        options = sorted(options_of(hint), key=lambda option: option is type(None))
        return {"kind": "union", "items": [type_of(option, seen) for option in options]}
    origin, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if origin is typing.Literal:
        return {"kind": "enum", "values": [encode(part) for part in parts]}
    if not isinstance(origin, type):
        return {"kind": "any"}
    if origin in seen and len(seen) >= MAX_NESTING:
        return {"kind": "null"}
    if issubclass(origin, enum.Enum):
        return {"kind": "enum", "values": [encode(member) for member in origin]}
    if origin.__name__ in ("Decimal", "Fraction"):
        return {"kind": "float"}
    if is_record(origin):
        if issubclass(origin, dict):
            fields = [{"name": name, "type": type_of(item, (*seen, origin))} for name, item in hints_of(origin).items()]
        else:
            fields = parameters(origin, (*seen, origin))
        return {"kind": "object", "name": origin.__name__, "fields": fields}
    kind = next((kind for base, kind in KINDS if issubclass(origin, base)), "any")
    if kind == "tuple" and (not parts or ... in parts):
        kind, parts = "list", parts[:1]
    return {"kind": kind, "items": [type_of(part, seen) for part in parts if kind != "function"]}


def parameters(target: Any, seen: tuple[Any, ...] = ()) -> list[Json]:
    try:
        signature = inspect.signature(target)
    except (TypeError, ValueError):
        return []
    hints = hints_of(target)
    result: list[Json] = []
    for name, p in signature.parameters.items():
        entry: Json = {"name": name, "type": type_of(hints.get(name), seen), "keyword": p.kind == p.KEYWORD_ONLY}
        if p.kind == p.VAR_KEYWORD:
            known = {entry["name"] for entry in result}
            result += [{**p, "keyword": True} for p in forwarded(target, name, seen) if p["name"] not in known]
            continue
        if p.kind == p.VAR_POSITIONAL:
            entry.update(type={"kind": "list", "items": [entry["type"]]}, variadic=True, optional=True)
        elif p.default is not p.empty:
            entry.update(optional=True, default=encode(p.default))
            if callable(p.default):
                entry["type"] = {"kind": "function"}
        result.append(entry)
    return result


def forwarded(target: Any, keywords: str, seen: tuple[Any, ...]) -> list[Json]:
    """Returns the optional parameters of whatever target passes its **keywords on to."""
    target = inspect.unwrap(target)
    if not inspect.isfunction(target) or target in seen or not os.path.exists(target.__code__.co_filename):
        return []
    for definition in ast.walk(parse(target.__code__.co_filename)):
        if isinstance(definition, ast.FunctionDef) and definition.name == target.__name__:
            for node in ast.walk(definition):
                if not isinstance(node, ast.Call) or not isinstance(node.func, ast.Name):
                    continue
                if any(k.arg is None and getattr(k.value, "id", "") == keywords for k in node.keywords):
                    given = {k.arg for k in node.keywords}
                    found = parameters(target.__globals__.get(node.func.id), (*seen, target))[len(node.args) :]
                    return [p for p in found if p.get("optional") and not p.get("variadic") and p["name"] not in given]
    return []


def takes_keywords(target: Any) -> bool:
    code = getattr(function_of(target), "__code__", None)
    return bool(code and code.co_flags & inspect.CO_VARKEYWORDS)


def has_result(target: Any) -> bool:
    code = getattr(inspect.unwrap(target), "__code__", None)
    steps = list(dis.get_instructions(code)) if code else []
    returned = [
        step if step.opname == "RETURN_CONST" else last for last, step in zip(steps, steps[1:]) if step.opname.startswith("RETURN_")
    ]
    return not code or any(not step.opname.endswith("_CONST") or step.argval is not None for step in returned)


def about(target: Any, skip: int = 0) -> Json:
    return {"params": parameters(target)[skip:], "keywords": takes_keywords(target), "hasResult": has_result(target)}


def describe(module: types.ModuleType) -> list[tuple[Json, Any]]:
    """Returns each callable with the function or class to call it by."""
    found: list[tuple[Json, Any]] = []
    listed = getattr(module, "__all__", None)
    for name, item in list(vars(module).items()):
        home = getattr(item, "__module__", None) or ""
        is_own = home == module.__name__ or (hasattr(module, "__path__") and home.startswith(module.__name__ + "."))
        # A function that has moved to another file of the project is still offered here.
        is_moved = inspect.isfunction(item) and item.__code__.co_filename.startswith(os.getcwd())
        if not callable(item) or not (is_own or is_moved or name in (listed or ())):
            continue
        public = name in listed if listed is not None else is_own and not name.startswith(("_", "test_"))
        if not isinstance(item, type):
            found.append(({"role": "function", "name": name, "public": public, **about(item)}, item))
        elif not issubclass(item, (BaseException, enum.Enum)):
            found += members(name, item, public and not inspect.isabstract(item))
    return found


def members(owner: str, kind: Any, public: bool) -> list[tuple[Json, Any]]:
    own = {name: item for base in reversed(kind.__mro__) if is_record(base) for name, item in vars(base).items()}
    stateless = "__init__" not in own and not any(
        isinstance(item, (list, dict, set, int)) for name, item in own.items() if name[:2] != "__"
    )
    found: list[tuple[Json, Any]] = []

    def add(role: str, name: str, is_public: bool, **more: Any) -> None:
        found.append(({"role": role, "class": owner, "name": name, "public": public and is_public, **more}, kind))

    add("constructor", owner, True, params=parameters(kind), keywords=takes_keywords(kind))
    for name, item in own.items():
        is_public = not name.startswith("_") or name in SPECIAL
        if isinstance(item, (staticmethod, classmethod)):
            add("function", name, is_public, **about(getattr(kind, name)))
        elif isinstance(item, property):
            add("method", name, is_public, hasResult=True)
        elif inspect.isfunction(item) and (is_public or not name.startswith("__")):
            is_public = is_public and item.__code__.co_names != ("NotImplementedError",)
            add("method", name, is_public, stateless=stateless, **about(item, skip=1))
    code = getattr(own.get("__init__"), "__code__", None)
    stored = [step.argval for step in dis.get_instructions(code) if step.opname == "STORE_ATTR"] if code else []
    for name in dict.fromkeys(stored):
        if not name.startswith("_") and not isinstance(own.get(name), property):
            add("field", name, True)
    return found


def outline(path: str) -> Json:
    """Returns the file's definitions, and the lines that a call can reach."""
    tree = parse(path)
    blocks = []
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            # A method is reached by its name, unless the language calls it.
            for part in node.body:
                name = getattr(part, "name", "__")
                blocks.append({"name": node.name if name.startswith("__") else name, "start": part.lineno, "end": part.end_lineno})
            blocks.append({"name": node.name, "start": node.lineno, "end": node.lineno})
            continue
        for name in [getattr(node, "name", ""), *(getattr(target, "id", "") for target in getattr(node, "targets", []))]:
            if name:
                blocks.append({"name": name, "start": node.lineno, "end": node.end_lineno})

    def runs(node: ast.stmt) -> bool:
        is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        return not is_docstring and not isinstance(node, (ast.Global, ast.Nonlocal, ast.Try, ast.Pass, ast.AnnAssign))

    bodies = [node.body for node in ast.walk(tree) if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef))]
    if sys.argv[1] == "program":
        bodies = [tree.body]
    statements = [node for body in bodies for top in body for node in ast.walk(top) if isinstance(node, ast.stmt) and runs(node)]
    # A statement is reached if any line of its head is.
    heads = {}
    for node in statements:
        inner = getattr(node, "body", None)
        for line in range(node.lineno, max(inner[0].lineno - 1, node.lineno) + 1 if inner else (node.end_lineno or 0) + 1):
            heads[line] = node.lineno
    return {"blocks": blocks, "lines": sorted(set(heads.values())), "heads": heads}
