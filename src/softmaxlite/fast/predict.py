"""Scores for many rows at once."""

from __future__ import annotations

from ..data.rows import Rows
from ..fitted import Predictor
from ..linalg import Matrix
from ..training import Clock
from .columns import byte_rows
from .deadline import watched
from .kernels.dots import CPYTHON
from .kernels.kernel import Kernel, Shape
from .kernels.lanes import Lanes
from .kernels.packed import PRECISE_HEADROOM, Coding, Packed
from .kernels.sparse import Cells


def scores(predictor: Predictor, rows: Rows, clock: Clock, *, may_pack: bool) -> Matrix:
    """Pixels and counts are worth packing, unless PyPy is compiling the plain loop."""
    if may_pack and CPYTHON:
        table = byte_rows(rows, clock)
        # Centres far beyond the bytes' range would cost the packed product digits.
        if table and max(map(abs, predictor.centres)) <= 256 * table.step:
            width = len(predictor.terms)
            centres = [centre / table.step for centre in predictor.centres]
            coding = Coding([table.step] * width, centres, Lanes(1, PRECISE_HEADROOM), 1.0)
            packed = Packed(table.rows, coding, clock, keeps=False)
            shape = Shape(width, list(range(width)), has_intercept=False)
            kernel = Kernel(shape, packed, Cells([], clock), Cells([], clock))
            return predictor.add_biases(zip(*kernel.scores(predictor.weights)))
    return predictor.scores(rows.at(watched(clock, rows.numbers)))
