"""Finds the expressions that round a number, and measures how near each comes to a tie.

Languages part on ties, and code takes no branch at one. docs/driver-protocol.md defines the distance.
"""

from __future__ import annotations

import ast
import math
import re
import sys
from typing import Any

from vouch_syntax import is_repeatable, last_name

# A number that is this near to a whole count of units is not changed by rounding.
NOISE = 1e-6
MAX_PLACES = 9

# A format of a number with some places: alone, as in an f-string, and within a template.
FIXED_FORMAT = re.compile(r"\.(\d)([f%])$")
FIXED_FIELD = re.compile(r"%[-+ \d]*\.(\d)f|:[^{}]*\.(\d)f\}")
PLACES_OF_PERCENT = 2


def places_of_call(node: ast.Call) -> ast.expr | None:
    """Returns what a call of round or quantize rounds to, if that can be evaluated once more."""
    name = last_name(node.func)
    if name == "round" and len(node.args) == 1 and not node.keywords:
        return ast.Constant(0)
    if name == "round" and len(node.args) == 2 and is_repeatable(node.args[1]):
        return node.args[1]
    if name != "quantize" or not node.args:
        return None
    unit = node.args[0]
    if isinstance(unit, ast.Call) and unit.args and isinstance(unit.args[0], ast.Constant):
        return ast.Constant(len(str(unit.args[0].value).partition(".")[2]))
    return unit if is_repeatable(unit) else None


def places_of_format(spec: ast.expr | None) -> ast.expr | None:
    """Returns the places of a field in an f-string."""
    last = spec.values[-1] if isinstance(spec, ast.JoinedStr) and spec.values else None
    found = FIXED_FORMAT.search(str(last.value)) if isinstance(last, ast.Constant) else None
    if not found:
        return None
    return ast.Constant(int(found[1]) + (PLACES_OF_PERCENT if found[2] == "%" else 0))


def places_of_template(template: ast.expr) -> ast.expr | None:
    """Returns the places of the first such field in a string for % or for format."""
    found = FIXED_FIELD.search(str(template.value)) if isinstance(template, ast.Constant) else None
    return ast.Constant(int(found[1] or found[2])) if found else None


def distance_to_tie(number: Any, places: Any) -> float | None:
    """Returns None unless rounding changes the number. The places may be given by a unit, as to quantize."""
    decimal_type = getattr(sys.modules.get("_decimal"), "Decimal", None)  # only code that has loaded it has any
    if type(places) is decimal_type and places.is_finite():
        places = -int(places.as_tuple().exponent)
    is_decimal = type(number) is decimal_type and number.is_finite()
    if not (is_decimal or type(number) is float) or type(places) is not int or not 0 <= places <= MAX_PLACES:
        return None
    units = abs(float(number)) * 10**places
    if not math.isfinite(units) or abs(units - round(units)) < NOISE:
        return None
    # A float is a tie only if it is one in binary.
    halves = round(2 * units, MAX_PLACES) if is_decimal else abs(number) * 2 ** (places + 1)
    return float((halves + 1) % 4 - 2)
