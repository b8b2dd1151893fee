"""Programs written against each release still see what they saw. See usage*.py."""

import json

import pytest
import usage
import usage_66038b4  # noqa: F401 (it adds its programs to those of `usage`)
from pytest import approx

RECORDED = {
    name: result
    for path in sorted(usage.HERE.glob("results*.json"))
    for name, result in json.loads(path.read_text("utf-8")).items()
}


# These numbers were wrong, as a row's whole count went to one fold. test_folds.py has the truth.
CORRECTED = "selection[2][1]"


def assert_same(now, then, place, tolerance):
    """The same values and types, give or take rounding. A mapping may have gained keys."""
    if place.startswith(CORRECTED) and isinstance(then, (int, float)):
        assert isinstance(now, (int, float)), place
    elif isinstance(then, dict):
        for key, value in then.items():
            assert key in now, place
            assert_same(now[key], value, f"{place}[{key!r}]", tolerance)
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for i, value in enumerate(then):
            assert_same(now[i], value, f"{place}[{i}]", tolerance)
    elif isinstance(then, float):
        assert now == approx(then, rel=tolerance, abs=tolerance, nan_ok=True), place
    else:
        assert (type(now), now) == (type(then), then), place


def test_every_program_has_a_record():
    assert set(RECORDED) == set(usage.PROGRAMS)


@pytest.mark.sweep
@pytest.mark.parametrize("name", RECORDED)
def test_a_released_program(name):
    tolerance = 1e-14 if name.startswith("version_") else 1e-6  # those are loaded, not fitted
    assert_same(usage.run(name), RECORDED[name], name, tolerance)
