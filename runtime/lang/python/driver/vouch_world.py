"""Gives each input its variables and its time, and takes them away again."""

from __future__ import annotations

import contextlib
import os
import time
from typing import Any

import vouch_audit
import vouch_callers
import vouch_clock
import vouch_files
import vouch_http
import vouch_loops
import vouch_packages
import vouch_patches
import vouch_uses
import vouch_variables
from vouch_clock import clock
from vouch_host import Json

KEYS = {"stdin", "argv", "env", "now"}


class World:
    def __init__(self, is_watched: bool, is_of_service: bool = False) -> None:
        """Takes over the clock and HTTP. In a world that is watched, the code's uses are noted too."""
        self.is_watched = is_watched
        # Whether there is anything but the clock to restore.
        self.is_changed = False
        # What an input has replaced. None is for a variable that was not set.
        self.old_variables: dict[str, str | None] = {}
        self.old_folder: str | None = None

        vouch_patches.install()
        vouch_clock.install()
        vouch_http.install()
        if is_of_service:
            clock.is_of_service = True
            vouch_callers.excuse_servers()
        else:
            vouch_loops.install()
        vouch_variables.redirect_home()
        vouch_patches.observe(os, "chdir", self.remember_folder)
        if is_watched:
            vouch_variables.watch()
            vouch_files.watch()
            vouch_packages.watch()
            vouch_audit.watch(is_of_service)

    def end_loading(self) -> list[Json]:
        """Returns what the side has used while it loaded. It stays in any folder that it has gone to."""
        self.old_folder = None
        self.restore()
        uses = vouch_uses.take()
        return uses if self.is_watched else []

    def enter(self, world: Json) -> None:
        if "now" in world:
            clock.set(world["now"])
        if variables := world.get("env"):
            self.is_changed = True
            self.old_variables = {name: os.environ.get(name) for name in variables}
            set_variables(variables)

    def remember_folder(self, *_args: Any, **_keywords: Any) -> None:
        if self.old_folder is None:
            self.is_changed = True
            with contextlib.suppress(OSError):  # the code has removed it
                self.old_folder = os.getcwd()

    def restore(self) -> None:
        clock.reset()
        set_variables(self.old_variables)
        if self.old_folder:
            with contextlib.suppress(OSError):
                os.chdir(self.old_folder)
        self.old_variables = {}
        self.old_folder = None
        self.is_changed = False

    def may_have_written(self) -> bool:
        return not self.is_watched or any(kind == "write" for kind, _ in list(vouch_uses.found))


def check_keys(world: Json, known: set[str]) -> None:
    if unknown := world.keys() - known:
        raise ValueError(f"the world has the unknown key {min(unknown)}")


def set_variables(variables: dict[str, str | None]) -> None:
    for name, text in variables.items():
        if text is None:
            os.environ.pop(name, None)
        else:
            with contextlib.suppress(ValueError, OSError):  # no process can have it, as with "=" in its name
                os.environ[name] = text
    if "TZ" in variables:
        time.tzset()
