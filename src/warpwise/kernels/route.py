"""The best route through a matrix of scores (Viterbi), in one piece or in several.

Within a piece, a route steps to the next row, the next column or both. Between two pieces it skips.
"""

import numpy as np

from warpwise.kernels.jit import FAR, Array, inlined, kernel

# How a cell was reached, unless by a skip from the cell whose flat index is given:
BOTH, ROW, COLUMN, STARTED = -1, -2, -3, -4
PAUSED_SHARE = 0.3  # Of a good pairing's evidence. A pause uses one sample again and again.


@kernel
def best_route(
    scores: Array, row_weights: Array, column_weights: Array, side: float, free: bool, skip: float, back: bool
) -> Array:
    """Rows of (row, column, whether a piece starts there), from the last cell back to the first.

    A step in one series alone pays `side`, and counts by the weight of the sample that it passes. The route joins the
    corners, or if `free` any two places on the edge. A skip pays `skip`, and with `back` may go to an earlier column.
    """
    n, m = scores.shape
    came = np.empty((n, m), np.int32)
    above, here = np.full(m + 1, -FAR), np.full(m + 1, -FAR)  # Column c is at c + 1.
    skips, origins = np.full(m + 1, -FAR), np.zeros(m + 1, np.int32)  # the best way to skip to each column
    best, end = -FAR, n * m - 1
    for r in range(n):
        for c in range(m):
            score = scores[r, c]
            alone = min(score, PAUSED_SHARE * score) / 2 - side
            total, how = above[c], BOTH
            if skips[c] > total:
                total, how = skips[c], origins[c]
            if total < 0 and r * c == 0 and (free or r + c == 0):
                total, how = 0.0, STARTED
            total += score
            down, across = above[c + 1] + row_weights[r] * alone, here[c] + column_weights[c] * alone
            if down > total:
                total, how = down, ROW
            if across > total:
                total, how = across, COLUMN
            here[c + 1], came[r, c] = total, how
        for c in range(0 if r == n - 1 else m - 1, m if free else 0):
            if here[c + 1] > best:
                best, end = here[c + 1], r * m + c
        if skip < FAR:
            _offer_skips(here, r, skip, back, skips, origins)
        above, here = here, above
    return _traced(came, end)


@inlined
def _offer_skips(totals: Array, row: int, price: float, back: bool, skips: Array, origins: Array) -> None:
    m, top, origin = len(totals) - 1, -FAR, 0
    for _ in range(1 + back):  # A second round brings the row's best to the columns before it.
        for c in range(m):
            if top - price > skips[c]:
                skips[c], origins[c] = top - price, origin
            if totals[c + 1] > top:
                top, origin = totals[c + 1], row * m + c


@kernel
def _traced(came: Array, end: int) -> Array:
    (r, c), cells = divmod(end, came.shape[1]), []
    while True:
        how = came[r, c]
        cells.append((r, c, int(how >= 0 or how == STARTED)))
        if how == STARTED:
            return np.array(cells)
        if how >= 0:
            r, c = divmod(how, came.shape[1])
        else:
            r, c = r - int(how != COLUMN), c - int(how != ROW)
