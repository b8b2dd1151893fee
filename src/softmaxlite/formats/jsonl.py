"""JSON Lines: one object a line. A line that is a whole number counts the rows after it."""

from __future__ import annotations

import re
from typing import Any, Dict, Iterable, Iterator, Sequence

from ..data.arrays import check_size
from ..data.layout import Layout
from ..data.table import unpadded
from ..errors import InputError
from ..features.cells import listed
from .cells import Cells
from .options import CellRows, Hints, Split

Object = Dict[Any, Any]
ORIGINALS = object()  # the key, like no name, under which an object holds its cells as written

_OPENING = re.compile(r'\s*(\d+\s*\n\s*)?(\[\s*)?\{\s*("[^"\n]*"\s*:|\})').match
_NOTES = "#", "//", "```"
_COUNT = re.compile(r"\s*[0-9]{1,18}\s*").fullmatch


def is_jsonl(head: list[str]) -> bool:
    """Or other JSON, which this reader is the one to explain."""
    return bool(_OPENING("".join(line for line in head if not line.startswith(_NOTES))))


class JsonLines(Split):
    """A training file's columns are all its objects' names. A prediction file is not looked at."""

    def __init__(self, lines: Iterable[str], layout: Layout, hints: Hints) -> None:
        self.notices = []
        self.objects: Iterable[tuple[int, Object]] = _objects(lines, self.notices, hints.keep)
        names: list[str] = []
        if not hints.layout:
            self.objects = _all(self.objects)
            # The fullest object gives the order, as one that asks for an answer may have no label.
            fullest = max((fields for _, fields in self.objects), key=len)
            others = {x: None for _, fields in self.objects for x in fields if x not in fullest}
            names = [*others, *fullest]
            if "" in names or not names:
                raise InputError("every field needs a name")
        self.layout = layout._replace(columns=names, header=True)

    def rows(self, names: Sequence[str], needed: Sequence[int], label: int | None) -> CellRows:
        objects, self.objects = self.objects, ()  # so that their memory goes once they are read
        required = {names[j] for j in needed}
        for line, fields in objects:
            if not fields.keys() >= required:
                raise _absence_error(line, fields, names, needed)
            cells = list(map(fields.get, names))
            if label is not None:
                cells[label] = _label(cells[label], line)
            if ORIGINALS in fields:
                cells = Cells(cells, [fields[ORIGINALS].get(name, "") for name in names])
            yield line, cells


def _objects(
    lines: Iterable[str], notices: list[str], keep: Sequence[str]
) -> Iterator[tuple[int, Object]]:
    stated = found = 0
    for number, line in enumerate(lines, 1):
        if _COUNT(line):
            stated += int(line)
        elif line.strip():
            found += 1
            fields = _object(number, line)
            yield number, _with_originals(fields, line, keep, number) if keep else fields
    if stated and stated != found:
        notices.append(f"the file counts {stated:,} rows, but has {found:,}")


def _object(number: int, line: str) -> Object:
    import json  # late, as it is slow to import

    try:
        fields = json.loads(line)
    except (ValueError, RecursionError) as error:
        cause = f"is not JSON ({getattr(error, 'msg', 'it is too deep or too long')})"
    else:
        if isinstance(fields, dict):
            return unpadded(fields)
        cause = "is not an object"
    raise InputError(f'line {number} {cause}: write one whole {{"name": value}} a line')


def _with_originals(fields: Object, line: str, keep: Sequence[str], number: int) -> Object:
    """A number keeps its spelling."""
    import json

    def text(value: object) -> str:
        return value if isinstance(value, str) else "" if value is None else json.dumps(value)

    spelt = unpadded(json.loads(line, parse_float=str, parse_int=str))
    for name in (name.strip() for names in keep for name in names.split(",")):
        if name not in spelt:
            raise InputError(f"line {number} has no {name!r} to keep: it has {listed(list(spelt))}")
    originals = {k: text(fields[k] if isinstance(x, (list, dict)) else x) for k, x in spelt.items()}
    return {**fields, ORIGINALS: originals}


def _all(objects: Iterable[tuple[int, Object]]) -> list[tuple[int, Object]]:
    kept = []
    cells = 0
    for line, fields in objects:
        kept.append((line, fields))
        cells += len(fields)
        check_size(cells)
    if not kept:
        raise InputError("there are no rows")
    return kept


def _absence_error(
    line: int, fields: Object, names: Sequence[str], needed: Sequence[int]
) -> InputError:
    absent = [names[j] for j in needed if names[j] not in fields]
    expected = {ORIGINALS, "", *names}
    unknown = [name for name in fields if name not in expected]
    found = f", and has the unknown {listed(unknown)}" if unknown else ""
    return InputError(
        f"line {line} lacks {listed(absent)}{found}. Write null for a missing cell, or --drop"
        " that column in training"
    )


def _label(value: object, line: int) -> str:
    """As in any table, a label is text: true and 7 are spelt as JSON spells them."""
    if isinstance(value, (list, dict)):
        raise InputError(f"line {line}: the label is {value!r:.40}, but a row has one class")
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else str(value).lower()
