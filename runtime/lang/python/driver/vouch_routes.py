"""Reads the route table of a Flask, Starlette or FastAPI application, without what the framework adds by itself."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from typing import Any

from vouch_host import Json

FLASK = ("flask", "Flask")
STARLETTE = ("starlette.applications", "Starlette")

# As in /items/<int:id>.
FLASK_PARAMETER = re.compile(r"<(?:[^<>]*:)?(\w+)>")
METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
MAX_MIDDLEWARE = 20

Route = tuple[str, str]


def is_instance(value: Any, module: str, name: str) -> bool:
    """Tests for a framework's class, without loading the framework."""
    found = getattr(sys.modules.get(module), name, None)
    return isinstance(found, type) and issubclass(type(value), found)


def routes_of(app: Any) -> list[Json]:
    try:
        routes = dict.fromkeys(find_routes(app))
    except Exception:  # the table is only a hint, and another version may keep it in another way
        return []
    return [{"method": method, "path": path} for method, path in routes]


def find_routes(app: Any) -> Iterator[Route]:
    for _ in range(MAX_MIDDLEWARE):
        if is_instance(app, *FLASK):
            return flask_routes(app)
        if is_instance(app, *STARLETTE):
            return starlette_routes(app.routes, "")
        app = getattr(app, "app", None)  # by custom, what a middleware wraps
    return iter(())


def flask_routes(app: Any) -> Iterator[Route]:
    for rule in app.url_map.iter_rules():
        is_static = rule.endpoint.rpartition(".")[2] == "static"
        if is_static and is_defined_in("flask", app.view_functions.get(rule.endpoint)):
            continue
        methods = set(rule.methods or ())
        if getattr(rule, "provide_automatic_options", False):
            methods.discard("OPTIONS")
        yield from with_methods(methods, FLASK_PARAMETER.sub(r"{\1}", rule.rule))


def starlette_routes(routes: Any, prefix: str) -> Iterator[Route]:
    # Newer versions of FastAPI keep an included router as one route.
    flatten = getattr(sys.modules.get("fastapi.routing"), "iter_route_contexts", iter)
    for route in flatten(routes):
        endpoint = getattr(route, "endpoint", None)
        if endpoint is None:  # a mount
            yield from starlette_routes(getattr(route, "routes", ()), prefix + (getattr(route, "path", None) or ""))
        elif not is_defined_in("fastapi", endpoint):
            # An endpoint that is a class has a method for each that it takes.
            methods = getattr(route, "methods", None) or [name for name in METHODS if hasattr(endpoint, name.lower())]
            yield from with_methods(set(methods), prefix + route.path_format)


def with_methods(methods: set[str], path: str) -> list[Route]:
    if "GET" in methods:
        methods = methods - {"HEAD"}
    return [(method, path) for method in sorted(methods)]


def is_defined_in(package: str, function: Any) -> bool:
    return str(getattr(function, "__module__", "")).partition(".")[0] == package
