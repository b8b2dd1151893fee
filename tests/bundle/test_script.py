"""`bundle SCRIPT`: the file does what the script does with the installed package."""

import os
import re
import subprocess
import sys

import pytest
from support import ANSWERS, ENV, EXAMPLE, PACKAGE, run

from softmaxlite import InputError
from softmaxlite.bundle import write_bundle

FORMS = pytest.mark.parametrize("readable", [False, True], ids=["compressed", "readable"])
ROWS = """
import random
draw = random.Random(0).random
X = [[draw(), draw(), draw()] for _ in range(60)]
y = [int(2 * row[0] + draw()) for row in X]
"""
# These take plain rows, so they also run `--without records`.
PLAIN = {
    "imports": """
import importlib
import softmaxlite, softmaxlite.metrics as scores
from softmaxlite import *
from softmaxlite import selection
from softmaxlite.linalg import Vector
model = Model().fit(X, y)
print(softmaxlite.__version__, softmaxlite.linalg.cholesky([[4.0]]), softmax([0, 1]), Vector)
print(selection.choose_C(model, X, y, Cs=[0.1, 1], cv=2), scores.evaluate(model, X, y))
print(importlib.import_module("softmaxlite.check").check_gradient.__module__)
""",
    "mentions": """
from softmaxlite import Model
model = Model().partial_fit(X[:30], y[:30])
model.save("model.json")
model = Model.load("model.json").partial_fit(X[30:], y[30:])
print(model.coef_, getattr(model, "explain")(X[0]))
""",
    "plain rows": """
import collections, copy, pickle
from softmaxlite import InputError, Model, words
Row = collections.namedtuple("Row", "x0 x1 x2")
for backend in "lists", "packed":
    for options in {}, {"l1_ratio": 0.5}, {"solver": "gd"}, {"time_limit": 1000}:
        model = Model(backend=backend, **options).fit(X, y, validation=(X, y))
        print(pickle.loads(pickle.dumps(model)).predict_proba([Row(*X[0])]), copy.copy(model))
counts = [words(f"w{i % 400} k{i % 3}") for i in range(900)]
print(Model().fit(counts, [i % 3 for i in range(900)]).predict_proba(counts[:1]))
try:
    model.predict([[1]])
except InputError as error:
    print(error)
""",
    "tools": """
from softmaxlite import Model
from softmaxlite.export import write_predictor
from softmaxlite.inference import summarize
from softmaxlite.report import write_report
model = Model().fit(X, y)
write_report(model, X, y, "page.html")
print(summarize(X, y), write_predictor(model, "small.py"), len(open("page.html", "rb").read()))
""",
}
RAW = """
from softmaxlite import Features, Model
from softmaxlite.formats import read
from softmaxlite.selection import cross_val_score
records = [
    {"fee": f"${a:.2f}", "day": f"2024-01-{1 + int(27 * b):02}", "note": f"w{int(9 * c)} k{k}"}
    for (a, b, c), k in zip(X, y)
]
model = Model(features=Features(text="note", curves=True), time_limit=1000)
print(cross_val_score(model, records, y, cv=2), model.fit(records, y).explain(records[0]))
model.partial_fit(records, y).save("model.json")
print(Model.load("model.json").predict_proba(records[:1]))
open("rows.csv", "w").write("job,fee,y\\ncook,$1,a\\nclerk,$9,b\\n")
print(read("rows.csv").fit().coef_)
"""


@pytest.fixture
def bundled(write):
    """Bundles a script. It gives the script's path and the bundle's."""

    def bundled(source, **options):
        script = write(source, "mine.py")
        write_bundle(script.with_name("submit.py"), script=script, **options)
        return script, script.with_name("submit.py")

    return bundled


def alone(path, stdin=""):
    """With nothing but the standard library."""
    return run(sys.executable, "-I", "-S", path, stdin=stdin, cwd=path.parent)


def failure(path):
    command = [sys.executable, "-I", "-S", path]
    done = subprocess.run(command, capture_output=True, text=True, cwd=path.parent)
    assert done.returncode == 1
    return done.stderr


def assert_alike(script, bundle):
    expected = run(sys.executable, script, cwd=script.parent)
    assert expected.strip() and alone(bundle) == expected


@pytest.mark.sweep
@pytest.mark.parametrize("name", PLAIN)
@pytest.mark.parametrize("options", [{}, {"readable": True}, {"without": ["records"]}], ids=str)
def test_programs_on_plain_rows(bundled, name, options):
    assert_alike(*bundled(ROWS + PLAIN[name], **options))


@pytest.mark.sweep
@pytest.mark.parametrize("options", [{}, {"readable": True}, {"without": "fast"}], ids=str)
def test_a_program_on_raw_records(bundled, options):
    assert_alike(*bundled(ROWS + RAW, **options))


@pytest.mark.sweep
@pytest.mark.parametrize("readable", [False, True])
def test_a_bundled_program_exports_the_same_predictor(bundled, readable):
    export = """
from softmaxlite.export import write_predictor
write_predictor(model, "small.py")
print(open("small.py").read())
"""
    assert_alike(*bundled(ROWS + RAW + export, readable=readable))


PICKLES = """
import pickle
from softmaxlite import Model
from softmaxlite.formats import read
open("rows.csv", "w").write("job,day,note,y\\ncook,2024-01-05,good,a\\nclerk,2024-03-01,bad,b\\n")
data = read("rows.csv", text="note")
pickle.dump([data.fit(), Model().partial_fit(data.X, data.y)], open("models", "wb"))
"""
UNPICKLES = """
import pickle
for model in pickle.load(open("models", "rb")):
    print(model.predict_proba([{"job": "cook", "day": "2024-02-01", "note": "so good"}]))
"""


@FORMS
def test_a_pickle_of_a_model_with_records_is_loaded(bundled, tmp_path, readable):
    run(sys.executable, "-c", PICKLES, cwd=tmp_path)
    assert_alike(*bundled(UNPICKLES, readable=readable))


@pytest.mark.parametrize("C", ['"auto"', "null"])
def test_C_may_come_from_a_file(bundled, write, C):
    write(f'{{"C": {C}}}', "options.json")
    source = "import json\nfrom softmaxlite import Model\n"
    source += "print(Model(**json.loads(open('options.json').read())).fit(X, y).C_)"
    assert_alike(*bundled(ROWS + source))


def test_without_choice_C_is_1(bundled):
    source = ROWS + "from softmaxlite import Model\nprint(Model({}).fit(X, y).coef_)"
    script, _ = bundled(source.format(1))
    expected = run(sys.executable, script)
    assert alone(bundled(source.format(""), without="choice")[1]) == expected
    assert "--without" in failure(bundled(source.format("'auto'"), without="choice")[1])


def test_without_records_mappings_of_numbers_are_still_taken(bundled):
    source = "from softmaxlite import Model\nrows = [dict(enumerate(row)) for row in X]\n"
    source += "print([round(x, 9) for x in Model().fit(rows, y).predict_proba(rows)[0]])"
    assert_alike(*bundled(ROWS + source, without="records"))


def test_a_program_with_a_frame_and_scikit_learn(bundled):
    pytest.importorskip("pandas"), pytest.importorskip("sklearn")
    source = """
import pandas
from sklearn.model_selection import cross_val_score
from softmaxlite import Model
print(cross_val_score(Model(), pandas.DataFrame(X, columns=list("abc")), y, cv=2))
"""
    script, bundle = bundled(ROWS + source)
    assert run(sys.executable, "-I", bundle) == run(sys.executable, script)


@FORMS
def test_the_example(bundled, readable):
    source = """import sys
from softmaxlite import Model
from softmaxlite.formats import read_contest
X, y, questions = read_contest(sys.stdin.read())
print(*Model().fit(X, y).predict(questions))
"""
    _, bundle = bundled(source, readable=readable)
    assert alone(bundle, EXAMPLE.read_text()).split() == ANSWERS
    assert bundle.read_text().endswith(source)
    if readable:  # it brings no more than the program needs
        held = set(re.findall(r"module\('(.+)'\)", bundle.read_text()))
        unwanted = {"formats/delimited.py", "online/learner.py", "explain.py", "storage/schema.py"}
        assert "model.py" in held and not held & unwanted
        assert all((PACKAGE / name).exists() for name in unwanted)


@pytest.mark.sweep
@FORMS
@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ("", "utf-8"),
        ("", "utf-8-sig"),
        ("#!/usr/bin/env python3\n# coding: latin-1\n", "latin-1"),
        (
            '# Mine.\n"""Déjà\nvu."""\n\nfrom __future__ import (\n    annotations,\n)  # too\n',
            "utf-8-sig",
        ),
        ("from __future__ import annotations\nfrom __future__ import division\n", "utf-8"),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_the_script_keeps_its_bytes_and_its_names(bundled, head, encoding, line_end, readable):
    body = """@staticmethod
def early(): pass
from softmaxlite import Model
print(ascii([__doc__, "é", sorted(globals())]))
dict = zip = tuple = isinstance = OSError = sys = None
print(Model(backend="packed").fit([[0], [1]], ["a", "b"]).predict([[1]]))"""
    source = (head + body).replace("\n", line_end).encode(encoding)
    script, bundle = bundled(source, readable=readable)
    assert_alike(script, bundle)
    data = bundle.read_bytes()
    cut = data.index(b"\n# softmaxlite ")
    assert data[:cut] + data[cut - len(source) :] == source == script.read_bytes()


@pytest.mark.sweep
@pytest.mark.parametrize("source", ["", "# Nothing yet", '"""Nothing yet."""'])
def test_a_script_with_no_code(bundled, source):
    assert alone(bundled(source)[1]) == ""


@pytest.mark.sweep
@FORMS
def test_a_traceback_names_the_module(bundled, readable):
    _, bundle = bundled("import softmaxlite\nsoftmaxlite.Model(C=0).fit([], [])", readable=readable)
    errors = failure(bundle)
    assert "softmaxlite/options.py" in errors and "softmaxlite.errors.InputError: C is 0" in errors


@pytest.mark.sweep
@FORMS
def test_without_fast_a_large_fit_runs_on_lists(bundled, write, readable):
    source = """from softmaxlite import Model
X = [[(i * j) % 7 for j in range(40)] + [i % 3] for i in range(300)]
model = Model({}).fit(X, [i % 3 for i in range(300)], validation=(X, [i % 3 for i in range(300)]))
print(model.predict_proba(X)[0], Model(time_limit=1000).fit(["a b", "c"], [1, 2]).predict(["c"]))
"""
    _, bundle = bundled(source.format(""), without="fast", readable=readable)
    assert alone(bundle) == run(sys.executable, write(source.format('backend="lists"'), "lists.py"))


@pytest.mark.sweep
@pytest.mark.parametrize(
    ("call", "without", "message"),
    [
        ("Model(backend='packed').fit([[0], [1]], [0, 1])", "fast", "--without fast"),
        ("Model().fit(['a', 'b'], [0, 1])", "records", "--without records"),
        ("Model().partial_fit(['a', 'b'], [0, 1])", "records", "--without records"),
        ("Model(features=Features())", "fast, records", "--without records"),
        ("getattr(Model(), 'sa' + 've')('never')", "", "save and load if it mentions them"),
    ],
)
def test_using_an_absent_part_is_a_clear_error(bundled, call, without, message):
    _, bundle = bundled(f"from softmaxlite import Features, Model\n{call}", without=without)
    assert message in failure(bundle).splitlines()[-1]


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("import softmaxlite\n\nprint(1 +)\n", "mine.py, line 3: syntax error"),
        ("x = 1\nreturn x\n", "line 2: syntax error: 'return' outside function"),
        ("x = 1\nfrom __future__ import annotations\n", "line 2: syntax error"),
        ("print(1)".encode("utf-16"), "syntax error"),
        (b"x = 1\ny = '\xe9'\n", "syntax error"),
        ("from __future__ import annotations; import softmaxlite\n", "line 1: .* semicolon"),
    ],
)
def test_a_bad_script_is_refused_and_nothing_is_lost(bundled, write, source, message):
    earlier = write("kept", "submit.py")
    with pytest.raises(InputError, match=message):
        bundled(source)
    assert earlier.read_text() == "kept"


@pytest.mark.parametrize("link", [None, os.link, os.symlink])
def test_the_script_is_never_overwritten(cli, write, link):
    script = output = write("import softmaxlite\n", "mine.py")
    if link:
        link(script, output := script.with_name("other.py"))
    assert "would be overwritten" in cli("bundle", script, "-o", output, status=2)[1]
    assert script.read_text() == "import softmaxlite\n"


def test_what_the_command_says(cli, write, tmp_path):
    write("", "helpers.py")
    script, path = write("import json, helpers, softmaxlite\n", "mine.py"), tmp_path / "submit.py"
    _, notice = cli("bundle", script, "--without", "fast", "--without", "records", "-o", path)
    assert f"wrote {path.stat().st_size:,} bytes" in notice and path.stat().st_size < 30_000
    assert "your own helpers, which" in notice
    assert "fast, cells, records" in cli("bundle", "--without", "slow", "-o", path, status=2)[1]
    assert "absent.py" in cli("bundle", tmp_path / "absent.py", "-o", path, status=2)[1]


def test_the_bundle_wins_over_an_installed_package(bundled):
    _, bundle = bundled("import softmaxlite\nprint(softmaxlite.__file__)")
    assert run(sys.executable, bundle, env=ENV).startswith("bundled/")
