"""What the commands print: results on standard output, and all else on standard error."""

from __future__ import annotations

import sys
from math import isnan
from typing import Iterable, NamedTuple

from ..features.labels import Label
from ..fitted import Step
from ..formats.contest import to_float

PROGRESS_WIDTH = 70  # characters: each progress line covers the last, and fits any terminal


def say(message: str) -> None:
    print(f"softmaxlite: {message}", file=sys.stderr)


def show_progress(step: Step) -> None:
    _overwrite(f"iteration {step.iteration}, objective {step.objective:.6f}, {step.seconds:.1f} s")


def clear_progress() -> None:
    _overwrite("")


def _overwrite(line: str) -> None:
    print(line.ljust(PROGRESS_WIDTH), end="\r", file=sys.stderr, flush=True)


def print_labels(labels: Iterable[Label]) -> None:
    print("\n".join(str(label).replace("\n", "\\n") for label in labels))


def print_result(result: NamedTuple, *, as_json: bool) -> None:
    if not as_json:
        print(result)
        return
    import json

    # JSON has no infinity.
    fields = json.loads(json.dumps(result._asdict()), parse_constant=lambda _: None)
    print(json.dumps(fields, ensure_ascii=False))


def as_text(cell: str) -> str:
    """A spreadsheet would run this cell as a formula, but for the apostrophe."""
    risky = cell.lstrip(" ").startswith(tuple("=+-@\t\r")) and isnan(to_float(cell))
    return "'" + cell if risky else cell
