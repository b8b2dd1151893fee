import random

import pytest
from pytest import approx
from support import flat, problem

from softmaxlite import InputError, Model, metrics, softmax


@pytest.mark.parametrize("seed", range(12))
def test_random_cases(seed):
    theirs, draw = pytest.importorskip("sklearn.metrics"), random.Random(seed)
    classes = list("abc")[: 2 + seed % 2]
    y, answers = (classes + draw.choices(classes, k=30) for _ in range(2))
    weights = [draw.choice([0.5, 1, 2]) for _ in y] if seed % 3 else None
    rows = [softmax([draw.choice([-900, 0, 1, 2]) for _ in classes]) for _ in y]
    scores = [row[0] for row in rows]

    def check(name, *arguments, shape=lambda x: x, **options):
        ours, expected = (
            shape(getattr(module, name)(*arguments, sample_weight=weights, **options))
            for module in (metrics, theirs)
        )
        assert ours == approx(expected)

    for normalize in True, False:
        check("accuracy_score", y, answers, normalize=normalize)
        check("log_loss", y, rows, normalize=normalize)
    check("log_loss", [x == "a" for x in y], scores)
    for drop in True, False:
        check("roc_curve", y, scores, pos_label="a", drop_intermediate=drop, shape=flat)
    if len(classes) == 2:
        expected = theirs.roc_auc_score([x == "a" for x in y], scores)
        assert metrics.roc_auc_score(y, scores, pos_label="a") == approx(expected)


def test_the_order_of_labels_does_not_change_the_positive_class():
    scores = [0.1, 0.4, 0.35, 0.8]
    assert metrics.roc_auc_score([0, 0, 1, 1], scores, labels=[1, 0]) == 0.75
    assert metrics.roc_auc_score([0, 0, 1, 1], [[p, 1 - p] for p in scores], labels=[1, 0]) == 0.75
    assert metrics.average_precision_score(list("aabb"), scores, labels=["b", "a"]) == approx(5 / 6)
    with pytest.raises(InputError, match="order"):
        metrics.log_loss([0, 1], [[0.5, 0.5]] * 2, labels=[1, 0])


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("accuracy_score", ([], [])),
        ("accuracy_score", ([0, 1], ["0", "1"])),
        ("log_loss", ([0, 0], [0.5, 0.5])),
        ("log_loss", ([0, 1], [0.5, 1.5])),
        ("log_loss", ([0, 1, 2], [[0.5, 0.5]] * 3)),
        ("roc_curve", ([0, 1, 2], [1, 2, 3])),
        ("roc_curve", ([0, 1], [[1, 2], [2, 1]])),
    ],
)
def test_bad_input(name, arguments):
    with pytest.raises(InputError):
        getattr(metrics, name)(*arguments)


def test_a_model_that_ranks_well_is_not_called_useless():
    X, _ = problem(2000, 1, 2)
    draw = random.Random(0)
    y = [draw.random() < softmax([0, 0.8 * x - 3])[1] for (x,) in X]
    result = metrics.evaluate(Model(class_weight="balanced").fit(X, y), X, y)
    assert result.auc > 0.65 and result.loss > result.baseline_loss
    assert "no better" not in str(result) and "ranks the rows well" in str(result)


def test_multi_label_targets():
    np, pd, sparse = map(pytest.importorskip, ["numpy", "pandas", "scipy.sparse"])
    y = [[0, 1], [1, 1]]
    for given in y, [{"a"}, {"a", "b"}], np.array(y), pd.DataFrame(y), sparse.csr_matrix(y):
        with pytest.raises(InputError, match="fit one model for each label"):
            Model().fit([[0], [1]], given)


@pytest.mark.parametrize("name", ["accuracy_score", "f1_score", "confusion_matrix"])
def test_probabilities_are_not_taken_for_labels(name):
    with pytest.raises(InputError, match="probabilities"):
        getattr(metrics, name)([0, 1, 1], [0.2, 0.7, 0.9])
    assert metrics.accuracy_score([0.5, 1], [0.5, 1.5]) == metrics.accuracy_score([0, 1], [1.0] * 2)
