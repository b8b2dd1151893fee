"""Training rows as columns: one for each number, and one for each value of a category."""

from __future__ import annotations

from array import array
from collections import defaultdict
from functools import lru_cache
from itertools import compress
from math import isfinite, isnan
from operator import itemgetter
from typing import Any, Hashable, Iterable, Iterator, NamedTuple, Sequence, Tuple

from ..errors import InputError
from ..linalg import Vector
from .encoder.numbers import LARGEST
from .encoder.whole import Encoder
from .examples import Examples
from .rows import Term, float_row, number

GLANCE = 20  # records that are encoded, to tell how long a row is
TERM_ORDER = [("number", "curve", "empty"), ("category", "date")]  # then pairs, then texts

KeyCells = Tuple[Hashable, Sequence[int], Sequence[Any]]  # a key, the rows with it, its values


class Column(NamedTuple):
    """Some values, and the row that each is in. The column is 0 in any other row."""

    rows: Sequence[int]
    values: Sequence[float]


def read_columns(examples: Examples, *, fill: bool) -> tuple[list[Term], list[Column]]:
    if examples.rows.are_mappings:
        return in_order(dict(mapping_columns(examples, fill=fill)), examples.names)
    rows = [float_row(examples.rows.items[i], i, fill=fill) for i in examples.places]
    columns = [Column(range(examples.n), array("d", values)) for values in zip(*rows)]
    return named_terms(examples.names), columns


def named_terms(names: list[Hashable] | None) -> list[Term]:
    return [(name, None) for name in names or ()]


def count_cells(examples: Examples) -> int:
    """About how many cells the plain rows have."""
    items = examples.rows.items
    if not examples.encoder:
        return sum(map(len, items))
    some = examples.places[:: examples.n // GLANCE + 1]
    return sum(len(examples.encoder.encode(items[i])) for i in some) * examples.n // len(some)


def count_terms(examples: Examples) -> int:
    """About how many columns there will be, without making them."""
    if examples.names is not None:
        return len(examples.names)
    rows: Iterable[Any] = examples.rows.items
    if examples.encoder:
        rows = map(examples.encoder.encode, rows)
    cells = (cell for row in rows for cell in row.items())
    return len({(name, value if isinstance(value, str) else None) for name, value in cells})


def mapping_columns(examples: Examples, *, fill: bool) -> Iterator[tuple[Term, Column]]:
    """Keys come in the order that they are met; or sorted, if all are integers."""
    items, places = examples.rows.items, examples.places
    encoder = examples.encoder
    found = _encoded_cells(encoder, items, places) if encoder else _cells_by_key(items, places)
    for name, rows, values in found:
        numbers = _plain_numbers(values)
        if numbers is None:
            yield from _mixed_columns(name, zip(rows, values), places, fill=fill)
        else:
            yield (name, None), Column(rows, numbers)


def _encoded_cells(encoder: Encoder, records: Any, places: Sequence[int]) -> Iterator[KeyCells]:
    """What encoding each record would give, but by columns, which is quicker and far smaller."""

    def values(name: Hashable) -> list[Any]:
        return list(map(records.columns[name].__getitem__, places))

    def expanded(terms: Any, *names: Hashable) -> Iterator[KeyCells]:
        rows = list(map(lru_cache(None)(terms), *map(values, names)))
        return _cells_by_key(rows, range(len(rows)))

    def all_cells() -> Iterator[KeyCells]:
        for field in (x for kinds in TERM_ORDER for x in encoder.fields if x.kind in kinds):
            if field.kind in ("number", "category"):  # its one term is its value
                yield field.name, range(len(places)), values(field.name)
            else:
                yield from expanded(field.terms, field.name)
        for pair in encoder.pairs:
            yield from expanded(pair.terms, pair.left.name, pair.right.name)
        for field in encoder.fields:
            if field.kind == "text":
                yield from expanded(field.terms, field.name)

    seen = set()
    for name, rows, cells in all_cells():
        if name in seen:
            raise same_name(name)
        seen.add(name)
        yield name, rows, cells


def same_name(name: Hashable) -> InputError:
    return InputError(f"two columns give a term named {name!r}: rename one of them")


def _cells_by_key(items: Sequence[Any], places: Sequence[int]) -> Iterator[KeyCells]:
    all_rows = range(len(places))
    keys = items[places[0]].keys() if places else {}
    if all(items[i].keys() == keys for i in places):  # as a table's do, which is far quicker
        mappings = [items[i] for i in places]
        for name in _in_key_order(keys):
            yield name, all_rows, list(map(itemgetter(name), mappings))
        return
    cells: dict[Any, list[Any]] = defaultdict(list)  # for each key: a row, its value, a row, ...
    for i, place in zip(all_rows, places):
        for name, value in items[place].items():
            cells[name] += i, value
    for name in _in_key_order(cells):
        found = cells.pop(name)
        yield name, found[::2], found[1::2]


def _in_key_order(keys: Iterable[Any]) -> list[Any]:
    return sorted(keys) if set(map(type, keys)) == {int} else list(keys)


def _plain_numbers(values: Sequence[Any]) -> Sequence[float] | None:
    try:
        return array("d", values) if sum(map(abs, values)) < LARGEST else None
    except (TypeError, ValueError, OverflowError):
        return None


def _mixed_columns(
    name: Hashable, cells: Iterable[tuple[int, object]], places: Sequence[int], *, fill: bool
) -> Iterator[tuple[Term, Column]]:
    """The columns for one key that has strings, gaps or mistakes among its values."""
    rows_with_level: dict[str, array[int]] = defaultdict(lambda: array("i"))
    numbers = {}
    for i, value in cells:
        if isinstance(value, str):
            rows_with_level[value].append(i)
        else:
            numbers[i] = number(value, places[i], name, fill=fill)
    # Gaps among categories make no column of numbers: a missing category adds nothing.
    if not rows_with_level or any(map(isfinite, numbers.values())):
        yield (name, None), Column(list(numbers), list(numbers.values()))
    for level, rows in sorted(rows_with_level.items()):
        yield (name, level), Column(rows, [1.0] * len(rows))


def in_order(
    found: dict[Term, Column], names: list[Hashable] | None
) -> tuple[list[Term], list[Column]]:
    """The terms and their columns: as `names` has them, if the caller gave any."""
    terms = named_terms(names) or list(found)
    columns = [found.pop(term, Column((), ())) for term in terms]
    if found:
        raise InputError(f"X has the term {min(map(str, found))}: add it to feature_names")
    return terms, columns


def weighted_values(columns: Iterable[Column], repeats: Vector) -> Iterator[tuple[Vector, Vector]]:
    """For each column, the values that are not missing, and how many rows each stands for."""
    total = sum(repeats)
    for rows, values in columns:
        all_weights = [repeats[i] for i in rows]
        is_present = [not isnan(x) for x in values]
        present = list(compress(values, is_present))
        weights = list(compress(all_weights, is_present))
        unlisted = total - sum(all_weights)
        if len(rows) < len(repeats) and unlisted > 0:
            present.append(0.0)
            weights.append(unlisted)
        yield present, weights


def filled(column: Column, centre: float) -> Column:
    return Column(column.rows, [centre if isnan(x) else x for x in column.values])


def with_zeros(column: Column, n: int) -> Column:
    """The same column, with a value in each of the n rows."""
    if len(column.rows) == n:
        return column
    values = [0.0] * n
    for i, x in zip(*column):
        values[i] = x
    return Column(range(n), values)
