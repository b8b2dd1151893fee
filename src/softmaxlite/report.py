"""One self-contained HTML page about a model and its results. It has no script and no links."""

from __future__ import annotations

from collections.abc import Mapping
from heapq import nlargest
from math import isqrt
from operator import mul
from os import PathLike
from typing import Any

from . import __version__, charts
from .arrays import for_model
from .features import read_rows
from .files import write_whole
from .labels import class_numbers, read_labels
from .linalg import Matrix
from .metrics import Evaluation, evaluate_scores
from .model import Model
from .softmax import softmax
from .svg import safe

__all__ = ["write_report"]

MAX_DRAWN = 40  # classes; past that, the commonest are drawn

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
    fitted, classes, scores = model._fitted(), model._classes, model._class_scores(X)
    result = evaluate_scores(scores, y, classes)
    truth = class_numbers(read_labels(y, None), classes)
    rows = read_rows(for_model(X, fitted))[0]
    drawn = sorted(nlargest(MAX_DRAWN, range(len(classes)), key=result.support.__getitem__))
    effects = [list(map(mul, weights, fitted.spreads)) for weights in fitted.weights]
    if len(classes) == 2:  # what speaks for one class speaks against the other
        effects = [[-x for x in effects[0]], effects[0]]
    width = _image_width(model, rows)
    sections = [
        _regions(model, rows, truth),
        _loss_curve(model),
        _calibration(classes, scores, truth),
        _confusion(result, drawn),
        _class_table(result),
        _images(classes, effects, drawn, width) if width else "",
        _features(model, effects, drawn, width),
    ]
    figures = {
        "Accuracy": f"{result.accuracy:.1%}",
        "Log loss": f"{result.loss:.3f}",
        "Rows": f"{len(truth):,}",
        "Classes": len(classes),
        "Terms": f"{len(fitted.terms):,}",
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


def _section(title: str, note: str, body: str, wide: bool = False) -> str:
    kind = ' class="wide"' * wide
    return f"<section{kind}><h2>{title}</h2><p>{note}</p>{body}</section>"


def _panels(figures: list[tuple[Any, str]]) -> str:
    parts = (f"<figure><figcaption>{safe(x, 20)}</figcaption>{svg}</figure>" for x, svg in figures)
    return f'<div class="panels">{"".join(parts)}</div>'


def _loss_curve(model: Model) -> str:
    points = [(step.iteration, step.objective) for step in model.history_]
    if not points:
        return _section("Loss curve", "This model has no iterations on record.", "")
    note = f"The training loss plus the penalty. Stop reason: {model.stop_reason_}."
    return _section("Loss curve", note, charts.curves({"": points}, "iteration", "objective"))  # type: ignore[dict-item]


def _calibration(classes: list[Any], scores: Matrix, truth: list[int]) -> str:
    binary = len(classes) == 2
    about = [1 if binary else z.index(max(z)) for z in scores]
    chances = [softmax(z)[k] for z, k in zip(scores, about)]
    title = f"predicted chance of {classes[1]}" if binary else "predicted chance of the answer"
    chart = charts.calibration(chances, [a == b for a, b in zip(about, truth)], title)
    return _section(
        "Calibration", "Honest chances lie on the line. Larger dots hold more rows.", chart
    )


def _confusion(result: Evaluation, drawn: list[int]) -> str:
    counts = [[result.confusion[i][j] for j in drawn] for i in drawn]
    names, totals = ([values[k] for k in drawn] for values in (result.classes, result.support))
    note = "Right answers are blue. Shading is the share of the row."
    if len(drawn) < len(result.classes):
        note += f" The pictures show the {len(drawn)} commonest classes."
    return _section(
        "Confusion matrix", note, charts.confusion(names, counts, totals), len(drawn) > 10
    )


def _class_table(result: Evaluation) -> str:
    rows = ["<tr><th>Class</th><th>Precision</th><th>Recall</th><th>F1</th><th>Rows</th></tr>"]
    for label, *scores, count in zip(*result[2:7]):
        cells = "".join(f'<td class="bar" style="--x:{x:.0%}">{x:.3f}</td>' for x in scores)
        rows.append(f"<tr><td>{safe(label)}</td>{cells}<td>{count:,}</td></tr>")
    note = "Precision: answers that were right. Recall: rows found."
    return _section("Scores for each class", note, f"<table>{''.join(rows)}</table>")


def _features(model: Model, effects: Matrix, drawn: list[int], width: int) -> str:
    names, binary = list(map(str, model.terms_)), len(effects) == 2
    if width:
        names = [f"row {j // width + 1}, column {j % width + 1}" for j in range(len(names))]
    panels = []
    for k in drawn:
        wanted = [(name, x) for name, x in zip(names, effects[k]) if (x > 0 if binary else x)]
        count = 15 if binary else 5 if width or len(drawn) > 9 else 8
        panels.append((model._classes[k], nlargest(count, wanted, key=lambda item: abs(item[1]))))
    largest = max((abs(x) for _, values in panels for _, x in values), default=1)
    note = "The change in a class's score when a feature rises by its typical variation."
    figures = [(label, charts.bars(values, largest)) for label, values in panels if values]
    return _section("Strongest features", note, _panels(figures), True)


def _image_width(model: Model, rows: list[Any]) -> int:
    """From an IDX header; else a guess, for a square number of numbered columns of pixels."""
    count, shape = model.n_features_in_, model._layout.shape if model._layout else ()
    if len(shape) > 1:
        return shape[1] if shape[0] * shape[1] == count else 0
    side, numbered = isqrt(count), all(str(name)[-1:].isdigit() for name in model.terms_)
    if side < 8 or side * side != count or not numbered or isinstance(rows[0], Mapping):
        return 0
    return side if all(x is not None and 0 <= x <= 255 for row in rows[:100] for x in row) else 0


def _images(classes: list[Any], effects: Matrix, drawn: list[int], width: int) -> str:
    sizes = sorted(abs(x) for k in drawn for x in effects[k] if x) or [1]
    largest = sizes[len(sizes) * 98 // 100]  # a few extreme pixels should not wash out the rest
    figures = [(classes[k], charts.image(effects[k], width, largest)) for k in drawn]
    note = "Weight times typical variation: ink on blue speaks for the class, on orange against."
    return _section("Weight images", note, _panels(figures), True)


def _regions(model: Model, rows: list[Any], truth: list[int]) -> str:
    fitted = model._fitted()
    if [level for _, level in fitted.terms] != [None, None]:
        return ""
    planes = [[*w, float(b)] for w, b in zip(fitted.weights, model.intercept_)]
    planes = [[0.0] * 3] * (len(model._classes) == 2) + planes
    points: list[Any] = []
    for row in rows:
        cells = [row.get(x, 0) for x in model.terms_] if isinstance(row, Mapping) else row
        points.append(
            [c if x is None or x != x else float(x) for x, c in zip(cells, fitted.centres)]
        )
    chart = charts.regions(planes, model._classes, points, truth, model.terms_)
    return _section("Decision regions", "The answer at every point, under the rows.", chart, True)
