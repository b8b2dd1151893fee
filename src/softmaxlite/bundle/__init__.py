"""The library as one pasteable file, made from the installed source.

Each module is there whole, but for its docstrings, comments and annotations: as a string, or, in
the readable form, as the body of a function. It runs with a real module's globals, so its names
and its relative imports work as they do in the package, and none of them meets the user's.
"""

from __future__ import annotations

from os import PathLike

from .. import __version__
from ..files import write_whole
from .compress import compressed
from .modules import ROOT, Module, modules_needed, names_defined
from .strip import squeezed, stripped

__all__ = ["write_bundle"]

PUBLIC = "Features, FitWarning, InputError, Model, read_contest, sigmoid, softmax, words"
WANTED = ROOT, f"{ROOT}.bundle.main"
# A submission has no model file (`export` is for those who do), no reader, and no other library.
LEFT_OUT = "storage", "explanation", "features.frames", "features.scikit"
ONLINE = "incremental"  # the usual bundle has no room for it

HEADER = f"""\
# softmaxlite {__version__}: logistic regression. Made by `softmaxlite bundle`.
# Copyright (c) 2026 The softmaxlite developers. MIT License (SPDX-License-Identifier: MIT).
"""
# It uses no builtin but by import, since the user's own program may have taken its name.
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
            {{run}}
        return run

    for package in {{packages}}:
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = []

{{modules}}
    library = sys.modules["{ROOT}"]
    library.read_contest = sys.modules["{ROOT}.formats.contest"].read_contest
    return {", ".join(f"library.{name}" for name in PUBLIC.split(", "))}
"""
MAIN = f"""
if __name__ == "__main__":
    from {ROOT}.bundle.main import main
    main()
"""


def write_bundle(
    path: str | PathLike[str], *, main: bool = True, readable: bool = False, online: bool = False
) -> None:
    """Write the file. With `main`, running it solves the contest format from standard input.

    It is compressed, unless it is to be `readable`. Either that or `online` adds `partial_fit`.
    """
    is_whole = online or readable
    left_out = LEFT_OUT if is_whole else (*LEFT_OUT, ONLINE)
    modules = modules_needed(WANTED, [f"{ROOT}.{name}" for name in left_out])
    packages = sorted({module.package for module in modules})
    if readable:
        bodies, run = map(_as_function, modules), "FunctionType(body.__code__, names)()"
    else:
        bodies, run = map(_as_string, modules), "exec(body, names)"
    library = LIBRARY.format(packages=packages, modules="\n".join(bodies), run=run)
    if not readable:
        library = compressed(library)
    header = HEADER if is_whole else f"{HEADER}# For partial_fit, make it with --online.\n"
    text = f"{header}{library}{PUBLIC} = _softmaxlite()\n{MAIN if main else ''}"
    write_whole(path, text.encode("ascii", "backslashreplace"))


def _as_string(module: Module) -> str:
    """Line breaks stay as they are, which compresses better than `repr` would."""
    text = squeezed(module.source).replace("\\", "\\\\").replace("'", "\\'")
    escaped = text.encode("ascii", "backslashreplace").decode()
    return f"    module({module.name!r}, {module.package!r})('''{escaped}''')"


def _as_function(module: Module) -> str:
    """Declaring the module's names global keeps them from becoming the function's own."""
    indent = " " * 8
    return (
        f'    @module("{module.name}", "{module.package}")\n'
        "    def _():\n"
        f"{indent}global {', '.join(names_defined(module) or ['_'])}\n"
        f"{stripped(module.source, indent)}"
    )
