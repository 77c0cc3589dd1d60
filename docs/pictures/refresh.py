"""Draws the manual's pictures again: the demo's, and the pad's page. They have few colours, so that they stay small."""

import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from warpwise.cli.demo import demo

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
import browser

SHOWN = "walk-synced", "aligned", "filmed", "separated", "compared", "found", "verified", "pad"
COLOURS = 96


def photograph_pad(folder):
    with browser.serving(folder / "templates") as address, sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = chromium.new_page(viewport={"width": 1280, "height": 640})
        page.goto(address)
        browser.enrol(page, "Example", browser.GENUINE[:5])
        page.wait_for_selector("#check")
        browser.sign(page, browser.FORGED[0])
        browser.check(page, "Rejected")
        page.locator("#file").evaluate("line => line.remove()")  # It would show a scratch folder.
        page.screenshot(path=folder / "pad.png", full_page=True, animations="disabled")


with tempfile.TemporaryDirectory() as folder:
    demo(Path(folder))
    photograph_pad(Path(folder))
    for name in SHOWN:
        picture = Image.open(Path(folder, f"{name}.png")).convert("RGB")
        picture.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(
            Path(__file__).with_name(f"{name}.png"), optimize=True
        )
