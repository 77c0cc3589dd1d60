"""align on two performances of one song, beside synctoolbox. Each starts from the decoded sound, on one thread."""

import argparse
import json
import subprocess
from pathlib import Path

from timing import best_seconds  # isort: skip

import numpy as np

import warpwise as ww

# The peer's own recipe for high resolution: chroma and onsets at 50 Hz, the best key, and multiscale DTW.
PEER = """
import contextlib, json, sys
from timing import best_seconds
import librosa
from synctoolbox.dtw import mrmsdtw, utils
from synctoolbox.feature import chroma, dlnco, pitch, pitch_onset
from synctoolbox.feature.utils import estimate_tuning

RATE, FRAMES = 22050, 50
sounds, paths = [librosa.load(file, sr=RATE)[0] for file in sys.argv[1:]], []

def features(sound):
    tuning = estimate_tuning(sound, RATE)
    pitches = pitch.audio_to_pitch_features(sound, RATE, feature_rate=FRAMES, tuning_offset=tuning)
    classes = chroma.quantize_chroma(chroma.pitch_to_chroma(pitches))
    onsets = pitch_onset.audio_to_pitch_onset_features(sound, RATE, tuning_offset=tuning)
    return classes, dlnco.pitch_onset_features_to_DLNCO(onsets, classes.shape[1], FRAMES)

def aligned():
    (x, x_onsets), (y, y_onsets) = map(features, sounds)
    key = utils.compute_optimal_chroma_shift(*(chroma.quantized_chroma_to_CENS(c, 201, 50, FRAMES)[0] for c in (x, y)))
    y, y_onsets = (utils.shift_chroma_vectors(own, key) for own in (y, y_onsets))
    path = mrmsdtw.sync_via_mrmsdtw(x, y, x_onsets, y_onsets, input_feature_rate=FRAMES)
    paths.append(utils.make_path_strictly_monotonic(path) / FRAMES)

with contextlib.redirect_stdout(sys.stderr):
    took = best_seconds(aligned, 2)
print(json.dumps([took, paths[-1].tolist()]))
"""


def row(name, took, times, bars):
    misses = 1e3 * np.fmin(np.abs(times - bars), 1)
    return f"| {name} | {took:.1f} | {misses.mean():.0f} | {np.median(misses):.0f} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "song", type=Path, help="a folder with 0.ogg, 1.ogg, and each bar's seconds in both as bars.txt"
    )
    parser.add_argument("python", help="the Python of an environment that has synctoolbox")
    arguments = parser.parse_args()
    files = [(arguments.song / f"{k}.ogg").resolve() for k in (0, 1)]
    sounds, (x_bars, y_bars) = [ww.read(file) for file in files], np.loadtxt(arguments.song / "bars.txt").T
    print("| | seconds | mean miss, ms | median |")
    took = best_seconds(lambda: ww.align(*sounds, workers=1), 2)
    print(row("align", took, ww.align(*sounds).time_map(y_bars), x_bars), flush=True)
    line = [arguments.python, "-c", PEER, *files]
    ran = subprocess.run(line, capture_output=True, check=True, cwd=Path(__file__).parent)
    took, (x_times, y_times) = json.loads(ran.stdout)
    print(row("synctoolbox", took, np.interp(y_bars, y_times, x_times), x_bars))
