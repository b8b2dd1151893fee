"""The library as one pasteable file, made from the installed source.

The modules are joined in order inside one function, which keeps their names from the user's own.
Left out are docstrings, comments, annotations, spare spaces, statements marked `# not bundled`,
and then whatever nothing refers to. To fit 45,000 bytes, local variables go by their initials.
"""

from __future__ import annotations

import ast
import builtins
import re
from os import PathLike
from pkgutil import get_data

from . import __version__
from .compact import Source
from .files import write_whole

__all__ = ["write_bundle"]

PUBLIC = "FitWarning, InputError, Model, read_contest, sigmoid, softmax, words"
MODULES = """
errors clock linalg softmax kernels/column kernels/lists kernels/batch kernels/dots kernels/lanes
kernels/packed kernels/sparse kernels/choose objective solvers/descent solvers/search solvers/lasso
solvers/newton solvers/sampling solvers/precondition solvers/lbfgs labels units features text
predictor problem training model formats/contest
""".split()
HEADER = f"""\
# softmaxlite {__version__}: logistic regression. Made by `softmaxlite bundle`.
# Copyright (c) 2026 The softmaxlite developers. MIT License (SPDX-License-Identifier: MIT).
"""
STAND_INS = [  # for arrays.py: an array is still read as rows, but lists come back
    "def from_array(X,names,fitted):return X,names\n",
    "def to_array(values,*sources):return values\n",
]
MAIN = """
if __name__ == "__main__":
\timport sys
\tsys.stdin.reconfigure(encoding="utf-8", newline=None)
\tsys.stdout.reconfigure(encoding="utf-8")
\ttry:
\t\tX, y, questions = read_contest(sys.stdin)
\t\tfor answer in Model().fit(X, y).predict(questions):
\t\t\tprint(answer)
\texcept ValueError as error:
\t\tprint("error:", error, file=sys.stderr)
\t\tsys.exit(2)
"""


def write_bundle(path: str | PathLike[str], *, main: bool = True) -> None:
    """Write the file. With `main`, running it solves the contest format from standard input."""
    imports: dict[str, set[str]] = {"builtins": set(dir(builtins)), "collections": {"namedtuple"}}
    definitions = list(STAND_INS)
    for module in MODULES:
        source = Source((get_data("softmaxlite", f"{module}.py") or b"").decode())
        for node in source.tree.body:
            if not isinstance(node, ast.ImportFrom):
                definitions.append(source.compact(node, PUBLIC.split(", ")))
            elif not node.level and node.module not in ("__future__", "typing"):
                names = (f"{x.name} as {x.asname}" if x.asname else x.name for x in node.names)
                imports.setdefault(str(node.module), set()).update(names)
    kept = _reachable(definitions)
    # Builtins are imported too, so that a user's `sum = 0` does not reach in.
    used, lines = _names("".join(kept)), []
    for module, offered in sorted(imports.items()):
        wanted = sorted(x for x in offered if x.split()[-1] in used and x[0] != "_")
        lines += [f"from {module} import {','.join(wanted)}"] * bool(wanted)
    lines += [*"".join(kept).splitlines(), f"return {PUBLIC}"]
    body = "".join(f"\t{line}\n" for line in lines)
    text = f"{HEADER}def _softmaxlite():\n{body}{PUBLIC} = _softmaxlite()\n{MAIN * main}"
    write_whole(path, text.encode("ascii"))


def _names(code: str) -> set[str]:
    nodes = ast.walk(ast.parse(code))
    return {x.id for x in nodes if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Load)}


def _reachable(definitions: list[str]) -> list[str]:
    """Those that the public names need, directly or not."""
    uses = list(map(_names, definitions))
    heads = [re.split(r"[=(:]", re.sub("^(def|class) ", "", code))[0] for code in definitions]
    needed, size = set(PUBLIC.split(", ")), 0
    while len(needed) > size:
        size = len(needed)
        needed.update(*(used for used, head in zip(uses, heads) if needed & set(head.split(","))))
    return [code for code, head in zip(definitions, heads) if needed & set(head.split(","))]
