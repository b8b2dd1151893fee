"""Text as words or as tokens, and the TF-IDF that weighs the tokens."""

from __future__ import annotations

from collections import Counter
from math import log
from typing import Any, Callable, Dict, Iterable, Sequence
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
# By the version of the rules for tokens, which a model keeps: the scripts that give a token for
# each character. Korean has spaces, but joins its particles to its words.
BY_CHARACTER = {1: UNSPACED, 2: UNSPACED + [(0xAC00, 0xD7A3)]}  # noqa: RUF005
TOKEN_RULES = 2

# Turkish has an i with a dot and one without, and other languages' capitals confuse the two.
TURKISH = "i\u0307", "\u0130", "\u0131"
ARABIC_OPTIONAL = "\u0640\u064b\u064c\u064d\u064e\u064f\u0650\u0651\u0652\u0670"  # tatweel, vowels
WIDE = 0xFEE0  # from ASCII to its full-width forms


def folded(text: str) -> str:
    return normalize("NFC", text.casefold())


def simplified(text: str) -> str:
    """What stays of a text, however it was typed."""
    text = folded(text)
    if len(text) == len(text.encode("utf-8", "ignore")):  # it is ASCII
        return text
    for spelling in TURKISH:
        text = text.replace(spelling, "i")
    for mark in ARABIC_OPTIONAL:
        text = text.replace(mark, "")
    return "".join([chr(ord(x) - WIDE) if "\uff01" <= x <= "\uff5e" else x for x in text])


def level_key(text: str) -> str:
    """Levels with the same key are one. A single letter keeps its case, as it is often a code.

    >>> level_key("Yes.") == level_key("YES"), level_key("a") == level_key("A")
    (True, False)
    """
    key = simplified(text).rstrip(".")
    return key if len(key) > 1 or key not in "abcdefghijklmnopqrstuvwxyz" else text


def is_unspaced(token: str, scripts: Sequence[tuple[int, int]] = UNSPACED) -> bool:
    code = ord(token[0])
    return code >= scripts[0][0] and any(low <= code <= high for low, high in scripts)


def spaced(character: str, rules: int, *, is_letter: bool) -> str:
    """A letter stays in its word. Any other character is a token of its own, or is dropped.

    >>> spaced("a", 2, is_letter=True), spaced("+", 2, is_letter=False)
    ('a', ' + ')
    """
    if character <= " " or character in SEPARATORS:
        return " "
    stays = is_letter and not is_unspaced(character, BY_CHARACTER[rules])
    return character if stays else " " + character + " "


def with_runs(tokens: list[str], ngrams: int, rules: int) -> list[str]:
    """The tokens, and their runs of up to `ngrams`. Without spaces, a word is often a pair.

    >>> with_runs(["not", "so", "bad"], 2, TOKEN_RULES)
    ['not', 'so', 'bad', 'not so', 'so bad']
    """
    if ngrams == 1:
        are_single = [is_unspaced(token, BY_CHARACTER[rules]) for token in tokens]
        starts = [i for i in range(len(tokens) - 1) if are_single[i] and are_single[i + 1]]
        return tokens + [tokens[i] + " " + tokens[i + 1] for i in starts]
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


def _is_letter(character: str) -> bool:
    """Or a mark, or a digit."""
    return category(character)[0] in "LMN"


_WORDS = _Translation(lambda character: character if _is_letter(character) else " ")
_TOKENS = {
    1: _Translation(lambda character: spaced(character, 1, is_letter=_is_letter(character))),
    2: _Translation(lambda character: spaced(character, 2, is_letter=_is_letter(character))),
}


def words(text: str, prefix: str = "") -> Counter[str]:
    """Count the case-folded runs of letters, marks and digits, in any script.

    >>> words("The cat; the HAT_2")
    Counter({'the': 2, 'cat': 1, 'hat': 1, '2': 1})
    >>> words("Hello", prefix="title:")
    Counter({'title:hello': 1})
    """
    if not isinstance(text, str):
        raise InputError(f"words() takes a string, not {text!r:.40}")
    found = folded(text).translate(_WORDS).split()
    return Counter([prefix + word for word in found] if prefix else found)


def tokens(text: str, ngrams: int, rules: int = TOKEN_RULES) -> list[str]:
    """The words and signs of a text, and their runs of up to `ngrams`.

    >>> tokens("I like C++, really!", 1)
    ['i', 'like', 'c', '+', '+', 'really', '!']
    """
    simplify = folded if rules == 1 else simplified
    plain = text.lower() if text.isascii() else simplify(text)  # PyPy is slow to normalise
    singles = plain.translate(_TOKENS[rules]).split()
    return singles if ngrams == 1 and text.isascii() else with_runs(singles, ngrams, rules)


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
