"""Turns the interpreter's audit events into uses. They come from packages and compiled modules too."""

from __future__ import annotations

import os
import sys
from typing import Any, Callable

import vouch_uses
from vouch_files import note_open, note_path
from vouch_host import MESSAGES_DESCRIPTOR, to_json, write_all

Handler = Callable[..., None]

OWN_HOSTS = ("", "localhost", "0.0.0.0", "127.0.0.1", "::", "::1")


def paths(*kinds: str) -> Handler:
    """Returns the handler of an event whose first arguments are paths, with the kind of use of each."""

    def handle(*args: Any) -> None:
        for kind, path in zip(kinds, args):
            if kind:
                note_path(kind, path)

    return handle


def named(kind: str, position: int) -> Handler:
    """Returns the handler of an event that has a name or an address among its arguments."""

    def handle(*args: Any) -> None:
        # A socket that is connected needs no address, and no host is looked up for one that is to listen.
        if args[position] is not None:
            vouch_uses.note(kind, name_in(args[position]))

    return handle


def fixed(kind: str, name: str = "") -> Handler:
    return lambda *_args: vouch_uses.note(kind, name)


def name_in(value: Any) -> str:
    if isinstance(value, tuple) and value:
        value = value[0]  # the host of an address
    return os.fsdecode(value) if isinstance(value, (str, bytes, os.PathLike)) else ""


def note_listing(path: Any) -> None:
    note_path("read", "." if path is None else path)


def note_exec(program: Any, *_args: Any) -> None:
    """The program takes the driver's place, so the uses are sent ahead."""
    vouch_uses.note("process", name_in(program))
    write_all(MESSAGES_DESCRIPTOR, (to_json({"signal": {"uses": vouch_uses.take()}}) + "\n").encode())


def events(names: str, handler: Handler) -> dict[str, Handler]:
    return dict.fromkeys(names.split(), handler)


HANDLERS: dict[str, Handler] = {
    "open": note_open,
    **events("os.listdir os.scandir", note_listing),
    **events("os.chdir os.getxattr os.listxattr", paths("read")),
    **events("os.mkdir os.remove os.rmdir os.truncate shutil.rmtree", paths("write")),
    **events("os.chflags os.chmod os.chown os.utime os.setxattr os.removexattr", paths("write")),
    **events("os.rename shutil.move", paths("write", "write")),
    **events("os.link shutil.copyfile shutil.copytree", paths("read", "write")),
    "os.symlink": paths("", "write"),
    **events("os.putenv os.unsetenv", named("env", 0)),
    **events("socket.connect socket.sendto socket.sendmsg", named("network", 1)),
    **events("socket.getaddrinfo socket.gethostbyname socket.gethostbyaddr socket.getnameinfo", named("network", 0)),
    "http.client.connect": named("network", 1),
    "syslog.syslog": fixed("network"),
    "socket.bind": fixed("listen"),
    **events("subprocess.Popen os.posix_spawn", named("process", 0)),
    "os.system": fixed("process", "sh"),
    # What a fork uses is not seen.
    **events("os.fork os.forkpty webbrowser.open", fixed("process")),
    "os.exec": note_exec,
    "sqlite3.connect": fixed("database", "sqlite3"),
}


def note_foreign_lookup(host: Any, *_args: Any) -> None:
    """A server looks up the address that it is to listen on, and asyncio does so in a thread that shows no caller."""
    if name_in(host) not in OWN_HOSTS:
        vouch_uses.note("network", name_in(host))


def watch(is_of_service: bool) -> None:
    if is_of_service:
        del HANDLERS["socket.bind"]
        HANDLERS["socket.getaddrinfo"] = note_foreign_lookup
    sys.addaudithook(on_event)


def on_event(event: str, args: tuple[Any, ...]) -> None:
    # Every call of id() comes here, so this has to be quick.
    if event in HANDLERS:
        HANDLERS[event](*args)
