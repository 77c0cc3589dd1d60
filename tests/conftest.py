from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
import pytest

from warpwise.cli import main

matplotlib.use("Agg")


class Ran(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture
def command(capsys, tmp_path, monkeypatch):
    """Runs the command in a scratch folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return Ran(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def data():
    """Public recordings, where a copy lies beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not here")
    return folder
