"""Short names in place of our own, where a judge or `max_bytes` counts the characters."""

from __future__ import annotations

import ast
import builtins
import re
from collections import Counter
from itertools import product
from typing import Collection

from .definitions import names_bound

STRING = r"""[a-z]{0,2}(?:"{3}[\s\S]*?"{3}|"[^"\\]*(?:\\.[^"\\]*)*"|'[^'\\]*(?:\\.[^'\\]*)*')"""
STRING_OR_NAME = re.compile(rf"{STRING}|(?<!\w)[A-Za-z_]\w*")
SEPARATOR = "# end of a module\n"  # squeezed code has no comments of its own
CAPITALS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"  # no keyword is made of these
SHORT_NAMES = [*CAPITALS.lower(), *CAPITALS, *map("".join, product(CAPITALS, repeat=2))]
# One of our names may be one of Python's too, as `split` is, and then it must stay.
PYTHONS = {"__init__", *(x for owner in (builtins, str, list, dict, set) for x in dir(owner))}


def with_short_locals(module: str, spelt: Collection[str] | None = None) -> str:
    """For squeezed code. Only the variables inside each function change, so no caller can tell.

    `spelt` has every name that a caller may use. If it is given, other arguments change too,
    except those of a function or a class whose own name is in it.

    >>> with_short_locals("def area(side):\\n square=side*side\\n return square\\n")
    'def area(side):\\n a=side*side\\n return a\\n'
    >>> with_short_locals("def area(side):\\n return side*side\\n", spelt=[])
    'def area(a):\\n return a*a\\n'
    """
    tree, lines = ast.parse(module), module.split("\n")
    outside = names_bound(tree) | PYTHONS
    for top in tree.body:
        for function in top.body if isinstance(top, ast.ClassDef) else [top]:
            if isinstance(function, ast.FunctionDef):
                kept = {x.arg for x in ast.walk(function) if isinstance(x, ast.arg)}
                if spelt is not None and getattr(top, "name", "") not in spelt:
                    kept = {name for name in kept if name in spelt or name == "self"}
                span = slice(function.lineno - 1, function.end_lineno)
                code = "\n".join(lines[span])
                names = _local_variables(function) - outside - kept
                lines[span] = _renamed(code, names, code).split("\n")
    return "\n".join(lines)


def _local_variables(function: ast.FunctionDef) -> set[str]:
    """Its variables and arguments, unless an attribute or a keyword in it is spelt the same."""
    assigned: set[str] = set()
    others: set[str | None] = set()
    for node in ast.walk(function):
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                assigned.add(node.id)
        elif isinstance(node, ast.arg):
            assigned.add(node.arg)
        elif isinstance(node, ast.Attribute):
            others.add(node.attr)
        elif isinstance(node, ast.keyword):
            others.add(node.arg)
        elif isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            others.add(node.name)
        elif isinstance(node, ast.JoinedStr):
            others |= _names_in_strings(node)
        elif isinstance(node, (ast.Global, ast.Import, ast.ImportFrom)):
            others.update(re.findall(r"\w+", ast.dump(node)))
    return assigned - others


def with_short_globals(modules: list[str], kept: Collection[str]) -> list[str]:
    """For squeezed modules: their functions and constants, but for the `kept` ones.

    A class keeps its name, which a `repr` shows. So does any name that is also an attribute.

    >>> with_short_globals(["LOW=1\\nHIGH=2\\n", "top=LOW+HIGH\\n"], kept={"HIGH", "top"})
    ['b=1\\nHIGH=2\\n', 'top=b+HIGH\\n']
    """
    code = SEPARATOR.join(modules)
    tree = ast.parse(code)
    definitions = (x for x in tree.body if isinstance(x, (ast.FunctionDef, ast.Assign)))
    ours = set().union(*map(names_bound, definitions))
    fixed = [*re.findall(r"\.(\w+)", code), *re.findall(r"\b__\w+", code)]
    names = ours.difference(kept, fixed, _standard_names(code), PYTHONS, _names_in_strings(tree))
    return _renamed(code, names, code).split(SEPARATOR)


def with_short_private_names(modules: list[str], elsewhere: Collection[str]) -> list[str]:
    """For squeezed modules that no user calls. A name stays if it is used `elsewhere`.

    So does a plain word, which may also be a module's name, or a method's in the standard library.

    >>> with_short_private_names(["LOW=HIGH=1\\n", "top=LOW+HIGH\\n"], elsewhere={"HIGH"})
    ['b=HIGH=1\\n', 'top=b+HIGH\\n']
    """
    code = SEPARATOR.join(modules)
    kept = {*elsewhere, *dir(int), *re.findall(r"\b(?:[a-z]+|__\w+)\b", code)}
    return with_short_names(code, "", kept | _standard_names(code)).split(SEPARATOR)


def _standard_names(code: str) -> set[str]:
    """The words of its imports from the standard library. Our own imports are relative."""
    imports = re.findall(r"^ *(?:from|import) \w.*", code, re.MULTILINE)
    return set(re.findall(r"\w+", " ".join(imports)))


def with_short_names(code: str, constants: str, public: Collection[str]) -> str:
    """For a whole program that imports nothing: its code, and then assignments that the code uses.

    >>> with_short_names("double=lambda number:2*number;", "LIMIT=double(3)", public=[])
    'b=lambda a:2*a;LIMIT=b(3)'
    """
    tree = ast.parse(code)
    ours = set()
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            ours.add(node.name)
        elif isinstance(node, ast.arg):
            ours.add(node.arg)
        elif isinstance(node, ast.Name):
            ours.add(node.id)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            ours.add(node.attr)
    return _renamed(
        code + constants, ours.difference(public, PYTHONS, _names_in_strings(tree)), code
    )


def _names_in_strings(tree: ast.AST) -> set[str]:
    """Those that f-strings use. No string is changed, so these must stay."""
    strings = (node for node in ast.walk(tree) if isinstance(node, ast.JoinedStr))
    inner = [node for string in strings for node in ast.walk(string)]
    attributes = {node.attr for node in inner if isinstance(node, ast.Attribute)}
    return attributes | {node.id for node in inner if isinstance(node, ast.Name)}


def _renamed(text: str, names: set[str], code: str) -> str:
    """The names get the shortest that are free, and the commonest in `code` come first."""
    counts = Counter(re.findall(r"\w+", code))
    free = (name for name in SHORT_NAMES if name not in counts)
    short = dict(zip((x for x, _ in counts.most_common() if x in names and len(x) > 1), free))
    return STRING_OR_NAME.sub(lambda found: short.get(found[0], found[0]), text) if short else text
