"""The one place where a kernel for dense rows is chosen."""

from __future__ import annotations

from ...training import Clock
from .dots import CPYTHON
from .kernel import DenseColumn, Kernel, ListKernel
from .narrow import NarrowKernel
from .packed import PackedKernel

WORTH_PACKING = (
    2000  # cells; packing has a cost for each row and each call, which fewer don't repay
)
NARROW = 40  # columns; with fewer, rounding a residual costs more than its row's product saves


def dense_kernel(
    columns: list[DenseColumn], backend: str, clock: Clock, *, precise: bool
) -> Kernel:
    is_small = len(columns) * len(columns[0].values) < WORTH_PACKING
    is_narrow = len(columns) < NARROW
    # PyPy compiles a short dot product better than it unpacks a lane.
    lists_are_quicker = is_small or (is_narrow and not CPYTHON)
    if lists_are_quicker and backend != "packed":
        return ListKernel(columns, clock, precise=precise)
    if is_narrow:
        return NarrowKernel(columns, clock, precise=precise)
    return PackedKernel(columns, clock, precise=precise)
