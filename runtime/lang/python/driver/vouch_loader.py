"""Instruments the project's files as they are loaded, and tells the host of their sites."""

from __future__ import annotations

import ast
import contextlib
import importlib.machinery
import os
import re
import sys
import types
import typing
import warnings
from collections.abc import Iterator

import vouch_modules
from vouch_errors import PROJECT_PREFIX, is_project_file
from vouch_host import Host
from vouch_instrument import instrument
from vouch_meter import CountingMeter
from vouch_saved import Saved, SavedFile
from vouch_sites import Sites

UNMEASURED_PATH = re.compile(
    r"(^|/)(test_[^/]*|[^/]*_test|tests?|conftest)\.py$|(^|/)tests?/"  # tests
    r"|(^|/)(_?vendor|third_party|dist-packages|lib/python3\.\d+t?)/"  # other projects, and an interpreter's library
)
# These compile a function's bytecode, or send it to another interpreter, where there are no probes.
BYTECODE_READERS = {"numba", "cloudpickle", "dill", "joblib", "pyspark", "ray"}
# The rewriter takes several frames for each level of a tree.
EXTRA_FRAMES = 4000
MAX_RECURSION_LIMIT = 2**31 - 1


class Instrumented(typing.NamedTuple):
    tree: ast.Module | None  # code that an earlier process has saved comes without it
    code: types.CodeType


class Loader:
    def __init__(
        self, host: Host, meter: CountingMeter, side: set[str], is_program: bool, has_mutants: bool, saves: bool = False
    ) -> None:
        """If it saves, it shares its work with later processes. That is for a side which needs no tree_of."""
        self.saves = saves
        self.host = host
        self.meter = meter
        self.side = side  # the paths of its files
        self.is_program = is_program
        self.has_mutants = has_mutants
        # By path. None is for a file that runs as it is.
        self.files: dict[str, Instrumented | None] = {}
        self.site_count = 0

    def install(self) -> None:
        """Takes over the loading of source files. A measured one neither reads nor writes a .pyc file."""
        source_loader = importlib.machinery.SourceFileLoader
        get_plain_code = source_loader.get_code
        exec_plain_module = source_loader.exec_module

        def get_code(loader: importlib.machinery.SourceFileLoader, name: str) -> types.CodeType | None:
            path = os.path.abspath(loader.path)
            # A subclass may compile the file in its own way.
            found = self.prepare(path) if type(loader) is source_loader and self.is_measured(path) else None
            return found.code if found else get_plain_code(loader, name)

        def exec_module(loader: importlib.machinery.SourceFileLoader, module: types.ModuleType) -> None:
            with self.meter.paused():
                exec_plain_module(loader, module)

        for method in (get_code, exec_module):
            setattr(source_loader, method.__name__, method)

    def is_measured(self, path: str) -> bool:
        if path in self.side:
            return True
        return is_project_file(path) and not UNMEASURED_PATH.search(path[len(PROJECT_PREFIX) :])

    def tree_of(self, path: str) -> ast.Module:
        found = self.prepare(path)
        return found.tree if found and found.tree else vouch_modules.parse(path)

    def prepare(self, path: str) -> Instrumented | None:
        """Returns a file's instrumented form, if it has one. The errors of a broken file come from its plain form."""
        if path not in self.files:
            with room_to_compile():
                self.files[path] = self.build(path)
        return self.files[path]

    def build(self, path: str) -> Instrumented | None:
        try:
            saved_file = SavedFile(path, self.has_mutants) if self.saves else None
            if saved_file and (found := self.reuse(saved_file.load())):
                return found
            plain = vouch_modules.parse(path)
            compile_module(plain, path)
        except (OSError, SyntaxError, ValueError, RecursionError):
            return None
        if imports_bytecode_reader(plain):
            return None
        sites = Sites(os.path.relpath(path, PROJECT_PREFIX))
        try:
            tree = instrument(plain, sites, self.has_mutants, self.is_program and path in self.side)
            # The host mostly numbers sites in the order in which this process sends them.
            sites.renumber(self.site_count)
            code = compile_module(tree, path)
        except Exception:  # a construct that the rewriter does not know, or a tree that is too deep
            return None
        if not sites.entries:
            return None
        first = self.host.ask({"sites": sites.entries})
        if first != self.site_count:
            sites.renumber(first)
            code = compile_module(tree, path)
        self.site_count = first + len(sites.entries)
        if saved_file:
            saved_file.save(Saved(sites.entries, first, code))
        return Instrumented(tree, code)

    def reuse(self, saved: Saved | None) -> Instrumented | None:
        """Code that was saved for another host may have other numbers for its sites."""
        if saved is None or self.host.ask({"sites": saved.sites}) != saved.first_site:
            return None
        self.site_count = saved.first_site + len(saved.sites)
        return Instrumented(None, saved.code)


def compile_module(tree: ast.Module, path: str) -> types.CodeType:
    return compile(tree, path, "exec", dont_inherit=True)


def imports_bytecode_reader(tree: ast.Module) -> bool:
    names: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names.extend(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.append(node.module)
    return any(name.partition(".")[0] in BYTECODE_READERS for name in names)


@contextlib.contextmanager
def room_to_compile() -> Iterator[None]:
    """Keeps the project's own settings from deciding whether a file can be instrumented."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(min(limit + EXTRA_FRAMES, MAX_RECURSION_LIMIT))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        sys.setrecursionlimit(limit)
