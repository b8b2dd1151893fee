"""The one place where a kernel is chosen."""

from __future__ import annotations

from ..clock import Clock
from .batch import BatchKernel
from .column import Column
from .dots import CPYTHON
from .lists import ListKernel
from .narrow import NarrowKernel
from .packed import PackedKernel
from .sparse import SparseKernel


def make_kernel(
    columns: list[Column], n: int, backend: str, precise: bool, clock: Clock
) -> ListKernel:
    # Packing has a cost for each row and each call, which a small problem does not repay.
    small, narrow = n * len(columns) < 2000, len(columns) < 40
    kernel: type[ListKernel] = PackedKernel
    if narrow:  # not bundled
        kernel = NarrowKernel
    if columns[0].rows:
        kernel = SparseKernel
    elif backend == "lists" or (backend == "auto" and small):
        kernel = ListKernel
    elif backend == "auto" and narrow and not CPYTHON:
        kernel = BatchKernel  # PyPy compiles a short dot product better than it unpacks a lane
    return kernel(columns, n, clock, precise)
