"""Converts the scalars that have a class of their own, such as decimals, dates, UUIDs, paths, URLs and patterns.

The classes are known by name, and a module is imported only when a value of its class has to be made.
A conversion that would lose something raises Mismatch.
"""

from __future__ import annotations

import datetime
import functools
import re
import sys
from typing import Any

from vouch_classes import is_project_class
from vouch_errors import Mismatch
from vouch_times import MICROSECOND_DIGITS, clock_text, make_clock, make_zone, zone_text

# By top-level module and class. An address, a clock and a zone are strings to the host.
KINDS = {
    ("datetime", "date"): "date",
    ("datetime", "time"): "clock",
    ("datetime", "timedelta"): "duration",
    ("datetime", "tzinfo"): "zone",
    ("decimal", "Decimal"): "decimal",
    ("fractions", "Fraction"): "decimal",
    ("ipaddress", "_IPAddressBase"): "address",
    ("os", "PathLike"): "path",
    ("pathlib", "PurePath"): "path",
    ("re", "Pattern"): "regex",
    ("urllib", "ParseResult"): "url",
    ("urllib", "SplitResult"): "url",
    ("uuid", "UUID"): "uuid",
}

MICROSECOND = datetime.timedelta(microseconds=1)
NANOSECONDS_PER_MICROSECOND = 1000
DATE_LENGTH = len("2024-02-29")

NUMERAL = r"(?a)[-+]?(\d+/\d+|(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?|Infinity|NaN)"
LEADING_FLAGS = r"(\(\?[aimsux]+\))*"
FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL}


@functools.cache
def kind_of(origin: type) -> str | None:
    """Returns the kind of a class's values, if they are exact ones."""
    for base in origin.__mro__:
        kind = KINDS.get((str(base.__module__).partition(".")[0], base.__name__))
        is_mixin = base is not origin and base.__name__ == "PathLike"
        if kind and not is_mixin and not is_project_class(base):  # a project may have a fractions.py
            return kind
    return None


def encode(value: Any, kind: str) -> list[Any] | None:
    """Returns None for a zone that has no name, and for one of the project's, which is an object like any other."""
    if kind == "zone":
        name = None if is_project_class(value.__class__) else zone_text(value)
        return ["string", name] if name else None
    if kind == "clock":
        return ["string", clock_text(value)]
    if kind == "url":
        return [kind, value.geturl()]
    if kind == "date":
        return [kind, value.isoformat()]
    if kind == "duration":
        return [kind, str(value // MICROSECOND * NANOSECONDS_PER_MICROSECOND)]
    if kind == "decimal":
        return [kind, decimal_text(value)]
    if kind == "regex":
        return [kind, pattern_text(value)]
    return ["string" if kind == "address" else kind, str(value)]


def decimal_text(value: Any) -> str:
    """A subclass may print itself in another way, as with a currency sign."""
    if hasattr(value, "denominator"):
        return str(value.numerator) if value.denominator == 1 else f"{value.numerator}/{value.denominator}"
    return "NaN" if value.is_nan() else str(sys.modules["decimal"].Decimal(value))


def pattern_text(pattern: re.Pattern[Any]) -> str:
    source = pattern.pattern if isinstance(pattern.pattern, str) else pattern.pattern.decode("latin-1")
    letters = "".join(letter for letter, flag in FLAGS.items() if pattern.flags & flag)
    prefix = f"(?{letters})" if letters else ""
    if pattern.flags & re.VERBOSE:
        prefix += "(?x)"  # without it the text would mean something else
    return prefix + re.sub(LEADING_FLAGS, "", source, count=1)


def make_number(text: str, origin: Any) -> Any:
    """Returns a numeral as an int, a float, a Fraction or a Decimal. With no origin, it is one of the last two."""
    import decimal
    import fractions

    if not re.fullmatch(NUMERAL, text):
        raise Mismatch(f"{text!r} is not a number")
    is_ratio = "/" in text
    origin = origin or (fractions.Fraction if is_ratio else decimal.Decimal)
    if issubclass(origin, fractions.Fraction) or (issubclass(origin, decimal.Decimal) and not is_ratio):
        return origin(text)
    if origin is float and text[-1].isalpha():
        return float(text)

    exact = fractions.Fraction(text)
    if origin in (int, float):
        number = origin(exact)
    else:
        digits = len(text) + exact.denominator.bit_length()  # enough for any quotient that ends
        number = origin(decimal.Context(prec=digits).divide(exact.numerator, exact.denominator))
    if fractions.Fraction(str(number)) != exact:
        raise Mismatch(f"{text} is not exactly a {origin.__name__}")
    return number


def make_date(text: str, origin: Any) -> datetime.date:
    # Before Python 3.11, fromisoformat takes neither Z nor most lengths of fraction.
    moment = datetime.datetime.fromisoformat(re.sub(r"\.(\d+)", in_microseconds, text).replace("Z", "+00:00"))
    is_day = not issubclass(origin, datetime.datetime) if origin else len(text) == DATE_LENGTH
    if origin not in (None, datetime.date, datetime.datetime):
        raise Mismatch(f"a {origin.__name__} cannot be made")
    if not is_day:
        return moment
    if moment.time() != datetime.time() or moment.utcoffset():
        raise Mismatch(f"{text} is more than a day")
    return moment.date()


def in_microseconds(fraction: re.Match[str]) -> str:
    digits = fraction[1].rstrip("0")
    if len(digits) > MICROSECOND_DIGITS:
        raise Mismatch("a datetime holds no nanoseconds")
    return "." + digits.ljust(MICROSECOND_DIGITS, "0")


def make_duration(text: str, origin: Any) -> Any:
    microseconds, rest = divmod(int(text), NANOSECONDS_PER_MICROSECOND)
    if rest:
        raise Mismatch("a timedelta holds no nanoseconds")
    return (origin or datetime.timedelta)(microseconds=microseconds)


def make_uuid(text: str, origin: Any) -> Any:
    import uuid

    return spelled((origin or uuid.UUID)(text), text.lower())


def make_path(text: str, origin: Any) -> Any:
    import pathlib

    is_concrete = origin and issubclass(origin, pathlib.PurePath)
    return spelled(origin(text) if is_concrete else pathlib.Path(text), text)


def make_url(text: str, origin: Any) -> Any:
    """Most code takes a URL as a string, so that is what it is without a class."""
    if origin is None:
        return text
    import urllib.parse

    parse = urllib.parse.urlsplit if issubclass(origin, urllib.parse.SplitResult) else urllib.parse.urlparse
    url = origin(*parse(text))
    if url.geturl() != text:
        raise Mismatch(f"a {origin.__name__} would change {text!r} to {url.geturl()!r}")
    return url


def make_address(text: str, origin: Any) -> Any:
    return origin(text)


def make_pattern(text: str, _origin: Any) -> re.Pattern[str]:
    leading = re.match(r"\(\?([ims]+)\)", text)
    if not leading:
        return re.compile(text)
    return re.compile(text[leading.end() :], sum(FLAGS[letter] for letter in set(leading[1])))


def spelled(value: Any, text: str) -> Any:
    """Returns a value if it has kept its text, which a path does not with a trailing slash."""
    if str(value) != text:
        raise Mismatch(f"a {type(value).__name__} would change {text!r} to {str(value)!r}")
    return value


# Each takes a text, and the class that is wanted or None.
MAKERS = {
    "address": make_address,
    "clock": make_clock,
    "date": make_date,
    "decimal": make_number,
    "duration": make_duration,
    "path": make_path,
    "regex": make_pattern,
    "url": make_url,
    "uuid": make_uuid,
    "zone": make_zone,
}


class DecimalContext:
    """The precision and rounding of decimals, as they were when this was made."""

    def __init__(self) -> None:
        module = sys.modules.get("decimal")
        self.saved = module.getcontext().copy() if module and hasattr(module, "getcontext") else None

    def restore(self) -> None:
        module = sys.modules.get("decimal")
        if module and hasattr(module, "setcontext"):
            module.setcontext(self.saved.copy() if self.saved else module.Context())
