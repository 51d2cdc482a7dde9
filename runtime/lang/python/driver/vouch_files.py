"""Notes the files that the code uses."""

from __future__ import annotations

import os
import sys
from typing import Any

import vouch_uses
from vouch_callers import PACKAGE_FOLDERS, STANDARD_PREFIX
from vouch_patches import observe

WRITING_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND

# The functions of os that raise no audit event. os.path and pathlib ask their questions through these.
UNAUDITED = {
    **dict.fromkeys(("stat", "lstat", "access", "readlink", "statvfs"), "read"),
    **dict.fromkeys(("mkfifo", "mknod"), "write"),
}

TEMPORARY_PREFIX = os.path.join(os.environ["TMPDIR"], "")
# What is read here is part of the language or of a package.
LIBRARY_PREFIXES = (
    STANDARD_PREFIX,
    *(os.path.join(folder, "") for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder),
    *("/etc/localtime/", "/etc/timezone/", "/usr/share/zoneinfo/", "/usr/share/locale/"),
)


def watch() -> None:
    for name, kind in UNAUDITED.items():
        if hasattr(os, name):
            watch_function(os, name, kind)
    observe(os.path, "realpath", note_resolved)
    # Before Python 3.11, pathlib keeps the functions of os that there were when it loaded.
    accessor = getattr(sys.modules.get("pathlib"), "_NormalAccessor", None)
    for name in UNAUDITED:
        if hasattr(accessor, name):
            setattr(accessor, name, getattr(os, name))


def watch_function(owner: Any, name: str, kind: str, position: int = 0) -> None:
    """Watches a function that takes a path."""

    def note(*args: Any, **keywords: Any) -> None:
        note_path(kind, args[position] if position < len(args) else keywords.get("path"))

    observe(owner, name, note)


def note_resolved(*args: Any, strict: bool = False, **keywords: Any) -> None:
    """Only a strict realpath asks whether the file exists."""
    if strict:
        note_path("read", args[0] if args else keywords.get("filename"))


def note_open(path: Any, _mode: str | None, flags: int) -> None:
    if flags & WRITING_FLAGS:
        note_path("write", path)
    if not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
        note_path("read", path)


def note_path(kind: str, path: Any) -> None:
    """Notes a use of a path. Anything else is a descriptor or a stream, which was noted when it was opened."""
    if not isinstance(path, (str, bytes, os.PathLike)):
        return
    name = os.fsdecode(path)
    # With a slash at its end, a folder is within itself.
    normal = os.path.join(os.path.normpath(name), "")
    if normal.startswith(TEMPORARY_PREFIX) or (kind == "read" and is_library_path(normal)):
        return
    vouch_uses.note(kind, name)


def is_library_path(path: str) -> bool:
    is_in_package = os.path.isabs(path) and any(folder in path for folder in PACKAGE_FOLDERS)
    return is_in_package or path.startswith(LIBRARY_PREFIXES)
