"""Which of the package's modules a bundle holds, in what order, and what each defines."""

from __future__ import annotations

import ast
from importlib.util import resolve_name
from pkgutil import get_data
from typing import Iterable, Iterator, NamedTuple

from .strip import stripped, without_types

PACKAGE = __name__.rsplit(".", 2)[0]  # a vendored copy has a longer name
ROOT = "softmaxlite_bundle"  # the package's name within a bundle, where it must not meet ours


class Module(NamedTuple):
    name: str
    package: str  # where its relative imports start from
    source: str  # stripped


def modules_needed(wanted: Iterable[str], left_out: Iterable[str]) -> list[Module]:
    """Those wanted and all that they import, each after its imports. There are no circles."""
    seen = set(left_out)
    ordered = []

    def visit(name: str) -> None:
        if name in seen:
            return
        seen.add(name)
        module = _read(name)
        if module:
            for imported in _imports(module):
                visit(imported)
            ordered.append(module)

    for name in wanted:
        visit(name)
    return _without_idle_types(ordered)


def _without_idle_types(modules: list[Module]) -> list[Module]:
    """With the annotations gone, most aliases and protocols have no user, or only each other."""
    used = set()
    for module in modules:
        for node in ast.walk(ast.parse(module.source)):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                used.add(node.id)
            elif isinstance(node, ast.alias):
                used.add(node.name)
    smaller = [x._replace(source=without_types(x.source, used)) for x in modules]
    return modules if smaller == modules else _without_idle_types(smaller)


def names_defined(module: Module) -> list[str]:
    """Its global names."""
    names = set()
    nodes: list[ast.AST] = [ast.parse(module.source)]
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
    return sorted(names)


def _read(name: str) -> Module | None:
    """None if there is no such module."""
    folders = name.split(".")[1:]
    candidates = [("/".join([*folders, "__init__.py"]), name)]
    if folders:
        candidates.append(("/".join(folders) + ".py", name.rpartition(".")[0]))
    for path, package in candidates:
        try:
            source = get_data(PACKAGE, path)
        except OSError:
            continue
        if source is not None:
            return Module(name, package, stripped(source.decode(), ""))
    return None


def _imports(module: Module) -> Iterator[str]:
    for node in ast.walk(ast.parse(module.source)):
        if isinstance(node, ast.ImportFrom) and node.level:
            name = resolve_name("." * node.level + (node.module or ""), module.package)
            yield name
            yield from (f"{name}.{alias.name}" for alias in node.names)  # these may be modules too
