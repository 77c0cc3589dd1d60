import os
import shutil
import signal
from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from warpwise.cli import main

matplotlib.use("Agg")
signal.signal(signal.SIGINT, signal.default_int_handler)  # A run in the background would ignore the tests' Ctrl-C.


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


@pytest.fixture(scope="module")
def chromium():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        expect.set_options(timeout=30_000)
        # Each event takes a frame.
        yield playwright.chromium.launch(executable_path=program, args=["--disable-frame-rate-limit"])


@pytest.fixture
def page(chromium):
    """A page on which a script's error fails the test."""
    with chromium.new_context(has_touch=True) as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


@pytest.fixture
def data():
    """Public recordings, where a copy lies beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not here")
    return folder
