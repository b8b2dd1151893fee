"""A cell that is not understood is never quietly a category."""

import enum
import sqlite3
import uuid
from contextlib import closing
from datetime import time, timedelta

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from softmaxlite import Features, InputError, Model


def records(cells):
    return [{"u": cell, "x": i % 7 / 2} for i, cell in enumerate(cells)]


DAYS = [0.5, 1.25, 3, 10]


@pytest.mark.parametrize(
    "X",
    [
        [{"wait": timedelta(x)} for x in DAYS],
        [{"wait": np.timedelta64(int(24 * x), "h")} for x in DAYS],
        pd.DataFrame({"wait": pd.to_timedelta(DAYS, "D")}),
        np.array([(timedelta(x),) for x in DAYS], [("wait", "m8[ns]")]),
    ],
    ids=["python", "numpy", "pandas", "structured"],
)
def test_a_duration_is_a_number_of_days(X):
    model = Model(features=Features()).fit(X, [0, 0, 1, 1])
    plain = Model().fit([[x] for x in DAYS], [0, 0, 1, 1])
    assert model.features_ == {"wait": "number"} and model.coef_[0][0] == approx(plain.coef_[0][0])
    missing = [{"wait": x} for x in (pd.NaT, np.timedelta64("NaT"), timedelta(1.25))]
    assert len({tuple(p) for p in model.predict_proba(missing)}) == 1


def test_numpys_months_are_days_too():
    X = [{"wait": np.timedelta64(months, "M")} for months in (1, 2)]
    model = Model(features=Features()).fit(X, [0, 1])
    assert model.predict([{"wait": 40}, {"wait": 50}]) == [0, 1]


@pytest.mark.parametrize(
    "cell", [time(14, 30), pd.Period("2024-03"), np.arange(2), memoryview(b"a"), {1}, 1j, object()]
)
def test_any_other_type_is_an_error_that_names_it(cell):
    with pytest.raises(InputError, match=rf"X\[1\]\['u'\].*{type(cell).__name__}"):
        Model(features=Features()).fit(records([None, cell, cell]), [0, 1, 1])


@pytest.mark.parametrize(
    "cells, declared",
    [
        (list(enum.Enum("Colour", "red blue")), ()),
        ([uuid.UUID(int=1), uuid.UUID(int=2)], ()),
        ([np.True_, np.False_], ()),
        ([time(1), time(2)], "u"),
        ([timedelta(1), timedelta(2)], "u"),
    ],
)
def test_these_are_levels_as_they_are_written(cells, declared):
    model = Model(features=Features(categorical=declared, drop="x")).fit(records(cells), [0, 1])
    assert model.terms_ == sorted(f"u={x}" for x in cells)


def test_a_database_row_with_two_columns_of_one_name():
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        database.executescript("create table t (a, b); insert into t values (1, 3), (2, 7)")

        def rows(columns):
            return database.execute(f"select {columns} from t").fetchall()

        model = Model(features=Features()).fit(rows("b as A, a"), [0, 1])
        assert model.predict([{"A": 3, "a": 1}, {"A": 7, "a": 2}]) == [0, 1]
        with pytest.raises(InputError, match="two columns named 'a'"):
            Model(features=Features()).fit(rows("5 as a, a"), [0, 1])
        model = Model(features=Features(drop="b")).fit(rows("a, b, b"), [0, 1])
        assert model.predict(rows("a, b, b")) == [0, 1]
        with pytest.raises(InputError, match="two columns named 'a'"):
            model.predict(rows("5 as a, a"))
