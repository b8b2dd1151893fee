"""A fitted model as Python source that imports nothing, and runs on MicroPython too.

Labels and names enter the source only through `_literal`, so they stay data.
"""

from __future__ import annotations

from math import ceil, hypot, inf, log2
from os import PathLike
from typing import Any, Callable, Iterable

from . import __version__
from .door import score_rows
from .errors import InputError
from .features.arrays import rows_to_predict
from .features.rows import numbered_names, term_title
from .features.text import words
from .files import write_whole
from .fitted import Fitted, Predictor, for_each_class, likeliest
from .linalg import Vector, transpose
from .model import Model, fitted_of

__all__ = ["write_predictor"]

BASE, ZERO = 87, 40  # digits are the characters from "(" to "~", among which is no quote
PRECISIONS = None, 3, 2, 1  # digits for each weight, best first; None is a float's own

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
        raise ValueError("a row needs {width} numbers")
    for j, column in enumerate(COLUMNS):
        yield j, row[column]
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
    return {base}scores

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
WORDS = """
def words(text, prefix=""):
    counts, text = {{}}, getattr(text, "casefold", text.lower)()
    kept = [c if c.isalpha() or c.isdigit() or c in {marks} else " " for c in text]
    for word in "".join(kept).split():
        counts[prefix + word] = counts.get(prefix + word, 0) + 1
    return counts
"""


def write_predictor(
    model: Model, path: str | PathLike[str], *, max_bytes: int | None = None, X: Any = None
) -> str:
    """Write a file with `predict(row)` and `predict_proba(row)`, and say what went into it.

    To fit `max_bytes`, the weights are rounded, and then the least useful terms are dropped.
    If rows `X` are given, the result says how many of them the file answers as the model does.
    """
    fitted = fitted_of(model)
    by_term = transpose(fitted.predictor.weights)
    useful = [j for j, weights in enumerate(by_term) if any(weights)]
    useful.sort(key=lambda j: -hypot(*by_term[j]) * fitted.predictor.spreads[j])

    def source(count: int, digits: int | None) -> str:
        return _source(fitted, {j: by_term[j] for j in sorted(useful[:count])}, digits)

    count, digits = _most_that_fits(source, len(useful), inf if max_bytes is None else max_bytes)
    text = source(count, digits)

    precision = f"quantised to {digits * log2(BASE):.0f} bits" if digits else "at full precision"
    pruned = f", and pruned the {len(useful) - count:,} weakest" if count < len(useful) else ""
    notice = f"wrote {len(text):,} bytes: kept {count:,} terms, {precision}{pruned}"
    if X is not None:
        kept = {j: by_term[j] for j in useful[:count]}
        if digits:
            kept = {j: _quantised(weights, digits)[0] for j, weights in kept.items()}
        agreement = _agreement(fitted, kept, X, model.backend)
        notice += f"; agrees with the full model on {agreement:.2%} of the rows"
    write_whole(path, text.encode("ascii"))
    return notice


def _most_that_fits(
    source: Callable[[int, int | None], str], n_terms: int, budget: float
) -> tuple[int, int | None]:
    """How many terms to keep, and with how many digits. Digits are given up first."""
    for digits in PRECISIONS:
        if len(source(n_terms, digits)) <= budget:
            return n_terms, digits
    least = min(len(source(min(n_terms, 1), digits)) for digits in (None, 1))
    if least > budget:
        raise InputError(f"{budget:,} bytes are too few: this model needs at least {least:,}")
    digits = 1 if len(source(1, 1)) <= budget else None  # the decoder may cost more than it saves
    count, too_many = 1, n_terms
    while too_many - count > 1:
        middle = (count + too_many) // 2
        if len(source(middle, digits)) <= budget:
            count = middle
        else:
            too_many = middle
    return count, digits


def _source(fitted: Fitted, kept: dict[int, Vector], digits: int | None) -> str:
    predictor = fitted.predictor
    if not predictor.positional:  # numbers first, then categories
        kept = dict(sorted(kept.items(), key=lambda item: predictor.terms[item[0]][1] is not None))
    centres = [predictor.centres[j] for j in kept]
    listed_centres = (f"{i}:{centre!r}" for i, centre in enumerate(centres) if centre)
    lines = [
        f"# From softmaxlite {__version__}. Call predict(row) or predict_proba(row).",
        f"CLASSES = {_literal(tuple(fitted.classes))}",
        f"BIASES = {_literal(tuple(predictor.biases))}",
        f"CENTRES = {{{','.join(listed_centres)}}}",
    ]
    if digits:
        codes = b"".join(_quantised(weights, digits)[1] for weights in kept.values())
        stride = 2 + digits * len(predictor.weights)
        decode = DECODE.format(stride=stride, digits=digits, half=BASE**digits // 2)
        lines += [f"CODES = {codes!r}", decode]
    else:
        rows = "".join(f"{_literal(tuple(weights))},\n" for weights in kept.values())
        lines += [f"WEIGHTS = (\n{rows})", LOOK_UP]
    predict = PREDICT.format(
        missing="continue" if predictor.fill else 'raise ValueError("a value is missing")',
        base="[0.0] + " if len(fitted.classes) == 2 else "",
    )
    return "\n".join([*lines, _row_reader(fitted, list(kept))]) + predict


def _row_reader(fitted: Fitted, kept: list[int]) -> str:
    """The source of `_cells(row)`, which yields each kept term's number and value."""
    predictor = fitted.predictor
    terms = [predictor.terms[j] for j in kept]
    width = len(predictor.terms)
    constants = []
    body = helper = ""
    if not predictor.positional or list(map(term_title, predictor.terms)) != numbered_names(width):
        names = [name for name, level in terms if level is None]
        levels = [f"{_literal(term)}:{i}" for i, term in enumerate(terms) if term[1] is not None]
        listed = _literal(tuple(names))
        single_words = [name for name in names if isinstance(name, str) and " " not in name]
        if names and single_words == names:
            listed = f'{_literal(" ".join(single_words))}.split(" ")'
            if _may_count_words(fitted):
                helper = WORDS.format(marks=_literal(_marks(single_words)))
        constants.append(f"NAMES = {{name: j for j, name in enumerate({listed})}}")
        constants.append(f"LEVELS = {{{','.join(levels)}}}")
        body = MAPPING
    if predictor.positional:
        constants.append(f"COLUMNS = {_shortest_listing(kept, width)}")
        if body:
            indented = body.replace("\n    ", "\n        ")
            body = f'\n    if hasattr(row, "items"):{indented}        return'
        body += SEQUENCE.format(width=width)
    return "\n".join(constants) + f"\n\ndef _cells(row):{body}{helper}"


def _shortest_listing(kept: list[int], width: int) -> str:
    used = set(kept)
    mask = "".join("1" if j in used else "0" for j in range(width))
    listings = [_literal(tuple(kept)), f'[j for j, x in enumerate("{mask}") if x == "1"]']
    if len(kept) == width:
        listings.append(f"range({width})")
    return min(listings, key=len)


def _may_count_words(fitted: Fitted) -> bool:
    """A file's layout says so. Of a model fitted in Python, we know only that it took mappings."""
    if fitted.layout:
        return bool(fitted.layout.named("text"))
    return not fitted.predictor.positional


def _marks(names: Iterable[str]) -> str:
    """The vocabulary's characters that `words` keeps, but `isalpha` and `isdigit` do not."""
    characters = sorted(set("".join(names)))
    return "".join(c for c in characters if words(c) and not (c.isalpha() or c.isdigit()))


def _quantised(weights: Vector, digits: int) -> tuple[Vector, bytes]:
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


def _agreement(fitted: Fitted, kept: dict[int, Vector], X: object, backend: str) -> float:
    full = fitted.predictor
    zeros = [0.0] * len(full.weights)
    small = Predictor(
        full.terms,
        full.centres,
        full.spreads,
        transpose(kept.get(j, zeros) for j in range(len(full.terms))) or full.weights,
        full.biases,
        positional=full.positional,
        fill=full.fill,
    )
    rows = rows_to_predict(X, full.terms, positional=full.positional)
    if not rows.items:
        raise InputError("there are no rows to measure agreement on")

    def answers(predictor: Predictor) -> Iterable[int]:
        scores = score_rows(predictor, rows, backend)
        return map(likeliest, for_each_class(scores, len(fitted.classes)))

    return sum(1 for a, b in zip(answers(small), answers(full)) if a == b) / len(rows.items)


def _literal(value: object) -> str:
    """ASCII source for a value. A subclass's own `repr` is never trusted."""
    if isinstance(value, tuple):
        items = ",".join(map(_literal, value))
        return f"({items},)" if len(value) == 1 else f"({items})"
    if value is None or isinstance(value, bool):
        return repr(value)
    if isinstance(value, str):
        return ascii("".join(value))
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, float) and abs(value) < inf:
        return float.__repr__(value)
    raise InputError(f"{value!r:.60} cannot be exported: use strings, numbers or tuples as names")
