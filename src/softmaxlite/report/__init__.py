"""One self-contained HTML page about a model and its results. It has no script and no links."""

from __future__ import annotations

from functools import partial
from heapq import nlargest
from itertools import islice
from math import inf, isqrt
from os import PathLike
from typing import Any, Hashable

from ..data.labels import Label
from ..data.rows import Rows
from ..data.terms import term_title
from ..files import write_whole
from ..fitted import Fitted, Rule, transform
from ..linalg import Matrix, times
from ..metrics.evaluation import Evaluation, judge
from ..metrics.permutation import rises_in_loss
from ..metrics.wording import against_base_rates, amount
from ..model import Model, fitted_of, rule_of, with_labels
from . import charts, regions, results, shapes
from .page import MANY_CLASSES, page, panels, section
from .svg import COLOURS, XY, safe, span

__all__ = ["write_report"]

MAX_DRAWN = 40  # classes; past that, the commonest are drawn
MOST_BARS = 15
BARS_AMONG_FEW, BARS_AMONG_MANY = 8, 5  # for each class, among so many classes
LEAST_IMAGE_SIDE = 8  # pixels; a smaller square of columns is likelier to be a table
ROWS_TO_TELL_IMAGES = 100  # whose cells must all look like pixels
FULL_COLOUR_PERCENTILE = 98  # so that a few extreme pixels do not wash out the rest


def write_report(
    model: Model,
    X: Any,
    y: Any,
    path: str | PathLike[str],
    *,
    sample_weight: Any = None,
    threshold: float | None = None,
    positive: Label | None = None,
) -> None:
    """Describe a fitted model, and how it does on rows X with labels y."""
    X, y = with_labels(model, X, y)
    write_whole(path, report_page(model, X, y, sample_weight, rule_of(model, threshold, positive)))


def report_page(
    model: Model, X: Any, y: Any, sample_weight: Any, rule: Rule, about_rows: str = ""
) -> bytes:
    fitted = fitted_of(model)
    predictor, classes = fitted.predictor, fitted.classes
    judged = judge(model, X, y, sample_weight)
    result = judged.evaluation(rule)
    rows = transform(fitted, X)
    shown = sorted(nlargest(MAX_DRAWN, range(len(result.classes)), key=result.support.__getitem__))
    drawn = [k for k in shown if k < len(classes)]
    effects = [times(weights, predictor.spreads) for weights in predictor.weights]
    if len(classes) == 2:  # what speaks for one class speaks against the other
        effects = [[-x for x in effects[0]], effects[0]]
    width = _image_width(fitted, rows)
    rises = rises_in_loss(fitted, X, judged)
    weights = "" if width else _largest_weights(fitted, effects, drawn, dict(rises))
    if len(rises) > 1:
        strongest = _importance(fitted, rises, width)
    else:  # one column, such as a text, has no others to be ranked against, so its terms lead
        strongest, weights = weights, ""
    sections = [
        strongest,
        *results.trade_offs(judged, result, rule.positive),
        *results.coverage(result),
        results.commonest(result),
        results.calibration(judged, rule.positive),
        results.confusion(result, shown),
        results.class_table(result),
        _regions(fitted, rule, rows, judged.truth),
        _images(classes, effects, drawn, width) if width else "",
        _curves(fitted, result),
        weights,
        _loss_curve(fitted),
    ]
    of_label = f" of {result.label}" if result.label else ""
    about = (
        f"Logistic regression{of_label}, with {len(classes)}"
        f" classes and {len(predictor.terms):,} terms. {about_rows}{model}"
    )
    warning = against_base_rates(
        result.accuracy, result.loss, result.auc, result.baseline_accuracy, result.baseline_loss
    )
    return page(about, _figures(result), warning, sections).encode()


def _figures(result: Evaluation) -> dict[str, str]:
    figures = {} if result.auc is None else {"AUC": f"{result.auc:.3f}"}
    figures["Accuracy"] = f"{result.accuracy:.1%}"
    figures["Baseline accuracy"] = f"{result.baseline_accuracy:.1%}"
    figures["Log loss"] = f"{result.loss:.3f}"
    figures["Baseline log loss"] = f"{result.baseline_loss:.3f}"
    if result.threshold is not None:
        figures["Threshold"] = f"{result.threshold:g}"
    figures["Rows"] = amount(sum(result.support))
    return figures


def _loss_curve(fitted: Fitted) -> str:
    points: list[XY] = [(step.iteration, step.objective) for step in fitted.history]
    if not points:
        return section("Loss curve", "This model has no iterations on record.", "")
    note = (
        f"The objective is the training loss plus the penalty. Stop reason: {fitted.stop_reason}."
    )
    return section("Loss curve", note, charts.curves({"": points}, "iteration", "objective"))


def _curves(fitted: Fitted, result: Evaluation) -> str:
    classes = fitted.classes
    drawn = sorted(nlargest(len(COLOURS), range(len(classes)), key=result.support.__getitem__))
    curves = shapes.curve_points(fitted, drawn if len(classes) > 2 else [0])
    if not curves:
        return ""
    scores = span([y for lines in curves.values() for line in lines for _, y in line], margin=0.08)
    pictures = "".join(charts.column_curves(x, scores, str(name)) for name, x in curves.items())
    if len(classes) > 2:
        whose, key = "each class's score", charts.key([classes[k] for k in drawn])
    else:
        whose, key = f"the log-odds of {safe(classes[-1])}", ""
    note = f"A curve shows how a column changes {whose}, relative to the column's median."
    note += " The strongest come first."
    if len(drawn) < len(classes):
        note += f" The {len(drawn)} commonest classes are shown."
    if fitted.schema.encoder and fitted.schema.encoder.interactions:
        note += " The curves leave out the interactions."
    return section("Curves", note, f'{key}<div class="panels">{pictures}</div>', wide=True)


def _importance(
    fitted: Fitted, rises: list[tuple[Hashable, float]], image_width: int | None
) -> str:
    names: dict[Hashable, str] = {}
    if image_width:
        for j, (name, _) in enumerate(fitted.predictor.terms):
            names[name] = f"row {j // image_width + 1}, column {j % image_width + 1}"
    bars = [(names.get(name, str(name)), rise) for name, rise in rises[:MOST_BARS]]
    if not any(rise for _, rise in bars):
        return ""
    note = "A bar is the rise in the log loss on these rows when that column alone is shuffled."
    note += " Columns that say the same thing share their importance."
    chart = charts.bars(bars, max(abs(rise) for _, rise in bars), decimals=3)
    return section("Strongest features", note, chart)


def _largest_weights(
    fitted: Fitted, effects: Matrix, drawn: list[int], rises: dict[Hashable, float]
) -> str:
    """Each class's largest weights, in the order of their columns' importance."""
    names, encoder, binary = _term_titles(fitted), fitted.schema.encoder, len(effects) == 2
    n_bars = BARS_AMONG_MANY if len(drawn) >= MANY_CLASSES else BARS_AMONG_FEW
    if binary:
        n_bars = MOST_BARS

    def rise_of(j: int) -> float:
        name, _ = fitted.predictor.terms[j]
        columns = encoder.columns_of(name) if encoder else [name]
        return max((rises[column] for column in columns), default=inf)  # words come first

    strongest = []
    for k in drawn:
        # With two classes, what speaks against one is in the other's panel.
        sizes = {j: abs(x) for j, x in enumerate(effects[k]) if x > 0 or (x and not binary)}
        places = sorted(nlargest(n_bars, sizes, key=sizes.__getitem__), key=rise_of, reverse=True)
        strongest.append((fitted.classes[k], [(names[j], effects[k][j]) for j in places]))
    largest = max((abs(x) for _, values in strongest for _, x in values), default=1)
    note = "A bar is the change in a class's score when a term rises by its typical spread."
    figures = [(label, charts.bars(values, largest)) for label, values in strongest if values]
    title = "What speaks for each class" if len(rises) > 1 else "Strongest features"
    return section(title, note, panels(figures), wide=True)


def _term_titles(fitted: Fitted) -> list[str]:
    return [str(term_title(term)) for term in fitted.predictor.terms]


def _image_width(fitted: Fitted, rows: Rows) -> int | None:
    """From an IDX header; else a guess, for a square number of numbered columns of pixels."""
    names = _term_titles(fitted)
    shape = fitted.schema.layout.shape if fitted.schema.layout else ()
    if len(shape) > 1:
        return shape[1] if shape[0] * shape[1] == len(names) else None
    side = isqrt(len(names))
    is_square = side >= LEAST_IMAGE_SIDE and side * side == len(names)
    if not (is_square and fitted.schema.names and all(name[-1:].isdigit() for name in names)):
        return None
    some = islice(rows, ROWS_TO_TELL_IMAGES)
    cells = (x for row in some for x in (row.values() if rows.is_sparse else row))
    return side if all(x is not None and 0 <= x <= 255 for x in cells) else None


def _images(classes: list[Label], effects: Matrix, drawn: list[int], width: int) -> str:
    sizes = sorted(abs(x) for k in drawn for x in effects[k] if x) or [1]
    largest = sizes[len(sizes) * FULL_COLOUR_PERCENTILE // 100]
    figures = [(classes[k], charts.image(effects[k], width, largest)) for k in drawn]
    note = (
        "Each pixel shows its weight times its typical spread."
        " Ink on a blue pixel raises the class's score, and ink on an orange one lowers it."
    )
    return section("Weight images", note, panels(figures), wide=True)


def _regions(fitted: Fitted, rule: Rule, rows: Rows, truth: list[int]) -> str:
    """For a model of two numbers."""
    names = shapes.two_numbers(fitted)
    if not names:
        return ""
    points = shapes.row_points(fitted, rows, names)
    axes = regions.axes_for(points)
    if len(fitted.predictor.terms) == len(names) and rule.threshold is None:
        found = regions.straight_regions(axes, shapes.planes(fitted))
    else:
        found = regions.curved_regions(axes, partial(shapes.winners, fitted, rule, names))
    titles = list(map(str, names))
    chart = regions.draw(
        axes,
        found,
        fitted.classes,
        [x for x in zip(points, truth) if x[1] < len(fitted.classes)],
        titles,
    )
    note = "The background shows the predicted class at every point, and the dots are rows."
    return section("Decision regions", note, chart, wide=True)
