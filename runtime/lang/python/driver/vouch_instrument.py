"""Instruments a file's statements. vouch_expressions says how, and vouch_meter what happens as the code runs."""

from __future__ import annotations

import ast
import typing
from typing import Any

import vouch_mutants
import vouch_probes as probes
from vouch_expressions import ExpressionRewriter, can_overflow
from vouch_mutants import SYMBOLS, names_bound_by
from vouch_sites import OUTSIDE, Context, Sites, budget_check
from vouch_syntax import (
    call,
    fixed_truth,
    is_constant,
    is_docstring,
    is_main_guard,
    is_number,
    is_unreachable,
    last_name,
    leaves_block,
    load,
    only_raises,
    rebuilt,
)

# The variables that hold the parts of the target of an augmented assignment.
OWNER = "__vouch_owner__"
KEY = "__vouch_key__"

# A file that uses one of these may notice an added variable, or that one keeps an object alive.
INSPECTING_CALLS = {"locals", "vars", "globals", "dir", "memoryview", "getbuffer", "getrefcount"}
INSPECTING_NAMES = {"f_locals", "__del__", "weakref"}

Block = typing.List[ast.stmt]


def instrument(tree: ast.Module, sites: Sites, has_mutants: bool, is_program: bool) -> ast.Module:
    """Returns an instrumented copy of a tree, and adds its sites. The top level of a program counts as a function."""
    rewriter = Rewriter(sites)
    at = Context(OUTSIDE, has_mutants, can_bind=not inspects_variables(tree))
    body = rewriter.function_body(tree, tree.body, at) if is_program else rewriter.block(tree.body, at)
    return ast.fix_missing_locations(rebuilt(tree, body=body))


def inspects_variables(tree: ast.Module) -> bool:
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and last_name(node) in INSPECTING_CALLS:
            return True
        if any(getattr(node, field, None) in INSPECTING_NAMES for field in ("attr", "name", "module")):
            return True
    return False


class Rewriter(ExpressionRewriter):
    def __init__(self, sites: Sites) -> None:
        super().__init__(sites)
        # The variables that the current function has assigned so far.
        self.bound: set[str] = set()

    def visit(self, node: Any, at: Context) -> Any:
        if isinstance(node, list) and node and isinstance(node[0], ast.stmt):
            return self.block(node, at)
        return super().visit(node, at)

    def block(self, body: Block, at: Context) -> Block:
        return self.block_and_end(body, at)[0]

    def block_and_end(self, body: Block, at: Context) -> tuple[Block, Context]:
        """Also returns the context at the block's end, which is under the false branch of each early exit."""
        code: Block = []
        for node in body:
            if isinstance(node, ast.If) and at.parent != OUTSIDE:
                statement, at = self.if_statement(node, at)
                code.append(statement)
            else:
                code.extend(self.statement(node, at))
        return code, at

    def statement(self, node: ast.stmt, at: Context) -> Block:
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            return [self.function(node, at)]
        if isinstance(node, ast.ClassDef):
            return [rebuilt(node, body=self.block(node.body, at.under(OUTSIDE)))]
        if is_docstring(node) or type(node).__name__ == "TypeAlias":
            return [node]
        if at.parent == OUTSIDE:
            return [self.children(node, at)]

        code = self.arithmetic_assignment(node, at) or [self.visit(node, at)]
        if at.has_mutants:
            faults = vouch_mutants.faults_of(node)
            if vouch_mutants.can_be_left_out(node, self.bound):
                faults.append(vouch_mutants.omission())
            for fault in faults:
                switch = ast.If(self.sites.is_switched_on(fault, node, at), [fault.code], code)
                code = [ast.copy_location(switch, node)]
        if isinstance(node, ast.Assign):
            self.bound |= names_bound_by(*node.targets)
        elif isinstance(node, ast.AnnAssign) and node.value:
            self.bound |= names_bound_by(node.target)
        return code

    def function(self, node: ast.FunctionDef | ast.AsyncFunctionDef, at: Context) -> ast.stmt:
        outer = self.bound
        self.bound = {arg.arg for arg in ast.walk(node.args) if isinstance(arg, ast.arg)}
        body = self.function_body(node, node.body, at)
        self.bound = outer
        return rebuilt(node, body=body)

    def function_body(self, node: ast.AST, body: Block, at: Context) -> Block:
        start = 0
        while start < len(body) and must_come_first(body[start]):
            start += 1
        entry = self.sites.add_entry(node)
        rest = self.block(body[start:], Context(entry, at.has_mutants, at.can_bind))
        return [*body[:start], ast.Expr(self.sites.step(entry)), *rest]

    def if_statement(self, node: ast.If, at: Context) -> tuple[ast.stmt, Context]:
        """Also returns the context of the code that follows."""
        truth = True if is_main_guard(node.test) else fixed_truth(node.test)
        if truth is not None:
            live = "body" if truth else "orelse"
            return rebuilt(node, **{live: self.block(getattr(node, live), at)}), at

        test = self.condition(node.test, at._replace(is_guard=only_raises(node.body) and not node.orelse))
        body, body_end = self.arm(node.body, test.if_true, at)
        orelse, orelse_end = self.arm(node.orelse, test.if_false, at)
        if leaves_block(node.body) and not leaves_block(node.orelse):
            at = at.under(orelse_end.parent)
        elif leaves_block(node.orelse) and not leaves_block(node.body):
            at = at.under(body_end.parent)
        return rebuilt(node, test=test.code, body=body, orelse=orelse), at

    def arm(self, body: Block, branch: int | None, at: Context) -> tuple[Block, Context]:
        if is_unreachable(body):
            self.sites.mark_error_path(branch)
            at = at.without_mutants()
        return self.block_and_end(body, at.under(branch))

    def counted_arm(self, node: ast.AST, body: Block, at: Context) -> Block:
        """Instruments a block that is a branch of its own."""
        branch = self.sites.add_branch(node, at)
        if isinstance(node, ast.ExceptHandler) and only_raises(body):
            self.sites.mark_error_path(branch)
        return [ast.Expr(self.sites.take(branch)), *self.arm(body, branch, at)[0]]

    def loop_body(self, node: ast.For | ast.AsyncFor | ast.While, at: Context) -> Block:
        branch = self.sites.add_branch(node, at)
        return [ast.Expr(self.sites.step(branch)), *self.block(node.body, at.under(branch))]

    def visit_For(self, node: ast.For | ast.AsyncFor, at: Context) -> ast.stmt:
        iterable = self.visit(node.iter, at)
        self.bound |= names_bound_by(node.target)
        return rebuilt(node, iter=iterable, body=self.loop_body(node, at), orelse=self.block(node.orelse, at))

    visit_AsyncFor = visit_For

    def visit_While(self, node: ast.While, at: Context) -> ast.stmt:
        truth = fixed_truth(node.test)
        if truth is not None:
            return rebuilt(node, body=self.loop_body(node, at)) if truth else node
        test = self.condition(node.test, at)
        body = [ast.Expr(budget_check()), *self.block(node.body, at.under(test.if_true))]
        return rebuilt(node, test=test.code, body=body, orelse=self.block(node.orelse, at.under(test.if_false)))

    def visit_ExceptHandler(self, node: ast.ExceptHandler, at: Context) -> ast.ExceptHandler:
        return rebuilt(node, body=self.counted_arm(node, node.body, at))

    def visit_Match(self, node: Any, at: Context) -> Any:
        subject = self.visit(node.subject, at)
        if labels := [label for case in node.cases for label in labels_of(case.pattern)]:
            site = self.comparison_site(node, probes.CONTAINED, at)
            subject = call(probes.WATCH_LEFT, *site, subject, ast.Tuple(labels, ast.Load()))
        cases = []
        for case in node.cases:
            guard = self.condition(case.guard, at) if case.guard else None
            body = self.counted_arm(case.pattern, case.body, at.under(guard.if_true) if guard else at)
            cases.append(rebuilt(case, guard=guard.code if guard else None, body=body))
        return rebuilt(node, subject=subject, cases=cases)

    def visit_Return(self, node: ast.Return, at: Context) -> ast.stmt:
        return rebuilt(node, value=self.result(node.value, at))

    def visit_Raise(self, node: ast.Raise, _at: Context) -> ast.stmt:
        """What goes into an error is not compared, so its branches are no evidence."""
        return node

    def visit_Assert(self, node: ast.Assert, at: Context) -> ast.stmt:
        first = len(self.sites.entries)
        test = self.condition(node.test, at.without_mutants())
        # An assertion may be one that cannot fail, so no branch of it has to be reached.
        for site in range(first, len(self.sites.entries)):
            if self.sites.entries[site]["kind"] == "branch" and site != test.if_true:
                self.sites.mark_error_path(site)
        return rebuilt(node, test=test.code)

    def arithmetic_assignment(self, node: ast.stmt, at: Context) -> Block | None:
        """Instruments an assignment whose result is checked for overflow in a statement of its own."""
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name) and len(node.targets) == 1:
            value = node.value
            if not isinstance(value, ast.BinOp) or not isinstance(value.op, ast.Add) or is_number(value):
                return None
            # Python extends a string in place only if the sum is stored at once.
            assignment = rebuilt(node, value=self.mutate(value, self.children(value, at), at))
            return [assignment, *range_check(node.targets[0], value)]
        if not isinstance(node, ast.AugAssign) or not can_overflow(node):
            return None
        if isinstance(node.target, ast.Name):
            return [self.children(node, at), *range_check(node.target, node)]
        if at.can_bind and type(node.op) in SYMBOLS and not has_slice(node.target):
            return [ast.copy_location(part, node) for part in spell_out(self.children(node, at))]
        return None


def must_come_first(node: ast.stmt) -> bool:
    return is_docstring(node) or (isinstance(node, ast.ImportFrom) and node.module == "__future__")


def range_check(variable: ast.Name, arithmetic: ast.AST) -> Block:
    if not can_overflow(arithmetic):
        return []
    return [ast.copy_location(ast.Expr(call(probes.CHECK_RANGE, load(variable.id))), variable)]


def has_slice(target: ast.expr) -> bool:
    return isinstance(target, ast.Subscript) and any(isinstance(node, ast.Slice) for node in ast.walk(target.slice))


def spell_out(node: ast.AugAssign) -> Block:
    """Returns the steps of `a.b += c` or `a[b] += c`, with a check of the result. Reading it again could run code."""
    target = node.target
    assert isinstance(target, (ast.Attribute, ast.Subscript))
    parts = {OWNER: target.value}
    target = rebuilt(target, value=load(OWNER))
    if isinstance(target, ast.Subscript):
        parts[KEY] = target.slice
        target = rebuilt(target, slice=load(KEY))
    operator = ast.Subscript(load(probes.IN_PLACE), ast.Constant(SYMBOLS[type(node.op)]), ast.Load())
    result = ast.Call(operator, [rebuilt(target, ctx=ast.Load()), node.value], [])
    return [
        *(ast.Assign([ast.Name(name, ast.Store())], part) for name, part in parts.items()),
        ast.Assign([target], call(probes.CHECK_RANGE, result)),
        ast.Delete([ast.Name(name, ast.Del()) for name in parts]),
    ]


def labels_of(pattern: Any) -> list[ast.expr]:
    """Returns the constants that a case is for. A member of an enum is given by its name."""
    kind = type(pattern).__name__
    if kind == "MatchOr":
        return [label for option in pattern.patterns for label in labels_of(option)]
    if kind != "MatchValue":
        return []
    return [pattern.value if is_constant(pattern.value) else ast.Constant(last_name(pattern.value))]
