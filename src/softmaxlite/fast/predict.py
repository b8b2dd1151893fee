"""Scores for many rows at once."""

from __future__ import annotations

from ..features.rows import Rows
from ..fitted import Predictor
from ..linalg import Matrix
from ..training import Clock
from .columns import byte_columns
from .deadline import watched
from .kernels.dots import CPYTHON
from .kernels.kernel import DenseColumn
from .kernels.packed import PackedKernel


def scores(predictor: Predictor, rows: Rows, clock: Clock, *, may_pack: bool) -> Matrix:
    """Pixels and counts are worth packing, unless PyPy is compiling the plain loop."""
    if may_pack and CPYTHON:
        predictor.check_sequences(rows)
        coded = byte_columns(rows.items, clock)
        # Centres far beyond the bytes' range would cost the packed product digits.
        if coded and max(map(abs, predictor.centres)) <= 256 * coded.step:
            columns = [
                DenseColumn(codes, centre / coded.step, unit=1 / coded.step, spread=1)
                for codes, centre in zip(coded.columns, predictor.centres)
            ]
            kernel = PackedKernel(columns, clock, precise=True)
            return predictor.add_biases(zip(*map(kernel.scores, predictor.weights)))
    return predictor.scores(rows._replace(items=watched(clock, rows.items)))
