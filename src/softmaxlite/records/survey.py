"""What the filled cells of one column look like. kinds.py has the rules that go by this."""

from __future__ import annotations

import re
from array import array
from collections import Counter
from contextlib import suppress
from functools import cached_property
from itertools import islice
from math import hypot, isnan, nan
from typing import Any, Hashable, Iterable, NamedTuple, Sequence

from ..data.terms import LARGEST
from ..errors import InputError
from .cells import UNITS, Value, cleaned, is_number, separator_shown, split_unit
from .dates import date_readings, has_false_name
from .options import NaValues, has_numbers

GLANCE = 200  # cells that are enough to show how the rest are written
FEW_VALUES = 13  # so many can be the levels of a scale, such as the school years K to 12
HANDFUL = 6  # and so many like 2 and 3+, even in a table too short for them to repeat
MOST_UNITS = 3  # with more, the letters are parts of codes, as in the seats 12A to 12F


class Notation(NamedTuple):
    """How a column's numbers or dates are written."""

    separators: frozenset[str]  # the decimal separators that some cell shows
    has_punctuation: bool  # has any cell a point or a comma?
    units: frozenset[str]
    day_first: bool | None
    floats: Sequence[float] | None  # the values, if `float` reads every cell


class Survey:
    """Each fact is worked out when it is first asked for, so plain numbers cost little."""

    def __init__(self, column: Iterable[Any], na_values: NaValues, name: Hashable = "") -> None:
        self.name, self.na_values = name, na_values
        self.cells = column if isinstance(column, array) else list(column)
        types: set[type] = {float} if isinstance(column, array) else set(map(type, self.cells))
        are_strings = types - {type(None)} == {str}
        self.joined = " " + " ".join(filter(None, self.cells)) if are_strings else ""
        is_plain = types <= {int, float, type(None)} or (are_strings and "_" not in self.joined)
        self.floats = _as_floats(self.cells, types, na_values) if is_plain else None

    @cached_property
    def counts(self) -> Counter[Value]:
        """How often each different value comes."""
        counts: Counter[Value] = Counter()
        try:
            for cell, count in Counter(self.cells).items():
                value = cleaned(cell)
                if value == value and value not in self.na_values:
                    counts[str(value) if isinstance(value, bool) else value] += count
        except (TypeError, InputError):  # parsing that cell, as a level, will say where it is
            return Counter(["?"])
        return counts

    @property
    def n_filled(self) -> int:
        return sum(self.counts.values())

    @cached_property
    def texts(self) -> list[str]:
        return [value for value in self.counts if isinstance(value, str)]

    def glance(self) -> list[str]:
        """Some of the different texts, from all parts of the column."""
        return self.texts[:: len(self.texts) // GLANCE + 1]

    def has_fractions(self) -> bool:
        numbers = (x for x in self.counts if not isinstance(x, str))
        return any(x % 1 for x in numbers) or any(re.search(r"\d[.,]\d", x) for x in self.texts)

    def has_few_values(self) -> bool:
        n = len(self.counts)
        if n <= min(FEW_VALUES, self.n_filled / 2):
            return True
        are_ranks = (re.fullmatch(r"\D*\d+[^.,]*", str(x)) for x in self.counts)
        return n <= HANDFUL and all(are_ranks)

    def has_leading_zero(self) -> bool:
        """In a column with no decimal fractions."""
        joined = self.joined if self.floats else " " + " ".join(self.texts)
        return not re.search(r"\.\d", joined) and bool(re.search(r" 0\d", joined))

    @cached_property
    def unit_of(self) -> dict[Value, str]:
        """For each different number, its currency, % or unit; or "" if it has none."""
        found: dict[Value, str] = {x: "" for x in self.counts if not isinstance(x, str)}
        if not any(is_number(split_unit(text)[0]) for text in self.glance()):
            return found
        measures: dict[Value, str] = {}
        for text in self.texts:
            if is_number(text):
                found[text] = next(filter(text.__contains__, UNITS), "")
            elif (parts := split_unit(text))[1] and is_number(parts[0]):
                measures[text] = parts[1]
        n_units = len(set(measures.values()))
        is_one_unit = n_units == 1 and not found and all(" " in str(x) for x in measures)
        are_levels = self.has_few_values() and not (is_one_unit or self.has_fractions())  # 3G, 4G
        are_slips = len(measures) < min(len(found), FEW_VALUES)
        return found if n_units > MOST_UNITS or are_levels or are_slips else {**found, **measures}

    @cached_property
    def dates(self) -> dict[Value, tuple[str | None, str | None]]:
        """The two readings of each different date. A number is none, even if it could be one."""
        if not any(any(date_readings(text)) for text in self.glance()):
            return {}
        readings = ((x, date_readings(x)) for x in self.texts if not x.isdecimal())
        return {x: found for x, found in readings if any(found) and not has_false_name(x)}

    def notation(self, kind: str) -> Notation:
        punctuated: list[str] = []
        separators: frozenset[str] = frozenset()
        units, day_first = separators, None
        if kind == "number" and self.floats:
            if "." in self.joined:
                punctuated = list(islice((x for x in self.cells if x and "." in x), 5 * GLANCE))
            shown = filter(None, (separator_shown(x.strip()) for x in punctuated))
            separators = frozenset(islice(shown, 1))
        elif kind == "number":
            punctuated = [split_unit(x)[0] for x in self.texts if "." in x or "," in x]
            separators = frozenset(filter(None, map(separator_shown, punctuated)))
            units = frozenset(filter(None, self.unit_of.values()))
        elif kind == "date":
            orders = (bool(a) for a, b in self.dates.values() if not (a and b))
            day_first = next(orders, None)
        floats = self.floats if kind == "number" else None
        return Notation(separators, bool(punctuated), units, day_first, floats)


def _as_floats(cells: Any, types: set[type], na_values: NaValues) -> Sequence[float] | None:
    """The usual column of numbers, all in C; None for one that needs a closer look."""
    if has_numbers(na_values):
        if str in types:
            return None
    elif isinstance(cells, array) and (cells.typecode == "B" or hypot(*cells) < LARGEST):
        return cells  # it is complete, as a frame's numbers usually are
    elif types == {int}:
        with suppress(OverflowError):  # as bytes, pixels and counts are smaller and quicker to fit
            return array("B", cells)
    missing: Any = dict.fromkeys([None, *na_values], nan)
    if not types <= {int, float} or has_numbers(na_values):
        cells = map(missing.get, cells, cells)
    try:
        values = array("d", cells if isinstance(cells, list) else map(float, cells))
    except (ValueError, OverflowError):
        return None
    if sum(map(abs, values)) < LARGEST:  # so none is missing, and none is too large
        return values
    is_too_large = any(map(LARGEST.__le__, map(abs, values)))
    return None if is_too_large or all(map(isnan, values)) else values
