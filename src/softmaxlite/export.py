"""A fitted model as Python source that imports nothing, and runs on MicroPython too.

Labels and names enter the source only through `_literal`, so they stay data.
"""

from __future__ import annotations

from math import ceil, hypot, inf, log2
from os import PathLike
from typing import Any, Iterable

from . import __version__
from .arrays import for_model
from .clock import Clock
from .errors import InputError
from .features import read_rows
from .files import write_whole
from .linalg import Vector, transpose
from .model import Model
from .predictor import Predictor
from .softmax import class_scores
from .text import words

__all__ = ["write_predictor"]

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
    fitted = model._fitted()
    by_term = transpose(fitted.weights)
    useful = [j for j, weights in enumerate(by_term) if any(weights)]
    useful.sort(key=lambda j: -hypot(*by_term[j]) * fitted.spreads[j])
    budget = inf if max_bytes is None else max_bytes

    def source(count: int, digits: int) -> str:
        return _source(model, {j: by_term[j] for j in sorted(useful[:count])}, digits)

    count = len(useful)
    for digits in (0, 3, 2, 1):
        text = source(count, digits)
        if len(text) <= budget:
            break
    else:
        least = min(len(source(min(count, 1), digits)) for digits in (0, 1))
        if least > budget:
            raise InputError(f"{budget:,} bytes are too few: this model needs at least {least:,}")
        digits = 1 if len(source(1, 1)) <= budget else 0
        count, too_many = 1, count
        while too_many - count > 1:
            middle = (count + too_many) // 2
            fits = len(source(middle, digits)) <= budget
            count, too_many = (middle, too_many) if fits else (count, middle)
        text = source(count, digits)

    precision = f"quantised to {digits * log2(BASE):.0f} bits" if digits else "at full precision"
    pruned = f", and pruned the {len(useful) - count:,} weakest" if count < len(useful) else ""
    notice = f"wrote {len(text):,} bytes: kept {count:,} terms, {precision}{pruned}"
    if X is not None:
        kept = {j: _quantised(by_term[j], digits)[0] for j in useful[:count]}
        notice += f"; agrees with the full model on {_agreement(model, kept, X):.2%} of the rows"
    write_whole(path, text.encode("ascii"))
    return notice


def _source(model: Model, kept: dict[int, Vector], digits: int) -> str:
    fitted, classes = model._fitted(), model._classes
    if not fitted.positional:  # numbers first, then categories
        kept = dict(sorted(kept.items(), key=lambda item: fitted.terms[item[0]][1] is not None))
    centres = (f"{i}:{fitted.centres[j]!r}" for i, j in enumerate(kept) if fitted.centres[j])
    lines = [
        f"# From softmaxlite {__version__}. Call predict(row) or predict_proba(row).",
        f"CLASSES = {_literal(tuple(classes))}",
        f"BIASES = {_literal(tuple(fitted.biases))}",
        f"CENTRES = {{{','.join(centres)}}}",
    ]
    if digits:
        codes = b"".join(_quantised(weights, digits)[1] for weights in kept.values())
        stride, half = 2 + digits * len(fitted.weights), BASE**digits // 2
        lines += [f"CODES = {codes!r}", DECODE.format(stride=stride, digits=digits, half=half)]
    else:
        rows = "".join(f"{_literal(tuple(weights))},\n" for weights in kept.values())
        lines += [f"WEIGHTS = (\n{rows})", LOOK_UP]
    missing = "continue" if fitted.fill else 'raise ValueError("a value is missing")'
    predict = PREDICT.format(missing=missing, base="[0.0] + " * (len(classes) == 2))
    return "\n".join([*lines, _row_reader(model, list(kept))]) + predict


def _row_reader(model: Model, kept: list[int]) -> str:
    """The source of `_cells(row)`, which yields each kept term's number and value."""
    fitted = model._fitted()
    terms, width = [fitted.terms[j] for j in kept], len(fitted.terms)
    constants, body, helper = [], "", ""
    if not fitted.positional or model.terms_ != [f"x{j}" for j in range(width)]:
        names = [name for name, level in terms if level is None]
        levels = [f"{_literal(term)}:{i}" for i, term in enumerate(terms) if term[1] is not None]
        listed = _literal(tuple(names))
        if names and all(isinstance(name, str) and " " not in name for name in names):
            listed = f'{_literal(" ".join(names))}.split(" ")'
            if not (fitted.positional or model._layout) or _has_text(model):
                helper = WORDS.format(marks=_literal(_marks(names)))
        constants.append(f"NAMES = {{name: j for j, name in enumerate({listed})}}")
        constants.append(f"LEVELS = {{{','.join(levels)}}}")
        body = MAPPING
    if fitted.positional:
        used = set(kept)
        mask = "".join("01"[j in used] for j in range(width))
        columns = [_literal(tuple(kept)), f'[j for j, x in enumerate("{mask}") if x == "1"]']
        columns += [f"range({width})"] * (len(kept) == width)
        constants.append(f"COLUMNS = {min(columns, key=len)}")
        if body:
            indented = body.replace("\n    ", "\n        ")
            body = f'\n    if hasattr(row, "items"):{indented}        return'
        body += SEQUENCE.format(width=width)
    return "\n".join(constants) + f"\n\ndef _cells(row):{body}{helper}"


def _has_text(model: Model) -> bool:
    return bool(model._layout and model._layout.named("text"))


def _marks(names: Iterable[str]) -> str:
    """The vocabulary's characters that `words` keeps, but `isalpha` and `isdigit` do not."""
    characters = sorted(set("".join(names)))
    return "".join(c for c in characters if words(c) and not (c.isalpha() or c.isdigit()))


def _quantised(weights: Vector, digits: int) -> tuple[Vector, bytes]:
    """One term's weights as DECODE will see them, and their codes."""
    if not digits:
        return weights, b""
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


def _agreement(model: Model, kept: dict[int, Vector], X: Any) -> float:
    full = model._fitted()
    zeros = [0.0] * len(full.weights)
    weights = transpose(kept.get(j, zeros) for j in range(len(full.terms))) or full.weights
    small = Predictor(
        full.terms, full.centres, full.spreads, weights, full.biases, full.positional, full.fill
    )
    rows, sparse = read_rows(for_model(X, full))
    if not rows:
        raise InputError("there are no rows to measure agreement on")
    ours, theirs = (map(class_scores, x.scores(rows, sparse, Clock())) for x in (small, full))
    return sum(a.index(max(a)) == b.index(max(b)) for a, b in zip(ours, theirs)) / len(rows)


def _literal(value: Any) -> str:
    """ASCII source for a value. A subclass's own `repr` is never trusted."""
    if isinstance(value, tuple):
        return f"({','.join(map(_literal, value))}{',' * (len(value) == 1)})"
    if value is None or isinstance(value, bool):
        return repr(value)
    if isinstance(value, str):
        return ascii("".join(value))
    if isinstance(value, int):
        return int.__repr__(value)
    if isinstance(value, float) and abs(value) < inf:
        return float.__repr__(value)
    raise InputError(f"{value!r:.60} cannot be exported: use strings, numbers or tuples as names")
