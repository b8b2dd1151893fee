"""JSON Lines: one object a line. A line that is a whole number counts the rows after it."""

from __future__ import annotations

import re
from typing import Any, Dict, Iterable, Iterator, Sequence

from ..errors import InputError
from ..features.encoder.whole import listed, unpadded
from ..features.layout import FEATURE_KINDS, Layout
from ..features.lists import check_size
from .cells import Split
from .columns import new_columns
from .options import ReadOptions
from .records import Cells

Object = Dict[Any, Any]
ORIGINALS = object()  # the key, like no name, under which an object holds its cells as written

_OPENING = re.compile(r'\s*(\d+\s*\n\s*)?(\[\s*)?\{\s*("[^"\n]*"\s*:|\})').match
_NOTES = "#", "//", "```"
_COUNT = re.compile(r"\s*[0-9]{1,18}\s*").fullmatch


def is_jsonl(head: list[str]) -> bool:
    """Or other JSON, which this reader is the one to explain."""
    return bool(_OPENING("".join(line for line in head if not line.startswith(_NOTES))))


def split_jsonl(
    lines: Iterable[str], options: ReadOptions, known: Layout | None, keep: Sequence[str]
) -> Split:
    doubts: list[str] = []
    objects: Iterable[tuple[int, Object]] = _objects(lines, doubts, keep)
    if known:
        label = options.label if isinstance(options.label, str) else None
        columns = [column for column in known.columns if column[1] in FEATURE_KINDS]
        columns.append((label or "".join(known.named("label")), "label"))
        extras = [*keep, *([] if options.weights is None else [options.weights])]
        names = [name.strip() for text in extras for name in str(text).split(",")]
        columns += [(name, "drop") for name in dict.fromkeys(names) if name not in dict(columns)]
    else:
        objects = _all(objects)
        # The fullest object gives the order, as one that asks for an answer may have no label.
        fullest = max((fields for _, fields in objects), key=len)
        others = {name: None for _, fields in objects for name in fields if name not in fullest}
        names = [*others, *fullest]
        if "" in names or not names:
            raise InputError("every field needs a name")
        columns = new_columns(names, len(names), options)
    layout = Layout("jsonl", "", columns, header=True)
    return Split(layout, (_cells(line, fields, layout) for line, fields in objects), doubts)


def _objects(
    lines: Iterable[str], doubts: list[str], keep: Sequence[str]
) -> Iterator[tuple[int, Object]]:
    promised = found = 0
    for number, line in enumerate(lines, 1):
        if _COUNT(line):
            promised += int(line)
        elif line.strip():
            found += 1
            fields = _object(number, line)
            yield number, _with_originals(fields, line, keep, number) if keep else fields
    if promised and promised != found:
        doubts.append(f"the file counts {promised:,} rows, but has {found:,}")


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


def _cells(line: int, fields: Object, layout: Layout) -> tuple[int, list[Any]]:
    absent = [name for name in layout.named(*FEATURE_KINDS) if name not in fields]
    if absent:
        expected = {ORIGINALS, "", *dict(layout.columns)}
        unknown = [name for name in fields if name not in expected]
        found = f", and has the unknown {listed(unknown)}" if unknown else ""
        raise InputError(
            f"line {line} lacks {listed(absent)}{found}. Write null for a missing cell, or --drop"
            " that column in training"
        )
    cells = [
        _label(fields.get(name), line) if kind == "label" else fields.get(name)
        for name, kind in layout.columns
    ]
    if ORIGINALS in fields:
        return line, Cells(cells, [fields[ORIGINALS].get(name, "") for name, _ in layout.columns])
    return line, cells


def _label(value: object, line: int) -> str:
    """As in any table, a label is text: true and 7 are spelt as JSON spells them."""
    if isinstance(value, (list, dict)):
        raise InputError(f"line {line}: the label is {value!r:.40}, but a row has one class")
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else str(value).lower()
