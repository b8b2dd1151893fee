"""Results as text."""

from __future__ import annotations

from typing import Iterable

from ..errors import printable

NO_GAIN = 1e-4  # in accuracy or loss: too little to show in the figures
RANKS_WELL = 0.6  # an AUC that is well above guessing


def aligned(rows: Iterable[Iterable[object]], names: int = 1) -> str:
    """A text table: so many columns of `names` to the left, and the rest to the right."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    pads = [str.ljust] * names + [str.rjust] * len(widths)
    lines = ([pad(*cell) for pad, cell in zip(pads, zip(row, widths))] for row in cells)
    return "\n".join("  ".join(line).rstrip() for line in lines)


def as_count(weight: float) -> float:
    """An integer if it is whole, as a count of rows is."""
    return int(weight) if weight % 1 == 0 else weight


def amount(rows: float) -> str:
    """A count, or a sum of weights."""
    return f"{rows:,.0f}" if rows % 1 == 0 else f"{rows:,.2f}"


def figure(value: float | None) -> str:
    return "none" if value is None else f"{value:.4f}"


def against_base_rates(
    accuracy: float, loss: float, auc: float | None, base_accuracy: float, base_loss: float
) -> str:
    """Nothing, if the model beats the base rates on both counts."""
    is_accurate, has_less_loss = accuracy > base_accuracy + NO_GAIN, loss < base_loss - NO_GAIN
    if is_accurate and has_less_loss:
        return ""
    if has_less_loss:
        return (
            "The accuracy is no better than always answering the commonest class, though the"
            " probabilities beat the base rates."
        )
    if is_accurate:
        return "The probabilities are no better than the base rates, though the accuracy is."
    if auc is not None and auc >= RANKS_WELL:
        return (
            "The model ranks the rows well, but its accuracy and loss do not beat the base rates."
            " Class weights do that on purpose, and so does a change in the base rates."
        )
    return "The model does no better than always answering the base rates."
