"""Runs a job from jobs.py in a process of its own, and prints tables."""

import json
import os
import subprocess
import sys
import time

from sets import ROOT

# These two would hold the peer's BLAS to slower routines than the processor has.
ENV = {k: x for k, x in os.environ.items() if k not in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")}
SOURCES = str(ROOT / "src"), str(ROOT / "tests")  # the tests lend their battery and switches
ENV["PYTHONPATH"] = os.pathsep.join([*SOURCES, str(ROOT / "benchmarks" / "absent")])


def job(name, *arguments, python=sys.executable, timeout=None):
    """The job's results, with `process` (seconds from launch to its last answer) and `MB`."""
    began = time.time()
    command = [python, ROOT / "benchmarks" / "jobs.py", name, json.dumps(arguments)]
    done = subprocess.run(command, env=ENV, stdout=subprocess.PIPE, check=True, timeout=timeout)
    result = json.loads(done.stdout)
    return {**result, "process": result["finished"] - began}


def fastest(times, *jobs, by="process", **options):
    """The best of several runs of each job. They take turns, so a slow spell hits them alike."""
    turns = [[job(*arguments, **options) for arguments in jobs] for _ in range(times)]
    return [min(runs, key=lambda result: result[by]) for runs in zip(*turns)]


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    texts = (f"{x:.3g}" if isinstance(x, float) else str(x) for x in cells)
    print("|", " | ".join(texts), "|", flush=True)
