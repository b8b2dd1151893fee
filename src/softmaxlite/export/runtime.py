"""The code of an exported predictor, which is cut from this file and from `records/`.

It runs on MicroPython and imports nothing, so it has its own `log`, `words`, `tokens` and so on.
The constants here stand in for those that codegen.py writes for a model.
"""

from __future__ import annotations

from typing import Any, Callable, Hashable, Iterable, Sequence, Tuple, cast

from ..data.rows import numbered_names
from ..data.terms import LARGEST
from ..records.columns import Column
from ..records.encoder import Encoder, Interaction
from ..records.text import counted, simplified, spaced, with_runs

Cells = Iterable[Tuple[int, Any]]  # the number of each term that is kept, and its value

InputError = ValueError
E = 2.718281828459045
BASE = 87  # the digits are the characters from "(" to "~", among which is no quote
ZERO = 40  # the code of the first

CLASSES: Sequence[Any] = ()
BIASES: Sequence[float] = ()
CENTRES: dict[int, float] = {}  # of the terms whose centre is not 0
POSITIVE = 1  # of two classes: the one that is answered if its probability reaches the threshold
THRESHOLD = 0.5
FILLS = False  # is a missing value at its centre, rather than an error?
STEPS: Sequence[Callable[[Any], Any]] = ()  # each passes a row on; the last gives Cells

WEIGHTS: Sequence[Sequence[float]] = ()  # for each term
CODES = b""  # in their place, if they are quantised
DIGITS = 1  # of each weight in the codes

WIDTH = 0  # of a row that is a sequence
PLACES: Sequence[int] = ()  # in it, of the terms that are kept
ORDER: Sequence[Hashable] = ()  # the names of its cells, unless those are x0, x1 and so on

NAMES: dict[Hashable, int] = {}  # the number of each term that is a number or a word
LEVELS: dict[tuple[Hashable, str], int] = {}  # and of each that is a level

COLUMNS: Sequence[Column] = ()
ENCODER = cast(Encoder, None)

LETTERS = ""  # those of the vocabulary that are not ASCII, which is all that MicroPython knows
COMPOSED: Sequence[tuple[str, str]] = ()  # other spellings of those letters


# Scoring.


def _scores(row: Any) -> list[float]:
    for step in STEPS:
        row = step(row)
    scores = [0.0] * len(BIASES)
    for j, x in row:
        if x is None or x != x:
            if FILLS:
                continue
            raise ValueError("a value is missing")
        x -= CENTRES.get(j, 0)
        for k, w in enumerate(_weights(j) if x else ()):
            scores[k] += w * x
    # The biases come last, as in the model, since a large one would round the other terms.
    scores = [z + b for z, b in zip(scores, BIASES)]
    if sum(scores) * 0 != 0:  # true only of infinity and NaN
        raise ValueError("the scores overflow")
    return [0.0] * (len(CLASSES) - len(scores)) + scores  # the first of two classes scores 0


def predict(row: Any) -> Any:
    scores = _scores(row)
    return CLASSES[scores.index(max(scores))]


def predict_by_threshold(row: Any) -> Any:
    return CLASSES[POSITIVE if predict_proba(row)[POSITIVE] >= THRESHOLD else 1 - POSITIVE]


def predict_proba(row: Any) -> list[float]:
    scores = _scores(row)
    top = max(scores)
    powers = [E ** (z - top) for z in scores]
    total = sum(powers)
    return [x / total for x in powers]


def stored(j: int) -> Sequence[float]:
    return WEIGHTS[j]


def decoded(j: int) -> Sequence[float]:
    """Each term has two digits for the logarithm of its step, and then its weights in steps."""
    at = j * (2 + DIGITS * len(BIASES))
    step = 2 ** (_signed(at, 2) / 4)
    return [_signed(at + 2 + k * DIGITS, DIGITS) * step for k in range(len(BIASES))]


def _signed(at: int, n: int) -> int:
    """The number that n digits of the codes stand for. It is 0 in the middle of their range."""
    x = 0
    for code in CODES[at : at + n]:
        x = x * BASE + code - ZERO
    half: int = BASE**n // 2
    return x - half


_weights = stored


# The steps for a plain row of numbers.


def check_names(row: Any) -> Any:
    """A mapping may have no other keys. A named tuple with the right names goes by them."""
    if hasattr(row, "items"):
        for name in set(row.keys()) - set(_names()):
            raise ValueError(repr(name) + " is an unknown key")
    elif hasattr(row, "_fields") and set(_names()) <= set(row._fields):
        return [getattr(row, str(name)) for name in _names()]
    return row


def in_order(row: Any) -> Any:
    return [row.get(name, 0) for name in _names()] if hasattr(row, "items") else row


def _names() -> Sequence[Hashable]:
    return ORDER or numbered_names(WIDTH)  # made only when needed, as a board has little memory


def check_numbers(row: Iterable[Any]) -> Iterable[Any]:
    for x in row:
        try:
            if (FILLS and (x is None or x != x)) or abs(x) < LARGEST:
                continue
        except TypeError:
            pass
        raise ValueError(repr(x) + " is not a finite number")
    return row


def sequence(row: Sequence[Any]) -> Cells:
    if len(row) != WIDTH:
        raise ValueError(f"a row needs {WIDTH} numbers")
    return enumerate(row[j] for j in PLACES)


# The steps for a plain mapping, or for a raw record.


def encode(row: Any) -> Any:
    terms = ENCODER.transform_one(ENCODER.parse_one(row))
    if not FILLS and any(x != x for x in terms.values()):
        raise ValueError("a value is missing")
    return terms


def check_mapping(row: Any) -> Any:
    if not hasattr(row, "items"):
        raise ValueError("pass a row like {name: value}")
    check_numbers([x for x in row.values() if not isinstance(x, str)])
    return row


def mapping(row: Any) -> Cells:
    cells = {j: 0 for j in CENTRES}  # noqa: C420 (MicroPython's `fromkeys` is optional)
    for name, x in row.items():
        j = LEVELS.get((name, x)) if isinstance(x, str) else NAMES.get(name)
        if j is not None:
            cells[j] = 1 if isinstance(x, str) else x
        elif name in NAMES:
            raise ValueError(repr(name) + " must be a number")
    return cells.items()


# Cells, as CPython reads them.

WHITE_SPACE = (
    " \t\n\v\f\r\x1c\x1d\x1e\x1f\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007"
    "\u2008\u2009\u200a\u2028\u2029\u202f\u205f\u3000"
)


def stripped(text: str, characters: str = WHITE_SPACE) -> str:
    """MicroPython's `strip` knows only ASCII's white space, and may cut a letter in half."""
    start, end = 0, len(text)
    while start < end and text[start] in characters:
        start += 1
    while start < end and text[end - 1] in characters:
        end -= 1
    return text[start:end]


def as_float(cell: str | float) -> float:
    """MicroPython takes a number with no digits before its exponent, such as "E9", for 0."""
    if isinstance(cell, str) and not cell.lower().partition("e")[0].strip(" +-."):
        raise ValueError(cell)
    return float(cell)


# Text, where there is no `unicodedata` and no `math`.

# CPython lets an identifier go on with any mark but an enclosing one, and with these signs too.
ENCLOSING = "\u0488\u0489\u1abe\u20dd\u20de\u20df\u20e0\u20e2\u20e3\u20e4\ua670\ua671\ua672"
JOINING = (
    "_\xb7\u0387\u200c\u200d\u203f\u2040\u2054\u2118\u212e\u30fb"
    "\ufe33\ufe34\ufe4d\ufe4e\ufe4f\uff3f\uff65"
)


def is_letter(c: str) -> bool:
    """Can it be part of a word: is it a letter, a mark or a digit?"""
    if not hasattr(c, "isalnum"):  # on MicroPython
        return c.isalpha() or c.isdigit() or c in LETTERS
    return c.isalnum() or c in ENCLOSING or (("a" + c).isidentifier() and c not in JOINING)


def folded(text: str) -> str:
    text = getattr(text, "casefold", text.lower)()
    for spelling, letter in COMPOSED:
        text = text.replace(spelling, letter)
    return _joined(text)


def with_syllables(text: str) -> str:
    """Korean's letters, joined as section 3.12 of the Unicode Standard has it."""
    codes = [0]
    for code in map(ord, text):
        if 0x1100 <= codes[-1] <= 0x1112 and 0x1161 <= code <= 0x1175:
            codes[-1] = 0xAC00 + 28 * (21 * (codes[-1] - 0x1100) + code - 0x1161)
        elif 0x11A8 <= code <= 0x11C2 and codes[-1] in range(0xAC00, 0xD7A4, 28):
            codes[-1] += code - 0x11A7
        else:
            codes.append(code)
    return "".join(map(chr, codes[1:]))


_joined: Callable[[str], str] = str


def words(text: str, prefix: str = "") -> dict[str, float]:
    found = "".join([c if is_letter(c) else " " for c in folded(text)]).split()
    return counted([prefix + word for word in found])


def tokens(text: str, ngrams: int, rules: int) -> list[str]:
    plain = folded(text) if rules == 1 else simplified(text)
    pieces = [spaced(c, rules, is_letter=is_letter(c)) for c in plain]
    return with_runs([x for x in "".join(pieces).split() if stripped(x)], ngrams, rules)


def log(x: float) -> float:
    """By Halley's method, in which each step triples the digits."""
    y, step = 0.0, 1.0
    while abs(step) > 1e-5:
        step = 2 * (x - E**y) / (x + E**y)
        y += step
    return y


# These make the constants from less text, or sooner, than literals would.


def unpacked(text: str) -> list[list[float]]:
    """Compiling a literal for each number would take far more time and memory."""
    return [list(map(float, row.split())) for row in text.split(";")]


def ones(mask: str) -> list[int]:
    return [j for j, x in enumerate(mask) if x == "1"]


def numbered(names: Any) -> dict[Hashable, int]:
    """Names with no spaces in them may come as one string."""
    return {x: j for j, x in enumerate(names.split(" ") if isinstance(names, str) else names)}


def frequencies_of(
    of_terms: Sequence[float], others: dict[Hashable, float]
) -> dict[Hashable, float]:
    """The names of the terms are in NAMES already, and are not spelt again."""
    others.update({name: of_terms[j] for name, j in NAMES.items() if of_terms[j]})
    return others


def columns_of(groups: Iterable[Any], usual: Sequence[Any]) -> list[Column]:
    """Each group has a kind of column, their names, any `na_values` of their own, and settings."""
    shared = set(usual)
    return [
        kind(name, shared if na_values is None else set(na_values), **settings)
        for kind, names, na_values, settings in groups
        for name in names
    ]


def names_of(columns: Iterable[Column]) -> list[Hashable]:
    return [column.name for column in columns]


def interactions_of(pairs: Iterable[Any]) -> list[Interaction]:
    return [Interaction(COLUMNS[left], COLUMNS[right], origins) for left, right, origins in pairs]
