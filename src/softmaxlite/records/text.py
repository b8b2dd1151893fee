"""Text as words or as tokens, and the TF-IDF that weighs the tokens."""

from __future__ import annotations

from collections import Counter
from math import log
from typing import Any, Callable, Dict, Iterable
from unicodedata import category, normalize

from ..errors import InputError

TEXT_LENGTH = 20**0.5  # of a text's vector of terms: with it, C = 1 suits most sets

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


class _Translation(Dict[int, str]):
    """For str.translate. It asks what a character becomes when it first meets one."""

    def __init__(self, becomes: Callable[[str], str]) -> None:
        self.becomes = becomes

    def __missing__(self, code: int) -> str:
        self[code] = self.becomes(chr(code))
        return self[code]

    def split(self, text: str) -> list[str]:
        return normalize("NFC", text.casefold()).translate(self).split()


def _is_letter(character: str) -> bool:
    """Or a mark, or a digit."""
    return category(character)[0] in "LMN"


_WORDS = _Translation(lambda character: character if _is_letter(character) else " ")
_TOKENS = _Translation(lambda character: spaced(character, is_letter=_is_letter(character)))


def words(text: str, prefix: str = "") -> Counter[str]:
    """Count the case-folded runs of letters, marks and digits, in any script.

    >>> words("The cat; the HAT_2")
    Counter({'the': 2, 'cat': 1, 'hat': 1, '2': 1})
    >>> words("Hello", prefix="title:")
    Counter({'title:hello': 1})
    """
    if not isinstance(text, str):
        raise InputError(f"words() takes a string, not {text!r:.40}")
    found = _WORDS.split(text)
    return Counter([prefix + word for word in found] if prefix else found)


def tokens(text: str, ngrams: int) -> list[str]:
    """The words and signs of a text, and their runs of up to `ngrams`.

    >>> tokens("I like C++, really!", 1)
    ['i', 'like', 'c', '+', '+', 'really', '!']
    """
    singles = _TOKENS.split(text)
    return singles if ngrams == 1 and text.isascii() else with_runs(singles, ngrams)


def counted(names: Iterable[Any]) -> dict[Any, float]:
    """How often each name comes. MicroPython has no `Counter`."""
    counts: dict[str, float] = {}
    for name in names:
        counts[name] = counts.get(name, 0) + 1
    return counts


def idf(n_texts: float, frequency: float) -> float:
    """The inverse document frequency of a token that so many of the texts have."""
    return 1 + log((1 + n_texts) / (1 + frequency))


def tf_idf(counts: Iterable[float], idfs: Iterable[float], length: float) -> list[float]:
    """One text's terms, as a vector of this length. A repeated token adds only a little.

    >>> tf_idf(counts=[1, 1], idfs=[3, 4], length=10)
    [6.0, 8.0]
    """
    values = [(1 + log(n) if n > 1 else n) * weight for n, weight in zip(counts, idfs)]
    factor = length / (sum([x * x for x in values]) ** 0.5 or 1)
    return [x * factor for x in values]
