"""ASCII source as few printable characters, with the code that turns them back.

Each line of the file is a number in base 93. Its bytes begin with a bz2 stream, which holds the
source's words and unpack.py. The rest is what pack.py made of the source.
"""

from __future__ import annotations

import bz2
from pkgutil import get_data

from .modules import PACKAGE
from .pack import pack
from .strip import squeezed, stripped

DIGITS = [chr(code) for code in range(33, 127) if chr(code) != "'"]  # a quote would end the text
LINE_LENGTH = 591  # pasting may damage much longer lines, and shorter cost bytes
LINE_BYTES = 483  # 256^483 is just under 93^591

# It uses no builtin but by import, since the user's own program may have taken its name.
OPENER = f"""\
# This is compressed. `--readable` writes it plain.
def _softmaxlite():
    from builtins import dict, exec, ord
    from bz2 import BZ2Decompressor
    data = b""
    for line in r'''
{{lines}}
'''.split():
        n = 0
        for x in line:
            n = n * 93 + ord(x) - 33 - (x > "'")
        data += n.to_bytes({LINE_BYTES}, "little")
    start = BZ2Decompressor()
    names = dict(start=start)
    exec(start.decompress(data), names)
    return names["_softmaxlite"]()
"""


def compressed(source: str) -> str:
    """A shorter definition of `_softmaxlite`, the function that this source defines."""
    packed, n_symbols, words = pack(source)
    unpacker = squeezed(stripped((get_data(PACKAGE, "bundle/unpack.py") or b"").decode(), ""))
    call = f"exec(unpack(start.unused_data,{n_symbols},{' '.join(words)!r}.split()),globals())"
    call += ";import gc;gc.collect()"  # else PyPy keeps the urns, beside the data that comes next
    data = bz2.compress((unpacker + call).encode()) + packed
    starts = range(0, len(data), LINE_BYTES)
    return OPENER.format(lines="\n".join(_line(data[i : i + LINE_BYTES]) for i in starts))


def _line(data: bytes) -> str:
    number = int.from_bytes(data, "little")
    digits = []
    for _ in range(LINE_LENGTH):
        number, digit = divmod(number, len(DIGITS))
        digits.append(DIGITS[digit])
    return "".join(reversed(digits)).lstrip(DIGITS[0]) or DIGITS[0]
