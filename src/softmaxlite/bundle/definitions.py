"""A module as a list of definitions, so that those which nothing uses can be left behind."""

from __future__ import annotations

import ast
from typing import Iterable, NamedTuple

from .strip import stripped_statements


class Definition(NamedTuple):
    """One top-level statement. An import of several names is one definition for each."""

    names: set[str]  # none if the statement does more than define, so that it must always run
    text: str
    node: ast.stmt


def definitions_in(source: str) -> list[Definition]:
    """They are stripped of their docstrings, comments and annotations."""
    found = []
    for node, text in stripped_statements(source):
        if isinstance(node, ast.ImportFrom):
            origin = "." * node.level + (node.module or "")
            for alias in node.names:
                name = f"{alias.name} as {alias.asname}" if alias.asname else alias.name
                single = ast.ImportFrom(node.module, [alias], node.level)
                found.append(
                    Definition(names_bound(single), f"from {origin} import {name}", single)
                )
        else:
            found.append(
                Definition(names_bound(node) if _only_defines(node) else set(), text.rstrip(), node)
            )
    return found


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


def _only_defines(node: ast.stmt) -> bool:
    return isinstance(node, (ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign, ast.Import))
