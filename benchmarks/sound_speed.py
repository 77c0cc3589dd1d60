"""sync on two sound files, beside audalign and audio-offset-finder. Each reads the files."""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

from timing import best_seconds  # isort: skip

import numpy as np
import soundfile

import warpwise as ww

# The peers pin an older NumPy and need FFmpeg, so they run in an environment of their own.
PEERS = """
import contextlib, json, sys
from timing import best_seconds
import audalign
from audio_offset_finder.audio_offset_finder import find_offset_between_files

first, second = sys.argv[1:]
quickest = audalign.CorrelationRecognizer()
quickest.config.multiprocessing = False

def by_audalign(recogniser=None):
    shifts = audalign.align_files(first, second, recognizer=recogniser)
    return shifts and shifts["second.wav"] - shifts["first.wav"]

def by_offset_finder():
    return find_offset_between_files(first, second)["time_offset"]

with contextlib.redirect_stdout(sys.stderr):
    calls = by_audalign, lambda: by_audalign(quickest), by_offset_finder
    results = [(best_seconds(call, 3), call()) for call in calls]
print(json.dumps(results))
"""
CASES = {  # the seconds of each file, and where the second starts
    "half a minute": (30, 8.0),
    "half a minute of something else": (30, 70.0),
    "two minutes": (120, 8.0),
}


def by_sync(files):
    return ww.sync([ww.read(file) for file in files], workers=1).offsets[1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sound", type=Path, help="a sound file of over two minutes")
    parser.add_argument("python", help="the Python of an environment that has the peers")
    arguments = parser.parse_args()
    sound, rate = soundfile.read(arguments.sound, always_2d=True)
    print("| seconds taken (offset found) | sync | audalign | by correlation, in one process | audio-offset-finder |")
    for name, (seconds, late) in CASES.items():
        first, second = (sound[int(start * rate) :][: seconds * rate, 0] for start in (0, late))
        second = second + np.random.default_rng(0).normal(0, 0.2 * second.std(), len(second))
        with tempfile.TemporaryDirectory() as folder:
            files = [f"{folder}/first.wav", f"{folder}/second.wav"]
            for file, values in zip(files, (first, second)):
                soundfile.write(file, values, rate)
            ours = best_seconds(lambda files=files: by_sync(files), 3), by_sync(files)
            line = [arguments.python, "-c", PEERS, *files]
            theirs = json.loads(subprocess.run(line, capture_output=True, check=True, cwd=Path(__file__).parent).stdout)
        cells = (f"{took:.2f} ({'none' if offset is None else f'{offset:.5f}'})" for took, offset in [ours, *theirs])
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
