"""Finds a module's tests where pytest is not installed. The checks and the recorder share this."""

from __future__ import annotations

import importlib
import types
import unittest


def find_pytest() -> types.ModuleType | None:
    try:
        return importlib.import_module("pytest")
    except ImportError:
        return None


def suite_of(module: types.ModuleType) -> unittest.TestSuite:
    """Returns a module's test cases, and the plain functions that pytest would run."""
    suite = unittest.defaultTestLoader.loadTestsFromModule(module)
    for name, item in vars(module).items():
        if name.startswith("test") and hasattr(item, "__code__"):
            suite.addTest(unittest.FunctionTestCase(item))
    return suite
