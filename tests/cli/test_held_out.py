"""`train_test_split`, and the commands that judge a fit on a held-out quarter."""

import json
from collections import Counter
from random import Random

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from support import as_csv, problem

from softmaxlite import InputError, Model
from softmaxlite.formats import read
from softmaxlite.selection import train_test_split

X, Y = problem(200, 2, 3)
ROWS = [{"u": u, "v": v, "g": i // 4, "y": f"c{y}"} for i, ((u, v), y) in enumerate(zip(X, Y))]


@pytest.mark.parametrize("size, n_test", [(0.25, 26), (0.1, 11), (0.9, 92), (7, 7)])
def test_each_class_is_divided_alike(size, n_test):
    y = [*"a" * 60, *"b" * 30, *"c" * 12]
    train, test, y_train, y_test = train_test_split(range(102), y, test_size=size)
    assert sorted(train + test) == list(range(102)) and len(test) == n_test
    assert [y[i] for i in train] == y_train and [y[i] for i in test] == y_test
    for label, count in Counter(y).items():
        assert y_test.count(label) == approx(count * n_test / 102, abs=1)
    assert test == train_test_split(range(102), y, test_size=size)[1]
    assert test != train_test_split(range(102), y, test_size=size, random_state=1)[1]


def test_a_group_stays_whole_and_a_lone_row_trains():
    train, test, *_ = train_test_split(ROWS, "y", groups=[row["g"] for row in ROWS])
    assert not {row["g"] for row in train} & {row["g"] for row in test}
    assert len(test) == approx(50, abs=8) and "y" not in test[0]
    assert "z" in train_test_split(range(5), [*"aaaaz"], test_size=0.9)[2]


def test_the_rows_keep_their_form():
    train, _, y_train, _ = train_test_split(np.array(X), np.array(Y))
    assert (train.shape, y_train.shape) == ((150, 2), (150,))
    assert list(train_test_split(pd.DataFrame(ROWS), "y")[1].columns) == ["u", "v", "g"]
    assert len(train_test_split(iter(X), iter(Y))[1]) == 50


@pytest.mark.parametrize(
    "options", [*({"test_size": x} for x in (0, 1.0, 200, -0.1, "a")), {"groups": [1] * 200}]
)
def test_a_split_that_cannot_be_made(options):
    with pytest.raises(InputError):
        train_test_split(X, Y, **options)


def test_evaluate_judges_what_the_split_holds_out(cli, write, tmp_path):
    data = read(path := write(as_csv(ROWS)))
    train, test, y_train, y_test = train_test_split(data.X, data.y)
    out, notice = cli("evaluate", path, "--C", 0.5, "--json")
    assert json.loads(out)["loss"] == approx(Model(0.5).fit(train, y_train).loss(test, y_test))
    cli("report", path, "-o", tmp_path / "page")
    assert "held-out" in notice and "held-out" in (tmp_path / "page").read_text()


def test_noise_is_not_learnt_from_the_held_out_rows(cli, write):
    rows = [
        {"member": f"m{i // 4}", "g": i // 4, "y": Random(i // 4).choice("ab")} for i in range(400)
    ]

    def accuracy(*flags):
        return json.loads(cli("evaluate", write(as_csv(rows)), "--json", *flags)[0])["accuracy"]

    assert accuracy("--groups", "g") < 0.75 > accuracy("--ordered-by", "g", "--drop", "g")
    assert accuracy("--groups", "g", "--C", "auto") < 0.75


def test_counts_are_divided_as_their_rows_would_be(cli, write):
    path = write("u,n,y\nred,300,a\nred,100,b\nblue,100,a\nblue,300,b\n")
    result = json.loads(cli("evaluate", path, "--weights", "n", "--json")[0])
    assert sum(result["support"]) == 200 and result["accuracy"] == approx(0.75, abs=0.07)


@pytest.mark.parametrize("flag", ["--C 1", "--curves", "--groups g", "--drop u", "--use u"])
def test_a_saved_model_takes_no_flag_of_training(cli, write, tmp_path, flag):
    path, model = write(as_csv(ROWS)), tmp_path / "m"
    cli("train", path, "-o", model)
    assert flag.split()[0][2:] in cli("evaluate", model, path, *flag.split(), status=2)[1]
    assert "is a model" in cli("evaluate", model, status=2)[1]
