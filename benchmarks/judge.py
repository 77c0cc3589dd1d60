"""Fits the judge's numbers, and says how often it is misled on a field that had no part in the fit.

Each number is tried at other values, one at a time. A setting loses a point for each related pair that it does not
place rightly, and more for each pair that misleads it. Today's setting stays unless another gains by a clear margin.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from unittest.mock import patch

import judge_cases
import numpy as np
import pandas as pd

import warpwise as ww
from warpwise.timing.align import align
from warpwise.timing.judge import verdict, warps
from warpwise.timing.sync import sync
from warpwise.timing.warps import explain

TRIED = {
    "devices": (
        verdict,
        {
            "MIN_EVIDENCE": [3, 9, 13],
            "MAX_BLOCK_SCORE": [np.inf],
            "RIVAL_WEIGHT": [1],
            "STRAY": [0.02],
            "JUMP_PRICE": [1],
            "STEP_PRICE": [1],
            "BORDER_PRICE": [-2],
            "OVERLAP_PRICE": [1],
            "DEFICIT": [8],
        },
    ),
    "takes": (
        warps,
        {"OPEN_GAIN": [0, 6, 12, 24], "PLIANT_GAIN": [0, 14], "CHANCE_GAIN": [0, 0.6, 2], "MIN_LEAD": [0, 0.3]},
    ),
}
MISLED_COST, MARGIN = 5, 5  # points
TODAY = "as it is"


def answer(job, case):
    """Whether it is reliable, and for each row of y its row of x with that row's standard deviation."""
    if job == "takes":
        found = align(case.x, case.y, rigid=False, edits=False, workers=1)
        return found.reliable, found.x_index, found.x_index_std
    found = sync([ww.Recording(values, rate=rate) for values, rate in zip((case.x, case.y), case.rates)], workers=1)
    return found.reliable[1], case.rates[0] * found.times[1], case.rates[0] * found.times_std[1]


def outcome(job, case):
    """Right has four fifths of the marks within twice the slack. Misled has some beyond 3 SD and the slack."""
    reliable, rows, std = answer(job, case)
    if not reliable or case.marks is None:
        return {"right": False, "misled": reliable}
    rows, std = (np.interp(case.marks[:, 1], np.arange(len(values)), values) for values in (rows, std))
    errors = rows - case.marks[:, 0]
    misses = np.abs(errors - np.clip(np.nanmedian(errors), -case.delay, case.delay))
    astray = np.mean(misses > 3 * std + case.slack)
    return {"right": np.mean(misses <= 2 * case.slack) >= 0.8, "misled": astray > (0.25 if job == "takes" else 0.05)}


def once(function):
    """A warp's proposal does not depend on the judge, so that one search serves every setting."""
    results = []

    def remembered(*arguments):
        results[:] = results or [function(*arguments)]
        return results[0]

    return remembered


def outcomes(job, case):
    home, tried = TRIED[job]
    engine = [module for name, module in sys.modules.items() if name.startswith("warpwise.timing")]
    searches = {name: once(getattr(explain, name)) for name in ("same_channels", "learned_near", "learned_relation")}
    with patch.multiple(explain, **searches):
        rows = [{"setting": TODAY, **outcome(job, case)}]
        for name, value in ((name, value) for name, values in tried.items() for value in values):
            with ExitStack() as stack:
                for module in [module for module in engine if getattr(module, name, None) is getattr(home, name)]:
                    stack.enter_context(patch.object(module, name, value))
                rows.append({"setting": f"{name} = {value}", **outcome(job, case)})
    return [row | {"field": case.field, "kind": case.kind, "related": case.marks is not None} for row in rows]


def losses(table):
    points = (table.related & ~table.right) + MISLED_COST * table.misled
    return points.groupby(table.setting, sort=False).sum()


def fitted(table):
    points = losses(table)
    return points.idxmin() if points.min() < points[TODAY] - MARGIN else TODAY


def counted(table, by):
    counts = table.assign(pairs=1).groupby(by, sort=False)[["pairs", "related", "right", "misled"]].sum()
    return pd.concat([counts, counts.sum().to_frame("all").T]) if by != "setting" else counts


def report(table):
    print(counted(table, "setting").assign(loss=losses(table)), f"\nFitted on every field: {fitted(table)}\n")
    chosen = {field: fitted(table[table.field != field]) for field in table.field.unique()}
    left_out = table[table.setting == table.field.map(chosen)]
    print("With each field left out of the fit:")
    print(counted(left_out, "field").assign(setting=pd.Series(chosen)), counted(left_out, "kind"), sep="\n\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with field, takes and utd-mhad")
    parser.add_argument("job", choices=list(TRIED), help="two clocks, by sync; or warps, by align")
    arguments = parser.parse_args()
    cases = getattr(judge_cases, arguments.job)(arguments.data, np.random.default_rng(0))
    with ProcessPoolExecutor() as pool:
        report(pd.DataFrame([row for rows in pool.map(partial(outcomes, arguments.job), cases) for row in rows]))
