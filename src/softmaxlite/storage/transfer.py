"""A model's bytes, to and from a path, an open file, or any object that can `open` one."""

from __future__ import annotations

import json
import os
import re
from contextlib import nullcontext
from pathlib import PurePath
from typing import Any, ContextManager

from ..errors import InputError
from ..files import write_whole

MAX_BYTES = 500_000_000
OPENING = 1000  # bytes; a file with no brace in them is not read further
PIECE = 2**20  # bytes read at a time, as asking for more would set that much memory aside


def name_of(place: Any) -> str:
    return "the file" if _is_open_file(place) else str(place)


def write_json(place: Any, data: bytes) -> None:
    if _is_path(place):
        write_whole(place, data)
        return
    with _opened(place, "w") as file:
        try:
            file.write(data)
        except TypeError:  # it takes text, in an encoding that may have nothing but ASCII
            file.write(re.sub(r"[^\0-~]+", lambda run: json.dumps(run[0])[1:-1], data.decode()))


def read_json(place: Any) -> str:
    """The text; or none, if it cannot be a JSON object."""
    data = bytearray()
    with _opened(place, "r") as file:
        check_size(os.fstat(file.fileno()).st_size if _is_path(place) else 0)  # 0 for a pipe
        while piece := file.read(PIECE if data else OPENING):
            data += piece.encode("utf-8", "backslashreplace") if isinstance(piece, str) else piece
            if len(data) >= OPENING and b"{" not in data[:OPENING]:
                return ""
            check_size(len(data))
    if not data and _is_open_file(place):
        raise InputError("it is empty, or at its end. After writing to it, call seek(0)")
    return data.decode("utf-8-sig") if b"{" in data else ""


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise InputError(f"the model is past the limit of {MAX_BYTES:,} bytes")


def _is_open_file(place: Any) -> bool:
    return (hasattr(place, "read") or hasattr(place, "write")) and not hasattr(place, "__fspath__")


def _is_path(place: Any) -> bool:
    """An object in a store may give the path of a cached copy, so its own `open` comes first."""
    return isinstance(place, PurePath) or not (_is_open_file(place) or hasattr(place, "open"))


def _opened(place: Any, mode: str) -> ContextManager[Any]:
    """The caller's own file is left open."""
    if _is_open_file(place):
        return nullcontext(place)
    if _is_path(place):
        return open(place, f"{mode}b")
    try:
        file: ContextManager[Any] = place.open(f"{mode}b")
    except ValueError:  # in Python 3.8 a zipfile.Path is always binary, and refuses the "b"
        file = place.open(mode)
    return file
