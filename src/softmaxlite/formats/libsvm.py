"""LIBSVM (or SVMlight): `label index:value ...`. An index is a name, and is never shifted."""

from __future__ import annotations

import re
from math import isfinite
from typing import Iterable

from ..data.labels import ONE_LABEL, to_float
from ..errors import InputError
from .options import LabelledRows

MAX_REMEMBERED = 100_000  # pairs: a few megabytes, and more than the common ones of any text
MAX_DIGITS = 100  # of an index; converting a far longer one would be slow

_START = re.compile(r"\s*(\S+\s+)?(qid|\d+):[^\s:,;]+(\s|$)")


def is_libsvm(head: list[str]) -> bool:
    lines = [line.partition("#")[0] for line in head]
    lines = [line for line in lines if len(line.split()) > 1 or ":" in line]
    pairs = [line for line in lines if _START.match(line) and ":" in line.split()[-1]]
    return 2 * len(pairs) > len(lines)


def libsvm_rows(lines: Iterable[str]) -> LabelledRows:
    """
    >>> list(libsvm_rows(["+1 5:2 2:0.5  # a note", "? qid:3 1:1"]))
    [({5: 2.0, 2: 0.5}, 1), ({1: 1.0}, None)]
    """
    known: dict[str, tuple[int, float]] = {}  # pairs recur: this spares their parsing and memory
    for number, line in enumerate(lines, 1):
        fields = line.partition("#")[0].split()
        if not fields:
            continue
        label = None if ":" in fields[0] else _label(fields.pop(0), number)
        if fields and fields[0].startswith("qid:"):
            del fields[0]
        if len(known) > MAX_REMEMBERED:
            known.clear()
        row = dict([known.get(x) or known.setdefault(x, _pair(x, number)) for x in fields])
        if len(row) < len(fields):
            raise InputError(f"line {number}: an index appears twice. Give each one once")
        yield row, label


def _label(text: str, number: int) -> float | None:
    value = to_float(text)
    if isfinite(value):
        return int(value) if value.is_integer() else value
    if text == "?":
        return None
    cause = f"several labels: {ONE_LABEL}" if "," in text else "not a number or ?"
    raise InputError(f"line {number}: the label {text!r:.40} is {cause}")


def _pair(field: str, number: int) -> tuple[int, float]:
    index, _, text = field.partition(":")
    value = to_float(text)
    if not (index.isdecimal() and len(index) < MAX_DIGITS and isfinite(value)):
        raise InputError(f"line {number}: {field!r:.40} is not index:value, with a finite value")
    return int(index), value
