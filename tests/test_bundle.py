"""The file itself. Its mathematics is tested wherever a test takes `lib`."""

import ast
import re
import sys
from collections import Counter

import pytest
from support import ANSWERS, EXAMPLE, run

from softmaxlite import __version__
from softmaxlite.bundle import PUBLIC


def test_size_and_header(bundle_path):
    text = bundle_path.read_bytes().decode("ascii")
    assert len(text) <= 45_000
    assert __version__ in text[:200] and "MIT" in text[:200]
    assert not re.search(r'"""|def (save|load|get_params|__sklearn)', text)


def test_the_joined_modules_define_no_name_twice(bundle_path):
    body = ast.parse(bundle_path.read_text()).body[0].body
    names = [getattr(node, "name", None) for node in body]
    for node in body:
        names += [x.asname or x.name for x in getattr(node, "names", [])]
        names += [x.id for y in getattr(node, "targets", []) for x in getattr(y, "elts", [y])]
    assert Counter(filter(None, names)).most_common(1)[0][1] == 1


@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_it_solves_a_contest_in_isolation(bundle_path, write, bom):
    path = write(bom + bundle_path.read_text(), "solution.py")
    rows = bom + EXAMPLE.read_text().replace("\n", "\r\n")
    output = run(sys.executable, "-I", "-S", "-B", path, stdin=rows, cwd=path.parent)
    assert output.split() == ANSWERS and list(path.parent.iterdir()) == [path]


def test_pasting_keeps_both_sides_names_apart(cli, write, tmp_path):
    cli("bundle", "--no-main", "-o", tmp_path / "library.py")
    library = (tmp_path / "library.py").read_text()
    inner = {x.id for x in ast.walk(ast.parse(library)) if isinstance(x, ast.Name)}
    theirs = sorted(inner - {*PUBLIC.split(", "), "_softmaxlite", "__name__"})
    mine = " = ".join(theirs) + " = 'mine'\n"
    use = "print(Model().fit([words('a'), words('b')], [1, 2]).predict([words('b')]))\n"
    check = f"print({{{', '.join(theirs)}}})\n"
    output = run(sys.executable, "-I", write(mine + library + check + mine + use, "pasted.py"))
    assert output.split() == ["{'mine'}", "[2]"]
