"""A module's source without its docstrings, comments, annotations and the imports for those.

Python 3.8 has no `ast.unparse`, so pieces are cut out of the text, where the parser says they are.
"""

from __future__ import annotations

import ast
import tokenize
from io import StringIO
from itertools import accumulate
from typing import Container, Iterator, NamedTuple


class Cut(NamedTuple):
    start: int
    end: int
    replacement: bytes = b""


def stripped(source: str, indent: str) -> str:
    """The same program, each line indented. Text within its strings stays as it is."""
    # Comments go first, as one could hold the very sign that a cut looks for.
    bare = _without_comments(source).encode()  # the parser counts columns in bytes
    kept = []
    at = 0
    for start, end, replacement in sorted(_Cuts(bare)):
        kept += [bare[at:start], replacement]
        at = end
    text = b"".join([*kept, bare[at:]]).decode()

    within_strings: set[int] = set()  # the numbers of lines that begin inside a string
    for token in _tokens(text):
        within_strings.update(range(token.start[0] + 1, token.end[0] + 1))
    lines = []
    for number, line in enumerate(StringIO(text), 1):
        if number in within_strings:
            lines.append(line)
        elif line.strip():
            lines.append(indent + line)
    return "".join(lines)


def _type_aliases(source: str) -> dict[str, ast.Assign]:
    """Statements such as `Vector = List[float]`, by the name that each defines."""
    body = ast.parse(source).body
    imports = [x for x in body if isinstance(x, ast.ImportFrom) and x.module == "typing"]
    generics = {alias.name for statement in imports for alias in statement.names}
    return {
        getattr(x.targets[0], "id", ""): x
        for x in body
        if isinstance(x, ast.Assign)
        and isinstance(x.value, ast.Subscript)
        and getattr(x.value.value, "id", None) in generics
    }


def _protocols(source: str) -> dict[str, ast.ClassDef]:
    classes = [x for x in ast.parse(source).body if isinstance(x, ast.ClassDef)]
    return {x.name: x for x in classes if "Protocol" in _bases(x)}


def _bases(node: ast.ClassDef) -> list[str]:
    return [base.id for base in node.bases if isinstance(base, ast.Name)]


def without_types(source: str, needed: Container[str]) -> str:
    """Each that is not `needed` becomes an annotation, and is stripped as one, imports and all."""
    lines = source.split("\n")
    for name, alias in _type_aliases(source).items():
        if name not in needed:
            lines[alias.lineno - 1] = lines[alias.lineno - 1].replace(" =", ":", 1)
    for name, protocol in reversed(_protocols(source).items()):
        if name not in needed:
            annotation = f"{name}: [{', '.join(_bases(protocol))}]"
            lines[protocol.lineno - 1 : protocol.end_lineno] = [annotation]
    text = "\n".join(lines)
    return source if text == source else stripped(text, "")


def squeezed(text: str) -> str:
    """Without the spaces and line breaks beside its signs.

    >>> squeezed("x = f(1,\\n      2) if y else ', '")
    "x=f(1,2)if y else ', '"
    """
    line_starts = [0, 0, *accumulate(map(len, StringIO(text)))]
    tokens = [token for token in _tokens(text) if token.type != tokenize.NL]
    kept, at, depth = [], 0, 0
    for before, after in zip(tokens, tokens[1:]):
        kind = tokenize.tok_name[before.type]  # from Python 3.12, an f-string is many tokens
        depth += kind.endswith("STRING_START") - kind.endswith("STRING_END")
        needs_space = (before.type, after.string) == (tokenize.NUMBER, ".")
        is_by_sign = before.string.strip() and tokenize.OP in (before.type, after.type)
        if is_by_sign and after.string.strip() and not depth and not needs_space:
            kept.append(text[at : line_starts[before.end[0]] + before.end[1]])
            at = line_starts[after.start[0]] + after.start[1]
    return "".join([*kept, text[at:]])


def _tokens(text: str) -> Iterator[tokenize.TokenInfo]:
    return tokenize.generate_tokens(StringIO(text).readline)


def _without_comments(source: str) -> str:
    lines = list(StringIO(source, newline=None))
    for token in _tokens("".join(lines)):
        if token.type == tokenize.COMMENT:
            number, column = token.start
            lines[number - 1] = lines[number - 1][:column].rstrip() + "\n"
    return "".join(lines)


class _Cuts:
    """The pieces of a text that change nothing when it runs."""

    def __init__(self, text: bytes) -> None:
        self.text = text
        self.line_starts = [0, *accumulate(map(len, text.splitlines(keepends=True)))]

    def __iter__(self) -> Iterator[Cut]:
        tree = ast.parse(self.text)
        classes = [node for node in ast.walk(tree) if isinstance(node, ast.ClassDef)]
        in_classes = {statement for node in classes for statement in node.body}
        for node in ast.walk(tree):
            if isinstance(node, ast.AnnAssign) and node in in_classes:
                # A named tuple learns its fields from their annotations, so leave it one.
                yield Cut(self._start(node.annotation), self._end(node.annotation), b"object")
            elif isinstance(node, ast.AnnAssign) and not node.value:
                yield Cut(self._start(node), self._end(node), b"" if node in tree.body else b"pass")
            elif isinstance(node, (ast.AnnAssign, ast.arg)) and node.annotation:
                yield self._annotation(node.annotation, b":")
            elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.returns:
                yield self._annotation(node.returns, b"->")
            if isinstance(node, (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)):
                yield from self._opening(node.body)
        yield from self._imports_for_annotations(tree)

    def _imports_for_annotations(self, tree: ast.Module) -> Iterator[Cut]:
        nodes = list(ast.walk(tree))
        annotations = (getattr(x, part, None) for x in nodes for part in ("annotation", "returns"))
        inside = {node for annotation in annotations if annotation for node in ast.walk(annotation)}
        idle = {node.id for node in inside if isinstance(node, ast.Name)}
        idle -= {node.id for node in nodes if isinstance(node, ast.Name) and node not in inside}
        idle -= {node.value for node in nodes if isinstance(node, ast.Constant)}  # as in __all__
        for statement in tree.body:
            if isinstance(statement, ast.ImportFrom):
                kept = [x for x in statement.names if (x.asname or x.name) not in idle]
                if kept != statement.names:
                    names = [f"{x.name} as {x.asname}" if x.asname else x.name for x in kept]
                    source = "." * statement.level + (statement.module or "")
                    text = f"from {source} import {', '.join(names)}" if kept else ""
                    yield Cut(self._start(statement), self._end(statement), text.encode())

    def _annotation(self, node: ast.expr, sign: bytes) -> Cut:
        """With its sign, the spaces before that, and any brackets round it."""
        start = self.text.rindex(sign, 0, self._start(node))
        end = self._end(node)
        for _ in range(self.text.count(b"(", start, self._start(node))):
            end = self.text.index(b")", end) + 1
        return Cut(len(self.text[:start].rstrip()), end)

    def _opening(self, body: list[ast.stmt]) -> Iterator[Cut]:
        """A docstring; and the import from `__future__`, which only annotations needed."""
        idle = [statement for statement in body[:2] if _is_idle(statement)]
        for statement in idle:
            replacement = b"pass" if idle == body else b""
            yield Cut(self._start(statement), self._end(statement), replacement)

    def _start(self, node: ast.expr | ast.stmt) -> int:
        return self.line_starts[node.lineno - 1] + node.col_offset

    def _end(self, node: ast.expr | ast.stmt) -> int:
        assert node.end_lineno and node.end_col_offset is not None  # as it came from the parser
        return self.line_starts[node.end_lineno - 1] + node.end_col_offset


def _is_idle(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__"
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
        return isinstance(statement.value.value, str)
    return False
