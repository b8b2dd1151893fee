"""The rows that a model sees, which are sequences or mappings, and their columns of numbers."""

from __future__ import annotations

import struct
from abc import ABC, abstractmethod
from array import array
from collections import Counter
from collections.abc import Mapping
from itertools import compress
from math import inf, isnan
from sys import float_info
from typing import Any, Hashable, Iterable, Iterator, Protocol, Sequence

from ..errors import InputError
from ..linalg import Vector
from .arrays import check_size
from .terms import LARGEST, Term, TermColumn, cells_by_key, number, term_columns, weight_of_each


class Vocabulary(Protocol):
    """What a backend asks of a column of texts, whose terms are TF-IDF."""

    name: Hashable
    frequencies: dict[str, float]  # for each term, how many texts had it

    def idfs(self) -> Vector: ...

    def spreads(self) -> Vector: ...


class Rows(ABC):
    """`numbers` are those of the rows that take part, among all that the caller gave.

    If the terms are a fixed list of columns, as those of sequences are, `names` has them in order.
    """

    is_sparse: bool  # true if a plain row is a mapping, and false if it is a sequence
    are_records = False  # did they come as raw records?

    def __init__(self, items: Any, numbers: Sequence[int], names: list[Hashable] | None) -> None:
        self.items = items
        self.numbers = numbers
        self.names = names

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Any]:
        """Each plain row. Its cells are not checked yet."""
        return map(self.items.__getitem__, self.numbers)

    def at(self, numbers: Sequence[int]) -> Rows:
        return type(self)(self.items, numbers, self.names)

    def take(self, kept: Sequence[int]) -> Rows:
        """The rows at these positions."""
        return self.at([self.numbers[i] for i in kept])

    def columns(self, *, fill: bool) -> tuple[list[Term], list[TermColumn]]:
        """The terms and their columns: in the order of `names`, if there are any."""
        return in_order(self.iter_columns(fill=fill), self.names)

    @abstractmethod
    def iter_columns(self, *, fill: bool) -> Iterable[tuple[Term, TermColumn]]:
        """Each term with its column. Unless they are to `fill` it, a missing cell is an error."""

    @abstractmethod
    def contents(self) -> list[Any]:
        """For each row, what equal rows share: its cells in order, or a set of (key, cell)."""

    def has_fixed_columns(self) -> bool:
        """A table has. Texts and sparse rows name terms of their own."""
        keys = self.is_sparse and next(iter(self)).keys()
        return not self.is_sparse or all(row.keys() == keys for row in self)

    def count_cells(self) -> int:
        """About how many cells the plain rows have."""
        return sum(map(len, self))

    def count_terms(self) -> int:
        """About how many columns there will be, without making them."""
        if self.names is not None:
            return len(self.names)
        cells = (cell for row in self for cell in row.items())
        return len({(name, value if isinstance(value, str) else None) for name, value in cells})

    # Plain rows have no encoder, so these leave them as they are.

    def fit_encoder(self, weights: Vector) -> Rows:
        """The same rows, with an encoder that has learnt from them and from no others."""
        return self

    def update_encoder(self, weights: Vector, *, fill: bool) -> Rows:
        """The same rows, once their own encoder has learnt from those that have a weight."""
        return self

    def transformed(self) -> Rows:
        """The rows with their terms made now, for a caller that goes through them many times."""
        return self

    def text_columns(self) -> Sequence[Vocabulary]:
        """The columns whose terms are TF-IDF."""
        return []

    def select(self, *, texts: bool) -> Rows:
        """The same rows, with only the terms of the texts, or with only the other terms."""
        return self

    def tokens(self, column: Vocabulary, i: int) -> Iterable[str]:
        """The names of the terms of one row's text."""
        return ()


class DenseRows(Rows):
    is_sparse = False

    def iter_columns(self, *, fill: bool) -> Iterable[tuple[Term, TermColumn]]:
        rows = [float_row(row, i, fill=fill) for i, row in zip(self.numbers, self)]
        columns = (TermColumn(range(len(rows)), array("d", values)) for values in zip(*rows))
        return zip(named_terms(self.names), columns)

    def contents(self) -> list[Any]:
        return [row if type(row) is bytes else comparable(row) for row in self]


class SparseRows(Rows):
    """In a mapping an absent key is 0, and a string is a level of a category."""

    is_sparse = True

    def iter_columns(self, *, fill: bool) -> Iterable[tuple[Term, TermColumn]]:
        return term_columns(cells_by_key(list(self)), self.numbers, fill=fill)

    def contents(self) -> list[Any]:
        return [frozenset(compress(zip(x, comparable(x.values())), x.values())) for x in self]


def comparable(cells: Iterable[Any]) -> tuple[Any, ...]:
    """NaN equals nothing, so infinity stands for a missing cell."""
    return tuple([inf if x is None or x != x else x for x in cells])


def plain_rows(rows: list[Any], names: list[Hashable] | None = None) -> Rows:
    """They must be all sequences, or all mappings."""
    is_sparse = bool(rows) and isinstance(rows[0], Mapping)
    for kind in set(map(type, rows)) - {dict if is_sparse else list}:
        has_cells = hasattr(kind, "__len__") and hasattr(kind, "__getitem__") and kind is not str
        if issubclass(kind, Mapping) != is_sparse or not has_cells:
            i = list(map(type, rows)).index(kind)
            raise InputError(
                f"X[{i}] is {rows[i]!r:.40}: the rows must be all sequences of numbers, all"
                " mappings or all texts. Reshape your data: one row is [row]"
            )
    return (SparseRows if is_sparse else DenseRows)(rows, range(len(rows)), names)


def require_rows(rows: Sequence[object]) -> None:
    if not len(rows):
        raise InputError("X has no rows: fit needs at least one")


def named_sequences(rows: list[Any], names: list[Hashable] | None) -> DenseRows:
    """Sequences of one width, with these names for their cells, or else with numbered ones."""
    plain_rows(rows)
    width = len(rows[0])
    check_widths(rows, width)
    names = numbered_names(width) if names is None else checked_names(names, width)
    return DenseRows(rows, range(len(rows)), names)


def check_widths(rows: Sequence[Any], width: int) -> None:
    if set(map(len, rows)) != {width}:
        i = next(i for i, row in enumerate(rows) if len(row) != width)
        raise InputError(f"X[{i}] has {len(rows[i])} features: every row needs {width}")
    if not width:
        raise InputError("X has rows of 0 features: they need at least one")
    check_size(width * len(rows))


def checked_names(names: list[Hashable], width: int) -> list[Hashable]:
    if len(names) != width or len(set(map(str, names))) != width:
        raise InputError(f"feature_names must be {width} different names, one for each column")
    return names


def named_terms(names: Iterable[Hashable] | None) -> list[Term]:
    return [(name, None) for name in names or ()]


def numbered_names(width: int) -> list[Hashable]:
    """The names of columns that were given none."""
    return [f"x{j}" for j in range(width)]


def float_row(row: Sequence[Any], i: int, *, fill: bool) -> Sequence[float]:
    """The usual row is converted in one call. Any other is looked at cell by cell."""
    try:
        cells = array("d", struct.pack(f"{len(row)}d", *row))
        if sum(map(abs, cells)) < LARGEST:
            return cells
    except (struct.error, TypeError, ValueError, OverflowError):
        pass
    return [number(value, i, j, fill=fill) for j, value in enumerate(row)]


def in_order(
    columns: Iterable[tuple[Term, TermColumn]], names: list[Hashable] | None
) -> tuple[list[Term], list[TermColumn]]:
    """The terms and their columns: as `names` has them, if the caller gave any."""
    found = dict(columns)
    terms = named_terms(names) or list(found)
    ordered = [found.pop(term, TermColumn((), ())) for term in terms]
    if found:
        raise InputError(f"X has the term {min(map(str, found))}: add it to feature_names")
    return terms, ordered


def observed(values: Sequence[float]) -> Sequence[float]:
    """The values that are not missing."""
    if isinstance(values, bytearray):
        return values
    return [x for x in values if x == x] if isnan(sum(values)) else values


class ValueCounter:
    """What both backends measure a column from: its values, and the weight of the rows with each.

    A missing value is left out, so an empty column has none. A row that is not listed has a 0.
    """

    def __init__(self, sample_weight: Vector) -> None:
        self.sample_weight = sample_weight
        self.total = sum(sample_weight)
        self.is_even = min(sample_weight) == max(sample_weight)

    def count(self, column: TermColumn) -> tuple[Vector, Vector]:
        """The different values in order, and their weights, up to a common factor."""
        n_unlisted = len(self.sample_weight) - len(column.rows)
        weight_of: dict[float, float]
        if self.is_even:
            weight_of, unlisted_weight = dict(Counter(observed(column.values))), float(n_unlisted)
        else:
            weights = [self.sample_weight[i] for i in column.rows]
            weight_of = weight_of_each(column.values, weights)
            unlisted_weight = max(self.total - sum(weights), float_info.min)  # despite rounding
        if n_unlisted:
            weight_of[0.0] = weight_of.get(0.0, 0) + unlisted_weight
        values = sorted(weight_of)
        return values, [weight_of[x] for x in values]


def filled(column: TermColumn, centre: float) -> TermColumn:
    """The same column, with its centre in place of each missing value."""
    if not isnan(sum(column.values)):
        return column
    return TermColumn(column.rows, [centre if isnan(x) else x for x in column.values])


def with_zeros(column: TermColumn, n: int) -> TermColumn:
    """The same column, with a value in each of the n rows."""
    if len(column.rows) == n:
        return column
    values = [0.0] * n
    for i, x in zip(*column):
        values[i] = x
    return TermColumn(range(n), values)
