import importlib.util
import os
from collections import Counter
from pathlib import Path

import pytest

import softmaxlite
from softmaxlite.cli import main

SWEEP_STRIDE = 11  # a prime, so that the cases that are kept do not follow one parameter's cycle


def pytest_collection_modifyitems(items):
    """A slow test with many cases is marked `sweep`. Unless all are asked for, a sample runs."""
    if os.environ.get("SOFTMAXLITE_SWEEPS"):
        return
    seen = Counter()
    for item in items:
        if item.get_closest_marker("sweep"):
            if seen[item.function] % SWEEP_STRIDE:
                item.add_marker(pytest.mark.skip("SOFTMAXLITE_SWEEPS is not set"))
            seen[item.function] += 1


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets: see docs/data-sets.md."""
    if not os.environ.get("SOFTMAXLITE_DATA"):
        pytest.skip("SOFTMAXLITE_DATA is not set")
    return Path(os.environ["SOFTMAXLITE_DATA"]).resolve()


@pytest.fixture(scope="session")
def bundle_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("bundle") / "bundled.py"
    assert main(["bundle", "-o", str(path)]) == 0
    return path


@pytest.fixture(scope="session")
def readable_path(tmp_path_factory):
    path = tmp_path_factory.mktemp("bundle") / "readable.py"
    assert main(["bundle", "--readable", "-o", str(path)]) == 0
    return path


@pytest.fixture(scope="session", params=["package", "bundle"])
def lib(request):
    """The core tests run twice: on the package, and on the one-file bundle."""
    if request.param == "package":
        return softmaxlite
    spec = importlib.util.spec_from_file_location("bundled", request.getfixturevalue("bundle_path"))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.txt"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def cli(capsys):
    """Runs a command that must end with this status; gives its output and its notices."""

    def cli(*arguments, status=0):
        code = main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert code == status, err
        return out, err

    return cli
