"""The section on the bundle: a whole program beside the same with the package, and the sizes."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import heading, row
from sets import ROOT

PYTHONS = {"CPython": sys.executable, "PyPy": shutil.which("pypy3")}
EXAMPLE = """\
import sys
from softmaxlite import Model
from softmaxlite.formats.contest import read_contest
X, y, questions = read_contest(sys.stdin)
print(*Model().fit(X, y).predict(questions))
"""
REUTERS = """\
import gzip, os
from softmaxlite import Model
def read(part):
    path = os.path.join(os.environ["SOFTMAXLITE_DATA"], f"text/reuters8-{part}.tsv.gz")
    return zip(*(line.split("\\t", 1) for line in gzip.open(path, "rt", encoding="utf-8")))
(labels, texts), (_, questions) = read("train"), read("test")
print(*Model().fit(texts, labels).predict(questions))
"""
FORMS = [
    "",
    "--online",
    "--without cells",
    "--without records",
    "--without fast",
    "--without fast,records",
    "--readable",
    "--readable --without fast,records",
]


def timed(python, folder, *arguments):
    """The seconds and the output of a process with only this folder and the standard library."""
    with open(ROOT / "examples" / "example.txt") as example:
        began = time.perf_counter()
        command = [python, "-B", "-E", "-S", *arguments]
        done = subprocess.run(command, cwd=folder, stdin=example, capture_output=True, check=True)
    return time.perf_counter() - began, done.stdout


def compare(python, folder, program, turns):
    """The best seconds to build the bundle, and to run with the package and in each form."""
    Path(folder, "mine.py").write_text(program)
    build = "-m", "softmaxlite", "bundle", "mine.py", "-o"
    timed(python, folder, *build, "readable.py", "--readable")
    commands = [*build, "submit.py"], ["mine.py"], ["-I", "submit.py"], ["-I", "readable.py"]
    runs = [[timed(python, folder, *command) for command in commands] for _ in range(turns)]
    assert len({output for turn in runs for _, output in turn[1:]}) == 1, "the answers differ"
    return [min(results)[0] for results in zip(*runs)]


def bundle():
    with tempfile.TemporaryDirectory() as folder:
        no_cache = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / "src" / "softmaxlite", f"{folder}/softmaxlite", ignore=no_cache)

        titles = "Package", "Bundle", "Ratio", "Readable", "Ratio", "Building"
        heading("The bundle: seconds for a whole process", "Program", "Python", *titles)
        for name, program, turns in ("the example", EXAMPLE, 9), ("Reuters-8", REUTERS, 3):
            for title in filter(PYTHONS.get, PYTHONS):
                building, package, small, plain = compare(PYTHONS[title], folder, program, turns)
                row(name, title, package, small, small / package, plain, plain / package, building)

        heading("The bundle: sizes with no script", "Flags", "Bytes, with CRLF")
        for flags in FORMS:
            timed(
                sys.executable, folder, "-m", "softmaxlite", "bundle", *flags.split(), "-o", "out"
            )
            data = Path(folder, "out").read_bytes().replace(b"\n", b"\r\n")
            row(f"`{flags}`" if flags else "none", f"{len(data):,}")


SECTIONS = [bundle]
