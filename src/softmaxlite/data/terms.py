"""Terms, and the column of numbers that each has in the training rows. A missing cell is NaN."""

from __future__ import annotations

import struct
from array import array
from collections import Counter, defaultdict
from math import inf, isfinite, isnan, nan
from operator import itemgetter
from sys import float_info
from typing import Any, Hashable, Iterable, Iterator, Mapping, NamedTuple, Optional, Sequence, Tuple

from ..errors import InputError
from ..features.cells import LARGEST
from ..linalg import Vector

Term = Tuple[Hashable, Optional[str]]  # a name, and its level if it is a category
KeyCells = Tuple[Hashable, Sequence[int], Sequence[Any]]  # a key, the rows with it, its values


class TermColumn(NamedTuple):
    """Some values, and the row that each is in. The column is 0 in any other row."""

    rows: Sequence[int]
    values: Sequence[float]


def term_title(term: Term) -> Hashable:
    name, level = term
    return name if level is None else f"{name}={level}"


def named_terms(names: Iterable[Hashable] | None) -> list[Term]:
    return [(name, None) for name in names or ()]


def numbered_names(width: int) -> list[Hashable]:
    """The names of columns that were given none."""
    return [f"x{j}" for j in range(width)]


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


def cells_by_key(mappings: Sequence[Mapping[Any, Any]]) -> Iterator[KeyCells]:
    """Keys come in the order that they are met; or sorted, if all are integers."""
    keys = mappings[0].keys() if mappings else {}
    if all(mapping.keys() == keys for mapping in mappings):  # as in a table, which is far quicker
        for name in _in_key_order(keys):
            yield name, range(len(mappings)), list(map(itemgetter(name), mappings))
        return
    cells: dict[Any, list[Any]] = defaultdict(list)  # for each key: a row, its value, a row, ...
    for i, mapping in enumerate(mappings):
        for name, value in mapping.items():
            cells[name] += i, value
    for name in _in_key_order(cells):
        found = cells.pop(name)
        yield name, found[::2], found[1::2]


def _in_key_order(keys: Iterable[Any]) -> list[Any]:
    return sorted(keys) if set(map(type, keys)) == {int} else list(keys)


def term_columns(
    gathered: Iterable[KeyCells], row_numbers: Sequence[int], *, fill: bool
) -> Iterator[tuple[Term, TermColumn]]:
    """One column for each key's numbers, and one for each of its levels.

    `row_numbers` are the caller's, for messages.
    """
    for name, rows, values in gathered:
        numbers = _plain_numbers(values)
        if numbers is None:
            yield from _mixed_columns(name, zip(rows, values), row_numbers, fill=fill)
        else:
            yield (name, None), TermColumn(rows, numbers)


def _plain_numbers(values: Sequence[Any]) -> Sequence[float] | None:
    if isinstance(values, array):  # a table's column, which has been parsed and checked
        return values
    try:
        return array("d", values) if sum(map(abs, values)) < LARGEST else None
    except (TypeError, ValueError, OverflowError):
        return None


def _mixed_columns(
    name: Hashable, cells: Iterable[tuple[int, object]], row_numbers: Sequence[int], *, fill: bool
) -> Iterator[tuple[Term, TermColumn]]:
    """The columns for one key that has strings, missing values or errors among its values."""
    rows_with_level: dict[str, array[int]] = defaultdict(lambda: array("i"))
    numbers = {}
    for i, value in cells:
        if isinstance(value, str):
            rows_with_level[value].append(i)
        else:
            numbers[i] = number(value, row_numbers[i], name, fill=fill)
    # A missing category adds nothing, so it makes no column of numbers.
    if not rows_with_level or any(map(isfinite, numbers.values())):
        yield (name, None), TermColumn(list(numbers), list(numbers.values()))
    for level, rows in sorted(rows_with_level.items()):
        yield (name, level), TermColumn(rows, [1.0] * len(rows))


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


def weight_of_each(values: Iterable[Any], weights: Iterable[float]) -> dict[Any, float]:
    """The total weight of each different value. Missing values are left out."""
    totals: dict[Any, float] = {}
    for value, weight in zip(values, weights):
        if value == value:
            totals[value] = totals.get(value, 0.0) + weight
    return totals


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
