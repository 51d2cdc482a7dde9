"""Watches os.environ, through which getenv, expandvars, Path.home and the like go too."""

from __future__ import annotations

import os
import pwd
from typing import Any

import vouch_uses
from vouch_patches import observe, replace

HOME_FIELD = 5  # of an entry in the table of users


def watch() -> None:
    environ_class = type(os.environ)
    observe(environ_class, "__getitem__", note_one)
    for method in ("__iter__", "__len__", "__repr__"):
        observe(environ_class, method, note_all)


def note_one(environ: Any, key: Any) -> None:
    if not isinstance(key, (str, bytes)) or not key:
        return
    # To copy the variables is to list them and then to look each up, which says no more.
    if vouch_uses.has("env", "") and os.fsencode(key) in environ._data:
        return
    vouch_uses.note("env", os.fsdecode(key))


def note_all(_environ: Any) -> None:
    vouch_uses.note("env")


def redirect_home() -> None:
    """Makes the table of users agree with HOME."""
    for name in ("getpwuid", "getpwnam"):
        redirect_lookup(name)


def redirect_lookup(name: str) -> None:
    original = getattr(pwd, name)

    def look_up(user: Any, /) -> Any:
        entry = original(user)
        if entry.pw_uid != os.getuid():
            return entry
        fields = list(entry)
        fields[HOME_FIELD] = os.environ.get("HOME", entry.pw_dir)
        return pwd.struct_passwd(fields)

    replace(pwd, name, look_up)
