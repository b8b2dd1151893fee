"""The text of a predictor: its weights, how it reads a row, and how it scores one."""

from __future__ import annotations

from enum import Enum
from math import ceil, log2

from .. import __version__
from ..errors import InputError
from ..features.encoder.whole import Encoder
from ..features.learning import weighted_texts
from ..features.rows import Term, numbered_names
from ..fitted import Fitted
from ..linalg import Vector
from .encoder import encoder_source
from .literals import literal
from .text import LOG, TOKENS, weighing_source, words_source

BASE, ZERO = 87, 40  # digits are the characters from "(" to "~", among which is no quote

DECODE = """
def _weights(j):
    # Each term has a scale and then its weights, in base 87.
    at = j * {stride}
    scale = 2 ** ((CODES[at] * 87 + CODES[at + 1] - 7304) / 4)
    weights = []
    for start in range(at + 2, at + {stride}, {digits}):
        level = 0
        for i in range(start, start + {digits}):
            level = level * 87 + CODES[i] - 40
        weights.append((level - {half}) * scale)
    return weights
"""
LOOK_UP = """
def _weights(j):
    return WEIGHTS[j]
"""
SEQUENCE = """
    if len(row) != {width}:
        raise ValueError("a row needs {width} numbers"){check}
    for j, column in enumerate(COLUMNS):
        yield j, row[column]
"""
IN_ORDER = """
    if hasattr(row, "items"):
        names = {names}{check}
        row = [row.get(name, 0) for name in names]"""
NAMED_TUPLE = """
    if hasattr(row, "_fields") and set(ORDER) <= set(row._fields):
        row = [getattr(row, name) for name in ORDER]"""
KNOWN_KEYS = """
        for name in set(row.keys()) - set(names):
            raise ValueError("the key %r is unknown" % (name,))"""
CHECK_SEQUENCE = """
    _check(row)"""
CHECK_MAPPING = """
    if not hasattr(row, "items"):
        raise ValueError("pass a row like {name: value}")
    _check([x for x in row.values() if not isinstance(x, str)])"""
CHECK = """
def _check(cells):
    for x in cells:
        try:
            if {gap}abs(x) < 1e307:
                continue
        except TypeError:
            pass
        raise ValueError("%r is not a finite number" % (x,))
"""
MAPPING = """
    cells = {j: 0 for j in CENTRES}
    for name, x in row.items():
        j = LEVELS.get((name, x)) if isinstance(x, str) else NAMES.get(name)
        if j is not None:
            cells[j] = 1 if isinstance(x, str) else x
        elif name in NAMES:
            raise ValueError("%r must be a number" % (name,))
    yield from cells.items()
"""
ENCODE = """
    row = ENCODER.encode(row)"""
NO_GAPS = """
    if any(x != x for x in row.values()):
        raise ValueError("a value is missing")"""
NEEDED = """
    if hasattr(row, "items") and not all(name in row for name in {names}):
        raise ValueError("a row needs every column")"""
NO_TEXT = """
    if any(isinstance(row.get(name), str) for name in {names}):
        raise ValueError("pass the counts from words(text)")"""
OVERFLOW = """\
    if sum(scores) * 0 != 0:
        raise ValueError("the row is so large that its scores overflow")
"""
PREDICT = """
def _scores(row):
    scores = list(BIASES)
    for j, x in _cells(row):
        if x is None or x != x:
            {missing}
        x -= CENTRES.get(j, 0)
        if x:
            for k, weight in enumerate(_weights(j)):
                scores[k] += weight * x
{check}    return {base}scores

def predict(row):
    scores = _scores(row)
    return CLASSES[scores.index(max(scores))]

def predict_proba(row):
    scores = _scores(row)
    top = max(scores)
    powers = [2.718281828459045 ** (z - top) for z in scores]
    total = sum(powers)
    return [power / total for power in powers]
"""


class Reading(Enum):
    """How much a predictor does with a row, for the most bytes first."""

    RECORDS = "encodes a raw record"
    CHECKED = "refuses any plain row that the model would"
    TRUSTED = "takes a plain row as it comes"


def predictor_source(
    fitted: Fitted, kept: dict[int, Vector], digits: int | None, reading: Reading
) -> str:
    """With the `kept` terms' weights."""
    predictor = fitted.predictor
    if not predictor.positional:  # numbers first, then categories
        kept = dict(sorted(kept.items(), key=lambda item: predictor.terms[item[0]][1] is not None))
    centres = [predictor.centres[j] for j in kept]
    listed_centres = (f"{i}:{centre!r}" for i, centre in enumerate(centres) if centre)
    lines = [
        f"# From softmaxlite {__version__}. Call predict(row) or predict_proba(row).",
        f"CLASSES = {literal(tuple(fitted.classes))}",
        f"BIASES = {literal(tuple(predictor.biases))}",
        f"CENTRES = {{{','.join(listed_centres)}}}",
    ]
    if digits:
        codes = b"".join(quantised(weights, digits)[1] for weights in kept.values())
        stride = 2 + digits * len(predictor.weights)
        decode = DECODE.format(stride=stride, digits=digits, half=BASE**digits // 2)
        lines += [f"CODES = {codes!r}", decode]
    else:
        rows = "".join(f"{literal(tuple(weights))},\n" for weights in kept.values())
        lines += [f"WEIGHTS = (\n{rows})", LOOK_UP]
    predict = PREDICT.format(
        missing="continue" if predictor.fill else 'raise ValueError("a value is missing")',
        check="" if reading is Reading.TRUSTED else OVERFLOW,
        base="[0.0] + " if len(fitted.classes) == 2 else "",
    )
    is_checked = reading is Reading.CHECKED
    if fitted.encoder and reading is Reading.RECORDS:
        reader = _record_reader(fitted, fitted.encoder, list(kept))
    elif predictor.positional:
        reader = _sequence_reader(fitted, list(kept), is_checked=is_checked)
    else:
        reader = _mapping_reader(fitted, list(kept), is_checked=is_checked)
    if is_checked:
        reader += CHECK.format(gap="x is None or x != x or " if predictor.fill else "")
    return "\n".join([*lines, reader]) + predict


def _record_reader(fitted: Fitted, encoder: Encoder, kept: list[int]) -> str:
    """The source of `_cells(row)`, which yields each kept term's number and value."""
    terms = [fitted.predictor.terms[j] for j in kept]
    parts = [*_term_tables(terms), encoder_source(encoder, terms)]
    if any(field.kind == "text" for field in encoder.fields):
        texts = weighted_texts(encoder)
        names = [*(name for name, _ in terms), *(x for text in texts for x in text.frequencies)]
        parts.append(words_source(names, composes=True) + (TOKENS + LOG if texts else ""))
    body = ENCODE if fitted.predictor.fill else ENCODE + NO_GAPS
    return "\n".join(parts) + f"\n\ndef _cells(row):{body}{MAPPING}"


def _sequence_reader(fitted: Fitted, kept: list[int], *, is_checked: bool) -> str:
    """The same, for plain rows of numbers. A mapping is put in their order."""
    names = [name for name, _ in fitted.predictor.terms]
    width = len(names)
    constants = f"COLUMNS = {_shortest_listing(kept, width)}\n"
    body = _guards(fitted.encoder, [fitted.predictor.terms[j] for j in kept])
    if names != numbered_names(width):
        used = set(range(width) if is_checked else kept)
        constants += f"ORDER = {literal([x if j in used else 0 for j, x in enumerate(names)])}\n"
        body += IN_ORDER.format(names="ORDER", check=KNOWN_KEYS if is_checked else "")
        body += NAMED_TUPLE if is_checked else ""
    elif is_checked:
        body += IN_ORDER.format(names=f'["x%d" % j for j in range({width})]', check=KNOWN_KEYS)
    body += SEQUENCE.format(width=width, check=CHECK_SEQUENCE if is_checked else "")
    return f"{constants}\ndef _cells(row):{body}"


def _mapping_reader(fitted: Fitted, kept: list[int], *, is_checked: bool) -> str:
    """The same, for plain rows that have categories or words."""
    terms = [fitted.predictor.terms[j] for j in kept]
    constants = _term_tables(terms)
    body = (CHECK_MAPPING if is_checked else "") + _guards(fitted.encoder, terms)
    if fitted.encoder and weighted_texts(fitted.encoder):
        definitions, weigh = weighing_source(fitted.encoder, terms)
        constants.append(definitions)
        body += weigh
    body += MAPPING
    if _may_count_words(fitted, terms):
        body += words_source((name for name, _ in terms), composes=False)
    return "\n".join(constants) + f"\n\ndef _cells(row):{body}"


def _term_tables(terms: list[Term]) -> list[str]:
    names = [name for name, level in terms if level is None]
    levels = [f"{literal(term)}:{i}" for i, term in enumerate(terms) if term[1] is not None]
    listed = literal(names)
    if _are_words(terms):
        listed = f'{literal(" ".join(map(str, names)))}.split(" ")'
    return [
        f"NAMES = {{name: j for j, name in enumerate({listed})}}",
        f"LEVELS = {{{','.join(levels)}}}",
    ]


def _are_words(terms: list[Term]) -> bool:
    """Are there terms that are numbers, each named by a string with no space in it?"""
    names = [name for name, level in terms if level is None]
    return bool(names) and all(isinstance(name, str) and " " not in name for name in names)


def _guards(left_out: Encoder | None, terms: list[Term]) -> str:
    """Where there was no room for the encoder, a raw record must not be misread."""
    if not left_out:
        return ""
    used = {name for name, _ in terms}
    texts = [field.name for field in left_out.fields if field.kind == "text"]
    needed = [x.name for x in left_out.fields if x.name in used and x.name not in texts]
    guards = [(NEEDED, needed), (NO_TEXT, texts)]
    return "".join(guard.format(names=literal(names)) for guard, names in guards if names)


def _shortest_listing(kept: list[int], width: int) -> str:
    used = set(kept)
    mask = "".join("1" if j in used else "0" for j in range(width))
    listings = [literal(tuple(kept)), f'[j for j, x in enumerate("{mask}") if x == "1"]']
    if len(kept) == width:
        listings.append(f"range({width})")
    return min(listings, key=len)


def _may_count_words(fitted: Fitted, terms: list[Term]) -> bool:
    """A file's layout says so. Of a model fitted in Python, we know only that it took mappings."""
    if fitted.layout:
        return bool(fitted.layout.named("text"))
    return _are_words(terms) or bool(weighted_texts(fitted.encoder))


def quantised(weights: Vector, digits: int) -> tuple[Vector, bytes]:
    """One term's weights as DECODE will see them, and their codes."""
    half, middle = BASE**digits // 2, BASE**2 // 2
    exponent = max(-middle, ceil(4 * (log2(max(map(abs, weights))) - log2(half))))
    if exponent > middle:
        raise InputError("a weight is too large to quantise: rescale its column")
    scale = 2 ** (exponent / 4)
    levels = [round(weight / scale) for weight in weights]
    places = [BASE**power for power in reversed(range(digits))]
    codes = [*divmod(exponent + middle, BASE)]
    codes += [(level + half) // place % BASE for level in levels for place in places]
    return [level * scale for level in levels], bytes(code + ZERO for code in codes)
