"""Dates and times. Each is rewritten as 2024-03-01 or 2024-03-01 14:30:05."""

from __future__ import annotations

from re import findall

DAY_OF_1970 = 719469  # the number of 1 January 1970, if 1 March of the year 0 is day 1
FIRST_SHORT_YEAR = "40"  # so 6/16/39 is in 2039, and 6/16/40 in 1940
DATE_LENGTH = len("2024-03-01")
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
WEEKDAYS = "Thu Fri Sat Sun Mon Tue Wed".split()  # from 1 January 1970
FULL_NAMES = (
    "January February March April May June July August September October November December"
    " Monday Tuesday Wednesday Thursday Friday Saturday Sunday"
).split()


def date_readings(text: str) -> tuple[str | None, str | None]:
    """The date if days come before months, and if they come after. None where that cannot be.

    >>> date_readings("03/04/2024"), date_readings("13.04.2024")
    (('2024-04-03', '2024-03-04'), ('2024-04-13', None))
    >>> date_readings("2024-03-01T14:30:05.25+01:00")[0]
    '2024-03-01 14:30:05'
    """
    if len(text) == len("yyyymmdd") and text.isdigit():
        text = text[:4] + "-" + text[4:6] + "-" + text[6:]
    date, _, time = _in_figures(text.upper()).partition(" ")
    date, _, iso_time = date.partition("T")
    parts = date.replace("/", "-").replace(".", "-").split("-")
    lengths = [len(part) for part in parts]
    if len(parts) != 3 or not "".join(parts).isdigit() or sorted(lengths)[1] > 2:
        return None, None
    try:
        first, second, third = map(int, parts)
        clock = _clock(iso_time + " " + time)
    except ValueError:
        return None, None
    if lengths[0] == 4:
        return (_written(first, second, third, clock),) * 2
    # With other marks than slashes, a short year may as well come first.
    if lengths[2] == 4 or (lengths[2] == 2 and date.count("/") == 2):
        third = int(_full_year(parts[2]))
        return _written(third, second, first, clock), _written(third, first, second, clock)
    return None, None


def has_false_name(text: str) -> bool:
    """Is it a date only because a word begins as a month or a weekday does?

    >>> has_false_name("Marathon 1 2024"), has_false_name("Tues, Sept. 3 2024")
    (True, False)
    """
    words = findall("[A-Z][a-z]{3,}", text.title())
    names = (word for word in words if word[:3] in MONTHS + WEEKDAYS)
    return not all(any(full.startswith(name) for full in FULL_NAMES) for name in names)


def _in_figures(text: str) -> str:
    """With no weekday, a number for a month's name, and the date before the time.

    >>> _in_figures("SAT, MAY 4TH, 2024"), _in_figures("04-JUNE-2024 10:30")
    ('2024-5-4', '2024-6-04 10:30')
    >>> _in_figures("SAT MAY 4 10:30 EST 2024")
    '2024-5-4 10:30 EST'
    """
    start, colon, end = text.replace("\u202f", " ").partition(":")
    words = (start.replace(",", " ") + colon + end).split()
    if words and _place_among(WEEKDAYS, words[0]):
        del words[0]
    if len(words) > 3 and ":" in words[2] and words[-1].isdigit():
        words.insert(2, words.pop())  # the year came after the time
    parts = " ".join(words[:1]).replace("-", " ").replace("/", " ").split() + words[1:]
    if len(parts) > 2 and len(parts[2]) in (2, 4) and parts[2].isdigit():
        for name, day in (parts[0], parts[1]), (parts[1], parts[0]):
            month = _place_among(MONTHS, name)
            if month:
                day = day.rstrip(".STNDRH")  # as in 1ST, 2ND, 3RD and 4TH
                return " ".join([f"{_full_year(parts[2])}-{month}-{day}"] + parts[3:])  # noqa: RUF005
    return " ".join(words)


def _full_year(year: str) -> str:
    return year if len(year) > 2 else ("20" if year < FIRST_SHORT_YEAR else "19") + year


def _place_among(names: list[str], word: str) -> int:
    """From 1, by its first three letters; or 0 if it is none of them."""
    name = word[0] + word[1:3].lower()
    return names.index(name) + 1 if name in names else 0


def fields_of(date: str) -> tuple[float, int, int, int]:
    """The days since 1970, with their fraction and without it; the month; and the hour.

    >>> fields_of("1970-02-01 18:00:00")
    (31.75, 31, 2, 18)
    """
    year, month, day = map(int, date[:DATE_LENGTH].split("-"))
    hour, minute, second = map(int, (date[DATE_LENGTH + 1 :] or "0:0:0").split(":"))
    days = days_since_1970(year, month, day)
    return days + (hour + (minute + second / 60) / 60) / 24, days, month, hour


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
    time = time.replace("UTC", " ").replace(".M.", "M").replace(",", ".").partition(" (")[0]
    words = time.replace("+", " +").replace("-", " +").split()
    time = " ".join([x for x in words if not _is_zone(x, has_time=":" in time)]).rstrip(" Z")
    half = time[-2:] if time[-2:] in ("AM", "PM") else ""
    parts = time[: len(time) - len(half)].partition(".")[0].split(":") if time else ["0", "0"]
    hour, minute, second = map(int, parts if len(parts) == 3 else parts + ["0"])  # noqa: RUF005
    if half and hour <= 12:
        hour = hour % 12 + {"AM": 0, "PM": 12}[half]
    if hour > 23 or minute > 59 or second > 60:
        raise ValueError(time)
    return f" {hour:02d}:{minute:02d}:{second:02d}" if hour or minute or second else ""


def _is_zone(word: str, *, has_time: bool) -> bool:
    """An offset, or a name such as GMT, EST or CEST. The AT of "at 2:30" passes for one too."""
    is_name = has_time and len(word) <= 4 and word.isalpha() and word[-1] == "T"
    return is_name or word.rstrip("0123456789:") == "+"
