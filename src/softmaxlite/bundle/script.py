"""The user's program: where the library can go in it, and what it needs of the library."""

from __future__ import annotations

import ast
import os
import re
from codecs import BOM_UTF8
from importlib.machinery import SourceFileLoader
from itertools import takewhile
from typing import Iterator, NamedTuple

from ..errors import InputError
from .modules import ROOT, Need, needs_of_import, on_mention
from .strip import is_preamble


class Script(NamedTuple):
    """`head` and `body` together are the file's bytes."""

    tree: ast.Module
    head: bytes  # what Python wants first: `#!`, the encoding, the docstring and `__future__`
    body: bytes


def read_script(path: str) -> Script:
    with open(path, "rb") as file:
        source = file.read()
    try:
        tree = ast.parse(source, path)
        # Only the compiler finds some errors, such as a `return` outside any function.
        SourceFileLoader("script", path).source_to_code(tree, path)
    except SyntaxError as error:
        place = f"{path}, line {error.lineno}" if error.lineno else path
        raise InputError(f"{place}: syntax error: {error.msg}") from None
    except ValueError as error:  # a zero byte, in older Pythons
        raise InputError(f"{path}: syntax error: {error}") from None

    mark = BOM_UTF8 if source.startswith(BOM_UTF8) else b""
    lines = source[len(mark) :].splitlines(keepends=True)
    count = _count_head_lines(tree, lines, path)
    return Script(tree, mark + b"".join(lines[:count]), b"".join(lines[count:]))


def _count_head_lines(tree: ast.Module, lines: list[bytes], path: str) -> int:
    preamble = list(takewhile(is_preamble, tree.body))
    if not preamble:
        return len(list(takewhile(_is_comment_or_blank, lines)))
    last_line = preamble[-1].end_lineno
    assert last_line is not None  # as it came from the parser
    if any(statement.lineno == last_line for statement in tree.body[len(preamble) :]):
        raise InputError(
            f"{path}, line {last_line}: the library goes after the docstring and any `from"
            " __future__` import, so begin a new line at the semicolon"
        )
    return last_line


def _is_comment_or_blank(line: bytes) -> bool:
    return line.lstrip().startswith(b"#") or not line.strip()


def needs_of_script(tree: ast.Module) -> Iterator[Need]:
    """What it imports, what it mentions, and the modules that it reaches as attributes."""
    nodes = list(ast.walk(tree))
    full_names = {ROOT: ROOT}  # by the name under which the script imports each
    needs = []
    for node in nodes:
        if isinstance(node, ast.Import):
            needs += [Need(name) for alias in node.names for name in _with_parents(alias.name)]
            full_names.update({alias.asname: alias.name for alias in node.names if alias.asname})
        elif isinstance(node, ast.ImportFrom) and node.module:
            needs += needs_of_import(node.module, node)
            full_names.update({x.asname or x.name: f"{node.module}.{x.name}" for x in node.names})
        elif isinstance(node, ast.Constant) and _is_dotted_name(node.value):
            # As in `getattr(model, "explain")` and `import_module("softmaxlite.metrics")`.
            needs.append(Need(str(node.value)))
    for need in needs:
        yield need
        yield from on_mention(need.module.partition(".")[0])
    for node in nodes:
        if isinstance(node, ast.Attribute):
            yield from on_mention(node.attr)
            yield Need(_full_name(node, full_names))  # `softmaxlite.linalg` needs no import


def _is_dotted_name(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[\w.]+", value))


def _full_name(node: ast.expr, full_names: dict[str, str]) -> str:
    if isinstance(node, ast.Attribute):
        return f"{_full_name(node.value, full_names)}.{node.attr}"
    return full_names.get(node.id, "") if isinstance(node, ast.Name) else ""


def _with_parents(name: str) -> list[str]:
    """After `import a.b`, a program can use all of `a` too."""
    parts = name.split(".")
    return [".".join(parts[: i + 1]) for i in range(len(parts))]


def own_modules(script: Script, path: str) -> list[str]:
    """The user's other modules that the script imports. A judge will not have them."""
    names: set[str] = set()
    for node in ast.walk(script.tree):
        if isinstance(node, ast.Import):
            names.update(alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            names.add(node.module.partition(".")[0])
    folder = os.path.dirname(path)
    return [
        name
        for name in sorted(names - {ROOT})
        if any(os.path.isfile(os.path.join(folder, name + end)) for end in (".py", "/__init__.py"))
    ]
