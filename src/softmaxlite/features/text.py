"""Text as a row."""

from __future__ import annotations

from collections import Counter
from typing import Dict
from unicodedata import category, normalize

from ..errors import InputError


class _Separators(Dict[int, int]):
    """A table for str.translate that turns all but letters, marks and digits into spaces."""

    def __missing__(self, code: int) -> int:
        self[code] = code if category(chr(code))[0] in "LMN" else ord(" ")
        return self[code]


_SEPARATORS = _Separators()


def words(text: str) -> dict[str, int]:
    """Count the case-folded runs of letters, marks and digits, in any script.

    >>> words("The cat; the HAT_2")
    {'the': 2, 'cat': 1, 'hat': 1, '2': 1}
    """
    if not isinstance(text, str):
        raise InputError(f"words() takes a string, not {text!r:.40}")
    return dict(Counter(normalize("NFC", text.casefold()).translate(_SEPARATORS).split()))
