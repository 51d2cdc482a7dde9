"""Numbers the sites of one file, and builds the code that stands at them."""

from __future__ import annotations

import ast
import typing

import vouch_probes as probes
from vouch_host import Json
from vouch_mutants import Fault
from vouch_syntax import call, either, load

# The parent of code that is not measured: that of a class, or of a module which is not run as a program.
OUTSIDE = -1


class Context(typing.NamedTuple):
    """What the surroundings of a node allow."""

    # The innermost entry or branch that must be taken to get here.
    parent: int
    # Whether mutants are planted.
    has_mutants: bool
    # Whether a variable may be added with :=.
    can_bind: bool
    # Whether that variable would be shared by the generators that one expression makes.
    is_in_generator: bool = False
    # Whether it is in the test of an if statement which only raises.
    is_guard: bool = False

    def under(self, site: int | None) -> Context:
        return self if site is None else self._replace(parent=site)

    def without_mutants(self) -> Context:
        return self._replace(has_mutants=False)


class Sites:
    def __init__(self, file: str) -> None:
        self.file = file
        self.entries: list[Json] = []
        self.mutant_count = 0
        # The literals that stand for sites, each with the index of its site in entries.
        self.literals: list[tuple[ast.Constant, int]] = []

    def add(self, kind: str, node: ast.AST, parent: int) -> int:
        self.entries.append({"kind": kind, "file": self.file, "line": getattr(node, "lineno", 1), "parent": parent})
        return len(self.entries) - 1

    def add_entry(self, node: ast.AST) -> int:
        return self.add("entry", node, len(self.entries))

    def add_branch(self, node: ast.AST, at: Context) -> int:
        return self.add("branch", node, at.parent)

    def mark_error_path(self, site: int | None) -> None:
        if site is not None:
            self.entries[site]["errorPath"] = True

    def literal(self, site: int) -> ast.expr:
        literal = ast.Constant(site)
        self.literals.append((literal, site))
        return literal

    def renumber(self, first: int) -> None:
        """Makes the code count its sites from the number that the host has given to the first."""
        for literal, site in self.literals:
            literal.value = first + site

    def take(self, site: int) -> ast.expr:
        """Returns an expression that counts a branch, and is None."""
        return call(probes.TAKE, self.literal(site))

    def step(self, site: int) -> ast.expr:
        """Returns an expression that counts a branch, holds the call to its budget, and is True."""
        return either(self.take(site), budget_check())

    def is_switched_on(self, fault: Fault, node: ast.AST, at: Context) -> ast.expr:
        """Adds a mutant, and returns the condition under which it runs."""
        site = self.add("mutant", node, at.parent)
        self.entries[site]["text"] = fault.text
        self.mutant_count += 1
        return ast.Compare(load(probes.MUTANT), [ast.Eq()], [self.literal(site)])


def budget_check() -> ast.expr:
    """Returns an expression that is True, or raises if the call has used up its steps."""
    has_room = ast.Compare(call(probes.LENGTH, load(probes.PATH)), [ast.LtE()], [load(probes.PATH_LIMIT)])
    return either(has_room, call(probes.CHECK_BUDGET))
