"""Writing a file without ever leaving half of one."""

from __future__ import annotations

import os
from contextlib import suppress

MAX_LINKS = 40  # followed from one name, as in Linux


def write_whole(path: str | os.PathLike[str], data: bytes) -> None:
    """A failure leaves the old file as it was. A stream, a pipe or a device is just written to."""
    try:
        descriptor = _descriptor(os.fspath(path))
        if descriptor is not None:  # opening it again would empty a log that it appends to
            with open(descriptor, "wb", closefd=False) as file:
                file.write(data)
        elif os.path.exists(path) and not os.path.isfile(path):
            with open(path, "wb") as file:
                file.write(data)
        else:
            _replace(path, data)
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from None


def _descriptor(path: str) -> int | None:
    """The open file that a name such as /dev/stdout stands for."""
    for _ in range(MAX_LINKS):
        folder, name = os.path.split(path)
        if name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def _replace(path: str | os.PathLike[str], data: bytes) -> None:
    """Write beside the target, and then rename."""
    target = os.path.realpath(path)
    temporary = os.path.join(os.path.dirname(target), f".softmaxlite-{os.urandom(6).hex()}")
    try:
        with open(temporary, "xb") as file:
            if os.path.exists(target):
                os.chmod(temporary, os.stat(target).st_mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    finally:
        with suppress(OSError):
            os.remove(temporary)
