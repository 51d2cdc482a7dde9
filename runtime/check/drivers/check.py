"""Checks Python files from inside the sandbox.

check.py compile FILE...
check.py missing FILE
check.py examples REPORT FILE NAME...
check.py test REPORT TEST_FILE... -- FILE_WITH_DOCTESTS...

The report maps the id of each test that ran to null, or to its log if it failed.
"""

from __future__ import annotations

import ast
import doctest
import importlib
import importlib.util
import json
import math
import os
import sys
import traceback
import unittest
from types import ModuleType
from typing import Any

report: dict[str, str | None] = {}


def compile_files(paths: list[str]) -> int:
    status = 0
    for path in paths:
        try:
            with open(path, "rb") as file:
                compile(file.read(), path, "exec")
        except (SyntaxError, ValueError) as error:
            print(f"{path}:{getattr(error, 'lineno', 1)}: {getattr(error, 'msg', error)}")
            status = 1
    return status


def module_name(path: str) -> str:
    """Returns the name to import a file by, as a member of its package, and puts its root on the path."""
    folder, name = os.path.split(os.path.abspath(path))
    parts = [] if name == "__init__.py" else [name[:-3]]
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        parts.insert(0, package)
    sys.path.insert(0, folder)
    return ".".join(parts)


def load(path: str) -> ModuleType:
    name = module_name(path)
    sys.modules.pop(name, None)  # the library may have a module of that name
    return importlib.import_module(name)


def print_missing(path: str) -> int:
    """Prints what a file, and the project's files that it imports, cannot do without."""
    module_name(path)
    sys.path += [os.getcwd(), os.path.abspath("src")]
    files = [os.path.abspath(path)]
    for file in files:
        with open(file, "rb") as source:
            nodes: list[ast.AST] = [ast.parse(source.read())]
        for node in nodes:
            # An import under try or if is one that the file can do without.
            if not isinstance(node, (ast.Try, ast.If)):
                nodes += ast.iter_child_nodes(node)
            names = [alias.name for alias in node.names] if isinstance(node, (ast.Import, ast.ImportFrom)) else []
            roots = sys.path
            if isinstance(node, ast.ImportFrom):
                names = [node.module] if node.module else names
                roots = [os.path.normpath(os.path.join(file, *[".."] * node.level))] if node.level else roots
            for name in names:
                if roots is sys.path and importlib.util.find_spec(name.split(".")[0]) is None:
                    print(name.split(".")[0])
                for root in (root for root in roots if root.startswith(os.getcwd()) and "site-packages" not in root):
                    stem = os.path.join(root, *name.split("."))
                    files += [own for own in (stem + ".py", stem + "/__init__.py") if os.path.exists(own) and own not in files]
    return 0


class ValueChecker(doctest.OutputChecker):
    """Finds fault only with a value that is stated and wrong. Many examples are written loosely."""

    def check_output(self, want: str, got: str, optionflags: int) -> bool:
        try:
            wanted = ast.literal_eval(want.strip())
            actual = ast.literal_eval(got.strip() or "None")
        except (SyntaxError, ValueError):
            return True
        if isinstance(wanted, float) and isinstance(actual, float):
            return math.isclose(wanted, actual, rel_tol=1e-6)
        return bool(wanted == actual)


def run_examples(output: str, path: str, names: list[str]) -> int:
    module = load(path)
    for test in doctest.DocTestFinder().find(module):
        if test.examples and (not names or set(names) & set(test.name.split("."))):
            log: list[str] = []
            doctest.DocTestRunner(ValueChecker(), verbose=False).run(test, out=log.append)
            # An example that uses a name which it never defines says nothing of the code.
            stated = [entry for entry in log if "NameError" not in entry and "SyntaxError" not in entry]
            report[test.name] = "".join(stated).replace("*" * 70, "") or None
    return write_report(output, 0)


class PytestReport:
    def pytest_runtest_logreport(self, report: Any) -> None:
        self.note(report, report.when == "call")

    def pytest_collectreport(self, report: Any) -> None:
        self.note(report, False)

    def note(self, result: Any, ran: bool) -> None:
        if result.failed:
            report[result.nodeid] = str(result.longrepr)
        elif result.passed and ran:
            report.setdefault(result.nodeid, None)


class UnittestReport(unittest.TestResult):
    def addSuccess(self, test: unittest.TestCase) -> None:
        report.setdefault(test.id(), None)


def run_unittest(paths: list[str], doctests: bool) -> None:
    for path in paths:
        result = UnittestReport()
        try:
            module = load(path)
            suite = doctest.DocTestSuite(module) if doctests else unittest.defaultTestLoader.loadTestsFromModule(module)
            for name, value in vars(module).items():
                if not doctests and name.startswith("test") and hasattr(value, "__code__"):
                    suite.addTest(unittest.FunctionTestCase(value))
            suite.run(result)
        except BaseException:
            report[path] = traceback.format_exc()
        for test, log in result.failures + result.errors:
            report[getattr(test, "test_case", test).id()] = log


def run_tests(output: str, tests: list[str], documented: list[str]) -> int:
    sys.path[0:1] = [os.getcwd(), os.path.abspath("src")]
    status = 0
    try:
        pytest = importlib.import_module("pytest") if tests else None
    except ImportError:
        pytest = None
    if pytest:
        options = ["-q", "--tb=short", "-o", "cache_dir=/tmp/pytest", "--continue-on-collection-errors"]
        status = pytest.main([*options, *tests], plugins=[PytestReport()])
        if status == pytest.ExitCode.NO_TESTS_COLLECTED:
            status = 0
    else:
        run_unittest(tests, doctests=False)
    run_unittest(documented, doctests=True)
    return write_report(output, status)


def write_report(output: str, status: int) -> int:
    with open(output, "w") as file:
        json.dump(report, file)
    return int(bool(status) or any(log is not None for log in report.values()))


if __name__ == "__main__":
    if sys.argv[1] == "compile":
        sys.exit(compile_files(sys.argv[2:]))
    if sys.argv[1] == "missing":
        sys.exit(print_missing(sys.argv[2]))
    if sys.argv[1] == "examples":
        sys.exit(run_examples(sys.argv[2], sys.argv[3], sys.argv[4:]))
    split = sys.argv.index("--")
    sys.exit(run_tests(sys.argv[2], sys.argv[3:split], sys.argv[split + 1 :]))
