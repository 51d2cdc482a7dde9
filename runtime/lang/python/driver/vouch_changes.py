"""Finds out whether a call has changed an argument, without running any of the project's code."""

from __future__ import annotations

import collections
from typing import Any

from vouch_classes import is_project_class, properties_of, stored_fields
from vouch_encode import Encoder, Parents, Wire

# Where the keys and items begin in an object's form.
FIRST_FIELD = 3
BUILT_IN_COLLECTIONS = (dict, list, tuple, set, frozenset, collections.deque)


class SnapshotEncoder(Encoder):
    """Takes the project's own collections by their fields. To read one may change it, as it does an LRU cache."""

    def encode_compound(self, value: Any, parents: Parents) -> Wire:
        if isinstance(value, BUILT_IN_COLLECTIONS) or not is_project_class(value.__class__):
            return super().encode_compound(value, parents)
        wire: Wire = ["object", type(value).__name__, ""]
        for name, item in stored_fields(value).items():
            if name not in properties_of(value.__class__):  # a cached property
                wire += [["string", str(name)], self.encode(item, parents)]
        return wire


def is_changed(old: Wire, new: Wire) -> bool:
    """A private field that gets its first value is no change: that is how a hash or a sort key is cached."""
    if old == new:
        return False
    if old[0] == new[0] == "object" and old[1] == new[1]:
        before = fields_in(old)
        after = fields_in(new)
        for name in {**before, **after}:
            was = before.get(name, ["null"])
            is_first_value = name.startswith("_") and was == ["null"]
            if not is_first_value and is_changed(was, after.get(name, ["null"])):
                return True
        return False
    if len(old) != len(new):
        return True
    return any(a != b if isinstance(a, str) or isinstance(b, str) else is_changed(a, b) for a, b in zip(old, new))


def fields_in(wire: Wire) -> dict[str, Wire]:
    return {key[1]: item for key, item in zip(wire[FIRST_FIELD::2], wire[FIRST_FIELD + 1 :: 2])}
