"""softmaxlite beside scikit-learn, in one run, on Linux. Prints Markdown tables.

    python benchmarks/run.py [SECTION ...]

With no section it runs them all. docs/performance.md has the latest figures, and the method.
"""

import compileall
import platform
import sys

import bundles
import choosing
import cliffs
import contests
import peers
import promises
import raw
import shapes
import sklearn
import tools
from measure import SOURCES

if __name__ == "__main__":
    parts = shapes, cliffs, peers, contests, bundles, promises, choosing, raw, tools
    sections = {x.__name__: x for part in parts for x in part.SECTIONS}
    if set(sys.argv[1:]) - set(sections):
        sys.exit(f"{__doc__}\nSections: {' '.join(sections)}")
    sys.path[:0] = SOURCES
    compileall.compile_dir(SOURCES[0], quiet=1)  # as an install would
    print(f"Python {platform.python_version()}, scikit-learn {sklearn.__version__}")
    for name in sys.argv[1:] or sections:
        sections[name]()
