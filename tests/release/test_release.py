"""A program written for the last release sees what it saw, unless the changelog says otherwise."""

import json
import re

import pytest
import usage
from pytest import approx
from support import ROOT

RECORDED = json.loads((usage.HERE / "results.json").read_text("utf-8"))

# Each upgrade step of CHANGELOG.md, by the words that open it, and the results that it explains.
# A result is named by a part of its place.
EXPLAINED = {
    "Copies of a row stay in one fold": ["selection/2/1", "judging/5"],
    "Mappings with the same keys, and frames, are records": [
        "numbers in strings",
        "a frame's features",
        "a frame with no names",
        "a missing cell in a frame",
        "kinds_of_row/2",  # the order of the terms
        "inference/2",
    ],
    "An absent column is an error": ["an absent key", "an absent column"],
    "Booleans": ["booleans in a frame", "booleans in mappings"],
    "A label among the features is an error": ["a label among the features"],
    'The default of `missing` is `"auto"`': ["the default of missing", "missing"],
    "`Dataset.X` is read-only": ["the rows of a file", "an edit"],
    "A model of texts takes no counts of words": ["counts for a text", "words in an export"],
    "Strings of numbers sort as numbers": ["strings of numbers as labels"],
    "Ids are left out": ["readers/3", "commands_on_folds/0"],
    "Clustered and survey errors use t": [
        f"{summary}/{field}"
        for summary in ("folds_and_sandwiches/3", "commands_on_folds/1")
        for field in ("p", "conf_int", "odds_ratio_conf_int")
    ],
    "Results have more fields": [
        "an evaluation unpacks",
        "a choice unpacks",
        "a summary unpacks",
        "a step unpacks",
    ],
    "Model files are version 4": ["seconds in a file", "the version of a file"],
    "An export reads rows as its model does": [
        "a small export of a table",
        "an export with no checks",
    ],
    "A flag that would do nothing is an error": ["a flag that is ignored", "a flag with no effect"],
    "`--without records`": ["mappings without records"],
}
PLACES = tuple(f"/{place}/" for places in EXPLAINED.values() for place in places)


def differences(now, then, place):
    """The places whose values or types differ, give or take rounding. A mapping may gain keys."""
    if isinstance(then, dict) and isinstance(now, dict) and now.keys() >= then.keys():
        for key, value in then.items():
            yield from differences(now[key], value, f"{place}/{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        for i, value in enumerate(then):
            yield from differences(now[i], value, f"{place}/{i}")
    elif isinstance(then, float) and isinstance(now, (int, float)):
        if now != approx(then, rel=1e-6, abs=1e-6, nan_ok=True):
            yield place
    elif (type(now), now) != (type(then), then):
        yield place


def test_every_part_has_a_record():
    assert set(RECORDED) == set(usage.PROGRAMS)


def test_the_changelog_has_every_step():
    openings = re.findall(r"(?m)^- \*\*(.*?)\.\*\*", (ROOT / "CHANGELOG.md").read_text("utf-8"))
    assert set(EXPLAINED) <= set(openings)


@pytest.mark.sweep
@pytest.mark.parametrize("name", RECORDED)
def test_only_what_the_changelog_explains_has_changed(name, monkeypatch):
    monkeypatch.setattr(usage.Model.__init__, "__defaults__", (1.0,))  # the upgrade step, C=1
    changed = differences(usage.run(name), RECORDED[name], name)
    assert [place for place in changed if not any(x in f"/{place}/" for x in PLACES)] == []
