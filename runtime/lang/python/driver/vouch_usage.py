"""Infers from a function's syntax which parameters are callbacks, streams, iterators and zones, and what it makes.

Only what the code does with a value counts, and never its name. A value is followed into an attribute of the
receiver, and into the project's functions to which it is passed. Where the uses disagree, nothing is inferred.
"""

from __future__ import annotations

import ast
import collections
import collections.abc as abc
import datetime
import enum
import functools
import inspect
from typing import Any

from vouch_classes import assignments_in, getter_of, is_project_class, is_property, own_attributes
from vouch_hints import ANY, NULL, Type, union_of
from vouch_sources import SCOPE_NODES, Definition, definition_of, is_name, is_store, unwrapped
from vouch_syntax import dotted_name, last_name


class Use(enum.Enum):
    RESULT_USED = enum.auto()
    AWAITED = enum.auto()
    GUARDED = enum.auto()  # called inside a try with a handler
    READ = enum.auto()
    WRITTEN = enum.auto()
    BINARY = enum.auto()  # read in a function that deals in bytes
    ADVANCED = enum.auto()
    ASYNC_ITERATED = enum.auto()
    ZONE = enum.auto()  # given to a datetime as its time zone
    TESTED = enum.auto()  # it may be of several types
    OTHER_MEMBER = enum.auto()  # a member that no stream has is used


# An int is a call with so many arguments.
Usage = set["Use | int"]
UNKNOWN_COUNT = -1

MEMBER_USES = {
    **dict.fromkeys(("read", "readline", "readlines", "readinto"), Use.READ),
    **dict.fromkeys(("write", "writelines"), Use.WRITTEN),
}
STREAM_MEMBERS = {"close", "closed", "flush", "getvalue", "isatty", "seek", "seekable", "tell", "truncate"}
BINARY_MEMBERS = {"decode", "from_bytes", "hexdigest", "readinto", "unpack"}

# What a well-known function does with its argument at some position.
ARGUMENT_USES: dict[tuple[str, int], Usage] = {
    ("csv.reader", 0): {Use.READ},
    ("csv.DictReader", 0): {Use.READ},
    ("json.load", 0): {Use.READ},
    ("csv.writer", 0): {Use.WRITTEN},
    ("csv.DictWriter", 0): {Use.WRITTEN},
    ("json.dump", 1): {Use.WRITTEN},
    ("next", 0): {Use.ADVANCED},
    ("isinstance", 0): {Use.TESTED},
    ("hasattr", 0): {Use.TESTED},
    ("type", 0): {Use.TESTED},
    ("callable", 0): {Use.TESTED},
    ("filter", 0): {1, Use.RESULT_USED},
    **{(name, 0): {2, Use.RESULT_USED} for name in ("reduce", "functools.reduce")},
    **{(name, 0): {2, Use.RESULT_USED} for name in ("cmp_to_key", "functools.cmp_to_key")},
}
# To any other function, key= may well be a key.
KEY_TAKERS = {"sorted", "sort", "min", "max", "groupby", "nlargest", "nsmallest", "bisect_left", "bisect_right"}

# By function, parameter and class. An entry is there while it is worked out, which ends a recursion.
known_usage: dict[tuple[Any, str, type | None], Usage] = {}
# The keys of the parameters that a value is being followed through, and the most that there can be.
followed: list[Any] = []
MAX_FOLLOWED = 20


def parameter_usage(function: Any, name: str, owner: type | None) -> Usage:
    """Owner is the class of a method's receiver."""
    definition = definition_of(function)
    if definition is None or len(followed) >= MAX_FOLLOWED:
        return set()
    key = (definition, name, owner)
    if key not in known_usage:
        usage = known_usage[key] = set()
        mentions = definition.names.get(name, ())
        if all(is_default_for(name, node, definition) for node in mentions if is_store(node)):
            followed.append(key)
            for node in mentions:
                usage |= usage_at(node, function, definition, owner)
            followed.pop()
    return known_usage[key]


def attribute_usage(owner: type, name: str) -> Usage:
    key = (None, name, owner)
    if key not in known_usage:
        usage = known_usage[key] = set()
        for function, definition in methods_by_attribute(owner).get(name, ()):
            for node in definition.attributes[name]:
                usage |= usage_at(node, function, definition, owner)
    return known_usage[key]


@functools.cache
def methods_by_attribute(owner: type) -> dict[str, list[tuple[Any, Definition]]]:
    methods = collections.defaultdict(list)
    for item in own_attributes(owner).values():
        function = getter_of(item) if is_property(item) else item
        if not isinstance(function, staticmethod) and (definition := definition_of(function)):
            for name in definition.attributes:
                methods[name].append((function, definition))
    return methods


def is_default_for(name: str, target: ast.AST, definition: Definition) -> bool:
    """Reports whether an assignment to a parameter only takes the place of one that was left out."""
    statement = definition.parents[target]
    if not isinstance(statement, ast.Assign):
        return False
    if any(is_name(option, name) for option in alternatives(statement.value)):
        return True
    block = definition.parents[statement]
    if not isinstance(block, ast.If) or statement not in block.body:
        return False
    test = block.test
    if isinstance(test, ast.Compare):
        return is_name(test.left, name) and isinstance(test.ops[0], ast.Is)
    return isinstance(test, ast.UnaryOp) and is_name(test.operand, name)


def alternatives(node: ast.AST) -> abc.Sequence[ast.AST]:
    """Returns the expressions of which `a or b` or `a if c else b` gives one."""
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.Or):
        return node.values
    return [node.body, node.orelse] if isinstance(node, ast.IfExp) else [node]


def usage_at(node: ast.AST, function: Any, definition: Definition, owner: type | None) -> Usage:
    """Returns what is done with a value where it is mentioned."""
    if is_store(node):
        return set()
    if node in alternatives(definition.parents[node]):
        node = definition.parents[node]
    parent = definition.parents[node]
    usage: Usage = set()
    if isinstance(parent, ast.Attribute):
        if parent.attr not in STREAM_MEMBERS:
            usage.add(MEMBER_USES.get(parent.attr, Use.OTHER_MEMBER))
    elif isinstance(parent, ast.Call) and parent.func is node:
        usage = call_usage(parent, definition)
    elif isinstance(parent, (ast.Call, ast.keyword)):
        call = parent if isinstance(parent, ast.Call) else definition.parents[parent]
        if isinstance(call, ast.Call):
            usage = set(argument_usage(call, node, function, owner))
            if is_guarded(call, definition):
                usage.add(Use.GUARDED)
    elif isinstance(parent, ast.AsyncFor) or (isinstance(parent, ast.comprehension) and parent.is_async):
        usage = {Use.ASYNC_ITERATED} if parent.iter is node else set()
    elif owner:
        statement = definition.parents[parent] if isinstance(parent, ast.Tuple) else parent
        for target, value in assignments_in(statement):
            if value is node and isinstance(target, ast.Attribute) and is_name(target.value, definition.receiver):
                usage |= attribute_usage(owner, target.attr)
    if Use.READ in usage and deals_in_bytes(definition):
        usage.add(Use.BINARY)
    return usage


def call_usage(call: ast.Call, definition: Definition) -> Usage:
    is_spread = any(isinstance(arg, ast.Starred) for arg in call.args) or any(not k.arg for k in call.keywords)
    usage: Usage = {UNKNOWN_COUNT if is_spread else len(call.args) + len(call.keywords)}
    consumer = definition.parents[call]
    if isinstance(consumer, ast.Await):
        usage.add(Use.AWAITED)
        consumer = definition.parents[consumer]
    if not isinstance(consumer, ast.Expr):
        usage.add(Use.RESULT_USED)
    if is_guarded(call, definition):
        usage.add(Use.GUARDED)
    return usage


def is_guarded(node: ast.AST, definition: Definition) -> bool:
    for parent, child in definition.ancestors(node):
        if isinstance(parent, SCOPE_NODES):
            break
        if isinstance(parent, ast.Try) and parent.handlers and child in parent.body:
            return True
    return False


def argument_usage(call: ast.Call, node: ast.AST, function: Any, owner: type | None) -> Usage:
    """Returns what the function that a call names does with one of its arguments."""
    name = dotted_name(call.func)
    keyword = next((keyword.arg or "" for keyword in call.keywords if keyword.value is node), None)
    position = next((i for i, arg in enumerate(call.args) if arg is node), -1)

    callee, callee_owner = callee_of(call.func, function, owner)
    if definition := definition_of(callee):
        if any(isinstance(arg, ast.Starred) for arg in call.args):
            return set()
        arguments = definition.node.args
        names = [arg.arg for arg in (*arguments.posonlyargs, *arguments.args)][1 if callee_owner else 0 :]
        if keyword in (*names, *(arg.arg for arg in arguments.kwonlyargs)):
            return parameter_usage(callee, str(keyword), callee_owner)
        return parameter_usage(callee, names[position], callee_owner) if 0 <= position < len(names) else set()

    if keyword == "key" and last_name(call.func) in KEY_TAKERS:
        return {1, Use.RESULT_USED}
    if keyword == "tzinfo" or last_name(call.func) == "astimezone":
        return {Use.ZONE}
    if keyword == "file" and name == "print":
        return {Use.WRITTEN}
    if position == 0 and name == "map":
        return {len(call.args) - 1, Use.RESULT_USED}
    return ARGUMENT_USES.get((name, position), set())


def callee_of(node: ast.expr, function: Any, owner: type | None) -> tuple[Any, type | None]:
    """Returns the function that a name in a function's body means, and the class of its receiver."""
    if isinstance(node, ast.Name):
        callee = unwrapped(function).__globals__.get(node.id)
        if isinstance(callee, type):
            return own_attributes(callee).get("__init__"), callee
        return (callee if inspect.isfunction(callee) else None), None
    definition = definition_of(function)
    if owner and definition and isinstance(node, ast.Attribute) and is_name(node.value, definition.receiver):
        method = own_attributes(owner).get(node.attr)
        if inspect.isfunction(method):
            return method, owner
    return None, None


@functools.cache
def deals_in_bytes(definition: Definition) -> bool:
    return any(
        isinstance(getattr(node, "value", None), bytes) or getattr(node, "attr", "") in BINARY_MEMBERS
        for node in definition.parents
    )


def is_inferable(hinted: Type) -> bool:
    """Reports whether a parameter's use can add to its hint."""
    return any(option.kind in ("any", "function", "stream") for option in hinted.options())


def refined(hinted: Type, usage: Usage) -> Type:
    """Returns a parameter's type, with what its hint leaves open taken from its use."""
    if hinted.kind == "union":
        # An option that is not known stays so, since the use may be that of another.
        is_optional = len(hinted.options()) == 1
        return union_of(refined(item, usage) if is_optional or item.kind != "any" else item for item in hinted.items)
    if hinted.kind == "function":
        return called_type(hinted, usage)
    if hinted.kind == "stream":
        return stream_type(hinted.origin, usage)
    if hinted.kind != "any" or Use.TESTED in usage:
        return hinted
    if is_called(usage):
        return called_type(Type("function", is_open=True), usage)
    if Use.OTHER_MEMBER in usage:
        return hinted
    if Use.ZONE in usage:
        return Type("zone", datetime.tzinfo)
    if (Use.READ in usage) != (Use.WRITTEN in usage):
        return stream_type(None, usage)
    if Use.ADVANCED in usage:
        return Type("iterator", abc.Iterator)
    return Type("async iterator", abc.AsyncIterator) if Use.ASYNC_ITERATED in usage else hinted


def is_called(usage: Usage) -> bool:
    return any(isinstance(use, int) for use in usage)


def called_type(hinted: Type, usage: Usage) -> Type:
    hinted = hinted._replace(can_fail=Use.GUARDED in usage, is_async=hinted.is_async or Use.AWAITED in usage)
    counts = [use for use in usage if isinstance(use, int)]
    if not hinted.is_open or len(counts) != 1 or counts[0] == UNKNOWN_COUNT:
        return hinted
    returns = hinted.returns or (ANY if Use.RESULT_USED in usage else NULL)
    return hinted._replace(items=(ANY,) * counts[0], returns=returns, is_open=False)


def stream_type(content: type | None, usage: Usage) -> Type:
    if Use.WRITTEN in usage and Use.READ not in usage:
        return Type("writer", content)
    return Type("reader", content or (bytes if Use.BINARY in usage else str))


def body_default(function: Any, name: str) -> list[Any]:
    """Returns the 2 of `x = x or 2`, in a list, if nothing looks at x before that. Otherwise the list is empty."""
    definition = definition_of(function)
    mentions: list[Any] = [node for node in definition.names.get(name, ()) if not is_store(node)] if definition else []
    if not definition or not mentions:
        return []
    first = min(mentions, key=lambda node: (node.lineno, node.col_offset))
    choice = definition.parents[first]
    if not isinstance(choice, ast.BoolOp) or alternatives(choice)[:-1] != [first]:
        return []
    statement = definition.parents[choice]
    targets = [target for target, _ in assignments_in(statement)]
    is_replaced = any(is_name(target, name) for target in targets) or (targets and len(mentions) == 1)
    if not is_replaced or statement not in definition.node.body:
        return []
    try:
        return [ast.literal_eval(choice.values[1])]
    except (ValueError, TypeError):
        return []


def class_made_by(function: Any, owner: type | None) -> type | None:
    """Returns the class that a function is seen to construct and return. Owner is that of a method's receiver."""
    definition = definition_of(function)
    if definition is None or definition.is_generator:
        return None
    made: set[type | None] = set()
    for result in definition.results:
        if owner and is_name(result, definition.receiver):
            made.add(None if inspect.ismethod(function) else owner)
            continue
        values = assigned_values(result.id, definition) if isinstance(result, ast.Name) else [result]
        made.update(constructed_class(value, function, definition, owner) for value in values)
    if inspect.ismethod(function) and owner in made:
        return owner  # a class method, whose other results come from other such factories
    return made.pop() if len(made) == 1 else None


def assigned_values(name: str, definition: Definition) -> list[ast.AST]:
    """Returns what is assigned to a local variable. Any other way to bind it is there as the statement."""
    parameters = [node for node in ast.walk(definition.node.args) if isinstance(node, ast.arg) and node.arg == name]
    statements = [definition.parents[node] for node in definition.names[name] if is_store(node)]
    values = [statement.value if isinstance(statement, ast.Assign) else statement for statement in statements]
    return [*parameters, *values] or [definition.node]


def constructed_class(node: ast.AST, function: Any, definition: Definition, owner: type | None) -> type | None:
    if not isinstance(node, ast.Call):
        return None
    receiver = definition.receiver
    own_class = (receiver,) if inspect.ismethod(function) else (f"type({receiver})", f"{receiver}.__class__")
    if owner and ast.unparse(node.func) in own_class:
        return owner
    callee = unwrapped(function).__globals__.get(node.func.id) if isinstance(node.func, ast.Name) else None
    return callee if isinstance(callee, type) and is_project_class(callee) else None
