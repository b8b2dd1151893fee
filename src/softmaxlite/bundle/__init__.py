"""The library as one pasteable file, made from the installed source.

Each module is there whole, but for its docstrings, comments and annotations, as the body of a
function. That function is called with a real module's globals, so its names and its relative
imports work as they do in the package, and none of them meets the user's.
"""

from __future__ import annotations

import bz2
from base64 import b85encode
from os import PathLike

from .. import __version__
from ..files import write_whole
from .modules import ROOT, Module, modules_needed, names_defined
from .strip import stripped

__all__ = ["write_bundle"]

PUBLIC = "FitWarning, InputError, Model, read_contest, sigmoid, softmax, words"
WANTED = ROOT, f"{ROOT}.formats.contest"
LEFT_OUT = (f"{ROOT}.storage",)  # a submission has no model file; `export` is for those who do
LINE_LENGTH = 200  # of the compressed text: pasting may damage longer lines, and shorter cost bytes

HEADER = f"""\
# softmaxlite {__version__}: logistic regression. Made by `softmaxlite bundle`.
# Copyright (c) 2026 The softmaxlite developers. MIT License (SPDX-License-Identifier: MIT).
"""
# These use no builtin but by import, since the user's own program may have taken its name.
LIBRARY = f"""\
def _softmaxlite():
    import sys
    from types import FunctionType, ModuleType

    def module(name, package):
        def run(body):
            if name != package:
                sys.modules[name] = ModuleType(name)
            names = sys.modules[name].__dict__
            names.update(__package__=package, __builtins__=sys.modules["builtins"])
            FunctionType(body.__code__, names)()
        return run

    for package in {{packages}}:
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = []

{{modules}}
    library = sys.modules["{ROOT}"]
    library.read_contest = sys.modules["{ROOT}.formats.contest"].read_contest
    return {", ".join(f"library.{name}" for name in PUBLIC.split(", "))}
"""
COMPRESSED = """\
# This is the text that `softmaxlite bundle --readable` writes, compressed with bz2.
def _softmaxlite():
    from base64 import b85decode
    from builtins import exec
    from bz2 import decompress
    names = {{}}
    exec(decompress(b85decode("".join('''
{text}
'''.split()))), names)
    return names["_softmaxlite"]()
"""
MAIN = """
if __name__ == "__main__":
    import sys
    sys.stdin.reconfigure(encoding="utf-8", newline=None)
    sys.stdout.reconfigure(encoding="utf-8")
    try:
        X, y, questions = read_contest(sys.stdin)
        for answer in Model().fit(X, y).predict(questions):
            print(answer)
    except ValueError as error:
        print("error:", error, file=sys.stderr)
        sys.exit(2)
"""


def write_bundle(path: str | PathLike[str], *, main: bool = True, readable: bool = False) -> None:
    """Write the file. With `main`, running it solves the contest format from standard input.

    It is compressed, unless it is to be `readable`.
    """
    modules = modules_needed(WANTED, LEFT_OUT)
    packages = sorted({module.package for module in modules})
    library = LIBRARY.format(packages=packages, modules="\n".join(map(_as_function, modules)))
    library = library.encode("ascii", "backslashreplace").decode()
    if not readable:
        packed = b85encode(bz2.compress(library.encode())).decode()  # a fifth smaller than by zlib
        starts = range(0, len(packed), LINE_LENGTH)
        library = COMPRESSED.format(text="\n".join(packed[i : i + LINE_LENGTH] for i in starts))
    text = f"{HEADER}{library}{PUBLIC} = _softmaxlite()\n{MAIN if main else ''}"
    write_whole(path, text.encode("ascii"))


def _as_function(module: Module) -> str:
    """Declaring the module's names global keeps them from becoming the function's own."""
    indent = " " * 8
    return (
        f'    @module("{module.name}", "{module.package}")\n'
        "    def _():\n"
        f"{indent}global {', '.join(names_defined(module) or ['_'])}\n"
        f"{stripped(module.source, indent)}"
    )
