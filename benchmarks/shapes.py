"""Sections on how the time depends on the shape of the data, beside scikit-learn."""

import tempfile
from collections import defaultdict
from statistics import geometric_mean
from subprocess import TimeoutExpired

import grid
import sets
from measure import fastest, heading, job, row

QUICK = 1.0  # seconds; the grid is of the cells that scikit-learn fits in less
PEER_TIMEOUT = 12  # seconds for its whole process, past which its fit was not that quick
OUR_TIMEOUT = 60  # a cell that takes longer is counted at this, and marked


def wide():
    heading("Wide sets (ours / scikit-learn)", "Set", "Seconds", "Ratio", "MB")
    for name in [*sets.EMBEDDINGS, *sets.WIDE]:
        runs = 1 if "10,003" in name else 3
        ours, peer = fastest(runs, ("ours_wide", name), ("peer_wide", name))
        assert ours["converged"]
        seconds = f"{ours['process']:.2f} / {peer['process']:.2f}"
        row(
            name,
            seconds,
            f"{ours['process'] / peer['process']:.2f}",
            f"{ours['MB']} / {peer['MB']}",
        )


def shapes():
    heading("The grid, cell by cell (ours / scikit-learn)", "Cell", "Seconds", "Ratio", "MB")
    groups = defaultdict(list)
    for cell in grid.cells():
        with tempfile.NamedTemporaryFile() as file:
            grid.write(cell, file.name)
            arguments = file.name, cell.kind, cell.option
            try:
                peer = job("peer_cell", *arguments, timeout=PEER_TIMEOUT)
            except TimeoutExpired:
                continue
            if peer["fit"] > QUICK:
                continue
            try:
                ours = job("ours_cell", *arguments, timeout=OUR_TIMEOUT)
                assert ours["converged"], cell
                title = str(cell)
            except TimeoutExpired:
                ours = {"process": OUR_TIMEOUT, "MB": 0}
                title = f"{cell} (stopped)"
        ratio = ours["process"] / peer["process"]
        seconds = f"{ours['process']:.2f} / {peer['process']:.2f}"
        row(title, seconds, f"{ratio:.2f}", f"{ours['MB']} / {peer['MB']}")
        is_hard = cell.option in grid.HARD_OPTIONS
        for group in [cell.option] if is_hard else [cell.kind, cell.option, "all of those"]:
            groups[group].append((ratio, title, ours["MB"] / peer["MB"]))

    titles = "Cells", "Geometric mean", "Worst", "The worst cell", "Most memory"
    heading("The grid: our time over scikit-learn's", "Data", *titles)
    for group in [*grid.KINDS, *grid.OPTIONS, "all of those", *grid.HARD_OPTIONS]:
        ratios, _, memory = zip(*groups[group])
        worst, cell, _ = max(groups[group])
        mean = geometric_mean(ratios)
        row(group, len(ratios), f"{mean:.2f}", f"{worst:.2f}", cell, f"{max(memory):.2f}")


SECTIONS = [shapes, wide]
