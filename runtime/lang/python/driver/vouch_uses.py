"""Collects what the code has used of the world, until it is reported."""

from __future__ import annotations

import itertools

from vouch_callers import is_by_code
from vouch_host import Json

MAX_USES = 32

# The names, by their kind and whether they are paths that may lead out of the working folder.
# Each such group gets its turn in the report, so that many uses of one sort cannot hide one of another.
found: dict[tuple[str, bool], dict[str, None]] = {}


def note(kind: str, name: str = "") -> None:
    """Notes a use that is being made, if it is the code's."""
    if not has(kind, name) and is_by_code(kind):
        add(kind, name)


def add(kind: str, name: str = "") -> None:
    names = found.setdefault(group_of(kind, name), {})
    if len(names) < MAX_USES:
        names[name] = None


def has(kind: str, name: str) -> bool:
    return name in found.get(group_of(kind, name), ())


def group_of(kind: str, name: str) -> tuple[str, bool]:
    return kind, name.startswith(("/", ".."))


def take() -> list[Json]:
    """Returns the uses since the last call."""
    groups = [[describe(kind, name) for name in list(names)] for (kind, _), names in list(found.items())]
    found.clear()
    in_turns = itertools.chain.from_iterable(itertools.zip_longest(*groups))
    return [use for use in in_turns if use][:MAX_USES]


def describe(kind: str, name: str) -> Json:
    """The name of a file or a variable need not be valid Unicode, which the host's JSON has to be."""
    return {"kind": kind, "name": name.encode(errors="replace").decode()}
