"""Programs written against the release still see what they saw. See usage.py."""

import json

import pytest
import usage
from pytest import approx

RECORDED = json.loads((usage.HERE / "results.json").read_text("utf-8"))


def assert_same(now, then, place, tolerance):
    """The same values and types, give or take rounding. A mapping may have gained keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, place
            assert_same(now[key], value, f"{place}[{key!r}]", tolerance)
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for i, value in enumerate(then):
            assert_same(now[i], value, f"{place}[{i}]", tolerance)
    elif isinstance(then, float):
        assert now == approx(then, rel=tolerance, abs=tolerance), place
    else:
        assert (type(now), now) == (type(then), then), place


@pytest.mark.parametrize("name", RECORDED)
def test_a_released_program(name):
    tolerance = 1e-14 if name == "version_1_files" else 1e-6  # those are loaded, not fitted
    assert_same(usage.run(name), RECORDED[name], name, tolerance)
