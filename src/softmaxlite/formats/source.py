"""A path or a binary file, gzipped or not, as bytes or as lines."""

from __future__ import annotations

from contextlib import ExitStack, contextmanager
from functools import partial
from io import BufferedReader, TextIOWrapper
from os import PathLike
from typing import BinaryIO, Iterator, cast

from ..errors import InputError
from .foreign import SIGNATURE_BYTES, foreign_bytes
from .options import Source

MAX_LINE = 16_000_000


@contextmanager
def opened(source: Source) -> Iterator[BufferedReader]:
    """The bytes, with a `peek` method. Whatever is wrong with them is reported with their name."""
    damaged: tuple[type[Exception], ...] = ()
    with ExitStack() as stack:
        if isinstance(source, (str, PathLike)):
            source = stack.enter_context(open(source, "rb"))
        name = getattr(source, "name", "the data")
        if not hasattr(source, "readinto"):
            raise InputError(f"{source!r:.60} is neither a path nor a file opened in binary mode")
        file = cast(BufferedReader, source)
        if not hasattr(file, "peek"):
            file = BufferedReader(file)
            stack.callback(file.detach)
        if file.peek(2)[:2] == b"\x1f\x8b":
            import gzip  # late, as it is slow to import and some sandboxes lack zlib
            import zlib

            file = cast(BufferedReader, stack.enter_context(gzip.GzipFile(fileobj=file)))
            damaged = (EOFError, gzip.BadGzipFile, zlib.error)
        try:
            if message := foreign_bytes(file.peek(SIGNATURE_BYTES)):
                raise InputError(message)
            yield file
        except damaged as error:
            raise InputError(f"{name}: the gzip data is damaged or cut short ({error})") from None
        except InputError as error:
            raise InputError(f"{name}: {error}") from None


@contextmanager
def text_lines(binary: BinaryIO, encoding: str) -> Iterator[Iterator[str]]:
    try:
        text = TextIOWrapper(binary, encoding)
    except LookupError:
        raise InputError(f"--encoding {encoding} is unknown: try utf-8, utf-16 or cp1252") from None
    try:
        yield _checked(text)
    except UnicodeError:
        raise InputError(
            f"this is not {encoding} text. Save it as UTF-8, or pass --encoding (Windows often"
            " writes cp1252 or utf-16)"
        ) from None
    finally:
        text.detach()


def _checked(text: TextIOWrapper) -> Iterator[str]:
    for number, line in enumerate(iter(partial(text.readline, MAX_LINE + 1), ""), 1):
        if len(line) > MAX_LINE:
            raise InputError(f"line {number} is past the limit of {MAX_LINE:,} characters")
        if "\0" in line:
            raise InputError(f"line {number} has NUL bytes: if this is UTF-16, pass --encoding")
        yield line.lstrip("\ufeff")  # on any line, as files get joined
