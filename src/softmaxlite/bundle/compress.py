"""ASCII source as few printable characters, with the code that turns them back.

The commonest words become one byte each, bz2 packs the result, and each line of the file is a
number in base 93. Each of the two extra steps saves a fiftieth of what bz2 and base 85 would take.
"""

from __future__ import annotations

import bz2
import re
from collections import Counter

DIGITS = [chr(code) for code in range(33, 127) if chr(code) != "'"]  # a quote would end the text
LINE_LENGTH = 197  # pasting may damage much longer lines, and shorter cost bytes
LINE_BYTES = 161  # 256^161 is just under 93^197
SPARE_BYTES = range(128, 256)  # ASCII has no use for them
WORD = re.compile("[A-Za-z]{2,}")

# It uses no builtin but by import, since the user's own program may have taken its name.
UNPACKER = f"""\
# The code that `softmaxlite bundle --readable` writes, compressed: base 93, bz2, a list of words.
def _softmaxlite():
    from builtins import dict, enumerate, exec, ord
    from bz2 import BZ2Decompressor
    data = b""
    for line in r'''
{{lines}}
'''.split():
        n = 0
        for x in line:
            n = n * 93 + ord(x) - 33 - (x > "'")
        data += n.to_bytes({LINE_BYTES}, "big")
    words, text = BZ2Decompressor().decompress(data).decode("latin-1").split("\\n", 1)
    names = dict()
    exec(text.translate(dict(enumerate(words.split(), {SPARE_BYTES[0]}))), names)
    return names["_softmaxlite"]()
"""


def compressed(source: str) -> str:
    """A shorter definition of `_softmaxlite`, the function that this source defines."""
    data = bz2.compress(_with_short_words(source).encode("latin-1"))  # zlib's is a quarter larger
    starts = range(0, len(data), LINE_BYTES)
    return UNPACKER.format(lines="\n".join(_line(data[i : i + LINE_BYTES]) for i in starts))


def _with_short_words(source: str) -> str:
    """Its first line lists the words."""
    commonest = sorted(x for x, _ in Counter(WORD.findall(source)).most_common(len(SPARE_BYTES)))
    codes = dict(zip(commonest, map(chr, SPARE_BYTES)))
    return " ".join(commonest) + "\n" + WORD.sub(lambda word: codes.get(word[0], word[0]), source)


def _line(data: bytes) -> str:
    number = int.from_bytes(data.ljust(LINE_BYTES, b"\0"), "big")  # bz2 ignores what follows it
    digits = []
    for _ in range(LINE_LENGTH):
        number, digit = divmod(number, len(DIGITS))
        digits.append(DIGITS[digit])
    return "".join(reversed(digits))
