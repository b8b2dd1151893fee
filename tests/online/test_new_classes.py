"""Classes that come after the first batch, and labels that are written in another way."""

import csv
import gzip
import random

import pytest
from support import corpus, problem

from softmaxlite import FitWarning, Model


def test_a_third_class_does_not_take_the_first_two():
    X = [[0, 0], [10, 0], [0, 10]]
    assert Model().partial_fit(X[:2], [*"ab"]).partial_fit(X[2:], ["c"]).predict(X) == [*"abc"]


def split(pairs, label):
    """The rows and labels of the other classes, and those of this one."""
    return [list(zip(*(x for x in pairs if (x[1] == label) == is_new))) for is_new in (False, True)]


def assert_learnt_alone(train, test, label, begin):
    (old, (X, y)), (old_test, new_test) = split(train, label), split(test, label)
    model = getattr(Model(), begin)(*old)
    before = model.score(*old_test)
    model.partial_fit(X[:20], y[:20])
    assert model.score(*old_test) > before - 0.03 and model.score(*new_test) > 0.5


@pytest.mark.parametrize("begin", ["fit", "partial_fit"])
def test_texts_of_a_new_class_may_come_alone(begin):
    draw = random.Random(0)
    pairs = [(f"{x} topic{k}w{draw.randrange(8)}", k) for x, k in zip(*corpus(2400, 6))]
    assert_learnt_alone(pairs[:1800], pairs[1800:], 5, begin)


@pytest.mark.parametrize("begin", ["fit", "partial_fit"])
def test_so_they_may_in_reuters(data, begin):
    def pairs(part):
        with gzip.open(data / f"text/reuters8-{part}.tsv.gz", "rt") as file:
            return [row[::-1] for row in csv.reader(file, delimiter="\t")]

    assert_learnt_alone(pairs("train"), pairs("test"), "4", begin)


def test_dense_rows_of_a_new_class_need_old_ones_mixed_in():
    X, y = problem(3000, 6, 4)
    old, new = split(list(zip(X[:1000], y)), 3)
    model = Model().fit(*old)
    with pytest.warns(FitWarning, match="mix old rows in"):
        model.partial_fit(new[0][:20], new[1][:20])
    model.partial_fit(X[1000:2000], y[1000:2000])
    whole = Model().fit(X[:2000], y[:2000])
    assert model.score(X[2000:], y[2000:]) > whole.score(X[2000:], y[2000:]) - 0.03


@pytest.mark.parametrize("labels", [[0, 1], [0.0, 1.0], [False, True]])
def test_numbers_are_the_classes_that_a_file_had_as_text(cli, write, tmp_path, labels):
    cli("train", write("1 0\n2 0\n8 1\n9 1\n"), "-o", tmp_path / "m")
    model = Model.load(tmp_path / "m").partial_fit([[1], [9]], labels, classes=labels)
    assert model.classes_ == ["0", "1"] and model.predict([[1], [9]]) == ["0", "1"]
    assert model.partial_fit([[20]], [2]).classes_ == ["0", "1", "2"]


def test_text_is_matched_to_numbers_but_not_to_other_text():
    assert Model().fit([[0], [1]], [0, 1]).partial_fit([[1]], ["1"]).classes_ == [0, 1]
    versions = Model().fit([[0], [1]], ["1.1", "1.2"]).partial_fit([[2]], ["1.10"])
    assert versions.classes_ == ["1.1", "1.10", "1.2"]
