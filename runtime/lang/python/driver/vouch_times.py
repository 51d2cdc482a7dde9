"""Converts time zones and times of day, which the protocol spells as strings."""

from __future__ import annotations

import datetime
import re
from typing import Any

from vouch_errors import Mismatch

OFFSET = r"(?a)([-+])(\d\d):([0-5]\d)"
# A time holds no more than microseconds.
CLOCK = r"(?a)(\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,6})0*)?)?"
MICROSECOND_DIGITS = 6


def zone_text(zone: Any) -> str | None:
    """Returns a zone's name or its fixed offset, if it has either."""
    if isinstance(zone, datetime.timezone):
        return zone_offset(zone) if zone.utcoffset(None) else "UTC"
    # These are the attributes of zoneinfo and pytz.
    name = getattr(zone, "key", None) or getattr(zone, "zone", None)
    return name if isinstance(name, str) else None


def zone_offset(zone: datetime.timezone) -> str:
    return datetime.time(tzinfo=zone).isoformat().removeprefix("00:00:00")


def make_zone(text: str, origin: Any) -> Any:
    zone = fixed_zone(text)
    if not isinstance(zone, origin):
        import zoneinfo

        zone = zoneinfo.ZoneInfo(text)
    if not isinstance(zone, origin):
        raise Mismatch(f"{text} is no {origin.__name__}")
    return zone


def fixed_zone(text: str) -> datetime.tzinfo | None:
    if text == "UTC":
        return datetime.timezone.utc
    match = re.fullmatch(OFFSET, text)
    if not match:
        return None
    offset = datetime.timedelta(hours=int(match[2]), minutes=int(match[3]))
    return datetime.timezone(-offset if match[1] == "-" else offset)


def clock_text(clock: datetime.time) -> str:
    """A fraction has no zeros at its end. A time that has an offset keeps it."""
    return re.sub(r"(\.\d*[1-9])0+(?!\d)", r"\1", clock.isoformat())


def make_clock(text: str, origin: Any) -> Any:
    match = re.fullmatch(CLOCK, text)
    if not match:
        raise Mismatch(f"a time cannot hold {text!r}")
    hour, minute, second, fraction = match.groups("0")
    return origin(int(hour), int(minute), int(second), int(fraction.ljust(MICROSECOND_DIGITS, "0")))
