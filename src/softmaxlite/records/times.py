"""The times that put rows in order, for folds that never train on the future."""

from __future__ import annotations

import re
from typing import Any

from ..data.folds import read_groups
from ..errors import InputError
from .dates import fields_of
from .infer import infer_types
from .options import Features, changed
from .table import Table

SECONDS_IN_DAY = 86_400
# What a date column ignores after the minutes: a fraction of a second, and a zone or an offset.
AFTER_MINUTES = re.compile(
    r":\d\d(?::\d\d)?(?:[.,](\d+))?\s*(?:[AP]\.?M\b\.?)?\s*([A-Z]*)\s*(?:([+-])(\d\d?):?(\d\d)?\b)?"
)


def read_times(cells: list[Any], notation: Features) -> list[Any]:
    """Values that sort in order of time. Text is read as a column is, so "9" is before "10"."""
    read_groups(cells, len(cells), "times")
    texts = [cell.strip() for cell in cells if isinstance(cell, str)]
    if not texts:
        return cells
    numeric = "times" if all(map(str.isdecimal, texts)) else ()  # even with leading zeros
    reading = changed(notation, text=(), categorical=(), use=(), numeric=numeric)
    table = infer_types(Table({"times": cells}, range(len(cells))), reading)
    kind = table.schema[0].kind
    if kind in ("number", "date"):
        values = read_groups(list(table.column("times")), len(cells), "times")
        return values if kind == "number" else _instants(values, cells)
    # Periods such as 2024-03 and 2024Q1 are in order as text, if they are all written alike.
    shapes = {re.sub(r"\d", "0", text) for text in texts}
    if len(texts) == len(cells) and len(shapes) == 1 and re.fullmatch(r"0000\D+0+", min(shapes)):
        return texts
    raise InputError("the times must be all numbers, all dates, or all periods such as 2024-03")


def _instants(dates: list[str], cells: list[Any]) -> list[tuple[int, float]]:
    """Each as whole seconds on one clock, and the fraction of a second."""
    instants, clocks = [], set()
    for date, cell in zip(dates, cells):
        found = AFTER_MINUTES.search(str(cell).upper())
        digits, zone, sign, hours, minutes = found.groups("") if found else [""] * 5
        clocks.add("UTC" if sign or zone in ("Z", "GMT") else zone or "no zone")
        offset = 60 * (60 * int(sign + (hours or "0")) + int(sign + (minutes or "0")))
        seconds = round(fields_of(date)[0] * SECONDS_IN_DAY)
        instants.append((seconds - offset, float("0." + digits)))
    if len(clocks) > 1:
        raise InputError(
            f"the times mix {' and '.join(sorted(clocks))}, so their order is unclear: give each an"
            " offset, such as +09:00"
        )
    return instants
