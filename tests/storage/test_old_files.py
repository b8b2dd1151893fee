"""Models that each release saved still give the answers that it recorded for them.

Version 1 is from commit 02d9d97, version 2 from 66038b4, and version 3 from e7acb84.
fixtures/record.py records a release. No fixture is ever rewritten.
"""

import json

import pytest
from pytest import approx
from support import ROOT, defined, flat

from softmaxlite import Model
from softmaxlite.export import write_predictor

FIXTURES = ROOT / "tests" / "fixtures"
RECORDED = {
    name: answers
    for path in sorted(FIXTURES.glob("answers-v*.json"))
    for name, answers in json.loads(path.read_text("utf-8")).items()
}
LEARNT = "after learning the answers reversed"


def rows_of(name):
    """JSON's keys are only strings, so the rows of LIBSVM are recorded as pairs."""
    records = RECORDED[name]["records"]
    return list(map(dict, records)) if "libsvm" in name else records


def test_every_model_has_its_answers():
    assert set(RECORDED) == {path.name for path in FIXTURES.glob("model-v*.json")}


@pytest.mark.parametrize("name", RECORDED)
def test_it_answers_as_it_did_and_so_do_its_copy_and_its_export(tmp_path, name):
    then, rows, model = RECORDED[name], rows_of(name), Model.load(FIXTURES / name)
    expected = approx(flat(then["probabilities"]), rel=0, abs=1e-12)
    model.save(tmp_path / "again.json")
    for opened in model, Model.load(tmp_path / "again.json"):
        assert (opened.classes_, opened.C_) == (then["classes"], then["C"])
        assert flat(opened.predict_proba(rows)) == expected
        assert opened.predict(rows) == then["answers"]
    write_predictor(model, tmp_path / "predictor.py")
    assert flat(map(defined(tmp_path / "predictor.py")["predict_proba"], rows)) == expected


@pytest.mark.parametrize("name", [name for name in RECORDED if LEARNT in RECORDED[name]])
def test_online_learning_goes_on_from_its_state(tmp_path, name):
    then, rows = RECORDED[name], rows_of(name)
    Model.load(FIXTURES / name).save(tmp_path / "again.json")
    for path in FIXTURES / name, tmp_path / "again.json":
        model = Model.load(path).partial_fit(rows, then["answers"][::-1])
        assert flat(model.predict_proba(rows)) == approx(flat(then[LEARNT]), rel=0, abs=1e-12)
