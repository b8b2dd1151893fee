"""What a column is: the first of the `RULES` that its filled cells meet.

docs/records.md repeats this table.
"""

from __future__ import annotations

import re
from typing import Callable

from .cells import CURRENCIES, Value, plain_number
from .dates import date_readings
from .survey import Survey
from .text import is_unspaced

ID, UNCLEAR = "id", "unclear"  # in place of a kind: it is left out, or it is refused

NEARLY_ALL = 0.9  # of the filled cells
MANY_IDS = 20  # with so many, each may come twice, as it does in a file that was joined to a copy
MANY_WORDS = 10  # and a tenth of the different values: more than slips or marks for a missing value
MANY_SENTENCES = 40  # more than the answers that a form offers
SENTENCE_WORDS, LONGER_THAN_A_NAME = 3, 7
OPENING = 20  # characters, which show whether a text has a script without spaces
FIRST_DATE, LAST_DATE = 1900_01_01, 2099_12_31  # as yyyymmdd
MULTIPLIERS = "bn mn thousand million billion".split()

# For a name in lower case, with single spaces between its words.
_ID_NAME = re.compile(
    r"(.* )?(id|[gu]uid|key|no|nr|number|(first|last|sur|full|user|file)?name|(tele)?phone|mobile)"
    r"|.*e ?mail( address)?|id .*|id(no|num|x)|(seq|doc)no|ssn|serial|obs|observation"
    r"|(case|subject|patient|person|respondent|participant)(id)?|(user|customer|study|pat|[psu])id"
    r"|row( ?names| num)?|index( level \d+)?|unnamed 0"
).fullmatch


def is_empty(column: Survey) -> bool:
    return not (column.floats or column.counts)


def are_ids(column: Survey) -> bool:
    """Under a name that says so. A long text or a measurement is no id, whatever its name."""
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", str(column.name))
    if not _ID_NAME(" ".join(words).lower()):
        return False
    n = len(column.counts)
    differ = n >= NEARLY_ALL * column.n_filled or n >= max(MANY_IDS, column.n_filled / 2)
    # R names the copies of a row 1, 1.1, 1.2 and so on.
    are_measured = words != ["rownames"] and any(x % 1 > 0 for x in column.floats or ())
    is_long = _most(column, lambda text: len(text.split()) >= LONGER_THAN_A_NAME)
    return differ and not (are_measured or is_long)


def are_dates(column: Survey) -> bool:
    if column.floats:
        return all(map(_is_yyyymmdd, (x for x in column.floats if x == x)))
    return all(x in column.dates or _is_yyyymmdd(plain_number(x) or 0) for x in column.counts)


def _is_yyyymmdd(x: float) -> bool:
    return FIRST_DATE <= x <= LAST_DATE and x % 1 == 0 and any(date_readings(str(int(x))))


def are_codes(column: Survey) -> bool:
    """Whole numbers, of which some have a leading zero, as 00501 does."""
    return column.has_leading_zero() and all(str(x).isdecimal() for x in column.counts)


def are_numbers(column: Survey) -> bool:
    return bool(column.floats) or not (strays(column) or clashing_units(column))


def are_unclear(column: Survey) -> bool:
    """Figures whose units clash; or with a few strays, unless all are the levels of a scale."""
    n_strays, n = len(strays(column)), len(column.counts)
    if not n_strays:
        return bool(clashing_units(column))
    are_words = 2 * n_strays > n or n_strays >= max(MANY_WORDS, n / 10)  # as tickets' codes are
    return not (are_words or column.has_few_values())


def are_sentences(column: Survey) -> bool:
    n = len(column.counts)
    return (2 * n > column.n_filled or n >= MANY_SENTENCES) and _most(column, _is_sentence)


RULES: list[tuple[Callable[[Survey], bool], str]] = [
    (is_empty, "empty"),
    (are_ids, ID),
    (are_dates, "date"),
    (are_codes, "category"),
    (are_numbers, "number"),
    (are_unclear, UNCLEAR),
    (are_sentences, "text"),
]


def kind_of(column: Survey, *, may_be_id: bool = True) -> str:
    kinds = (kind for applies, kind in RULES if (may_be_id or kind != ID) and applies(column))
    return next(kinds, "category")


def has_more_dates(column: Survey) -> bool:
    """Than numbers."""
    return len(column.dates) > len(column.unit_of)


def strays(column: Survey) -> list[Value]:
    """The different cells that are not dates, if dates are the commoner; or else not numbers."""
    figures = column.dates if has_more_dates(column) else column.unit_of
    return [value for value in column.counts if value not in figures]


def clashing_units(column: Survey) -> list[Value]:
    """A cell of each unit, if they cannot be compared: $5 and €5, 50% and 0.5, or 2k and 500."""
    # A 0 is the same in every unit.
    examples = {x: cell for cell, x in column.unit_of.items() if x or plain_number(cell) != 0}
    units = set(filter(None, examples))
    may_be_left_off = all(x in CURRENCIES or (len(x) > 1 and x not in MULTIPLIERS) for x in units)
    do_clash = len(units) > 1 or (len(examples) > 1 and not may_be_left_off)
    return list(examples.values()) if do_clash else []


def _most(column: Survey, test: Callable[[str], bool]) -> bool:
    texts = column.glance()
    return 2 * len(list(filter(test, texts))) > len(texts)


def _is_sentence(text: str) -> bool:
    """A short phrase whose words all have capitals is a name. Two unspaced letters are a word.

    >>> list(map(_is_sentence, ["It came late", "Owen Harris Braund", "late"]))
    [True, False, False]
    """
    words = text.split()
    n_words = len(words) + len(list(filter(is_unspaced, text[:OPENING]))) // 2
    is_name = all(word[0].isupper() for word in words if word[0].isalpha())
    return n_words >= (LONGER_THAN_A_NAME if is_name else SENTENCE_WORDS)
