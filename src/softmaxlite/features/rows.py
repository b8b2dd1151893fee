"""The caller's rows in, checked numbers out. A missing cell becomes NaN."""

from __future__ import annotations

import struct
from array import array
from collections.abc import Mapping
from math import inf, isnan, nan
from typing import Any, Hashable, List, NamedTuple, Optional, Sequence, Sized, Tuple

from ..errors import InputError
from ..linalg import SparseVector, Vector
from .encoder.numbers import LARGEST
from .lists import as_list, check_size

Term = Tuple[Hashable, Optional[str]]  # a name, and its value if it is a category
Names = Optional[List[Hashable]]  # of columns, if they have an order


class Rows(NamedTuple):
    """All sequences or all mappings, whose cells are not checked yet."""

    items: Sequence[Any]
    are_mappings: bool


def read_rows(X: object) -> Rows:
    rows = as_list(X, "X")
    are_mappings = bool(rows) and isinstance(rows[0], Mapping)
    for kind in set(map(type, rows)):
        has_cells = hasattr(kind, "__len__") and hasattr(kind, "__getitem__") and kind is not str
        if issubclass(kind, Mapping) != are_mappings or not has_cells:
            i = list(map(type, rows)).index(kind)
            raise InputError(
                f"X[{i}] is {rows[i]!r:.40}: the rows must be all sequences of numbers, all"
                " mappings or all texts. Reshape your data: one row is [row]"
            )
    return Rows(rows, are_mappings)


def is_table(X: Any) -> bool:
    """Is it a frame, an array with named fields, or a sparse matrix?"""
    has_fields = getattr(getattr(X, "dtype", None), "names", None)
    is_frame = hasattr(X, "columns") and (hasattr(X, "__array__") or hasattr(X, "schema"))
    return hasattr(X, "tocsr") or is_frame or bool(has_fields)


def check_widths(rows: Sequence[Sized], width: int) -> None:
    if set(map(len, rows)) != {width}:
        i = next(i for i, row in enumerate(rows) if len(row) != width)
        raise InputError(f"X[{i}] has {len(rows[i])} features: every row needs {width}")
    if not width:
        raise InputError("X has rows of 0 features: they need at least one")
    check_size(width * len(rows))


def numbered_names(width: int) -> list[Hashable]:
    """The names of columns that were given none."""
    return [f"x{j}" for j in range(width)]


def checked_names(names: list[Hashable], width: int) -> list[Hashable]:
    if len(names) != width or len(set(map(str, names))) != width:
        raise InputError(f"feature_names must be {width} different names, one for each column")
    return names


def term_title(term: Term) -> Hashable:
    name, level = term
    return name if level is None else f"{name}={level}"


def number(value: Any, i: int, name: Hashable, *, fill: bool) -> float:
    """One cell as a float, with an error that says where it is."""
    if type(value) is float and -LARGEST < value < LARGEST:
        return value
    try:
        x = nan if value is None else array("d", [value])[0]  # unlike `float`, it refuses text
    except (TypeError, ValueError, OverflowError):
        x = inf
    if abs(x) > LARGEST:
        raise InputError(f"X[{i}][{name!r}] is {value!r:.40}: it must be a finite number")
    if isnan(x) and not fill:
        raise InputError(f'X[{i}][{name!r}] is missing (NaN): fill it, or use missing="median"')
    return x


def float_row(row: Sequence[Any], i: int, *, fill: bool) -> Sequence[float]:
    """The usual row is converted in one call. Any other is looked at cell by cell."""
    try:
        cells = array("d", struct.pack(f"{len(row)}d", *row))
        if sum(map(abs, cells)) < LARGEST:
            return cells
    except (struct.error, TypeError, ValueError, OverflowError):
        pass
    return [number(value, i, j, fill=fill) for j, value in enumerate(row)]


class MappingReader:
    """Matches a mapping's keys to a model's terms. If `strict`, an unknown key is an error."""

    def __init__(self, terms: list[Term], centres: Vector, *, strict: bool, fill: bool) -> None:
        self.places = {term: j for j, term in enumerate(terms)}
        self.centres = centres
        self.empty_row = {j: -centre for j, centre in enumerate(centres) if centre}
        self.strict = strict
        self.fill = fill

    def centred(
        self, row: Mapping[Hashable, object], i: int, new_terms: dict[Term, int] | None = None
    ) -> SparseVector:
        """x - centre for each term, where an absent key is 0 and a missing cell is its centre.

        An unknown term adds nothing, unless there are `new_terms` to give it a place among.
        """
        cells = dict(self.empty_row)
        for name, value in row.items():
            if isinstance(value, str):
                x = 1.0
                term: Term = name, value
                if term not in self.places and (name, None) in self.places:
                    raise InputError(f"X[{i}][{name!r}] is {value!r:.40}: it must be a number")
            else:
                x = number(value, i, name, fill=self.fill)
                term = name, None
            j = self.places.get(term)
            if j is not None:
                cells[j] = x - self.centres[j] if x == x else 0.0
            elif self.strict:
                raise InputError(f"X[{i}] has the key {name!r}, which is not in terms_")
            elif new_terms is not None and x == x:
                cells[new_terms.setdefault(term, len(self.places) + len(new_terms))] = x
        return cells
