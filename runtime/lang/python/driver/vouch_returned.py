"""Finds the signature of the function that a function returns, without calling either.

An inner function does not exist until its maker runs. So its header is compiled alone into a stub, which has the
same name, file and line, and can be inspected as any function of the project is.
"""

from __future__ import annotations

import ast
import typing
from typing import Any

from vouch_hints import ANY, Type
from vouch_signatures import NO_DEFAULT, Parameter, has_result, parameters_of, result_of
from vouch_sources import FUNCTION_NODES, Definition, FunctionNode, definition_of, flattened, is_store, unwrapped
from vouch_syntax import call, last_name, rebuilt

InnerFunction = typing.Union[FunctionNode, ast.Lambda]

# These decorators leave a function's parameters as they are.
TRANSPARENT_DECORATORS = ("wraps", "cache", "lru_cache")


class Returned(typing.NamedTuple):
    """A function that another returns."""

    # None if not even their number is known.
    parameters: list[Parameter] | None
    result: Type
    has_result: bool
    # A function with its signature, if there is one.
    stub: Any


def returned_by(maker: Any, declared: Type) -> Returned | None:
    """Describes the result of a function, if that is a function too. Declared is the type of the result."""
    options = declared.options()
    if len(options) != 1 or options[0].kind not in ("function", "any"):
        return None
    hinted = options[0]
    if hinted.kind == "function" and hinted.origin:  # a protocol with __call__
        stub = hinted.origin.__call__
        result = result_of(stub, hinted.origin)
        return Returned(parameters_of(stub, hinted.origin)[1:], result, result.kind != "null", None)

    inner = inner_function(maker)
    if inner is None and hinted.kind == "any":
        return None
    stub = stub_for(inner, unwrapped(maker)) if inner else None
    parameters = parameters_of(stub) if stub else None
    if hinted.kind == "function" and not hinted.is_open:
        parameters = declared_parameters(hinted.items, parameters or [])
    result = hinted.returns or ANY
    if stub and result.kind == "any":
        result = result_of(stub, None)
    return Returned(parameters, result, result.kind != "null" and has_result(stub, result), stub)


def declared_parameters(hints: tuple[Type, ...], inner: list[Parameter]) -> list[Parameter]:
    """A hint such as Callable[[int], int] gives no names, so those are the inner function's, or else made up."""
    named = [parameter for parameter in inner if not parameter.is_variadic and not parameter.is_keyword]
    if len(named) < len(hints):
        return [Parameter(f"arg{i + 1}", hint) for i, hint in enumerate(hints)]
    return [
        parameter._replace(type=parameter.type if hint.kind == "any" else hint, default=NO_DEFAULT, fallback=NO_DEFAULT)
        for parameter, hint in zip(named, hints)
    ]


def inner_function(maker: Any) -> InnerFunction | None:
    """Returns an inner function or a lambda, if a function returns nothing else and they are all called alike."""
    definition = definition_of(maker)
    if definition is None or definition.is_generator:
        return None
    found: list[InnerFunction] = []
    for result in definition.results:
        functions = functions_meant_by(result, definition)
        if not functions:
            return None
        found.extend(functions)
    return found[0] if len({shape_of(function.args) for function in found}) == 1 else None


def functions_meant_by(node: ast.AST, definition: Definition) -> list[InnerFunction]:
    """Returns the functions of which an expression gives one. The list is empty if it may give anything else."""
    if isinstance(node, ast.Lambda):
        return [node]
    if isinstance(node, ast.IfExp):
        first = functions_meant_by(node.body, definition)
        second = functions_meant_by(node.orelse, definition)
        return first + second if first and second else []
    if not isinstance(node, ast.Name) or any(map(is_store, definition.names[node.id])):
        return []
    statements = flattened(definition.node.body)
    inner = [other for other in statements if isinstance(other, FUNCTION_NODES) and other.name == node.id]
    decorators = [last_name(decorator) for function in inner for decorator in function.decorator_list]
    return list(inner) if all(name in TRANSPARENT_DECORATORS for name in decorators) else []


def shape_of(arguments: ast.arguments) -> tuple[Any, ...]:
    """Names matter only where an argument may be left out, since the others are passed by position."""
    positional = [argument.arg for argument in (*arguments.posonlyargs, *arguments.args)]
    required = len(positional) - len(arguments.defaults)
    keywords = sorted(argument.arg for argument in arguments.kwonlyargs)
    return required, tuple(positional[required:]), tuple(keywords), arguments.vararg is None


def stub_for(inner: InnerFunction, maker: Any) -> Any:
    """Returns a function with the header of one inside a maker. None of the project's code runs."""
    arguments = rebuilt(
        inner.args,
        defaults=[inert_default(default) for default in inner.args.defaults],
        kw_defaults=[default and inert_default(default) for default in inner.args.kw_defaults],
    )
    name = "stub"
    line = inner.lineno
    returns = ""
    if not isinstance(inner, ast.Lambda):
        name = inner.name
        line = inner.decorator_list[0].lineno if inner.decorator_list else line
        returns = f" -> {ast.unparse(inner.returns)}" if inner.returns else ""
    # This file's future import also holds for the stub, so its annotations stay strings.
    header = ast.parse(f"def {name}({ast.unparse(arguments)}){returns}: pass")
    names: dict[str, Any] = {"object": object}
    exec(compile(ast.increment_lineno(header, line - 1), maker.__code__.co_filename, "exec"), maker.__globals__, names)
    return names[name]


def inert_default(default: ast.expr) -> ast.expr:
    """Returns a literal as it is, and an opaque value in place of one that only the maker can work out."""
    try:
        ast.literal_eval(default)
    except (ValueError, TypeError):
        return call("object")
    return default
