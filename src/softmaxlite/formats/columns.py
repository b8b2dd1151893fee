"""Which column of a file is which: from its header and the flags, or from a model's past."""

from __future__ import annotations

from unicodedata import normalize

from ..errors import InputError
from ..features.layout import FEATURE_KINDS, Layout
from .header import MAX_TITLE_LINES, count_titles, find_header, with_row_names
from .options import ReadOptions
from .records import Record
from .sniff import table_width, used_width

ONE_COLUMN = ". If a line has several cells, name what separates them with --delimiter"


def split_header(
    sample: list[Record], options: ReadOptions, known: Layout | None
) -> tuple[list[str] | None, int, int]:
    """The header's names if there is one, the record that the data starts at, and its width."""
    if options.header is not False:
        sample = with_row_names(sample, known.named(*FEATURE_KINDS) if known else ())
    wanted = [options.label, options.weights, *options.drop, *options.text, *options.categorical]
    names = {_key(x) for x in wanted if isinstance(x, str) and not x.isdecimal()}
    if known and known.header:
        names = set(map(_key, known.named(*FEATURE_KINDS)))
    start = None
    if options.header is not False:
        headers = (
            i for i, (_, row) in enumerate(sample[:MAX_TITLE_LINES]) if names <= set(map(_key, row))
        )
        start = next(headers, None) if names else None
        try:
            if start is None:
                start = find_header(sample, default=not known or known.header)
        except InputError:
            if not (options.header or known):
                raise
    if start is None and not options.header:
        start = count_titles(sample)
        return None, start, table_width(sample[start:])
    start = start or 0
    cells = [cell[1:-1] if cell[:1] == cell[-1:] == "'" else cell for cell in sample[start][1]]
    width = max(used_width(sample[start][1]), min(len(cells), table_width(sample[start:])))
    return cells[:width], start + 1, width


def new_columns(
    header: list[str] | None, width: int, options: ReadOptions
) -> list[tuple[str, str]]:
    """Each one's name and kind. Until its cells are read, one that no flag names is a number."""
    names = _numbered(header or [""] * width)
    if len(set(names)) < width:
        raise InputError(f"the header has two columns named {max(names, key=names.count)!r:.40}")
    given: dict[int, str] = {}
    flags = {"category": options.categorical, "text": options.text, "drop": options.drop}
    for kind, references in flags.items():
        for reference in references:
            given.update(dict.fromkeys(column_places(reference, names), kind))
    last = width - 1
    if options.weights is not None:
        weights = one_place(options.weights, names)
        given[weights] = "drop"
        last = last - 1 if weights == last else last
    place, *others = [last] if options.label is None else column_places(options.label, names)
    if others or given.get(place) in ("text", "drop"):
        raise InputError("the label must be one column, not dropped or text: name it with --label")
    given[place] = "label"
    if header and not header[0] and width > 2:  # the row names that pandas and R write
        given.setdefault(0, "drop")
    kinds = [given.get(j, "number") for j in range(width)]
    if not set(kinds) & set(FEATURE_KINDS):
        hint = ONE_COLUMN if width == 1 else ": drop fewer"
        raise InputError(f"no column is left beside the label{hint}")
    return list(zip(names, kinds))


def known_columns(header: list[str] | None, width: int, known: Layout) -> list[tuple[str, str]]:
    """By name if both files have a header, else by position. The label may be absent."""
    if header and known.header:
        columns = [(name, "drop") for name in header]
        for name, kind in known.columns:
            places = named(name, _numbered(header))
            if len(places) == 1:
                columns[places[0]] = name, kind
            elif kind in FEATURE_KINDS:
                raise InputError(
                    f"the model needs one column named {name!r:.40}, but the header is"
                    f" {header!r:.200}. If that line is data, pass --no-header"
                )
        spare = [j for j, x in enumerate(columns) if x[1] == "drop" and x not in known.columns]
        if known.named("label") == [""] and len(spare) == 1:  # a model that was fitted in Python
            columns[spare[0]] = header[spare[0]], "label"
        return columns
    unlabelled = [column for column in known.columns if column[1] != "label"]
    if width not in (len(known.columns), len(unlabelled)):
        raise InputError(
            f"the rows have {width} columns, but the model needs {len(unlabelled)}, and may have"
            f" a label too{ONE_COLUMN if width == 1 else ''}"
        )
    return list(known.columns) if width == len(known.columns) else unlabelled


def _key(name: str) -> str:
    return normalize("NFKC", name).casefold().strip("' ")


def _numbered(header: list[str]) -> list[str]:
    return [name or f"column{j}" for j, name in enumerate(header, 1)]


def named(name: str, names: list[str]) -> list[int]:
    if name in names:
        return [names.index(name)] * names.count(name)
    return [j for j, other in enumerate(names) if _key(other) == _key(name)]


def one_place(reference: str | int, names: list[str]) -> int:
    place, *others = column_places(reference, names)
    if others:
        raise InputError(f"{reference!r} must be one column")
    return place


def column_places(reference: str | int, names: list[str]) -> list[int]:
    """Columns by name, by number from 1, or by several of those with commas between."""
    text = str(reference).strip()
    found = named(text, names) if isinstance(reference, str) else []
    if found:
        return found
    if "," in text:
        return [j for part in text.split(",") for j in column_places(part, names)]
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= len(names)):
        raise InputError(f"no column {text!r}: use 1 to {len(names)}, or one of {names!r:.300}")
    return [int(text) - 1]
