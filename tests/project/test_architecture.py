"""The rules of docs/architecture.md, on every import: late ones and those for types too."""

import ast
import re
from importlib.util import resolve_name

import pytest
from support import PACKAGE, ROOT

PAGE = (ROOT / "docs" / "architecture.md").read_text("utf-8")
TABLE = PAGE[PAGE.index("## Layers") : PAGE.index("## Rules")]
LAYERS = [re.findall(r"`(\w+)/?`", cell) for cell in re.findall(r"(?m)^\|.*?\|(.*?)\|", TABLE)]
LEVELS = {part: level for level, parts in enumerate(reversed(LAYERS)) for part in parts}


def dotted(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)


TREES = {dotted(path): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")}


def imports(module):
    """Each module of ours that this one imports from, with the name that it takes."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.ImportFrom) and node.level:
            source = resolve_name("." * node.level + (node.module or ""), module.rpartition(".")[0])
            for name in (alias.name for alias in node.names):
                options = f"{source}.{name}", source, f"{source}.__init__"
                yield next(option for option in options if option in TREES), name


def part(module):
    return module.split(".")[1]


def test_the_table_has_every_part_and_no_other():
    assert set(LEVELS) == set(map(part, TREES))


@pytest.mark.parametrize("module", sorted(TREES))
def test_imports_go_down_and_take_no_private_name(module):
    for other, name in imports(module):
        assert LEVELS[part(other)] <= LEVELS[part(module)], other
        assert part(other) != "fast" or part(module) in ("fast", "backend"), other
        assert not name.startswith("_") or name == "__version__"


def test_there_is_no_import_circle():
    left = {module: {other for other, _ in imports(module)} for module in TREES}
    assert "softmaxlite.storage.__init__" in left["softmaxlite.model"]  # a late import counts
    while leaves := [module for module, needs in left.items() if not needs & left.keys()]:
        for module in leaves:
            del left[module]
    assert not left


def test_data_imports_nothing_of_records_and_only_storage_migrates():
    edges = {(module, other) for module in TREES for other, _ in imports(module)}
    assert {part(other) for module, other in edges if part(module) == "data"} == {
        "data",
        "errors",
        "linalg",
    }
    assert {part(module) for module, other in edges if other.endswith("migrations")} == {"storage"}


def test_the_readers_know_no_model():
    matching = {"__init__", "match", "batches", "dataset", "streams"}
    readers = [x for x in TREES if part(x) == "formats" and x.split(".")[2] not in matching]
    used = {other.partition(".")[2] for module in readers for other, _ in imports(module)}
    assert "formats.cells" in used and not used & {"model", "fitted", "records.encoder"}
