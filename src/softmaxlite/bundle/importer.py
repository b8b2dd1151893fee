"""The import hook that every bundle carries. It serves the library's modules from memory.

A readable bundle holds this text inside a function, in the same file as the user's program. That
program may give a builtin's name to something else, so each builtin used here is imported.
"""

from __future__ import annotations

import sys
from builtins import ModuleNotFoundError, OSError
from importlib import import_module
from importlib.machinery import ModuleSpec, SourceFileLoader
from typing import Any

# No such folder exists, so a traceback cannot quote lines from some other copy of the library.
FOLDER = "bundled/softmaxlite/"


class Loader(SourceFileLoader):
    """Python calls it only for a module that is imported, so no other is compiled."""

    def __init__(self, name: str, path: str, files: dict[str, Any]) -> None:
        self.name = name
        self.path = path
        self.files = files  # by their paths within the package

    def get_data(self, path: str) -> Any:
        file = path.replace("\\", "/").partition(FOLDER)[2]
        if file not in self.files:
            raise OSError(path)
        return self.files[file]

    def path_stats(self, path: str) -> Any:
        raise OSError(path)  # this tells Python not to look for cached bytecode, or to write any


class Bundle:
    loader = Loader

    def __init__(self, package: str, files: dict[str, Any]) -> None:
        while package in sys.modules:  # two copies of the library must not mix their modules
            package += "_"
        self.package = package
        self.files = files
        sys.meta_path.insert(0, self)

    def import_module(self, name: str) -> Any:
        return import_module(name, self.package)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, *parts = name.split(".")
        if package != self.package:
            return None
        for file in "/".join([*parts, "__init__.py"]), "/".join(parts) + ".py":
            if file in self.files:
                loader = self.loader(name, FOLDER + file, self.files)
                is_package = loader.is_package(name)
                spec = ModuleSpec(name, loader, origin=loader.path, is_package=is_package)
                spec.has_location = True
                return spec
        raise ModuleNotFoundError(
            f"{name} is not in this bundle: `softmaxlite bundle SCRIPT` brings what the script"
            ' imports, and "auto", partial_fit, explain, save and load if it mentions them'
        )
