"""Python source with less in it, for the bundle. Python 3.8 has no `ast.unparse`, so this cuts
pieces out of the text. It knows only as much of the language as the bundled modules use.
"""

from __future__ import annotations

import ast
import re
from collections import Counter
from itertools import accumulate
from keyword import kwlist
from typing import Any, Iterator, Tuple

Edit = Tuple[int, int, str]  # from where, to where, and what goes there instead

# A string with its prefix, a comment, a word, or one other character.
_TOKEN = re.compile(r"""\w*(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')|#.*|\w+|\S""")


class Source:
    def __init__(self, text: str) -> None:
        self.text, self.lines, self.tree = text, text.splitlines(True), ast.parse(text)
        self.starts = [0, *accumulate(map(len, self.lines))]

    def compact(self, node: ast.stmt, public: list[str]) -> str:
        """A statement without docstrings, annotations, spare spaces or `# not bundled` parts.

        Local variables are cut to their initials, but for the arguments of `public` names.
        """
        (at, end), kept, edits = self._span(node), "", list(self._edits(node))
        for function in node.body if isinstance(node, ast.ClassDef) else [node]:
            if isinstance(function, ast.FunctionDef):
                private = function.name[0] == "_" != function.name[1]
                edits += self._initials(
                    function, getattr(node, "name", "") in public and not private
                )
        for start, stop, new in sorted(edits, key=lambda edit: (edit[0], -edit[1])):
            if start >= at:  # else it lies within a piece that has gone
                kept, at = kept + self.text[at:start] + new, stop
        return _laid_out(list(_logical_lines(kept + self.text[at:end])))

    def _span(self, node: Any) -> tuple[int, int]:
        start = self.starts[node.lineno - 1] + node.col_offset
        if getattr(node, "decorator_list", None):
            start = self._span(node.decorator_list[0])[0] - 1
        return start, self.starts[node.end_lineno - 1] + node.end_col_offset

    def _edits(self, node: Any, in_class: bool = False) -> Iterator[Edit]:
        docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        declaration = isinstance(node, ast.AnnAssign) and (in_class or not node.value)
        marked = isinstance(node, ast.stmt) and "# not bundled" in self.lines[node.lineno - 1]
        if docstring or declaration or marked:
            yield (*self._span(node), "pass")
            return
        for field, sign in ("annotation", ":"), ("returns", "->"):
            if getattr(node, field, None):
                start, end = self._span(getattr(node, field))
                yield self.text.rindex(sign, 0, start), end, ""
        if [getattr(base, "id", "") for base in getattr(node, "bases", [])] == ["NamedTuple"]:
            fields: list[Any] = [x for x in node.body if isinstance(x, ast.AnnAssign)]
            names = " ".join(x.target.id for x in fields)
            defaults = [ast.literal_eval(x.value) for x in fields if x.value]
            last = f", defaults={defaults}" if defaults else ""
            yield (*self._span(node.bases[0]), f'namedtuple("{node.name}", "{names}"{last})')
        for child in ast.iter_child_nodes(node):
            yield from self._edits(child, isinstance(node, ast.ClassDef))

    def _initials(self, function: ast.FunctionDef, public: bool) -> Iterator[Edit]:
        nodes: list[Any] = list(ast.walk(function))
        uses = [(x.id, x) for x in nodes if isinstance(x, ast.Name)]
        arguments = [(x.arg, x) for x in nodes if isinstance(x, ast.arg)]
        local = {name for name, x in uses if isinstance(x.ctx, ast.Store)} | set(dict(arguments))
        # Before 3.12, the positions of the names within an f-string are not to be trusted.
        quoted = [x for text in nodes if isinstance(text, ast.JoinedStr) for x in ast.walk(text)]
        local -= {"self", *(getattr(x, "id", "") for x in quoted), *dict(arguments * public)}
        counts = Counter(name for name, _ in uses + arguments)
        bound = {getattr(x, "name", "") for x in nodes}  # by `def` or `except`: left alone
        taken, short = {*kwlist, *counts, *bound}, {}
        for name in sorted(local - bound, key=lambda name: (-counts[name], name)):
            forms = (name[0], name[0].upper(), name[:2], name[:3])
            short[name] = next((x for x in forms if x not in taken), name) if name[1:] else name
            taken.add(short[name])
        for name, x in uses + arguments:
            if name in short:
                start = self._span(x)[0]
                yield start, start + len(name), short[name]


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each one's depth, and its code with a space only where two words meet."""
    code, depth, brackets = "", 0, 0
    for line in text.splitlines():
        depth = depth if code else (len(line) - len(line.lstrip())) // 4
        for token in _TOKEN.findall(line):
            brackets += (token in "([{") - (token in ")]}")
            if token[0] != "#":
                code += " " * bool(re.fullmatch(r"[\w\"']\w", code[-1:] + token[0])) + token
        if code and not brackets:
            yield depth, code
            code = ""


def _laid_out(lines: list[tuple[int, str]]) -> str:
    """Indented with tabs. A block of one simple statement goes on the line of its heading."""
    kept: list[tuple[int, str]] = []
    for (depth, code), (following, _) in zip(lines, [*lines[1:], (0, "")]):
        if code != "pass" or (kept and kept[-1][0] < depth > following):
            kept.append((depth, code))
    text = ""
    for (depth, code), (following, _) in zip(kept, [*kept[1:], (0, "")]):
        alone = text.endswith(":") and following < depth
        text += code if alone else "\n" + "\t" * depth + code
    return text[1:] + "\n"
