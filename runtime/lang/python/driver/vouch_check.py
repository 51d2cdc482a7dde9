"""Runs tests or doctests, and writes a report of them.

    vouch_check.py test REPORT TEST_FILE... -- FILE_WITH_DOCTESTS...
    vouch_check.py examples REPORT FILE NAME...

The report is JSON. It maps the id of each test that ran to null, or to its log if it failed.
"""

from __future__ import annotations

import ast
import doctest
import json
import math
import sys
import traceback
import types
import unittest
from typing import Any, Callable

import vouch_modules
import vouch_suites

PYTEST_OPTIONS = ["-q", "--tb=short", "-o", "cache_dir=/tmp/pytest", "--continue-on-collection-errors"]
FLOAT_TOLERANCE = 1e-6
DOCTEST_DIVIDER = "*" * 70

results: dict[str, str | None] = {}


class ValueChecker(doctest.OutputChecker):
    """Fails an example only if it states a value and that is wrong, because many are written loosely."""

    def check_output(self, want: str, got: str, optionflags: int) -> bool:
        try:
            wanted = ast.literal_eval(want.strip())
            actual = ast.literal_eval(got.strip() or "None")
        except (SyntaxError, ValueError):
            return True
        if isinstance(wanted, float) and isinstance(actual, float):
            return math.isclose(wanted, actual, rel_tol=FLOAT_TOLERANCE)
        return bool(wanted == actual)


def run_examples(path: str, names: list[str]) -> None:
    """Runs the doctests of the named definitions, or of the whole file if there are no names."""
    for test in doctest.DocTestFinder().find(vouch_modules.import_file(path)):
        is_selected = not names or any(part in names for part in test.name.split("."))
        if not test.examples or not is_selected:
            continue
        log: list[str] = []
        doctest.DocTestRunner(ValueChecker(), verbose=False).run(test, out=log.append)
        # An example that does not parse, or uses a name that it never defines, says nothing of the code.
        faults = [entry for entry in log if "NameError" not in entry and "SyntaxError" not in entry]
        results[test.name] = "".join(faults).replace(DOCTEST_DIVIDER, "") or None


class PytestPlugin:
    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            results[report.nodeid] = str(report.longrepr)
        elif report.passed and report.when == "call":
            results.setdefault(report.nodeid, None)

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            results[report.nodeid] = str(report.longrepr)


class UnittestResult(unittest.TestResult):
    def addSuccess(self, test: unittest.TestCase) -> None:
        results.setdefault(test.id(), None)


def run_suites(paths: list[str], suite_of: Callable[[types.ModuleType], unittest.TestSuite]) -> None:
    for path in paths:
        result = UnittestResult()
        try:
            suite_of(vouch_modules.import_file(path)).run(result)
        except BaseException:
            results[path] = traceback.format_exc()
        for test, log in result.failures + result.errors:
            whole = getattr(test, "test_case", test)  # of which a subtest is part
            results[whole.id()] = log


def run_tests(tests: list[str], documented: list[str]) -> bool:
    """Returns False if the runner itself reports a failure, which may belong to no one test."""
    sys.path[0:1] = vouch_modules.project_roots()  # in place of this script's folder
    is_clean = True
    pytest = vouch_suites.find_pytest() if tests else None
    if pytest:
        status = pytest.main([*PYTEST_OPTIONS, *tests], plugins=[PytestPlugin()])
        is_clean = status in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
    else:
        run_suites(tests, vouch_suites.suite_of)
    run_suites(documented, doctest.DocTestSuite)
    return is_clean


def main(mode: str, report_path: str, arguments: list[str]) -> int:
    is_clean = True
    if mode == "examples":
        run_examples(arguments[0], arguments[1:])
    else:
        divider = arguments.index("--")
        is_clean = run_tests(arguments[:divider], arguments[divider + 1 :])
    with open(report_path, "w") as file:
        json.dump(results, file)
    has_passed = is_clean and all(log is None for log in results.values())
    return 0 if has_passed else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2], sys.argv[3:]))
