"""Ranking scores against scikit-learn's, and what `evaluate`, `cv` and the report make of them."""

import json
import pickle
import random
from math import log

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics as peer
from support import Page, problem

from softmaxlite import FitWarning, InputError, Model
from softmaxlite.metrics import average_precision_score, evaluate, roc_auc_score
from softmaxlite.report import write_report
from softmaxlite.report.charts import calibration_dots
from softmaxlite.selection import choose_C


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("classes", [2, 4])
def test_ranking_scores_equal_scikit_learns_with_ties_and_weights(seed, classes):
    draw = np.random.default_rng(seed)
    y, weights = np.arange(60) % classes, draw.choice([0, 0.5, 1, 3], 60) if seed else None
    scores = draw.integers(1, 4, (60, classes)) + np.eye(classes)[y]
    scores /= scores.sum(1, keepdims=True)
    scores = scores[:, 1] if classes == 2 else scores
    auc = peer.roc_auc_score(y, scores, sample_weight=weights, multi_class="ovr")
    assert roc_auc_score(y, scores, sample_weight=weights) == approx(auc, abs=1e-12)
    precision = peer.average_precision_score(y, scores, sample_weight=weights)
    for labels in y, ["abcd"[k] for k in y]:
        found = average_precision_score(labels, scores, sample_weight=weights)
        assert found == approx(precision, abs=1e-12)


@pytest.mark.parametrize(
    "y, scores", [([1, 1], [0, 1]), ([0, 1], [0]), ([0, 1], [0, np.nan]), ([0, 1, 2], [0, 1, 2])]
)
def test_what_cannot_be_ranked(y, scores):
    with pytest.raises(InputError):
        roc_auc_score(y, scores)


def rare(n=2000):
    draw = random.Random(0)
    X = [[draw.gauss(0, 1)] for _ in range(n)]
    return X, ["late" if x + draw.gauss(0, 2) > 4.9 else "fine" for (x,) in X]


def test_a_model_that_finds_nothing_is_called_so():
    X, y = rare()
    model, base_rate = Model(1).fit(X, y), y.count("late") / len(y)
    result, probabilities = evaluate(model, X, y), [p for _, p in model.predict_proba(X)]
    assert result.accuracy == result.baseline_accuracy == 1 - base_rate
    assert result.baseline_loss == approx(
        -base_rate * log(base_rate) - (1 - base_rate) * log(1 - base_rate)
    )
    assert result.auc == approx(peer.roc_auc_score(y, probabilities)) and "no better" in str(result)
    assert pickle.loads(pickle.dumps(result)) == result
    assert sum(0 < row.recall < 1 for row in result.thresholds) >= 5
    for threshold, precision, recall, flagged in result.thresholds:
        answers = ["late" if p >= threshold else "fine" for p in probabilities]
        expected = peer.precision_recall_fscore_support(y, answers, zero_division=0)
        assert (precision, recall) == approx((expected[0][1], expected[1][1]))
        assert flagged == approx(answers.count("late") / len(y))
        assert evaluate(model, X, y, threshold=threshold, positive="late").recall[1] == approx(
            recall
        )
    assert evaluate(model, X, y, threshold=0.999, positive="fine").recall[0] < 0.1

    good, labels = problem(200, 3, 2)
    assert "no better" not in str(evaluate(Model().fit(good, labels), good, labels))
    choice = choose_C(Model(), good, y[:100] + ["late"] * 40 + y[:60], Cs=[1])
    assert "no better" in str(choice) and "AUC" in str(choice) and 0.3 < choice.auc < 0.7


def test_a_weight_is_so_many_rows_in_every_command(cli, write, tmp_path):
    rows = [(x, "ab"[(x > 4) != (x % 3 == 0)], x % 4) for x in range(12)]
    counted = write("x,y,n\n" + "".join(f"{x},{y},{n}\n" for x, y, n in rows), "counted")
    copied = write("x,y\n" + "".join(f"{x},{y}\n" * n for x, y, n in rows), "copied")
    objects = write("".join(f'{{"x": {x}, "y": "{y}", "n": {n}}}\n' for x, y, n in rows), "objects")
    found = []
    for data in [copied], [counted, "--weights", "n"], [objects, "--weights", "n"]:
        cli("train", *data, "-o", tmp_path / "m")
        result = json.loads(cli("evaluate", tmp_path / "m", *data, "--json")[0])
        summary = json.loads(cli("summary", *data, "--json")[0])
        names = "accuracy loss auc average_precision baseline_accuracy baseline_loss".split()
        found.append([*map(result.get, names), *result["support"], summary["n"], *summary["se"][0]])
        assert cli("predict", tmp_path / "m", write("x\n0\n11\n"))[0] == "a\nb\n"
    assert found[0] == approx(found[1]) == found[2]
    bad = write("x,y,n\n1,a,1\n2,b,-1\n")
    assert "line 3 (n)" in cli("cv", bad, "--weights", "n", status=2)[1]


def test_many_classes_list_their_commonest_confusions():
    X, y = problem(600, 6, 30)
    result = evaluate(Model().fit(X, y), X, y)
    cells = [(n, i, j) for i, x in enumerate(result.confusion) for j, n in enumerate(x) if i != j]
    lines = str(result).splitlines()
    first = lines[lines.index("the commonest confusions") + 2]
    assert max(map(len, lines)) < 100 and int(first.split()[-1]) == max(cells)[0]
    with pytest.raises(InputError, match="two classes"):
        evaluate(Model().fit(X, y), X, y, threshold=0.5)


def test_a_label_that_training_never_saw_counts_as_wrong(tmp_path):
    model = Model().fit([[0, 1], [9, 1]], ["a", "b"])
    X, y = [[0, 1], [9, 1], [9, 1]], ["a", "b", "c"]
    with pytest.warns(FitWarning, match="never saw 'c': 1 row counts as wrong"):
        result = evaluate(model, X, y)
        write_report(model, X, y, tmp_path / "page")
    assert result.accuracy == approx(2 / 3) and result.loss == approx(model.loss(X[:2], y[:2]))


def test_the_report_shows_the_decision_early_and_spreads_rare_events(tmp_path):
    X, y = rare()
    model, path = Model().fit(X, y), tmp_path / "page.html"
    write_report(model, X, y, path, threshold=0.03, positive="late")
    titles = [part.split("<")[0] for part in path.read_text("utf-8").split("<h2>")[1:]]
    assert titles[1:3] == ["ROC curve", "Precision and recall"] and titles[-1] == "Loss curve"
    assert "0.03" in Page(path).texts
    rows = [(p, label == "late", 1) for (_, p), label in zip(model.predict_proba(X), y)]
    assert [weight for _, _, weight in calibration_dots(rows)] == [200] * 10


def test_the_notice_is_one_short_line_with_the_label_and_the_ids(cli, write, tmp_path):
    names = [f"a_long_column_name_{j}" for j in range(15)]
    rows = [
        f"{100 + i},{'uv'[i % 2]},{'u,' * 14}{['yes', 'Yes', 'no'][i % 3]}\n" for i in range(30)
    ]
    path = write(f"id,{','.join(names)},y\n" + "".join(rows))
    [first] = cli("train", path, "--C", "1", "-o", tmp_path / "m")[1].splitlines()
    assert len(first) < 140 and "30 rows" in first and "label y" in first and "in id" in first


def test_a_terminal_sees_progress(cli, write, tmp_path, monkeypatch):
    X, y = problem(3000, 3, 3)
    path = write("".join(f"{a} {b} {c} {label}\n" for (a, b, c), label in zip(X, y)))
    assert "\r" not in cli("cv", path, "--C", 1)[1]
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert "fold 5 of 5" in cli("cv", path, "--C", 1)[1]
    shown = cli("train", path, "--C", "auto", "--folds", 2, "-o", tmp_path / "m")[1]
    assert shown.index("choosing C: trying") < shown.index("of 3,000") < shown.index("iteration")
