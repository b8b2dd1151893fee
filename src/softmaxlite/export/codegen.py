"""The text of a predictor: the constants of one model, after the code that they need."""

from __future__ import annotations

from copy import copy
from itertools import groupby, permutations
from math import ceil, log2
from typing import Any, Callable, Dict, Hashable
from unicodedata import normalize

from ..data.rows import numbered_names
from ..data.terms import Term
from ..errors import InputError
from ..fitted import Fitted, Rule
from ..linalg import Vector
from ..records.cells import meaning
from ..records.columns import Category, Column, Text
from ..records.encoder import Encoder
from ..records.text import words
from ..storage.schema import in_fixed_order, settings_of, usual_na_values
from . import runtime
from .library import code_for
from .literals import Call, Name, literal
from .runtime import BASE, ZERO

Constants = Dict[str, object]  # each takes the place of the one of its name in runtime.py


class Steps:
    """What a predictor does with a row, in order, and the constants that those steps need."""

    def __init__(self) -> None:
        self.names: list[Name] = []
        self.constants: Constants = {}

    def add(self, step: Callable[[Any], Any], **constants: object) -> None:
        self.names.append(Name(step.__name__))
        self.constants.update(constants)


def predictor_parts(
    fitted: Fitted, rule: Rule, kept: dict[int, Vector], digits: int | None
) -> tuple[str, str]:
    """The code, and then the constants. The `kept` terms' weights may be quantised to `digits`."""
    predictor, encoder = fitted.predictor, fitted.schema.encoder
    kept = dict(sorted(kept.items(), key=lambda item: predictor.terms[item[0]][1] is not None))
    terms = [predictor.terms[j] for j in kept]  # the numbers come first, and then the levels
    centres = (predictor.centres[j] for j in kept)
    constants: Constants = {
        "CLASSES": fitted.classes,
        "BIASES": predictor.biases,
        "CENTRES": {i: centre for i, centre in enumerate(centres) if centre},
        "FILLS": predictor.fill,
        **_weight_constants(list(kept.values()), digits),
    }
    if rule.threshold is not None:
        constants.update(POSITIVE=rule.positive, THRESHOLD=rule.threshold)
        constants["predict"] = Name(runtime.predict_by_threshold.__name__)
    steps = Steps()
    is_positional = fitted.schema.names is not None
    if encoder:
        steps.add(runtime.encode, **_encoder_constants(encoder, terms))
    elif not is_positional:
        steps.add(runtime.check_mapping)
    if is_positional and not encoder:
        _add_sequence_steps(steps, predictor.terms, list(kept))
    else:
        steps.add(runtime.mapping)
        constants.update(_term_constants(terms))  # these come first, as others are made from them
    constants.update(steps.constants, STEPS=steps.names)

    wanted = {"predict", "predict_proba"}
    # Of a model of sparse rows from Python, we know only that they may be counts of words.
    takes_words = not (encoder or is_positional or fitted.schema.layout) and _are_words(terms)
    if takes_words:
        wanted.add("words")
    if takes_words or (encoder and any(x.kind in ("text", "category") for x in encoder.columns)):
        constants = {**_letter_constants(encoder, terms), **constants}  # levels need them at once
    assignments = "".join(f"{name}={literal(x, wanted)}\n" for name, x in constants.items())
    return code_for(wanted, defined=constants), assignments


def _weight_constants(by_term: list[Vector], digits: int | None) -> Constants:
    if digits:
        codes = b"".join(quantised(weights, digits)[1] for weights in by_term)
        return {"CODES": codes, "DIGITS": digits, "_weights": Name(runtime.decoded.__name__)}
    text = ";".join(" ".join(map(repr, weights)) for weights in by_term)
    return {"WEIGHTS": Call(runtime.unpacked, text), "_weights": Name(runtime.stored.__name__)}


def quantised(weights: Vector, digits: int) -> tuple[Vector, bytes]:
    """One term's weights as `runtime.decoded` will see them, and their codes."""
    half, middle = BASE**digits // 2, BASE**2 // 2
    exponent = max(-middle, ceil(4 * (log2(max(map(abs, weights))) - log2(half))))
    if exponent > middle:
        raise InputError("a weight is too large to quantise: rescale its column")
    step = 2 ** (exponent / 4)
    levels = [round(weight / step) for weight in weights]
    places = [BASE**power for power in reversed(range(digits))]
    codes = [*divmod(exponent + middle, BASE)]
    codes += [(level + half) // place % BASE for level in levels for place in places]
    return [level * step for level in levels], bytes(code + ZERO for code in codes)


def _add_sequence_steps(steps: Steps, all_terms: list[Term], kept: list[int]) -> None:
    """For plain rows of numbers. A mapping is put in their order."""
    names = [name for name, _ in all_terms]
    width, used = len(names), set(kept)
    steps.add(runtime.check_names, ORDER=() if names == numbered_names(width) else names)
    steps.add(runtime.in_order)
    steps.add(runtime.check_numbers)
    mask = "".join("1" if j in used else "0" for j in range(width))
    listings = [Call(range, width)] if len(kept) == width else [kept, Call(runtime.ones, mask)]
    shortest = min(listings, key=lambda listing: len(literal(listing, set())))
    steps.add(runtime.sequence, WIDTH=width, PLACES=shortest)


def _term_constants(terms: list[Term]) -> Constants:
    names = [name for name, level in terms if level is None]
    listing = " ".join(map(str, names)) if _are_words(terms) else names
    levels = {term: i for i, term in enumerate(terms) if term[1] is not None}
    return {"NAMES": Call(runtime.numbered, listing) if names else {}, "LEVELS": levels}


def _are_words(terms: list[Term]) -> bool:
    """Are there terms that are numbers, each named by a string with no space in it?"""
    names = [name for name, level in terms if level is None]
    return bool(names) and all(isinstance(name, str) and " " not in name for name in names)


def _encoder_constants(encoder: Encoder, terms: list[Term]) -> Constants:
    paired = {x.name for pair in encoder.interactions for x in (pair.left, pair.right)}
    kept, usual = set(terms), usual_na_values(encoder)
    columns = [x if x.name in paired else _with_levels_among(x, kept) for x in encoder.columns]

    def making(column: Column) -> tuple[type, object, dict[str, object]]:
        settings = settings_of(column)
        settings.pop("early_values", None)  # a predictor never learns
        if isinstance(column, Text) and "frequencies" in settings:
            settings["frequencies"] = _frequencies(column, terms)
        na_values = None if column.na_values == usual else in_fixed_order(column.na_values)
        return type(column), na_values, settings

    # Columns that are made alike share their settings.
    groups = [
        (Name(kind.__name__), [column.name for column in alike], na_values, Call(dict, **settings))
        for (kind, na_values, settings), alike in groupby(columns, making)
    ]
    place = {name: j for j, name in enumerate(encoder.names)}
    pairs = [(place[x.left.name], place[x.right.name], x.origins) for x in encoder.interactions]
    is_in_order = encoder.order == encoder.names
    made = Name("COLUMNS")
    return {
        "COLUMNS": Call(runtime.columns_of, groups, in_fixed_order(usual)),
        "ENCODER": Call(
            Encoder,
            made,
            Call(runtime.interactions_of, pairs) if pairs else (),
            Call(runtime.names_of, made) if is_in_order else encoder.order,
            absent_is_zero=encoder.absent_is_zero,
        ),
    }


def _with_levels_among(column: Column, terms: set[Term]) -> Column:
    """A level that has no weight may go, unless a cell of it would then be taken for another."""
    if not isinstance(column, Category):
        return column
    name, by_meaning = column.name, column.by_meaning
    levels = [x for x in column.levels if (name, x) in terms or by_meaning[meaning(x)] is None]
    return column.with_levels(levels)


def _frequencies(column: Text, terms: list[Term]) -> Call:
    counts = {name: int(x) if x % 1 == 0 else x for name, x in column.frequencies.items()}
    of_terms = [counts.pop(str(name), 0) for name, level in terms if level is None]
    return Call(runtime.frequencies_of, of_terms, counts)


def pruned(encoder: Encoder, terms: list[Term]) -> Encoder:
    """The same encoder, but that its texts know only these terms."""
    names = {name for name, _ in terms}
    texts = list(map(copy, encoder.text_columns))
    for text in texts:
        text.frequencies = {name: x for name, x in text.frequencies.items() if name in names}
    return encoder.with_columns(texts)


def _letter_constants(encoder: Encoder | None, terms: list[Term]) -> Constants:
    """What the predictor must know of Unicode, for the words and levels of the model."""
    names: list[Hashable] = [name for name, _ in terms]
    for column in encoder.columns if encoder else ():
        if isinstance(column, Text):
            names += column.frequencies
        elif isinstance(column, Category) and column.ignores_case:
            names += column.by_key
    characters = sorted(set("".join(name for name in names if isinstance(name, str))))
    foreign = [c for c in characters if not c.isascii()]
    syllables = {c for c in foreign if "\uac00" <= c <= "\ud7a3"}
    spellings = [(x, c) for c in foreign if c not in syllables for x in _other_spellings(c)]
    return {
        **({"_joined": Name(runtime.with_syllables.__name__)} if syllables else {}),
        "LETTERS": "".join(filter(words, foreign)),
        "COMPOSED": sorted(spellings, key=lambda pair: (-len(normalize("NFD", pair[1])), pair)),
    }


def _other_spellings(letter: str) -> set[str]:
    """A letter with its marks apart from it, or with only some of them, in any order.

    >>> sorted(map(len, _other_spellings("\\u1ec7")))
    [2, 2, 3, 3]
    """
    base, *marks = list(normalize("NFD", letter))
    spellings = {
        normalize("NFC", base + "".join(order[:n])) + "".join(order[n:])
        for order in permutations(marks)
        for n in range(len(marks))
    }
    return {x for x in spellings if x != letter and normalize("NFC", x) == letter}
