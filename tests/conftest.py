import os
import shutil
import signal
from pathlib import Path
from typing import NamedTuple

import matplotlib
import numpy as np
import pytest
from browser import GENUINE, OTHER, serving
from playwright.sync_api import expect, sync_playwright

import warpwise as ww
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


@pytest.fixture(scope="module")
def pad_server(tmp_path_factory):
    """Its address and its folder."""
    folder = tmp_path_factory.mktemp("pad") / "my templates"
    with serving(folder) as address:
        yield address, folder


@pytest.fixture
def writers(pad_server):
    """The pad's folder, with Ann and Bo enrolled."""
    for file in pad_server[1].glob("*.template"):
        file.unlink()
    for name, tables in (("Ann", GENUINE), ("Bo", OTHER)):
        ww.signatures.enroll(tables[:5]).save(pad_server[1] / f"{name}.template")
    return pad_server[1]


@pytest.fixture
def new(page, pad_server, writers):
    """The pad's page, for a new writer."""
    page.goto(pad_server[0])
    expect(page.locator("#writers button")).to_have_count(2)
    return page


@pytest.fixture
def ann(new):
    """The pad's page, for Ann."""
    new.click("text=Ann")
    expect(new.locator("#references svg")).to_have_count(5)
    return new


@pytest.fixture
def data():
    """Public recordings, where a copy lies beside the checkout."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not here")
    return folder
