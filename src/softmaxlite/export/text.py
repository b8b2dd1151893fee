"""What a predictor needs for text, where there is no `unicodedata` and no `math`."""

from __future__ import annotations

from copy import copy
from typing import Hashable, Iterable
from unicodedata import normalize

from ..features.encoder.fields import TEXT_SIZE, WeightedText
from ..features.encoder.whole import Encoder
from ..features.learning import weighted_texts
from ..features.rows import Term
from ..features.text import words
from .literals import literal

WORDS = """
def _folded(text):
    text = getattr(text, "casefold", text.lower)(){compose}
    return text

def _is_letter(c):
    return c.isalpha() or c.isdigit() or c in {marks}{accents}

def words(text, prefix=""):
    counts = {{}}
    for word in "".join([c if _is_letter(c) else " " for c in _folded(text)]).split():
        counts[prefix + word] = counts.get(prefix + word, 0) + 1
    return counts
"""
COMPOSE = """
    for parts, letter in {letters}:
        text = text.replace(parts, letter)"""
ACCENTS = " or 0x300 <= ord(c) < 0x370"
TOKENS = """
def tokens(text, ngrams):
    pieces = [spaced(c, is_letter=_is_letter(c)) for c in _folded(text)]
    return with_runs("".join(pieces).split(), ngrams)
"""
LOG = """
def log(x):
    y, step = 0, 1
    while abs(step) > 1e-5:
        power = 2.718281828459045 ** y
        step = 2 * (x - power) / (x + power)
        y += step
    return y
"""  # Halley's method: each step triples the digits
WEIGH = """
    row = dict(row)
    for n, seen in TEXTS:
        sizes = {{w: (1 + log(row[w])) * (1 + log(n / (1 + seen[w]))) for w in row if w in seen}}
        for w in sizes:
            row[w] = sizes[w] * ({size} / sum(x * x for x in sizes.values())) ** 0.5"""


def words_source(names: Iterable[Hashable], *, composes: bool) -> str:
    """If it `composes`, a letter and its accent may come apart, as far as these names need."""
    characters = sorted(set("".join(name for name in names if isinstance(name, str))))
    letters = [(normalize("NFD", c), c) for c in characters if composes]
    letters = sorted((x for x in letters if x[0] != x[1]), key=lambda x: -len(x[0]))
    return WORDS.format(
        marks=literal(_marks(characters, for_micropython=composes)),
        compose=COMPOSE.format(letters=literal(letters)) if letters else "",
        accents=ACCENTS if composes else "",
    )


def _marks(characters: list[str], *, for_micropython: bool) -> str:
    """Those that `words` keeps, but `isalpha` and `isdigit` do not."""
    kept = filter(words, characters)
    if for_micropython:  # where those two know ASCII alone
        return "".join(c for c in kept if not c.isascii())
    return "".join(c for c in kept if not (c.isalpha() or c.isdigit()))


def frequencies_source(field: WeightedText, terms: list[Term]) -> str:
    """The names of the terms are in NAMES already, and are not spelt again."""
    counts = {name: int(x) if x % 1 == 0 else x for name, x in field.frequencies.items()}
    listed = literal([counts.pop(str(name), 0) for name, level in terms if level is None])
    source = f"{{w: n for w, n in zip(sorted(NAMES, key=NAMES.get), {listed}) if n}}"
    return f"dict(list({source}.items()) + list({literal(counts)}.items()))" if counts else source


def weighing_source(encoder: Encoder, terms: list[Term]) -> tuple[str, str]:
    """With no room for the encoder: definitions, and statements that weigh a row's counts."""
    texts = (f"({x.n_texts + 1!r},{frequencies_source(x, terms)})" for x in weighted_texts(encoder))
    return f"TEXTS = [{','.join(texts)}]{LOG}", WEIGH.format(size=TEXT_SIZE)


def pruned(encoder: Encoder, terms: list[Term]) -> Encoder:
    """Its texts know only these terms."""
    names = {name for name, _ in terms}
    smaller = copy(encoder)
    smaller.fields = list(map(copy, encoder.fields))
    for field in weighted_texts(smaller):
        field.frequencies = {name: x for name, x in field.frequencies.items() if name in names}
    return smaller
