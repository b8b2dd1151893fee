"""Ctrl-C may come at any line of `partial_fit`, and must leave a model that is fit to keep."""

import copy
import sys
from functools import partial
from itertools import count

import pytest
from pytest import approx
from support import flat

from softmaxlite import Features, InputError, Model


def interrupted(action, line_count):
    """Raise KeyboardInterrupt at the package's n-th line. Return whether it got so far."""
    left = line_count

    def trace(frame, event, _):
        nonlocal left
        if not frame.f_globals.get("__name__", "").startswith("softmaxlite"):
            return None
        if event == "line":
            left -= 1
            if not left:
                raise KeyboardInterrupt
        return trace

    sys.settrace(trace)
    try:
        action()
    except KeyboardInterrupt:
        return True
    finally:
        sys.settrace(None)
    return False


def record(i, **changes):
    return {"x": i % 5 + 1, "job": "uv"[i % 2], "note": f"w{i % 3}", "late": None, **changes}


# Each later batch brings a class, a change of scale, and the end of a window.
STREAMS = {
    "numbers": (None, [[i % 5 + 1.0] for i in range(31)], [[1e4]]),
    "mappings": (None, [{"x": i % 5 + 1} for i in range(31)], [{"x": 9, "new": 2, "k": "v"}]),
    "records": (
        Features(text="note", missing_indicators=True),
        list(map(record, range(31))),
        [record(0, x=None, job="new", note="w1 fresh")],
    ),
    "filled": (Features(drop="note"), list(map(record, range(31))), [record(0, late="now")]),
}


@pytest.mark.sweep
@pytest.mark.parametrize("stream", STREAMS)
def test_at_every_line_of_a_batch_with_a_third_class(tmp_path, monkeypatch, stream):
    monkeypatch.setattr("os.fsync", lambda _: None)
    features, X, later = STREAMS[stream]
    before = Model(features=features).partial_fit(X, [*"ab" * 15, "a"])
    before.coef_  # noqa: B018 (it is cached, and must not go stale)
    path, seen = tmp_path / "m", set()
    for line_count in count(1, 3 if stream == "filled" else 1):
        model = copy.copy(before)
        if not interrupted(partial(model.partial_fit, later, ["c"]), line_count):
            break
        probabilities = model.predict_proba(X[:1] + later)
        assert len(probabilities[0]) == len(model.classes_), line_count
        assert len(model.coef_[0]) == len(model.terms_), line_count
        model.save(path)
        assert flat(Model.load(path).predict_proba(X[:1] + later)) == approx(flat(probabilities))
        assert model.partial_fit(later, ["c"]).classes_ == [*"abc"]
        seen.add(len(probabilities[0]))
    assert seen == {2, 3}


@pytest.mark.parametrize("damage", ["biases", "spreads"])
def test_save_never_writes_what_load_would_refuse(tmp_path, damage):
    model, path = Model().partial_fit([[0], [1]], [0, 1]), tmp_path / "m"
    model.save(path)
    good, predictor = path.read_bytes(), model._learner.predictor  # noqa: SLF001
    setattr(predictor, damage, {"biases": [float("nan")], "spreads": []}[damage])
    with pytest.raises(InputError, match=f"not written.*{damage}"):
        model.save(path)
    assert path.read_bytes() == good
