"""Prints the syntax errors of files, without running them.

    vouch_compile.py FILE...

It is run in Python's isolated mode, in which it cannot import the files beside it.
"""

from __future__ import annotations

import sys


def main(paths: list[str]) -> int:
    status = 0
    for path in paths:
        try:
            with open(path, "rb") as file:
                compile(file.read(), path, "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as error:
            line = getattr(error, "lineno", 1)
            message = getattr(error, "msg", error)
            print(f"{path}:{line}: {message}")
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
