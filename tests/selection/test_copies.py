"""Copies of a row stay in one fold, and equal rows that are different cases do not."""

import json
import random
from collections import Counter
from math import nan
from statistics import mean

import pytest
from pytest import approx
from support import as_csv, problem

from softmaxlite import Model
from softmaxlite.selection import choose_C, cross_val_score, train_test_split

X, Y = problem(60, 40, 2, noise=1e6)
NAMES = [f"x{j}" for j in range(40)]
FORMS = {
    "lists": lambda _, x: list(x),
    "bytes": lambda _, x: bytes(round(60 * v + 128) for v in x),
    "sparse": lambda _, x: {j: v for j, v in enumerate(x) if v > 0},
    "missing cells": lambda _, x: [float("nan"), *x],
    "records with ids": lambda i, x: {"id": i, "note": None, **dict(zip(NAMES, x))},
}


@pytest.mark.parametrize("backend", ["lists", "packed"])
def test_noise_stays_noise(backend):
    model = Model(3, backend=backend)
    once = cross_val_score(model, X, Y)
    assert cross_val_score(Model(1, backend=backend), X * 3, Y * 3) == approx(once)
    assert cross_val_score(Model(1, backend=backend), X, Y, sample_weight=[3] * 60) == approx(once)
    assert mean(once) < 0.65


def test_the_searches_choose_a_strong_penalty():
    for rows, y, weights in (X * 3, Y * 3, None), (X, Y, [3] * 60):
        assert max(Model(C).fit(rows, y, weights).C_ for C in (None, "auto")) < 0.05
        assert choose_C(Model(), rows, y, weights, Cs=[0.01, 3]).C == 0.01


@pytest.mark.parametrize("form", FORMS)
def test_copies_in_any_form(form):
    rows = [FORMS[form](i, x) for i, x in enumerate(X * 3)]
    assert mean(cross_val_score(Model(1, missing="median"), rows, Y * 3)) < 0.7
    number = {id(row): i % 60 for i, row in enumerate(rows)}
    train, test = ({number[id(x)] for x in part} for part in train_test_split(rows, Y * 3)[:2])
    assert not train & test and len(test) == 15


def test_rows_that_no_model_could_read_are_split_too():
    rows = [{"weight": ">20" if i == 7 else str(i / 7), "height": str(i / 3)} for i in range(60)]
    train, test, _, _ = train_test_split(rows * 2, Y * 2)
    assert len(test) == 30 and not [row for row in test if row in train]


def test_texts_are_never_repeated_by_chance():
    texts = [f"the word w{i} and v{i}" for i in range(12)]
    rows = [*texts, *texts, *map(str.upper, texts)]
    assert mean(cross_val_score(Model(), rows, [0, 1] * 18, cv=3)) == approx(0.5)


def test_the_commands(cli, write):
    rows = [{**dict(zip(NAMES, x)), "n": 3, "y": "ab"[k]} for x, k in zip(X, Y)]
    copied, counted = write(as_csv(rows * 3), "copied"), write(as_csv(rows), "counted")
    for data in [copied, "--drop", "n"], [counted, "--weights", "n"]:
        for command in "cv", "evaluate":
            assert json.loads(cli(command, *data, "--C", "1", "--json")[0])["accuracy"] < 0.75


def test_a_category_that_decides_the_label():
    rows, y = [{"town": f"t{i % 20}"} for i in range(200)], [i % 2 for i in range(200)]
    assert min(cross_val_score(Model(), rows, y)) == 1
    assert min(cross_val_score(Model(), rows[:20], y[:20], sample_weight=[10] * 20)) == 1


def test_equal_rows_with_different_labels_are_cases_though_a_column_is_redundant():
    draw, towns = random.Random(0), [i % 20 for i in range(600)]
    rows = [{"town": f"t{town}", "code": f"c{town}"} for town in towns]
    y = [(town % 2 == 0) != (draw.random() < 0.15) for town in towns]
    assert mean(cross_val_score(Model(), rows, y)) > 0.8


def test_a_class_whose_rows_are_all_copies_is_never_held_out():
    rows, y = [*X, *[[nan, *[9.0] * 39]] * 5], [*Y, *[2] * 5]
    assert Counter(train_test_split(rows, y)[2])[2] == 5
    assert len(cross_val_score(Model(1, missing="median"), rows, y)) == 5
