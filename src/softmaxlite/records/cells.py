"""One cell: any library's as Python's own, and numbers as people write them, such as $1,200.50."""

from __future__ import annotations

from typing import Any, Union

from ..data.terms import LARGEST
from ..errors import InputError, shown

Value = Union[float, str]

NAN = float("nan")
EXACT_DIGITS = 1e15  # past this, different whole numbers may be one float
SECONDS_IN_A_DAY = 86400
BOOLEANS = {"true": "1", "false": "0"}
CURRENCIES = "$£€¥₹"
UNITS = "%" + CURRENCIES
POINT_CURRENCIES = "$£¥₹"  # beside these, the comma of 1,200 separates thousands
SPACES = " \xa0\u202f"
AROUND_DIGITS = UNITS + SPACES + "+-\u2212()"
SIGNS = {"0": 1, "+0": 1, "-0": -1, "\u22120": -1, "(0)": -1}  # 0 stands for the digits

# MicroPython's differ from these, so an exported predictor has its own: see export/runtime.py.
stripped = str.strip
as_float = float


def cleaned(cell: Any) -> Value:
    """Any library's cell as a number, or as a string with no padding. A missing one is NaN.

    A duration is a number of days.
    """
    if isinstance(cell, str):
        return stripped(cell)
    if isinstance(cell, (int, float)):
        return cell
    # On MicroPython, the built-in collections do not show their `__len__`.
    if isinstance(cell, (list, tuple, dict, bytes)) or hasattr(cell, "__len__"):
        kind = type(cell).__name__
        raise InputError(f"{shown(cell)} ({kind}) is not one number or string: flatten it")
    if cell is None or str(cell) in ("NaT", "<NA>"):
        return NAN
    if is_duration(cell):
        duration = cell.astype("m8[us]").item() if hasattr(cell, "astype") else cell  # NumPy's
        return float(duration.total_seconds()) / SECONDS_IN_A_DAY
    if not hasattr(cell, "__round__"):
        return str(cell)
    value = float(cell)
    is_whole = value % 1 == 0 and cell == int(cell)
    return int(cell) if is_whole else value  # as a float, a long code would lose its last digits


def is_duration(cell: object) -> bool:
    """Python's timedelta, or that of pandas or NumPy."""
    return hasattr(cell, "total_seconds") or type(cell).__name__ == "timedelta64"


def meaning(text: str) -> Value:
    """What stays when a spreadsheet or a database respells a code.

    >>> meaning("2.0") == meaning("002"), meaning("TRUE") == meaning("true") == meaning("1")
    (True, True)
    """
    value = plain_number(BOOLEANS.get(text.lower(), text))
    return value if value is not None and abs(value) < EXACT_DIGITS else text


def number_readings(text: str) -> tuple[float | None, float | None]:
    """Its value with a decimal point, and with a decimal comma. None where that cannot be.

    >>> number_readings("1.200"), number_readings("1 200,50 €"), number_readings("(35)")
    ((1.2, 1200.0), (None, 1200.5), (-35.0, -35.0))
    """
    plain = plain_number(text.replace(",", "."))
    if plain is not None and text[-4:-3] not in (".", ","):  # most cells, and quick
        return None if "," in text else plain, None if "." in text else plain

    digits = stripped(text, AROUND_DIGITS)
    outline = "".join(x for x in text.replace(digits, "0") if x not in UNITS + SPACES)
    if not digits or outline not in SIGNS:
        return None, None
    return _value(SIGNS[outline], digits, ".", ","), _value(SIGNS[outline], digits, ",", ".")


def split_unit(text: str) -> tuple[str, str]:
    """What comes before a last word such as kg, and that word: in lower case, and in the singular.

    >>> split_unit("70.1 Kg"), split_unit("3days"), split_unit("3+")
    (('70.1', 'kg'), ('3', 'day'), ('3+', ''))
    """
    end = len(text)
    while end and text[end - 1] not in "0123456789" + SPACES:
        end -= 1
    unit = text[end:]
    if not (end and unit and (unit[0].lower() in "abcdefghijklmnopqrstuvwxyz°µ")):
        return text, ""
    unit = unit.lower() if len(unit) > 1 else unit  # m is not M
    return stripped(text[:end]), unit[:-1] if len(unit) > 2 and unit[-1] == "s" else unit


def is_number(text: str) -> bool:
    """With either decimal separator."""
    return number_readings(text) != (None, None)


def separator_shown(text: str) -> str:
    """The decimal separator that this cell shows, if any.

    >>> [separator_shown(text) for text in ["1,5", "1.200.000", "$1,200", "1,200", "12"]]
    [',', ',', '.', '', '']
    """
    with_point, with_comma = number_readings(text)
    if with_point == with_comma:
        return ""
    if with_point is None:
        return ","
    if with_comma is None or ("," in text and any(x in text for x in POINT_CURRENCIES)):
        return "."
    return ""


def plain_number(cell: str | float) -> float | None:
    """What `float` makes of it, but for infinity, NaN and Python's own 1_000."""
    try:
        value = as_float(cell)
    except (ValueError, OverflowError):
        return None
    has_underscore = isinstance(cell, str) and "_" in cell
    return value if abs(value) < LARGEST and not has_underscore else None


def _value(sign: int, digits: str, decimal: str, thousands: str) -> float | None:
    whole, has_decimal, fraction = digits.partition(decimal)
    for separator in thousands + SPACES + "'\u2019":
        if separator in whole:
            groups = whole.split(separator)
            if not _are_thousands(groups):
                return None
            whole = "".join(groups)
            break
    value = plain_number(whole + "." + fraction if has_decimal else whole)
    return None if value is None else sign * value


def _are_thousands(groups: list[str]) -> bool:
    """A group in the middle may have two digits, as in India."""
    if not "".join(groups).isdigit() or not 1 <= len(groups[0]) <= 3 or groups[0][0] == "0":
        return False
    return len(groups[-1]) == 3 and all(len(group) in (2, 3) for group in groups[1:-1])
