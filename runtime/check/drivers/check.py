"""Checks Python files from inside the sandbox.

check.py compile FILE...
check.py test REPORT TEST_FILE... -- FILE_WITH_DOCTESTS...

The report maps the id of each test that ran to null, or to its log if it failed.
"""

from __future__ import annotations

import doctest
import importlib
import json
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


def load(path: str) -> ModuleType:
    """Imports a file as a member of its package."""
    folder, name = os.path.split(os.path.abspath(path))
    parts = [] if name == "__init__.py" else [name[:-3]]
    while os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        parts.insert(0, package)
    sys.path.insert(0, folder)
    return importlib.import_module(".".join(parts))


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
    with open(output, "w") as file:
        json.dump(report, file)
    return int(bool(status) or any(log is not None for log in report.values()))


if __name__ == "__main__":
    if sys.argv[1] == "compile":
        sys.exit(compile_files(sys.argv[2:]))
    split = sys.argv.index("--")
    sys.exit(run_tests(sys.argv[2], sys.argv[3:split], sys.argv[split + 1 :]))
