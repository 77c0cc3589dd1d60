"""Paths through blocks' scores at every lag: straight ones, and the likeliest that drifts and jumps (Viterbi)."""

import numpy as np

from warpwise.kernels.jit import Array, kernel

JUMPED = 2  # in place of a step of -1, 0 or 1


@kernel
def best_lags(scores: Array, centres: Array, step_price: float, jump_price: float) -> Array:
    """`scores` is (blocks, cells), and a block's cell c is the lag `centres[block] + c`."""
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
            fresh[c], moves[b, c] = best + scores[b, c], move
            if fresh[c] > fresh[leaders[b]]:
                leaders[b] = c
        totals, fresh = fresh, totals
    lags, c = np.empty(blocks, np.int64), leaders[blocks - 1]
    for b in range(blocks - 1, -1, -1):
        lags[b] = centres[b] + c
        if b:
            c = leaders[b - 1] if moves[b, c] == JUMPED else lags[b] - moves[b, c] - centres[b - 1]
    return lags


@kernel
def best_sums(scores: Array, starts: Array, count: int) -> tuple[Array, Array]:
    """For each of `count` places: the largest sum of `scores[block, starts[line, block] + place]`, and its line."""
    best, lines, totals = np.full(count, -np.inf, np.float32), np.zeros(count, np.int64), np.empty(count, np.float32)
    for line in range(len(starts)):
        totals[:] = 0
        for block in range(len(scores)):
            row = scores[block, starts[line, block] :]
            for place in range(count):
                totals[place] += row[place]
        for place in range(count):
            if totals[place] > best[place]:
                best[place], lines[place] = totals[place], line
    return best, lines
