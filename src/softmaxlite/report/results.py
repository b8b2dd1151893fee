"""The sections on how well a model does."""

from __future__ import annotations

from ..fitted import likeliest
from ..metrics.evaluation import Evaluation, Judged, commonest_confusions
from ..metrics.wording import amount
from . import charts
from .page import MANY_CLASSES, bar, cell, section, table
from .svg import safe


def trade_offs(judged: Judged, result: Evaluation, positive: int) -> list[str]:
    """For two classes: what each threshold would find, and at what cost."""
    if not result.thresholds:
        return []
    curve, name = judged.roc_curve(positive), safe(result.positive, 40)
    _, n_positive, n_other = curve[-1]
    recall, precision = result.recall[positive], result.precision[positive]
    n_false = sum(row[positive] for k, row in enumerate(result.confusion) if k != positive)
    roc = [
        (0.0, 0.0),
        *((x.false_positives / n_other, x.true_positives / n_positive) for x in curve),
    ]
    found = [(x.true_positives / n_positive, x.true_positives / x.flagged) for x in curve]
    base_rate = n_positive / (n_positive + n_other)
    key = "The dashed line is random guessing, and the dot is the threshold in use."
    rows = [
        [cell(f"{x.threshold:g}"), bar(x.precision), bar(x.recall), cell(f"{x.flagged:.1%}")]
        for x in result.thresholds
    ]
    return [
        section(
            "ROC curve",
            f"The positive class is {name}, and the AUC is {result.auc:.3f}. {key}",
            charts.trade_off(
                roc,
                [(0, 0), (1, 1)],
                (n_false / n_other, recall),
                "false positive rate",
                "true positive rate",
            ),
        ),
        section(
            "Precision and recall",
            f"Average precision is {result.average_precision:.3f}. {key}",
            charts.trade_off(
                found, [(0, base_rate), (1, base_rate)], (recall, precision), "recall", "precision"
            ),
        ),
        section(
            "Thresholds",
            f"A row is flagged when its probability of {name} reaches the threshold.",
            table(["Threshold", "Precision", "Recall", "Flagged"], rows),
        ),
    ]


def coverage(result: Evaluation) -> list[str]:
    """For more classes: what is gained by giving no answer when the model is unsure."""
    answered = [(x, part, right) for x, part, right in result.coverages if right is not None]
    if not answered:
        return []
    points = [(part, right) for _, part, right in reversed(answered)]
    rows = [[cell(f"{x:g}"), bar(part), bar(right)] for x, part, right in answered]
    return [
        section(
            "Coverage and accuracy",
            "Coverage is the fraction of the rows that are answered. Accuracy counts only those.",
            charts.curves({"": points}, "coverage", "accuracy"),
        ),
        section(
            "Answering only when sure",
            "A row is answered if its answer has at least the minimum probability.",
            table(["Minimum probability", "Coverage", "Accuracy"], rows),
        ),
    ]


def calibration(judged: Judged, positive: int) -> str:
    is_binary = judged.n_known == 2
    about = [positive if is_binary else likeliest(p) for p in judged.probabilities]
    rows = zip(judged.probabilities, about, judged.truth, judged.weights)
    title = f"predicted probability of {judged.classes[positive] if is_binary else 'the answer'}"
    chart = charts.calibration([(p[k], k == label, x) for p, k, label, x in rows], title)
    note = "Well-calibrated probabilities lie on the line. Each dot is a tenth of the rows."
    return section("Calibration", note, chart)


def commonest(result: Evaluation) -> str:
    rows = [
        map(cell, (true, answer, amount(n))) for true, answer, n in commonest_confusions(result)
    ]
    if len(result.classes) <= MANY_CLASSES or not rows:
        return ""
    note = "These errors were made most often."
    body = f'<div class="pairs">{table(["Class", "Answered as", "Rows"], rows)}</div>'
    return section("Commonest confusions", note, body, wide=True)


def confusion(result: Evaluation, drawn: list[int]) -> str:
    counts = [[result.confusion[i][j] for j in drawn] for i in drawn]
    names = [result.classes[k] for k in drawn]
    totals = [result.support[k] for k in drawn]
    note = "Right answers are blue. A darker cell holds more of its true class."
    if len(drawn) < len(result.classes):
        note += f" The pictures show the {len(drawn)} commonest classes."
    chart = charts.confusion(names, counts, totals)
    return section("Confusion matrix", note, chart, wide=len(drawn) > MANY_CLASSES)


def class_table(result: Evaluation) -> str:
    scores = zip(result.classes, result.precision, result.recall, result.f1, result.support)
    rows = [[cell(label), *map(bar, rates), cell(amount(n))] for label, *rates, n in scores]
    note = (
        "Precision is the fraction of a class's predictions that were right."
        " Recall is the fraction of its rows that were found."
    )
    body = table(["Class", "Precision", "Recall", "F1", "Rows"], rows)
    return section("Scores for each class", note, body)
