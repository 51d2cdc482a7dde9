"""Decides from the stack whether a use of the world is the code's, or one that a library makes for itself.

The stack is read from the inside out, as far as the project's first frame. A use counts unless one of the frames on
the way is known to make such uses for its own ends. So it also counts if there is no frame of the project at all, as
in `pool.map(os.remove, paths)`.
"""

from __future__ import annotations

import enum
import functools
import os
import sys
import types

from vouch_errors import is_project_file

DRIVER_PREFIX = os.path.join(os.path.dirname(os.path.abspath(__file__)), "vouch_")
STANDARD_PREFIX = os.path.join(os.path.dirname(os.__file__), "")
PACKAGE_FOLDERS = ("/site-packages/", "/dist-packages/")

ALL_KINDS = frozenset(("env", "clock", "read", "write", "network", "listen", "process", "database"))
# What a package may do while it loads, to find its parts or to learn what the machine offers.
LOADING_KINDS = frozenset(("clock", "read", "listen", "process"))


def table(*rows: tuple[str, frozenset[str] | set[str]]) -> dict[str, frozenset[str]]:
    return {name: frozenset(kinds) for names, kinds in rows for name in names.split()}


# The kinds of use that do not count, by package, module or `module:function`.
OWN_USES = table(
    # The driver.
    ("vouch_annotations vouch_exports vouch_modules vouch_signatures vouch_world", ALL_KINDS),
    ("vouch_listeners:exchange vouch_saved vouch_host:discard_output", ALL_KINDS),
    # The standard library. A call of rmtree is reported, but not its steps, whose paths are not whole.
    ("shutil:_rmtree_safe_fd shutil:_rmtree_safe_fd_step", ALL_KINDS),
    ("importlib _frozen_importlib _frozen_importlib_external zipimport", ALL_KINDS),
    ("ctypes.util platform sysconfig uuid", ALL_KINDS),
    ("_colorize gettext inspect locale mimetypes pkgutil pydoc site traceback zoneinfo", {"env", "read"}),
    ("warnings _py_warnings tempfile:_get_default_tempdir", {"env", "read", "write"}),
    ("argparse getopt optparse os:get_exec_path os:cpu_count ssl subprocess tempfile urllib.request", {"env"}),
    ("asyncio", {"env", "clock"}),
    ("logging _strptime random", {"clock"}),
    # These look at each folder on the way to a file, and only work out its name.
    ("posixpath:realpath posixpath:_joinrealpath pathlib:resolve pathlib._local:resolve", {"read"}),
    # Packages for time zones, locales and logging, and those that look for their plugins.
    ("babel certifi dateutil.tz dateutil.zoneinfo pendulum.tz pytz tzdata tzlocal", {"env", "read"}),
    ("importlib_metadata importlib_resources pkg_resources pydantic.plugin", {"env", "read"}),
    ("colorlog logbook loguru pythonjsonlogger structlog tqdm", {"env", "clock"}),
    # HTTP clients look for proxies, credentials and certificates, and time their requests.
    ("http.cookiejar httpcore httpx requests urllib3", {"env", "clock", "read"}),
)

# More of the same, for a service. A file that a handler has its framework read or send still counts.
SERVER_USES = table(
    ("socketserver http.server wsgiref werkzeug.serving uvicorn", {"env", "clock", "read"}),
    ("aiohttp.web bottle hypercorn waitress vouch_service vouch_servers", {"env", "clock", "read"}),
    ("flask.app:run flask.app:__init__ flask.cli flask.sansio", {"env", "clock", "read"}),
    ("anyio click fastapi flask.app flask.helpers flask.sessions itsdangerous werkzeug", {"env", "clock"}),
    ("starlette.applications starlette.middleware starlette.responses", {"env", "clock"}),
)

# The kinds of use that count only if the project has a frame on the stack.
kinds_needing_project: set[str] = set()


def excuse_servers() -> None:
    """Leaves out what a server and its framework use for themselves, in the program's threads and in their own."""
    OWN_USES.update(SERVER_USES)
    own_kinds.cache_clear()
    kinds_needing_project.update(("env", "clock"))


class Origin(enum.Enum):
    PROJECT = enum.auto()
    PACKAGE = enum.auto()
    STANDARD = enum.auto()
    DRIVER = enum.auto()


@functools.cache
def origin_of(file: str) -> Origin:
    """Code with no file, such as the constructor of a dataclass, is taken for the standard library's."""
    if file.startswith(DRIVER_PREFIX):
        return Origin.DRIVER
    if any(folder in file for folder in PACKAGE_FOLDERS):
        return Origin.PACKAGE
    if file.startswith(("<", STANDARD_PREFIX)):
        return Origin.STANDARD
    return Origin.PROJECT if is_project_file(file) else Origin.PACKAGE


@functools.cache
def own_kinds(module: str, function: str) -> frozenset[str]:
    parts = module.split(".")
    names = [f"{module}:{function}", *(".".join(parts[: i + 1]) for i in range(len(parts)))]
    return frozenset(kind for name in names for kind in OWN_USES.get(name, ()))


def module_of(frame: types.FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def is_by_code(kind: str) -> bool:
    """Reports whether a use that is being made counts."""
    frame: types.FrameType | None = sys._getframe(1)
    is_by_package = False
    while frame:
        code = frame.f_code
        origin = origin_of(code.co_filename)
        if origin is Origin.PROJECT:
            return True
        if origin is Origin.STANDARD and is_by_package:
            # The standard library has only called the package, as an event loop or an import does.
            if kind in LOADING_KINDS and code.co_filename.startswith("<frozen importlib"):
                return False
        elif kind in own_kinds(module_of(frame), code.co_name):
            return False
        is_by_package = is_by_package or origin is Origin.PACKAGE
        frame = frame.f_back
    return kind not in kinds_needing_project


def standard_caller() -> str:
    """Returns the part of the standard library that has called the driver, or "" if something else has."""
    frame = sys._getframe(1)
    while frame.f_back and origin_of(frame.f_code.co_filename) is Origin.DRIVER:
        frame = frame.f_back
    is_standard = origin_of(frame.f_code.co_filename) is Origin.STANDARD
    return module_of(frame).partition(".")[0] if is_standard else ""
