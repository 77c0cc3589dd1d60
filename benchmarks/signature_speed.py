"""The time of an enrolment from five references and of a verdict, on one thread."""

from timing import seconds  # isort: skip

import argparse
from functools import partial
from pathlib import Path

import numpy as np

import warpwise as ww
from warpwise.signatures.layouts import find_layout

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "folder", nargs="?", type=Path, help="a set that evaluate recognises; by default, generated writers"
)
if folder := parser.parse_args().folder:
    files = find_layout(folder).writers.values()
    writers = [[[ww.signatures.read(f) for f in group] for group in (w.pool[:5], w.genuine + w.forged)] for w in files]
else:
    writers = [
        (genuine[:5], genuine[5:] + forged) for genuine, forged in (ww.datasets.signatures(seed=k) for k in range(10))
    ]

enrolments, verdicts = [], []
for references, questioned in writers:
    template = ww.signatures.enroll(references)
    enrolments.append(seconds(partial(ww.signatures.enroll, references)))
    verdicts += [seconds(partial(template.verify, signature)) for signature in questioned]
for what, times in (("enrolment", enrolments), ("verdict", verdicts)):
    print("{}: median {:.1f} ms, 99th percentile {:.1f} ms".format(what, *1e3 * np.percentile(times, [50, 99])))
