from math import inf

import pytest
from pytest import approx
from support import ANSWERS, EXAMPLE, documents, fold_numbers, problem

from softmaxlite import FitWarning, InputError, Model
from softmaxlite.selection import choose_C, cross_val_score


def test_folds_are_stratified_and_seeded():
    labels = [0] * 50 + [1] * 10 + [2]
    folds = fold_numbers(labels, 5, 0)
    assert folds == fold_numbers(labels, 5, 0) != fold_numbers(labels, 5, 1)
    for fold in range(5):
        assert [y for y, x in zip(labels, folds) if x == fold] == [0] * 10 + [1] * 2


@pytest.mark.sweep
@pytest.mark.filterwarnings("ignore:the best C")
@pytest.mark.parametrize("backend", ["lists", "packed"])
@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("options", [{}, {"l1_ratio": 0.5}, {"class_weight": "balanced"}])
def test_the_path_equals_cold_fits_that_never_saw_the_held_rows(backend, sparse, options):
    X, y = documents(90, 15, 3) if sparse else problem(90, 4, 3, noise=2)
    folds, Cs, losses = fold_numbers(y, 3, 0), [0.1, 1, 10], []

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


@pytest.mark.filterwarnings("ignore:the best C")
def test_a_class_of_one_row():
    X, y = problem(40, 2, 2)
    assert choose_C(Model(), [*X, [9, 9]], [*y, 2]).loss < 1


@pytest.mark.parametrize("options", [{"cv": 1}, {"cv": 99}, {"Cs": []}, {"Cs": [1, -inf]}])
def test_bad_options(options):
    with pytest.raises(InputError):
        choose_C(Model(), *problem(20, 2, 2), **options)


def test_a_best_value_at_the_edge_of_the_grid_is_pointed_out(cli, write):
    X, y = problem(60, 2, 2, noise=0)
    with pytest.warns(FitWarning, match="best C, 1, is at the edge.*larger"):
        choose_C(Model(), X, y, Cs=[0.01, 0.1, 1])
    X, y = problem(60, 8, 2, noise=1000)
    with pytest.warns(FitWarning, match="best C, 1, is at the edge.*smaller"):
        choose_C(Model(), X, y, Cs=[1, 10, 100])
    path = write("".join(f"{i} {'ab'[i > 9]}\n" for i in [*range(8), *range(12, 20)]))
    assert "edge" in cli("cv", path)[1] and "edge" not in cli("cv", path, "--C", 1)[1]
    assert "edge" in cli("train", path, "--C", "auto", "-o", path.with_suffix(".json"))[1]


@pytest.mark.parametrize(
    "flags, remedy",
    [
        ("--learning-rate 0.2", "--solver gd"),
        ("--stop gradient", "--solver gd"),
        ("--folds 3", "--C auto"),
    ],
)
def test_a_flag_with_no_effect_is_refused(cli, flags, remedy):
    _, error = cli(EXAMPLE, *flags.split(), status=2)
    assert flags.split()[0] in error and remedy in error
    assert len(cli(EXAMPLE, *flags.split(), *remedy.split())[0].split()) == len(ANSWERS)
