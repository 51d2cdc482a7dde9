"""Keeps the usual servers in the driver's process, and serves an application that its file does not."""

from __future__ import annotations

import functools
import importlib
import inspect
import os
import threading
import types
from typing import Any

from vouch_callers import standard_caller
from vouch_patches import after_import
from vouch_routes import FLASK, STARLETTE, is_instance

LOOPBACK = "127.0.0.1"
APP_NAMES = ("app", "application", "api")
FACTORY_NAMES = ("create_app", "make_app", "build_app", "get_app", "create_application", "get_application")


class Servers:
    """What is known of the servers that the program has started."""

    def __init__(self) -> None:
        self.app: Any = None
        # After a response, Werkzeug waits 10 ms for more of the request, unless the client says that there is none.
        self.awaits_end_of_request = False
        # An ASGI application may go on after its response, with background tasks and the ends of its dependencies.
        self.running_calls = 0
        self.call_ended = threading.Condition()

    def install(self) -> None:
        after_import("socket", skip_name_lookup)
        after_import("werkzeug.serving", self.patch_werkzeug)
        after_import("uvicorn.config", self.patch_uvicorn)

    def wait_for_calls(self, seconds: float) -> None:
        with self.call_ended:
            self.call_ended.wait_for(lambda: self.running_calls == 0, seconds)

    def patch_werkzeug(self, module: Any) -> None:
        plain_run = module.run_simple

        @functools.wraps(plain_run)
        def run_simple(*args: Any, **keywords: Any) -> None:
            # The reloader would serve from another process. The debugger's page differs each time.
            arguments = inspect.signature(plain_run).bind(*args, **keywords).arguments
            arguments.update(use_reloader=False, use_debugger=False, processes=1)
            self.app = arguments["application"]
            self.awaits_end_of_request = True
            plain_run(**arguments)

        module.run_simple = run_simple
        # To print its own address, it would connect a socket to one outside the machine.
        module.get_interface_ip = lambda _family: LOOPBACK

    def patch_uvicorn(self, module: Any) -> None:
        plain_initialize = module.Config.__init__
        plain_load = module.Config.load

        @functools.wraps(plain_initialize)
        def initialize(config: Any, *args: Any, **keywords: Any) -> None:
            # A reloader or workers would be other processes, and uvloop listens where the driver cannot see it.
            keywords.update(reload=False, workers=1, loop="asyncio")
            plain_initialize(config, *args, **keywords)

        def load(config: Any) -> None:
            plain_load(config)
            self.app = config.loaded_app
            config.loaded_app = functools.partial(self.call_app, config.loaded_app)

        module.Config.__init__ = initialize
        module.Config.load = load

    async def call_app(self, app: Any, scope: Any, receive: Any, send: Any) -> Any:
        if scope["type"] != "http":
            return await app(scope, receive, send)
        self.running_calls += 1
        try:
            return await app(scope, receive, send)
        finally:
            with self.call_ended:
                self.running_calls -= 1
                self.call_ended.notify()


def skip_name_lookup(module: Any) -> None:
    """http.server asks for its own name as it starts, which can take seconds where no name server answers."""
    plain_getfqdn = module.getfqdn

    def getfqdn(name: str = "") -> Any:
        return "localhost" if standard_caller() == "http" else plain_getfqdn(name)

    module.getfqdn = getfqdn


def find_app(module: types.ModuleType) -> Any:
    """Returns the application among a module's variables, or None."""
    variables = dict(vars(module))
    for name in APP_NAMES:
        if is_app(variables.get(name)):
            return variables[name]
    return next(filter(is_of_framework, variables.values()), None)


def make_app(module: types.ModuleType) -> Any:
    """Returns what a module's factory makes, or None."""
    for name in FACTORY_NAMES:
        factory = vars(module).get(name)
        if callable(factory) and required_parameters(factory) == []:
            app = factory()
            return app if is_app(app) else None
    return None


def is_of_framework(value: Any) -> bool:
    return is_instance(value, *FLASK) or is_instance(value, *STARLETTE)


def is_app(value: Any) -> bool:
    return is_of_framework(value) or is_wsgi(value) or is_asgi(value)


def is_wsgi(value: Any) -> bool:
    names = required_parameters(value) or []
    return len(names) == 2 and ("env" in names[0] or "start" in names[1])


def is_asgi(value: Any) -> bool:
    names = required_parameters(value) or []
    return len(names) == 3 and "scope" in names[0]


def required_parameters(function: Any) -> list[str] | None:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # it cannot be called, or is built in
        return None
    return [p.name for p in parameters if p.default is p.empty and p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]


def serve(app: Any) -> None:
    """Serves an application as its framework's own command would."""
    port = int(os.environ.get("PORT", 0))
    if is_instance(app, *FLASK):
        app.run(host=LOOPBACK, port=port)
    elif is_wsgi(app):
        importlib.import_module("wsgiref.simple_server").make_server(LOOPBACK, port, app).serve_forever()
    else:
        importlib.import_module("uvicorn").run(app, host=LOOPBACK, port=port, access_log=False)
