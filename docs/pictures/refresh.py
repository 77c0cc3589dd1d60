"""Draws the manual's pictures again. They are the demo's, in fewer colours so that they stay small."""

import tempfile
from pathlib import Path

from PIL import Image

from warpwise.cli.demo import demo

SHOWN = "walk-synced", "aligned", "filmed", "separated", "compared", "found", "verified"
COLOURS = 96

with tempfile.TemporaryDirectory() as folder:
    demo(Path(folder))
    for name in SHOWN:
        picture = Image.open(Path(folder, f"{name}.png")).convert("RGB")
        picture.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(Path(__file__).with_name(f"{name}.png"), optimize=True)
