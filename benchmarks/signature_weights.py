"""Fits the default method's weights by logistic regression, and scores them on writers and sets that it did not see."""

import argparse
import re
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from warpwise.signatures import Signature, equal_error_rate, read
from warpwise.signatures.dynamic import SHAPE, TIMING, Dynamic
from warpwise.signatures.layouts import find_layout
from warpwise.signatures.references import References

SHIPPED = {name: weight for name, weight in (SHAPE | TIMING).items() if name != "constant"}
COUNTS, FOLDS = (5, 5, 5, 3, 2), 4  # The rates are those of five references. Fewer show the weights of `few`.
SHARES = {
    "svc2004/Task1": 0.4,
    "svc2004/sample": 0.1,
    "sigcomp2011/Dutch": 0.1,
    "sigcomp2011/Chinese": 0.1,
    "susig": 0.3,
}


def writers(folder):
    """Each one's first ten genuine signatures, the later ones, and the forgeries."""
    if folder.name != "susig":
        for pool, genuine, forged in find_layout(folder).writers.values():
            yield [[read(file) for file in files] for files in (pool[:10], genuine or pool[10:], forged)]
        return
    stored = np.load(folder / "visual.npz")
    points = np.split(stored["points"], np.cumsum(stored["lengths"])[:-1])
    signed = {name: Signature(*own.T[:4]) for name, own in zip(stored["names"].tolist(), points)}
    for writer in sorted({name[:3] for name in signed if "_2_" in name}):
        yield [[own for name, own in signed.items() if re.match(f"{writer}_{kind}_", name)] for kind in "12f"]


def rows(data, name):
    rng = np.random.default_rng(0)
    for writer, (pool, *tested) in enumerate(writers(data / name)):
        for draw, count in enumerate(COUNTS):
            references = References([pool[k] for k in rng.choice(len(pool), count, replace=False)])
            habit, trial = Dynamic(references.used), {"set": name, "writer": writer, "draw": draw, "count": count}
            for forged, signatures in enumerate(tested):
                usable = (own for own in signatures if all(map(own.has, references.channels)))
                yield from (trial | {"forged": forged} | habit.terms(references.trace_of(own))[0] for own in usable)


def fitted(table):
    weights = table["set"].map(SHARES) / table.groupby(["set", "forged"])["forged"].transform("size")
    return LogisticRegression(C=5e5, max_iter=2000, tol=1e-7).fit(table[list(SHIPPED)], table["forged"], weights)


def unseen(table, folds):
    scores = np.empty(len(table))
    for fold in folds.unique():
        scores[folds == fold] = fitted(table[folds != fold]).decision_function(table[folds == fold][list(SHIPPED)])
    return scores


def rates(table, column):
    def rate(part):
        return equal_error_rate(*(part[column][part["forged"] == kind] for kind in (0, 1)))

    own = [rate(part) for _, part in table.groupby(["writer", "draw"]) if part["forged"].any()]
    return f"{rate(table):.1%} / {np.mean(own):.1%}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with svc2004, sigcomp2011 and susig")
    every = pd.DataFrame([row for name in SHARES for row in rows(parser.parse_args().data, name)])
    every["shipped"] = every[list(SHIPPED)] @ list(SHIPPED.values())
    every["other writers"], every["other sets"] = unseen(every, every["writer"] % FOLDS), unseen(every, every["set"])
    for name, table in every[every["count"] == 5].groupby("set"):
        print(name, *(f"| {own}: {rates(table, own)}" for own in ("shipped", "other writers", "other sets")))
    for (name, weight), found in zip(SHIPPED.items(), fitted(every).coef_[0]):
        print(f"{name}: shipped {weight}, fitted {found:.1f}")
