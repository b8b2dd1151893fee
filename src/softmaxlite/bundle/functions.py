"""What a readable bundle adds to importer.py: there, each module is the body of a function."""

from __future__ import annotations

from builtins import isinstance, tuple  # noqa: UP029
from types import CodeType
from typing import Any, Callable, ClassVar

from .importer import Bundle, Loader


class FunctionLoader(Loader):
    sources: ClassVar[dict[str, str]] = {}  # the modules' text too, if the program needs that

    def get_data(self, path: str) -> Any:
        return Loader(self.name, self.path, self.sources).get_data(path).encode()

    def get_code(self, fullname: str) -> CodeType:
        return with_file_name(Loader.get_data(self, self.path).__code__, self.path)


class FunctionBundle(Bundle):
    loader = FunctionLoader

    def module(self, path: str) -> Callable[[Callable[[], None]], Bundle]:
        """A decorator. It gives the bundle back, so that one global name serves for all."""

        def add(function: Callable[[], None]) -> Bundle:
            self.files[path] = function
            return self

        return add


def with_file_name(code: CodeType, name: str) -> CodeType:
    """The same code, for which a traceback names the library's module."""
    inner = (with_file_name(x, name) if isinstance(x, CodeType) else x for x in code.co_consts)
    return code.replace(co_filename=name, co_consts=tuple(inner))
