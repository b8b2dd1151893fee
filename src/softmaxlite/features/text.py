"""Text as words, or as tokens."""

from __future__ import annotations

from collections import Counter
from typing import Callable, Dict
from unicodedata import category, normalize

from ..errors import InputError
from .encoder.tokens import spaced, with_runs


class _Table(Dict[int, str]):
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


_WORDS = _Table(lambda character: character if _is_letter(character) else " ")
_TOKENS = _Table(lambda character: spaced(character, is_letter=_is_letter(character)))


def words(text: str, prefix: str = "") -> dict[str, int]:
    """Count the case-folded runs of letters, marks and digits, in any script.

    >>> words("The cat; the HAT_2")
    {'the': 2, 'cat': 1, 'hat': 1, '2': 1}
    >>> words("Hello", prefix="title:")
    {'title:hello': 1}
    """
    if not isinstance(text, str):
        raise InputError(f"words() takes a string, not {text!r:.40}")
    return {prefix + word: count for word, count in Counter(_WORDS.split(text)).items()}


def tokens(text: str, ngrams: int) -> list[str]:
    """What a weighted text is made of.

    >>> tokens("I like C++, really!", 1)
    ['i', 'like', 'c', '+', '+', 'really', '!']
    """
    singles = _TOKENS.split(text)
    return singles if ngrams == 1 and text.isascii() else with_runs(singles, ngrams)
