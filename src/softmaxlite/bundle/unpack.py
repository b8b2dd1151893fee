"""The only plain code in a compressed bundle. It imports its builtins, as importer.py does."""

from __future__ import annotations

import builtins
from base64 import b85decode
from bz2 import decompress
from importlib.machinery import SourceFileLoader
from types import FunctionType
from typing import Any


def unpack(package: str, text: str) -> Any:
    """The text holds importer.py, and then each module's path and source, parted by zero bytes."""
    importer, *items = decompress(b85decode("".join(text.split()))).split(b"\0")
    files = {path.decode(): source for path, source in builtins.zip(items[::2], items[1::2])}
    names: dict[str, Any] = {"__builtins__": builtins}
    FunctionType(SourceFileLoader("", "").source_to_code(importer, package), names)()
    return names["Bundle"](package, files)
