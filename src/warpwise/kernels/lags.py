"""The likeliest lag of each block, where the lag drifts a sample at a time and now and then jumps (Viterbi)."""

import numpy as np

from warpwise.kernels.jit import Array, kernel

FAINT = 0.25
JUMPED = 2  # in place of a step of -1, 0 or 1


@kernel
def best_lags(scores: Array, centres: Array, floor: float, step_price: float, jump_price: float) -> Array:
    """`scores` is (blocks, cells), and a block's cell c is the lag `centres[block] + c`.

    Scores below `floor` count for little.
    """
    blocks, cells = scores.shape
    moves, leaders = np.zeros((blocks, cells), np.int8), np.zeros(blocks, np.int64)
    totals, fresh = np.zeros(cells), np.zeros(cells)
    for b in range(blocks):
        slide = centres[b] - centres[max(b - 1, 0)]
        jumped = totals[leaders[b - 1]] - jump_price if b else 0.0
        for c in range(cells):
            best, move = jumped, JUMPED
            for step in (0, -1, 1):
                before = c + slide - step
                if 0 <= before < cells and totals[before] - abs(step) * step_price >= best + abs(step) * 1e-9:
                    best, move = totals[before] - abs(step) * step_price, step
            fresh[c], moves[b, c] = best + max(scores[b, c], floor + FAINT * (scores[b, c] - floor)), move
            if fresh[c] > fresh[leaders[b]]:
                leaders[b] = c
        totals, fresh = fresh, totals
    lags, c = np.empty(blocks, np.int64), leaders[blocks - 1]
    for b in range(blocks - 1, -1, -1):
        lags[b] = centres[b] + c
        if b:
            c = leaders[b - 1] if moves[b, c] == JUMPED else lags[b] - moves[b, c] - centres[b - 1]
    return lags
