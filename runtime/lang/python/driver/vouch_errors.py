"""Sorts Python's exceptions into the protocol's kinds of error."""

from __future__ import annotations

import dis
import errno
import os
import traceback

from vouch_host import Json
from vouch_modules import PROJECT

MAX_MESSAGE = 300

# These say something about the machine or about unfinished work, whoever raises them.
NEVER_DELIBERATE = (OSError, NotImplementedError, RecursionError)

# What the system says of a file that is missing, in the way or out of reach. Some of that has no class of its own.
FILE_ERRORS = (FileNotFoundError, FileExistsError, IsADirectoryError, NotADirectoryError, PermissionError)
FILE_ERROR_NUMBERS = (errno.EROFS, errno.ENOTEMPTY, errno.ENAMETOOLONG, errno.ELOOP)

# How the names of the files begin whose frames are only there to load the project's.
LOADING_FILES = ("vouch_", "<frozen importlib")

PROJECT_PREFIX = os.path.join(PROJECT, "")


class OverBudget(BaseException):
    """Stops a call that takes too long to be worth comparing. `except Exception` does not catch it."""


class Mismatch(Exception):
    """An argument that its parameter cannot hold."""


class CallbackError(Exception):
    """What a callback raises when the host says that it fails."""


def is_project_file(path: str) -> bool:
    return path.startswith(PROJECT_PREFIX) and "site-packages" not in path[len(PROJECT_PREFIX) :]


def is_deliberate(error: BaseException) -> bool:
    """Reports whether a raise or assert statement of the project's own made the error."""
    last = error.__traceback__
    if last is None or isinstance(error, NEVER_DELIBERATE):
        return False
    while last.tb_next:
        last = last.tb_next
    code = last.tb_frame.f_code
    return is_project_file(code.co_filename) and dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"


def outcome_of(error: BaseException) -> Json:
    """Returns the outcome of a call that has ended in an error."""
    if isinstance(error, (OverBudget, MemoryError)):
        return {"error": {"kind": "budget", "message": "it takes too long"}}
    if isinstance(error, Mismatch):
        return {"error": {"kind": "mismatch", "message": str(error)}}
    kind = "unexpected"
    if isinstance(error, SystemExit):
        kind = "exited"
    elif is_deliberate(error) or isinstance(error, CallbackError):
        kind = "raised"
    elif is_refusal(error):
        kind = "refused"
    names = [base.__name__ for base in type(error).__mro__ if is_specific(base)]
    described = {"kind": kind, "type": names[0] if names else "", "also": names[1:], "message": message_of(error)}
    return {"error": described}


def is_refusal(error: BaseException) -> bool:
    """Decimal("abc") fails with no ValueError, as int("abc") does."""
    is_bad_numeral = type(error).__name__ == "InvalidOperation" and "ConversionSyntax" in str(error)
    return isinstance(error, ValueError) or is_bad_numeral or is_file_error(error)


def is_file_error(error: BaseException) -> bool:
    if not isinstance(error, OSError):
        return False
    is_of_shutil = type(error).__module__ == "shutil"  # such as a copy of a file onto itself
    return isinstance(error, FILE_ERRORS) or error.errno in FILE_ERROR_NUMBERS or is_of_shutil


def is_specific(base: type) -> bool:
    return issubclass(base, BaseException) and base not in (Exception, BaseException)


def message_of(error: BaseException) -> str:
    name = type(error).__name__
    try:
        return f"{name}: {error}"[:MAX_MESSAGE]
    except Exception:  # its own __str__ has failed
        return name


def load_error_of(error: BaseException) -> Json:
    """Returns the load error for a file that has failed to load, with the last frame that is not the driver's."""
    cause = "unknown"
    if isinstance(error, ModuleNotFoundError):
        cause = "dependency"
    elif isinstance(error, SyntaxError) or type(error) is NameError:
        cause = "source"
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not os.path.basename(frame.filename).startswith(LOADING_FILES)]
    lines = traceback.format_list(theirs[-1:]) + traceback.format_exception_only(type(error), error)
    return {"cause": cause, "log": "".join(lines)}
