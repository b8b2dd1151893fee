"""One cell at a time: numbers and dates are written by Python's formatting, and read back."""

import random
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import pytest
from pytest import approx

from softmaxlite.records.cells import number_readings
from softmaxlite.records.columns import Date
from softmaxlite.records.dates import date_readings, days_since_1970


@pytest.mark.parametrize("seed", range(5))
def test_a_written_number_is_read_under_its_own_separator(seed):
    draw = random.Random(seed)
    for _ in range(2000):
        places = draw.randint(0, 4)
        value = Decimal(draw.randint(1, 10 ** draw.randint(1, 11))).scaleb(-places)
        decimal = draw.choice(".,")
        group = draw.choice(["", " ", "\xa0", "'", "," if decimal == "." else "."])
        digits = f"{value:,f}".translate({ord(","): group, ord("."): decimal})
        unit = draw.choice(["{}", "${}", "{} €", "£ {}", "{}%", "{} %"])
        sign, form = draw.choice(
            [(1, "{}"), (1, "+{}"), (-1, "-{}"), (-1, "({})"), (-1, "\u2212{}")]
        )
        text = form.format(unit.format(digits))
        assert number_readings(text)[".,".index(decimal)] == float(sign * value), text


@pytest.mark.parametrize(
    "text",
    "1,2,3 1.2.3 12,34.5 --5 5- (5 (-5) $ % 1_000 inf nan 1e999 2024-03-01 10-20 5kg 1/2".split(),
)
def test_what_is_no_number(text):
    assert number_readings(text) == (None, None)


def test_every_day_of_four_centuries():
    start = date(1970, 1, 1)
    for days in range(-73_000, 73_100):
        day = start + timedelta(days)
        assert days_since_1970(day.year, day.month, day.day) == days


@pytest.mark.parametrize(
    "form, day_first",
    [
        ("%Y-%m-%dT%H:%M:%S", None),
        ("%Y-%m-%d %H:%M:%S.%f%z", None),
        ("%Y/%m/%d %H:%M:%S UTC", None),
        ("%Y-%m-%dT%H:%M:%SZ", None),
        ("%d.%m.%Y %H:%M:%S", True),
        ("%m/%d/%Y %I:%M:%S %p", False),
        ("%m/%d/%Y, %I:%M:%S\u202f%p", False),
        ("%a, %d %b %Y %H:%M:%S GMT", None),
        ("%Y-%m-%d %H:%M:%S EST", None),
        ("%d %b %Y %H:%M:%S %z", None),
        ("%Y-%m-%d %H:%M:%S,%f", None),
        ("%Y-%m-%d %H:%M:%S %z CEST", None),
        ("%A, %B %d, %Y at %I:%M:%S %p", None),
        ("%a %b %d %H:%M:%S UTC %Y", None),
        ("%a %b %d %Y %H:%M:%S GMT%z (Eastern Standard Time)", None),
    ],
)
def test_a_dates_terms(form, day_first):
    draw = random.Random(0)
    column = Date("at", set(), day_first=day_first, has_hours=True)
    start = datetime(1970, 1, 1, tzinfo=timezone(timedelta(hours=-5)))
    for _ in range(500):
        moment = start + timedelta(seconds=draw.randint(-(10**9), 3 * 10**9))
        assert column.transform_one(column.parse(moment.strftime(form))) == {
            "at": approx((moment - start) / timedelta(1), abs=1e-9),
            "at.weekday": moment.strftime("%a"),
            "at.month": moment.strftime("%b"),
            "at.hour": moment.strftime("%H"),
        }


@pytest.mark.parametrize(
    "text",
    [
        "2023-02-29",
        "2024-13-01",
        "13/13/2024",
        "1.2.24",
        "2024-03-01 25:00",
        "1.2.3",
        "2024",
        "2024-03-01 14:30 ERROR",
        "2024-03-01 TEST",
        "Mon",
        "",
        "- - -",
        "May 4",
        ":",
    ],
)
def test_what_is_no_date(text):
    assert date_readings(text) == (None, None)
