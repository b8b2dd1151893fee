"""Dates and times. Each is rewritten as 2024-03-01 or 2024-03-01 14:30:05."""

from __future__ import annotations

DAY_OF_1970 = 719469  # the number of 1 January 1970, if 1 March of the year 0 is day 1
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()


def date_readings(text: str) -> tuple[str | None, str | None]:
    """The date if days come before months, and if they come after. None where that cannot be.

    >>> date_readings("03/04/2024"), date_readings("13.04.2024")
    (('2024-04-03', '2024-03-04'), ('2024-04-13', None))
    >>> date_readings("2024-03-01T14:30:05.25+01:00")[0]
    '2024-03-01 14:30:05'
    """
    date, _, time = _in_figures(text.upper()).replace("UTC", "").replace("T", " ", 1).partition(" ")
    parts = date.replace("/", "-").replace(".", "-").split("-")
    lengths = [len(part) for part in parts]
    if len(parts) != 3 or not "".join(parts).isdigit() or sorted(lengths)[1] > 2:
        return None, None
    try:
        first, second, third = map(int, parts)
        clock = _clock(time)
    except ValueError:
        return None, None
    if lengths[0] == 4:
        return (_written(first, second, third, clock),) * 2
    if lengths[2] == 4:
        return _written(third, second, first, clock), _written(third, first, second, clock)
    return None, None


def _in_figures(text: str) -> str:
    """
    >>> _in_figures("MAY 4, 2024"), _in_figures("04-JUNE-2024 10:30")
    ('2024-5-4 ', '2024-6-04 10:30')
    """
    words = text.replace("-", " ", 2).replace(",", " ").split()
    for i, word in enumerate(words[:2] if len(words) > 2 else []):
        month = word[0] + word[1:3].lower()
        if month in MONTHS and len(words[2]) == 4:
            return f"{words[2]}-{MONTHS.index(month) + 1}-{words[1 - i]} " + " ".join(words[3:])
    return text


def days_since_1970(year: int, month: int, day: int) -> int:
    """Counted in years that begin in March, so that a leap day comes last.

    >>> days_since_1970(1970, 1, 1), days_since_1970(2000, 3, 1)
    (0, 11017)
    """
    year, month = divmod(12 * year + month - 3, 12)
    leap_days = year // 4 - year // 100 + year // 400
    earlier_months = (153 * month + 2) // 5  # from March on, each five have 153 days
    return 365 * year + leap_days + earlier_months + day - DAY_OF_1970


def _written(year: int, month: int, day: int, clock: str) -> str | None:
    next_month = days_since_1970(year, month + 1, 1)
    if 1 <= month <= 12 and day >= 1 and days_since_1970(year, month, day) < next_month:
        return f"{year:04d}-{month:02d}-{day:02d}{clock}"
    return None


def _clock(time: str) -> str:
    """The time as it is written, whatever its zone; nothing at midnight."""
    time, _, zone = time.replace("-", "+").partition("+")
    time = time.strip(" Z")
    half = time[-2:] if time[-2:] in ("AM", "PM") else ""
    parts = time[: len(time) - len(half)].partition(".")[0].split(":") if time else ["0", "0"]
    hour, minute, second = map(int, parts if len(parts) == 3 else parts + ["0"])  # noqa: RUF005
    if half and hour <= 12:
        hour = hour % 12 + {"AM": 0, "PM": 12}[half]
    if hour > 23 or minute > 59 or second > 60 or zone.strip("0123456789:"):
        raise ValueError(time)
    return f" {hour:02d}:{minute:02d}:{second:02d}" if hour or minute or second else ""
