"""The posterior over warps whose speed may change at every sample: a forward-backward pass over (speed, offset).

Each step has a window of cells, which follows a first guess. Speed q moves a warp `moves[q]` cells, or one more with
chance `shares[q]`, and the window itself moves by `slides[step]`.
"""

import numpy as np

from warpwise.kernels.jit import Array, inlined, kernel, summing

LEAST = np.float32(1e-18)  # Of the total. Anything less is dropped, before it becomes a slow subnormal number.


@inlined
def _add_shifted(out: Array, row: Array, shift: int, weight: float) -> None:
    """out[c + shift] += weight * row[c]"""
    size = len(row) - abs(shift)
    if size > 0:
        target, source = out[max(shift, 0) :], row[max(-shift, 0) :]
        for cell in range(size):
            target[cell] += weight * source[cell]


@inlined
def _mix(out: Array, rows: Array, weights: Array) -> None:
    """out = weights @ rows"""
    for cell in range(len(out)):
        out[cell] = 0
    for q in range(len(rows)):
        _add_shifted(out, rows[q], 0, weights[q])


@summing
def _weigh(rows: Array, likelihood: Array) -> float:
    """Multiply each row in place, bring them all to a sum of 1, and return what the sum was."""
    total = np.float32(1e-30)
    for q in range(len(rows)):
        row, own = rows[q], likelihood[int(q == 0 or q == len(rows) - 1)]
        for cell in range(len(row)):
            row[cell] *= own[cell]
            total += row[cell]
    scale = np.float32(1) / total
    for q in range(len(rows)):
        row = rows[q]
        for cell in range(len(row)):
            row[cell] = max(row[cell] * scale, LEAST)
    return float(total)


@kernel
def forward(likelihoods: Array, slides: Array, moves: Array, shares: Array, transitions: Array, alpha: Array) -> float:
    """The log of the summed weight of all warps. transitions is (from, to).

    likelihoods is (steps, 2, cells): while moving, and while paused, which the first and last speeds are.
    alpha is (kept, speeds, cells), and starts with the prior in its first row. Step k is left in row k % kept.
    """
    kept, turned, arriving = len(alpha), np.empty(alpha.shape[2], np.float32), np.ascontiguousarray(transitions.T)
    total = np.log(np.float64(_weigh(alpha[0], likelihoods[0])))
    for step in range(1, len(likelihoods)):
        before, after = alpha[(step - 1) % kept], alpha[step % kept]
        after[:] = 0
        for q in range(len(moves)):
            _mix(turned, before, arriving[q])
            _add_shifted(after[q], turned, moves[q] - slides[step], np.float32(1) - shares[q])
            _add_shifted(after[q], turned, moves[q] + 1 - slides[step], shares[q])
        total += np.log(np.float64(_weigh(after, likelihoods[step])))
    return total


@kernel
def marginals(
    likelihoods: Array, slides: Array, moves: Array, shares: Array, transitions: Array, alpha: Array
) -> Array:
    """(steps, cells): each cell's posterior weight, up to a factor for each step. alpha must have kept every step."""
    out = np.zeros((len(likelihoods), alpha.shape[2]))
    beta, moved = np.ones(alpha.shape[1:], np.float32), np.empty(alpha.shape[1:], np.float32)
    for step in range(len(likelihoods) - 1, -1, -1):
        row = out[step]
        for q in range(len(moves)):
            ahead, behind = alpha[step, q], beta[q]
            for cell in range(len(row)):
                row[cell] += np.float64(ahead[cell]) * np.float64(behind[cell])
        _weigh(beta, likelihoods[step])
        moved[:] = 0
        for q in range(len(moves)):
            _add_shifted(moved[q], beta[q], slides[step] - moves[q], np.float32(1) - shares[q])
            _add_shifted(moved[q], beta[q], slides[step] - moves[q] - 1, shares[q])
        for q in range(len(moves)):
            _mix(beta[q], moved, transitions[q])
    return out
