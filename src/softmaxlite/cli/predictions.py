"""What `predict` prints: an answer a line, or CSV."""

from __future__ import annotations

import csv
import sys
from typing import Any, Hashable, Iterable, Mapping, Sequence

from ..explanation import Explainer
from ..formats.dataset import Batch
from ..metrics.decision import Rule
from ..model import Model, class_scores_of, fitted_of
from ..softmax import softmax
from .flags import Flags
from .output import as_text, print_labels

N_REASONS = 3


def print_predictions(model: Model, batches: Iterable[Batch], rule: Rule, flags: Flags) -> None:
    fitted = fitted_of(model)
    explainer = Explainer(fitted) if "explain" in flags else None
    has_answers = "proba" not in flags or any(x in flags for x in ("keep", "explain", "threshold"))
    titles = ["answer"] if has_answers else []
    titles += map(str, fitted.classes) if "proba" in flags else ()
    titles += [f"reason {i + 1}" for i in range(N_REASONS)] if explainer else ()
    writer = csv.writer(sys.stdout, lineterminator="\n")

    for count, (rows, kept) in enumerate(batches):
        all_scores = class_scores_of(model, rows)
        answers = list(map(rule.answer, all_scores))
        if titles == ["answer"] and not kept:
            print_labels(fitted.classes[k] for k in answers)
            continue
        if not count:
            writer.writerow(map(as_text, [*kept, *titles]))
        for i, (row, scores, k) in enumerate(zip(rows, all_scores, answers)):
            cells: list[object] = [as_text(column[i]) for column in kept.values()]
            if has_answers:
                cells.append(as_text(str(fitted.classes[k])))
            if "proba" in flags:
                cells += softmax(scores)
            if explainer:
                reasons = explainer.explain(fitted.rows([row]), scores, k).reasons[:N_REASONS]
                texts = [_reason(name, x, row, explainer) for name, x in reasons if x]
                cells += map(as_text, texts + [""] * (N_REASONS - len(texts)))
            writer.writerow(cells)


def _reason(name: Hashable, contribution: float, row: Any, explainer: Explainer) -> str:
    """A column with its cell, or a word; and what it adds to the answer's log-odds."""
    cell = _cells(row, explainer).get(name) if name in explainer.column_of else None
    if cell is not None and cell != cell:
        cell = "missing"
    title = name if cell is None else f"{name}={cell if isinstance(cell, str) else f'{cell:.10g}'}"
    return f"{title} ({contribution:+.2f})"


def _cells(
    row: Mapping[Hashable, Any] | Sequence[float], explainer: Explainer
) -> Mapping[Hashable, Any]:
    encoder = explainer.fitted.encoder
    return row if isinstance(row, Mapping) else dict(zip((encoder and encoder.order) or (), row))
