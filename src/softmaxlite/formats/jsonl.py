"""JSON objects: one a line, or all in one array. A field that an object leaves out is missing."""

from __future__ import annotations

import re
from collections import Counter
from functools import lru_cache
from itertools import chain
from typing import Any, Dict, Iterable, Iterator, Sequence

from ..data.arrays import check_size
from ..data.labels import ONE_LABEL
from ..errors import InputError, listed, some
from ..layout import Layout
from ..records.table import unpadded
from .cells import Cells
from .header import name_key
from .options import CellRows, Hints, Split

Object = Dict[Any, Any]
ORIGINALS = object()  # the key, like no name, under which an object holds its cells as written
AS_WRITTEN: dict[str, Any] = {"parse_float": str, "parse_int": str}
SIMILARITY = 0.8  # by difflib, from which an unknown name may be a misspelling of an absent one
REMEDY = 'write one whole {"name": value} a line, or one array of such objects'

_OPENING = re.compile(r'\s*(\d+\s*\n\s*)?(\[\s*)?\{\s*("[^"\n]*"\s*:|\})').match
_ARRAY = re.compile(r'\s*\[(\s*\[|\s*([-\d"]|null|true|false).*,.*\],?\s*$)', re.MULTILINE).match
_NOTES = "#", "//", "```"
_COUNT = re.compile(r"\s*[0-9]{1,18}\s*").fullmatch


def is_jsonl(head: list[str]) -> bool:
    """Or other JSON, which this reader is the one to explain."""
    text = "".join(line for line in head if not line.startswith(_NOTES))
    return bool(_OPENING(text) or _ARRAY(text))


class JsonLines(Split):
    """A training file's columns are all its objects' names. A prediction file is not looked at."""

    def __init__(self, head: list[str], lines: Iterable[str], layout: Layout, hints: Hints) -> None:
        self.notices = []
        self.hints = hints
        if re.match(r"\s*\[\s*\{", "".join(head)):
            self.unit, objects = "object", _objects_in_array(lines, hints.keep)
        else:
            objects = _objects_in_lines(lines, hints.keep)
        self.objects: Iterable[tuple[int, Object]] = objects
        names: list[str] = []
        if not hints.layout:
            self.objects = _all(objects)
            names = _names(
                [[x for x in fields if x is not ORIGINALS] for _, fields in self.objects]
            )
        self.layout = layout._replace(columns=names, header=True)

    def rows(self, names: Sequence[str], needed: Sequence[int], label: int | None) -> CellRows:
        objects, self.objects = self.objects, ()  # so that their memory goes once they are read
        required = dict.fromkeys(names[j] for j in needed)
        known = {ORIGINALS, *names, *(self.hints.layout.columns if self.hints.layout else ())}
        absent: Counter[str] = Counter()
        unused = dict.fromkeys(x.strip() for text in self.hints.keep for x in text.split(","))
        for number, fields in objects:
            place = f"{self.unit} {number}"
            if not fields.keys() >= required.keys():
                lacking = tuple(name for name in required if name not in fields)
                unknown = tuple(name for name in fields if name not in known)
                if unknown and (len(lacking) == len(required) or _is_misspelt(lacking, unknown)):
                    raise InputError(
                        f"{place} lacks {listed(lacking)}, and has the unknown {listed(unknown)}."
                        " Rename the field, or write null for a missing cell"
                    )
                absent.update(lacking)
            cells = list(map(fields.get, names))
            if label is not None:
                cells[label] = _label(cells[label], place)
            if ORIGINALS in fields:
                cells = Cells(cells, [fields[ORIGINALS].get(name, "") for name in names])
                unused = {name: None for name in unused if name not in fields}
            yield number, cells
        if unused and self.hints.layout:  # in a training file, they were found among its names
            raise InputError(f"no object has {listed(list(unused))} to keep")
        if absent and self.hints.answers_all:  # any other notice counts the missing cells
            count = sum(absent.values())
            self.notices.append(f"absent fields are missing cells: {count:,} in {some(absent)}")


def _objects_in_lines(lines: Iterable[str], keep: Sequence[str]) -> Iterator[tuple[int, Object]]:
    """A line that is a whole number counts the rows after it."""
    import json  # late, as it is slow to import

    stated = found = 0
    for number, line in enumerate(lines, 1):
        if _COUNT(line):
            stated += int(line)
        elif line.strip():
            found += 1
            try:
                value = json.loads(line)
            except (ValueError, RecursionError) as error:
                cause = "opens an array" if _ARRAY(line) or line.strip() == "[" else _cause(error)
                raise InputError(f"line {number} {cause}: {REMEDY}") from None
            spelt = json.loads(line, **AS_WRITTEN) if keep else None
            yield number, _object(value, spelt, f"line {number}")
    if found < stated:
        raise InputError(f"the file counts {stated:,} rows, but has {found:,}: it was cut short")


def _objects_in_array(lines: Iterable[str], keep: Sequence[str]) -> Iterator[tuple[int, Object]]:
    import json

    text = "".join(lines)
    try:
        values = json.loads(text)
    except (ValueError, RecursionError) as error:
        place = f"line {getattr(error, 'lineno', 1)}, column {getattr(error, 'colno', 1)}"
        raise InputError(f"{place} {_cause(error)}: {REMEDY}") from None
    spellings = json.loads(text, **AS_WRITTEN) if keep else [None] * len(values)
    for number, (value, spelt) in enumerate(zip(values, spellings), 1):
        yield number, _object(value, spelt, f"item {number}")


def _cause(error: Exception) -> str:
    return f"is not JSON ({getattr(error, 'msg', 'it is too deep or too long')})"


def _object(value: object, spelt: Object | None, place: str) -> Object:
    """If there are columns to keep, `spelt` is the same object with its numbers as written."""
    if not isinstance(value, dict):
        kind = "a JSON array, " if isinstance(value, list) else ""
        raise InputError(f"{place} is {kind}not an object: {REMEDY}")
    fields = unpadded(value)
    if spelt is not None:
        fields[ORIGINALS] = {
            name: _as_written(fields[name], x) for name, x in unpadded(spelt).items()
        }
    return fields


def _as_written(value: object, spelt: object) -> str:
    import json

    if isinstance(spelt, str):
        return spelt
    return "" if value is None else json.dumps(value)


def _names(orders: list[list[str]]) -> list[str]:
    """All the objects' names, in the order of the fullest. Any object may lack some, or the label.

    The last name is the label by default, so it must be one that no object has before another.
    """
    longest: list[str] = max(orders, key=len)
    fullest = dict.fromkeys(longest)
    others = dict.fromkeys(name for name in chain.from_iterable(orders) if name not in fullest)
    names = [*others, *fullest]
    if "" in names or not names:
        raise InputError("every field needs a name")
    followed = {name for order in orders for name in order[:-1]}
    lasts = Counter(order[-1] for order in orders if order and order[-1] not in followed)
    last = lasts.most_common(1)[0][0] if lasts else names[-1]
    return [*(name for name in names if name != last), last]


@lru_cache(1000)  # many objects lack the same fields
def _is_misspelt(lacking: tuple[str, ...], unknown: tuple[str, ...]) -> bool:
    from difflib import get_close_matches

    spellings = list(map(name_key, unknown))
    return any(get_close_matches(name_key(name), spellings, cutoff=SIMILARITY) for name in lacking)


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


def _label(value: object, place: str) -> str:
    """As in any table, a label is text: true and 7 are spelt as JSON spells them."""
    if isinstance(value, (list, dict)):
        raise InputError(f"{place}: the label is {value!r:.40}: {ONE_LABEL}")
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else str(value).lower()
