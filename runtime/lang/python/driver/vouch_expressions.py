"""Instruments expressions.

Every operator, call and test of truth stays in the frame and on the line where it was, and runs once. Probes only
wrap operands and results. With shorter names than the real ones:

    if a:         if (take(1) or True) if a else take(2):
    f(x) < 9      compare_left(3, f(x), 9) < 9
    x < f(y)      x < compare_right(4, x, f(y))
    f(x) < f(y)   (left := f(x)) < compare_right(5, left, f(y))
    a * b         check_range(a * b)
    a + b         a - b if mutant == 6 else check_range(a + b)

The plain tree is never changed. A mutant runs a plain copy of its expression, so that nested mutants do not double
the code at each level.
"""

from __future__ import annotations

import ast
import typing
from typing import Any

import vouch_mutants
import vouch_probes as probes
from vouch_mutants import Fault, faults_of
from vouch_roundings import places_of_call, places_of_format, places_of_template
from vouch_sites import OUTSIDE, Context, Sites
from vouch_syntax import (
    Node,
    call,
    either,
    fixed_truth,
    is_constant,
    is_incidental,
    is_number,
    is_repeatable,
    is_sequence,
    is_text,
    last_name,
    load,
    rebuilt,
)

# The variables that hold a left operand for its probe, and the middle operand of a chain.
LEFT = "__vouch_left__"
MIDDLE = "__vouch_middle__"

# The fields that hold types and patterns, which are not evaluated as other expressions are.
DECLARATIVE_FIELDS = ("annotation", "returns", "type_params", "pattern", "format_spec")

# In a longer display, constants are data. A mutant in each would outnumber those in the code.
MAX_MUTATED_ITEMS = 12

GROWING_OPERATORS = (ast.Add, ast.Sub, ast.Mult, ast.Pow, ast.LShift)
GROWING_FUNCTIONS = ("sum", "abs", "pow", "prod", "factorial", "comb", "perm", "lcm")
SEARCH_METHODS = (
    *("startswith", "endswith", "removeprefix", "removesuffix", "find", "rfind", "index", "rindex", "count"),
    *("split", "rsplit", "partition", "rpartition", "replace", "strip", "lstrip", "rstrip", "get"),
)
# A change in one of these arguments seldom shows in a result.
INCIDENTAL_KEYWORDS = ("flush", "help", "description", "usage", "epilog", "metavar", "prog", "buffering", "daemon")


class Condition(typing.NamedTuple):
    """An instrumented test, and for each outcome the branch that is always taken on the way to it, if there is one."""

    code: ast.expr
    if_true: int | None = None
    if_false: int | None = None


class ExpressionRewriter:
    def __init__(self, sites: Sites) -> None:
        self.sites = sites

    def visit(self, node: Any, at: Context) -> Any:
        """Returns the instrumented form of a node, or of whatever else a field holds."""
        if isinstance(node, list):
            return [self.visit(item, at) for item in node]
        if isinstance(node, ast.Name) or not isinstance(node, ast.AST) or not node._fields:
            return node
        if isinstance(node, ast.Lambda):
            return self.lambda_function(node, at)
        if at.parent == OUTSIDE and not isinstance(node, ast.expr):
            return self.children(node, at)
        if at.parent == OUTSIDE:
            # What is outside may be a comprehension, whose iterable allows no := even inside a lambda.
            return self.children(node, at._replace(can_bind=False) if hasattr(node, "generators") else at)
        if is_number(node):
            return self.mutate(node, node, at)
        rewrite = getattr(self, "visit_" + type(node).__name__, self.children)
        return rewrite(node, at)

    def children(self, node: Node, at: Context) -> Node:
        fields = [field for field in node._fields if field not in DECLARATIVE_FIELDS]
        return rebuilt(node, **{field: self.visit(getattr(node, field, None), at) for field in fields})

    # Mutants

    def mutate(self, plain: Any, code: Any, at: Context) -> Any:
        """Returns instrumented code with the mutants of its plain form."""
        if at.has_mutants:
            for fault in faults_of(plain):
                code = self.plant(fault, plain, code, at)
        return code

    def plant(self, fault: Fault, plain: ast.expr, code: ast.expr, at: Context) -> ast.expr:
        return ast.copy_location(ast.IfExp(self.sites.is_switched_on(fault, plain, at), fault.code, code), plain)

    def with_some_mutant(self, node: ast.expr, fault: Fault, at: Context) -> ast.expr:
        """Instruments an expression, and plants a fault if that gives it no other."""
        before = self.sites.mutant_count
        code: ast.expr = self.visit(node, at)
        if at.has_mutants and self.sites.mutant_count == before:
            return self.plant(fault, node, code, at)
        return code

    def result(self, node: ast.expr | None, at: Context) -> ast.expr | None:
        """Instruments a value that is returned or yielded."""
        if node is None or (isinstance(node, ast.Constant) and node.value is None):
            return node
        return self.with_some_mutant(node, vouch_mutants.lost_result(), at)

    def visit_Constant(self, node: ast.Constant, at: Context) -> Any:
        return self.mutate(node, node, at)

    def visit_Yield(self, node: ast.Yield, at: Context) -> ast.expr:
        return rebuilt(node, value=self.result(node.value, at))

    def visit_JoinedStr(self, node: ast.JoinedStr, at: Context) -> ast.expr:
        return rebuilt(node, values=[part if is_text(part) else self.visit(part, at) for part in node.values])

    def visit_FormattedValue(self, node: ast.FormattedValue, at: Context) -> ast.expr:
        code = self.children(node, at)
        return rebuilt(code, value=self.rounded(code.value, places_of_format(node.format_spec), node.value, at))

    def visit_TemplateStr(self, node: ast.expr, _at: Context) -> ast.expr:
        return node

    def visit_keyword(self, node: ast.keyword, at: Context) -> ast.keyword:
        return self.children(node, at.without_mutants() if node.arg in INCIDENTAL_KEYWORDS else at)

    def visit_List(self, node: ast.List | ast.Tuple, at: Context) -> ast.expr:
        return self.children(node, at.without_mutants() if len(node.elts) > MAX_MUTATED_ITEMS else at)

    def visit_Tuple(self, node: ast.Tuple, at: Context) -> ast.expr:
        return self.visit_List(node, at)

    def visit_Dict(self, node: ast.Dict, at: Context) -> ast.expr:
        return self.children(node, at.without_mutants() if len(node.keys) > MAX_MUTATED_ITEMS else at)

    def visit_Set(self, node: ast.Set, at: Context) -> ast.expr:
        """The compiler builds a set of constants in its own way, which decides the order of the items."""
        has_variable = any(isinstance(part, ast.Name) for part in ast.walk(node))
        return self.children(node, at) if has_variable else node

    # Branches

    def condition(self, node: ast.expr, at: Context) -> Condition:
        """Instruments an expression of which only the truth is used."""
        if fixed_truth(node) is not None:
            return Condition(node)
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            operand = self.condition(node.operand, at)
            return Condition(rebuilt(node, operand=operand.code), operand.if_false, operand.if_true)
        if isinstance(node, ast.BoolOp):
            return self.joined_condition(node, at, faults_of(node) if at.has_mutants else [])
        if links := split_chain(node, at):
            return self.joined_condition(links, at, [])

        code = self.with_some_mutant(node, vouch_mutants.negation(node), at)
        if_true = self.sites.add_branch(node, at)
        if_false = self.sites.add_branch(node, at)
        is_type_test = isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "isinstance"
        if at.is_guard and is_type_test:
            self.sites.mark_error_path(if_true)
            self.sites.mark_error_path(if_false)
        counted = ast.IfExp(code, either(self.sites.take(if_true), ast.Constant(True)), self.sites.take(if_false))
        return Condition(ast.copy_location(counted, node), if_true, if_false)

    def joined_condition(self, node: ast.BoolOp, at: Context, swaps: list[Fault]) -> Condition:
        """Instruments an `and` or an `or` in a test. Swaps holds the fault that turns it into the other, if wanted."""
        is_and = isinstance(node.op, ast.And)
        values = []
        onward = None  # the branch that leads to the next operand
        for value in node.values:
            operand = self.condition(value, at.under(onward))
            values.append(operand.code)
            taken = operand.if_true if is_and else operand.if_false
            onward = onward if taken is None else taken
        code: ast.expr = rebuilt(node, values=values)
        for swap in swaps:
            is_on = self.sites.is_switched_on(swap, node, at)
            code = and_or(values, is_or=is_on if is_and else ast.UnaryOp(ast.Not(), is_on))
        return Condition(code, if_true=onward) if is_and else Condition(code, if_false=onward)

    def visit_IfExp(self, node: ast.IfExp, at: Context) -> ast.expr:
        test = self.condition(node.test, at)
        body = self.visit(node.body, at.under(test.if_true))
        return rebuilt(node, test=test.code, body=body, orelse=self.visit(node.orelse, at.under(test.if_false)))

    def visit_BoolOp(self, node: ast.BoolOp, at: Context) -> Any:
        return self.mutate(node, self.joined_value(node, at), at)

    def joined_value(self, node: ast.BoolOp, at: Context) -> ast.expr:
        """Instruments an `and` or an `or` whose value is used. The truth of its last operand must not be asked."""
        is_logical = any(isinstance(value, (ast.Compare, ast.UnaryOp, ast.BoolOp)) for value in node.values)
        values = []
        for value in node.values:
            if isinstance(value, ast.BoolOp):
                # A mutant around it would keep the compiler from testing the truth of its operands only once.
                values.append(self.joined_value(value, at))
            elif links := split_chain(value, at):
                values.append(self.joined_value(links, at))
            elif is_logical and isinstance(value, (ast.Compare, ast.UnaryOp, ast.Call)) and not is_number(value):
                code = self.visit(value, at)
                if_true = self.sites.add_branch(value, at)
                if_false = self.sites.add_branch(value, at)
                values.append(call(probes.TAKE_OUTCOME, self.sites.literal(if_true), code))
                at = at.under(if_true if isinstance(node.op, ast.And) else if_false)
            else:
                values.append(self.visit(value, at))
        return rebuilt(node, values=values)

    def lambda_function(self, node: ast.Lambda, at: Context) -> ast.expr:
        entry = self.sites.add_entry(node)
        inside = Context(entry, at.has_mutants, at.can_bind)
        # A lambda inside a function is mostly a key, which None would break on any input.
        body = self.result(node.body, inside) if at.parent == OUTSIDE else self.visit(node.body, inside)
        assert body is not None
        return rebuilt(node, body=ast.BoolOp(ast.And(), [self.sites.step(entry), body]))

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp, at: Context) -> Any:
        generators = []
        for generator in node.generators:
            iterable = self.visit(generator.iter, at._replace(can_bind=False))
            at = at.under(self.sites.add_branch(generator.target, at))
            tests = [self.sites.step(at.parent)]
            for test in generator.ifs:
                condition = self.condition(test, at)
                tests.append(condition.code)
                at = at.under(condition.if_true)
            generators.append(rebuilt(generator, iter=iterable, ifs=tests))
        items = {field: self.visit(getattr(node, field), at) for field in node._fields if field != "generators"}
        return rebuilt(node, generators=generators, **items)

    visit_SetComp = visit_ListComp
    visit_DictComp = visit_ListComp

    def visit_GeneratorExp(self, node: ast.GeneratorExp, at: Context) -> Any:
        return self.visit_ListComp(node, at._replace(is_in_generator=True))

    # Comparisons

    def visit_Compare(self, node: ast.Compare, at: Context) -> Any:
        if links := split_chain(node, at):
            return self.joined_value(links, at)
        if isinstance(node.ops[0], (ast.Is, ast.IsNot)):
            return self.mutate(node, self.children(node, at.without_mutants()), at)
        if len(node.ops) > 1:
            return self.mutate(node, self.children(node, at), at)

        use = None
        if isinstance(node.ops[0], (ast.In, ast.NotIn)):
            use = probes.CONTAINED
        elif isinstance(node.ops[0], (ast.Eq, ast.NotEq)) and (is_text(node.left) or is_text(node.comparators[0])):
            use = probes.COMPARED
        left, right = self.operands(node.left, node.comparators[0], use, at)
        return self.mutate(node, rebuilt(node, left=left, comparators=[right]), at)

    def visit_Subscript(self, node: ast.Subscript, at: Context) -> ast.expr:
        is_position = is_number(node.slice) or isinstance(node.slice, (ast.Slice, ast.Tuple, ast.BinOp, ast.UnaryOp))
        if is_position or not isinstance(node.ctx, ast.Load):
            return self.children(node, at)
        table, key = self.operands(node.value, node.slice, probes.INDEXED, at)
        return rebuilt(node, value=table, slice=key)

    def visit_Call(self, node: ast.Call, at: Context) -> ast.expr:
        if is_incidental(node):
            at = at.without_mutants()
        name = last_name(node.func)
        has_plain_args = bool(node.args) and not any(isinstance(arg, ast.Starred) for arg in node.args)
        if has_plain_args and isinstance(node.func, ast.Attribute) and name in SEARCH_METHODS:
            receiver, needle = self.operands(node.func.value, node.args[0], probes.SEARCHED, at)
            args = [needle, *self.visit(node.args[1:], at)]
            method = rebuilt(node.func, value=receiver)
            return rebuilt(node, func=method, args=args, keywords=self.visit(node.keywords, at))
        if has_plain_args and name in ("min", "max") and len(node.args) == 2 and not node.keywords:
            function = self.visit(node.func, at)
            return rebuilt(node, func=function, args=list(self.operands(node.args[0], node.args[1], None, at)))
        code = self.rounding_call(node, self.children(node, at), at)
        return call(probes.CHECK_RANGE, code) if name in GROWING_FUNCTIONS else code

    def operands(self, left: ast.expr, right: ast.expr, use: int | None, at: Context) -> tuple[ast.expr, ast.expr]:
        """Instruments two operands, and wraps one in a probe that sees both. With no use, it takes their distance."""
        left_code = self.visit(left, at)
        right_code = self.visit(right, at)
        # A method is looked up between its receiver and its argument, and either may fail.
        can_read_right_early = is_constant(right) if use == probes.SEARCHED else is_repeatable(right)
        if is_repeatable(left):
            return left_code, self.probe_right(left, right, right_code, use, at)
        if can_read_right_early:
            name = probes.COMPARE_LEFT if use is None else probes.WATCH_LEFT
            return call(name, *self.comparison_site(right, use, at), left_code, right), right_code
        if at.can_bind:
            bound = ast.NamedExpr(ast.Name(LEFT, ast.Store()), left_code)
            return bound, self.probe_right(load(LEFT), right, right_code, use, at)
        return left_code, right_code

    def probe_right(self, left: ast.expr, right: ast.expr, code: ast.expr, use: int | None, at: Context) -> ast.expr:
        site = self.comparison_site(right, use, at)
        if use is None:
            return call(probes.COMPARE_RIGHT, *site, left, code)
        probe = call(probes.WATCH_RIGHT, *site, left, code)
        # Operands are seldom wanted, and a test is cheaper than a call.
        return ast.IfExp(load(probes.WANTS_OPERANDS), probe, code) if is_repeatable(right) else probe

    def comparison_site(self, node: ast.AST, use: int | None, at: Context) -> list[ast.expr]:
        """Adds a comparison, and returns the first arguments of its probe."""
        site = self.sites.literal(self.sites.add("comparison", node, at.parent))
        return [site] if use is None else [site, ast.Constant(use)]

    # Rounding

    def rounded(self, code: ast.expr, places: ast.expr | None, node: ast.AST, at: Context) -> ast.expr:
        """Wraps a value that is rounded to some places, if those are known."""
        if places is None or isinstance(code, ast.Starred):
            return code
        site = self.sites.add("tie", node, at.parent)
        self.sites.add("tie", node, at.parent)
        return call(probes.ROUNDED, self.sites.literal(site), code, places)

    def rounding_call(self, plain: ast.Call, code: ast.Call, at: Context) -> ast.Call:
        """Adds probes to an instrumented call, if it is of round, of quantize or of a template's format."""
        method = code.func
        if isinstance(plain.func, ast.Attribute) and plain.func.attr == "format":
            places = places_of_template(plain.func.value)
            return rebuilt(code, args=[self.rounded(arg, places, plain, at) for arg in code.args])
        places = places_of_call(plain)
        if isinstance(method, ast.Attribute) and method.attr == "quantize":
            return rebuilt(code, func=rebuilt(method, value=self.rounded(method.value, places, plain, at)))
        if isinstance(method, ast.Name) and method.id == "round" and places:
            return rebuilt(code, args=[self.rounded(code.args[0], places, plain, at), *code.args[1:]])
        return code

    def rounding_template(self, plain: ast.BinOp, code: ast.BinOp, at: Context) -> ast.BinOp:
        """Adds probes to the values of an instrumented `template % values`."""
        places = places_of_template(plain.left) if isinstance(plain.op, ast.Mod) else None
        values = code.right
        if isinstance(values, ast.Tuple):
            items = [self.rounded(item, places, plain, at) for item in values.elts]
            return rebuilt(code, right=rebuilt(values, elts=items))
        return rebuilt(code, right=self.rounded(values, places, plain, at))

    # Arithmetic

    def visit_BinOp(self, node: ast.BinOp, at: Context) -> Any:
        if isinstance(node.op, ast.BitAnd):
            return rebuilt(node, left=self.masked(node.left, at), right=self.masked(node.right, at))
        code: ast.expr = self.rounding_template(node, self.children(node, at), at)
        return self.mutate(node, call(probes.CHECK_RANGE, code) if can_overflow(node) else code, at)

    def masked(self, node: ast.expr, at: Context) -> Any:
        """Instruments an operand of &. Its high bits are dropped on purpose, so a port that wraps must agree."""
        wraps = (ast.Add, ast.Sub, ast.Mult, ast.LShift, ast.BitXor, ast.BitOr)
        if not isinstance(node, ast.BinOp) or not isinstance(node.op, wraps) or is_number(node):
            return self.visit(node, at)
        code = rebuilt(node, left=self.masked(node.left, at), right=self.masked(node.right, at))
        return self.mutate(node, code, at)


def and_or(tests: list[ast.expr], is_or: ast.expr) -> ast.expr:
    """Joins tests by an operator that is chosen as the code runs, so that its mutant takes steps as well."""
    *firsts, code = tests
    for test in reversed(firsts):
        goes_on = ast.Compare(ast.UnaryOp(ast.Not(), test), [ast.Is()], [is_or])
        code = ast.IfExp(goes_on, code, is_or)
    return code


def can_overflow(node: ast.AST) -> bool:
    if isinstance(node, ast.AugAssign):
        return isinstance(node.op, GROWING_OPERATORS) and not is_sequence(node.value)
    return isinstance(node, ast.BinOp) and isinstance(node.op, GROWING_OPERATORS) and not is_sequence(node)


def split_chain(node: ast.expr, at: Context) -> ast.BoolOp | None:
    """Returns `a < b and b < c` for `a < b < c`, if b can still be evaluated once."""
    if not isinstance(node, ast.Compare) or len(node.ops) == 1:
        return None
    *middles, last = node.comparators
    if not all(map(is_repeatable, middles)) and (at.is_in_generator or not at.can_bind):
        return None
    lefts = [node.left]
    rights = []
    for middle in middles:
        if is_repeatable(middle):
            rights.append(middle)
            lefts.append(middle)
        else:
            rights.append(ast.copy_location(ast.NamedExpr(ast.Name(MIDDLE, ast.Store()), middle), middle))
            lefts.append(ast.copy_location(load(MIDDLE), middle))
    links = zip(lefts, node.ops, [*rights, last])
    values: list[ast.expr] = [rebuilt(node, left=left, ops=[op], comparators=[right]) for left, op, right in links]
    return ast.copy_location(ast.BoolOp(ast.And(), values), node)
