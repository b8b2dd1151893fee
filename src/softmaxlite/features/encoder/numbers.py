"""Numbers as people write them: 10.65%, $1,200.50, 1 200,50, (35)."""

from __future__ import annotations

LARGEST = 1e307  # so that the difference of any two cells is finite too
UNITS = "%$£€¥₹"
POINT_CURRENCIES = "$£¥₹"  # beside these, the comma of 1,200 separates thousands
SPACES = " \xa0\u202f"
SIGNS = {"0": 1, "+0": 1, "-0": -1, "\u22120": -1, "(0)": -1}  # 0 stands for the digits


def number_readings(text: str) -> tuple[float | None, float | None]:
    """Its value if the decimal mark is a point, and if it is a comma. None where that cannot be.

    >>> number_readings("1.200"), number_readings("1 200,50 €"), number_readings("(35)")
    ((1.2, 1200.0), (None, 1200.5), (-35.0, -35.0))
    """
    plain = plain_number(text.replace(",", "."))
    if plain is not None and text[-4:-3] not in (".", ","):  # most cells, and quick
        return None if "," in text else plain, None if "." in text else plain

    digits = text.strip(UNITS + SPACES + "+-\u2212()")
    outline = "".join(x for x in text.replace(digits, "0") if x not in UNITS + SPACES)
    if not digits or outline not in SIGNS:
        return None, None
    return _value(SIGNS[outline], digits, ".", ","), _value(SIGNS[outline], digits, ",", ".")


def mark_shown(text: str) -> str:
    """The decimal mark that this cell gives away, if any.

    >>> [mark_shown(text) for text in ["1,5", "1.200.000", "$1,200", "1,200", "12"]]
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
        value = float(cell)
    except (ValueError, OverflowError):
        return None
    has_underscore = isinstance(cell, str) and "_" in cell
    return value if abs(value) < LARGEST and not has_underscore else None


def _value(sign: int, digits: str, mark: str, other_mark: str) -> float | None:
    whole, has_mark, fraction = digits.partition(mark)
    for separator in other_mark + SPACES + "'\u2019":
        if separator in whole:
            groups = whole.split(separator)
            if not _are_thousands(groups):
                return None
            whole = "".join(groups)
            break
    value = plain_number(whole + "." + fraction if has_mark else whole)
    return None if value is None else sign * value


def _are_thousands(groups: list[str]) -> bool:
    """A group in the middle may have two digits, as in India."""
    if not "".join(groups).isdigit() or not 1 <= len(groups[0]) <= 3 or groups[0][0] == "0":
        return False
    return len(groups[-1]) == 3 and all(len(group) in (2, 3) for group in groups[1:-1])
