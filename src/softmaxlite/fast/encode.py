"""Measured columns to a kernel: each cell goes to the part that suits it."""

from __future__ import annotations

from array import array
from math import ceil, frexp, hypot, ldexp, log
from struct import iter_unpack, pack
from typing import NamedTuple, Sequence

from ..data.rows import with_zeros
from ..data.terms import TermColumn
from ..linalg import Vector
from ..scaling import scaled
from ..training import Clock
from .columns import ByteRows
from .deadline import watch
from .kernels.kernel import Kernel, Shape
from .kernels.lanes import Lanes
from .kernels.packed import PRECISE_HEADROOM, Coding, Packed
from .kernels.sparse import Cells
from .leverage import row_leverages
from .measure import Measured

WELL_FILLED = 0.04  # of the rows; a lane costs about this fraction of what a float cell does
FAR = 8  # scales from the centre, past which a cell is an outlier
WILD = 1e9  # scales; rounding the weight of a column with such a cell would be seen
LEAST_SCALE, MOST_SCALE = 1e-100, 1e100  # past these, products of steps and quanta could overflow
MAX_CODE_BYTES = 6  # as many as WHOLE leaves room for
WHOLE = 2.0**52  # floats from here up are whole: adding it rounds, and the low bytes are the code
NARROW = 40  # lanes; with fewer, a byte more of headroom costs little and saves splitting products
INT_BYTES = 50  # that an integer takes beside its digits
KEPT_BYTES = 75_000_000  # of packed rows and columns; a larger table is packed again each pass
TYPICAL_FRACTION = 0.1  # rounding's root mean square, times a cell's, against their largest


class Needs(NamedTuple):
    """`step` is the coarsest that a cell may be rounded to, in its column's scale.

    `precise` asks for lanes with room for a float's digits.
    """

    n: int
    step: float
    precise: bool
    has_intercept: bool
    centred: bool


class Encoded(NamedTuple):
    """The kernel, each row's leverage, and each column's largest cell."""

    kernel: Kernel
    leverages: Sequence[float]
    sizes: Vector


def encode(columns: list[Measured], table: ByteRows | None, needs: Needs, clock: Clock) -> Encoded:
    """For the columns that vary. If there is a `table`, it has the codes of all these columns."""
    kept = [x for x in columns if x.scaling.scale]
    if table:
        kernel = _byte_kernel(table, columns, needs, clock)
    else:
        kernel = _mixed_kernel([x.decoded() for x in kept], needs, clock)
    sizes = [x.largest_cell(centred=needs.centred) for x in kept]
    if needs.has_intercept:
        sizes.append(0.0)  # the intercept is never damped
    return Encoded(kernel, row_leverages(watch(clock, kept), needs.n, kernel.width), sizes)


def _byte_kernel(table: ByteRows, columns: list[Measured], needs: Needs, clock: Clock) -> Kernel:
    """Bytes are their own codes, so these rows are not copied. Constant columns stay in them."""
    places, steps, centres = [], [], []
    kept: list[Measured] = []
    for x in columns:
        centre, scale, _ = x.scaling
        places.append(len(kept) if scale else -1)
        steps.append(table.step / scale if scale else 0.0)
        centres.append(centre / table.step if needs.centred else 0.0)
        if scale:
            kept.append(x)
    sizes = [_extent(x, needs) / table.step for x in kept]
    packed = _packed(table.rows, steps, centres, sizes, 1, needs, clock)
    shape = Shape(len(kept) + needs.has_intercept, places, has_intercept=needs.has_intercept)
    return Kernel(shape, packed, Cells([], clock), Cells([], clock))


def _mixed_kernel(columns: list[Measured], needs: Needs, clock: Clock) -> Kernel:
    n = needs.n
    sparse: dict[int, TermColumn] = {}
    far: dict[int, TermColumn] = {}
    full = {}
    for j, x in enumerate(watch(clock, columns)):
        size = x.largest_cell(centred=needs.centred)
        is_filled = len(x.column.rows) >= WELL_FILLED * n or x.robust.centre
        is_tame = size < WILD and LEAST_SCALE < x.robust.scale < MOST_SCALE
        if is_filled and is_tame:
            full[j] = x
        else:
            centre = x.scaling.centre if needs.centred else 0.0
            column = with_zeros(x.column, n) if centre else x.column
            is_near = size * x.scaling.scale <= FAR * x.robust.scale
            values = array("d", scaled(column.values, x.scaling._replace(centre=centre)))
            (sparse if is_near else far)[j] = TermColumn(column.rows, values)

    packed, outliers = _coded(list(full.values()), n, needs, clock)
    far.update((j, column) for j, column in zip(full, outliers) if column.rows)
    shape = Shape(len(columns) + needs.has_intercept, list(full), has_intercept=needs.has_intercept)
    return Kernel(
        shape, packed, Cells.of_columns(sparse, n, clock), Cells.of_columns(far, n, clock)
    )


def _coded(
    columns: list[Measured], n: int, needs: Needs, clock: Clock
) -> tuple[Packed, list[TermColumn]]:
    """These columns in lanes, and each one's outliers, which are left out."""
    code_bytes = max((_bytes_needed(x, needs) for x in watch(clock, columns)), default=1)
    steps, centres, sizes, far = [], [], [], []
    length = code_bytes * len(columns)
    table = bytearray(n * length)
    for lane, x in enumerate(watch(clock, columns)):
        codes, step, zero, outliers = _codes(x, n, code_bytes)
        for byte in range(code_bytes):
            table[lane * code_bytes + byte :: length] = codes[byte::8]
        steps.append(step / x.scaling.scale)
        centres.append(zero if needs.centred else zero - x.robust.centre / step)
        sizes.append(_extent(x, needs) / step)
        far.append(outliers)
    rows = [row for (row,) in iter_unpack(f"{length}s", table)] if length else [b""] * n
    return _packed(rows, steps, centres, sizes, code_bytes, needs, clock), far


def _packed(
    rows: list[bytes],
    steps: Vector,
    centres: Vector,
    sizes: Vector,
    code_bytes: int,
    needs: Needs,
    clock: Clock,
) -> Packed:
    headroom = 2
    if needs.precise:
        headroom = PRECISE_HEADROOM
    elif len(steps) < NARROW:
        headroom = 3
    lanes = Lanes(code_bytes, headroom)
    coding = Coding(steps, centres, lanes, row_length=TYPICAL_FRACTION * hypot(*sizes) or 1.0)
    keeps = needs.precise or len(rows) * (2 * len(steps) * lanes.size + INT_BYTES) < KEPT_BYTES
    return Packed(rows, coding, clock, keeps=keeps)


def _extent(x: Measured, needs: Needs) -> float:
    """Its range, with the point that the solver takes for 0. Rounding a weight is seen so far."""
    origin = x.scaling.centre if needs.centred else 0.0
    return max(x.high, origin) - min(x.low, origin)


def _span(x: Measured) -> tuple[float, float]:
    """How far the packed cells lie below the centre, and above it."""
    centre, scale, _ = x.robust
    return min(max(centre - x.low, 0), FAR * scale), min(max(x.high - centre, 0), FAR * scale)


def _bytes_needed(x: Measured, needs: Needs) -> int:
    span = sum(_span(x))
    step = needs.step * x.robust.scale
    if step < 1 and span < 256**2 and all(map(float.is_integer, x.column.values)):
        step = 1.0
    codes = span / step + 2 if step else 256.0**MAX_CODE_BYTES
    return min(ceil(log(codes + 1e-9, 256)), MAX_CODE_BYTES)


def _codes(x: Measured, n: int, code_bytes: int) -> tuple[bytes, float, int, TermColumn]:
    """Eight bytes for each row, the step, the centre's code, and the outliers that are left out."""
    below, above = _span(x)
    centre, scale, _ = x.robust
    # A power of two keeps whole numbers exact.
    _, exponent = frexp((below + above) / (256**code_bytes - 2))
    step = ldexp(1, exponent)
    zero = ceil(below / step)
    rows, values = with_zeros(x.column, n) if centre else x.column
    low, high = centre - FAR * scale, centre + FAR * scale
    far: list[int] = []
    if x.low < low or x.high > high:
        far = [at for at, value in enumerate(values) if not low <= value <= high]
    outliers = TermColumn(
        [rows[at] for at in far], [(values[at] - centre) / x.scaling.scale for at in far]
    )

    per_value, whole = 1 / step, WHOLE + zero
    codes = [(value - centre) * per_value + whole for value in values]
    for at in far:
        codes[at] = whole
    if len(rows) < n:
        listed, codes = codes, [whole] * n
        for i, code in zip(rows, listed):
            codes[i] = code
    return pack(f"<{n}d", *codes), step, zero, outliers
