"""What the caller says about raw records. All else is learnt from them."""

from __future__ import annotations

from typing import AbstractSet, Any, Hashable, Sequence

from ..errors import InputError, listed
from .cells import Value, plain_number

NaValues = AbstractSet[Value]  # the cells that mean "missing"

MAX_NGRAMS = 5
# The options that name columns, and what each makes of them. A later one overrides an earlier one.
NAMING = {
    "use": "use",
    "numeric": "number",
    "categorical": "category",
    "text": "text",
    "drop": "drop",
}
NA_VALUES = frozenset(["", *"? . NA N/A n/a #N/A NaN nan NULL null #NULL! \\N".split()])


class Features:
    """How a model turns raw records into terms. docs/records.md describes every option.

    >>> Features(text="note", interactions=[("age", "job")])
    Features(text=('note',), interactions=(('age', 'job'),))
    """

    def __init__(
        self,
        text: Any = (),
        categorical: Any = (),
        drop: Any = (),
        ngrams: int = 1,
        *,
        use: Any = (),
        numeric: Any = (),
        curves: bool = False,
        interactions: Any = (),
        missing_values: Any = None,
        decimal: str | None = None,
        day_first: bool | None = None,
        missing_indicators: bool = False,
    ) -> None:
        if curves not in (True, False) or missing_indicators not in (True, False):
            raise InputError("curves and missing_indicators must be True or False")
        if day_first not in (None, True, False):
            raise InputError("day_first must be True or False")
        if decimal not in (None, ".", ","):
            raise InputError(f"decimal is {decimal!r}: it must be '.' or ','")
        if ngrams not in range(1, MAX_NGRAMS + 1):
            raise InputError(f"ngrams is {ngrams!r}: it must be from 1 to {MAX_NGRAMS}")
        self.text = _several(text)
        self.categorical = _several(categorical)
        self.drop = _several(drop)
        self.use = _several(use)
        self.numeric = _several(numeric)
        self.ngrams = int(ngrams)
        self.curves = curves
        self.interactions = _pairs(interactions)
        self.missing_values = None if missing_values is None else _several(missing_values)
        self.decimal = decimal
        self.day_first = day_first
        self.missing_indicators = missing_indicators

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Features) and vars(self) == vars(other)

    def __repr__(self) -> str:
        defaults = vars(Features())
        given = [f"{name}={x!r}" for name, x in vars(self).items() if x != defaults[name]]
        return f"Features({', '.join(given)})"


def is_dropped(name: Hashable, features: Features) -> bool:
    return name in features.drop or bool(features.use and name not in features.use)


def given_kinds(names: Sequence[Hashable], features: Features) -> dict[Hashable, str]:
    given: dict[Hashable, str] = {"": "drop"}  # the row names that pandas and R write
    present = set(names)
    for option, kind in NAMING.items():
        for name in getattr(features, option):
            if name not in present:
                raise InputError(f"there is no column {name!r}: use one of {listed(names)}")
            if given.get(name) == "number" and kind in ("category", "text"):
                raise InputError(f"{name!r} cannot be both numeric and {option}")
            given[name] = kind
    if features.use:
        given.update(dict.fromkeys(present.difference(features.use), "drop"))
    return given


def na_values_of(features: Features) -> NaValues:
    """The cells that mean "missing". An empty one always does, and -999 does in any spelling."""
    if features.missing_values is None:
        return NA_VALUES
    spellings: set[Value] = {"", *(str(x).strip() for x in features.missing_values)}
    return spellings | {x for x in map(plain_number, spellings) if x is not None}


def has_numbers(na_values: NaValues) -> bool:
    """Is a number, such as -999, among them?"""
    return float in map(type, na_values)


def changed(features: Features | None, **options: Any) -> Features:
    """New features that are like these, but for some options."""
    current = vars(features or Features())
    for name in options:
        if name not in current:
            raise InputError(f"{name!r} is not an option of Features: use one of {list(current)}")
    return Features(**{**current, **options})


def _several(given: Any) -> tuple[Any, ...]:
    """One name or value, or a list of them."""
    if given is None:
        return ()
    is_one = isinstance(given, str) or not hasattr(given, "__iter__")
    items = (given,) if is_one else tuple(given)
    if not all(isinstance(item, Hashable) for item in items):
        raise InputError(f"{given!r:.60} must be one name or value, or a list of them")
    return items


def _pairs(given: Any) -> tuple[tuple[Hashable, ...], ...]:
    """A list of pairs, each of which may be "a:b"; or one pair alone."""
    items = given if isinstance(given, (list, tuple)) else _several(given)
    pairs = [_several(item.split(":") if isinstance(item, str) else item) for item in items]
    if list(map(len, pairs)) == [1, 1]:
        pairs = [pairs[0] + pairs[1]]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError(f"interactions is {given!r:.60}: each must be a pair of columns, as a:b")
    return tuple(dict.fromkeys(pairs))
