"""Calls the functions of Python files, or runs one as a program or a service, as docs/driver-protocol.md says.

    vouch_driver.py functions|program|service plain|measure|mutate FOLDER FILE...

FOLDER is empty unless the files are a package.

The names of the driver's modules begin with vouch_, so that they cannot hide a module of the project.
"""

from __future__ import annotations

import _locale as locale  # importing locale would hide a module of the project by that name
import gc
import importlib.machinery
import os
import resource
import signal
import sys
import typing

if typing.TYPE_CHECKING:
    from vouch_host import Host, Streams
    from vouch_runner import Runner
    from vouch_service import Service

# A list of 2**31 items should fail at once, and not after filling the memory.
MAX_DATA_BYTES = 2 << 30
# Python refuses to print an integer of more than 4,300 digits, unless it is told otherwise.
MAX_INTEGER_DIGITS = 100_000


def keep_own_bytecode() -> None:
    """Has Python write .pyc files for the driver's modules alone. Compiling those takes most of a start."""
    prefix = os.path.join(os.path.dirname(os.path.abspath(__file__)), "vouch_")

    class KeepingLoader(importlib.machinery.SourceFileLoader):
        def get_code(self, name: str) -> typing.Any:
            setting = sys.dont_write_bytecode
            sys.dont_write_bytecode = not self.path.startswith(prefix)
            try:
                return super().get_code(name)
            finally:
                sys.dont_write_bytecode = setting

    folder = os.path.dirname(prefix)
    sys.path_importer_cache[sys.path[0]] = importlib.machinery.FileFinder(folder, (KeepingLoader, [".py"]))


def load(host: Host, streams: Streams, mode: str, measure: str, folder: str, paths: list[str]) -> Runner | Service:
    """Imports only the modules that the mode needs, since a service is started again and again."""
    if mode == "service":
        from vouch_service import Service

        return Service(host, streams, measure, paths[0])
    from vouch_runner import Runner

    return Runner(host, streams, mode, measure, folder, paths)


def replace_missing_locale() -> None:
    """Keeps setlocale from failing on a locale that this machine lacks, which it would not where that is in use."""
    current = locale.setlocale(locale.LC_ALL)
    try:
        locale.setlocale(locale.LC_ALL, "")
    except Exception:  # _locale.Error, which the type stubs lack
        os.environ["LC_ALL"] = "C.UTF-8"
    locale.setlocale(locale.LC_ALL, current)


def limit_memory() -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_DATA)
    soft = min(MAX_DATA_BYTES, hard) if hard > 0 else MAX_DATA_BYTES
    resource.setrlimit(resource.RLIMIT_DATA, (soft, hard))


def main() -> None:
    keep_own_bytecode()
    from vouch_errors import load_error_of
    from vouch_host import Host, Streams
    from vouch_modules import in_project
    from vouch_program import SIGNAL_STATUS, exit_at_once

    mode, measure, folder, *files = sys.argv[1:]
    sys.argv = files[:1]  # the code under test may parse its process's arguments
    host = Host()
    streams = Streams()
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(MAX_INTEGER_DIGITS)
    if "VOUCH_LOCALE" in os.environ:
        replace_missing_locale()
    try:
        driver = load(host, streams, mode, measure, folder, [in_project(file) for file in files])
    except BaseException as error:
        host.send({"loadError": load_error_of(error)})
        return
    try:
        limit_memory()
        gc.freeze()  # the collector need not search the modules and their trees again and again
        driver.serve()
    except MemoryError:
        # A result that is too large to send is a crash, which costs only its input.
        os.write(2, b"MemoryError\n")
        exit_at_once(SIGNAL_STATUS + signal.SIGABRT)
    except Exception as error:
        host.send({"bug": f"{type(error).__name__}: {error}"})


if __name__ == "__main__":
    main()
