"""Which code a fit runs, found by tracing it; and that both backends reach one optimum."""

import re
from functools import partial
from math import inf

import pytest
from pytest import approx
from support import EXAMPLE, ROOT, documents, flat, problem, traced

from softmaxlite import Model
from softmaxlite.formats import read
from softmaxlite.inference import summarize
from softmaxlite.selection import choose_C

LESSON = {"linalg", "softmax", "objective", "scaling", "solvers.newton", "evidence", "training"}
PLUMBING = {"model", "inputs", "options", "choice", "problem", "fitted"}  # and what reads the rows


def modules_run(action):
    return {
        module
        for module, _ in traced(action)
        if not module.startswith(("data.", "records.", "formats."))
    }


def uses_fast(action):
    return any(module.startswith("fast") for module in modules_run(action))


def test_a_small_fit_runs_the_files_that_the_docs_say():
    X, y = problem(100, 4, 3)
    run = {module.replace(".", "/") + ".py" for module, _ in traced(lambda: Model().fit(X, y))}
    tutorial = (ROOT / "docs" / "tutorial.md").read_text("utf-8")
    section = tutorial.split("## One fit")[1].split("\n##")[0]
    assert run == set(re.findall(r"\.\./src/softmaxlite/([\w/.]+)", section))
    assert f"runs {len(run)} files" in (ROOT / "README.md").read_text("utf-8")


def test_the_example_runs_the_lesson_and_no_other_mathematics():
    data = read(EXAMPLE)
    assert modules_run(data.fit) == LESSON | PLUMBING
    assert {("linalg", "matvec"), ("softmax", "softmax")} <= set(traced(data.fit))


@pytest.mark.parametrize(
    "name, flags",
    [
        ("uci/iris.data", {}),
        ("uci/wine.data", {"label": 1}),
        ("tables/penguins.csv", {"label": "species"}),
    ],
)
def test_so_do_the_sets_of_a_course(data, name, flags):
    table = read(data / name, **flags)
    assert modules_run(table.fit) == LESSON | PLUMBING
    assert not uses_fast(lambda: table.fit().predict(table.X))


@pytest.mark.sweep
@pytest.mark.filterwarnings("ignore::softmaxlite.FitWarning")
@pytest.mark.parametrize("mappings", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"solver": "gd"},
        {"solver": "newton"},
        {"solver": "lbfgs", "C": inf},
        {"solver": "lbfgs", "l1_ratio": 1},
        {"time_limit": 1000},
    ],
    ids=str,
)
def test_lists_stay_on_the_reference_backend_at_any_size(mappings, options):
    X, y = documents(3000, 30, 2) if mappings else problem(800, 26, 2)

    def use(backend):
        return lambda: Model(backend=backend, max_iter=1, **options).fit(X, y).predict(X)

    assert not uses_fast(use("lists")) and uses_fast(use("auto"))


def test_the_switch_is_where_the_tutorial_says():
    X, y = problem(393, 30, 2, noise=5)
    assert uses_fast(lambda: Model(C=0.01).fit(X, y))
    assert not uses_fast(lambda: Model(C=0.01).fit(X[:392], y[:392]))


def test_few_rows_with_many_weights_are_not_small():
    assert uses_fast(lambda: Model().fit(*documents(40, 3000, 10)))


def test_small_searches_and_summaries_stay_there_too():
    X, y = problem(40, 2, 3, noise=4)
    assert not uses_fast(lambda: (choose_C(Model(), X, y, Cs=[1, 2]), summarize(X, y)))


@pytest.mark.filterwarnings("ignore::softmaxlite.FitWarning")
def test_a_limit_that_one_iteration_could_break_uses_fast():
    X, y = problem(100, 20, 3)
    assert not uses_fast(lambda: Model(time_limit=20).fit(X, y))
    assert uses_fast(lambda: Model(time_limit=0.1).fit(X, y))
    for long_iteration in {"l1_ratio": 1}, {"C": inf, "solver": "lbfgs"}:
        assert uses_fast(partial(Model(time_limit=20, **long_iteration).fit, X, y))
    assert uses_fast(lambda: Model(time_limit=0.01, solver="lbfgs", backend="lists").fit(X, y))


def test_descent_never_scales():
    run = modules_run(lambda: Model(solver="gd").fit(*problem(30, 2, 3)))
    assert run - PLUMBING == {"linalg", "softmax", "objective", "solvers.descent", "training"}


@pytest.mark.parametrize("mappings", [False, True])
@pytest.mark.parametrize("solver", ["newton", "lbfgs"])
@pytest.mark.parametrize(
    "options",
    [{}, {"standardize": False}, {"fit_intercept": False}, {"l1_ratio": 0.5}, {"C": 1e3}],
    ids=str,
)
def test_both_backends_reach_one_optimum(mappings, solver, options):
    X, y = problem(120, 4, 3, noise=2)
    X = [[1e3 * a + 500, b * (b > 1), None if c > 1.8 else c, d**5] for a, b, c, d in X]
    if mappings:
        X = [
            {"kind": "uvw"[i % 3], **{j: x for j, x in enumerate(row) if x != 0}}
            for i, row in enumerate(X)
        ]
    weights = [1 + i % 4 for i in range(120)]
    reference, fast = (
        Model(backend=backend, solver=solver, tol=1e-14, missing="median", **options).fit(
            X, y, weights
        )
        for backend in ("lists", "packed")
    )
    assert reference.history_[-1].objective == approx(fast.history_[-1].objective, rel=1e-10)
    assert flat(reference.predict_proba(X)) == approx(flat(fast.predict_proba(X)), abs=1e-5)
