"""The nearest-neighbour classifier against tslearn's, on one thread."""

from timing import best_seconds, seconds  # isort: skip

import argparse
from functools import partial
from pathlib import Path

import numpy as np
from tslearn.neighbors import KNeighborsTimeSeriesClassifier
from tslearn.utils import to_time_series_dataset

import warpwise as ww

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path, help="a folder of NAME_TRAIN.ts and NAME_TEST.ts files")
for file in sorted(parser.parse_args().folder.glob("*_TRAIN.ts")):
    sets = [ww.read_collection(file.with_name(file.name.replace("TRAIN", part))) for part in ("TRAIN", "TEST")]
    (train, labels), (test, truth) = ((list(s.series.values()), np.array(list(s.classes.values()))) for s in sets)
    ours = partial(ww.estimators.NeighborsClassifier(band=None, workers=1).fit(train, labels).predict, test)
    peer = KNeighborsTimeSeriesClassifier(1).fit(to_time_series_dataset(train), labels)
    theirs = partial(peer.predict, to_time_series_dataset(test))
    print(
        f"{file.stem[:-6]}: {np.mean(ours() == truth):.1%} right, {np.mean(ours() == theirs()):.0%} as tslearn, "
        f"{best_seconds(theirs, 1) / best_seconds(ours):.0f} times as fast"
    )
    chosen = ww.estimators.NeighborsClassifier(workers=1)
    took = seconds(partial(chosen.fit, train, labels))
    print(f"   with a band of {chosen.band_}, chosen in {took:.2f} s: {chosen.score(test, truth):.1%} right")
