"""The sums and solves of least-squares mutual information, and the dynamic programme of LSDTW."""

import numpy as np

from warpwise.kernels.jit import FAR, Array, kernel, lean, summing
from warpwise.kernels.powers import exp

DIAGONAL, UP, LEFT = 0, 1, 2
CHUNK = 256  # samples at a time, so that memory does not grow with their number


@summing
def dot(a: Array, b: Array, size: int) -> float:
    total = 0.0
    for k in range(size):
        total += a[k] * b[k]
    return total


@summing
def squared_distances(samples: Array, rows: Array, centres: Array, out: Array) -> None:
    for k in range(len(rows)):
        sample = samples[rows[k]]
        for centre in range(len(centres)):
            total = 0.0
            for c in range(len(sample)):
                total += (sample[c] - centres[centre, c]) ** 2
            out[k, centre] = total


@kernel
def gaussian(squares: Array, width: float) -> Array:
    values = np.empty_like(squares)
    flat, source, rate = values.reshape(-1), squares.reshape(-1), -0.5 / width**2
    for k in range(len(flat)):
        flat[k] = exp(rate * source[k])
    return values


@lean
def _add(total: Array, part: Array) -> None:
    for a in range(total.shape[0]):
        for b in range(total.shape[1]):
            total[a, b] += part[a, b]


@kernel
def fold_sums(
    x: Array, y: Array, i: Array, j: Array, folds: Array, x_centres: Array, y_centres: Array, widths: Array
) -> tuple[Array, Array, Array]:
    """For each row of widths and each fold of the pairs (x[i], y[j]): K'K, L'L and the column sums of K * L.

    `folds` holds the borders of the folds. The last slot along the fold axis is the sum over all of them.
    """
    size, count = len(x_centres), len(folds) - 1
    kk, ll = np.zeros((len(widths), count + 1, size, size)), np.zeros((len(widths), count + 1, size, size))
    kl = np.zeros((len(widths), count + 1, size))
    for fold in range(count):
        for start in range(folds[fold], folds[fold + 1], CHUNK):
            stop = min(start + CHUNK, folds[fold + 1])
            x_squares, y_squares = np.empty((stop - start, size)), np.empty((stop - start, size))
            squared_distances(x, i[start:stop], x_centres, x_squares)
            squared_distances(y, j[start:stop], y_centres, y_squares)
            for w in range(len(widths)):
                on_x, on_y = gaussian(x_squares, widths[w, 0]), gaussian(y_squares, widths[w, 1])
                x_gram, y_gram = np.dot(on_x.T, on_x), np.dot(on_y.T, on_y)
                for slot in (fold, count):
                    _add(kk[w, slot], x_gram)
                    _add(ll[w, slot], y_gram)
                    for k in range(stop - start):
                        for a in range(size):
                            kl[w, slot, a] += on_x[k, a] * on_y[k, a]
    return kk, ll, kl


@lean
def _solve(matrix: Array, vector: Array) -> None:
    """Solve in place by Cholesky's method, reading only the lower triangle. Too small to repay a LAPACK call."""
    size = len(vector)
    for a in range(size):
        row = matrix[a]
        for b in range(a):
            row[b] = (row[b] - dot(row, matrix[b], b)) * matrix[b, b]
        row[a] = 1.0 / np.sqrt(max(row[a] - dot(row, row, a), 1e-300))
        vector[a] = (vector[a] - dot(row, vector, a)) * row[a]
    for a in range(size - 1, -1, -1):
        vector[a] *= matrix[a, a]
        for b in range(a):
            vector[b] -= matrix[a, b] * vector[a]


@kernel
def weights(kk: Array, ll: Array, kl: Array, folds: Array, held_out: int, barred: Array, ridge: float) -> Array:
    """Equation 5, on every fold but `held_out` (-1 for none). A centre whose `barred` is that fold gets no weight."""
    size, away = kl.shape[1], 1.0 if held_out >= 0 else 0.0
    count = folds[-1] - away * (folds[held_out + 1] - folds[held_out])
    matrix, alpha = np.empty((size, size)), np.empty(size)
    for a in range(size):
        for b in range(a + 1):
            product = (kk[-1, a, b] - away * kk[held_out, a, b]) * (ll[-1, a, b] - away * ll[held_out, a, b])
            matrix[a, b] = product / count**2
        matrix[a, a] += 1e100 if held_out >= 0 and barred[a] == held_out else ridge
        alpha[a] = (kl[-1, a] - away * kl[held_out, a]) / count
    _solve(matrix, alpha)
    return alpha


@kernel
def cross_validate(kk: Array, ll: Array, kl: Array, folds: Array, barred: Array, ridges: Array) -> Array:
    """The summed held-out J for each width and each ridge."""
    size = kl.shape[2]
    losses, held = np.zeros((len(kl), len(ridges))), np.empty((size, size))
    for w in range(len(kl)):
        for fold in range(len(folds) - 1):
            count = folds[fold + 1] - folds[fold]
            for a in range(size):
                for b in range(size):
                    held[a, b] = kk[w, fold, a, b] * ll[w, fold, a, b]
            for r in range(len(ridges)):
                alpha = weights(kk[w], ll[w], kl[w], folds, fold, barred, ridges[r])
                for a in range(size):
                    losses[w, r] += alpha[a] * (dot(held[a], alpha, size) / (2 * count**2) - kl[w, fold, a] / count)
    return losses


@lean
def accumulate(gains: Array, totals: Array, steps: Array) -> None:
    """Equation 12 over some rows. totals[j + 1] is the best sum above column j, and moves down with the rows."""
    for i in range(len(gains)):
        diagonal, left = totals[0], -FAR
        totals[0] = -FAR
        for j in range(gains.shape[1]):
            up = totals[j + 1]
            steps[i, j] = DIAGONAL if diagonal >= max(up, left) else UP if up >= left else LEFT
            left = totals[j + 1] = max(diagonal, up, left) + gains[i, j]
            diagonal = up


@kernel
def backtrack(steps: Array) -> Array:
    i, j = steps.shape[0] - 1, steps.shape[1] - 1
    path, at = np.empty((i + j + 1, 2), np.int64), i + j + 1
    while i >= 0 and j >= 0:
        at -= 1
        path[at, 0], path[at, 1] = i, j
        i, j = i - (steps[i, j] != LEFT), j - (steps[i, j] != UP)
    return path[at:]
