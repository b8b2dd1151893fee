"""Remarks on what a file says but probably does not mean. They change nothing that is read."""

from __future__ import annotations

import re
from math import isfinite
from typing import Iterable
from unicodedata import normalize

from .contest import to_float
from .records import Record
from .sniff import MISSING

MAX_SHOWN = 10  # items of a list, in a notice
MAX_TWINS = 3  # groups, for each column; and columns with any
ID_ROWS = 10  # fewer rows than this are often all different by chance
ID_SHARE = 0.9  # of the rows: a column with so many different values may be an id

_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]*\s?(\D{1,10})").fullmatch
_TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE).fullmatch


def column_doubts(columns: list[tuple[str, str]], body: list[Record]) -> list[str]:
    ids, measured = [], []
    doubts: list[str] = []
    for (name, kind), column in zip(columns, zip(*[row for _, row in body])):
        distinct = set(column) - MISSING
        whole = kind == "number" and all(map(str.isdecimal, distinct))
        if kind == "category" and _are_measurements(distinct):
            measured.append(name)
        elif len(distinct) >= max(ID_ROWS, ID_SHARE * len(body)) and (whole or kind == "category"):
            ids.append(name)
        elif kind == "category" and len(doubts) < MAX_TWINS:
            doubts += twins(sorted(distinct), f"in {some([name])}, the values")
    if measured:
        doubts.append(f"numbers with a unit are categories, unless you remove it: {some(measured)}")
    if ids:
        doubts.append(f"may be an id, to leave out with --drop: {some(ids)}")
    return doubts


def _are_measurements(values: set[str]) -> bool:
    """Several numbers, all with the same unit: 39.1 mm, 42 mm."""
    units = {match and match[1] for match in map(_WITH_UNIT, values)}
    return len(values) > 2 and len(units) == 1 and None not in units


def total_row(line: int, cells: list[str]) -> list[str]:
    """For a table's last row, where a spreadsheet keeps its sums."""
    return [f"line {line} may hold totals, but is read as a row"] if _TOTAL(cells[0]) else []


def twins(values: Iterable[object], what: str) -> list[str]:
    """Values that differ, but were probably meant as one."""
    groups: dict[float | str, list[object]] = {}
    for value in values:
        number, word = to_float(str(value)), normalize("NFKC", str(value)).casefold().rstrip(".")
        groups.setdefault(number if isfinite(number) else word, []).append(value)
    found = [(isinstance(key, float), group) for key, group in groups.items() if len(group) > 1]
    return [
        f"{what} {some(group)} are the same {'number' if numeric else 'word'}, but stay apart"
        for numeric, group in found[:MAX_TWINS]
    ]


def some(items: Iterable[object]) -> str:
    """The first few, on one line."""
    listed = list(items)
    shown = [f"{item!s:.30}" for item in listed[:MAX_SHOWN]]
    if len(listed) > MAX_SHOWN:
        shown.append("...")
    return " ".join(", ".join(shown).split())
