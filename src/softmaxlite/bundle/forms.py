"""The library's files as a compressed or readable text that makes `_softmaxlite` a `Bundle`."""

from __future__ import annotations

import ast
from base64 import b85encode
from bz2 import compress

from .definitions import definitions_in, joined, names_bound
from .sources import read_source
from .strip import as_function_body, squeezed

LINE_LENGTH = 2000  # of the base85 text


def compressed(package: str, files: dict[str, str]) -> str:
    items = [squeezed(_carried("importer"))]
    for path, source in files.items():
        items += path, squeezed(source)
    text = b85encode(compress("\0".join(items).encode())).decode()
    lines = [text[i : i + LINE_LENGTH] for i in range(0, len(text), LINE_LENGTH)]
    literal = "\n".join(['"""', *lines, '"""'])
    return _in_a_function(_carried("unpack"), f"unpack({package!r}, {literal})")


def readable(package: str, files: dict[str, str]) -> str:
    importer = _in_a_function(
        _carried("importer", "functions"), f"FunctionBundle({package!r}, {{}})"
    )
    return importer + "".join(_as_function(path, source) for path, source in files.items())


def _carried(*names: str) -> str:
    """Modules of this folder that run in the bundle, as one text with no imports for types."""
    sources = [read_source(f"bundle/{name}.py") for name in names]
    definitions = [definition for source in sources for definition in definitions_in(source)]
    return joined(x for x in definitions if not x.text.startswith(("from .", "from typing ")))


def _in_a_function(source: str, result: str) -> str:
    """There its names cannot meet the user's."""
    return (
        "def _softmaxlite():\n"
        f"{as_function_body(source)}"
        f"\treturn {result}\n"
        "_softmaxlite = _softmaxlite()\n"
    )


def _as_function(path: str, source: str) -> str:
    """The importer runs this function with the module's globals, where its names must end up.

    Those that it defines are declared global, so that pickle and error messages name them rightly.
    """
    statements = [x for x in ast.parse(source).body if not isinstance(x, ast.ImportFrom)]
    names = sorted(name for statement in statements for name in names_bound(statement))
    declaration = f"global {','.join(names)}\n" if names else ""
    body = as_function_body(f"{declaration}{source}globals().update(locals())")
    return f"@_softmaxlite.module({path!r})\ndef _softmaxlite():\n{body}"
