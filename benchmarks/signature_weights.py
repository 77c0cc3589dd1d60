"""Fits the default method's weights by logistic regression, and scores them on writers that the fit did not see."""

import argparse
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from warpwise.signatures import equal_error_rate, read
from warpwise.signatures.dynamic import SHAPE, TIMING, Dynamic
from warpwise.signatures.layouts import find_layout
from warpwise.signatures.trace import trace_of

SHIPPED = {name: weight for name, weight in (SHAPE | TIMING).items() if name != "constant"}
COUNTS, FOLDS = (5, 5, 5, 3, 2), 5  # The rates are those of five references. Fewer show the weights of `few`.


def rows(folder):
    """(trial, writer, references, forged, *terms) for every questioned signature."""
    rng = np.random.default_rng(0)
    for w, files in enumerate(find_layout(folder).writers.values()):
        channels = read(files.pool[0]).channels
        pool, genuine, forged = ([trace_of(read(file), channels) for file in group] for group in files)
        for k, count in enumerate(COUNTS):
            habit = Dynamic([pool[k] for k in rng.choice(10, count, replace=False)])
            for label, traces in enumerate((genuine or pool[10:], forged)):
                for trace in traces:
                    terms = habit.terms(trace)[0]
                    yield w * len(COUNTS) + k, w, count, label, *(terms[name] for name in SHIPPED)


def rates(table, scores):
    table, scores = table[table[:, 2] == 5], scores[table[:, 2] == 5]
    forged = table[:, 3] == 1
    trials = [table[:, 0] == trial for trial in np.unique(table[forged, 0])]
    own = np.mean([equal_error_rate(scores[k & ~forged], scores[k & forged]) for k in trials])
    return f"{equal_error_rate(scores[~forged], scores[forged]):.1%} / {own:.1%}"


def fitted(table):
    return LogisticRegression(class_weight="balanced", max_iter=1000).fit(table[:, 4:], table[:, 3])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="SVC2004 sets or SigComp2011 training sets")
    tables = {folder: np.array(list(rows(folder))) for folder in parser.parse_args().folders}
    every = np.vstack(list(tables.values()))
    models = [fitted(every[every[:, 1] % FOLDS != fold]) for fold in range(FOLDS)]
    for folder, table in tables.items():
        unseen = np.choose(table[:, 1].astype(int) % FOLDS, [m.decision_function(table[:, 4:]) for m in models])
        shipped = table[:, 4:] @ list(SHIPPED.values())
        print(f"{folder.name}: cross-validated {rates(table, unseen)}, shipped weights {rates(table, shipped)}")
    for (name, weight), found in zip(SHIPPED.items(), fitted(every).coef_[0]):
        print(f"{name}: shipped {weight}, fitted {found:.1f}")
