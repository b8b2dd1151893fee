"""A module as a list of definitions, so that those which nothing uses can be left behind."""

from __future__ import annotations

import ast
from typing import Iterable, NamedTuple

from .strip import stripped_statements

DEFINING_STATEMENTS = ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign, ast.Import


class Definition(NamedTuple):
    """One top-level statement. An import of several names is one definition for each."""

    names: set[str]  # none if the statement does more than define, so that it must always run
    text: str
    node: ast.stmt


def definitions_in(source: str) -> list[Definition]:
    """The module's definitions, without their docstrings, comments and annotations."""
    found: list[Definition] = []
    for node, text in stripped_statements(source):
        if isinstance(node, ast.ImportFrom):
            found += [_single_import(node, alias) for alias in node.names]
        else:
            names = names_bound(node) if isinstance(node, DEFINING_STATEMENTS) else set()
            found.append(Definition(names, text.rstrip(), node))
    return found


def _single_import(statement: ast.ImportFrom, alias: ast.alias) -> Definition:
    origin = "." * statement.level + (statement.module or "")
    name = f"{alias.name} as {alias.asname}" if alias.asname else alias.name
    node = ast.ImportFrom(statement.module, [alias], statement.level)
    return Definition(names_bound(node), f"from {origin} import {name}", node)


def joined(definitions: Iterable[Definition]) -> str:
    """As a module's source, in which neighbouring imports from one place share a line again."""
    lines: list[str] = []
    for definition in definitions:
        start, word, name = definition.text.partition(" import ")
        is_import = isinstance(definition.node, ast.ImportFrom)
        if is_import and lines and lines[-1].startswith(start + word):
            lines[-1] += f", {name}"
        else:
            lines.append(definition.text)
    return "".join(line + "\n" for line in lines)


def names_bound(top: ast.AST) -> set[str]:
    """The global names to which this statement, or this module, gives a value."""
    names = set()
    nodes = [top]
    while nodes:
        node = nodes.pop()
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            names.add(node.name)
            continue  # the names inside are its own
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        nodes += ast.iter_child_nodes(node)
    return names
