"""What `predict` prints: an answer a line, or CSV."""

from __future__ import annotations

import csv
import sys
from heapq import nlargest
from typing import Any, Hashable, Iterable, Iterator, Sequence

from ..explain import Explainer
from ..fitted import Rule, transform
from ..formats.batches import Batch
from ..model import Model, class_scores_of, classifier_of
from ..softmax import softmax
from .flags import Flags
from .output import as_text, print_labels, stdout_spelling

N_REASONS = 3
UNSURE = "?"


def print_predictions(model: Model, batches: Iterable[Batch], rule: Rule, flags: Flags) -> None:
    classifier = classifier_of(model)
    classes, minimum = list(map(str, classifier.classes)), flags.get("min_probability", 0.0)
    explainer = Explainer(classifier) if "explain" in flags else None
    n_top = min(flags.get("top", 0), len(classes))
    asks_for_answers = flags.keys() & {"keep", "explain", "threshold", "top", "min_probability"}
    has_answers = "proba" not in flags or asks_for_answers or rule.threshold is not None
    titles = ["answer"] if has_answers else []
    titles += ["probability"] if n_top else []
    titles += [f"{x} {rank}" for rank in range(2, n_top + 1) for x in ("answer", "probability")]
    titles += classes if "proba" in flags else ()
    titles += [f"reason {i + 1}" for i in range(N_REASONS)] if explainer else ()
    writer = csv.writer(sys.stdout, lineterminator="\n")
    spell = stdout_spelling()

    for count, batch in enumerate(batches):
        kept = batch.kept
        all_scores = class_scores_of(model, batch.rows)
        answers = list(map(rule.answer, all_scores))
        labels = [
            UNSURE if minimum and softmax(scores)[k] < minimum else classes[k]
            for scores, k in zip(all_scores, answers)
        ]
        if titles == ["answer"] and not kept:
            print_labels(labels)
            continue
        if not count:
            writer.writerow(spell(as_text(title)) for title in [*kept, *titles])
        reasons = list(_reasons(explainer, batch, all_scores, answers)) if explainer else []
        for i, (scores, k) in enumerate(zip(all_scores, answers)):
            cells: list[object] = [as_text(column[i]) for column in kept.values()]
            if has_answers:
                cells.append(as_text(labels[i]))
            if n_top:
                cells += _top_cells(classes, scores, k, n_top)
            if "proba" in flags:
                cells += softmax(scores)
            if explainer:
                cells += map(as_text, reasons[i] + [""] * (N_REASONS - len(reasons[i])))
            writer.writerow(map(spell, cells))


def _top_cells(classes: list[str], scores: Sequence[float], answer: int, n: int) -> list[object]:
    """The answer's probability, and then the next likeliest classes with theirs."""
    probabilities = softmax(scores)
    others = (k for k in range(len(classes)) if k != answer)
    cells: list[object] = [probabilities[answer]]
    for k in nlargest(n - 1, others, key=scores.__getitem__):
        cells += [as_text(classes[k]), probabilities[k]]
    return cells


def _reasons(
    explainer: Explainer, batch: Batch, all_scores: Iterable[Sequence[float]], answers: list[int]
) -> Iterator[list[str]]:
    """The main reasons for each row's answer."""
    classifier, encoder = explainer.classifier, explainer.encoder
    columns = set(explainer.columns)  # a word may be spelt as a column is, but it has no cell
    centred = classifier.predictor.centred(transform(classifier, batch.rows))
    for row, terms, scores, k in zip(batch.rows.plain(), centred, all_scores, answers):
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
