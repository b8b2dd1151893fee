"""Cuts from the package's own source the functions, classes and methods that a predictor uses."""

from __future__ import annotations

import ast
import re
from functools import lru_cache
from typing import Collection, Iterable, NamedTuple

from ..bundle.definitions import definitions_in
from ..bundle.sources import find_source, read_source
from ..bundle.strip import squeezed

# Each comes after those that it imports from. A later definition of a name replaces an earlier one.
MODULES = (
    "errors.py",
    "data/terms.py",
    "data/rows.py",
    "records/cells.py",
    "records/dates.py",
    "records/text.py",
    "records/table.py",
    "records/columns.py",
    "records/encoder.py",
)
RUNTIME = "export/runtime.py"  # it comes last


class Piece(NamedTuple):
    """A top-level definition or a method, with the names and the attributes that it mentions."""

    name: str
    method: str | None
    code: str
    names: set[str]
    attributes: set[str]


def code_for(wanted: Iterable[str], defined: Collection[str]) -> str:
    """The definitions of these names and all that they use, but for those `defined` elsewhere."""
    names, attributes = set(wanted), {"__init__"}
    pieces = [piece for piece in _pieces() if piece.name not in defined]
    needed: set[int] = set()
    while found := [
        i
        for i, piece in enumerate(pieces)
        if i not in needed and piece.name in names and piece.method in (None, *attributes)
    ]:
        needed.update(found)
        for i in found:
            names |= pieces[i].names
            attributes |= pieces[i].attributes - {"update"}  # a dict's: a predictor never learns
    return "".join(pieces[i].code for i in sorted(needed))


@lru_cache(None)
def _pieces() -> list[Piece]:
    by_name: dict[str, list[Piece]] = {}
    # A bundle that was made without records lacks some modules, and then no predictor needs them.
    for source in [*filter(None, map(find_source, MODULES)), read_source(RUNTIME)]:
        for names, text, node in definitions_in(source):
            if len(names) == 1 and not isinstance(node, (ast.Import, ast.ImportFrom)):
                [name] = names
                by_name.pop(name, None)  # so that it comes after all that its own module defines
                by_name[name] = _split(name, _compact(text))
    return [piece for pieces in by_name.values() for piece in pieces]


def _compact(text: str) -> str:
    """In ASCII, with a tab for each level of indentation, since `max_bytes` counts characters."""
    code = squeezed(text).encode("ascii", "backslashreplace").decode()
    return re.sub(r"(?m)^(?: {4})+", lambda indent: "\t" * (len(indent[0]) // 4), code) + "\n"


def _split(name: str, code: str) -> list[Piece]:
    """A class is its heading with its constants, and then each method. Anything else is whole."""
    [node] = ast.parse(code).body
    if not isinstance(node, ast.ClassDef):
        return [_piece(name, None, code, [node])]
    lines = code.splitlines(keepends=True)
    methods = [x for x in node.body if isinstance(x, ast.FunctionDef)]
    heading = "".join(lines[: methods[0].lineno - 1] if methods else lines)
    others = [*node.bases, *(x for x in node.body if x not in methods)]
    return [
        _piece(name, None, heading, others),
        *(_piece(name, x.name, "".join(lines[x.lineno - 1 : x.end_lineno]), [x]) for x in methods),
    ]


def _piece(name: str, method: str | None, code: str, trees: Iterable[ast.AST]) -> Piece:
    nodes = [node for tree in trees for node in ast.walk(tree)]
    mentioned = [node for node in nodes if isinstance(node, ast.Name)]
    local = {node.arg for node in nodes if isinstance(node, ast.arg)}
    local |= {node.id for node in mentioned if isinstance(node.ctx, ast.Store)}
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    return Piece(name, method, code, {node.id for node in mentioned} - local, attributes)
