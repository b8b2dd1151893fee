"""The terms of mappings: a column for each key's numbers, and one for each of its levels.

A missing cell is NaN.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from math import inf, isfinite, isnan, nan
from operator import itemgetter
from typing import Any, Hashable, Iterable, Iterator, Mapping, NamedTuple, Optional, Sequence, Tuple

from ..errors import InputError

LARGEST = 1e307  # so that the difference of any two cells is finite too

Term = Tuple[Hashable, Optional[str]]  # a name, and its level if it is a category
KeyCells = Tuple[Hashable, Sequence[int], Sequence[Any]]  # a key, the rows with it, its values


class TermColumn(NamedTuple):
    """Some values, and the row that each is in. The column is 0 in any other row."""

    rows: Sequence[int]
    values: Sequence[float]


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
        return values if values.typecode == "d" else array("d", values)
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


def weight_of_each(values: Iterable[Any], weights: Iterable[float]) -> dict[Any, float]:
    """The total weight of each different value. Missing values are left out."""
    totals: dict[Any, float] = {}
    for value, weight in zip(values, weights):
        if value == value:
            totals[value] = totals.get(value, 0.0) + weight
    return totals
