import gzip
import io
import tempfile
import zipfile

import pytest

from softmaxlite import InputError, Model
from softmaxlite.storage import transfer

X = [{"größe": 1, "😀": "é"}, {"größe": 5, "😀": "\ud800"}]
MODEL = Model().fit(X, ["ça", "là"])


@pytest.mark.parametrize(
    "make",
    [
        io.BytesIO,
        io.StringIO,
        lambda: io.TextIOWrapper(io.BytesIO(), "ascii"),
        lambda: tempfile.NamedTemporaryFile("w+", encoding="utf-16"),  # noqa: SIM115
        tempfile.SpooledTemporaryFile,
    ],
)
def test_an_open_file_is_used_and_left_open(make):
    with make() as file:
        MODEL.save(file)
        with pytest.raises(InputError, match="seek"):
            Model.load(file)
        file.seek(0)
        loaded = Model.load(file)
        assert not file.closed
    assert (loaded.predict_proba(X), loaded.classes_) == (MODEL.predict_proba(X), MODEL.classes_)


def test_archives(tmp_path):
    with zipfile.ZipFile(tmp_path / "plugin.zip", "w") as archive:
        MODEL.save(zipfile.Path(archive, "model.json"))
    assert Model.load(zipfile.Path(tmp_path / "plugin.zip", "model.json")).coef_ == MODEL.coef_
    with gzip.open(tmp_path / "m.gz", "wb") as file:
        MODEL.save(file)
    with gzip.open(tmp_path / "m.gz", "rt", encoding="utf-8") as file:
        assert Model.load(file).coef_ == MODEL.coef_


def test_the_limit_holds_for_a_stream_with_no_end(monkeypatch):
    class Endless:
        def read(self, size):
            return "{" * size

    monkeypatch.setattr(transfer, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="limit"):
        Model.load(Endless())
    file = io.BytesIO()
    with pytest.raises(InputError, match="limit"):
        MODEL.save(file)
    assert not file.getvalue()
