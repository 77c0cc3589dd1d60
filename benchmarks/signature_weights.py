"""Fits the default method's weights by logistic regression, and scores each set with weights fitted on the others."""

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
COUNTS = 5, 5, 5, 3, 2  # The rates are those of five references. Fewer show the weight of `few`.
SHARES = {
    "svc2004/Task1": 0.3,
    "svc2004/sample": 0.06,
    "sigcomp2011/Dutch": 0.08,
    "sigcomp2011/Chinese": 0.08,
    "susig/visual.npz": 0.2,
    "mcyt/writers.npz": 0.28,
}
KINDS = {"susig": ("1", "2", "f"), "mcyt": ("reference", "genuine", "forgery")}


def writers(source):
    """Each one's signatures to draw references from, the later genuine ones, and the forgeries."""
    if source.is_dir():
        for pool, genuine, forged in find_layout(source).writers.values():
            yield [[read(file) for file in files] for files in (pool[:10], genuine or pool[10:], forged)]
        return
    stored = np.load(source)
    points = np.split(stored["points"].astype(float), np.cumsum(stored["lengths"])[:-1])
    channels = ("x", "y", "time", "pressure", "azimuth", "altitude")[: 6 if source.parent.name == "mcyt" else 4]
    signed = {name: Signature(**dict(zip(channels, own.T))) for name, own in zip(stored["names"].tolist(), points)}
    for writer in sorted({name[:3] for name in signed}):
        kinds = KINDS[source.parent.name]
        groups = [[own for name, own in signed.items() if re.match(f"{writer}_{kind}_", name)] for kind in kinds]
        if groups[1]:
            yield groups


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
    """Each set has a constant of its own, or a term would be weighed for telling one device from another."""
    weights = table["set"].map(SHARES) / table.groupby(["set", "forged"])["forged"].transform("size")
    terms = np.c_[table[list(SHIPPED)], pd.get_dummies(table["set"])]
    model = LogisticRegression(C=5e5, max_iter=2000, tol=1e-7).fit(terms, table["forged"], weights)
    return model.coef_[0, : len(SHIPPED)]


def rates(table, weights):
    def rate(part):
        return equal_error_rate(*(part[list(SHIPPED)][part["forged"] == kind] @ weights for kind in (0, 1)))

    own = [rate(part) for _, part in table.groupby(["writer", "draw"]) if part["forged"].any()]
    return f"{rate(table):.1%} / {np.mean(own):.1%}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with svc2004, sigcomp2011, susig and mcyt")
    every = pd.DataFrame([row for name in SHARES for row in rows(parser.parse_args().data, name)])
    for name, table in every[every["count"] == 5].groupby("set"):
        unseen = fitted(every[every["set"] != name])
        print(f"{name} | left out: {rates(table, unseen)} | as shipped: {rates(table, list(SHIPPED.values()))}")
    for (name, weight), found in zip(SHIPPED.items(), fitted(every)):
        print(f"{name}: shipped {weight}, fitted {found:.1f}")
