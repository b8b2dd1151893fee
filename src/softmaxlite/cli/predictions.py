"""What `predict` prints: an answer a line, or CSV."""

from __future__ import annotations

import csv
import sys
from typing import Any, Hashable, Iterable, Iterator, Sequence

from ..data.inputs import raw_rows
from ..explain import Explainer
from ..fitted import transform
from ..formats.batches import Batch
from ..metrics.decision import Rule
from ..model import Model, class_scores_of, classifier_of
from ..softmax import softmax
from .flags import Flags
from .output import as_text, print_labels

N_REASONS = 3


def print_predictions(model: Model, batches: Iterable[Batch], rule: Rule, flags: Flags) -> None:
    classifier = classifier_of(model)
    explainer = Explainer(classifier) if "explain" in flags else None
    has_answers = "proba" not in flags or any(x in flags for x in ("keep", "explain", "threshold"))
    titles = ["answer"] if has_answers else []
    titles += map(str, classifier.classes) if "proba" in flags else ()
    titles += [f"reason {i + 1}" for i in range(N_REASONS)] if explainer else ()
    writer = csv.writer(sys.stdout, lineterminator="\n")

    for count, batch in enumerate(batches):
        kept = batch.raw.kept if batch.raw else {}
        all_scores = class_scores_of(model, batch.rows)
        answers = list(map(rule.answer, all_scores))
        if titles == ["answer"] and not kept:
            print_labels(classifier.classes[k] for k in answers)
            continue
        if not count:
            writer.writerow(map(as_text, [*kept, *titles]))
        reasons = list(_reasons(explainer, batch, all_scores, answers)) if explainer else []
        for i, (scores, k) in enumerate(zip(all_scores, answers)):
            cells: list[object] = [as_text(column[i]) for column in kept.values()]
            if has_answers:
                cells.append(as_text(str(classifier.classes[k])))
            if "proba" in flags:
                cells += softmax(scores)
            if explainer:
                cells += map(as_text, reasons[i] + [""] * (N_REASONS - len(reasons[i])))
            writer.writerow(cells)


def _reasons(
    explainer: Explainer, batch: Batch, all_scores: Iterable[Sequence[float]], answers: list[int]
) -> Iterator[list[str]]:
    """The main reasons for each row's answer."""
    classifier, encoder = explainer.classifier, explainer.encoder
    columns = set(explainer.columns)  # a word may be spelt as a column is, but it has no cell
    centred = classifier.predictor.centred(transform(classifier, batch.rows))
    for row, terms, scores, k in zip(raw_rows(batch.rows), centred, all_scores, answers):
        record = encoder.as_record(row) if encoder else {}
        main = explainer.explain(terms, scores, k).reasons[:N_REASONS]
        yield [
            _reason(name, record.get(name) if name in columns else None, x) for name, x in main if x
        ]


def _reason(name: Hashable, cell: Any, contribution: float) -> str:
    """A column with its cell, or a word; and what it adds to the answer's log-odds."""
    if cell is not None and cell != cell:
        cell = "missing"
    elif cell is not None and not isinstance(cell, str):
        cell = f"{cell:.10g}"
    title = name if cell is None else f"{name}={cell}"
    return f"{title} ({contribution:+.2f})"
