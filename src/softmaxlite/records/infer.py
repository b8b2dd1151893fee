"""Gives each column of a table its kind and its notation, from the options or from its cells."""

from __future__ import annotations

from typing import Hashable, Iterable, Mapping, Sequence

from ..errors import InputError, listed, shown
from .cells import AROUND_DIGITS, split_unit
from .columns import Category, Column, Date, Empty, Number, Text
from .kinds import ID, UNCLEAR, clashing_units, has_more_dates, kind_of, strays
from .labels import are_two_capitals
from .options import NA_VALUES, Features, given_kinds, na_values_of
from .survey import FEW_VALUES, Notation, Survey
from .table import Table
from .text import level_key

EXACT = "exact"  # in place of a kind: a category that keeps every spelling and every level
SPARSE_ROWS = 200  # that are searched for strings which are no levels
LEAST_STRINGS = 20  # of one key, to tell that

# Beside numbers, the types that may be in a category. `cleaned` itself refuses collections.
LEVEL_TYPES = (
    "str NoneType NAType bool bool_ Enum UUID date datetime64 timedelta timedelta64".split()
)


def infer_types(table: Table, features: Features) -> Table:
    """The table of the columns that take part, with their schema and their cells parsed."""
    na_values = na_values_of(features)
    given = given_kinds(list(table.cells), features)
    columns: dict[Hashable, Column] = {}
    notations, ids, unclear = {}, [], []
    for name in (name for name in table.cells if given.get(name) != "drop"):
        if given.get(name) == "text":
            columns[name] = Text(name, na_values, prefix="")
            continue
        survey = Survey(table.iter_column(name), na_values, name)
        kind = _kind(table, survey, given.get(name))
        if kind == ID:
            ids.append(name)
        elif kind == UNCLEAR:
            unclear.append(survey)
        else:
            notations[name] = survey.notation(kind)
            columns[name] = _new_column(kind, survey, notations[name], features)
    if unclear:
        raise _unclear_error(table, unclear)
    if not columns:
        remedy = "check what is dropped"
        if ids:
            remedy = f"to keep ids, name {listed(ids)} in --use (in Python, Features)"
        raise InputError(f"no column is left to learn from: {remedy}")

    # What is left depends on the other columns.
    all_separators = frozenset().union(*(found.separators for found in notations.values()))
    for name, column in columns.items():
        if isinstance(column, Text) and len(columns) > 1:
            column.prefix = f"{name}:"
        elif isinstance(column, Number):
            separators = notations[name].separators or all_separators
            column.decimal = features.decimal or only(separators)
            column.presumed = "" if separators else _presumed(table, name, notations[name])
    schema = list(columns.values())
    parsed = table.parsed(schema, known_values(schema, notations), is_training=True)
    return parsed.replace(ids=ids)


def _kind(table: Table, survey: Survey, given: str | None) -> str:
    """`given` is a kind, or "use" for a column that is wanted whatever its kind."""
    if given == "category":
        return EXACT
    if given == "number":
        has_strays = not survey.floats and len(survey.unit_of) < len(survey.counts)
        return UNCLEAR if has_strays else "number"
    kind = kind_of(survey)
    if kind == ID and given == "use":
        kind = kind_of(survey, may_be_id=False)
        if kind == "category":  # as an ordinary one, it would lose all its levels
            return "text" if all(" " in text for text in survey.glance()) else EXACT
    if kind != ID and survey.name in table.categories:
        return "category"
    if kind == "category" and not table.places:  # a file has no odd types
        _check_types(table, survey.name)
    return kind


def _new_column(kind: str, survey: Survey, notation: Notation, features: Features) -> Column:
    name, na_values = survey.name, survey.na_values
    if kind == "number":
        return Number(name, na_values, percents="%" in notation.units, unit=only(notation.units))
    if kind == "date":
        day_first = notation.day_first if features.day_first is None else features.day_first
        return Date(name, na_values, day_first=day_first)
    if kind == "text":
        return Text(name, na_values, prefix="")
    if kind == "empty":
        return Empty(name, na_values)
    if features.missing_values is None and are_two_capitals(survey.counts):
        na_values = NA_VALUES - {"NA"}  # Namibia
    if kind == EXACT:
        return Category(name, na_values)
    needs_case = len(survey.counts) > 1 == len(set(map(level_key, survey.glance())))  # AA, Aa, aa
    return Category(name, na_values, ignores_case=not needs_case, omits_lone_levels=True)


def _unclear_error(table: Table, columns: list[Survey]) -> InputError:
    """One for all of them, so that one more run is enough."""
    from shlex import quote

    faults = []
    all_strays: list[str] = []
    for column in columns:
        figure = "date" if has_more_dates(column) else "number"
        found = strays(column) or ([*column.dates] if figure == "date" else [])
        all_strays += map(str, found)
        cells = found or clashing_units(column)
        fault = f"cannot be read as a {figure}" if found else "are not in one unit"
        first = next(i for i, x in enumerate(column.cells) if str(x).strip() == str(cells[0]))
        faults.append(f"{table.locate(first, column.name)}: {listed(cells)} {fault}")
    names = quote(",".join(str(column.name) for column in columns))
    remedy = f"Correct them, or pass --categorical {names} or --drop {names}"
    if all_strays and len(set(all_strays)) <= FEW_VALUES and "," not in "".join(all_strays):
        usual = sorted(x for x in columns[0].na_values if x and isinstance(x, str))
        missing = quote(",".join(dict.fromkeys([*usual, *all_strays])))
        remedy += f". If those cells mean a missing value, pass --missing-values {missing}"
    return InputError(f"{'; '.join(faults)}. {remedy} (in Python, Features)")


def _check_types(table: Table, name: Hashable) -> None:
    """Any object has a `str`, but that of an unknown type must not quietly become a level."""
    for kind in set(map(type, table.iter_column(name))):
        is_known = any(base.__name__ in LEVEL_TYPES for base in kind.__mro__)
        if not (is_known or hasattr(kind, "__round__") or hasattr(kind, "__len__")):
            i = list(map(type, table.iter_column(name))).index(kind)
            raise InputError(
                f"{table.locate(i, name)}: a cell of the type {kind.__name__} is not understood."
                " Make it a number or a string, or name the column in Features(categorical=...)"
            )


def with_empty_inferred(columns: Sequence[Column], raw: Table, features: Features) -> list[Column]:
    """The same columns, except that each empty one gets the kind that these later cells show."""
    inferred = []
    for column in columns:
        if isinstance(column, Empty):
            spellings = [x for x in column.na_values if isinstance(x, str)]
            notation = Features(
                missing_values=None if column.na_values == NA_VALUES else spellings,
                decimal=features.decimal,
                day_first=features.day_first,
            )
            survey = Survey(raw.iter_column(column.name), column.na_values, column.name)
            if kind_of(survey) != ID:
                alone = raw.replace(cells={column.name: raw.cells[column.name]})
                [column] = infer_types(alone, notation).schema
            if isinstance(column, Text):
                column.prefix = f"{column.name}:"
        inferred.append(column)
    return inferred


def known_values(
    schema: Iterable[Column], notations: Mapping[Hashable, Notation]
) -> dict[Hashable, Sequence[float]]:
    """The values that inference has found already, where the column would parse them alike."""
    values = {}
    for column in schema:
        found = notations.get(column.name)
        if not (isinstance(column, Number) and found and found.floats):
            continue
        if column.separator() == "." or not found.has_punctuation:
            values[column.name] = found.floats
    return values


def only(choices: frozenset[str]) -> str:
    """The one that there is; or "" if there is none, or several."""
    return min(choices) if len(choices) == 1 else ""


def _presumed(table: Table, name: Hashable, found: Notation) -> str:
    """The separator that is usual in such a file, or a point. But beside 950, 1.200 may be 1200."""
    if table.usual_decimal:
        return table.usual_decimal
    texts = (split_unit(str(x).strip())[0].strip(AROUND_DIGITS) for x in table.iter_column(name))
    is_unclear = found.has_punctuation and any(len(x) == 3 and x.isdigit() for x in texts)
    return "" if is_unclear else "."


def check_sparse_strings(rows: Sequence[Mapping[Hashable, object]]) -> None:
    """In sparse rows every string is a level. Ids, texts, dates and numbers would be misread."""
    strings: dict[Hashable, list[str]] = {}
    has_numbers = False  # then a number in a string is meant as a code
    for row in rows[:SPARSE_ROWS]:
        for name, cell in row.items():
            if isinstance(cell, str):
                strings.setdefault(name, []).append(cell)
            elif cell is not None:
                has_numbers = True
    misread = []
    for name, cells in strings.items():
        if len(set(cells)) >= LEAST_STRINGS:
            kind = kind_of(Survey(cells, NA_VALUES, name))
            if kind in (ID, "text", "date") or (kind == "number" and not has_numbers):
                misread.append(f"{shown(name)} holds {kind}s")
    if misread:
        raise InputError(
            f"the rows differ in their keys, so each string would be a level, but"
            f" {', and '.join(misread)}. Give every row the same keys, with None for a missing cell"
        )
