"""A seeded grid of shapes. Each cell is written to a file, which both sides then read and fit."""

import csv
import random
from itertools import accumulate, product
from typing import NamedTuple

ROWS = 10, 100, 1000, 2000, 10_000, 100_000
COLUMNS = 2, 20, 200, 2000, 20_000
CLASSES = 2, 10, 30, 100, 1000
KINDS = "dense", "sparse", "text", "text and numbers", "ids and numbers"
OPTIONS = "defaults", "L1", "weights", "validation"
HARD_OPTIONS = "sentinels", "uneven weights", "weak penalty"
SENTINELS = 4  # cells that hold a code for "missing"
WORDS = 12  # in a sparse row or a text
MOST_CELLS, MOST_SCORES, MOST_WORK, MOST_WEIGHTS = 2e6, 2e6, 3e7, 3e5  # so that the grid is quick


class Cell(NamedTuple):
    """`columns` is the size of the vocabulary for words, and the number of ids for ids."""

    kind: str
    rows: int
    columns: int
    classes: int
    is_noisy: bool
    option: str

    def __str__(self):
        noise = "noisy" if self.is_noisy else "nearly separable"
        shape = f"{self.rows:,} x {self.columns:,} x {self.classes:,}"
        return f"{self.kind}, {shape}, {noise}, {self.option}"


def is_in_range(kind, rows, columns, classes):
    length = {"dense": columns, "ids and numbers": 4}.get(kind, WORDS)
    if kind != "dense" and not 200 <= columns <= 10 * length * rows:
        return False
    sizes = rows * length, rows * classes, rows * length * classes, columns * classes
    limits = MOST_CELLS, MOST_SCORES, MOST_WORK, MOST_WEIGHTS
    return rows >= 2 * classes and all(size <= limit for size, limit in zip(sizes, limits))


def cells(seed=0, each=3):
    """So many shapes for each kind and option, and the corners of the dense grid."""
    draw = random.Random(seed)
    corners = (10, 2, 2), (10, 20_000, 2), (100_000, 2, 2), (100_000, 20, 2), (2000, 2, 1000)
    found = [Cell("dense", *shape, is_noisy=True, option="defaults") for shape in corners]
    for kind, option in [*product(KINDS, OPTIONS), *product(KINDS, HARD_OPTIONS)]:
        if option == "sentinels" and kind in ("sparse", "text"):  # they have no measurements
            continue
        shapes = [x for x in product(ROWS, COLUMNS, CLASSES) if is_in_range(kind, *x)]
        if option == "validation":  # the rows that are left must still have two of each class
            shapes = [x for x in shapes if x[0] >= 3 * x[2]]
        for i, shape in enumerate(draw.sample(shapes, each)):
            found.append(Cell(kind, *shape, is_noisy=i % 2 == 0, option=option))
    return found


def write(cell, path):
    """Sparse rows are written as LIBSVM, and all others as CSV with a header."""
    draw = random.Random(str(cell))
    # The first rows have each class twice, and are never held out.
    labels = [*range(cell.classes)] * 2
    labels += draw.choices(range(cell.classes), k=cell.rows - len(labels))
    with open(path, "w", newline="") as file:
        if cell.kind == "sparse":
            for label, row in zip(labels, words(cell, labels, draw)):
                counts = (f"{word + 1}:{row.count(word)}" for word in sorted(set(row)))
                print(label, *counts, file=file)
        else:
            columns = _columns(cell, labels, draw)
            for _ in range(SENTINELS if cell.option == "sentinels" else 0):
                name = draw.choice([name for name in columns if name not in ("id", "text")])
                columns[name][draw.randrange(cell.rows)] = "9999999"
            table = csv.writer(file)
            table.writerow([*columns, "label"])
            table.writerows(zip(*columns.values(), labels))


def write_tickets(path):
    """20,000 short texts beside two categories, in 16 classes. All three say something."""
    cell, draw = Cell("text", 20_000, 20_000, 16, is_noisy=True, option=""), random.Random(0)
    labels = draw.choices(range(cell.classes), k=cell.rows)
    with open(path, "w", newline="") as file:
        table = csv.writer(file)
        table.writerow(["text", "product", "channel", "team"])
        for label, row in zip(labels, words(cell, labels, draw)):
            product = label if draw.random() < 0.5 else draw.randrange(30)
            channel = label % 4 if draw.random() < 0.4 else draw.randrange(4)
            text = " ".join(f"w{word}" for word in row)
            table.writerow([text, f"product{product}", f"channel{channel}", f"team{label}"])


def _columns(cell, labels, draw):
    if cell.kind == "dense":
        return _numbers(cell.columns, labels, draw, strength=1.5 if cell.is_noisy else 5)
    if cell.kind == "ids and numbers":
        columns = {"id": [f"id{draw.randrange(cell.columns)}" for _ in labels]}
    else:
        columns = {"text": [" ".join(f"w{x}" for x in row) for row in words(cell, labels, draw)]}
    if cell.kind != "text":
        columns.update(_numbers(2, labels, draw, strength=1 if cell.is_noisy else 4))
        columns["amount"] = [f"{draw.lognormvariate(label % 2, 2):.4f}" for label in labels]
    return columns


def _numbers(count, labels, draw, strength):
    """Correlated columns of mixed scales. `strength` is a class's distance from the middle."""
    factors = [[draw.gauss(0, 0.7) for _ in labels] for _ in range(count // 10 + 1)][:7]
    spread = strength / min(count, len(labels) / 4) ** 0.5
    columns = {}
    for j in range(count):
        means = [draw.gauss(0, spread) for _ in range(max(labels) + 1)]
        scale, shared = 10 ** draw.uniform(-2, 2), factors[j % len(factors)]
        values = (means[label] + x + draw.gauss(3, 1) for label, x in zip(labels, shared))
        columns[f"x{j}"] = [f"{x * scale:.5g}" for x in values]
    return columns


def words(cell, labels, draw):
    """By Zipf's law. Some words of a row come from its class's own ranking of the vocabulary."""
    vocabulary = range(cell.columns)
    totals = list(accumulate(1 / (rank + 2) for rank in vocabulary))
    shifts = [draw.randrange(cell.columns) for _ in range(cell.classes)]
    own = 0.15 if cell.is_noisy else 0.6
    for label in labels:
        ranks = draw.choices(vocabulary, cum_weights=totals, k=WORDS)
        yield [(x + shifts[label]) % cell.columns if draw.random() < own else x for x in ranks]
