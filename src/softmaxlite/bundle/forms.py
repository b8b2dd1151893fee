"""The library's files as a compressed or readable text that makes `_softmaxlite` a `Bundle`."""

from __future__ import annotations

import ast
import re
from base64 import b85encode
from bz2 import compress
from typing import Callable, List, Set

from .definitions import definitions_in, joined, names_bound
from .shorten import with_short_globals, with_short_locals, with_short_private_names
from .sources import read_source
from .strip import as_function_body, squeezed

# Of the base85 text. A line end costs two bytes with CRLF, and a Linux terminal cuts a pasted
# line at 4,095 characters.
LINE_LENGTH = 4000
# No user sees an object of these modules, so their classes and attributes get short names too.
PRIVATE = (
    r"(fast|online|data|solvers)/|records/(?!options)"
    r"|inputs|backend|problem|objective|choice|evidence|tuning"
)

Shortening = Callable[[List[str], Set[str]], List[str]]


def compressed(package: str, files: dict[str, str], program: str | None) -> str:
    """The `program` is a text that has every name by which the library will be used, if known."""
    items = [squeezed(_runtime_source("importer"))]
    codes = {path: squeezed(source) for path, source in files.items()}
    if program is not None and not _reads_its_source(files):
        codes = _with_short_names(codes, program)
    for path, code in codes.items():
        items += [path, code]
    text = b85encode(compress("\0".join(items).encode())).decode()
    lines = [text[i : i + LINE_LENGTH] for i in range(0, len(text), LINE_LENGTH)]
    literal = "\n".join(['"""', *lines, '"""'])
    return _in_a_function(_runtime_source("unpack"), f"unpack({package!r}, {literal})")


def _with_short_names(codes: dict[str, str], program: str) -> dict[str, str]:
    """No name changes that the program mentions, or that the library may look up by a string."""
    library = "".join(codes.values())
    kept = set(re.findall(r"\w+", " ".join([program, *codes])))
    kept.update(re.findall(r"""["'](\w+)["']""", library))
    spelt = kept.union(re.findall(r"[(,](\w+)=(?!=)", library))  # with its keyword arguments
    codes = {path: with_short_locals(code, spelt) for path, code in codes.items()}
    words = {path: set(re.findall(r"\w+", code)) for path, code in codes.items()}

    def shorten(how: Shortening, paths: list[str], kept: set[str]) -> None:
        kept = kept.union(*(words[path] for path in codes if path not in paths))
        codes.update(zip(paths, how([codes[path] for path in paths], kept)))

    # Each module's own names get the same few letters, which compresses best. Its attributes
    # must wait, as a subclass in another module could be given the same letter.
    private = [path for path in codes if re.match(PRIVATE, path)]
    for path in codes:
        if path in private:
            attributes = re.findall(r"\.(\w+)", codes[path])
            shorten(with_short_private_names, [path], kept.union(attributes))
        shorten(with_short_globals, [path], spelt)
    shorten(with_short_private_names, private, kept)
    shorten(with_short_globals, list(codes), spelt)
    return codes


def readable(package: str, files: dict[str, str]) -> str:
    importer = _in_a_function(
        _runtime_source("importer", "functions"), f"FunctionBundle({package!r}, {{}})"
    )
    modules = "".join(_as_function(path, source) for path, source in files.items())
    if _reads_its_source(files):
        modules += f"_softmaxlite.loader.sources = {files!r}\n"
    return importer + modules


def _reads_its_source(files: dict[str, str]) -> bool:
    """As `export` does, which cuts a predictor from the library's own text."""
    return "bundle/sources.py" in files


def _runtime_source(*names: str) -> str:
    """Modules of this folder that run in the bundle, as one text.

    There they need neither their imports from each other nor those for annotations.
    """
    sources = [read_source(f"bundle/{name}.py") for name in names]
    definitions = [definition for source in sources for definition in definitions_in(source)]
    return joined(x for x in definitions if not x.text.startswith(("from .", "from typing ")))


def _in_a_function(source: str, result: str) -> str:
    """Inside a function, the source's names cannot collide with the user's."""
    return (
        "def _softmaxlite():\n"
        f"{as_function_body(source)}"
        f"\treturn {result}\n"
        "_softmaxlite = _softmaxlite()\n"
    )


def _as_function(path: str, source: str) -> str:
    """A module as a function, which the importer runs with that module's globals.

    Its own definitions are declared global, so that pickle and error messages name them rightly.
    The names that it imports stay local, which takes fewer characters, and are copied at the end.
    """
    statements = [x for x in ast.parse(source).body if not isinstance(x, ast.ImportFrom)]
    names = sorted(name for statement in statements for name in names_bound(statement))
    declaration = f"global {','.join(names)}\n" if names else ""
    body = as_function_body(f"{declaration}{source}globals().update(locals())")
    return f"@_softmaxlite.module({path!r})\ndef _softmaxlite():\n{body}"
