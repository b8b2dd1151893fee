"""One self-contained HTML page about a model and its results. It has no script and no links."""

from __future__ import annotations

from functools import partial
from heapq import nlargest
from math import isqrt
from os import PathLike
from typing import Any, Sequence

from .. import __version__
from ..features.labels import Label, class_numbers, read_labels
from ..features.rows import Rows, term_title
from ..files import write_whole
from ..fitted import Fitted, likeliest
from ..linalg import Matrix, times
from ..metrics import Evaluation, evaluate_scores
from ..model import Model, class_scores_of, fitted_of
from ..softmax import softmax
from . import charts, regions, shapes
from .svg import COLOURS, XY, safe, span

__all__ = ["write_report"]

MAX_DRAWN = 40  # classes; past that, the commonest are drawn
MANY_CLASSES = 10  # about where the pictures for each class need the page's whole width
LEAST_IMAGE_SIDE = 8  # pixels; a smaller square of columns is likelier to be a table
ROWS_TO_TELL_IMAGES = 100  # whose cells must all look like pixels
FULL_COLOUR_PERCENTILE = 98  # so that a few extreme pixels do not wash out the rest

STYLE = """
body{font:15px/1.5 system-ui,sans-serif;color:#1c2430;background:#f2f4f7;margin:0}
main{max-width:1040px;margin:auto;padding:32px 16px;display:flex;flex-wrap:wrap;gap:16px}
header,footer,.wide{flex-basis:100%}h1{margin:0;font-size:28px}h2{margin:0;font-size:17px}
section{flex:1 1 440px;min-width:0;box-sizing:border-box;background:#fff;border:1px solid #e3e7ed;
border-radius:10px;padding:18px 22px;overflow-x:auto}
p,footer{color:#5b6575;margin:2px 0 14px}svg{max-width:100%;height:auto;display:block}
section>svg{margin:auto}dl{display:flex;flex-wrap:wrap;gap:8px 44px;margin:0}dt{color:#5b6575}
dd{margin:0;font-size:26px;font-weight:600}.panels{display:flex;flex-wrap:wrap;gap:18px 24px}
figure{margin:0}figcaption{font-weight:600;border-bottom:1px solid #e3e7ed;margin-bottom:6px}
table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums;font-size:14px}
th,td{padding:3px 8px;text-align:right;border-bottom:1px solid #e3e7ed}
tr>:first-child{text-align:left;overflow-wrap:anywhere}th{color:#5b6575;font-weight:500}
td.bar{width:21%;background:linear-gradient(#cce3f0,#cce3f0) left/var(--x) 70% no-repeat;
background-origin:content-box}
"""


def write_report(model: Model, X: Any, y: Any, path: str | PathLike[str]) -> None:
    """Describe a fitted model, and how it does on rows X with labels y."""
    fitted = fitted_of(model)
    predictor, classes = fitted.predictor, fitted.classes
    scores = class_scores_of(model, X)
    result = evaluate_scores(scores, y, classes)
    truth = class_numbers(read_labels(y), classes)
    rows = fitted.rows(X)
    drawn = sorted(nlargest(MAX_DRAWN, range(len(classes)), key=result.support.__getitem__))
    effects = [times(weights, predictor.spreads) for weights in predictor.weights]
    if len(classes) == 2:  # what speaks for one class speaks against the other
        effects = [[-x for x in effects[0]], effects[0]]
    width = _image_width(fitted, rows)
    sections = [
        _regions(fitted, rows, truth),
        _loss_curve(fitted),
        _calibration(classes, scores, truth),
        _confusion(result, drawn),
        _class_table(result),
        _images(classes, effects, drawn, width) if width else "",
        _curves(fitted, result),
        _features(fitted, effects, drawn, width),
    ]
    figures = {
        "Accuracy": f"{result.accuracy:.1%}",
        "Log loss": f"{result.loss:.3f}",
        "Rows": f"{len(truth):,}",
        "Classes": len(classes),
        "Terms": f"{len(predictor.terms):,}",
    }
    page = (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f"<title>Model report</title><style>{STYLE}</style><main>"
        f"<header><h1>Model report</h1><p>Logistic regression: {safe(model)}</p><dl>"
        + "".join(f"<div><dt>{name}</dt><dd>{x}</dd></div>" for name, x in figures.items())
        + "</dl></header>\n"
        + "\n".join(filter(None, sections))
        + f"\n<footer>Drawn by softmaxlite {__version__}</footer></main></html>\n"
    )
    write_whole(path, page.encode())


def _section(title: str, note: str, body: str, *, wide: bool = False) -> str:
    kind = ' class="wide"' if wide else ""
    return f"<section{kind}><h2>{title}</h2><p>{note}</p>{body}</section>"


def _panels(figures: list[tuple[Label, str]]) -> str:
    parts = (f"<figure><figcaption>{safe(x, 20)}</figcaption>{svg}</figure>" for x, svg in figures)
    return f'<div class="panels">{"".join(parts)}</div>'


def _loss_curve(fitted: Fitted) -> str:
    points: list[XY] = [(step.iteration, step.objective) for step in fitted.history]
    if not points:
        return _section("Loss curve", "This model has no iterations on record.", "")
    note = f"The training loss plus the penalty. Stop reason: {fitted.stop_reason}."
    return _section("Loss curve", note, charts.curves({"": points}, "iteration", "objective"))


def _calibration(classes: list[Label], scores: Sequence[Sequence[float]], truth: list[int]) -> str:
    binary = len(classes) == 2
    about = [1 if binary else likeliest(z) for z in scores]
    chances = [softmax(z)[k] for z, k in zip(scores, about)]
    title = f"predicted chance of {classes[1]}" if binary else "predicted chance of the answer"
    chart = charts.calibration(chances, [a == b for a, b in zip(about, truth)], title)
    return _section(
        "Calibration", "Honest chances lie on the line. Larger dots hold more rows.", chart
    )


def _confusion(result: Evaluation, drawn: list[int]) -> str:
    counts = [[result.confusion[i][j] for j in drawn] for i in drawn]
    names = [result.classes[k] for k in drawn]
    totals = [result.support[k] for k in drawn]
    note = "Right answers are blue. Shading is the share of the row."
    if len(drawn) < len(result.classes):
        note += f" The pictures show the {len(drawn)} commonest classes."
    chart = charts.confusion(names, counts, totals)
    return _section("Confusion matrix", note, chart, wide=len(drawn) > MANY_CLASSES)


def _class_table(result: Evaluation) -> str:
    rows = ["<tr><th>Class</th><th>Precision</th><th>Recall</th><th>F1</th><th>Rows</th></tr>"]
    all_scores = zip(result.precision, result.recall, result.f1)
    for label, scores, count in zip(result.classes, all_scores, result.support):
        cells = "".join(f'<td class="bar" style="--x:{x:.0%}">{x:.3f}</td>' for x in scores)
        rows.append(f"<tr><td>{safe(label)}</td>{cells}<td>{count:,}</td></tr>")
    note = "Precision: answers that were right. Recall: rows found."
    return _section("Scores for each class", note, f"<table>{''.join(rows)}</table>")


def _curves(fitted: Fitted, result: Evaluation) -> str:
    classes = fitted.classes
    drawn = sorted(nlargest(len(COLOURS), range(len(classes)), key=result.support.__getitem__))
    curves = shapes.curve_points(fitted, drawn if len(classes) > 2 else [0])
    if not curves:
        return ""
    scores = span([y for lines in curves.values() for line in lines for _, y in line], margin=0.08)
    panels = "".join(charts.column_curves(x, scores, str(name)) for name, x in curves.items())
    if len(classes) > 2:
        whose, key = "each class's score", charts.key([classes[k] for k in drawn])
    else:
        whose, key = f"the log-odds of {safe(classes[-1])}", ""
    note = f"What each column adds to {whose}, against its median. The strongest come first."
    if len(drawn) < len(classes):
        note += f" The {len(drawn)} commonest classes are shown."
    if fitted.encoder and fitted.encoder.pairs:
        note += " Interactions come on top."
    return _section("Curves", note, f'{key}<div class="panels">{panels}</div>', wide=True)


def _features(fitted: Fitted, effects: Matrix, drawn: list[int], image_width: int | None) -> str:
    names = _term_titles(fitted)
    if image_width:
        pixels = (divmod(j, image_width) for j in range(len(names)))
        names = [f"row {row + 1}, column {column + 1}" for row, column in pixels]
    binary = len(effects) == 2
    if binary:
        n_bars = 15
    elif image_width or len(drawn) >= MANY_CLASSES:
        n_bars = 5
    else:
        n_bars = 8
    panels = []
    for k in drawn:
        # With two classes, what speaks against one is in the other's panel.
        wanted = [(name, x) for name, x in zip(names, effects[k]) if x > 0 or (x and not binary)]
        panels.append((fitted.classes[k], nlargest(n_bars, wanted, key=lambda bar: abs(bar[1]))))
    largest = max((abs(x) for _, values in panels for _, x in values), default=1)
    note = "The change in a class's score when a feature rises by its typical variation."
    figures = [(label, charts.bars(values, largest)) for label, values in panels if values]
    return _section("Strongest features", note, _panels(figures), wide=True)


def _term_titles(fitted: Fitted) -> list[str]:
    return [str(term_title(term)) for term in fitted.predictor.terms]


def _image_width(fitted: Fitted, rows: Rows) -> int | None:
    """From an IDX header; else a guess, for a square number of numbered columns of pixels."""
    names = _term_titles(fitted)
    shape = fitted.layout.shape if fitted.layout else ()
    if len(shape) > 1:
        return shape[1] if shape[0] * shape[1] == len(names) else None
    side = isqrt(len(names))
    is_square = side >= LEAST_IMAGE_SIDE and side * side == len(names)
    if not (
        is_square and fitted.predictor.positional and all(name[-1:].isdigit() for name in names)
    ):
        return None
    some = rows.items[:ROWS_TO_TELL_IMAGES]
    cells = (x for row in some for x in (row.values() if rows.are_mappings else row))
    return side if all(x is not None and 0 <= x <= 255 for x in cells) else None


def _images(classes: list[Label], effects: Matrix, drawn: list[int], width: int) -> str:
    sizes = sorted(abs(x) for k in drawn for x in effects[k] if x) or [1]
    largest = sizes[len(sizes) * FULL_COLOUR_PERCENTILE // 100]
    figures = [(classes[k], charts.image(effects[k], width, largest)) for k in drawn]
    note = "Weight times typical variation: ink on blue speaks for the class, on orange against."
    return _section("Weight images", note, _panels(figures), wide=True)


def _regions(fitted: Fitted, rows: Rows, truth: list[int]) -> str:
    """For a model of two numbers."""
    names = shapes.two_numbers(fitted)
    if not names:
        return ""
    points = shapes.row_points(fitted, rows, names)
    axes = regions.axes_for(points)
    if len(fitted.predictor.terms) == len(names):
        found = regions.straight_regions(axes, shapes.planes(fitted))
    else:
        found = regions.curved_regions(axes, partial(shapes.winners, fitted, names))
    titles = list(map(str, names))
    chart = regions.draw(axes, found, fitted.classes, list(zip(points, truth)), titles)
    note = "The answer at every point, under the rows."
    return _section("Decision regions", note, chart, wide=True)
