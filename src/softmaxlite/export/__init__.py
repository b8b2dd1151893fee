"""A fitted model as Python source that imports nothing, and runs on MicroPython too."""

from __future__ import annotations

from math import hypot, inf, log2
from os import PathLike
from typing import Any, Callable, Iterator

from .. import __version__
from ..backend import score_rows
from ..bundle.shorten import with_short_names
from ..errors import InputError
from ..files import write_whole
from ..fitted import Fitted, Rule, for_each_class, transform
from ..linalg import Vector, transpose
from ..model import Model, fitted_of, rule_of
from .codegen import predictor_parts, pruned, quantised
from .runtime import BASE

__all__ = ["write_predictor"]

HEADER = f"# From softmaxlite {__version__}. Call predict(row) or predict_proba(row).\n"
PUBLIC = "CLASSES", "predict", "predict_proba", "row", "words", "text", "prefix"
PRECISIONS = None, 3, 2, 1  # digits for each weight, best first; None is a float's own


def write_predictor(
    model: Model, path: str | PathLike[str], *, max_bytes: int | None = None, X: Any = None
) -> str:
    """Write a file with `predict(row)` and `predict_proba(row)`, and say what went into it.

    To fit `max_bytes`, the weights are rounded, and then the least useful terms are dropped.
    If rows `X` are given, the result says how many of them the file answers as the model does.
    """
    fitted, rule = fitted_of(model), rule_of(model)
    encoder = fitted.schema.encoder
    by_term = transpose(fitted.predictor.weights)
    useful = [j for j, weights in enumerate(by_term) if any(weights)]
    useful.sort(key=lambda j: -hypot(*by_term[j]) * fitted.predictor.spreads[j])

    def smaller(count: int, digits: int | None) -> Fitted:
        """A text's length counts every word that it knows, so an exact copy keeps them all."""
        if not encoder or (count == len(useful) and not digits):
            return fitted
        terms = [fitted.predictor.terms[j] for j in useful[:count]]
        return fitted._replace(schema=fitted.schema._replace(encoder=pruned(encoder, terms)))

    def source(count: int, digits: int | None) -> str:
        kept = {j: by_term[j] for j in sorted(useful[:count])}
        code, constants = predictor_parts(smaller(count, digits), rule, kept, digits)
        if max_bytes is None:
            return HEADER + code + constants
        return HEADER + with_short_names(code, constants, PUBLIC)

    budget = inf if max_bytes is None else max_bytes
    count, digits = _most_that_fits(source, len(useful), budget)
    text = source(count, digits)

    precision = f"quantised to {digits * log2(BASE):.0f} bits" if digits else "at full precision"
    dropped = f", and pruned the {len(useful) - count:,} weakest" if count < len(useful) else ""
    notice = f"wrote {len(text):,} bytes: kept {count:,} terms, {precision}{dropped}"
    if X is not None:
        kept = {j: by_term[j] for j in useful[:count]}
        if digits:
            kept = {j: quantised(weights, digits)[0] for j, weights in kept.items()}
        agreement = _agreement(fitted, smaller(count, digits), rule, kept, X, model.backend)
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


def _agreement(
    fitted: Fitted, smaller: Fitted, rule: Rule, kept: dict[int, Vector], X: object, backend: str
) -> float:
    full = fitted.predictor
    zeros = [0.0] * len(full.weights)
    weights = transpose(kept.get(j, zeros) for j in range(len(full.terms))) or full.weights
    small = smaller._replace(predictor=full.with_weights(weights, full.biases))
    X = list(X) if isinstance(X, Iterator) else X

    def answers(model: Fitted) -> list[int]:
        scores = score_rows(model.predictor, transform(model, X), backend)
        return list(map(rule.answer, for_each_class(scores, len(fitted.classes))))

    expected = answers(fitted)
    if not expected:
        raise InputError("there are no rows to measure agreement on")
    return sum(1 for a, b in zip(answers(small), expected) if a == b) / len(expected)
