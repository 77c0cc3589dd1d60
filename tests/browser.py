"""The real pad on loopback, and signing on its page."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import pandas as pd
from playwright.sync_api import expect

import warpwise as ww

GENUINE, FORGED = ww.datasets.signatures()
OTHER = ww.datasets.signatures(seed=3)[0]
INKED = """() => { const paper = document.getElementById("paper");
  const pixels = paper.getContext("2d").getImageData(0, 0, paper.width, paper.height).data;
  let [count, red, right] = [0, 0, 0];
  for (let k = 0; k < pixels.length; k += 4)
    if (pixels[k + 3] > 128) [count, red, right] = [count + 1, pixels[k], Math.max(right, (k / 4) % paper.width)];
  return { count, red, right: right / paper.width }; }"""


@contextmanager
def running(words, folder):
    """Gives the address. The pad's settings are kept beside the folder."""
    places = dict.fromkeys(["XDG_CONFIG_HOME", "APPDATA"], str(folder.parent / "settings"))
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=os.environ | places) as server:
        try:
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()


def serving(folder):
    return running([sys.executable, "-m", "warpwise", "pad", "--no-browser", "--templates", folder], folder)


def events_of(page, table, device="pen", steady=False):
    """A signature as the browser's own input, with its times and pressures."""
    page.locator("#paper").scroll_into_view_if_needed()
    box, start = page.locator("#paper").bounding_box(), time.time()
    ink = np.c_[table["x"], -np.asarray(table["y"])]
    ink = (ink - ink.min(0)) / max(np.ptp(ink, axis=0) / [0.55 * box["width"], 0.6 * box["height"]])
    ink += [box["x"] + 20, box["y"] + 15]
    down = np.flatnonzero(table["pressure"] > 0)
    strokes = np.split(
        down, np.flatnonzero((np.diff(down) > 1) | (np.diff(table.get("stroke", ink[:, 0] * 0)[down]) > 0)) + 1
    )
    for stroke in strokes:
        kinds = ["mousePressed", *["mouseMoved"] * (len(stroke) - 1), "mouseReleased"]
        for kind, k in zip(kinds, [*stroke, stroke[-1]]):
            event = {"type": kind, "x": ink[k, 0], "y": ink[k, 1], "button": "left", "buttons": 1, "clickCount": 1}
            event |= {"pointerType": device, "timestamp": start + table["time"][k] / 1000}
            if device == "pen":
                tilt = 25 if steady else round(10 + 30 * k / len(ink))
                event |= {"force": min(table["pressure"][k] / 1200, 1), "tiltX": tilt, "tiltY": 20}
            yield event


def sign(page, table, device="pen", steady=False):
    send(page, events_of(page, table, device, steady))


def send(page, events):
    session = page.context.new_cdp_session(page)
    for event in events:
        session.send("Input.dispatchMouseEvent", event)


def rest_palm(page):
    """It lands on the lower right of the paper, and stays."""
    box = page.locator("#paper").bounding_box()
    palm = {"x": box["x"] + 0.85 * box["width"], "y": box["y"] + 0.85 * box["height"], "radiusX": 12, "radiusY": 12}
    page.context.new_cdp_session(page).send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [palm]})


def keep(page, tables, device="pen"):
    for count, table in enumerate(tables, page.locator("#references svg").count() + 1):
        sign(page, table, device)
        page.click("#keep")
        expect(page.locator("#references svg")).to_have_count(count)


def enrol(page, name, tables, device="pen"):
    page.fill("#name", name)
    keep(page, tables, device)
    page.click("#save")


def check(page, title):
    page.click("#check")
    expect(page.locator("#title")).to_contain_text(title)


def downloaded(page, button="#download"):
    with page.expect_download() as download:
        page.click(button)
    return pd.read_csv(download.value.path()), download.value.suggested_filename


def tap(page, across, down):
    box = page.locator("#paper").bounding_box()
    at = {
        "x": box["x"] + across * box["width"],
        "y": box["y"] + down * box["height"],
        "button": "left",
        "clickCount": 1,
    }
    send(page, [at | {"type": kind, "pointerType": "pen", "force": 0.5} for kind in ("mousePressed", "mouseReleased")])
