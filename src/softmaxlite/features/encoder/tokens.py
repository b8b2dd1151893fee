"""Where a text splits into tokens: words, signs, and the characters of scripts without spaces."""

from __future__ import annotations

# Plain punctuation says little. The last few are invisible: they join emoji, or steer a line.
SEPARATORS = (
    ".,;:'\"()[]{}-_/\\\u2018\u2019\u201c\u201d\u3001\u3002\uff0c"
    "\u200b\u200c\u200d\u200e\u200f\ufe0e\ufe0f\ufeff"
)
UNSPACED = [
    (0xE00, 0x109F),  # Thai, Lao, Tibetan, Burmese
    (0x1780, 0x17FF),  # Khmer
    (0x3005, 0x9FFF),  # Japanese and Chinese
    (0xF900, 0xFAFF),  # more of their characters
    (0xFF66, 0xFF9F),
    (0x20000, 0x3FFFF),
]


def is_unspaced(token: str) -> bool:
    code = ord(token[0])
    return code >= UNSPACED[0][0] and any(low <= code <= high for low, high in UNSPACED)


def spaced(character: str, *, is_letter: bool) -> str:
    """A letter stays in its word. Any other character is a token of its own, or is dropped.

    >>> spaced("a", is_letter=True), spaced("+", is_letter=False), spaced(",", is_letter=False)
    ('a', ' + ', ' ')
    """
    if character <= " " or character in SEPARATORS:
        return " "
    return character if is_letter and not is_unspaced(character) else " " + character + " "


def with_runs(tokens: list[str], ngrams: int) -> list[str]:
    """The tokens, and their runs of up to `ngrams`. Without spaces, a word is often a pair.

    >>> with_runs(["not", "so", "bad"], 2)
    ['not', 'so', 'bad', 'not so', 'so bad']
    """
    if ngrams == 1:
        pairs = zip(tokens, tokens[1:])
        return tokens + [a + " " + b for a, b in pairs if is_unspaced(a) and is_unspaced(b)]
    found = list(tokens)
    for length in range(2, ngrams + 1):
        found += [" ".join(tokens[i : i + length]) for i in range(len(tokens) - length + 1)]
    return found
