"""A module's source without its docstrings, comments and annotations, and with less white space.

Python 3.8 has no `ast.unparse`, so pieces are cut out of the text, where the parser says they are.
"""

from __future__ import annotations

import ast
import re
from itertools import accumulate
from typing import Callable, Iterator, NamedTuple

STRING_OR_COMMENT = re.compile(r"""("{3}|'{3}|"|')(?:\\.|[^\\])*?\1|#[^\n]*""", re.DOTALL)
HIDDEN = "\0"  # takes a string's place while the code around it is edited
PUNCTUATION = r"[-+*/%@&|^~<>=!:;,.()\[\]{}]"
SPACE_BESIDE_PUNCTUATION = re.compile(
    r"(?<=\S)"  # spaces that are not indentation,
    r"(?!(?<=\d) \.)"  # and are not the one in `1 .real`, whose dot would become a decimal point,
    rf" +(?={PUNCTUATION})"  # before punctuation;
    rf"|(?<={PUNCTUATION}) +"  # or any spaces after it
)
SCOPES = ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef


class Edit(NamedTuple):
    start: int
    end: int
    replacement: bytes = b""


def stripped_statements(source: str) -> Iterator[tuple[ast.stmt, str]]:
    """Each top-level statement that does something, with its text. Its strings stay as they are."""
    # Comments go first, as one could hold the `:` or `->` that an edit looks for.
    without_comments = _edit_code(source, edit=lambda code: code)
    text = _Text(without_comments.encode())  # the parser counts columns in bytes
    for statement in ast.parse(text.data).body:
        is_declaration = isinstance(statement, ast.AnnAssign) and not statement.value
        if not is_preamble(statement) and not is_declaration:
            yield statement, _edit_lines(text.stripped(statement), str.rstrip)


def as_function_body(text: str) -> str:
    """Indented by one more level, with a tab for each level: judges count characters."""
    return _edit_lines(text, lambda line: "\t" + line.replace("    ", "\t"))


def squeezed(text: str) -> str:
    """Without line breaks inside brackets, or spaces beside punctuation.

    >>> squeezed("x = f(1,\\n      2) if y else ', '")
    "x=f(1,2)if y else ', '"
    """
    return _edit_code(text, lambda code: SPACE_BESIDE_PUNCTUATION.sub("", _unwrapped(code)))


def _unwrapped(code: str) -> str:
    lines: list[str] = []
    depth = 0  # of brackets
    for line in code.split("\n"):
        if depth:
            lines[-1] += " " + line.lstrip()
        else:
            lines.append(line)
        depth += sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
    return "\n".join(lines)


def _edit_lines(text: str, edit: Callable[[str], str]) -> str:
    """Edit each line of code, and drop the blank ones."""
    return _edit_code(
        text, lambda code: "".join(edit(line) + "\n" for line in code.split("\n") if line.strip())
    )


def _edit_code(text: str, edit: Callable[[str], str]) -> str:
    """Drop the comments, and edit the rest with its strings out of reach."""
    strings = []

    def hide(match: re.Match[str]) -> str:
        if match[0].startswith("#"):
            return ""
        strings.append(match[0])
        return HIDDEN

    pieces = edit(STRING_OR_COMMENT.sub(hide, text)).split(HIDDEN)
    return "".join(piece + string for piece, string in zip(pieces, [*strings, ""]))


class _Text:
    """A module's text, and the pieces of it that change nothing when it runs."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.line_starts = [0, *accumulate(map(len, data.splitlines(keepends=True)))]

    def stripped(self, statement: ast.stmt) -> str:
        first_line = min(x.lineno for x in [statement, *getattr(statement, "decorator_list", ())])
        at = self.line_starts[first_line - 1]
        kept = []
        for start, end, replacement in sorted(self._edits(statement, parent=None)):
            kept += [self.data[at:start], replacement]
            at = end
        return b"".join([*kept, self.data[at : self._end(statement)]]).decode()

    def _edits(self, node: ast.AST, parent: ast.AST | None) -> Iterator[Edit]:
        if isinstance(node, ast.AnnAssign):
            yield self._variable(node, parent)
        elif isinstance(node, ast.arg) and node.annotation:
            yield self._annotation(node.annotation, b":")
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.returns:
            yield self._annotation(node.returns, b"->")
        if isinstance(node, SCOPES) and is_preamble(docstring := node.body[0]):
            replacement = b"pass" if len(node.body) == 1 else b""
            yield Edit(self._start(docstring), self._end(docstring), replacement)
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.expr):  # an expression holds nothing to remove
                yield from self._edits(child, node)

    def _variable(self, node: ast.AnnAssign, parent: ast.AST | None) -> Edit:
        if isinstance(parent, ast.ClassDef):
            # A named tuple learns its fields from their annotations, so leave it one.
            return Edit(self._start(node.annotation), self._end(node.annotation), b"object")
        if node.value:
            return self._annotation(node.annotation, b":")
        return Edit(self._start(node), self._end(node), b"pass")

    def _annotation(self, node: ast.expr, sign: bytes) -> Edit:
        """With its sign, the spaces before that, and any brackets round it."""
        start = self.data.rindex(sign, 0, self._start(node))
        end = self._end(node)
        for _ in range(self.data.count(b"(", start, self._start(node))):
            end = self.data.index(b")", end) + 1
        return Edit(len(self.data[:start].rstrip()), end)

    def _start(self, node: ast.expr | ast.stmt) -> int:
        return self.line_starts[node.lineno - 1] + node.col_offset

    def _end(self, node: ast.expr | ast.stmt) -> int:
        assert node.end_lineno and node.end_col_offset is not None  # as it came from the parser
        return self.line_starts[node.end_lineno - 1] + node.end_col_offset


def is_preamble(statement: ast.stmt) -> bool:
    """Is it a docstring, or an import from `__future__`?"""
    if isinstance(statement, ast.ImportFrom):
        return statement.module == "__future__"
    if isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant):
        return isinstance(statement.value.value, str)
    return False
