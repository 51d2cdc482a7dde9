"""What instrumented code calls while it runs, and what those calls have collected for the current input.

Instrumented code finds these among the builtins, so that a module's own names stay as they are. A probe returns the
value that it is given, and the code itself then applies the operator. It never runs the project's code, so it tests
types with `is` and issubclass: isinstance reads __class__, and a set of types would hash a metaclass.
"""

from __future__ import annotations

import builtins
import enum
import itertools
import math
import operator
import sys
import typing
from collections.abc import Iterable
from typing import Any

from vouch_roundings import distance_to_tie

PREFIX = "__vouch_"

# The builtins that instrumented code uses. The two underscores at the end keep a class from mangling them.
TAKE = "__vouch_take__"
PATH = "__vouch_path__"
LENGTH = "__vouch_length__"
PATH_LIMIT = "__vouch_path_limit__"
CHECK_BUDGET = "__vouch_check_budget__"
MUTANT = "__vouch_mutant__"
WANTS_OPERANDS = "__vouch_wants_operands__"
TAKE_OUTCOME = "__vouch_take_outcome__"
COMPARE_LEFT = "__vouch_compare_left__"
COMPARE_RIGHT = "__vouch_compare_right__"
WATCH_LEFT = "__vouch_watch_left__"
WATCH_RIGHT = "__vouch_watch_right__"
CHECK_RANGE = "__vouch_check_range__"
ROUNDED = "__vouch_rounded__"
IN_PLACE = "__vouch_in_place__"

# The ways in which two operands are used.
COMPARED = 0  # left == right
CONTAINED = 1  # left in right
SEARCHED = 2  # left.find(right)
INDEXED = 3  # left[right]

NO_MUTANT = -1
MAX_DISTANCE = sys.float_info.max
MAX_OPERAND_LENGTH = 200
MAX_OPERAND_BITS = 640
# A set is sorted to be reported, which takes too long for a larger one.
MAX_SORTED = 2048

Operand = typing.Tuple[str, str]
Evaluation = typing.Tuple[Operand, ...]

# The entries and branches that have been taken and not yet counted. Appending is the cheapest probe that there is.
path: list[int] = []
distances: dict[int, float] = {}
# The evaluations of each comparison, by a key that tells them apart.
operands: dict[int, dict[Any, Evaluation]] = {}
has_overflowed = False

# The most evaluations to keep for a site, which is 0 unless operands are wanted, and the most keys of each.
max_evaluations = 0
max_keys = 0


def install() -> None:
    """Defines the builtins, other than those that belong to the meter."""
    vars(builtins).update(
        {
            TAKE: path.append,
            PATH: path,
            LENGTH: len,
            WANTS_OPERANDS: False,
            TAKE_OUTCOME: take_outcome,
            COMPARE_LEFT: compare_left,
            COMPARE_RIGHT: compare_right,
            WATCH_LEFT: watch_left,
            WATCH_RIGHT: watch_right,
            CHECK_RANGE: check_range,
            ROUNDED: rounded,
            IN_PLACE: {"+": operator.iadd, "-": operator.isub, "*": operator.imul},
        }
    )


def want_operands(evaluations: int, keys: int) -> None:
    global max_evaluations, max_keys
    max_evaluations = evaluations
    max_keys = keys
    vars(builtins)[WANTS_OPERANDS] = evaluations > 0


def take_outcome(if_true: int, value: Any) -> Any:
    """Counts a value that the code may not test. Its false branch is the site after its true one."""
    kind = type(value)
    has_known_truth = kind is bool or kind is int or kind is str or kind is list or value is None
    path.append(if_true + 1 if has_known_truth and not value else if_true)
    return value


def check_range(value: Any) -> Any:
    """Notes a result of arithmetic that 64 bits do not hold."""
    if type(value) is int and value.bit_length() > 63 and value != -(2**63):
        global has_overflowed
        has_overflowed = True
    return value


def rounded(site: int, value: Any, places: Any) -> Any:
    """Notes how near a value that is to be rounded is to a tie. A negative one counts for the next site."""
    distance = distance_to_tie(value, places)
    if distance is not None:
        site += math.copysign(1, value) < 0
        if abs(distance) < abs(distances.get(site, MAX_DISTANCE)):
            distances[site] = distance
    return value


def compare_left(site: int, left: Any, right: Any) -> Any:
    compare_right(site, left, right)
    return left


def compare_right(site: int, left: Any, right: Any) -> Any:
    """Notes the distance between two numbers or characters, and on request the operands."""
    if max_evaluations:
        watch(site, COMPARED, left, right)
    kind = type(left)
    other = type(right)
    if (kind is int or kind is float) and (other is int or other is float):
        try:
            distance = left - right
        except OverflowError:  # an integer that no float holds
            return right
    elif kind is str and other is str and len(left) == 1 == len(right):
        distance = ord(left) - ord(right)
    else:
        return right
    if abs(distance) < abs(distances.get(site, MAX_DISTANCE)):
        distances[site] = distance
    return right


def watch_left(site: int, use: int, left: Any, right: Any) -> Any:
    if max_evaluations:
        watch(site, use, left, right)
    return left


def watch_right(site: int, use: int, left: Any, right: Any) -> Any:
    if max_evaluations:
        watch(site, use, left, right)
    return right


def watch(site: int, use: int, left: Any, right: Any) -> None:
    """Keeps one evaluation of a comparison, if there is room for it."""
    kept = operands.setdefault(site, {})
    if len(kept) >= max_evaluations:
        return
    if use == COMPARED:
        keep_pair(kept, left, right)
    elif use == CONTAINED:
        keep_search(kept, right, left)
    elif use == SEARCHED or issubclass(type(left), dict):
        keep_search(kept, left, right)


def keep_pair(kept: dict[Any, Evaluation], left: Any, right: Any) -> None:
    first = operand_of(left)
    second = operand_of(right)
    if first and second:
        kept[first, second] = (first, second)


def keep_search(kept: dict[Any, Evaluation], container: Any, needle: Any) -> None:
    if type(container) is str:
        subject = operand_of(container)
        wanted = keys_of(needle) if type(needle) is tuple else [operand_of(needle)]  # startswith takes a tuple
        needles = tuple(filter(None, wanted))
        if subject and needles:
            kept[subject, needles] = (subject, *needles)
        return
    subject = operand_of(needle)
    if subject and (subject, id(container)) not in kept and (keys := keys_of(container)):
        kept[subject, id(container)] = (subject, *keys)


def keys_of(container: Any) -> list[Operand]:
    """Returns the first keys or items of a built-in collection, in an order that is the same in every run."""
    kind = type(container)
    if issubclass(kind, dict):
        return operands_of(itertools.islice(dict.keys(container), max_keys))
    if kind is list or kind is tuple:
        return operands_of(container[:max_keys])
    if (kind is set or kind is frozenset) and len(container) <= MAX_SORTED:
        return sorted(operands_of(container))[:max_keys]
    if kind is range:
        return operands_of((container.start, container.stop - 1))
    return []


def operands_of(values: Iterable[Any]) -> list[Operand]:
    # The copy is made in one step, during which no other thread can change the collection.
    return [operand for operand in map(operand_of, tuple(values)) if operand]


def operand_of(value: Any) -> Operand | None:
    """Returns a value in the protocol's form, if it is one that is reported."""
    kind = type(value)
    if kind is str:
        return ("string", value) if len(value) <= MAX_OPERAND_LENGTH else None
    if kind is int:
        return ("int", str(value)) if value.bit_length() <= MAX_OPERAND_BITS else None
    if kind is float:
        return ("float", repr(value))
    if issubclass(kind, enum.Enum):
        name = object.__getattribute__(value, "__dict__").get("_name_")
        return ("string", name) if type(name) is str else None
    return None
