from math import inf

import pytest
from pytest import approx
from support import ANSWERS, EXAMPLE, documents, problem

from softmaxlite import InputError, Model
from softmaxlite.selection import choose_C, cross_val_score, stratified_folds


def test_folds_are_stratified_and_seeded():
    labels = [0] * 50 + [1] * 10 + [2]
    folds = stratified_folds(labels, 5, 0)
    assert folds == stratified_folds(labels, 5, 0) != stratified_folds(labels, 5, 1)
    for fold in range(5):
        assert [y for y, x in zip(labels, folds) if x == fold] == [0] * 10 + [1] * 2


@pytest.mark.parametrize("backend", ["lists", "packed"])
@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("options", [{}, {"l1_ratio": 0.5}, {"class_weight": "balanced"}])
def test_the_path_equals_cold_fits_that_never_saw_the_held_rows(backend, sparse, options):
    X, y = documents(90, 15, 3) if sparse else problem(90, 4, 3, noise=2)
    folds, Cs, losses = stratified_folds(y, 3, 0), [0.1, 1, 10], []

    def part(fold, *, held):
        return zip(*[(x, k) for x, k, at in zip(X, y, folds) if (at == fold) == held])

    for C in Cs:
        model = Model(C, tol=1e-13, backend=backend, **options)
        each = [
            model.fit(*part(fold, held=False)).loss(*part(fold, held=True)) for fold in range(3)
        ]
        losses.append(sum(each) / 3)
    scores = cross_val_score(model, X, y, cv=3, scoring="neg_log_loss")
    assert [-x for x in scores] == approx(each, rel=1e-5)
    choice = choose_C(model, X, y, Cs=Cs, cv=3)
    assert choice.losses == approx(losses, rel=1e-5) and choice.C == Cs[losses.index(min(losses))]


def test_a_class_of_one_row():
    X, y = problem(40, 2, 2)
    assert choose_C(Model(), [*X, [9, 9]], [*y, 2]).loss < 1


@pytest.mark.parametrize("options", [{"cv": 1}, {"cv": 99}, {"Cs": []}, {"Cs": [1, -inf]}])
def test_bad_options(options):
    with pytest.raises(InputError):
        choose_C(Model(), *problem(20, 2, 2), **options)


def test_the_commands(cli):
    best = next(line for line in cli("cv", EXAMPLE)[0].splitlines() if line.endswith("best"))
    out, err = cli(EXAMPLE, "--C", "auto")
    assert f"chose C = {best.split()[0]}\n" in err and len(out.split()) == len(ANSWERS)
